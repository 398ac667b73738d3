"""Steers the search to a glossary's terms, so that the model itself inflects them and makes their neighbours agree.

1. Drafts that have the terms come from three places: the model's own translation with its words for them replaced; a
   source that has the terms' translations in it; and a source that has stand-ins for them.
2. In each draft, the model chooses among the forms of each term and of the determiner before it.
3. It is led through the best draft up to a term, and writes the rest itself.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, product
from statistics import fmean
from typing import NamedTuple

import regex

from dragoman.backends.base import Candidate, Pair, Request
from dragoman.backends.seq2seq.search import Search, Trace
from dragoman.backends.seq2seq.stand_ins import ModelInput
from dragoman.backends.seq2seq.word_links import link_words
from dragoman.checks import find_issues
from dragoman.checks.terms import LOST_TERM, PASTED_TERM, find_term
from dragoman.content import Content, Edit, Range, Term
from dragoman.content.issues import has_error
from dragoman.languages import Language
from dragoman.text.glossary import forms_of, with_terms_translated
from dragoman.text.inflection import is_unlikely_before, plurals, with_elision
from dragoman.text.words import LETTERS, WORD, best_run, capitalise, one_of

DRAFTS = 2  # that are taken from each search and then inflected, unless more candidates are wanted
MOST_FORMS = 24  # that are scored for one term in one draft
TELLING_ENDING = 4.0  # in log-probability: what it costs a determiner that the ending of its noun speaks against
USUAL_TOKEN = -0.3  # a log-probability that counts as nothing, lest the shortest form win


class _Task(NamedTuple):
    """One sentence, and the terms that its translation has lacked."""

    source: Content
    terms: list[Term]
    plain: ModelInput
    switched: ModelInput  # with the terms' translations in it


def would_be_outdone(term: Term, text: str, language: Language) -> bool:
    """Whether the translation is so much shorter than the term that the model would add the rest: carte de crédit."""
    source = text[term.start : term.end]
    is_shorter = len(term.translation) < (0.75 if language.compounds else 1) * len(source)
    return is_shorter and len(source.split()) > len(term.translation.split())


def steer_to_terms(search: Search, requests: Sequence[Request], beam: int) -> list[list[Candidate]]:
    """Candidates for sentences whose best so far lacks a term, likeliest first."""
    rejected = [min(request.rejected, key=lambda candidate: candidate.cost) for request in requests]
    tasks = [_task(request.content, best, search) for request, best in zip(requests, rejected, strict=True)]
    hidden = [search.input_for(task.source, [term[:2] for term in task.terms]) for task in tasks]
    searches = search.candidates([task.switched for task in tasks], beam), search.candidates(hidden, beam)
    written, drafts, most = [], [], max(DRAFTS, *(request.wanted for request in requests))
    edited = _with_terms_in_place(tasks, rejected, search)
    for task, copied, filled, replaced in zip(tasks, *searches, edited, strict=True):
        written.append(list(islice(_sound(copied, task, search), most)))
        drafts.append([*written[-1], *_sound(replaced, task, search), *islice(_sound(filled, task, search), most)])
    likeliest = [[draft for _, draft in ranked[:most]] for ranked in _ranked(drafts, tasks, search)]
    drafts = _inflected(likeliest, tasks, search)
    completed = _completed(drafts, tasks, search, beam)
    pools = [[*one, *other] for one, other in zip(drafts, completed, strict=True)]
    found = []
    for at, (task, ranked) in enumerate(zip(tasks, _ranked(pools, tasks, search), strict=True)):
        # If the model has written the terms in no try, it has only been told where they go.
        pasted = () if written[at] or completed[at] else task.terms
        issues = tuple(PASTED_TERM.at(term[:2], term.translation) for term in pasted)
        traces = _traces([draft for _, draft in ranked], task.switched, search)
        found.append(
            [Candidate(draft, score, issues, trace=trace) for (score, draft), trace in zip(ranked, traces, strict=True)]
            or [rejected[at]]
        )
    return found


def _task(source: Content, rejected: Candidate, search: Search) -> _Task:
    terms = [_in_known_number(term, search) for term in _lost_terms(source, rejected, search.languages.target)]
    switched = with_terms_translated(source, terms, search.languages.target)
    return _Task(source, terms, search.input_for(source), search.input_for(switched))


def _in_known_number(term: Term, search: Search) -> Term:
    """Of the plurals that rules may give a term, the model's vocabulary has the real one in the fewest tokens."""
    forms = plurals(term.translation, search.languages.target) if term.is_plural else []
    if len(forms) < 2:
        return term
    lengths = [len(tokens) for tokens in search.bundle.vocabulary.target.encode(forms)]
    return term._replace(translation=forms[lengths.index(min(lengths))], is_plural=False)


def _ranked(
    drafts: Sequence[Sequence[Content]], tasks: Sequence[_Task], search: Search
) -> list[list[tuple[float, Content]]]:
    """Each task's distinct drafts with the mean log-probability of a token, given either source, likeliest first."""
    distinct = [list(dict.fromkeys(some)) for some in drafts]
    plain = _scores(distinct, [task.plain for task in tasks], search)
    switched = _scores(distinct, [task.switched for task in tasks], search)
    ranked = []
    for some, first, second in zip(distinct, plain, switched, strict=True):
        means = (fmean([*one, *other]) for one, other in zip(first, second, strict=True))
        ranked.append(sorted(zip(means, some, strict=True), key=lambda entry: -entry[0]))
    return ranked


def _inflected(drafts: list[list[Content]], tasks: Sequence[_Task], search: Search) -> list[list[Content]]:
    """The drafts with the likeliest form of each term and of its determiner, one term after another.

    Only the words up to the term are scored, since those after it may agree with the wrong gender.
    """
    owners = [task for task, some in zip(tasks, drafts, strict=True) for _ in some]
    flat = [draft for some in drafts for draft in some]
    for number in range(max(len(task.terms) for task in tasks)):
        variants = [
            dict(_variants(draft.text, task.terms[number], search.languages.target)) if number < len(task.terms) else {}
            for draft, task in zip(flat, owners, strict=True)
        ]
        openings = [
            [draft.with_text(opening) for opening in some] * (len(some) > 1)
            for draft, some in zip(flat, variants, strict=True)
        ]
        for at, scores in enumerate(_scores(openings, [task.switched for task in owners], search, whole=False)):
            odd = (is_unlikely_before(opening, search.languages.target) for opening in variants[at])
            if merits := [sum(logs[:-1]) - USUAL_TOKEN * len(logs) - TELLING_ENDING * next(odd) for logs in scores]:
                flat[at] = flat[at].with_text("".join(list(variants[at].items())[merits.index(max(merits))]))
    chosen = iter(flat)
    return [[next(chosen) for _ in some] for some in drafts]


def _completed(drafts: list[list[Content]], tasks: Sequence[_Task], search: Search, beam: int) -> list[list[Content]]:
    """For each task, what the model writes once it has been led through its best draft up to a term."""
    asked = [
        (at, prefix)
        for at, some in enumerate(drafts)
        for draft in some[:1]
        for prefix in _prefixes(draft, tasks[at], search)
    ]
    found = search.candidates([tasks[at].switched for at, _ in asked], beam, [prefix for _, prefix in asked])
    completed: list[list[Content]] = [[] for _ in tasks]
    for (at, _), candidates in zip(asked, found, strict=True):
        completed[at] += islice(_sound(candidates, tasks[at], search), 1)
    return completed


def _lost_terms(source: Content, candidate: Candidate, language: Language) -> list[Term]:
    """Those that the candidate lacks, and those that were never shown to the model as they are."""
    lost = {issue.range for issue in candidate.issues if issue.problem is LOST_TERM}
    translations = {
        term.translation for term in source.terms if term[:2] in lost or would_be_outdone(term, source.text, language)
    }
    return [term for term in source.terms if term.translation in translations]


def _sound(candidates: Iterable[Candidate], task: _Task, search: Search) -> Iterator[Content]:
    """The texts of those that have every term, and no other error."""
    for candidate in candidates:
        issues = (*candidate.issues, *find_issues(task.source, candidate.content, search.languages))
        text = candidate.content.text
        is_spoilt = (_lacks_capitals(term, text) or _is_made_up(term, text, search) for term in task.terms)
        if not has_error(issues) and not any(is_spoilt):
            yield candidate.content


def _lacks_capitals(term: Term, text: str) -> bool:
    """Whether the text has lost capitals that are part of the term's spelling, as those of USB or C++ are."""
    return not all(word in text for word in WORD.findall(term.translation) if word.isupper())


def _is_made_up(term: Term, text: str, search: Search) -> bool:
    """Whether the text has the term with English 's, or with an ending that no rule gives and that is a rare token."""
    language, encode = search.languages.target, search.bundle.vocabulary.target.encode
    if (
        f"{term.translation}'s" in text
        and language.plurals
        and "'s" not in language.plurals
        and not language.title_case
    ):
        return True
    if not language.agreement_endings or regex.match(language.infinitives, term.translation):
        return False
    known = [form.lower() for form in (term.translation, *plurals(term.translation, language))]
    others = [form for start, end in find_term(term, text, language) if (form := text[start:end].lower()) not in known]
    return any(len(tokens) > len(encode(known[:1])[0]) for tokens in encode(others))


def _with_terms_in_place(
    tasks: Sequence[_Task], rejected: Sequence[Candidate], search: Search
) -> Iterator[list[Candidate]]:
    """Each rejected translation with the terms in the place of the words that came from them, if that can be told."""
    pairs = [Pair(task.source, best) for task, best in zip(tasks, rejected, strict=True)]
    lost = [task.terms for task in tasks]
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


def _variants(text: str, term: Term, language: Language) -> Iterator[tuple[str, str]]:
    """The text with each form of the term and of the determiner before it, as what ends with the term and the rest."""
    for start, end in find_term(term, text, language)[:1]:
        end = regex.match(r"[\p{L}\p{M}]*", text, pos=end).end() if language.compounds else end
        is_in_a_compound = text[max(start - 1, 0) : start].isalpha() or end - start > len(term.translation) + 3
        forms = list(dict.fromkeys([text[start:end], *(() if is_in_a_compound else forms_of(term, language))]))
        if not text[:start].strip():
            forms = [capitalise(form, language) if text[0].isupper() else form for form in forms]
        place, determiners = _determiners(text, start, language)
        # Each form comes early with the draft's determiner, and each determiner with the first forms.
        choices = sorted(
            product(enumerate(forms), enumerate(dict.fromkeys(determiners))), key=lambda c: c[0][0] * c[1][0]
        )
        for (_, form), (_, determiner) in choices[:MOST_FORMS]:
            before = text[: place[0]] + determiner + " " * bool(determiner and not determiner.endswith("'"))
            yield with_elision(f"{before}\0", "\0", form, language).replace("\0", form), text[end:]


def _determiners(text: str, end: int, language: Language) -> tuple[Range, list[str]]:
    """The place of the determiner before a term, and the forms that it may have instead."""
    for forms in language.determiners:
        if found := regex.match(rf"(?ri)\b({one_of(forms)})(?:(?<=')| )", text, endpos=end):
            whole = [form for form in forms if not form.endswith("'")]  # Elision brings the others back.
            return found.span(1), [found[1], *(capitalise(form) if found[1][0].isupper() else form for form in whole)]
    return (end, end), [""]


def _prefixes(draft: Content, task: _Task, search: Search) -> Iterator[list[int]]:
    """The draft's tokens up to the end of its first term and of its last.

    Where no rules give the term's forms, also those up to its last token, which may be an ending.
    """
    language, encode = search.languages.target, search.bundle.vocabulary.target.encode
    shown = task.switched.shown_in(draft.text)
    places = sorted(place for term in task.terms for place in find_term(term, shown, language))
    for start, end in dict.fromkeys(places[:1] + places[-1:]):
        before, whole = encode([shown[:start].rstrip(), shown[:end]])
        yield from [whole, whole[:-1]][: 1 + (len(whole) - len(before) > 1 and not language.plurals)]


def _traces(drafts: Sequence[Content], given: ModelInput, search: Search, whole: bool = True) -> list[Trace]:
    vocabulary = search.bundle.vocabulary
    (source,) = vocabulary.source.encode([given.text])
    return [
        Trace(given, source, target)
        for target in vocabulary.target.encode([given.shown_in(d.text, whole) for d in drafts])
    ]


def _scores(
    drafts: Sequence[Sequence[Content]], inputs: Sequence[ModelInput], search: Search, whole: bool = True
) -> list[list[list[float]]]:
    """For each input, the log-probabilities of the tokens of each of its drafts."""
    traces = [
        trace
        for some, given in zip(drafts, inputs, strict=True)
        if some
        for trace in _traces(some, given, search, whole)
    ]
    scores = iter(search.engine.score([t.source for t in traces], [t.target for t in traces]) if traces else ())
    return [[next(scores) for _ in some] for some in drafts]
