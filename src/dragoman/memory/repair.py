"""The repair of a sentence's near matches: a few proposals for its translation, for the model to choose among.

1. The model's own translation, the four nearest matches and other examples of the same words are aligned word by word.
2. A search puts translations together from their phrases.
3. A proposal must keep the numbers, placeholders, terms, quotations and negation, and must differ from the match.
4. The translator has the model score the best few beside its own.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from dragoman.languages import LanguagePair
from dragoman.memory.adaptation import has_ambiguous_numbers
from dragoman.memory.conventions import as_inside, is_in_capitals, with_capitals, with_elisions, with_quotes
from dragoman.memory.guard import Guard, words
from dragoman.memory.index import StoredUnit
from dragoman.memory.links import LinkedPair, link
from dragoman.memory.phrases import LinkedExample, Phrase, find_phrases, generic
from dragoman.memory.recombination import Recombiner
from dragoman.memory.tokens import Token, Tokens, differences, join, keys, places_of, tokenize
from dragoman.text.names import find_persons

MAX_TOKENS = 80  # of a sentence that is repaired, or learnt from
PROPOSALS = 6  # besides the model's own
SUSPECT = 0.3, 0.45  # of the attention of a word that is unlinked, and of one that is linked
UNREACHED = 6.0  # what the model's translation scores below the last proposal, if the search cannot write it


class Proposal(NamedTuple):
    """A translation that the search has put together, with the search's score."""

    tokens: Tokens
    score: float
    is_models: bool  # whether its words are the model's


class Repair:
    """One sentence with the model's translation of it, and the near matches that may better that."""

    def __init__(
        self,
        source: str,
        drafted: str,
        matches: Sequence[StoredUnit],
        terms: Mapping[str, str],
        languages: LanguagePair,
    ) -> None:
        """`drafted` is the model's translation. `terms` are the glossary's, as the source and that have them."""
        self.sentence, self._written, self._drafted = _source_tokens(source), tokenize(source), tokenize(drafted)
        self._languages = languages
        self.matches = [unit for unit in matches if self._usable([unit]) and self._is_safe(source, unit.source)]
        self.pairs = [(self.sentence, self._drafted), *self._usable(self.matches)]  # the model's, and then the matches
        self.is_possible = len(self.pairs) > 1 and _fits(self.pairs[0]) and self._is_safe(source, matches[0].source)
        self._terms = [(tokenize(term), tokenize(fill)) for term, fill in terms.items()]
        known = {token.key for match, _ in self.pairs[1:] for token in match}  # The memory may translate such a name.
        copied = {token.text for token in self._drafted if token.text.istitle()}
        names = ([token] for token in self._written[1:] if token.text in copied and token.key not in known)
        self._kept = [*(fill for _, fill in self._terms), *([] if languages.target.capital_nouns else names)]

    @property
    def similarity(self) -> float:
        return _similarity(self.sentence, self.pairs[1][0])

    @property
    def old_sentence(self) -> Tokens:
        """The sentence with the nearest match's words where the two differ in words, and otherwise as it is."""
        old, tokens = self.pairs[1][0], list(self.sentence)
        for gone, come in reversed(differences(old, self.sentence)):
            before, after = old[gone.start : gone.stop], tokens[come.start : come.stop]
            if words(before) or words(after):
                kept = [token for token in after if token.kind != "word"]
                tokens[come.start : come.stop] = [*(t._replace(space=" ") for t in before if t.kind == "word"), *kept]
        return tokens

    def propose(self, concordance: Sequence[StoredUnit], attention: Sequence[np.ndarray]) -> list[Proposal]:
        """The model's translation, and then the best recombinations. `attention` is for the first few of `pairs`."""
        languages, examples = self._languages, self._examples(concordance, attention)
        phrases = self._phrases(examples)
        recombiner = Recombiner(self.sentence, examples, phrases)
        guard = Guard(self.pairs[0], self.pairs[1], self._kept, languages)
        targets, sound = [target for _, target in self.pairs[1:]], dict[str, Proposal]()
        for found in recombiner.search(phrases):
            tokens = with_capitals(
                with_quotes(with_elisions(found, languages[1]), targets), self._written, self._drafted, languages.target
            )
            if keys(tokens) != keys(self._drafted) and guard.passes(tokens):
                sound.setdefault(join(tokens), Proposal(tokens, found.score, False))
            if len(sound) == PROPOSALS:
                break
        ways = recombiner.search([phrase for phrase in phrases if phrase.features.drafted], generic(self._drafted))
        score = ways[0].score if ways else min((proposal.score for proposal in sound.values()), default=0.0) - UNREACHED
        return [Proposal(with_quotes(self._drafted, targets), score, True), *sound.values()]

    def _is_safe(self, text: str, source: str) -> bool:
        """Whether a match's phrases can be trusted, though no link would show what depends on the difference.

        They cannot if it has another person, with whom words may agree; one number twice; or only another comma.
        """
        language = self._languages.source
        old, new = tokenize(source), tokenize(text)
        if has_ambiguous_numbers(text, source, language) or (words(old) == words(new) and _pauses(old) != _pauses(new)):
            return False
        persons = [{side[start:end] for start, end, _ in find_persons(side, language)} for side in (source, text)]
        return persons[0] <= persons[1] and not any(
            self._is_another_name(old, new, *run) for run in differences(old, new)
        )

    def _is_another_name(self, old: Tokens, new: Tokens, gone: range, come: range) -> bool:
        """Whether one capitalised word has given way to another, which the model has copied."""
        copied = {token.text for token in self._drafted}
        is_copied = any(new[at].text.istitle() and new[at].text in copied for at in come)
        return is_copied and any(old[at].text.istitle() for at in gone)

    def _usable(self, units: Sequence[StoredUnit]) -> list[tuple[Tokens, Tokens]]:
        """Not one that spells out a number or an identifier which the sentence lacks: no link would show where."""
        short = (unit for unit in units if len(unit.source) + len(unit.target) < 20 * MAX_TOKENS)
        pairs = ((_source_tokens(unit.source), tokenize(unit.target)) for unit in short)
        return [
            (source, target)
            for source, target in pairs
            if _fits((source, target))
            and all(token.key in keys([*target, *self.sentence]) for token in source if _may_be_spelt(token))
        ]

    def _examples(self, concordance: Sequence[StoredUnit], attention: Sequence[np.ndarray]) -> list[LinkedExample]:
        drafted, *others = link(
            as_inside([*self.pairs, *self._usable(concordance)], self._languages.target), dict(enumerate(attention))
        )
        self._link_new_words(drafted, attention[0])
        for match, shares in zip(others, attention[1:], strict=False):
            self._link_old_words(match, shares)
        return [LinkedExample(drafted, 0.0, is_draft=True)] + [
            LinkedExample(pair, _similarity(self.sentence, pair.source), is_match=at < len(self.pairs))
            for at, pair in enumerate(others, 1)
        ]

    def _link_new_words(self, drafted: LinkedPair, attention: np.ndarray) -> None:
        """An unlinked word could be left out. If the match lacks it, it goes with such a word of the translation."""
        old_source, old_target = (set(keys(side)) for side in self.pairs[1])
        linked = {place for places in drafted.links for place in places}
        new = [at for at, token in enumerate(drafted.target) if token.kind == "word" and token.key not in old_target]
        free = [at for at in new if not drafted.links[at]] or new
        for place, token in enumerate(drafted.source):
            if free and token.kind == "word" and token.key not in old_source and place not in linked:
                drafted.links[free[attention[free, place].argmax()]].append(place)

    def _link_old_words(self, match: LinkedPair, attention: np.ndarray) -> None:
        """If the model looks at a word that the sentence lacks, what it writes then goes with that, to be safe."""
        new_source, new_target = (set(keys(side)) for side in self.pairs[0])
        old = [
            place for place, token in enumerate(match.source) if token.kind == "word" and token.key not in new_source
        ]
        for token, links, shares in zip(match.target, match.links, attention[:, old], strict=True):
            if token.key not in new_target and shares.sum() > SUSPECT[bool(links)] and not set(links) & set(old):
                links.append(old[shares.argmax()])

    def _phrases(self, examples: Sequence[LinkedExample]) -> list[Phrase]:
        """The glossary comes before the memory."""
        phrases = find_phrases(self.sentence, examples)
        for term, fill in self._terms:
            for at in places_of(term, self.sentence):
                bits = (1 << len(term)) - 1 << at
                phrases = [
                    p for p in phrases if not p.covered & bits or p.features.drafted or places_of(fill, p.target)
                ]
        return phrases


def _source_tokens(text: str) -> Tokens:
    """Not all in capitals. And "cannot" is two, since many a language puts the halves far apart."""
    tokens = list(tokenize(text))
    if is_in_capitals(tokens):
        tokens = [token._replace(text=token.text.lower()) if token.kind == "word" else token for token in tokens]
    for at in reversed([at for at, token in enumerate(tokens) if token.key == "cannot"]):
        written, _, kind, space = tokens[at]
        tokens[at : at + 1] = Token(written[:3], "can", kind, space), Token(written[3:], "not", kind, "")
    return tokens


def _pauses(tokens: Tokens) -> list[int]:
    """How many words stand before each comma, dash or colon that is inside the sentence."""
    places = (len(words(tokens[:at])) for at, token in enumerate(tokens) if token.key in ",;:，、–—")
    return [place for place in places if 0 < place < len(words(tokens))]


def _may_be_spelt(token: Token) -> bool:
    return token.kind == "number" or (token.kind == "code" and token.text[0].isalpha())


def _fits(pair: tuple[Tokens, Tokens]) -> bool:
    return all(0 < len(side) <= MAX_TOKENS for side in pair)


def _similarity(first: Tokens, second: Tokens) -> float:
    """Another number or placeholder makes no difference here."""
    return Indel.normalized_similarity(
        *(generic([t for t in side if t.kind != "punctuation"]) for side in (first, second))
    )
