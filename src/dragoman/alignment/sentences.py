"""A document as a series of sentences, each with what the document's structure says of it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from dragoman.corpus.pair import tidy
from dragoman.text.sentences import Splitter

WITHIN_PASSAGE, BETWEEN_PASSAGES, BLANK_LINE = range(3)
JOINING_PAST_GAPS = 1, 0.15, 0.03  # how readily a bead goes on past each

# The signs that end a sentence, likewise. Two more kinds follow: no sign, and a small letter after a stop or none.
_SIGNS = {"[?？؟]": 0.7, "[!！]": 1, "[:：]": 3, "[;；؛]": 4, "[,，、،]": 8, r"\p{Sentence_Terminal}|…": 1}
JOINING_PAST_ENDINGS = *_SIGNS.values(), 1, 6

_ENDING = regex.compile(rf"(?r)(?:{'|'.join(f'({signs})' for signs in _SIGNS)})[\p{{Pe}}\p{{Pi}}\p{{Pf}}\"'\s]*")
_CLOSING = regex.compile(r"(?:[^\s\p{Ps}]|\s+(?:»|\.\.\.|…)(?!\w))*")
_SPACES = regex.compile(r"[ \t]{2,}")


class DocumentPassage(NamedTuple):
    """A paragraph, a heading, a cell, a line of plain text or a sentence of subtitles, without its markup."""

    text: str
    times: tuple[float, float] | None = None


class DocumentSentence(NamedTuple):
    text: str
    number: int  # from 0
    gap: int = BETWEEN_PASSAGES  # after it
    times: tuple[float, float] | None = None
    draft: str = ""  # a model's translation into the other language


def split_passages(
    passages: Sequence[DocumentPassage], language: str, as_they_stand: bool = False
) -> list[DocumentSentence]:
    """Passages that are taken `as_they_stand` keep their numbers, for which the blank ones count too."""
    found: list[DocumentSentence] = []
    for number, (passage, following) in enumerate(pairwise([*passages, DocumentPassage("")])):
        if not (text := tidy(passage.text)):
            continue
        if not as_they_stand:
            text = _SPACES.sub(" ", text)
        for start, end in pairwise([0, *([] if as_they_stand else _cuts(text, language)), len(text)]):
            gap = WITHIN_PASSAGE if end < len(text) else BETWEEN_PASSAGES if following.text.strip() else BLANK_LINE
            times = passage.times and (_time(passage.times, start / len(text)), _time(passage.times, end / len(text)))
            found.append(DocumentSentence(text[start:end].strip(), number if as_they_stand else len(found), gap, times))
    return found


def endings(sentences: Sequence[DocumentSentence]) -> list[int]:
    """The kind of each one's, as a place in `JOINING_PAST_ENDINGS`."""
    kinds = []
    for sentence, following in pairwise([*sentences, DocumentSentence("", 0)]):
        kind = found.lastindex - 1 if (found := _ENDING.match(sentence.text)) else len(_SIGNS)
        kinds.append(len(_SIGNS) + 1 if kind >= len(_SIGNS) - 1 and following.text[:1].islower() else kind)
    return kinds


def _cuts(text: str, language: str) -> Iterator[int]:
    """The splitter leaves out the quotation marks and dashes between sentences, which a corpus is to keep."""
    for (_, end), (start, _) in pairwise(Splitter(text, [], language, whole=True).sentences()):
        if not (text[start].islower() and text[end:start].strip()):  # as after an ellipsis, or in "Why?" she asked
            yield _CLOSING.match(text, end, start).end()


def _time(times: tuple[float, float], share: float) -> float:
    return times[0] + share * (times[1] - times[0])
