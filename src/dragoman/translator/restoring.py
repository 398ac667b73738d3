"""What a translation lacks and its source has around some words, put back around the words that those became."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from dragoman.bundle import Bundle
from dragoman.engines.base import Engine
from dragoman.text.sentences import QUOTES
from dragoman.text.style import emphasised
from dragoman.text.tags import best_run
from dragoman.text.words import WORD, phrases_between
from dragoman.translator.sentence import Sentence
from dragoman.translator.word_links import link_words

_QUOTE = regex.compile(f"[{QUOTES}]")


def restore_emphasis(sentences: Sequence[Sentence], bundle: Bundle, engine: Engine) -> None:
    """The model read words in capitals, as in "I am VERY late", in plain case. Capitalise what they became."""
    stressed = {
        sentence: at for sentence in sentences if (at := emphasised(sentence.masked, bundle.source_orthography))
    }
    phrases = {}
    for sentence, places in stressed.items():
        words = list(WORD.finditer(sentence.masked))
        phrases[sentence] = phrases_between([w.start() for w in words], [at for i in places for at in words[i].span()])
    for sentence, links in link_words(list(stressed), bundle, engine, phrases).items():
        best = sentence.candidates[0]
        words, text = list(WORD.finditer(best.text)), best.text
        shares = np.array(links).reshape(len(words), -1)[:, stressed[sentence]]
        for index in sorted({*shares.argmax(0), *np.flatnonzero(shares.sum(1) > 0.6)}, reverse=True):
            text = text[: words[index].start()] + words[index][0].upper() + text[words[index].end() :]
        sentence.candidates[0] = best._replace(text=text)


def restore_quotes(sentences: Sequence[Sentence], bundle: Bundle, engine: Engine) -> None:
    """Where the sentence's translation was accepted without its quotation marks."""
    marks = {s: list(_QUOTE.finditer(s.masked)) for s in sentences if s.lacks_quotes}
    starts = {sentence: [word.start() for word in WORD.finditer(sentence.masked)] for sentence in marks}
    phrases = {sentence: phrases_between(starts[sentence], [m.start() for m in own]) for sentence, own in marks.items()}
    links = link_words(list(marks), bundle, engine, phrases)
    for sentence, own in marks.items():
        best = sentence.candidates[0]
        words, inserted, free = list(WORD.finditer(best.text)), [], 0
        shares = np.array(links.get(sentence, np.ones((len(words), len(starts[sentence])))))
        for (begin, opening), (end, closing) in _quotations(sentence.masked, own):
            inside = [begin < start < end for start in starts[sentence]]
            _, first, last = best_run(shares[free:, inside].sum(1).tolist()) if free < len(words) else (0, -1, -1)
            inserted += [(words[free + first].start(), opening), (words[free + last].end(), closing)]
            free += last + 1
        text = best.text
        for at, mark in sorted(inserted, key=lambda entry: entry[0])[::-1]:
            text = text[:at] + mark + text[at:]
        sentence.candidates[0] = best._replace(text=text)


def _quotations(text: str, marks: Sequence[regex.Match[str]]) -> list[tuple[tuple[int, str], tuple[int, str]]]:
    """The places and marks of each one's ends. One that began in an earlier sentence, or goes on, lacks a mark."""
    ends = [(mark.start(), mark[0]) for mark in marks]
    if len(ends) % 2:
        closes_first = text[: ends[0][0]][-1:].strip() not in ("", "(", "[")
        ends = [(-1, ""), *ends] if closes_first else [*ends, (len(text), "")]
    return list(pairwise(ends))[::2]
