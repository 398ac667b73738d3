"""One passage on its way through one model: its tags are set aside, its text is drafted, and the tags are put back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from dragoman.memory import Memory
from dragoman.text.annotations import context_of, spellings_of
from dragoman.text.glossary import Glossary
from dragoman.text.inline_tags import Placed, flatten, tags_of, unflatten
from dragoman.text.markup import Passage, Tag
from dragoman.text.sentences import LINE
from dragoman.text.spans import Span
from dragoman.text.tags import Alignment, place_tags
from dragoman.text.words import Range
from dragoman.text.written_tags import lift_tags, write_tags
from dragoman.translator.corrections import Correction, find_corrections, lifted, unchanged
from dragoman.translator.draft import Draft
from dragoman.translator.origins import Origin, find_origins
from dragoman.translator.segments import Segment, find_segments, output_ranges, with_warnings
from dragoman.translator.sentence import Sentence
from dragoman.translator.word_links import Links, Phrases

TAGS_LEFT_BEHIND = "the tags could not follow their words; translated the text between them piece by piece"

MakeDraft = Callable[[str, Sequence[Placed], Memory, Sequence[Span]], Draft]  # the spans are what is known already


class Assignment(NamedTuple):
    passage: Passage
    glossary: Glossary | None = None
    align: bool = False
    kept: Sequence[Range] = ()  # what an earlier model's memory has put into the final language already


class Output(NamedTuple):
    passage: Passage
    tags: Sequence[Placed]  # with those that were written out in the text
    alignment: Alignment


class Rendition:
    """The places that it gives are in the passages' own text, where a written tag such as <b> takes room."""

    def __init__(self, assignment: Assignment, memory: Memory, make_draft: MakeDraft) -> None:
        self.source, self.has_memory = assignment.passage, bool(memory)
        self.outputs: list[Output] = []  # the best first
        self._warnings: list[str] = []
        self._in_pieces = False
        bare, self._written = lift_tags(self.source)
        text, self.tags = flatten(bare)
        self._free_tags, self._output_spellings = self.tags, self._written
        self._corrections: Sequence[Correction] = ()
        self._corrected: Collection[Tag] = ()  # the written tags that a correction spells itself
        if not (self.has_memory or assignment.kept):
            self.draft = make_draft(text, self.tags, memory, ())
            return

        found = [unchanged(*flatten(self.source), place) for place in assignment.kept]
        if memory:
            # A draft without the memory finds the sentences, so that no near match of a line hides one.
            found = self._find_corrections(found, memory, lambda: make_draft(text, self.tags, Memory(), ()))
        self._corrections = [own for one in found if (own := lifted(one, self.tags, self._written))]
        placed = {tag for correction in self._corrections for _, tag in correction.tags}
        self._free_tags = [(offset, tag) for offset, tag in self.tags if tag not in placed]
        self._corrected = placed.intersection(self._written)
        self._output_spellings = self._written | dict.fromkeys(self._corrected, "")
        self.draft = make_draft(text, self._free_tags, memory, [span for span, *_ in self._corrections])

    @property
    def warnings(self) -> list[str]:
        own = [warning for sentence in self.draft.sentences for warning in sentence.warnings]
        return self._warnings + self.draft.warnings + own + self.draft.doubtful_names()

    @cached_property
    def _marks(self) -> set[int]:
        return {offset for offset, tag in self.tags if tag.kind == "mark"}

    @cached_property
    def segments(self) -> list[Segment]:
        matches = self.draft.matches | {span.start: match for span, _, match in self._corrections}
        return with_warnings(find_segments(self.draft, matches, self._marks), self.draft)

    def phrases(self) -> dict[Sentence, Phrases]:
        """Of the sentences that have tags to place."""
        if not self._free_tags:
            return {}
        own = self.draft.phrases([offset for offset, tag in self._free_tags if tag.kind in ("open", "close")])
        return {sentence: runs for sentence, runs in own.items() if self._marks or len(runs) > 1}

    def assemble(self, links: Mapping[Sentence, Links] | None) -> None:
        """The next best translation, once the sentences have their candidates."""
        alignment = self.draft.assemble(len(self.outputs), links)
        tags = self._place_tags(alignment) if self.tags else []
        passage: Passage = [alignment.text]
        if tags:
            passage = write_tags(unflatten(alignment.text, tags), self._output_spellings)
        self.outputs.append(Output(passage, tags, alignment))

    def take_pieces(self, pieces: Sequence["Rendition"]) -> None:
        """The repair that cannot fail: a translation of each string of the source, between the tags as they stand."""
        texts = ("".join(map(str, piece.outputs[0].passage)) for piece in pieces)
        passage = [next(texts) if isinstance(item, str) else item for item in self.source]
        text, tags = flatten(passage)
        self.outputs = [Output(passage, tags, Alignment(self.draft.text, text, [], [], []))]
        clauses = [clause for piece in pieces for segment in piece.segments for clause in segment.clauses]
        self.segments = [Segment((0, len(self.draft.text)), clauses, [TAGS_LEFT_BEHIND])] if clauses else []
        self._warnings.append(TAGS_LEFT_BEHIND)
        self._in_pieces = True

    def origins(self, rank: int) -> list[Origin]:
        _, tags, alignment = self.outputs[rank]
        origins = find_origins(self.draft.text, alignment)
        if not self._written:
            return origins
        return [
            Origin(_between_tags(source, self.tags, self._written), _between_tags(target, tags, self._output_spellings))
            for source, target in origins
        ]

    def places(self, rank: int) -> list[tuple[Range, Range]]:
        """Of each segment, in the source and in the translation."""
        _, tags, alignment = self.outputs[rank]
        if self._in_pieces:
            return [((0, len(flatten(self.source)[0])), (0, len(alignment.text))) for _ in self.segments]
        places = []
        for (source, *_), output in zip(self.segments, output_ranges(self.segments, alignment), strict=True):
            own = [tag for _, tag in self.tags[tags_of(source, self.tags, self._corrected)]]
            read = _with_tags(source, self.tags, self._written, own)
            places.append((read, _with_tags(output, tags, self._output_spellings, own)))
        return places

    def remembered(self) -> list[Range]:
        """What the memory wrote of the best translation."""
        _, tags, alignment = self.outputs[0]
        clauses = (clause for segment in self.segments for clause in segment.clauses)
        own = [Segment(clause.source, [clause]) for clause in clauses if clause.is_remembered and not self._in_pieces]
        return [_with_tags(place, tags, self._output_spellings) for place in output_ranges(own, alignment)]

    def _find_corrections(
        self, found: list[Correction], memory: Memory, plain_draft: Callable[[], Draft]
    ) -> list[Correction]:
        """Beside those `found` already: of lines, and then of the sentences of the other lines."""
        text, tags = flatten(self.source)
        spellings, context, lines = spellings_of(self.source), context_of(self.source), _lines(text)

        def look_up(places: Iterable[Range]) -> list[Correction]:
            taken = {at for span, *_ in found for at in range(span.start, span.end)}
            free = (place for place in sorted(places) if taken.isdisjoint(range(*place)))
            more, warnings = find_corrections(text, tags, spellings, free, memory, context)
            self._warnings += warnings
            return sorted(found + more)

        found = look_up(lines)
        if [span[:2] for span, *_ in found] == lines:
            return found
        segments = find_segments(plain_draft(), {}, self._marks)
        return look_up({_with_tags(own.source, self.tags, self._written) for own in segments}.difference(lines))

    def _place_tags(self, alignment: Alignment) -> list[Placed]:
        placed = place_tags([(offset, tag) for offset, tag in self.tags if tag.kind != "word"], alignment)
        starts = {block.source: block.output[0] for block in (*alignment.blocks, *alignment.spans)}
        for span, tags, _ in self._corrections:
            own = {tag for _, tag in tags}
            first = next((at for at, (_, tag) in enumerate(placed) if tag in own), len(placed))
            inside = [(starts[span.start, span.end] + offset, tag) for offset, tag in tags]
            placed[first:] = inside + [entry for entry in placed[first:] if entry[1] not in own]
        words = {offset: tag for offset, tag in self._free_tags if tag.kind == "word"}
        moved = [(span.output[0], words[span.source[0]]) for span in alignment.spans if span.source[0] in words]
        return sorted(placed + moved, key=lambda entry: entry[0])  # stable: a word follows the tags before it


def _with_tags(place: Range, tags: Sequence[Placed], written: Mapping[Tag, str], wanted: Sequence[Tag] = ()) -> Range:
    """A sentence's place in the bare text, as it is once the tags are written out, its own at its edges included."""
    if not written:
        return place
    own = tags_of(place, tags, wanted)
    before, until = (sum(len(written.get(tag, "")) for _, tag in tags[:end]) for end in (own.start, own.stop))
    return place[0] + before, place[1] + until


def _between_tags(place: Range, tags: Sequence[Placed], written: Mapping[Tag, str]) -> Range:
    """Likewise a word's, with no tag at its edges."""
    lengths = [(offset, len(written.get(tag, ""))) for offset, tag in tags]
    start, end = place
    return start + sum(n for at, n in lengths if at <= start), end + sum(n for at, n in lengths if at < end)


def _lines(text: str) -> list[Range]:
    """Less the white space around them."""
    lines = (line for line in LINE.finditer(text) if line[0].strip())
    return [(line.end() - len(line[0].lstrip()), line.start() + len(line[0].rstrip())) for line in lines]
