"""A sentence of a document as a person reads and corrects it, with its tags in the text: `Open <1>%s</1> now<2/>`."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from operator import itemgetter

import regex

from dragoman.text.markup import Passage, Tag
from dragoman.text.spans import TAG
from dragoman.text.words import Range

Placed = tuple[int, Tag]  # a tag, with its offset in a text

_FORMS = {"open": "<%d>", "close": "</%d>", "word": "<%d/>", "mark": "<%d/>"}
_NUMBERED = r"</?\d{1,4}/?>"
_POSITIONAL = regex.compile(r"%(\d\d?)\$([-+ #0-9.]*[A-Za-z@]+)")


def flatten(passage: Passage) -> tuple[str, list[Placed]]:
    """The text, with one character for each tag that is a word, and every tag with its offset."""
    text, tags = "", []
    for piece in passage:
        if isinstance(piece, Tag):
            tags.append((len(text), piece))
        text += piece if isinstance(piece, str) else TAG * (piece.kind == "word")
    return text, tags


def unflatten(text: str, tags: Iterable[Placed]) -> Passage:
    passage: Passage = []
    position = 0
    for offset, tag in tags:
        passage += [text[position:offset], tag]
        position = offset + (tag.kind == "word")
    return [piece for piece in [*passage, text[position:]] if piece]


def tags_of(place: Range, tags: Sequence[Placed], wanted: Collection[Tag] = ()) -> slice:
    """Those inside the place, and those at its edges that are `wanted` or have their partner inside."""
    first, past_start = (find(tags, place[0], key=itemgetter(0)) for find in (bisect_left, bisect_right))
    end, past_end = (find(tags, place[1], key=itemgetter(0)) for find in (bisect_left, bisect_right))
    keys = {tag.key for _, tag in tags[past_start:end]} | {tag.key for tag in wanted}
    opening = (at for at in range(first, past_start) if tags[at][1].key in keys or tags[at][1].kind == "word")
    closing = (at + 1 for at in range(end, past_end) if tags[at][1].key in keys and tags[at][1].kind != "word")
    return slice(min(opening, default=past_start), max(closing, default=end))


class InlineTags:
    """Those of one sentence. Each has a number, by which it goes unless its own spelling is known and unmistakable."""

    def __init__(self, text: str, tags: Sequence[Placed], place: Range, spellings: Mapping[Tag, str]) -> None:
        """`tags` are all those of the text, in which the sentence has that `place`."""
        self._text, self._placed = _cut(text, tags[tags_of(place, tags)], place)
        self.tags = [tag for _, tag in self._placed]
        free = (n for n in count(1) if f"<{n}>" not in self._text and f"<{n}/>" not in self._text)
        taken = set(spellings.values())
        free = (n for n in free if f"<{n}>" not in taken and f"<{n}/>" not in taken)
        numbers = dict(zip(dict.fromkeys(tag.key for tag in self.tags), free, strict=False))
        self._numbered = {tag: _FORMS[tag.kind] % numbers[tag.key] for tag in self.tags}
        self._labels = self._numbered | {
            tag: spellings[tag] for tag in self.tags if tag in spellings and spellings[tag] not in self._text
        }

    @property
    def source(self) -> str:
        return _spell(self._text, self._placed, self._labels)

    @property
    def plain_source(self) -> str:
        """As a corpus would have it: with its placeholders, and without its formatting."""
        return _spell(self._text, [placed for placed in self._placed if placed[1].kind == "word"], self._labels)

    def spell(self, text: str, tags: Sequence[Placed], place: Range) -> str:
        """The sentence's translation. Two %s that have changed places go by their numbers."""
        text, placed = _cut(text, tags[tags_of(place, tags, self.tags)], place)
        placed = [(offset, tag) for offset, tag in placed if tag in self._labels]
        old, new = (sorted(some, key=self._labels.__getitem__) for some in (self.tags, [tag for _, tag in placed]))
        moved = {tag: self._numbered[tag] for tag, was in zip(new, old, strict=False) if tag != was}
        return _spell(text, placed, self._labels | moved)

    def parse(self, written: str) -> tuple[str, list[Placed]] | None:
        """Undoes `spell`. None if a placeholder is missing or doubled. Formatting that is amiss is left out."""
        written = _POSITIONAL.sub(self._by_position, written)
        unused = {tag: label for tag, label in self._labels.items() if self._numbered[tag] not in written}
        by_number = {label: tag for tag, label in self._numbered.items()}
        known = sorted({*self._labels.values()}, key=len, reverse=True)
        passage: Passage = []
        for at, piece in enumerate(regex.split(f"({'|'.join([*map(regex.escape, known), _NUMBERED])})", written)):
            tag = at % 2 and (by_number.get(piece) or next((t for t, own in unused.items() if own == piece), None))
            if tag:
                unused.pop(tag, None)
                passage.append(tag)
            elif not at % 2 or piece in self._text:
                passage.append(piece)
            elif piece in known and not piece.startswith("<"):
                return None
        text, placed = flatten(passage)
        words = [(offset, tag) for offset, tag in placed if tag.kind == "word"]
        if sorted(tag.key for _, tag in words) != sorted(tag.key for tag in self.tags if tag.kind == "word"):
            return None
        is_sound = len(placed) == len(self.tags) and _nesting([tag for _, tag in placed]) == _nesting(self.tags)
        return text, placed if is_sound else words

    def lacking(self, written: str) -> list[str]:
        """The placeholders that do not stand there as often as in the source."""
        labels = [label for tag, label in self._labels.items() if tag.kind == "word"]
        return [label for label in dict.fromkeys(labels) if written.count(label) != labels.count(label)]

    def _by_position(self, found: regex.Match[str]) -> str:
        """A translator writes %2$s for the second %s. The document numbers them again as it needs to."""
        arguments = [tag for tag, label in self._labels.items() if label.startswith("%")]
        for tag in arguments[int(found[1]) - 1 :][:1]:
            if (label := self._labels[tag]) == f"%{found[2]}"[: len(label)] and "$" not in label:
                return self._numbered[tag] + str(found[2][len(label) - 1 :])
        return str(found[0])


def _cut(text: str, tags: Iterable[Placed], place: Range) -> tuple[str, list[Placed]]:
    return text[place[0] : place[1]], [(offset - place[0], tag) for offset, tag in tags]


def _spell(text: str, tags: Iterable[Placed], labels: Mapping[Tag, str]) -> str:
    return "".join(piece if isinstance(piece, str) else labels[piece] for piece in unflatten(text, tags))


def _nesting(tags: Sequence[Tag]) -> tuple[dict[Tag, object], list[Tag]]:
    """What encloses each tag, and the order of the marks. A pair may have begun in an earlier sentence."""
    enclosing: dict[Tag, object] = {}
    stack: list[Tag] = []
    left = 0  # pairs of earlier sentences that have ended
    for tag in tags:
        enclosing[tag] = left, *stack
        if tag.kind == "open":
            stack.append(tag)
        elif tag.kind == "close":
            left += not stack
            del stack[-1:]
    return enclosing, [tag for tag in tags if tag.kind == "mark"]
