"""What is tried, in turn, when a sentence's best candidate has issues.

1. For a lost term, the search is steered to it.
2. What the model got wrong is hidden behind a stand-in, twice if need be.
3. The search is made with a wider beam.
4. The stretches between slots, quotation marks and commas are translated one by one.
5. A loop or other excess is removed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import numpy as np
import regex

from dragoman.backends.base import Candidate, Pair, Request
from dragoman.backends.seq2seq.search import STRAY_DIGITS, UNFINISHED, WORDY, Search, Trace, shortened
from dragoman.backends.seq2seq.stand_ins import LOST_SLOT
from dragoman.backends.seq2seq.terms import steer_to_terms
from dragoman.backends.seq2seq.word_links import link_words
from dragoman.checks import find_issues
from dragoman.checks.codes import LOST_CODE, MOVED_CODE
from dragoman.checks.dates import LOST_DATE
from dragoman.checks.formality import WRONG_REGISTER
from dragoman.checks.length import EMPTY, LOST_SENTENCE, TOO_SHORT
from dragoman.checks.names import LOST_NAME
from dragoman.checks.numbers import CHANGED_SIGN, HALF_DAY, INVENTED_NUMBER, LOST_NUMBER
from dragoman.checks.punctuation import LOST_QUOTE
from dragoman.checks.repetition import LOOP, REPEATED
from dragoman.checks.terms import LOST_TERM, PASTED_TERM
from dragoman.checks.units import CHANGED_UNIT
from dragoman.content import MARKER, Content, Edit, Problem, Range
from dragoman.content.issues import has_error
from dragoman.text.sentences import QUOTES
from dragoman.text.words import LETTERS, WORD, best_run

IN_PIECES = Problem("in-pieces", "{0}; translated the sentence piece by piece", "warning")
SHORTENED = Problem("shortened", "{0}; removed the excess", "warning")

WIDE_BEAM, BEAM_AFTER_GREEDY = 12, 4
STAND_IN_ROUNDS = 2
LEAST_MERIT = 0.1  # of the words that quotation marks are put round, by `best_run`
SHORT = 12  # tokens

# The issues whose range can be hidden behind a stand-in.
_HIDEABLE = {LOST_CODE, LOST_SLOT, LOST_NUMBER, CHANGED_SIGN, CHANGED_UNIT, HALF_DAY, LOST_DATE, LOST_NAME, LOST_TERM}
_EXCESS = {LOOP, WORDY, UNFINISHED, STRAY_DIGITS, INVENTED_NUMBER}
_QUOTE = regex.compile(f"[{QUOTES}]")
_DIVIDER = regex.compile(rf"([\p{{Co}}{QUOTES}()\[\]]|[,;:] |[、，])")
_CORE = regex.compile(r"(\P{L}*)(.*?[\p{L}\p{M}])([^\p{L}\p{M}]*)", regex.DOTALL)

Repair = Callable[[Search, Sequence[Request], int], Sequence[Iterable[Candidate]]]


def next_repair(request: Request, search: Search, beam: int, is_thorough: bool) -> Repair | None:
    """The first untried one that suits the issues. Unless it `is_thorough`, it searches no more than it must."""
    best, last = _best(request), request.rejected[-1]
    problems, tried = _problems(best), [candidate.repair for candidate in request.rejected]
    is_published, masked = search.bundle.settings.is_published, best.trace.input.masked
    if not LETTERS.search(masked):  # It was all slots, and the model has had no part in it.
        return None
    if LOST_TERM in problems and WORDING[steer_to_terms] not in tried:
        return steer_to_terms
    if is_thorough and problems & _HIDEABLE and _problems(last) & _HIDEABLE:
        is_new = search.input_for(request.content, _doubted(request)).text != last.trace.input.text
        if is_new and tried.count(WORDING[_show_stand_ins]) < STAND_IN_ROUNDS and (is_published or search.is_taught):
            return _show_stand_ins
    may_widen = is_thorough and WORDING[_search_wider] not in tried
    if may_widen and (has_error(best.issues) or WRONG_REGISTER in problems) and _is_worth_widening(best, search, beam):
        return _search_wider
    # A published model's whole sentence with a wrong number, and a warning, is of more use than its pieces.
    forced = {LOST_CODE, MOVED_CODE, LOST_TERM, LOST_SLOT, TOO_SHORT, LOST_SENTENCE, EMPTY}
    needs_pieces = bool(problems & (forced if is_published else forced | _HIDEABLE - {HALF_DAY}))
    needs_pieces = needs_pieces or bool(problems & _EXCESS and MARKER.search(masked))
    if needs_pieces and WORDING[_translate_pieces] not in tried and (_DIVIDER.search(masked) or problems & _HIDEABLE):
        return _translate_pieces
    if problems & _EXCESS and not MARKER.search(masked) and WORDING[_remove_excess] not in tried:
        return _remove_excess
    # A model that has kept some quotations whole has dropped the others with their words.
    read, written = (len(_QUOTE.findall(content.text)) for content in (request.content, best.content))
    has_lost_marks = LOST_QUOTE in problems and (not written or written >= read or (read - written) % 2)
    return _put_marks_back if has_lost_marks and WORDING[_put_marks_back] not in tried else None


def _show_stand_ins(search: Search, requests: Sequence[Request], beam: int) -> Sequence[Iterable[Candidate]]:
    """Hides what the model got wrong, or shows it another stand-in for that."""
    inputs = [search.input_for(request.content, _doubted(request)) for request in requests]
    return [map(_telling_of_terms, found) for found in search.candidates(inputs, beam)]


def _search_wider(search: Search, requests: Sequence[Request], beam: int) -> Sequence[Iterable[Candidate]]:
    wider = WIDE_BEAM if beam > 1 else BEAM_AFTER_GREEDY
    found = search.candidates([_best(request).trace.input for request in requests], wider)
    return [map(_telling_of_terms, candidates) for candidates in found]


def _translate_pieces(search: Search, requests: Sequence[Request], beam: int) -> list[list[Candidate]]:
    """The repair that cannot fail: each stretch between slots, quotation marks and commas is translated alone."""
    inputs = [
        search.input_for(request.content, [*_doubted(request) * 2, *(t[:2] for t in request.content.terms)])
        for request in requests
    ]
    plans = [[_CORE.fullmatch(part) or part for part in _DIVIDER.split(given.masked)] for given in inputs]
    stretches = [Content(part[2]) for plan in plans for part in plan if not isinstance(part, str)]
    found = search.candidates([search.input_for(stretch) for stretch in stretches], beam)
    done = (_least_faulty(stretch, candidates, search) for stretch, candidates in zip(stretches, found, strict=True))
    repaired = []
    for request, given, plan in zip(requests, inputs, plans, strict=True):
        text, scores = "", []
        for part in plan:
            if isinstance(part, str):
                text += part
            else:
                words, score = next(done)
                text += part[1] + words + part[3]
                scores.append(score)
        issue = IN_PIECES.at((0, len(request.content.text)), _gravest(request))
        candidate = Candidate(given.filled(text), fmean(scores or [0.0]), (issue,), trace=Trace(given, [], []))
        repaired.append([_telling_of_terms(candidate)])
    return repaired


def _remove_excess(search: Search, requests: Sequence[Request], beam: int) -> list[list[Candidate]]:
    """Cuts a loop short, and takes out digits and words that the source gives no ground for."""
    repaired = []
    for request in requests:
        best, whole = _best(request), (0, len(request.content.text))
        text = _without_excess(best.content.text, request.content.text, search)
        issues = best.issues if text == best.content.text else (SHORTENED.at(whole, _gravest(request)),)
        repaired.append([Candidate(Content(text), best.score, issues, trace=best.trace._replace(target=[]))])
    return repaired


def _put_marks_back(search: Search, requests: Sequence[Request], beam: int) -> list[list[Candidate]]:
    """Puts the source's quotation marks round the words that came from theirs, if it is clear which those are."""
    bare = [_without_marks(_best(request)) for request in requests]
    pairs = [Pair(request.content, candidate) for request, candidate in zip(requests, bare, strict=True)]
    edges = [[mark.start() for mark in _QUOTE.finditer(request.content.text)] for request in requests]
    repaired = []
    for (source, target), links in zip(pairs, link_words(pairs, edges, search), strict=True):
        words, starts = list(WORD.finditer(target.content.text)), [word.start() for word in WORD.finditer(source.text)]
        shares = np.ones((len(words), len(starts))) if links is None else links
        edits, merits, free = [], [], 0
        for (begin, opening), (end, closing) in _quotations(source.text):
            if free < len(words):
                merit, first, last = best_run(shares[free:, [begin < at < end for at in starts]].sum(1).tolist())
                merits.append(merit)
                before, after = words[free + first].start(), words[free + last].end()
                edits += [Edit(before, before, opening), Edit(after, after, closing)]
                free += last + 1
        kept = tuple(issue for issue in target.issues if issue.problem is not LOST_QUOTE)
        is_clear = all(merit > LEAST_MERIT for merit in merits)
        repaired.append([replace(target, content=target.content.edited(edits), issues=kept)] * is_clear)
    return repaired


WORDING: dict[Repair, str] = {
    steer_to_terms: "steered the search to the term",
    _show_stand_ins: "showed the model a stand-in for it",
    _search_wider: "used a hypothesis from a wider search",
    _translate_pieces: "translated the sentence piece by piece",
    _remove_excess: "removed the excess",
    _put_marks_back: "put the marks back",
}
"""What each repair is said to have done."""


def _best(request: Request) -> Candidate:
    return min(request.rejected, key=lambda candidate: candidate.cost)


def _problems(candidate: Candidate) -> set[Problem]:
    return {issue.problem for issue in candidate.issues}


def _gravest(request: Request) -> str:
    return max(_best(request).issues, key=lambda issue: issue.cost).worded("page")


def _doubted(request: Request) -> list[Range]:
    """The ranges that the model got wrong, each once for each try."""
    tries = ({issue.range for issue in tried.issues if issue.problem in _HIDEABLE} for tried in request.rejected)
    return [place for places in tries for place in places]


def _is_worth_widening(best: Candidate, search: Search, beam: int) -> bool:
    has_slots = bool(best.trace.input.slots)
    if LOOP in _problems(best) and not has_slots:
        return beam < WIDE_BEAM // 3  # Where a fair beam loops, a wider one does too, and cutting it out is cheap.
    if beam > 1 and search.bundle.settings.is_published and len(best.trace.source) > SHORT:
        return False  # It seldom changes its mind, and the search would cost as much as ten sentences.
    return beam < WIDE_BEAM and (search.is_taught or not has_slots)  # An untaught model will not learn slots now.


def _telling_of_terms(candidate: Candidate) -> Candidate:
    """The candidate, with an issue for each term that the model did not write but was given a stand-in for."""
    pasted = (PASTED_TERM.at(slot[:2], slot.fill) for slot in candidate.trace.input.slots if slot.kind == "term")
    return replace(candidate, issues=(*candidate.issues, *pasted))


def _least_faulty(stretch: Content, candidates: Iterator[Candidate], search: Search) -> tuple[str, float]:
    """The best words for a stretch, less any excess, and their score. If the model has none, they are the source's."""

    def cost(candidate: Candidate) -> int:
        return candidate.cost + sum(issue.cost for issue in find_issues(stretch, candidate.content, search.languages))

    best = min(candidates, key=cost)
    return _without_excess(best.content.text, stretch.text, search) or stretch.text, best.score


def _without_excess(text: str, source: str, search: Search) -> str:
    if not (regex.search(r"\p{N}", source) or any(search.bundle.target_orthography.odd_words(text))):
        text = regex.sub(r"[^\s\p{L}]*\p{N}[^\s\p{L}]*", "", text)
    if not _QUOTE.search(source):
        text = _QUOTE.sub("", text)
    while (shorter := REPEATED.sub(lambda loop: loop[loop.lastindex or 0], text)) != text:
        text = shorter
    text = " ".join(shortened(text, source).split())
    return text if LETTERS.search(text) else ""


def _without_marks(candidate: Candidate) -> Candidate:
    text = " ".join(regex.sub(rf"«\s|\s»|{_QUOTE.pattern}", "", candidate.content.text).split())
    return replace(candidate, content=candidate.content.with_text(text))


def _quotations(text: str) -> list[tuple[tuple[int, str], tuple[int, str]]]:
    """The places and marks of each one's ends. One that began in an earlier sentence, or goes on, lacks a mark."""
    ends = [(mark.start(), mark[0]) for mark in _QUOTE.finditer(text)]
    if len(ends) % 2:
        closes_first = text[: ends[0][0]][-1:].strip() not in ("", "(", "[")
        ends = [(-1, ""), *ends] if closes_first else [*ends, (len(text), "")]
    return list(pairwise(ends))[::2]
