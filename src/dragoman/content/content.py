"""`Content`: a text, with its codes and its glossary terms at their places."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, count, pairwise
from operator import itemgetter
from typing import NamedTuple, Self

from dragoman.content.codes import MARKER, Code, Pieces

Range = tuple[int, int]
"""Where something starts and ends in a text, as offsets."""


class Term(NamedTuple):
    """A glossary's term where it stands in a text."""

    start: int
    end: int
    translation: str  # as the glossary has it, with the capitals that the text gives the term
    is_plural: bool = False


class Edit(NamedTuple):
    """The new text for a range."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Content:
    """A text with its codes. In `text`, each code that is a word is one character, and formatting takes no room.

    So "Open <b>%s</b> now" has the text "Open \ue000 now", with codes at the offsets 5, 5 and 6. Whatever reads
    `text` sees a plain sentence, and every range is in its offsets.
    """

    text: str = ""
    codes: tuple[tuple[int, Code], ...] = ()  # each with its offset, in order
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, pieces: Iterable[str | Code]) -> Self:
        """From strings and codes. A private-use character in a string becomes a code, lest it be taken for a marker."""
        pieces = list(pieces)
        if len(pieces) == 1 and isinstance(text := pieces[0], str) and (text.isascii() or not MARKER.search(text)):
            return cls(text)
        if any(isinstance(piece, str) and not piece.isascii() and MARKER.search(piece) for piece in pieces):
            pieces = list(_with_markers_as_codes(pieces))
        texts, codes, length = [], [], 0
        for piece in pieces:
            if isinstance(piece, Code):
                codes.append((length, piece))
            texts.append(piece if isinstance(piece, str) else piece.marker)
            length += len(texts[-1])
        return cls("".join(texts), tuple(codes))

    @classmethod
    def join(cls, contents: Sequence["Content"]) -> Self:
        """The contents one after another."""
        starts = list(accumulate((len(content.text) for content in contents), initial=0))
        placed = list(zip(starts, contents, strict=False))
        codes = tuple((start + at, code) for start, content in placed for at, code in content.codes)
        terms = tuple(_shifted(term, start) for start, content in placed for term in content.terms)
        return cls("".join(content.text for content in contents), codes, terms)

    def __str__(self) -> str:
        """As plain text: inline codes are spelt out, and a document's are left out."""
        return "".join(piece for piece in self.pieces() if isinstance(piece, str)) if self.codes else self.text

    def pieces(self, spell_inline: bool = True) -> Pieces:
        """The strings and codes in a row, with no two strings side by side. Inline codes are text again by default."""
        if not self.codes:
            return [self.text] if self.text else []
        pieces: Pieces = []
        waiting, position = [], 0
        for offset, code in self.codes:
            waiting.append(self.text[position:offset])
            position = offset + (code.kind == "word")
            if code.is_inline and spell_inline:
                waiting.append(code.spelling)
            else:
                pieces += ["".join(waiting), code]
                waiting = []
        return [piece for piece in [*pieces, "".join(waiting) + self.text[position:]] if piece]

    @property
    def words(self) -> dict[str, Code]:
        """The codes that are words, by their markers."""
        return {code.marker: code for _, code in self.codes if code.kind == "word"}

    @property
    def identity(self) -> Hashable:
        """Equal for contents that are the same in all, where `==` takes %s for %d."""
        codes = tuple(
            (at, code.kind, code.key, code.spelling, code.is_inline, code.is_ordered) for at, code in self.codes
        )
        return self.text, codes, self.terms

    @property
    def next_key(self) -> int:
        """The key after those of all its codes."""
        return 1 + max((code.key for _, code in self.codes), default=-1)

    @property
    def has_formatting(self) -> bool:
        return any(code.is_formatting for _, code in self.codes)

    def without_formatting(self) -> Self:
        return replace(self, codes=tuple(placed for placed in self.codes if placed[1].kind == "word"))

    def with_text(self, text: str) -> "Content":
        """Another text, such as a translation, in which this one's markers stand for the same codes."""
        words = self.words
        if not words or not MARKER.search(text):
            return Content(MARKER.sub("", text))
        text = MARKER.sub(lambda found: found[0] if found[0] in words else "", text)
        return Content(text, tuple((found.start(), words[found[0]]) for found in MARKER.finditer(text)))

    def spelt(self, place: Range) -> str:
        """That range of the text as a person would quote it."""
        text = self.text[place[0] : place[1]]
        if not MARKER.search(text):
            return text
        words = self.words
        return MARKER.sub(lambda found: words[found[0]].spelling or "…", text)

    def slice(self, place: Range) -> "Content":
        """That range of it. Formatting at an edge of the range is included only if its partner is inside."""
        return (
            self._slice(place, self._codes_in(place))
            if self.codes or self.terms
            else Content(self.text[place[0] : place[1]])
        )

    def codes_at(self, place: Range) -> Sequence[tuple[int, Code]]:
        """The codes inside a range or at either of its ends."""
        offset = itemgetter(0)
        return self.codes[
            bisect_left(self.codes, place[0], key=offset) : bisect_right(self.codes, place[1], key=offset)
        ]

    def gaps(self, places: Sequence[Range]) -> list["Content"]:
        """What is left before, between and after the slices at those ranges, which are in order."""
        offsets = [0, *(offset for place in places for offset in place), len(self.text)]
        indices = [0, *(index for place in places for index in self._codes_in(place)), len(self.codes)]
        return list(map(self._slice, list(pairwise(offsets))[::2], list(pairwise(indices))[::2]))

    def edited(self, edits: Sequence[Edit]) -> "Content":
        """With the edits made. They are in order, do not overlap, and touch no marker."""
        if not edits:
            return self
        move = moved(edits)
        offsets = accumulate((move(offset, code.kind != "close") for offset, code in self.codes), max)
        codes = tuple(zip(offsets, (code for _, code in self.codes), strict=True))
        terms = tuple(term._replace(start=move(term.start, True), end=move(term.end, False)) for term in self.terms)
        return Content(edited(self.text, edits), codes, terms)

    def spelling_edits(self) -> list[Edit]:
        """The edits that spell out the inline codes. With `moved`, they lead from a range of `text` to plain text."""
        return [Edit(at, at + len(code.marker), code.spelling) for at, code in self.codes if code.is_inline]

    def _slice(self, place: Range, indices: Range) -> "Content":
        start, end = place
        codes = tuple((offset - start, code) for offset, code in self.codes[indices[0] : indices[1]])
        terms = self.terms[bisect_left(self.terms, (start,)) : bisect_left(self.terms, (end,))]
        return Content(self.text[start:end], codes, tuple(_shifted(term, -start) for term in terms if term.end <= end))

    def _codes_in(self, place: Range) -> Range:
        """The first of the codes that belong to a range, and the end of them."""
        if not self.codes:
            return 0, 0
        first, past_start = (find(self.codes, place[0], key=itemgetter(0)) for find in (bisect_left, bisect_right))
        end, past_end = (find(self.codes, place[1], key=itemgetter(0)) for find in (bisect_left, bisect_right))
        keys = {code.key for _, code in self.codes[past_start:end]}
        at_start, at_end = range(first, past_start), range(end, past_end)
        opening = (at for at in at_start if self.codes[at][1].key in keys or self.codes[at][1].kind == "word")
        closing = (at + 1 for at in at_end if self.codes[at][1].key in keys and self.codes[at][1].is_formatting)
        return min(opening, default=past_start), max(closing, default=end)


def edited(text: str, edits: Sequence[Edit]) -> str:
    """The text with the edits made. They are in order, and do not overlap."""
    edges = [0, *(offset for start, end, _ in edits for offset in (start, end)), len(text)]
    kept = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "".join(old + new for old, new in zip(kept, [*(edit.text for edit in edits), ""], strict=True))


def moved(edits: Sequence[Edit]) -> Callable[[int, bool], int]:
    """A function that gives an offset's place once the edits are made.

    Its second argument says whether the offset starts something, and so goes after any text that is put in there.
    """
    ends = [edit.end for edit in edits]
    growth = list(accumulate((len(text) - (end - start) for start, end, text in edits), initial=0))

    def move(offset: int, is_start: bool) -> int:
        done = bisect_right(ends, offset)
        while not is_start and done and edits[done - 1].start == offset:
            done -= 1
        if done < len(edits) and edits[done].start < offset:  # It is inside an edit.
            offset = min(offset, edits[done].start + len(edits[done].text))
        return offset + growth[done]

    return move


def _with_markers_as_codes(pieces: Pieces) -> Iterator[str | Code]:
    keys = count(1 + max((piece.key for piece in pieces if isinstance(piece, Code)), default=-1))
    for piece in pieces:
        for at, part in enumerate(re.split(f"({MARKER.pattern})", piece) if isinstance(piece, str) else [piece]):
            yield Code("word", next(keys), str(part), is_inline=True) if at % 2 else part


def _shifted(term: Term, by: int) -> Term:
    return term._replace(start=term.start + by, end=term.end + by)
