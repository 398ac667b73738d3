"""What the memory can translate without a model: lines and sentences that it has as they are, or nearly so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dragoman.backends import Candidate
from dragoman.checks import find_issues
from dragoman.content import Content, Problem
from dragoman.content.issues import has_error
from dragoman.content.passages import Match, MatchKind, Passage
from dragoman.content.serialiser import Labels, spell
from dragoman.languages import LanguagePair
from dragoman.memory import Memory
from dragoman.memory.adaptation import adapt
from dragoman.memory.index import StoredUnit
from dragoman.memory.tokens import similarity, tokenize
from dragoman.text.placeholders import lost_placeholder
from dragoman.text.sentences import Splitter
from dragoman.text.words import LETTERS
from dragoman.translator.segments import Part, Segment, by_line, find_segments, joined, runs_of

NEAR_ENOUGH = 0.5  # Further matches gain little, and most of unrelated text has one.
MOST_LINES = 8  # of one sentence, between line breaks
UNUSABLE_MATCH = Problem("unusable-match", "did not use the memory's {0!r}, which drops or repeats {1}", "warning")


def look_up(segments: Sequence[Segment], passage: Passage, memory: Memory, languages: LanguagePair) -> list[Segment]:
    """The segments, answered where the memory can, and else with their near matches.

    A line comes before its sentences, and a sentence before its parts; but any exact match before an adapted one.
    """
    done: list[Segment] = []
    segments = [replace(segment, context=passage.context) for segment in segments]
    for place, inside in by_line(list(_across_breaks(segments, passage.content, memory)), passage.content.text):
        if any(segment.match for segment in inside):
            done += (_looked_up(segment, memory, languages) for segment in inside)
            continue
        is_one = [segment.range for segment in inside] == [place]
        line = None if is_one else _exact(joined(inside, passage.content, place), memory)
        if line and line.match:
            done.append(line)
            continue
        inside = [_exact(segment, memory) for segment in inside]
        if line and len(inside) > 1 and not any(segment.match for segment in inside):
            line = _adapted(line, memory, languages)
        inside = [segment if segment.match else _adapted(segment, memory, languages) for segment in inside]
        if len(runs := runs_of(inside)) > 1:  # Each is a row of a language model's review sheet.
            inside = [segment for run in runs for segment in _as_one(run, passage.content, memory) or run]
        if line and (line.match or _is_nearer(line, inside)):
            parts = (part.shifted(segment.range[0] - place[0]) for segment in inside for part in segment.parts)
            inside = [line if line.match else replace(line, parts=tuple(parts))]
        done += inside
    return done


def usable_matches(passage: Passage, memory: Memory, languages: LanguagePair) -> Iterator[Match]:
    """For each sentence of a protected passage, the match that would answer it or steer the model, if there is one."""
    sentences = list(Splitter(passage.content.text, (), languages.source.code, whole=True).sentences())
    for segment in look_up(find_segments(passage.content, sentences, ()), passage, memory, languages):
        near = (near_match(segment.source, unit, "offered") for unit in segment.nearest[:1])
        if match := segment.match or next((match for match in near if match.percentage >= 100 * NEAR_ENOUGH), None):
            yield match


def comparable(content: Content) -> str:
    """The text that is compared with the memory's: with inline codes spelt out, and no formatting."""
    return spell(content.without_formatting().pieces(), lambda code: code.marker)


def near_match(source: Content, unit: StoredUnit, kind: MatchKind) -> Match:
    """A unit of the memory as a match for that source."""
    share = similarity(tokenize(comparable(source)), tokenize(unit.source))
    return Match(unit.source, unit.target, min(int(100 * share + 1e-6), 99), kind)


def _across_breaks(segments: Sequence[Segment], content: Content, memory: Memory) -> Iterator[Segment]:
    """The segments, with those that a document's line breaks part as one, where a person has translated them as one."""
    breaks = {at - 1 for at, code in content.codes if code.kind == "mark" and content.text[at - 1 : at] == "\n"}
    start = 0
    while start < len(segments):
        end = start + 1
        while end < min(len(segments), start + MOST_LINES) and segments[end - 1].range[1] in breaks:
            end += 1
        runs = (segments[start:stop] for stop in range(end, start + 1, -1))
        wholes = ((len(run), whole) for run in runs for whole in _as_one(run, content, memory))
        taken, whole = next(wholes, (1, segments[start]))
        yield whole
        start += taken


def _as_one(run: Sequence[Segment], content: Content, memory: Memory) -> list[Segment]:
    """Several segments as one, if the memory has them as one, and else nothing."""
    whole = _exact(joined(run, content, (run[0].range[0], run[-1].range[1])), memory) if run[1:] else None
    return [whole] if whole and whole.match else []


def _looked_up(segment: Segment, memory: Memory, languages: LanguagePair) -> Segment:
    segment = segment if segment.match else _exact(segment, memory)
    return segment if segment.match else _adapted(segment, memory, languages)


def _exact(segment: Segment, memory: Memory) -> Segment:
    """The segment with the memory's translation of it, or of any of its parts."""
    inner = [part for part in segment.parts if part.source is not segment.source and LETTERS.search(part.source.text)]
    for part in [Part((0, len(segment.source.text)), segment.source), *inner]:
        # A review sheet has the source with its tags, and a corpus without its formatting.
        labels = Labels(part.source)
        keys = dict.fromkeys(map(labels.spell, (part.source, part.source.without_formatting())))
        if not (match := next(filter(None, (memory.exact(key, segment.context) for key in keys)), None)):
            continue
        is_plain = all(code.is_inline and not code.is_formatting for _, code in part.source.codes)
        target = Content.of([match.target]) if is_plain else labels.parse(match.target)
        written = [code for _, code in target.codes]
        lacking = [code for code in part.source.words.values() if not code.is_inline and written.count(code) != 1]
        if (
            lost := (lacking[0].spelling or "a placeholder")
            if lacking
            else lost_placeholder(match.source, match.target)
        ):
            issue = UNUSABLE_MATCH.at(part.range, match.target[:40], lost)
            segment = replace(segment, issues=(*segment.issues, issue))
        elif part.source is segment.source:
            return replace(segment.answered([Candidate(target)], match), issues=())
        else:
            answered = replace(part, candidates=(Candidate(target),), match=match)
            segment = replace(segment, parts=tuple(answered if other is part else other for other in segment.parts))
    return segment


def _adapted(segment: Segment, memory: Memory, languages: LanguagePair) -> Segment:
    """The segment with its near matches, and answered by the first that can be adapted and then passes the checks."""
    segment = replace(segment, nearest=tuple(memory.nearest(comparable(segment.source), segment.context)))
    inner = [part for part in segment.parts if len(segment.parts) == 1 and part.source is not segment.source]
    for part in [Part((0, len(segment.source.text)), segment.source), *inner]:
        for unit in segment.nearest:
            if text := adapt(comparable(part.source), unit.source, unit.target, languages):
                target = Labels(part.source.without_formatting()).parse(text)
                if not has_error(find_issues(part.source, target, languages)):
                    answered = replace(
                        part, candidates=(Candidate(target),), match=near_match(part.source, unit, "adapted")
                    )
                    return replace(segment, parts=(answered,))
    return segment


def _is_nearer(line: Segment, sentences: Sequence[Segment]) -> bool:
    """Whether the line has a nearer match than any of its sentences, none of which is answered."""

    def percentage(segment: Segment) -> int:
        return near_match(segment.source, segment.nearest[0], "offered").percentage if segment.nearest else 0

    return not any(segment.match for segment in sentences) and percentage(line) > max(map(percentage, sentences))
