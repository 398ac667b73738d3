"""What can be told to be wrong with a translation, whoever wrote it.

A check is a function `(source, translation, languages) -> issues`. It compares values and changes nothing. Where it
lacks knowledge of either language, it says nothing.
"""

from collections.abc import Callable, Iterable

from dragoman.checks import (
    chatter,
    codes,
    dates,
    language,
    length,
    names,
    numbers,
    punctuation,
    repetition,
    terms,
    units,
    untranslated,
)
from dragoman.content import Content, Issue
from dragoman.languages import LanguagePair

Check = Callable[[Content, Content, LanguagePair], Iterable[Issue]]

CHECKS: list[Check] = [
    codes.check,
    terms.check,
    numbers.check,
    units.check,
    dates.check,
    names.check,
    untranslated.check,
    length.check,
    repetition.check,
    punctuation.check,
]
OF_LANGUAGE_MODELS: list[Check] = [chatter.check, language.check]
"""For faults that no other model has. A language model's backend runs these itself."""


def find_issues(
    source: Content, translation: Content, languages: LanguagePair, checks: Iterable[Check] = CHECKS
) -> tuple[Issue, ...]:
    """The issues that the checks find. Each one's range is in the source."""
    return tuple(issue for check in checks for issue in check(source, translation, languages))
