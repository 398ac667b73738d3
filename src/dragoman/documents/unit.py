"""A passage of a document, together with the markup that its tags stand for."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from dragoman.documents.notes import CONTEXT, against_their_words, for_translator
from dragoman.text.annotations import SourcePassage, TranslatedPassage, TranslatedSentence
from dragoman.text.markup import Passage, Tag

if TYPE_CHECKING:
    from dragoman.memory import Match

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
        self.source: Passage = [text] if text else []
        self.target = self.source
        self.markup: dict[Tag, Markup] = {}
        self.times: tuple[float, float] | None = None  # of a subtitle: when it appears and goes, in seconds
        self.context = ""  # such as a msgctxt or a key
        self.matches: Sequence[Match | None] = ()
        self.sentences: Sequence[TranslatedSentence] = ()
        self._flowing, self._spelling_of = flowing, spelling_of
        self._breaks: set[Tag] = set()
        self._notes: dict[Tag, str] = {}  # each with the space that stood before it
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
    def as_written(self) -> Passage:
        """The source, without the spaces that were added or taken away for the translator."""
        passage: Passage = []
        for item in self.source:
            if item in self._breaks:
                passage[-1] = text_of(passage[-1:])[:-1]
            passage += [self._notes.get(item, ""), item] if isinstance(item, Tag) else [item]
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

    def add_tag(self, kind: Literal["word", "mark"], markup: Markup) -> Tag:
        tag = Tag(kind, self._next_key)
        self._next_key += 1
        self.markup[tag] = markup
        self.source.append(tag)
        return tag

    def add_break(self, markup: Markup) -> Tag:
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
        assert isinstance(mark, Tag)
        opening, closing = Tag("open", mark.key), Tag("close", mark.key)
        self.source[position] = opening
        self.source.append(closing)
        self.markup[opening] = self.markup.pop(mark)
        self.markup[closing] = markup

    def core(self) -> Passage:
        """What the translator sees: the source without its frame, which needs no placing."""
        _, core, _ = unframe(self.source)
        core = joined(for_translator(core, self._notes)) if self._notes else core
        return [_SPACES.sub(" ", item) if self._flowing and isinstance(item, str) else item for item in core]

    def annotated(self) -> SourcePassage:
        spelt = {tag: self._spelling_of(markup) for tag, markup in self.markup.items()} if self._spelling_of else {}
        legible = {tag: own for tag, own in spelt.items() if _LEGIBLE[tag.kind].fullmatch(own) and own.isprintable()}
        return SourcePassage(self.core(), self.context, legible)

    def accept(self, translation: Passage) -> None:
        if isinstance(translation, TranslatedPassage):
            self.matches, self.sentences = translation.matches, translation.sentences
        if joined(translation) == self.core():
            return
        before, _, after = unframe(self.source)
        clean = [_NOT_CHARACTERS.sub(self._if_own_control, it) if isinstance(it, str) else it for it in translation]
        target = joined(before + clean + after)
        if self._notes:
            target = joined(against_their_words(target, self.source, self._notes))
        self.target = self.without_spaces_at_breaks(target)

    def _if_own_control(self, found: re.Match[str]) -> str:
        return found[0] if found[0] < " " and found[0] in self.text else ""

    def without_spaces_at_breaks(self, passage: Passage) -> Passage:
        tidy: Passage = []
        for position, item in enumerate(passage):
            if isinstance(item, str) and position > 0 and passage[position - 1] in self._breaks:
                item = item.lstrip(" ")
            if isinstance(item, str) and position + 1 < len(passage) and passage[position + 1] in self._breaks:
                item = item.rstrip(" ")
            tidy.append(item)
        return joined(tidy)


def text_of(passage: Passage) -> str:
    return "".join(item for item in passage if isinstance(item, str))


def joined(items: Iterable[str | Tag]) -> Passage:
    """The same passage with neighbouring strings joined and empty ones dropped."""
    passage: Passage = []
    for is_text, group in groupby(filter(None, items), lambda item: isinstance(item, str)):
        alike = list(group)
        passage += [text_of(alike)] if is_text else alike
    return passage


def unframe(passage: Passage) -> tuple[Passage, Passage, Passage]:
    """Before, core and after. The frame is the outer white space and marks, and pairs that enclose all the rest."""

    def is_silent(item: str | Tag) -> bool:
        return item.isspace() if isinstance(item, str) else item.kind == "mark"

    start, end = 0, len(passage)
    while start < end:
        first, last = passage[start], passage[end - 1]
        if is_silent(first):
            start += 1
        elif is_silent(last):
            end -= 1
        elif isinstance(first, Tag) and first.kind == "open" and last == Tag("close", first.key):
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


def spell(passage: Passage, markup_of: Callable[[Tag], str], escape: Callable[[str], str]) -> str:
    """A passage as the text of a document."""
    return "".join(escape(item) if isinstance(item, str) else markup_of(item) for item in passage)
