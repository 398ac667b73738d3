"""How many plural forms a catalogue has, and which numbers take each."""

import gettext
import re
from dataclasses import dataclass

from babel.messages.plurals import PLURALS

from dragoman.formats.options import Options
from dragoman.languages import parse

_NUMBERS = range(200)


@dataclass(frozen=True)
class Plurals:
    header: str
    numbers: list[list[int]]  # For each form, the small numbers that take it.

    @classmethod
    def from_header(cls, header: str) -> "Plurals | None":
        """None for a template's `nplurals=INTEGER`, or for a rule that cannot work."""
        match = re.fullmatch(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*", header)
        if match is None:
            return None
        try:
            forms = list(map(gettext.c2py(match[2]), _NUMBERS))
        except (ValueError, ZeroDivisionError):
            return None
        return cls(header, [[number for number in _NUMBERS if forms[number] == form] for form in range(int(match[1]))])

    @classmethod
    def of_target(cls, options: Options) -> "Plurals":
        tag = parse(options.target_lang)
        known = PLURALS.get(f"{tag.language}_{tag.region}") or PLURALS.get(tag.language)
        if known is None:
            options.notify(
                f"{options.name}: the plural forms of {options.target_lang} are not known; check Plural-Forms"
            )
        count, rule = known or (2, "(n != 1)")
        # CLDR gives French and its kin a third form, for whole millions. gettext's own catalogues do without it.
        if count == 3 and "1000000" in rule:
            count, rule = 2, "(n != 1)" if gettext.c2py(rule)(0) else "(n > 1)"
        plurals = cls.from_header(f"nplurals={count}; plural={rule};")
        assert plurals is not None
        return plurals
