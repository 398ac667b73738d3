"""Steers the search to a glossary's terms, so that the model itself inflects them and makes their neighbours agree.

1. Drafts that have the terms come from three places: the model's own translation with its words for them replaced; a
   source that has the terms' translations in it; and a source that has stand-ins for them.
2. In each draft, the model chooses among the forms of each term and of the determiner before it.
3. It is led through the best drafts up to the last term's stem, and writes the rest itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, product

import regex

from dragoman.backends.base import Candidate, Pair, Request
from dragoman.backends.seq2seq.search import Search, Trace
from dragoman.backends.seq2seq.stand_ins import ModelInput
from dragoman.backends.seq2seq.word_links import link_words
from dragoman.checks import find_issues
from dragoman.checks.terms import LOST_TERM, PASTED_TERM, find_term
from dragoman.content import Content, Edit, Range, Term
from dragoman.languages import Language
from dragoman.text.glossary import forms_of, with_terms_translated
from dragoman.text.inflection import with_elision
from dragoman.text.words import LETTERS, WORD, best_run, capitalise, one_of

DRAFTS = 2  # from each search
MOST_FORMS = 24  # that are scored for one term in one draft
COMPLETED = 2  # drafts
USUAL_TOKEN = -0.3  # a log-probability that counts as nothing, lest the shortest win


def would_be_outdone(term: Term, text: str) -> bool:
    """Whether the translation is so much shorter than the term that the model would add the rest: carte de crédit."""
    source = text[term.start : term.end]
    return len(source.split()) > len(term.translation.split()) and len(term.translation) < 0.75 * len(source)


def steer_to_terms(search: Search, requests: Sequence[Request], beam: int) -> list[list[Candidate]]:
    """Candidates for sentences whose best so far lacks a term, the likeliest first."""
    language = search.languages.target
    rejected = [min(request.rejected, key=lambda candidate: candidate.cost) for request in requests]
    lost = [_lost_terms(request.content, best) for request, best in zip(requests, rejected, strict=True)]
    sources = [request.content for request in requests]
    switched = [search.input_for(with_terms_translated(*both, language)) for both in zip(sources, lost, strict=True)]
    hidden = [
        search.input_for(source, [term[:2] for term in terms]) for source, terms in zip(sources, lost, strict=True)
    ]
    searched = zip(search.candidates(switched, beam), search.candidates(hidden, beam), strict=True)
    replaced = _with_terms_in_place(search, sources, rejected, lost)
    found: list[list[Candidate]] = []
    for source, terms, given, (copied, filled), own in zip(sources, lost, switched, searched, replaced, strict=True):
        written = list(islice(_sound(copied, source, search), DRAFTS))
        pasted = list(islice(_sound([*own, *islice(filled, DRAFTS)], source, search), DRAFTS + 1))
        found.append(_best_of(written, pasted, source, terms, given, search, beam) or [rejected[len(found)]])
    return found


def _best_of(
    written: list[Candidate],
    pasted: list[Candidate],
    source: Content,
    terms: Sequence[Term],
    given: ModelInput,
    search: Search,
    beam: int,
) -> list[Candidate]:
    """Steps 2 and 3 for one sentence. `written` are the drafts in which the model wrote the terms itself."""
    drafts = [candidate.content for candidate in (*written, *pasted)]
    for term in terms:
        variants = [list(_variants(draft, term, search.languages.target)) for draft in drafts]
        scores = iter(_merits([variant for some in variants for variant in some], given, search))
        drafts = [max(some, key=lambda _: next(scores)) for some in variants]
    drafts = list(dict.fromkeys(drafts))
    ranked = [
        draft for _, draft in sorted(zip(_merits(drafts, given, search), drafts, strict=True), key=lambda e: -e[0])
    ]
    prefixes = [prefix for draft in ranked[:COMPLETED] for prefix in _prefixes(draft, terms, given, search)]
    prefixes = [list(prefix) for prefix in dict.fromkeys(map(tuple, prefixes))]
    completed = [
        best
        for found in search.candidates([given] * len(prefixes), beam, prefixes)
        for best in islice(_sound(found, source, search), 1)
    ]
    confirmed = {candidate.content for candidate in (*written, *completed)}
    pool = list(dict.fromkeys([*(candidate.content for candidate in (*completed, *written)), *ranked]))
    traces, merits = _traces(pool, given, search), _merits(pool, given, search)
    issues = () if confirmed else tuple(PASTED_TERM.at(term[:2], term.translation) for term in terms)
    candidates = (
        Candidate(content, merit / (len(trace.target) + 1) + USUAL_TOKEN, issues, trace=trace)
        for content, trace, merit in zip(pool, traces, merits, strict=True)
    )
    return [candidate for _, candidate in sorted(zip(merits, candidates, strict=True), key=lambda entry: -entry[0])]


def _lost_terms(source: Content, candidate: Candidate) -> list[Term]:
    """Those that the candidate lacks, and those that were never shown to the model as they are."""
    lost = {issue.range for issue in candidate.issues if issue.problem is LOST_TERM}
    translations = {
        term.translation for term in source.terms if term[:2] in lost or would_be_outdone(term, source.text)
    }
    return [term for term in source.terms if term.translation in translations]


def _sound(candidates: Iterator[Candidate] | list[Candidate], source: Content, search: Search) -> Iterator[Candidate]:
    """Those that have every term, and no other error."""
    for candidate in candidates:
        issues = (*candidate.issues, *find_issues(source, candidate.content, search.languages))
        if all(issue.problem.severity != "error" for issue in issues):
            yield candidate


def _with_terms_in_place(
    search: Search, sources: Sequence[Content], rejected: Sequence[Candidate], lost: Sequence[Sequence[Term]]
) -> Iterator[list[Candidate]]:
    """Each rejected translation with the terms in the place of the words that came from them, if that can be told."""
    pairs = list(map(Pair, sources, rejected))
    edges = [[edge for term in terms for edge in term[:2]] for terms in lost]
    for (source, target), terms, links in zip(pairs, lost, link_words(pairs, edges, search), strict=True):
        words, starts = list(WORD.finditer(target.content.text)), [word.start() for word in WORD.finditer(source.text)]
        if links is None:
            yield []
            continue
        edits = []
        for term in terms:
            merit, first, last = best_run(links[:, [term.start <= at < term.end for at in starts]].sum(1).tolist())
            if merit > 0 and all(LETTERS.fullmatch(word[0]) for word in words[first : last + 1]):
                edits.append(Edit(words[first].start(), words[last].end(), forms_of(term, search.languages.target)[0]))
        edits.sort()
        is_usable = edits and all(one.end <= other.start for one, other in pairwise(edits))
        yield [replace(target, content=target.content.edited(edits), issues=())] if is_usable else []


def _variants(draft: Content, term: Term, language: Language) -> Iterator[Content]:
    """The draft itself, and then with each form of the term and of the determiner before it."""
    yield draft
    text = draft.text
    for start, end in find_term(term, text, language)[:1]:
        is_in_a_compound = text[max(start - 1, 0) : start].isalpha() or text[end : end + 1].isalpha()
        forms = [text[start:end], *(() if is_in_a_compound else forms_of(term, language))]
        if not text[:start].strip():
            forms = [capitalise(form, language) if text[0].isupper() else form for form in forms]
        place, determiners = _determiners(text, start, language)
        for determiner, form in islice(product(determiners, dict.fromkeys(forms)), MOST_FORMS * 2):
            between = text[place[1] : start].lstrip()
            before = (
                text[: place[0]]
                + determiner
                + ("" if determiner.endswith("'") or place[0] == place[1] else " ")
                + between
            )
            yield draft.with_text(with_elision(f"{before}\0{text[end:]}", "\0", form, language).replace("\0", form))


def _determiners(text: str, end: int, language: Language) -> tuple[Range, list[str]]:
    """The place of the determiner before a term, and the forms that it may have instead."""
    for forms in language.determiners:
        if found := regex.match(rf"(?ri)\b({one_of(forms)})(?:(?<=')| )", text, endpos=end):
            whole = [form for form in forms if not form.endswith("'")]  # Elision brings the others back.
            return found.span(1), [found[1], *(capitalise(form) if found[1][0].isupper() else form for form in whole)]
    return (end, end), [""]


def _prefixes(draft: Content, terms: Sequence[Term], given: ModelInput, search: Search) -> Iterator[list[int]]:
    """The draft's tokens up to the end of its last term, and up to that term's last token, which may be an ending."""
    shown, encode = given.shown_in(draft.text), search.bundle.vocabulary.target.encode
    if places := [place for term in terms for place in find_term(term, shown, search.languages.target)]:
        start, end = max(places, key=lambda place: place[1])
        before, whole = encode([shown[:start].rstrip(), shown[:end]])
        yield from [whole, whole[:-1]][: 1 + (len(whole) - len(before) > 1)]


def _traces(drafts: Sequence[Content], given: ModelInput, search: Search) -> list[Trace]:
    vocabulary = search.bundle.vocabulary
    (source,) = vocabulary.source.encode([given.text])
    return [
        Trace(given, source, target) for target in vocabulary.target.encode([given.shown_in(d.text) for d in drafts])
    ]


def _merits(drafts: Sequence[Content], given: ModelInput, search: Search) -> list[float]:
    """How likely the model finds each draft, given the source that has the terms' translations in it."""
    traces = _traces(drafts, given, search) if drafts else []
    scores = (
        search.engine.score([trace.source for trace in traces], [trace.target for trace in traces]) if traces else []
    )
    return [sum(logs) - USUAL_TOKEN * len(logs) for logs in scores]
