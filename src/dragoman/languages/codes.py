"""Language codes and names: which of `fr`, `FR-ca`, `fra` and `Français` stand for the language that was asked for.

The facts are Unicode CLDR's, by way of Babel, which is loaded only when one is needed. A code that CLDR does not know
still matches itself.
"""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

_CODE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?", re.IGNORECASE)

ANY = "mul"  # ISO 639's "multiple languages": a model that offers it is not told which one it has before it
UNDETERMINED = "und"  # ISO 639's code for a language that nobody has named
ARGOS_CODES = {"zh": "zh-Hans", "zt": "zh-Hant", "pb": "pt-BR"}  # the short ones of Argos and LibreTranslate


class LanguageTag(NamedTuple):
    language: str
    script: str = ""
    region: str = ""


@lru_cache(maxsize=4096)
def parse(code: str) -> LanguageTag:
    """`FRA_ca` as `LanguageTag("fr", "", "CA")`. What is not shaped like a code is a language of that name."""
    from babel.core import get_global

    if not (parts := _CODE.fullmatch(code)):
        return LanguageTag(code.casefold())
    language, script, region = parts[1].lower(), (parts[2] or "").title(), (parts[3] or "").upper()
    language = get_global("language_aliases").get(language, language).partition("_")[0]
    if language == "zh" and region and not script:  # files say zh-TW where they mean the traditional script
        script = get_global("likely_subtags").get(f"zh_{region}", "zh_Hans").split("_")[1]
    return LanguageTag(language, script, region)


def primary(code: str) -> str:
    """`pt_BR` as `pt`, for libraries that take a bare code. Unlike `parse`, it loads nothing and renames nothing."""
    return code.lower().replace("_", "-").partition("-")[0]


def closeness(code: str, wanted: str) -> int:
    """How well a code in a file serves for `wanted`: 3 the same, 2 more general, 1 a variety of it, 0 not at all."""
    found, asked = parse(code), parse(wanted)
    if found == asked:
        return 3
    if any(a and b and a != b for a, b in zip(found, asked, strict=True)) or not found.language:
        return 0
    return 1 if found.script or found.region else 2


def closest(codes: Collection[str], wanted: str) -> list[str]:
    """The codes that mean `wanted` best. Several are varieties of it, between which it does not choose."""
    if wanted in codes:
        return [wanted]
    asked = _bokmal_for_norwegian(wanted)
    fits = {}
    for code in codes:
        if closeness(_bokmal_for_norwegian(code), asked):
            details = [bool(other) for offered, other in zip(parse(code)[1:], parse(asked)[1:], strict=True) if offered]
            fits[code] = details.count(True), -details.count(False), code.lower() == wanted.lower()
    return [code for code, fit in fits.items() if fit == max(fits.values())]


def variety(code: str, asked: str | None) -> str:
    """The code that was asked for, if it names a variety of the other's language, as fr-CA does of fr. Else that."""
    return asked if asked and closeness(code, asked) == 2 else code


def stated_script(code: str) -> str:
    """The script that a code names, as `sr-Latn` does, or implies, as `pa-PK` and `sh` do. Empty for a bare `sr`."""
    from babel.core import get_global

    language, script, region = parse(code)
    _, aliased_script, aliased_region = parse(get_global("language_aliases").get(primary(code), ""))
    implied = get_global("likely_subtags").get(f"{language}_{region or aliased_region}", "")
    return (script or aliased_script or parse(implied).script).replace("Hang", "Kore")  # Both stand for Korean.


@lru_cache(maxsize=4096)
def script_of(code: str) -> str:
    """The script that a code states, or else the usual one of its language. Empty where neither is known."""
    from babel.core import get_global

    return stated_script(code) or parse(get_global("likely_subtags").get(parse(code).language, "")).script


def is_known(code: str) -> bool:
    return bool(_CODE.fullmatch(code)) and parse(code).language in _names("en")


def name_of(code: str) -> str:
    """The English name of a language, or else its code."""
    return _names("en").get(parse(code).language, code)


def display_name(code: str) -> str:
    """The English name with its script or region, so that two varieties of a language can be told apart."""
    from babel import Locale

    name, (_, script, region), english = name_of(code), parse(code), Locale("en")
    variety = ", ".join(filter(None, [english.scripts.get(script, script), english.territories.get(region, region)]))
    return f"{name} ({variety})" if variety and name != code else name


def code_of(name: str, spoken: tuple[str, ...] = ()) -> str | None:
    """The code for a language's name, written in English or in one of the `spoken` languages, accents or none."""
    folded = _fold(name)
    for locale in ("en", *(parse(code).language for code in spoken)):
        if code := _codes(locale).get(folded):
            return code
    return None


def _bokmal_for_norwegian(code: str) -> str:
    """Whoever asks for Norwegian means Bokmål, and so does a model that offers it."""
    language, *details = parse(code)
    return "-".join(["nb", *filter(None, details)]) if language == "no" else code


@cache
def _names(locale: str) -> dict[str, str]:
    from babel import Locale, localedata

    return dict(Locale(locale).languages) if locale.isalpha() and localedata.exists(locale) else {}


@cache
def _codes(locale: str) -> dict[str, str]:
    return {_fold(name): code for code, name in _names(locale).items()}


def _fold(name: str) -> str:
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", name.casefold()))
