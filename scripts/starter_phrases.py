"""English that neither Tatoeba nor Parliament speaks: single words, greetings, a program's messages, American dates.

The frames here are model-written, and given to the public domain (CC0). The teacher translates them. It gets set
phrases wrong, so those come with their translations, in starter-phrases.tsv.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import regex
from babel.dates import get_month_names
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor
from starter_corpus import TEACHER

from dragoman.text.orthography import Orthography

Pair = tuple[str, str]

WORDS, DATES, FILLINGS = 4000, 3000, 40  # the last, for each frame
SET_PHRASES = Path(__file__).with_name("starter-phrases.tsv")
LONGEST_DATED = 110  # characters
LEAST_SHARE = 0.12  # of the corpus's pairs with a word, that must hold the teacher's translation of it

VERBS = """open close save delete create copy move rename read load send print download upload install update edit add
remove select find change share import export reset"""
NOUNS = """file folder document page window tab message email password account image link list table project user
server database directory configuration application report order invoice task key"""
LABELS = "Save Cancel Open Close Delete Edit Next Back Settings Send Print Search Help Download Continue Apply"
FRAMES = """{Verb} {noun}|{Verb} {noun}s|{Verb} the {noun}.|{Verb} all {noun}s|{Verb} your {noun}.|New {noun}
Invalid {noun}|Could not {verb} the {noun}.|Cannot {verb} {noun}|Failed to {verb} the {noun}.
Unable to {verb} the {noun}.|Do you want to {verb} this {noun}?|Are you sure you want to {verb} the {noun}?
Please {verb} the {noun} and try again.|Click {label} to {verb} the {noun}.|To {verb} a {noun}, click {label}.
Press {label} to {verb} your {noun}s.|Select a {noun}, and then click the {label} button.|Open the {label} menu.
You do not have permission to {verb} this {noun}.|An error occurred while trying to {verb} the {noun}.
The {noun} was not found.|The {noun} does not exist.|The {noun} has been saved.|Your {noun} has been deleted.
No {noun}s found|You have {number} new {noun}s.|{number} {noun}s|Enter the name of the {noun}.
This {noun} already exists.|You can {verb} the {noun} at any time.|{Verb} {number} {noun}s?
Use this command to {verb} a {noun}.|Click {label} to keep your changes.|Please find the {noun} attached.
Thank you for your {noun}.|We received your {noun} on {date}.|Please {verb} the {noun} by {date}.|It starts on {date}.
The {noun} will be ready on {date}.|Our next call is on {date}.|The {noun} was created on {date}."""

_MONTHS = list(get_month_names(locale="en").values())
_DATE = regex.compile(rf"\b(\d\d?) ({'|'.join(_MONTHS)})(?: (\d{{4}}))?\b")


def common_words() -> list[str]:
    """As on a button or in a heading. T5's vocabulary lists the web's commonest first."""
    model = SentencePieceProcessor(hf_hub_download(TEACHER, "spiece.model"))
    pieces = [
        piece[1:] for piece in map(model.id_to_piece, range(len(model))) if regex.fullmatch(r"▁[A-Za-z]{3,}", piece)
    ]
    ordinary = {piece for piece in pieces if piece.islower()}
    words = dict.fromkeys(piece.lower() for piece in pieces if piece.lower() in ordinary)
    return [word.capitalize() for word in words][:WORDS]


def set_phrases(language: str, from_english: bool) -> list[Pair]:
    """Of those that share a source, the first counts."""
    _, header, *rows = (line.split("\t") for line in SET_PHRASES.read_text(encoding="utf-8").splitlines())
    pairs = [(row[0], row[header.index(language)]) for row in rows]
    return list({pair[not from_english]: pair for pair in reversed(pairs)}.values())


def messages() -> list[str]:
    pick, found = random.Random(0), []
    for frame in regex.split(r"[|\n]", FRAMES) * FILLINGS:
        verb, noun, label = (pick.choice(words.split()) for words in (VERBS, NOUNS, LABELS))
        day, month, year = pick.randint(2, 28), pick.choice(_MONTHS), pick.randint(1990, 2030)
        date = pick.choice([f"{month} {day}", f"{month} {day}, {year}", f"{day} {month} {year}"])
        filled = frame.format(verb=verb, Verb=verb.capitalize(), noun=noun, label=label, date=date, number=day)
        found.append(filled.replace("directorys", "directories"))
    return list(dict.fromkeys(regex.sub(r"\ba (?=[aeio])", "an ", phrase) for phrase in found))


def without_doubtful_words(pairs: Sequence[Pair], corpus: Sequence[Pair]) -> list[Pair]:
    """Given one word, the teacher often errs. So the corpus must bear it out. A mere copy teaches nothing."""
    targets: dict[str, list[str]] = {source.lower(): [] for source, _ in pairs if " " not in source}
    for source, target in corpus:
        for word in targets.keys() & regex.findall(r"\w+", source.lower()):
            targets[word].append(target)

    def is_borne_out(word: str, translation: str) -> bool:
        stem, seen = max(translation.lower().split(), key=len, default="")[:6], targets[word][:200]
        return sum(stem in target.lower() for target in seen) > LEAST_SHARE * len(seen)

    translated = ((source, target) for source, target in pairs if target.rstrip(" .!,:") != source)
    return [(source, target) for source, target in translated if " " in source or is_borne_out(source.lower(), target)]


def in_each_form(pairs: Iterable[Pair], english: Orthography, other: Orthography) -> Iterator[Pair]:
    """A translator gives its model a label without the capital and, unless it is one word, with a full stop.

    So what is no sentence is learnt in that form, and as it is written.
    """
    for source, target in pairs:
        if source[-1] in ".?":
            yield source, target
        elif len((bare := target.rstrip(" .!,:")).split()) <= len(source.split()) + 3:
            stop = "." * (" " in source), "." * (" " in bare)
            yield source, bare
            for end in dict.fromkeys(stop):
                yield _uncapitalised(source, english) + end, _uncapitalised(bare, other) + end


def words_of(texts: Iterable[str], orthography: Orthography) -> list[str]:
    """Those of the short texts, which a translator would otherwise take for names. Dated sentences have real ones."""
    words = (word for text in texts if len(text.split()) <= 3 for word in regex.findall(r"\p{L}+", text))
    return list({word.lower(): _uncapitalised(word, orthography) for word in words}.values())


def _uncapitalised(text: str, orthography: Orthography) -> str:
    def usual(word: regex.Match[str]) -> str:
        return orthography.forms.get(word[0].lower(), word[0] if orthography.capital_nouns else word[0].lower())

    return regex.sub(r"^\w+", usual, text)


def with_dates(pairs: Sequence[Pair]) -> list[Pair]:
    """Short pairs that hold a date. In every other one the English has the month first."""
    dated = [pair for pair in pairs if len(pair[0]) <= LONGEST_DATED and _DATE.search(pair[0])][:DATES]
    return [(_DATE.sub(_month_first, source) if n % 2 else source, target) for n, (source, target) in enumerate(dated)]


def _month_first(date: regex.Match[str]) -> str:
    day, month, year = date.groups()
    return f"{month} {day}, {year}" if year else f"{month} {day}"
