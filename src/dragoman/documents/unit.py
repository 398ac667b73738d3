"""A passage of a document, together with the markup that its tags stand for."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Generic, Literal, TypeVar

from dragoman.content import Code, Content, Pieces
from dragoman.content.passages import Match, Passage, TranslatedSentence
from dragoman.documents.notes import CONTEXT, against_their_words, for_translator

MAX_DEPTH = 300  # More than any parser lets through; of deeper pairs, the outer ones stay marks.

Markup = TypeVar("Markup")

_SPACES = re.compile(r"[ \t\r\n\f]+")
_SOFT_WRAP = re.compile(r"(?<=[\w,;])([ \t]*\n[ \t]*)(?=[^\W\d_])")
# A star or a line end would be easy to overlook, and could be taken for text.
_LEGIBLE = dict.fromkeys(("open", "close", "mark"), re.compile("<.{1,200}>")) | {"word": re.compile(r"\S.{0,200}\S")}
# XML cannot hold these, even escaped, and a glossary or a memory may bring one in.
_NOT_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Unit(Generic[Markup]):
    """A format builds `source` piece by piece; the job then sets `target`, which the format writes out.

    In a `flowing` unit a run of white space means one space, as it does in HTML.
    `spelling_of` gives what a person is to see of a tag, such as %s, or nothing if a number will do.
    """

    def __init__(
        self, text: str = "", *, flowing: bool = False, spelling_of: Callable[[Markup], str] | None = None
    ) -> None:
        self.source: Pieces = [text] if text else []
        self.target = self.source
        self.markup: dict[Code, Markup] = {}
        self.times: tuple[float, float] | None = None  # of a subtitle: when it appears and goes, in seconds
        self.context = ""  # such as a msgctxt or a key
        self.ordered: set[Code] = set()  # the placeholders that may not change places
        self.matches: Sequence[Match | None] = ()
        self.sentences: Sequence[TranslatedSentence] = ()
        self._flowing, self._spelling_of = flowing, spelling_of
        self._breaks: set[Code] = set()
        self._notes: dict[Code, str] = {}  # each with the space that stood before it
        self._unclosed: deque[tuple[str, int]] = deque(maxlen=MAX_DEPTH)
        self._next_key = 0

    @property
    def text(self) -> str:
        return text_of(self.source)

    @property
    def has_letters(self) -> bool:
        return any(character.isalpha() for character in self.text)

    @property
    def ending(self) -> str:
        """The end of the text so far, with a letter for each tag that is a word."""
        pieces = (item if isinstance(item, str) else "x" * (item.kind == "word") for item in self.source[-CONTEXT:])
        return "".join(piece[-CONTEXT:] for piece in pieces)[-CONTEXT:]

    @property
    def break_count(self) -> int:
        return len(self._breaks)

    @property
    def as_written(self) -> Pieces:
        """The source, without the spaces that were added or taken away for the translator."""
        passage: Pieces = []
        for item in self.source:
            if item in self._breaks:
                passage[-1] = text_of(passage[-1:])[:-1]
            passage += [self._notes.get(item, ""), item] if isinstance(item, Code) else [item]
        return joined(passage)

    @property
    def changed(self) -> bool:
        """False when the translation is the source itself, so that a format can keep its exact spelling."""
        return self.target is not self.source

    def add_text(self, text: str) -> None:
        if self.source and isinstance(self.source[-1], str):
            self.source[-1] += text
        elif text:
            self.source.append(text)

    def add_tag(self, kind: Literal["word", "mark"], markup: Markup) -> Code:
        tag = Code(kind, self._next_key)
        self._next_key += 1
        self.markup[tag] = markup
        self.source.append(tag)
        return tag

    def add_break(self, markup: Markup) -> Code:
        """A line break. The translator sees a space beside it, so that the words on either side stay two."""
        self.add_text(" ")
        tag = self.add_tag("mark", markup)
        self._breaks.add(tag)
        return tag

    def add_note(self, markup: Markup) -> None:
        """A note mark. It is no part of the word before it, and comes back against that word's translation."""
        space = ""
        if self.source and isinstance(text := self.source[-1], str) and text.strip() and text[-1] in " \u00a0":
            self.source[-1], space = text[:-1], text[-1]
        self._notes[self.add_tag("mark", markup)] = space

    def add_wrapped_text(self, text: str, markup_of: Callable[[str], Markup]) -> None:
        """Text in which a line end before a small letter only wraps the line, and does not end the sentence."""
        first, *rest = _SOFT_WRAP.split(text)
        self.add_text(first)
        for wrap, line in zip(rest[::2], rest[1::2], strict=True):
            if line[0].islower():
                self.add_break(markup_of(wrap))
            else:
                self.add_text(wrap)
            self.add_text(line)

    def open(self, markup: Markup, name: str = "") -> None:
        """Start a pair. It is a mark until `close` finds it, so even misnested markup makes a sound passage."""
        self._unclosed.append((name, len(self.source)))
        self.add_tag("mark", markup)

    def close(self, markup: Markup, name: str = "") -> None:
        depth = max((depth for depth, (other, _) in enumerate(self._unclosed) if other == name), default=None)
        if depth is None:
            self.add_tag("mark", markup)
            return
        position = self._unclosed[depth][1]
        while len(self._unclosed) > depth:
            self._unclosed.pop()
        mark = self.source[position]
        assert isinstance(mark, Code)
        opening, closing = Code("open", mark.key), Code("close", mark.key)
        self.source[position] = opening
        self.source.append(closing)
        self.markup[opening] = self.markup.pop(mark)
        self.markup[closing] = markup

    def core(self) -> Pieces:
        """What the translator sees: the source without its frame, which needs no placing."""
        _, core, _ = unframe(self.source)
        core = joined(for_translator(core, self._notes)) if self._notes else core
        return [_SPACES.sub(" ", item) if self._flowing and isinstance(item, str) else item for item in core]

    def passage(self, curly: bool | None = None) -> Passage:
        """The core as the translator takes it. Each code has its spelling, if a person could tell it by that."""

        def spelt(code: Code) -> Code:
            spelling = self._spelling_of(self.markup[code]) if self._spelling_of and code in self.markup else ""
            is_legible = _LEGIBLE[code.kind].fullmatch(spelling) and spelling.isprintable()
            return replace(code, spelling=spelling if is_legible else "", is_ordered=code in self.ordered)

        pieces = (item if isinstance(item, str) else spelt(item) for item in self.core())
        return Passage(Content.of(pieces), self.context, curly)

    def accept(self, passage: Passage) -> None:
        """Takes the translation of its core, and puts its frame round that."""
        self.matches, self.sentences, translation = passage.matches, passage.sentences, passage.content.pieces()
        if translation == joined(self.core()):
            return
        before, _, after = unframe(self.source)
        clean = [_NOT_CHARACTERS.sub(self._if_own_control, it) if isinstance(it, str) else it for it in translation]
        target = joined(before + clean + after)
        if self._notes:
            target = joined(against_their_words(target, self.source, self._notes))
        self.target = self.without_spaces_at_breaks(target)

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


def text_of(passage: Pieces) -> str:
    return "".join(item for item in passage if isinstance(item, str))


def joined(items: Iterable[str | Code]) -> Pieces:
    """The same passage with neighbouring strings joined and empty ones dropped."""
    passage: Pieces = []
    for is_text, group in groupby(filter(None, items), lambda item: isinstance(item, str)):
        alike = list(group)
        passage += [text_of(alike)] if is_text else alike
    return passage


def unframe(passage: Pieces) -> tuple[Pieces, Pieces, Pieces]:
    """Before, core and after. The frame is the outer white space and marks, and pairs that enclose all the rest."""

    def is_silent(item: str | Code) -> bool:
        return item.isspace() if isinstance(item, str) else item.kind == "mark"

    start, end = 0, len(passage)
    while start < end:
        first, last = passage[start], passage[end - 1]
        if is_silent(first):
            start += 1
        elif is_silent(last):
            end -= 1
        elif isinstance(first, Code) and first.kind == "open" and last == Code("close", first.key):
            start, end = start + 1, end - 1
        else:
            break
    before, core, after = passage[:start], passage[start:end], passage[end:]
    if core and isinstance(text := core[0], str):
        core[0] = text.lstrip()
        before.append(text[: len(text) - len(text.lstrip())])
    if core and isinstance(text := core[-1], str):
        core[-1] = text.rstrip()
        after.insert(0, text[len(text.rstrip()) :])
    return joined(before), core, joined(after)
