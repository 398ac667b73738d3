"""Quotations and brackets are still there, and still close. A translator may drop them, so these are only notes."""

import re
from collections.abc import Iterator

from dragoman.content import Content, Issue, Problem
from dragoman.languages import LanguagePair

LOST_QUOTE = Problem("lost-quote", "the model lost or added a quotation mark", "note", 0.9)
LOST_BRACKET = Problem("lost-bracket", "the model lost a bracket", "note", 0.75)

_QUOTE, _BRACKET = re.compile('["“”„«»「」『』《》]'), re.compile(r"[()\[\]（）]")
_CLOSES_FIRST = re.compile(r"""[^"“”„«»]*\w["”]\s+["“]""")


def check(source: Content, translation: Content, languages: LanguagePair) -> Iterator[Issue]:
    """A whole pair may be added, as around a title."""
    before, after, whole = source.text, translation.text, (0, len(source.text))
    if len(_BRACKET.findall(after)) < len(_BRACKET.findall(before)):
        yield LOST_BRACKET.at(whole)
    added = len(_QUOTE.findall(after)) - len(_QUOTE.findall(before))
    if added < 0 or added % 2 or (_CLOSES_FIRST.match(after) and not _CLOSES_FIRST.match(before)):
        yield LOST_QUOTE.at(whole)
