"""The translation is about as long as its source: it is not empty, and has neither lost nor gained a sentence."""

from collections.abc import Iterator

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.languages import LanguagePair, cldr
from dragoman.text.sentences import INNER_STOP, Splitter
from dragoman.text.words import LETTERS

EMPTY = Problem("empty", "the model wrote no words", confidence=0.05)
TOO_SHORT = Problem("too-short", "the model seems to have left words out")
LOST_SENTENCE = Problem("lost-sentence", "the model seems to have left a sentence out")
TOO_LONG = Problem("too-long", "the model seems to have added words of its own")

# As shares of the usual length. Under one in a hundred of FLORES's human translations is outside them.
SHORTEST, LONGEST = 0.5, 2.2
SHORTEST_WITH_FEWER_SENTENCES, SHORTEST_WITH_NO_JOINT = 0.78, 0.9
SLACK = 10  # letters; the length of a short sentence's translation says little

_SIGNS = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
FIRST_DENSE = "\u2e80"
_DENSE = {2.5: r"\p{Han}", 0.5: r"[\p{Hiragana}\p{Katakana}]", 1.3: r"\p{Hangul}"}  # what each says beyond a letter
_JOINT = regex.compile(r"[,;:，、；：،؛—–]")


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """Of a language that CLDR lacks, the usual length is not known."""
    whole = 0, len(source.text)
    if not LETTERS.search(translation.text):
        yield from [EMPTY.at(whole)] * bool(LETTERS.search(source.text) and not regex.search(r"\d", translation.text))
        return
    in_terms = sum(size(source.text[term.start : term.end]) for term in source.terms)
    usual = (size(source.text) - in_terms) / languages.source.length * languages.target.length
    usual += sum(size(term.translation) for term in source.terms)
    share = (size(translation.text) + SLACK) / (usual + SLACK)
    may_have_lost_one = share < SHORTEST_WITH_NO_JOINT and INNER_STOP.search(source.text)
    if (SHORTEST < share < LONGEST and not may_have_lost_one) or not all(cldr.locale_of(it.code) for it in languages):
        return
    # Where two sentences were made one, a comma or the like usually joins them.
    has_joint = len(_JOINT.findall(translation.text)) > len(_JOINT.findall(source.text))
    is_short = may_have_lost_one and (share < SHORTEST_WITH_FEWER_SENTENCES or not has_joint)
    if share >= LONGEST:
        yield TOO_LONG.at(whole)
    elif is_short and _sentences(translation, languages.target.code) < _sentences(source, languages.source.code):
        yield LOST_SENTENCE.at(whole)
    elif share < SHORTEST:
        yield TOO_SHORT.at(whole)


def size(text: str) -> float:
    """How much a text says, in letters. A character of Chinese, Japanese or Korean counts as several."""
    is_dense = not text.isascii() and max(text) >= FIRST_DENSE
    dense = (worth * len(regex.findall(script, text)) for worth, script in _DENSE.items()) if is_dense else ()
    return len(_SIGNS.sub("", text)) + sum(dense)


def _sentences(content: Content, language: str) -> int:
    return sum(1 for _ in Splitter(content.text, (), language, whole=True).sentences())
