"""Ask the model, check its candidates, and choose. On an issue, ask again; failing that, give the best with its issue.

Nothing is rewritten here. Only codes and a glossary's terms are forced in.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import regex

from dragoman.backends import Backend, Candidate, Request
from dragoman.checks import find_issues, formality
from dragoman.checks.codes import LOST_CODE, MOVED_CODE
from dragoman.checks.length import EMPTY
from dragoman.checks.terms import LOST_TERM, PASTED_TERM
from dragoman.content import MARKER, Content, Edit, Issue, Problem
from dragoman.languages import UNSPACED, LanguagePair
from dragoman.text.glossary import with_terms_translated
from dragoman.translator.segments import is_worded

FORCED_CODE = Problem(
    "forced-code", "the model lost or repeated {0!r}; put it in once, where it may not belong", "warning"
)
LEFT_AS_IT_WAS = Problem("left", "the model wrote no translation; left the text as it was", "warning", 0.05)

MOST_TRIES = 8  # whatever a backend has to offer

Answer = tuple[tuple[Candidate, ...], tuple[str, ...]]
"""The chosen candidates, the best first, and what had to be done to get that one."""


def ask_and_choose(backend: Backend, requests: Sequence[Request]) -> list[Answer]:
    """An answer for each request. Those that are asked again share a batch each time."""
    languages = backend.languages
    found: list[list[Candidate]] = [[] for _ in requests]  # of every try, with their issues
    asking = {at: request for at, request in enumerate(requests) if is_worded(request.content)}
    for _ in range(MOST_TRIES):
        offers = backend.translate(list(asking.values())) if asking else ()
        tried, asking = asking, {}
        for (at, request), offer in zip(tried.items(), offers, strict=True):
            if checked := _checked(offer, request, languages):
                found[at] += checked
                best = min(checked, key=_cost)
                if min(map(_cost, found[at])) > 0:
                    asking[at] = replace(request, rejected=(*request.rejected, best))
    return [_chosen(*both, languages) for both in zip(requests, found, strict=True)]


def _checked(offer: Iterable[Candidate], request: Request, languages: LanguagePair) -> list[Candidate]:
    """The candidates with all their issues, up to the last sound one that is wanted."""
    checked: dict[Content, Candidate] = {}
    sound = 0
    for candidate in offer:
        if candidate.content not in checked:
            pair = request.content, candidate.content, languages
            issues = dict.fromkeys([*find_issues(*pair), *formality.check(*pair, request.formality), *candidate.issues])
            checked[candidate.content] = replace(candidate, issues=tuple(issues)) if issues else candidate
            sound += not checked[candidate.content].cost
        if sound == request.wanted:
            break
    return list(checked.values())


def _chosen(request: Request, found: Sequence[Candidate], languages: LanguagePair) -> Answer:
    """The candidates with the least issues. Of equals, the earlier wins."""
    source = request.content
    worded = [one for one in found if one.content.text.strip() and all(it.problem is not EMPTY for it in one.issues)]
    if (best := min(worded, key=_cost, default=None)) is None:
        issues = (LEFT_AS_IT_WAS.at((0, len(source.text))),) if is_worded(source) else ()
        copied = Candidate(with_terms_translated(source, source.terms, languages.target), issues=issues)
        return (copied,), tuple(issue.worded("page") for issue in issues)
    repairs = []
    if best is not found[0]:
        first = max(found[0].issues, key=lambda issue: issue.cost)
        repairs.append(f"{first.worded('page')}; {best.repair or 'used another hypothesis'}")
    others = {
        other.content: other for other in reversed(worded) if other.cost == best.cost and not _is_incomplete(other)
    }
    alternatives = [other for other in found if others.get(other.content) is other and other.content != best.content]
    return (_complete(best, source, languages), *alternatives[: request.wanted - 1]), tuple(repairs)


def _cost(candidate: Candidate) -> int:
    return candidate.cost


def _is_incomplete(candidate: Candidate) -> bool:
    return any(issue.problem in (LOST_CODE, MOVED_CODE, LOST_TERM) for issue in candidate.issues)


def _complete(candidate: Candidate, source: Content, languages: LanguagePair) -> Candidate:
    """The last resort: each missing code and term goes as far through the translation as it was in the source."""
    if not _is_incomplete(candidate):
        return candidate
    met: set[str] = set()

    def first_only(found: regex.Match[str]) -> str:
        is_new = found[1] not in met
        met.add(found[1])
        return str(found[0]) if is_new else ""

    text = regex.sub(rf" ?({MARKER.pattern})", first_only, candidate.content.text)
    translated = with_terms_translated(source, source.terms, languages.target)
    lost = [issue.range for issue in candidate.issues if issue.problem is LOST_TERM]
    terms = [
        (term.start, translated.text[new.start : new.end])
        for term, new in zip(source.terms, translated.terms, strict=True)
        if term[:2] in lost
    ]
    codes = [(at, code.marker) for at, code in source.codes if code.kind == "word" and code.marker not in met]
    boundaries = [0, *(found.start() for found in regex.finditer(r"\s|(?<=[，、])|\p{P}*$", text))]
    places = [
        (min(boundaries, key=lambda at: abs(at - was * len(text) / len(source.text))), new)
        for was, new in sorted(terms + codes)
    ]
    space = "" if regex.search(f"[{UNSPACED}]", text) else " "
    edits = [Edit(at, at, space + new if at else new + space) for at, new in places]
    issues = tuple(_after_forcing(issue) for issue in candidate.issues)
    # A model that writes the tags itself keeps them, unless a repeated code has been taken out from among them.
    content = (candidate.content if text == candidate.content.text else Content(text)).edited(edits)
    tags = [placed for placed in content.codes if placed[1].is_formatting]
    all_codes = sorted([*tags, *source.with_text(content.text).codes], key=lambda placed: placed[0])
    return Candidate(Content(content.text, tuple(all_codes)), candidate.score, issues)


def _after_forcing(issue: Issue) -> Issue:
    if issue.problem is LOST_TERM:
        return PASTED_TERM.at(issue.range, issue.details[1])
    return issue._replace(problem=FORCED_CODE) if issue.problem is LOST_CODE else issue
