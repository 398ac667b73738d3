"""People's names that a model knows, and so may translate, drop or take for a word: Mary as Maria, Viola as violence.

They are told by lists and by the English words around them. The lists in this file are model-written.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import regex

from dragoman.languages import primary
from dragoman.text.numbers import locale_of
from dragoman.text.orthography import Orthography, script
from dragoman.text.persons import ALSO_WORDS, NO_PERSON_AFTER, PERSON_VERBS
from dragoman.text.spans import Span
from dragoman.text.words import Range

# Names that are places too, which other languages call otherwise
ALSO_PLACES = (
    "Alexandria Brittany Carolina Chad Florence Geneva Georgia Jordan Milan Paris Sofia Valencia Venice Verona Virginia"
)
# Far more often a word than a name
MOSTLY_WORDS = (
    "Alpha April August Ball Beach Best Bishop Branch Camp Case Cash Castle Chance Charity Christian Church Cross Day "
    "Deal Delta Destiny Diamond Duke Echo Field Fields Forest Golden Good Harmony Head Honey House June Junior Justice "
    "Key Keys King Lake Land Law Liberty Link Long Love Major Marks May Mercy Minor Moon Noble Page Park Parks "
    "Patience Post Price Prince Read Roman Short Small Spring Star Story Street Summer Sun Temple Wall Weeks West "
    "Winter"
)
UNINFLECTED = "af", "ca", "da", "de", "es", "fr", "gl", "id", "it", "nb", "nl", "no", "pt", "sv"  # names, but for an s

_CAPITALISED = regex.compile(r"(?<![\w'’])\p{Lu}\p{Ll}{2,}+(?!\w|['’]t\b)")
# Not any word in -s or -ed, since "Mark selected files" is an order.
_ACT = (
    r"(?:left|took|gave|got|made|saw|ran|sat|lost|found|paid|needs|works|should|must)\b"
    r"|\w+(?:n['’]t\b|ed(?:[.,]| (?:the|an?|his|her|my|me|us|it|to|at|in|on|for)\b))"
)
_CUES = {
    "person": (
        r"(?<=\b(?i:meet|met|tell|told|ask|asked|thank|thanked|invite|invited|remind|marry|married|kissed|hugged|hired"
        r"|call|phoned?|e?mail(?:ed)?|(?:talk|talked|talking|speak|spoke|write|wrote|hello|regards|married) (?:to|with)"
        r"|(?:written|signed|painted) by|(?:lunch|dinner|coffee) with"
        r"|friend|colleague|wife|husband|son|daughter|brother|sister|boss),? )\w+\b(?!['’])"
        r"|(?<!\b(?i:the|an?) )\w+(?= (?:is|was) (?:my|our|your|his|her) | (?:and (?:I|his|her)"
        r"|said|says|told me|wrote|called|smiled|laughed"
        r"|won|bought|spoke|asked|answered|replied|agreed|thinks|thought|knows|knew|wants|wanted|likes|loves|lives)\b)"
        r"|\w+['’]s (?:mother|father|wife|husband|son|daughter|brother|sister|friend|birthday)"
    ),
    "place": (
        r"(?<=\b(?i:in|into|of|across|near|through|throughout|around|north|south|west|east|northern|southern|\w+ from"
        r"(?<=(?:am|is|are|come|comes|came|back) from)"
        r"|(?:fl[iye]|go|went|trav|trip|mov|dr[io]v|return|been|back|way)\w* (?:\w+ )?to|visit\w*) )"
    ),
    # Pope Francis is Papst Franziskus.
    "translated": r"(?<=\b(?:Pope|King|Queen|Prince|Princess|Emperor|Tsar|Saint|St\.?|Lake|Mount|Cape|New)[ -])",
    "opening": r"""(?<=(?:^|[\n\t.!?:"“„«(•*–—-])\W{0,9})""",
    "subject": rf"\w+(?= (?:{PERSON_VERBS}|{_ACT})|['’]s |, )",
    "act": rf"\w+ (?:{_ACT})",
    "thing": rf"(?<={NO_PERSON_AFTER}|\p{{Lu}}\p{{L}}+[ -])|\w+(?:[ -]| of )\p{{Lu}}\p{{Ll}}",
    "article": r"(?<=\b(?i:the|an?|this|my|your|its|our|their) )",
    "label": r"(?<=\b(?i:go to|under|in|into|on|of) )",
}


@cache
def _cue(name: str) -> regex.Pattern[str]:
    """Compiled when first needed, for a quick start."""
    return regex.compile(_CUES[name])


@cache
def _listed(name: str) -> frozenset[str]:
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(" ".join(line for line in lines if not line.startswith("#")).split())


def is_given_name(word: str) -> bool:
    return word in _listed("given_names") and word not in MOSTLY_WORDS.split()


def keeps_names(source: str, target: str, target_orthography: Orthography) -> bool:
    """Whether the cues apply, and a name should keep its spelling: Tom is rightly トム."""
    if primary(source) != "en":
        return False
    locale = locale_of(target)
    name = locale and locale.language_name
    return script(name[0]) == "LATIN" if name else target_orthography.scripts == ["LATIN"]


def with_listed_names(spans: Sequence[Span], text: str, orthography: Orthography, target: str) -> list[Span]:
    """One that the model knows as a name is left to it at first, since it may also know the person's gender."""
    found = list(_find(text, orthography))
    taken = {at for span in spans for at in range(span.start, span.end)} if found else set()
    names = []
    for start, end in found:
        if taken.isdisjoint(range(start, end)):
            name = text[start:end]
            is_known = orthography.knows_names or all(
                word == orthography.forms.get(word.lower()) for word in name.split()
            )
            names.append(Span(start, end, "name", name, name, _forms(name, target) if is_known else ""))
    return sorted([*spans, *names])


def possible_names(text: str, orthography: Orthography) -> Iterator[str]:
    """The words that may be a person or not, as in "for Chad" and "from Pride"; `text` has slots for the sure ones."""
    for word in _CAPITALISED.finditer(text):
        name = word[0]
        if name in ALSO_PLACES.split():
            is_possible = not _has("place", word)
        elif name in MOSTLY_WORDS.split() and _has("opening", word):
            is_possible = name in _listed("given_names") and _has("act", word)
        else:  # A published model sees such words in many a title, and translates them rightly.
            is_word = name in MOSTLY_WORDS.split() or (
                not orthography.knows_names and orthography.usual(name).islower()
            )
            is_possible = is_word and not (_has("opening", word) or _has("label", word) or text.istitle())
        if is_possible and not _has("thing", word):
            yield name


def _find(text: str, orthography: Orthography) -> Iterator[Range]:
    end = 0
    for word in _CAPITALISED.finditer(text):
        if word.start() < end:
            continue
        following = _CAPITALISED.match(text, word.end() + 1) if text.startswith(" ", word.end()) else None
        has_surname = bool(following and is_given_name(word[0]) and _is_surname(following[0]))
        if _is_person(word, orthography, has_surname):
            end = following.end() if following and has_surname else word.end()
            yield word.start(), end


def _is_surname(word: str) -> bool:
    return word in _listed("surnames") and word not in MOSTLY_WORDS.split()


def _is_person(word: regex.Match[str], orthography: Orthography, has_surname: bool) -> bool:
    name = word[0]
    is_given = name in _listed("given_names")
    if not (is_given or name in _listed("surnames")):
        # A small model would take Pressley for a form of press.
        is_new = not (orthography.knows_names or orthography.knows(name) or regex.search("(?:[^s]s|ing)$", name))
        return is_new and _has("person", word)
    if _has("translated", word):
        return False
    if has_surname or _has("person", word):
        return True
    if name in ALSO_PLACES.split() or name in MOSTLY_WORDS.split():
        return False
    if is_given and not orthography.usual(name).islower() and name not in ALSO_WORDS.split("|"):
        return True
    if not (orthography.knows_names or name.lower() in orthography.forms) and not _has("thing", word):
        return True
    if _has("thing", word):  # the Hill, Wall Street; but "I think that Sandy left."
        return is_given and _has("subject", word) and not _has("article", word)
    return not _has("opening", word) or (is_given and _has("subject", word))


def _has(cue: str, word: regex.Match[str]) -> bool:
    return bool(_cue(cue).match(word.string, word.start()))


def _forms(name: str, target: str) -> str:
    words = (
        rf"{word}s?" if primary(target) in UNINFLECTED else rf"{word[:-1]}\p{{Ll}}{{0,5}}" for word in name.split()
    )
    return rf"(?<!\p{{L}}){'[ -]'.join(words)}(?!\p{{L}})"  # Robert-Koch-Institut
