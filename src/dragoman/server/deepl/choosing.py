"""From a request's languages and formality to the served pair that translates it."""

from collections.abc import Callable
from dataclasses import replace

from dragoman.errors import DragomanError
from dragoman.languages import display_name, script_of
from dragoman.server.deepl.parameters import Translating
from dragoman.server.languages import ServedLanguages, ServedPair
from dragoman.server.parameters import PairParameters
from dragoman.server.refusals import invalid
from dragoman.server.service import Service

LONG_ENOUGH = 40  # characters; a heading or a label may look like any language of its script
LEAST_LETTERS = 4  # of another script; fewer may be a formula


def check_languages(served: ServedLanguages, asked: Translating) -> None:
    """Refuses what can be refused before any text is read."""
    for name, code in ("target_lang", asked.target_lang), ("source_lang", asked.source_lang):
        try:
            if (name, code.lower()) != ("source_lang", "auto"):
                served.meanings(code)
        except DragomanError:
            raise invalid(f"{name} {code} is not supported; /v2/languages lists those that are") from None
    if asked.formality in ("more", "less") and not _has_formality(served, asked.target_lang):
        raise invalid(f"Target language {asked.target_lang} has no formality; give prefer_{asked.formality}")


def choose(service: Service, asked: Translating, source: str, sample: Callable[[], str]) -> ServedPair:
    """DeepL's clients show no warnings, so text in a language that is not served is refused."""
    pair, detected = service.choose(PairParameters.read({"source": source, "target": asked.target_lang}), sample)
    other = detected.get("unserved") if detected else None
    if other and _is_telling(sample(), other["code"], pair.source):
        raise invalid(
            f"the text looks like {other['name']}, which is not served; "
            f"if it is {display_name(pair.source)}, give source_lang"
        )
    if asked.formality == "default" or not _has_formality(service.languages, pair.target):
        return pair
    pipeline = replace(pair.pipeline, formality="formal" if asked.formality.endswith("more") else "informal")
    return replace(pair, pipeline=pipeline)


def _is_telling(text: str, language: str, other: str) -> bool:
    """Whether a text is long enough to tell two languages apart by."""
    if script_of(language) != script_of(other):
        return sum(map(str.isalpha, text)) >= LEAST_LETTERS
    return len(text) >= LONG_ENOUGH


def _has_formality(served: ServedLanguages, target: str) -> bool:
    return served.meanings(target)[0] in served.with_formality()
