"""Lines and sentences that the memory has just as they are written, with their signs, placeholders and tags.

That is how a review shows them, so this is what puts a person's corrections back into a document.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dragoman.memory import Match, Memory
from dragoman.text.inline_tags import InlineTags, Placed, tags_of
from dragoman.text.markup import Tag
from dragoman.text.spans import Span
from dragoman.text.words import Range


class Correction(NamedTuple):
    span: Span
    tags: list[Placed]  # in the span's fill. Any others of the sentence follow their words, as after a model.
    match: Match | None


def find_corrections(
    text: str,
    tags: Sequence[Placed],
    spellings: Mapping[Tag, str],
    places: Iterable[Range],
    memory: Memory,
    context: str,
) -> tuple[list[Correction], list[str]]:
    """And a warning for each that cannot be used."""
    corrections, warnings = [], []
    for place in places:
        inline = InlineTags(text, tags, place, spellings)
        written = dict.fromkeys([inline.source, inline.plain_source])
        if not (match := next(filter(None, (memory.exact(source, context) for source in written)), None)):
            continue
        if parsed := inline.parse(match.target) if inline.tags else (match.target, []):
            corrections.append(Correction(Span(*place, "memory", parsed[0]), parsed[1], match))
        else:
            lacking = ", ".join(inline.lacking(match.target)) or "a placeholder"
            warnings.append(f"did not use the memory's {match.target[:40]!r}, which drops or repeats {lacking}")
    return corrections, warnings


def unchanged(text: str, tags: Sequence[Placed], place: Range) -> Correction:
    """For a stretch that is in the target language already."""
    inside = [(offset - place[0], tag) for offset, tag in tags[tags_of(place, tags)]]
    return Correction(Span(*place, "memory", text[place[0] : place[1]]), inside, None)


def lifted(correction: Correction, tags: Sequence[Placed], written: Mapping[Tag, str]) -> Correction | None:
    """The same in the text that is left once its `written` tags are lifted out, unless nothing is left of it."""
    span, position, before, inside = correction.span, 0, 0, []
    for offset, tag in tags if written else ():
        if tag in written and offset + position < span.end:
            before += len(written[tag]) * (offset + position < span.start)
            inside += [(0, tag)] * (offset + position >= span.start)
            position += len(written[tag])
    span = span._replace(start=span.start - before, end=span.end - position)
    return Correction(span, inside + correction.tags, correction.match) if span.start < span.end else None
