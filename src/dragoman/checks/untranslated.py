"""The translation is not the source again, in whole or for a sentence."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from dragoman.content import Content, Issue, Problem
from dragoman.languages import LanguagePair, parse, script_of
from dragoman.text.words import CLINGING

UNTRANSLATED = Problem("untranslated", "the model seems to have left {0!r} untranslated", confidence=0.2)
SAME = Problem("same", "the translation is the same as its source", "remark", 0.2)

COPIED_RUN = 6  # ordinary words in a row, or twice as many characters of a script without spaces
MOST_SHARED = 0.75  # of the ordinary words

_WORD = regex.compile(rf"[{CLINGING}]|[\p{{L}}--[{CLINGING}]][\p{{L}}\p{{M}}--[{CLINGING}]]*", regex.V1)
_QUOTED = regex.compile(r"""["“„«「(（][^"“”„«»「」()（）]{1,200}["”“»」)）]""")


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """Names, titles and quotations may stay as they are, and so may anything between languages that are close."""
    names = [parse(language.code).language for language in languages]
    if names[0] == names[1] or names[1] in languages.source.relatives:
        return
    words, written = list(_WORD.finditer(source.text)), _WORD.findall(translation.text.lower())
    ordinary = [word for word in words if not word[0][0].isupper() or source.text.isupper()]
    present = set(written)
    shared = [word for word in ordinary if word[0].lower() in present]
    whole = 0, len(source.text)
    is_mostly_shared = sum(map(_weight, shared)) > max(3, MOST_SHARED * sum(map(_weight, ordinary)))
    if words and [word[0].lower() for word in words] == written:
        is_phrase = len(words) > 1 and sum(map(_weight, ordinary)) > 0.5 + 2 * source.text.isupper()
        scripts = {script_of(language.code) for language in languages}
        needs_spelling_anew = len(scripts - {""}) > 1 and regex.search(r"(?<!\p{L})\p{L}\p{Ll}{3}", source.text)
        is_sure = is_phrase or needs_spelling_anew
        yield UNTRANSLATED.at(whole, _quoted(source.spelt(whole))) if is_sure else SAME.at(whole)
    elif is_mostly_shared and _are_in_order(words, written):
        yield UNTRANSLATED.at(whole, _quoted(source.spelt(whole)))
    elif len(shared) >= COPIED_RUN and (run := _copied_run(words, translation.text)):
        yield UNTRANSLATED.at(run, _quoted(source.spelt(run)))


def _weight(word: regex.Match[str]) -> float:
    return 0.5 if len(word[0]) < 3 else 1.0


def _are_in_order(words: list[regex.Match[str]], written: list[str]) -> bool:
    """Whether most neighbours are neighbours still. Chinese and Japanese share many characters, but not so."""
    pairs, before = set(pairwise(written)), [word[0].lower() for word in words]
    return sum(pair in pairs for pair in pairwise(before)) > len(before) / 2


def _copied_run(words: list[regex.Match[str]], translation: str) -> tuple[int, int] | None:
    """The first long run of the source's words that the translation has outside short quotations and brackets."""
    written = _WORD.findall(_QUOTED.sub(lambda aside: aside[0] * (2 * len(aside[0]) > len(translation)), translation))
    triples = set(zip(written, written[1:], written[2:], strict=False))
    first = 0
    for at in range(len(words) - 1):
        if tuple(word[0] for word in words[at : at + 3]) not in triples:
            run = words[first : at + 2] if at > first else []
            if sum(1 if len(word[0]) > 1 else 0.5 for word in run if not word[0][0].isupper()) >= COPIED_RUN:
                return run[0].start(), run[-1].end()
            first = at + 1
    return None


def _quoted(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:39]}…"
