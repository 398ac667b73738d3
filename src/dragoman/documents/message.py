"""A program's message string, in PO or XLIFF: its ICU choices, its markup and its placeholders stay usable."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dragoman.documents.job import Job
from dragoman.documents.limits import TOO_MANY_SIGNS, check_passage, has_too_many_signs
from dragoman.documents.message_arguments import in_argument_order
from dragoman.documents.message_markup import HELD, Piece, held, read_markup
from dragoman.documents.message_text import MessageText
from dragoman.documents.unit import Unit
from dragoman.text import icu
from dragoman.text.placeholders import Syntax, any_of

# A model inflects "1 file" and "47 files" as it should, and not "X file".
_SAMPLE_COUNTS = {"one": "1", "two": "2", "few": "3"}
_ANY_COUNT = "47"


@dataclass(frozen=True)
class Style:
    """How a format, or one entry of it, spells its strings."""

    syntaxes: Sequence[Syntax] = ()  # Of the placeholders whose order is to be kept.
    placeholder: str = any_of(())  # Matches all that the translator is not to see.
    doubled: str = ""
    flowing: bool = False


@dataclass(frozen=True)
class _Count:
    """The plural that a branch belongs to."""

    spellings: tuple[str, ...]  # #, {n}
    sample: str


class Message:
    def __init__(self, string: str, style: Style, codes: Sequence[Piece], line: int, job: Job) -> None:
        """`codes` are what each `held` in the string stands for; they come back as they were."""
        if has_too_many_signs(string):
            raise job.error(line, TOO_MANY_SIGNS)
        self.string = string
        self._branches: list[_Branch] = []
        self._codes, self._style, self._line, self._job = codes, style, line, job
        self._is_icu = bool(icu.CHOICE.search(string))
        if self._is_icu:
            self._style = replace(style, doubled=style.doubled.strip("{}'"))
            self._doubles_apostrophes = "''" in string or "'" in style.doubled
        self._root = self._branch(icu.parse(string) if self._is_icu else [string], None)

    @property
    def units(self) -> list[Unit[Piece]]:
        return [unit for branch in self._branches for unit in branch.text.units]

    def write(self) -> str:
        if not any(unit.changed for unit in self.units):
            return self.string
        written = self._root.write()
        assert written is not None, "what is read piecewise can always be written"
        return written

    def read_again_where_needed(self) -> list[Unit[Piece]]:
        """The new units of those branches whose translation cannot be written, which are now read piecewise."""
        again = [branch for branch in self._branches if branch.text.has_emptied_a_pair or branch.spellings() is None]
        for branch in again:
            branch.read(piecewise=True)
        return [unit for branch in again for unit in branch.text.units]

    def _branch(self, parts: Sequence[icu.Part], count: _Count | None) -> "_Branch":
        string, pieces, choices = "", list(self._codes), {}
        for part in _whole_sentences(parts):
            if isinstance(part, str):
                string += part
                continue
            string += held(len(pieces))
            pieces.append(Piece("word", part.spelling if isinstance(part, icu.Verbatim) else ""))
            if isinstance(part, icu.Choice):
                choices[id(pieces[-1])] = part, [self._branch(b.parts, _count(part, b, count)) for b in part.branches]

        def escape(text: str) -> str:
            for character in self._style.doubled:
                text = text.replace(character, character * 2)
            if self._is_icu:
                return icu.escape(text, in_plural=count is not None, every_apostrophe=self._doubles_apostrophes)
            return text

        branch = _Branch(list(_pieces(string, pieces, self._style)), choices, count, self._style, MessageText(escape))
        branch.read(piecewise=False)
        for unit in branch.text.units:
            check_passage(unit, self._line, self._job)
        self._branches.append(branch)
        return branch


def fault_of(string: str) -> str | None:
    """Why a string that has an ICU choice cannot be read as a `Message`, if it cannot."""
    try:
        if icu.CHOICE.search(string):
            icu.parse(string)
    except ValueError as error:
        return f"an ICU plural or choice is left untranslated, as {error}; mend it"
    return None


def translate_messages(messages: Sequence[Message], job: Job) -> None:
    job.translate([unit for message in messages for unit in message.units])
    job.translate_batch([unit for message in messages for unit in message.read_again_where_needed()])


@dataclass
class _Branch:
    """The whole message, or one branch of a choice. A choice inside it stands there as a word."""

    pieces: list[Piece]
    choices: dict[int, tuple[icu.Choice, list["_Branch"]]]  # by the identity of the piece that stands for each
    count: _Count | None
    style: Style
    text: MessageText
    counted: Piece | None = None  # The placeholder that the translator sees as a number.

    def read(self, piecewise: bool) -> None:
        pieces, self.counted = self.pieces, None
        if self.count and not piecewise:
            counts = [piece for piece in pieces if piece.kind == "word" and piece.spelling in self.count.spellings]
            if len(counts) == 1 and not any(re.search(r"\d", p.spelling) for p in pieces if p.kind == "text"):
                self.counted = counts[0]
                pieces = [Piece("text", self.count.sample) if piece is self.counted else piece for piece in pieces]
        if piecewise:  # Markup that holds an argument must not move, either.
            pieces = [_fixed(piece, self.style) for piece in pieces]
        self.text = MessageText(self.text.escape, self.style.flowing, piecewise)
        self.text.read(pieces)
        self.pieces = pieces if piecewise else self.pieces

    def spellings(self) -> list[tuple[Piece, str]] | None:
        """None if the translation lost the number, or moved an argument that cannot be put right."""
        target = list(self.text.translation())
        spelt = in_argument_order(self.pieces, target, self.style.syntaxes)
        if spelt and self.counted and self.count:
            number = re.compile(rf"(?<!\d){self.count.sample}(?!\d)")
            places = [at for at, piece in enumerate(target) if piece.kind == "text" for _ in number.findall(spelt[at])]
            if len(places) != 1:
                return None
            before, after = number.split(spelt[places[0]])
            if (len(before) - len(before.rstrip("'"))) % 2:  # It would quote the placeholder.
                before += "'"
            spelt[places[0]] = before + self.counted.spelling + after
        return None if spelt is None else list(zip(target, spelt, strict=True))

    def write(self) -> str | None:
        spellings = self.spellings()
        if spellings is None:
            return None
        return "".join(self._choice(p) if id(p) in self.choices else spelt for p, spelt in spellings)

    def _choice(self, piece: Piece) -> str:
        choice, branches = self.choices[id(piece)]
        inside = (f"{old.opening}{new.write()}}}" for old, new in zip(choice.branches, branches, strict=True))
        return choice.opening + "".join(inside) + choice.closing


def _fixed(piece: Piece, style: Style) -> Piece:
    holds_argument = piece.kind != "text" and re.search(r"(?<=.)[%{]|[%{](?=.*[%{])", piece.spelling)
    return piece._replace(kind="boundary") if style.syntaxes and holds_argument else piece


def _pieces(string: str, codes: Sequence[Piece], style: Style) -> Iterator[Piece]:
    twice = "".join(f"{re.escape(character * 2)}|" for character in style.doubled)
    for piece in read_markup(string, twice + style.placeholder):
        if piece.kind == "held":
            yield codes[ord(piece.spelling[1]) - ord(held(0)[1])]
        elif piece.kind == "word" and piece.spelling in (character * 2 for character in style.doubled):
            yield Piece("text", piece.spelling[0])
        else:
            yield piece


def _count(choice: icu.Choice, branch: icu.Branch, outer: _Count | None) -> _Count | None:
    if choice.kind == "select":
        return outer
    exact = re.fullmatch(r"=(\d{1,3})", branch.selector)
    sample = exact[1] if exact else _SAMPLE_COUNTS.get(branch.selector, _ANY_COUNT)
    return _Count(("#", f"{{{choice.argument}}}", f"{{{choice.argument}, number}}"), sample)


def _whole_sentences(parts: Sequence[icu.Part]) -> Sequence[icu.Part]:
    """The words around a lone choice move into each of its branches, where they can agree with it.

    That would repeat a placeholder or a tag among them, which checkers report. So it is then done only where the choice
    is a part of a word, as in `file{n, plural, one {} other {s}}`.
    """
    places = [place for place, part in enumerate(parts) if isinstance(part, icu.Choice)]
    if len(places) != 1 or not isinstance(choice := parts[places[0]], icu.Choice):
        return parts
    before, after = parts[: places[0]], parts[places[0] + 1 :]
    text = "".join(part for part in (*before, *after) if isinstance(part, str))
    if HELD.search(text) or not any(map(str.isalpha, text)) or icu.Verbatim("#") in (*before, *after):
        return parts
    is_in_word = bool(before) and isinstance(before[-1], str) and before[-1][-1].isalpha()
    if not is_in_word and (re.search("[<%]", text) or not all(isinstance(part, str) for part in (*before, *after))):
        return parts
    # White space at the ends stays there, since gettext compares the line ends of a message and its translation.
    lead, before = _without_space(before, 0)
    trail, after = _without_space(after, -1)
    branches = [replace(branch, parts=[*before, *branch.parts, *after]) for branch in choice.branches]
    return [lead, replace(choice, branches=branches), trail]


def _without_space(parts: Sequence[icu.Part], end: int) -> tuple[str, list[icu.Part]]:
    rest = list(parts)
    if not rest or not isinstance(text := rest[end], str):
        return "", rest
    rest[end] = kept = text.rstrip() if end else text.lstrip()
    return text[len(kept) :] if end else text[: len(text) - len(kept)], rest
