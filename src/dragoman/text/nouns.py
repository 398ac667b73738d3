"""The plurals and genders of nouns in a few languages, as far as rules of thumb go. The tables are model-written."""

from typing import NamedTuple

import regex

from dragoman.languages import primary

# For each language: an ending, and what may take its place in the plural. The first rule that fits counts.
# A ¨ stands for an umlaut in the last syllable.
_PLURALS = {
    "en": (
        "(?<=child)=ren (?<=(?:\\b|wo|sales|chair)m)an=en (?<=\\bm)ouse=ice (?<=\\bf)oot=eet (?<=\\bt)ooth=eeth "
        "(?<=s)is=es (?<=[sxz]|[cs]h)=es (?<=[^aeiou])y=ies (?<=l|ea)f=ves (?<=kni|li|wi)fe=ves (?<=o)=s,es =s"
    ),
    "fr": (
        "(?<=[sxz])= (?<=au|(?<!pn|bl)eu|bijou|caillou|chou|genou)=x (?<!festiv|carnav|\\bb)al=aux (?<=trav)ail=aux =s"
    ),
    "de": (
        "(?<=ung|heit|keit|schaft|ion|tät|ur|ik|enz|anz|ei|tor|ent|ist|ant)=en (?<=erin)=nen (?<=nis)=se (?<=i|e)um=en "
        "(?<=chen|lein|^Ge.*e)= (?<=e)=n, (?<=e[lr])=,n,¨ (?<=en)=,¨ (?<=[aiouy])=s =e,¨e,en,er,¨er,s"
    ),
    "es": "ón=ones én=enes z=ces (?<=[aeiouéó])=s (?<=[ie]s|x)=,es =es,s",
    "pt": "ão=ões,ães,ãos m=ns (?<=[aou])l=is el=éis,eis il=is,eis (?<=[rz])=es (?<=s)=,es =s",
    "it": "(?<=[cg])a=he (?<=[cg])o=hi,i io=i (?<=m)a=i,e a=e [oe]=i =",
    "nl": "heid=heden (?<=e|e[lmnr]|eur)=s,en (?<=[aiouy])='s =en,s",
}
# Where the adjectives and the head of a term end, and its complement begins: boîtes de vitesses
_COMPLEMENT = {
    "en": "of|for",
    "fr": "de|du|des|d['’]\\S+|à|au|aux|en|pour|par|sans|sur",
    "es": "de|del|a|al|en|para|por|con|sin",
    "pt": "de|d[oa]s?|a|em|para|por|com|sem",
    "it": "di|d['’]\\S+|de[li]\\S*|da|a|in|per|con|senza",
}
_HEAD_COMES_FIRST = "fr", "es", "pt", "it"
_UMLAUT = regex.compile(r"(?r)(?:(?<![aeä])[aou]|a(?=u))(?=u?[^aeiouäöü]*(?:e[lnr])?$)", regex.IGNORECASE)


class Gender(NamedTuple):
    determiners: tuple[str, str, str]  # for `ENGLISH_DETERMINERS`
    endings: str  # that speak for it
    proxy: str  # a key of `PROXIES` whose noun has it


ENGLISH_DETERMINERS = "The", "This", "A new"
GENDERS = {
    "fr": (
        Gender(("Le", "Ce", "Un nouveau"), "age|ment|isme|(?<![st]i|is)on|[^en]|[^o]n", "system"),
        Gender(("La", "Cette", "Une nouvelle"), "(?<!ag|ism|èm|[bc]l|[dt]r)e|[st]ion|ison|té", "machine"),
    ),
    "de": (
        Gender(("Der", "Dieser", "Ein neuer"), "er|(?<!ch)en|ling|or|us|ist|el", "computer"),
        Gender(("Die", "Diese", "Eine neue"), "(?<!^Ge.*)e|ung|[hk]eit|schaft|ion|tät|ik|ur|ei|[ae]nz|in", "machine"),
        Gender(("Das", "Dieses", "Ein neues"), "^Ge.*e|chen|lein|um|ment|o|il|al|at|ett|ät|werk|zeug|rad", "system"),
    ),
    "es": (
        Gender(("El", "Este", "Un nuevo"), "o|or|aje|ma", "system"),
        Gender(("La", "Esta", "Una nueva"), "(?<!m)a|[cs]ión|d", "machine"),
    ),
    "pt": (
        Gender(("O", "Este", "Um novo"), "(?<!çã)o|or|ma", "system"),
        Gender(("A", "Esta", "Uma nova"), "(?<!m)a|ção|dade|gem", "machine"),
    ),
    "it": (
        Gender(("Il", "Questo", "Un nuovo"), "o|ore|ma", "system"),
        Gender(("La", "Questa", "Una nuova"), "(?<!m)a|ione|tà", "machine"),
    ),
    "nl": (
        Gender(("De", "Deze", "Een nieuwe"), "ing|heid|ie|er", "machine"),
        Gender(("Het", "Dit", "Een nieuw"), "je|ment|um|sel", "system"),
    ),
}
# Nouns that any model knows, and that fit many a sentence: each in the singular and the plural.
PROXIES = {
    "system": "en system systems fr système systèmes de System Systeme es sistema sistemas pt sistema sistemas "
    "it sistema sistemi nl systeem systemen",
    "machine": "en machine machines fr machine machines de Maschine Maschinen es máquina máquinas pt máquina máquinas "
    "it macchina macchine nl machine machines",
    "computer": "en computer computers fr ordinateur ordinateurs de Computer Computer es ordenador ordenadores "
    "pt computador computadores it computer computer nl computer computers",
}


def plurals(term: str, language: str) -> list[str]:
    """The forms that its plural may have, the likeliest first. In a language without rules, there are none."""
    language = primary(language)
    if language not in _PLURALS:
        return []
    words, complement = _divided(term, language)
    if language in _HEAD_COMES_FIRST:  # Its adjectives follow suit, and its codes and names do not.
        rest = [_forms(word, language)[0] if word.islower() else word for word in words[1:]]
        return [" ".join([head, *rest, *complement]) for head in _forms(words[0], language)]
    if language == "de":
        words[:-1] = [regex.sub(r"(?<=^\p{Ll}.*e)[rs]$", "", word) for word in words[:-1]]
    return [" ".join([*words[:-1], head, *complement]) for head in _forms(words[-1], language)]


def head_of(term: str, language: str) -> str:
    """The noun that gives a term its gender."""
    words, _ = _divided(term, primary(language))
    return words[0 if primary(language) in _HEAD_COMES_FIRST else -1]


def proxy(gender: Gender, language: str, is_plural: bool) -> str | None:
    words = PROXIES[gender.proxy].split()
    return dict(zip(words[::3], words[1 + is_plural :: 3], strict=True)).get(primary(language))


def _divided(term: str, language: str) -> tuple[list[str], list[str]]:
    words = term.split() or [""]
    starts = (at for at, word in enumerate(words) if at and regex.fullmatch(_COMPLEMENT.get(language, ""), word))
    return words[: (at := next(starts, len(words)))], words[at:]


def _forms(word: str, language: str) -> list[str]:
    if not word[-1:].islower():
        return [word + "s" * (language == "en" and word.isupper())]  # APIs
    for ending, _, replacements in (rule.rpartition("=") for rule in _PLURALS[language].split()):
        if found := regex.search(f"(?i){ending}$", word):
            stem, raised = word[: found.start()], _UMLAUT.sub(_with_umlaut, word, count=1)
            forms = (raised + new[1:] if new[:1] == "¨" else stem + new for new in replacements.split(","))
            return list(dict.fromkeys(forms))
    return [word]


def _with_umlaut(vowel: regex.Match[str]) -> str:
    return str(vowel[0].translate(str.maketrans("aouAOU", "äöüÄÖÜ")))
