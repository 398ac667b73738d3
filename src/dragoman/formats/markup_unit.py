"""A unit as a format builds it, piece by piece, together with the markup that its codes stand for."""

import re
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Generic, Literal, TypeVar

from dragoman.content import Code, Content, Pieces
from dragoman.content.serialiser import from_stored, spell, to_stored
from dragoman.content.units import Unit
from dragoman.formats.initials import initial_pairs, with_initial
from dragoman.formats.line_breaks import line_ends, lines_of, with_line_ends, without_line_ends
from dragoman.formats.note_marks import CONTEXT, against_their_words, for_translator
from dragoman.formats.pieces import joined, text_of, unframe

MAX_DEPTH = 300  # More than any parser lets through; of deeper pairs, the outer ones stay marks.

Markup = TypeVar("Markup")

_SPACES = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")
_SOFT_WRAP = re.compile(r"(?<=[\w,;])([ \t]*\n[ \t]*)(?=[^\W\d_])")
# A star or a line end would be easy to overlook, and could be taken for text.
_LEGIBLE = dict.fromkeys(("open", "close", "mark"), re.compile("<.{1,200}>")) | {"word": re.compile(r"\S.{0,200}\S")}
# XML cannot hold these, even escaped, and a glossary or a memory may bring one in.
_NOT_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class MarkupUnit(Unit, Generic[Markup]):
    """A format adds text and codes to `pieces`, and in the end writes out `translation`.

    The `source` is the core of the pieces: it lacks their frame, which is the white space and the codes at their ends.
    In a `flowing` unit a run of white space means one space, as it does in HTML.
    `spelling_of` gives what a person is to see of a code, such as %s, or nothing if a number will do.
    `text_of_word` gives what a reader sees of a code that stands in the sentence, such as inline code.
    """

    def __init__(
        self,
        text: str = "",
        *,
        flowing: bool = False,
        spelling_of: Callable[[Markup], str] | None = None,
        text_of_word: Callable[[Markup], str] | None = None,
    ) -> None:
        self.pieces: Pieces = [text] if text else []
        self.markup: dict[Code, Markup] = {}
        self.ordered: set[Code] = set()  # the placeholders that may not change places
        self._flowing, self._spelling_of, self._text_of_word = flowing, spelling_of, text_of_word
        self._breaks: set[Code] = set()
        self._line_breaks: set[Code] = set()  # those of the breaks that a reader sees
        self._initials: set[int] = set()
        self._notes: dict[Code, str] = {}  # each with the space that stood before it
        self._unclosed: deque[tuple[str, int]] = deque(maxlen=MAX_DEPTH)
        self._next_key = 0
        self._framed: tuple[Content | None, Pieces] = None, self.pieces  # the last target, and it in its frame

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    @property
    def has_letters(self) -> bool:
        return any(isinstance(item, str) and any(map(str.isalpha, item)) for item in self.pieces)

    @property
    def ending(self) -> str:
        """The end of the text so far, with a letter for each tag that is a word."""
        pieces = (item if isinstance(item, str) else "x" * (item.kind == "word") for item in self.pieces[-CONTEXT:])
        return "".join(piece[-CONTEXT:] for piece in pieces)[-CONTEXT:]

    @property
    def break_count(self) -> int:
        return len(self._breaks)

    @property
    def as_written(self) -> Pieces:
        """The source, without the spaces that were added or taken away for the translator."""
        passage: Pieces = []
        for item in self.pieces:
            if item in self._breaks:
                passage[-1] = text_of(passage[-1:])[:-1]
            passage += [self._notes.get(item, ""), item] if isinstance(item, Code) else [item]
        return joined(passage)

    @property
    def changed(self) -> bool:
        """False when the translation is the source itself, so that a format can keep its exact spelling."""
        return self.translation is not self.pieces

    def add_text(self, text: str) -> None:
        if self.pieces and isinstance(self.pieces[-1], str):
            self.pieces[-1] += text
        elif text:
            self.pieces.append(text)

    def add_tag(self, kind: Literal["word", "mark"], markup: Markup) -> Code:
        tag = Code(kind, self._next_key)
        self._next_key += 1
        self.markup[tag] = markup
        self.pieces.append(tag)
        return tag

    def add_wrap(self, markup: Markup) -> Code:
        """A place where a sentence goes on in another line. The translator sees a space there."""
        self.add_text(" ")
        tag = self.add_tag("mark", markup)
        self._breaks.add(tag)
        return tag

    def add_break(self, markup: Markup) -> None:
        """A line break that a reader sees. Each line is translated by itself, unless a sentence clearly runs on."""
        self._line_breaks.add(self.add_wrap(markup))

    def add_note(self, markup: Markup) -> None:
        """A note mark. It is no part of the word before it, and comes back against that word's translation."""
        space = ""
        if self.pieces and isinstance(text := self.pieces[-1], str) and text.strip() and text[-1] in " \u00a0":
            self.pieces[-1], space = text[:-1], text[-1]
        self._notes[self.add_tag("mark", markup)] = space

    def add_wrapped_text(self, text: str, markup_of: Callable[[str], Markup]) -> None:
        """Text in which a line end before a small letter only wraps the line, and does not end the sentence."""
        first, *rest = _SOFT_WRAP.split(text)
        self.add_text(first)
        for wrap, line in zip(rest[::2], rest[1::2], strict=True):
            if line[0].islower():
                self.add_wrap(markup_of(wrap))
            else:
                self.add_text(wrap)
            self.add_text(line)

    def open(self, markup: Markup, name: str = "", *, is_initial: bool = False) -> None:
        """Start a pair. It is a mark until `close` finds it, so even misnested markup makes a sound passage.

        `is_initial` says that the pair is known to hold a drop cap.
        """
        self._unclosed.append((name, len(self.pieces)))
        key = self.add_tag("mark", markup).key
        if is_initial:
            self._initials.add(key)

    def close(self, markup: Markup, name: str = "") -> None:
        depth = max((depth for depth, (other, _) in enumerate(self._unclosed) if other == name), default=None)
        if depth is None:
            self.add_tag("mark", markup)
            return
        position = self._unclosed[depth][1]
        while len(self._unclosed) > depth:
            self._unclosed.pop()
        mark = self.pieces[position]
        assert isinstance(mark, Code)
        opening, closing = Code("open", mark.key), Code("close", mark.key)
        self.pieces[position] = opening
        self.pieces.append(closing)
        self.markup[opening] = self.markup.pop(mark)
        self.markup[closing] = markup

    @cached_property
    def core(self) -> Pieces:
        """The pieces without their frame, which needs no placing. Nothing may be added once this has been read."""
        core = self._frame[1]
        core = for_translator(core, self._notes) if self._notes else core
        if self._flowing:
            core = [_SPACES.sub(" ", item) if isinstance(item, str) else item for item in core]
        return core if len(core) == 1 and core[0] else joined(core)

    @cached_property
    def source(self) -> Content:  # type: ignore[override]
        """The core as a translator takes it. Each code has its spelling, if a person could tell it by that."""

        def spelt(code: Code) -> Code:
            spelling = self._spelling_of(self.markup[code]) if self._spelling_of and code in self.markup else ""
            if not (spelling and _LEGIBLE[code.kind].fullmatch(spelling) and spelling.isprintable()):
                spelling = ""
            is_ordered = bool(self.ordered) and code in self.ordered
            return Code(code.kind, code.key, spelling, is_ordered=is_ordered) if spelling or is_ordered else code

        core = self.core
        if self.markup:
            core = with_line_ends(core, self._line_ends) if self._line_breaks else core
            hidden = {code.key for code in self._initial}
            core = [
                it if isinstance(it, str) else spelt(it) for it in core if isinstance(it, str) or it.key not in hidden
            ]
        return Content.of(core)

    @property
    def translation(self) -> Pieces:
        """The target inside the source's frame. With no target, or one that is the source again, it is `pieces`."""
        if self.target is not self._framed[0]:
            self._framed = self.target, self._in_frame(self._translated_core())
        return self._framed[1]

    def as_text(self) -> str:
        def seen(code: Code) -> str:
            return self._text_of_word(self.markup[code]) if self._text_of_word and code.kind == "word" else ""

        return spell(self.pieces, seen)

    def split_if_line_is_lost(self) -> bool:
        """If the target has left a line empty, it is dropped, and each line of the source stands by itself."""
        if self.target is None or not self._line_breaks or self._line_ends == self._line_breaks:
            return False
        before, after = (lines_of(side, self._line_breaks) for side in (self.core, self.target.pieces()))
        if all(new or not old for old, new in zip(before, after, strict=False)):
            return False
        self._line_ends, self.target, self.state = self._line_breaks, None, "new"
        vars(self).pop("source", None)
        return True

    def stored_source(self) -> str:
        """The core as a project's state file spells it."""
        return to_stored(self.core)

    def stored_target(self) -> str:
        """The core's translation as a project's state file spells it."""
        return to_stored(self._translated_core())

    def restore(self, stored_target: str) -> None:
        """Takes its target from a project's state file."""
        self.target = Content.of(from_stored(stored_target))

    @cached_property
    def _frame(self) -> tuple[Pieces, Pieces, Pieces]:
        return unframe(self.pieces)

    @cached_property
    def _line_ends(self) -> set[Code]:
        return line_ends(self.core, self._line_breaks)

    @cached_property
    def _initial(self) -> list[Code]:
        return initial_pairs(self.core, self._initials)

    def _translated_core(self) -> Pieces:
        if self.target is None or (self.markup and self._is_the_source(self.target)):
            return self.core
        core = self.target.pieces()
        if self._line_breaks:
            core = without_line_ends(core, self._line_ends, has_others="\n" in text_of(self.core))
        return (
            with_initial(core, self._initial)
            if self.markup and self._initial and self._initial[0] not in core
            else core
        )

    def _is_the_source(self, target: Content) -> bool:
        if target.text == self.source.text and target.codes == self.source.codes:
            return True
        return any(code.is_inline for _, code in target.codes) and target.pieces() == self.source.pieces()

    def _in_frame(self, core: Pieces) -> Pieces:
        if core is self.core or core == self.core:
            return self.pieces
        before, _, after = self._frame
        clean = [_NOT_CHARACTERS.sub(self._if_own_control, it) if isinstance(it, str) else it for it in core]
        whole = joined(before + clean + after)
        if self._notes:
            whole = joined(against_their_words(whole, self.pieces, self._notes))
        return self.without_spaces_at_breaks(whole) if self._breaks else whole

    def _if_own_control(self, found: re.Match[str]) -> str:
        return found[0] if found[0] < " " and found[0] in self.text else ""

    def without_spaces_at_breaks(self, passage: Pieces) -> Pieces:
        tidy: Pieces = []
        for position, item in enumerate(passage):
            if isinstance(item, str) and position > 0 and passage[position - 1] in self._breaks:
                item = item.lstrip(" ")
            if isinstance(item, str) and position + 1 < len(passage) and passage[position + 1] in self._breaks:
                item = item.rstrip(" ")
            tidy.append(item)
        return joined(tidy)
