"""One passage on its way through one model: its tags are set aside, its text is drafted, and the tags are put back."""

from collections.abc import Callable, Mapping, Sequence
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
from dragoman.translator.corrections import find_corrections, unchanged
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
        self.source, self.has_memory, self._make_draft = assignment.passage, bool(memory), make_draft
        self.outputs: list[Output] = []  # the best first
        self._warnings: list[str] = []
        self._in_pieces = False
        self._corrections = [unchanged(*flatten(self.source), place) for place in assignment.kept]
        if memory:
            self._find_corrections(memory)
        self._draft(memory)

    @property
    def warnings(self) -> list[str]:
        own = [warning for sentence in self.draft.sentences for warning in sentence.warnings]
        return self._warnings + self.draft.warnings + own + self.draft.doubtful_names()

    @cached_property
    def segments(self) -> list[Segment]:
        return with_warnings(self._find_segments(), self.draft)

    def phrases(self) -> dict[Sentence, Phrases]:
        """Of the sentences that have tags to place."""
        if not self._free_tags:
            return {}
        own = self.draft.phrases([offset for offset, tag in self._free_tags if tag.kind in ("open", "close")])
        has_marks = any(tag.kind == "mark" for _, tag in self._free_tags)
        return {sentence: runs for sentence, runs in own.items() if has_marks or len(runs) > 1}

    def assemble(self, links: Mapping[Sentence, Links] | None) -> None:
        """The next best translation, once the sentences have their candidates."""
        alignment = self.draft.assemble(len(self.outputs), links)
        tags = self._place_tags(alignment) if self.tags else []
        passage = (
            write_tags(unflatten(alignment.text, tags), self._written)
            if tags or not alignment.text
            else [alignment.text]
        )
        self.outputs.append(Output(passage, tags, alignment))

    def take_pieces(self, pieces: Sequence["Rendition"]) -> None:
        """The repair that cannot fail: a translation of each string of the source, between the tags as they stand."""
        done = iter(pieces)
        passage = [
            "".join(map(str, next(done).outputs[0].passage)) if isinstance(it, str) else it for it in self.source
        ]
        text, tags = flatten(passage)
        self.outputs = [Output(passage, tags, Alignment(self.draft.text, text, [], [], []))]
        clauses = [clause for piece in pieces for segment in piece.segments for clause in segment.clauses]
        self.segments = [Segment((0, len(self.draft.text)), clauses)] if clauses else []
        self._warnings.append(TAGS_LEFT_BEHIND)
        self._in_pieces = True

    def origins(self, rank: int) -> list[Origin]:
        _, tags, alignment = self.outputs[rank]
        origins = find_origins(self.draft.text, alignment)
        if not self._written:
            return origins
        return [Origin(self._past_tags(s, self.tags, True), self._past_tags(t, tags, True)) for s, t in origins]

    def places(self, rank: int) -> list[tuple[Range, Range]]:
        """Of each segment, in the source and in the translation."""
        _, tags, alignment = self.outputs[rank]
        if self._in_pieces:
            return [((0, len(flatten(self.source)[0])), (0, len(alignment.text))) for _ in self.segments]
        places = []
        for (source, *_), output in zip(self.segments, output_ranges(self.segments, alignment), strict=True):
            own = [tag for _, tag in self.tags[tags_of(source, self.tags)]]
            places.append((self._past_tags(source, self.tags), self._past_tags(output, tags, wanted=own)))
        return places

    def remembered(self) -> list[Range]:
        """What the memory wrote of the best translation."""
        _, tags, alignment = self.outputs[0]
        clauses = (clause for segment in self.segments for clause in segment.clauses)
        own = [Segment(clause.source, [clause]) for clause in clauses if clause.is_remembered and not self._in_pieces]
        return [self._past_tags(place, tags) for place in output_ranges(own, alignment)]

    def _find_segments(self) -> list[Segment]:
        matches = self.draft.matches | {span.start: match for span, _, match in self._corrections}
        return find_segments(self.draft, matches, {offset for offset, tag in self.tags if tag.kind == "mark"})

    def _find_corrections(self, memory: Memory) -> None:
        """Of lines, and then of sentences. A draft without the memory finds those, so that no near match hides one."""
        text, tags = flatten(self.source)
        spellings, context, lines = spellings_of(self.source), context_of(self.source), _lines(text)
        self._corrections, self._warnings = find_corrections(text, tags, spellings, lines, memory, context)
        if len(self._corrections) < len(lines):
            self._draft(Memory())
            places = {self._past_tags(segment.source, self.tags) for segment in self._find_segments()}
            found, warnings = find_corrections(text, tags, spellings, sorted(places - {*lines}), memory, context)
            self._corrections, self._warnings = sorted(self._corrections + found), self._warnings + warnings

    def _draft(self, memory: Memory) -> None:
        """A correction has its written tags in their places, so beside one they stay in the text."""
        lifted, self._written = (self.source, {}) if self._corrections else lift_tags(self.source)
        text, self.tags = flatten(lifted)
        placed = {tag for correction in self._corrections for _, tag in correction.tags}
        self._free_tags = [(offset, tag) for offset, tag in self.tags if tag not in placed]
        self.draft = self._make_draft(text, self._free_tags, memory, [span for span, *_ in self._corrections])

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

    def _past_tags(self, place: Range, tags: Sequence[Placed], bare: bool = False, wanted: Sequence[Tag] = ()) -> Range:
        """A place in the draft's text, as it is once the written tags are back. If `bare`, with none at its edges."""
        if not self._written:
            return place
        own = tags_of(place, tags, wanted)
        before = [tag for at, tag in tags if at <= place[0]] if bare else [tag for _, tag in tags[: own.start]]
        until = [tag for at, tag in tags if at < place[1]] if bare else [tag for _, tag in tags[: own.stop]]
        start, end = (sum(len(self._written.get(tag, "")) for tag in some) for some in (before, until))
        return place[0] + start, place[1] + end


def _lines(text: str) -> list[Range]:
    """Less the white space around them."""
    lines = (line for line in LINE.finditer(text) if line[0].strip())
    return [(line.end() - len(line[0].lstrip()), line.start() + len(line[0].rstrip())) for line in lines]
