"""A review sheet as a corpus: which of its rows a person has changed or approved, and where the correction stands.

A sheet is known by its header, and so under any name, and also once it is saved as CSV. Those of version 1 lack the
columns `approved` and `draft`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dragoman import languages
from dragoman.content.units import Author, State
from dragoman.corpus.pair import tidy
from dragoman.corpus.request import UNTRANSLATED, Request
from dragoman.corpus.translation_unit import PairDetails, Reading
from dragoman.text.words import folded

TELLING = "confidence", "origin", "reasons", "match", "number", "draft"  # Any three of these make a review sheet.
HEADERS = *TELLING, "approved", "context", "document", "checksum"
IN_ANOTHER_COLUMN = "a row with text in a column that may be for corrections"

_YES = re.compile(
    r"y|yes|x|ok|okay|1|true|approved?|done|[✓✔☑✅+]\ufe0f?|oui|vrai|ja|wahr|si|sim|tak|да|так|是|はい|نعم"
)
_MARK = re.compile(rf"(?:{_YES.pattern}|n|no|non|nein|false|faux|falsch|нет|n/a|good|fine|same|)[\W\d]*")
_CORRECTIONS = re.compile(r"corr[ei]|korr|\bfix|edit|revis|final|\bnew\b|исправ|修正")
_COMMENTS = re.compile(
    r"[ck]omm?ent|\bnot[ea]|notiz|remar|bemerk|anmerk|коммент|备注|reason|\btype|\bdate|status|\?$|origin|\bold\b"
    r"|\bwho\b|\bby\b|(?:edit|revis|review|translat|[ck]orre[ck]t)(?:or|er|eur)\b"
)

Row = Sequence[str]


class ReviewedRow(NamedTuple):
    source: str
    target: str
    context: str
    state: State
    author: Author | None
    unclear: str = ""  # a column in which it has text that may be a correction or a comment


class ReviewColumns:
    """The places of a review sheet's columns."""

    def __init__(self, header: Row, source: int, target: int, rows: Sequence[Row]) -> None:
        """Its `rows` show whether it is being read in reverse, and whether it was sorted without its hidden columns."""
        self.header, self._source, self._target = header, source, target
        self._places = {_name(cell): at for at, cell in reversed(list(enumerate(header))) if _name(cell) in HEADERS}
        self._drafts = {self.cell(row, "draft") for row in rows} - {""}
        self._drafted = self.drafted_among((target, source), rows)
        texts = ((_cell(row, self._drafted), self.cell(row, "draft")) for row in rows)
        self._is_shuffled = 2 * sum(text != draft and text in self._drafts for text, draft in texts) > len(self._drafts)

    def drafted_among(self, places: Iterable[int], rows: Sequence[Row]) -> int:
        """The column that was written with the drafts. Of equals it is the first."""
        return max(places, key=lambda at: sum(_cell(row, at) in self._drafts for row in rows))

    def cell(self, row: Row, name: str) -> str:
        """Empty where the sheet has no such column."""
        return _cell(row, self._places.get(name, len(row)))

    def added(self, row: Row) -> dict[int, str]:
        """The cells that a person has filled in columns of their own, by their places."""
        own = {self._source, self._target, *self._places.values()}
        return {at: text for at, text in enumerate(row) if at not in own and text.strip()}

    def read(self, row: Row) -> ReviewedRow:
        texts = {self._source: _cell(row, self._source), self._target: _cell(row, self._target)}
        draft, unclear = self.draft_of(row), ""
        before = draft or texts[self._drafted]
        for at, text in self.added(row).items():
            if (text := tidy(text)) == before or self._is_mark(text, row):
                continue
            if (role := self._role(at)) is None:
                unclear = _cell(self.header, at) or f"number {at + 1}"
            elif role == "correction":
                texts[self._drafted] = text
        is_changed = texts[self._drafted] != before
        state: State = "approved" if _YES.fullmatch(folded(self.cell(row, "approved"))) else "draft"
        author: Author | None = "person"
        if not texts[self._drafted]:
            state, author = "new", None
        elif state == "draft" and not is_changed and draft:
            author = "machine"
        elif state == "draft" and not is_changed:  # Without its draft, nobody knows who wrote it.
            state, author = "draft" if self._has_lost_drafts else "approved", None
        context = self.cell(row, "context")
        return ReviewedRow(texts[self._source], texts[self._target], context, state, author, unclear * (not is_changed))

    def draft_of(self, row: Row) -> str:
        """What the machine wrote in that row."""
        text = _cell(row, self._drafted)
        return text if self._is_shuffled and text in self._drafts else self.cell(row, "draft")

    def readings(
        self, rows: Iterable[tuple[int, Row]], name: str, request: Request, details: PairDetails
    ) -> Iterator[Reading]:
        """The pairs of the rows that count. The others are counted in the request."""
        if self._has_lost_drafts and not request.with_drafts:
            request.tell(f"{name} has lost its hidden column draft, which shows the changed rows; approve those")
        for number, row in rows:
            source, target, context, state, author, unclear = self.read(row)
            if unclear:
                request.dropped[IN_ANOTHER_COLUMN] += 1
                request.tell(describe_unclear(name, unclear))
            elif state == "new":
                request.dropped.update([UNTRANSLATED] if source or target else [])
            elif request.accepts(state, author):
                yield source, target, number, details._replace(context=context, author=author)

    @property
    def _has_lost_drafts(self) -> bool:
        return "draft" not in self._places and not self._places.keys().isdisjoint(("approved", "document", "checksum"))

    def _is_mark(self, text: str, row: Row) -> bool:
        """Whether it is such as "ok" or a dash, which translates only a source of that kind."""
        original = _cell(row, self._source if self._drafted == self._target else self._target)
        return bool(_MARK.fullmatch(folded(text)) and not _MARK.fullmatch(folded(original)))

    def _role(self, at: int) -> str | None:
        """What a column that a person has added is for, if its header says."""
        name = _name(_cell(self.header, at))
        if _COMMENTS.search(name):
            return "comment"
        drafted, words = _cell(self.header, self._drafted), re.findall(r"[^\W\d_]+", name)
        codes = (languages.code_of(word, (drafted,)) or word for word in words)
        is_named = any(languages.closeness(code, languages.primary(drafted)) for code in codes)
        return "correction" if is_named or _CORRECTIONS.search(name) else None


def is_review_header(row: Row) -> bool:
    names = set(map(_name, row))
    return len(names.intersection(TELLING)) >= 3 or names >= {"draft", "checksum"}  # The hidden ones outlast the rest.


def describe_unclear(name: str, column: str) -> str:
    """The warning about a column that may hold corrections or comments."""
    return f"{name}: the column {column} is not read; head it with the word correction, or else with comment"


def _name(header: str) -> str:
    return folded(header.strip())


def _cell(row: Row, at: int) -> str:
    return tidy(row[at]) if at < len(row) else ""
