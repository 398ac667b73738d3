"""The words of negation in a few languages. The lists are model-written."""

import regex

from dragoman.languages import primary

_WORDS = {
    "en": r"not|cannot|\w+n['’]t|no|never|none|nothing|nobody|neither|nor|without",
    "de": r"nichts?|kein\w*|nie|niemals|niemand\w*|weder|ohne",
    "fr": r"ne|n(?=['’])|pas|non|jamais|aucune?s?|rien|ni|sans|impossible",
    "es": r"no|nunca|jamás|nada|nadie|ning[uú]n\w*|ni|sin|tampoco",
    "pt": r"não|nunca|jamais|nada|ninguém|nenhum\w*|nem|sem",
    "it": r"non|no|mai|niente|nulla|nessun\w*|né|senza|impossibile",
    "nl": r"niets?|geen|nooit|niemand|noch|zonder",
    "ro": r"nu|n(?=-)|niciodată|nimic|nimeni|nici\w*|fără",
    "ru": r"не|нет|ни|нельзя|никогда|без",
    "pl": r"nie|nigdy|ani|bez|brak",
}


def count_negations(text: str, language: str) -> int:
    """None are found in a language that has no list."""
    words = _WORDS.get(primary(language))
    return len(regex.findall(rf"(?i)\b(?:{words})\b", text)) if words else 0
