"""Every tag, placeholder and address comes through once, and no placeholder is made up."""

import re
from collections import Counter
from collections.abc import Iterator

from dragoman.content import Content, Issue, Problem
from dragoman.content.codes import nesting
from dragoman.languages import LanguagePair

LOST_CODE = Problem("lost-code", "the model lost or repeated {0!r}")
INVENTED_CODE = Problem("invented-code", "the model made up the placeholder {0!r}")
MOVED_CODE = Problem("moved-code", "the model moved {0!r}, which a program fills in by its position")
BROKEN_TAGS = Problem("broken-tags", "the model lost or muddled the tags")

_PLACEHOLDER = re.compile(r"(?<![\w%])%(?:\d\$)?[sd]\b|\{\w*\}")


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """Formatting is checked only if the translation has some, since it is otherwise yet to be placed."""
    whole = 0, len(source.text)
    given = " ".join([source.text, *(term.translation for term in source.terms)])
    if invented := [found for found in _PLACEHOLDER.findall(translation.text) if found not in given]:
        yield INVENTED_CODE.at(whole, invented[0])
    if not source.codes:
        return
    counts = Counter(code for _, code in translation.codes)
    lost = [(at, code) for at, code in source.codes if code.kind == "word" and counts[code] != 1]
    yield from (LOST_CODE.at((at, at + 1), code.spelling or "…") for at, code in lost)
    before, after = ([code for _, code in content.codes if code.is_ordered] for content in (source, translation))
    if before != after and not lost:
        yield MOVED_CODE.at(whole, before[0].spelling)
    if translation.has_formatting and not lost and not has_sound_tags(source, translation):
        yield BROKEN_TAGS.at(whole)


def has_sound_tags(source: Content, translation: Content) -> bool:
    """Whether the translation has each code once and in the pair that held it, with the marks in their order."""
    before, after = ([code for _, code in content.codes] for content in (source, translation))
    return len(before) == len(after) and nesting(before) == nesting(after)
