"""From linked pairs to the phrases that can stand for parts of a new sentence.

A phrase is a run of a target whose words are linked only to words that the new sentence has too. So whatever
translates a word in which the sources differ is in no phrase.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from dragoman.memory.links import LinkedPair
from dragoman.memory.tokens import Token, Tokens

LONGEST = 12  # tokens
CONTEXT = 4
ANY_CODE = "\0"

_CODES = "code", "number"

Embedding = dict[int, int]  # from places in a pair's source to places in the new sentence


class LinkedExample(NamedTuple):
    pair: LinkedPair
    similarity: float  # of its source to the new sentence; 0 for the model's own translation
    is_match: bool = False  # whether it is near enough to be compared whole
    is_draft: bool = False


class PhraseFeatures(NamedTuple):
    """Those that come from its examples count once for each token that it translates."""

    phrases: float = 1
    frequency: float = 0  # the logarithm of its share among the translations of these words
    source_fit: float = 0
    target_fit: float = 0
    similarity: float = 0  # of the nearest example that has it
    remembered: float = 0  # whether the memory has it
    drafted: float = 0  # whether the model wrote it
    context: float = 0  # how many tokens, up to `CONTEXT`, the example shares with the new sentence around it
    stray: float = 0  # whether only one example has it, and that is no match
    loose_words: float = 0  # unlinked ones at its ends
    loose_signs: float = 0
    dropped: float = 0  # whether it is empty
    copied: float = 0  # whether it is the source's own token, and from no example


class Phrase(NamedTuple):
    covered: int  # a bit for each token of the new sentence that it translates
    target: Tokens
    is_glued: bool  # whether the next token follows with no space, as after a bracket
    features: PhraseFeatures


def generic(tokens: Tokens) -> tuple[str, ...]:
    """What is said around one number or placeholder holds for another. But SELECT is not select."""
    return tuple([ANY_CODE if kind in _CODES else text if text[1:].isupper() else key for text, key, kind, _ in tokens])


def find_phrases(sentence: Tokens, examples: Sequence[LinkedExample]) -> list[Phrase]:
    found: dict[tuple[int, tuple[str, ...]], list[tuple[LinkedExample, Phrase]]] = defaultdict(list)
    for example in sorted(examples, key=lambda example: -example.similarity):
        of_example = {
            (phrase.covered, tuple([t.key if t.kind == "punctuation" else t.text for t in phrase.target])): phrase
            for embedding in embeddings(sentence, example)
            for phrase in _extract(sentence, example.pair, embedding)
        }
        for key, phrase in of_example.items():
            found[key].append((example, phrase))
    totals: Counter[int] = Counter()
    for (covered, _), sightings in found.items():
        totals[covered] += len(sightings)
    phrases = []
    for (covered, _), sightings in found.items():
        (nearest, phrase), size = sightings[0], covered.bit_count()
        features = phrase.features._replace(
            frequency=size * math.log(len(sightings) / (totals[covered] + 1)),
            similarity=size * nearest.similarity,
            remembered=size * any(not example.is_draft for example, _ in sightings),
            drafted=size * any(example.is_draft for example, _ in sightings),
            context=size * max(0 if example.is_draft else seen.features.context for example, seen in sightings),
            stray=len(sightings) == 1 and not (nearest.is_match or nearest.is_draft),
        )
        phrases.append(phrase._replace(features=features))
    return phrases + [_copy(sentence, at) for at, token in enumerate(sentence) if _may_be_copied(token)]


def embeddings(sentence: Tokens, example: LinkedExample) -> Iterator[Embedding]:
    """For a match, first all that the two have in common. Then each run of tokens that they share."""
    new, old = generic(sentence), generic(example.pair.source)
    if example.is_match or example.is_draft:
        blocks = Indel.opcodes(old, new).as_matching_blocks()
        yield {start + step: at + step for start, at, size in blocks for step in range(size)}
    for start, key in enumerate(() if example.is_draft else old):
        for at in (at for at, other in enumerate(new) if key == other) if key in new else ():
            if not (start and at and old[start - 1] == new[at - 1]):
                size = 1
                while start + size < len(old) and at + size < len(new) and old[start + size] == new[at + size]:
                    size += 1
                if any(token.kind == "word" for token in sentence[at : at + size]) or size > 2:
                    yield {start + step: at + step for step in range(size)}


def _extract(sentence: Tokens, pair: LinkedPair, embedding: Embedding) -> Iterator[Phrase]:
    source, target, links, source_fit, target_fit = pair
    degrees = Counter(linked for places in links for linked in places)
    for place in embedding.keys() - degrees.keys():  # A word that translates as nothing.
        if source[place].kind in ("word", "punctuation"):
            yield Phrase(1 << embedding[place], (), False, PhraseFeatures(source_fit=source_fit[place], dropped=1))
    written = [_carried_over(sentence, pair, embedding, at) for at in range(len(target))]
    for start in (start for start, token in enumerate(written) if token):
        seen: Counter[int] = Counter()
        run: list[Token] = []
        for end in range(start, min(start + LONGEST, len(target))):
            if (token := written[end]) is None:
                break
            run.append(token)
            seen.update(links[end])
            if not seen or any(degrees[place] != count for place, count in seen.items()):
                continue
            places = set(seen)
            for place in seen:  # An unlinked word, such as an article, goes with the next.
                while (place := place - 1) in embedding and place not in degrees and source[place].kind == "word":
                    places.add(place)
            fits = sum(source_fit[place] for place in places), sum(target_fit[start : end + 1])
            loose = [target[at].kind for at in (start, end) if not links[at]]
            around = (
                *range(min(places) - CONTEXT // 2, min(places)),
                *range(max(places) + 1, max(places) + 1 + CONTEXT // 2),
            )
            features = PhraseFeatures(
                source_fit=fits[0],
                target_fit=fits[1],
                context=sum(place in embedding for place in around) / CONTEXT,
                loose_words=loose.count("word"),
                loose_signs=loose.count("punctuation"),
            )
            is_glued = token.kind == "punctuation" and end + 1 < len(target) and _is_glued(target, end)
            yield Phrase(sum(1 << embedding[place] for place in places), tuple(run), is_glued, features)


def _carried_over(sentence: Tokens, pair: LinkedPair, embedding: Embedding, at: int) -> Token | None:
    """A token of the target as it is for the new sentence, or None if it has no place there."""
    token, linked = pair.target[at], pair.links[at]
    if not all(place in embedding for place in linked):
        return None
    for place in linked:
        if (new := sentence[embedding[place]]).key != pair.source[place].key:  # another number or placeholder
            return new._replace(space=token.space) if token.key == pair.source[place].key else None
    return token if linked or token.kind in ("word", "punctuation") else None


def _may_be_copied(token: Token) -> bool:
    return token.kind != "word" or token.text[1:].isupper()


def _copy(sentence: Tokens, at: int) -> Phrase:
    is_glued = sentence[at].kind == "punctuation" and at + 1 < len(sentence) and _is_glued(sentence, at)
    return Phrase(1 << at, sentence[at : at + 1], is_glued, PhraseFeatures(copied=1))


def _is_glued(tokens: Tokens, at: int) -> bool:
    return not tokens[at + 1].space and (tokens[at + 1].kind != "punctuation" or tokens[at].key in "“([{")
