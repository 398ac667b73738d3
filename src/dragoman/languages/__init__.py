"""What is known of each language: its codes and names, its record in `table.py`, and what Unicode's CLDR says of it."""

from dragoman.languages.codes import (
    ANY,
    ARGOS_CODES,
    UNDETERMINED,
    LanguageTag,
    closeness,
    closest,
    code_of,
    display_name,
    is_known,
    name_of,
    parse,
    primary,
    script_of,
    stated_script,
    variety,
)
from dragoman.languages.record import UNSPACED, Language, LanguagePair
from dragoman.languages.table import language_of, pair_of

__all__ = [
    "ANY",
    "ARGOS_CODES",
    "UNDETERMINED",
    "UNSPACED",
    "Language",
    "LanguagePair",
    "LanguageTag",
    "closeness",
    "closest",
    "code_of",
    "display_name",
    "is_known",
    "language_of",
    "name_of",
    "pair_of",
    "parse",
    "primary",
    "script_of",
    "stated_script",
    "variety",
]
