"""People's names, told by their context: Mark in "Hi Mark," is no mark, though Save in "click Save" is a verb.

The cues are English, but for titles and greetings.
"""

from collections.abc import Iterator
from functools import cache

import regex

from dragoman.languages import primary
from dragoman.text.orthography import Orthography
from dragoman.text.words import Range

TITLES = "Mr|Mrs|Ms|Mx|Miss|Dr|Prof|Professor|Mme|Mlle|Herrn?|Frau|Sra?|Srta"
GREETINGS = "Hi|Hello|Hey|Dear|Thanks|Thank you|Good (?:morning|afternoon|evening|night)|Bonjour|Salut|Hola"
CLOSINGS = "regards|sincerely|thanks|thank you|cheers|best|wishes|love|yours|faithfully|truly"
# What people are called that is not their name
ROLES = (
    "All|Everyone|Everybody|There|Again|World|Team|Sir|Madam|Customer|Client|User|Member|Colleague|Friend|Reader|Guest"
    "|Parent|Student|Applicant|Editor|Manager|Hiring|Valued|Support|Admin|Doctor|Mom|Mum|Dad|Mother|Father|Grandma"
    "|Grandpa|Uncle|Aunt|God|Lord|President|Speaker|Chair|Chairman|Minister|Prime|Secretary|Mayor|Ambassador|Folks|Guys"
)
# Given names that are ordinary words too; model-written
ALSO_WORDS = (
    "Amber Angel Art Autumn Basil Bill Bob Brook Buck Bud Carol Chase Chip Chuck Clay Cliff Crystal Daisy Dale Dawn "
    "Dean Don Drew Earl Faith Fern Frank Gene Ginger Glen Grace Grant Guy Hazel Heather Holly Hope Hunter Iris Ivy "
    "Jack Jade Jasmine Jay Jean Joy Lance Lily Mark Mason Matt Max Melody Miles Nick Norm Olive Pat Patty Pearl Penny "
    "Poppy Ray Reed Rich Rob Robin Rod Rose Ruby Sally Sandy Sue Victor Violet Wade Will Woody"
).replace(" ", "|")
# In other languages. A small model has seldom seen them, and turns a Mrs into a Mr.
TITLE_FORMS = {
    "de": {"Mr": "Herr", "Mrs": "Frau", "Ms": "Frau"},
    "fr": {"Mr": "M.", "Mrs": "Mme", "Ms": "Mme"},
    "es": {"Mr": "Sr.", "Mrs": "Sra.", "Ms": "Sra."},
    "pt": {"Mr": "Sr.", "Mrs": "Sra.", "Ms": "Sra."},
}
COMMON = 1000  # A model translates the commonest words of its corpus reliably.

_WORD = r"(?:[OD]['’])?\p{Lu}\p{Ll}[\p{L}\p{M}]*+(?:-\p{Lu}\p{Ll}+)?"
_NO_NAME = rf"(?!(?:{ROLES}|{TITLES}|The|And|For|To|It|We|You)s?\b)"
_NAME = rf"(?P<name>{_NO_NAME}{_WORD}(?: (?:\p{{Lu}}\. )?{_NO_NAME}{_WORD}){{0,2}})"
_GIVEN = rf"(?:{ALSO_WORDS})\b"
PERSON_VERBS = "is|was|has|had|will|would|can|could|does|did|said|says|told|came|went|sent|wrote|and \\p{Lu}"
NO_PERSON_AFTER = r"(?i:\b(?:the|an?|this|that|my|your|its|our|their|click|press|select|choose|tap|open) )"
_ALSO_A_WORD = regex.compile(_GIVEN)
_SUBJECT = regex.compile(rf"{_WORD}(?<=[aeiouy])(?<!ly)(?= (?:is|was|has|said)\b)")
_TWO_LETTERS = regex.compile(r"\b(?:Al|Bo|Cy|Ed|Jo|Lu|Ty|Vi)(?= \p{Ll}|['’]s |[,!?]|\.$)")  # They are on no list.
_TITLE = regex.compile(r"(?r)\b(Mrs?|Ms|Dr|Prof)\.? ")
_CUES = (
    rf"\b(?:{TITLES})\.? (?:\p{{Lu}}\. ?)*{_NAME}",
    rf"\b(?:{GREETINGS}),? {_NAME}(?= *(?:[,.!:;]|$)| and )",
    rf"\b(?i:{CLOSINGS}),? *\r?\n\s*{_NAME} *\r?$",
    rf"\b(?:name is|named) {_NAME}",
    rf"(?<=(?:^|[^\p{{L}}])\p{{Ll}}+,? )(?<!{NO_PERSON_AFTER})(?={_GIVEN}){_NAME}",
    rf"(?<!\w )\b(?={_GIVEN}){_NAME}(?= (?:{PERSON_VERBS})|['’]s |, )",
    rf"(?<=\n\s*)(?P<name>{_GIVEN}(?: {_WORD})?)\s*\Z",  # a signature
    rf"\A\s*(?P<name>{_GIVEN})\s*\Z",
)


@cache
def _cues() -> list[regex.Pattern[str]]:
    """Compiled when first needed, since that takes longer than translating a short sentence."""
    return [regex.compile(pattern, regex.MULTILINE) for pattern in _CUES]


def find_persons(text: str, orthography: Orthography) -> Iterator[Range]:
    subject = None if orthography.knows_names else _SUBJECT.match(text)
    if subject and not orthography.knows(subject[0]):  # Wanda is no form of wand.
        yield subject.span()
    if not orthography.knows_names and "the" in orthography.words[:10]:  # They are words of other languages.
        yield from (found.span() for found in _TWO_LETTERS.finditer(text))
    if " " in text and text[1:].islower() and not _ALSO_A_WORD.match(text):
        return
    for cue in _cues():
        yield from (found.span("name") for found in cue.finditer(text))


def is_title_or_signature(text: str, start: int, end: int) -> bool:
    """Whether a name has a title, follows a closing, or has the last line of a letter to itself."""
    before = rf"(?<=\b(?i:{CLOSINGS}),? *\r?\n\s*)|(?:{TITLES})\b"
    is_last = regex.match(r"(?<=[.,!?] *\r?\n\s*)", text, pos=start) and regex.match(r"\s*\Z", text, pos=end)
    return bool(is_last or regex.match(before, text, pos=start))


def find_title(text: str, name_start: int, orthography: Orthography, target: str) -> tuple[int, str] | None:
    """Where the title before a name starts, and its form in the target language, unless the model can translate it."""
    title = None if orthography.knows_names else _TITLE.match(text, 0, name_start)
    if not title or not (forms := TITLE_FORMS.get(primary(target))):
        return None
    if title[1] == "Mr" and "Mr" in orthography.words[:COMMON]:  # Only it has forms to choose from: Herr, Herrn.
        return None
    return title.start(), f"{forms[title[1]]} " if title[1] in forms else title[0]
