"""The entries of a gettext catalogue as units, each with the translation that it has and the state of that."""

import gettext
from collections.abc import Iterator
from functools import cache

from dragoman.content import Content
from dragoman.content.units import Unit
from dragoman.formats.bilingual.po_catalog import Catalog, PoEntry, unescape
from dragoman.formats.bilingual.po_drafts import Drafts


def units_of(entry: PoEntry, catalog: Catalog, drafts: Drafts) -> Iterator[Unit]:
    """One for the message or, of a plural, one for each distinct form."""
    state, author = drafts.status(entry)
    for source, target in _forms(entry, catalog):
        unit = Unit(
            Content.of([unescape(source)]), context=entry.context, notes=entry.notes, key=entry.key, line=entry.line
        )
        if target:
            unit.target, unit.state, unit.author = Content.of([unescape(target)]), state, author
        yield unit


def _forms(entry: PoEntry, catalog: Catalog) -> list[tuple[str, str]]:
    if len(sources := entry.sources) == 1:
        return [(sources[0], entry.strings["msgstr"])]
    forms = entry.translations
    one = forms.pop(f"msgstr[{_singular_form(catalog.field('Plural-Forms'))}]", "")
    return [(sources[0], one), *((sources[1], text) for text in dict.fromkeys(forms.values() or [one]))]


@cache
def _singular_form(plural_forms: str) -> int:
    """Which form goes with the number one: the first in most languages, but in Arabic the second."""
    try:
        return gettext.c2py(plural_forms.partition("plural=")[2].strip("; "))(1)
    except (ValueError, ArithmeticError):
        return 0
