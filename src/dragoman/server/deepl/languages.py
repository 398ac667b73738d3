"""The served languages, under the codes that DeepL's clients expect."""

from typing import Any

from dragoman.languages import closeness, display_name, parse, script_of
from dragoman.server.languages import ServedLanguages

# Clients ask for these targets, and refuse a bare `EN` or `PT`. The served model decides which variety is written.
_VARIETIES = "en-GB", "en-US", "pt-BR", "pt-PT", "zh", "zh-Hans"
_STABLE = {"status": "stable"}


def sources(served: ServedLanguages) -> list[str]:
    return sorted({parse(source).language for source, _ in served.pairs})


def targets(served: ServedLanguages) -> dict[str, bool]:
    """Each target's code, and whether it takes a formality."""
    formal, found = served.with_formality(), dict[str, bool]()
    for target in {target for _, target in served.pairs}:
        varieties = [code for code in _VARIETIES if closeness(target, code) and script_of(code) == script_of(target)]
        found |= dict.fromkeys(["-".join(filter(None, parse(target))), *varieties], target in formal)
    return {code: found[code] for code in sorted(found) if code not in ("en", "pt")}


def listed_for_v2(served: ServedLanguages, side: str) -> list[dict[str, Any]]:
    if side == "source":
        return [{"language": code.upper(), "name": display_name(code)} for code in sources(served)]
    return [
        {"language": code.upper(), "name": display_name(code), "supports_formality": formal}
        for code, formal in targets(served).items()
    ]


def listed_for_v3(served: ServedLanguages, resource: str) -> list[dict[str, Any]]:
    """A resource that is not offered, such as `write`, has no languages. Weblate then does without it."""
    starts, ends, features = sources(served), targets(served), {"glossary": _STABLE}
    if resource == "glossary":
        ends, features = {parse(code).language: False for code in ends}, {}
    elif resource == "translate_text":
        features["tag_handling"] = _STABLE
    elif resource != "translate_document":
        return []
    return [
        {
            "lang": code,
            "name": display_name(code),
            "usable_as_source": code in starts,
            "usable_as_target": code in ends,
            "features": features | ({"formality": _STABLE} if ends.get(code) else {}),
            **_STABLE,
        }
        for code in sorted({*starts, *ends})
    ]


def glossary_pairs(served: ServedLanguages) -> list[dict[str, str]]:
    pairs = sorted({(parse(source).language, parse(target).language) for source, target in served.pairs})
    return [{"source_lang": source, "target_lang": target} for source, target in pairs]
