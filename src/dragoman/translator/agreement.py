"""The words around a glossary's terms agree with them: à la roue, and not au roue.

The model first reads the source's own word, and often writes the term by itself. Where it does not, it is asked for
the term's gender, and then reads a noun of that gender which it knows well. Of that translation and the one with a
plain stand-in, it chooses the likelier once the term is in place.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

import regex

from dragoman.languages import CAPITAL_NOUNS, primary
from dragoman.memory.tokens import tokenize
from dragoman.text import nouns
from dragoman.text.elision import with_elision
from dragoman.text.spans import SLOTS, Span
from dragoman.text.style import capitalise
from dragoman.translator.forcing import ForcedPair, forced_scores
from dragoman.translator.sentence import Candidate, CheckedSearch, Sentence

TELLING_ENDING = 4.0  # in log-probability, summed over the questions about a gender
PROXY_BONUS = 4.0  # The model prefers the gender of the word that it would have written itself.
MOST_FORMS = 12  # that are tried for one translation

# After an English term that is an adjective, or the first half of a compound: red car, wheel nut
_NOUN = regex.compile(
    rf" (?:[{SLOTS}]|(?!\w+(?:s|ed|ing|ly)\b|(?:are|were|ha[dv]e?|do|did|can|cannot|could|will|would|must|may"
    r"|might|should|and|or|but|that|which|who|when|if|until|while|because|the|an?|i|you|we|he|she|it|they|not|now"
    r"|again|here|there"
    r"|of|in|into|on|onto|off|out|up|down|to|at|by|for|from|with|without|before|after|under|over|behind|near)\b)\p{L})",
    regex.IGNORECASE,
)


def translate_with_terms(sentences: Sequence[Sentence], search: CheckedSearch, beam: int, wanted: int) -> None:
    """As `CheckedSearch.translate`, which it leaves the sentences without terms to."""
    direct = {
        own: _showing(own, {at: _as_itself(span) for at, span in _terms(own)}) for own in sentences if _terms(own)
    }
    search.try_once(list(direct.values()), beam, wanted)
    for sentence, tried in direct.items():
        if tried.candidates:
            _adopt(sentence, tried, [_filled(sentence, own, search)[0] for own in tried.candidates])
    search.translate([sentence for sentence in sentences if not sentence.candidates], beam, wanted)

    left = [sentence for sentence, tried in direct.items() if not tried.candidates]
    genders = _genders(list({span.entry: None for sentence in left for _, span in _terms(sentence)}), search)
    proxied = {own: _with_proxies(own, genders, search) for own in left if genders}
    proxied = {own: tried for own, tried in proxied.items() if tried.spans != own.spans}
    search.try_once(list(proxied.values()), beam, wanted)
    rivals = [
        (sentence, tried, candidate)
        for sentence in left
        for tried in filter(None, (replace(sentence), proxied.get(sentence)))
        for best in tried.candidates[:1]
        for candidate in _filled(sentence, best, search)
    ]
    scores = forced_scores([_forced(sentence, candidate, search) for sentence, _, candidate in rivals], search)
    merits = [
        sum(own) + PROXY_BONUS * (tried is proxied.get(s)) for own, (s, tried, _) in zip(scores, rivals, strict=True)
    ]
    for _, (sentence, tried, best) in sorted(zip(merits, rivals, strict=True), key=lambda entry: entry[0]):
        _adopt(sentence, tried, [best, *(_filled(sentence, own, search)[0] for own in tried.candidates[1:])])


def _terms(sentence: Sentence) -> list[tuple[int, Span]]:
    """Those that have a translation."""
    return [(at, span) for at, span in enumerate(sentence.spans) if span.kind == "term" and span.entry]


def _as_itself(span: Span) -> Span:
    forms = "|".join(map(regex.escape, sorted(span.variants or [span.fill], key=len, reverse=True)))
    return span._replace(forms=rf"(?i)(?<![\p{{L}}-])(?:{forms})(?![\p{{L}}-])")


def _showing(sentence: Sentence, changed: dict[int, Span]) -> Sentence:
    """A copy, in which the model is to translate these spans' wordings into their forms."""
    spans = [changed.get(at, span) for at, span in enumerate(sentence.spans)]
    for at in changed:
        wording = spans[at].wording.lower() if sentence.masked.isupper() else spans[at].wording
        spans[at] = spans[at]._replace(wording=capitalise(wording) if sentence.masked[0] == SLOTS[at] else wording)
    return Sentence(sentence.masked, spans, sentence.curly)


def _with_proxies(sentence: Sentence, genders: dict[tuple[str, ...], nouns.Gender], search: CheckedSearch) -> Sentence:
    changed = {}
    for at, span in _terms(sentence):
        read, written = (
            nouns.proxy(genders[span.entry], own, bool(span.variants)) for own in search.bundle.direction[:2]
        )
        is_modifier = primary(search.bundle.direction.source) == "en" and _NOUN.match(
            sentence.masked.partition(SLOTS[at])[2]
        )
        if read and not is_modifier:
            changed[at] = span._replace(wording=read, forms=rf"(?i)(?<![\p{{L}}-]){written}[ns]?(?![\p{{L}}-])")
    return _showing(sentence, changed)


def _genders(entries: Sequence[tuple[str, ...]], search: CheckedSearch) -> dict[tuple[str, ...], nouns.Gender]:
    """The one after whose determiners the model finds each translation likeliest, reading the term or that itself."""
    source, target = search.bundle.direction[:2]
    genders, vocabulary = nouns.GENDERS.get(primary(target), ()), search.bundle.vocabulary
    if not (entries and genders and nouns.proxy(genders[0], source, False)):
        return {}
    openings = [f"{word} " if primary(source) == "en" else "" for word in nouns.ENGLISH_DETERMINERS]
    questions = [
        (f"{opening}{read}.", f"{determiner} {head}.")
        for term, translation in entries
        for head in [nouns.head_of(translation, target)]
        for gender in genders
        for opening, determiner in zip(openings, gender.determiners, strict=True)
        for read in (term, head)
    ]
    sources, targets = map(list, zip(*questions, strict=True))
    scores = iter(search.engine.score(vocabulary.source.encode(sources), vocabulary.target.encode(targets)))

    def merit(gender: nouns.Gender, head: str) -> float:
        likelihood = sum(sum(own[:-2]) for own in islice(scores, 2 * len(openings)))  # less the stop and the end
        return likelihood + TELLING_ENDING * bool(regex.search(f"(?:{gender.endings})$", head))

    return {entry: max(genders, key=lambda gender: merit(gender, nouns.head_of(entry[1], target))) for entry in entries}


def _filled(sentence: Sentence, candidate: Candidate, search: CheckedSearch) -> list[Candidate]:
    """With the glossary's own spelling of each term, in each form that it may have."""
    language, terms, found = search.bundle.direction.target, _terms(sentence), []
    if not candidate.fills:
        return [candidate]
    for forms in islice(product(*(_forms(span, candidate.fills[at], language) for at, span in terms)), MOST_FORMS):
        text, fills = candidate.text, list(candidate.fills)
        for (at, span), form in zip(terms, forms, strict=True):
            is_raised = form.istitle() or form[1:].islower()
            if text.startswith(SLOTS[at]) and (sentence.masked[0].isupper() or span.fill[0].isupper()):
                form = capitalise(form)
            elif sentence.masked.startswith(SLOTS[at]) and span.entry[1][0].islower() and is_raised:
                form = form[0].lower() + form[1:]  # It had its capital from opening the source.
            text, fills[at] = with_elision(text, SLOTS[at], form, language), form
        found.append(candidate._replace(text=text, fills=fills))
    return found


def _forms(span: Span, written: str, language: str) -> list[str]:
    """`written` is what the model wrote in its place. A German proxy's ending shows the case: des Systems."""
    forms = list(span.variants or [span.fill])
    if own := [form for form in forms if form.casefold() == written.casefold()]:
        return own if written != span.fill or len(forms) == 1 else forms
    if (
        primary(language) in CAPITAL_NOUNS
        and written.endswith(("ems", "ers", "emen", "ern"))
        and not forms[0].isupper()
    ):
        ending = written[-1]
        return [
            form if regex.search("[sßxz]$" if ending == "s" else "[^elr]$", form) else form + ending for form in forms
        ]
    return forms


def _forced(sentence: Sentence, candidate: Candidate, search: CheckedSearch) -> ForcedPair:
    read = [span.wording or span.fill for span in sentence.spans]
    source, target = (
        tokenize(text.translate(dict(zip(map(ord, SLOTS), fills, strict=False))))
        for text, fills in ((sentence.masked, read), (candidate.text, candidate.fills))
    )
    return ForcedPair(source, target, search)


def _adopt(sentence: Sentence, tried: Sentence, candidates: list[Candidate]) -> None:
    vars(sentence).update(vars(tried), spans=sentence.spans, candidates=candidates)
