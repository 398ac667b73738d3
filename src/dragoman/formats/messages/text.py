"""A message string that has no choices, as passages, and the string written anew from their translations."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from dragoman.content import Code, Pieces
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.messages.markup import Markup
from dragoman.formats.pieces import text_of


@dataclass
class MessageText:
    """`escape` spells plain text. With `piecewise`, every pair stays in its place, and parts passages."""

    escape: Callable[[str], str]
    flowing: bool = False
    piecewise: bool = False
    parts: list[MarkupUnit[Markup] | Markup] = field(default_factory=list)

    @property
    def units(self) -> list[MarkupUnit[Markup]]:
        return [part for part in self.parts if isinstance(part, MarkupUnit)]

    def read(self, pieces: Iterable[str | Markup], ordered: Container[Markup]) -> None:
        """The placeholders in `ordered` may not change places."""
        self.parts.append(unit := self._new_unit())
        text = ""
        for piece in [*pieces, None]:
            if isinstance(piece, str):
                text += piece
                continue
            if self.flowing:
                unit.add_text(text)
            else:
                unit.add_wrapped_text(text, lambda wrap: Markup("mark", wrap, role="break"))
            text = ""
            if piece is None:
                break
            if piece.role == "boundary" or (self.piecewise and piece.kind in ("open", "close")):
                self.parts += [piece, unit := self._new_unit()]
            elif piece.kind in ("open", "close"):
                (unit.open if piece.kind == "open" else unit.close)(piece, piece.name)
            elif piece.role:
                (unit.add_break if piece.role == "break" else unit.add_note)(piece)
            else:
                code = unit.add_tag("word" if piece.kind == "word" else "mark", piece)
                if piece in ordered:
                    unit.ordered.add(code)

    def _new_unit(self) -> MarkupUnit[Markup]:
        return MarkupUnit(flowing=self.flowing, spelling_of=lambda piece: piece.spelling)

    @property
    def has_emptied_a_pair(self) -> bool:
        """An empty link cannot be followed, and empty emphasis is not markup at all."""
        return any(_empty_pairs(unit.translation) - _empty_pairs(unit.pieces) for unit in self.units)

    def translation(self) -> Iterator[str | Markup]:
        """Each tag is the very piece that was read, and text is escaped."""
        for part in self.parts:
            if isinstance(part, Markup):
                yield part
                continue
            passage = _set_apart(part) if part.changed else part.as_written
            yield from (self.escape(it) if isinstance(it, str) else part.markup[it] for it in passage)


def _empty_pairs(passage: Pieces) -> set[int]:
    solid = [item for item in passage if (item.strip() if isinstance(item, str) else item.kind != "mark")]
    return {
        tag.key
        for tag, following in pairwise(solid)
        if isinstance(tag, Code) and tag.kind == "open" and following == Code("close", tag.key)
    }


def _set_apart(unit: MarkupUnit[Markup]) -> Pieces:
    """The translation, with no space just inside a delimited pair, and no letter just outside delimited markup."""
    passage: Pieces = [""]  # Text and tags by turns.
    for item in unit.translation:
        passage[-1:] = [text_of([passage[-1], item])] if isinstance(item, str) else [passage[-1], item, ""]
    for at in range(1, len(passage), 2):
        tag, before, after = passage[at], text_of([passage[at - 1]]), text_of([passage[at + 1]])
        if isinstance(tag, str) or not unit.markup[tag].delimited:
            continue
        if tag.kind == "open":
            before, after = before + after[: len(after) - len(after.lstrip())], after.lstrip()
        elif tag.kind == "close":
            before, after = before.rstrip(), before[len(before.rstrip()) :] + after
        following = passage[at + 2] if not after and at + 2 < len(passage) else None
        touches_markup = isinstance(following, Code) and following.kind != "close" and unit.markup[following].delimited
        if tag.kind != "close" and re.match(r"\w", before[-1:]):
            before += " "
        if tag.kind != "open" and (re.match(r"\w", after) or touches_markup):
            after = " " + after
        passage[at - 1], passage[at + 1] = before, after
    return passage
