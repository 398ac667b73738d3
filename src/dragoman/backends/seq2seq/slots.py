"""What a model is not shown, since it would garble it. A slot holds the place of each such part of a sentence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import regex

from dragoman.backends.seq2seq.unknown_names import find_unknown_names, find_unreadable_words
from dragoman.bundle import Bundle
from dragoman.checks.names import shares_script
from dragoman.content import Content, Range, marker
from dragoman.languages import Language, LanguagePair, cldr
from dragoman.text.dates import find_dates, find_numbered_dates
from dragoman.text.names import acts_as_a_person, find_persons
from dragoman.text.numbers import as_24_hours, find_numbers
from dragoman.text.orthography import Orthography, script
from dragoman.text.patterns import FormKind, find_forms, is_emoji
from dragoman.text.words import CLINGING, capitalise, upper

TAUGHT_SLOTS = "".join(map(marker, range(6)))
"""The slots that our own models have a token for. They are the first markers, and stand in a sentence in this order."""
MOST_SLOTS = 24  # in one sentence, for any other model
COMMON = 1000  # A model translates the commonest words of its corpus reliably.

_WORDS_AND_NUMBERS = regex.compile(
    r"(?=.*\d)(?=.*\p{L}{2})(?=.*-)(?:(?:(\p{L}\p{Ll}+)|[\d,.]+(?:s|st|nd|rd|th)?)(?:-|$))+"
)
_SYMBOLS = "lb", "lbs", "ft", "ml", "l", "mcg", "KB", "mAh", "dB", "dpi", "px", "rpm", "psi", "IU", "m³", "Mbps"
_UNINFLECTED = regex.compile(r"\b\p{Lu}\p{Ll}+(?<![^s]s|ing|ly)\b")

SlotKind = FormKind | Literal["foreign", "name", "term", "date", "words"]


class Slot(NamedTuple):
    """A range of a sentence that may be hidden from the model."""

    start: int
    end: int
    kind: SlotKind
    fill: str  # what the translation gets in its place: the same text, but for a term, a date, a title or a time


def find_slots(
    text: str, orthography: Orthography, language: Language, can_read: Callable[[str], bool] | None = None
) -> list[Slot]:
    """The codes, numbers, and unknown names and signs of a text, in order. Neighbours of one kind share a slot.

    A word also gets one if it has a letter that the model lacks, which `can_read` tells.
    """
    forms = (
        form
        for form in find_forms(text, language)
        if form.kind != "symbol" or text[form.start] not in orthography.symbols
    )
    found: list[tuple[int, int, SlotKind]] = [
        *(
            form
            for form in forms
            if form.kind != "identifier" or not _is_prose(text[form.start : form.end], orthography)
        ),
        *((start, end, "foreign") for start, end in _foreign(text, orthography)),
    ]
    in_words = {at for start, end in orthography.odd_words(text) for at in range(start, end)}
    found = [place for place in found if not in_words.issuperset(range(place[0], place[1]))]
    names = [*find_unknown_names(text, orthography, language), *_unfamiliar_persons(text, orthography, language)]
    names += find_unreadable_words(text, can_read, language) if can_read else ()
    found += ((start, end, "name") for start, end in names)
    slots: list[Slot] = []
    for start, end, kind in sorted(found, key=lambda place: (place[0], -place[1])):
        last = slots[-1] if slots else None
        if last and start < last.end:
            if end > last.end and kind != "name":  # Its tail must be kept too.
                slots[-1] = last._replace(end=end, fill=text[last.start : end])
        elif last and _belong_together(last, kind, text[last.end : start], text[start:end], orthography):
            slots[-1] = last._replace(end=end, fill=text[last.start : end])
        else:
            slots.append(Slot(start, end, kind, text[start:end]))
    return slots


def slots_for(content: Content, bundle: Bundle, languages: LanguagePair, doubted: Sequence[Range] = ()) -> list[Slot]:
    """The slots of a sentence for this model. Whatever was `doubted` in an earlier try gets one too."""
    text, orthography, is_published = content.text, bundle.source_orthography, bundle.settings.is_published
    slots = find_slots(text, orthography, languages.source, bundle.vocabulary.can_read if is_published else None)
    if content.codes:
        slots = [slot._replace(kind="emoji") if is_emoji(content.spelt(slot[:2])) else slot for slot in slots]
        slots = [_less_footnote(slot, content) for slot in slots]
    for term in content.terms:  # The model is to read it.
        slots = [slot for slot in slots if slot.end <= term.start or term.end <= slot.start or slot.kind == "code"]
    more = list(_times(text, languages)) if any(slot.kind == "number" for slot in slots) else []
    more += _values(text, languages, doubted, is_published)
    more += _dates(text, languages, doubted, bundle.settings.teach)
    if not is_published:
        more += _measures(text, slots, orthography, languages)
        more += (title for slot in slots if (title := _with_title(slot, text, orthography, languages)))
    if shares_script(languages):
        persons = find_persons(text, languages.source) if doubted else ()
        more += (
            Slot(*person[:2], "name", text[person.start : person.end]) for person in persons if person[:2] in doubted
        )
    terms = [Slot(term.start, term.end, "term", term.translation) for term in content.terms if term[:2] in doubted]
    in_terms = {at for term in content.terms for at in range(term.start, term.end)}
    for slot in [*(slot for slot in more if in_terms.isdisjoint(range(slot.start, slot.end))), *terms]:
        inside = [other for other in slots if other.start < slot.end and slot.start < other.end]
        if all(slot.start <= other.start and other.end <= slot.end and other.kind != "code" for other in inside):
            slots = sorted({*slots} - {*inside} | {slot})
    return slots


def mask(text: str, slots: Iterable[Slot], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]`, with the first marker in the place of its first slot, and so on."""
    parts = []
    for number, slot in enumerate(slots):
        parts += [text[start : slot.start], marker(number)]
        start = slot.end
    return "".join(parts) + text[start:end]


def _unfamiliar_persons(text: str, orthography: Orthography, language: Language) -> Iterator[Range]:
    """A name that the model knows as one is left to it at first, since it may also know the person's gender."""
    for start, end, is_sure in () if orthography.knows_names else find_persons(text, language):
        if is_sure and not all(word == orthography.forms.get(word.lower()) for word in text[start:end].split()):
            yield start, end
    if not orthography.knows_names and language.name_cues:  # Wanda is no form of wand, nor Pressley of press.
        for word in _UNINFLECTED.finditer(text):
            if not orthography.knows(word[0]) and acts_as_a_person(text, word.start(), language):
                yield word.span()


def _times(text: str, languages: LanguagePair) -> Iterator[Slot]:
    """A time takes in its am or pm, and is written by the target language's clock."""
    for number in find_numbers(text, languages.source):
        if number.is_half_day:
            is_last = text[number.after - 1] == "." and regex.match(
                r"""["')”]*(?:\s*$|\s+\p{Lu})""", text, pos=number.after
            )
            end = number.after - bool(is_last)  # Its dot is the full stop too.
            keeps_form = cldr.has_half_days(languages.target)
            yield Slot(number.start, end, "number", text[number.start : end] if keeps_form else as_24_hours(number))


def _values(text: str, languages: LanguagePair, doubted: Sequence[Range], is_published: bool) -> Iterator[Slot]:
    """A number with a multiplying word is written out in digits, if the model has got it wrong or surely would.

    A small model that sees a slot for the 3 of 3万 cannot make 30 thousand of it.
    """
    may_be_needed = doubted or not (is_published or text.isascii())
    for number in find_numbers(text, languages.source) if may_be_needed and cldr.separators(languages.target) else ():
        word = text[number.end : number.after].strip() or text[number.start]
        is_foreign = regex.match(f"[{CLINGING}]", word) and word[0] not in cldr.scales(languages.target)
        is_needed = _touches(number.range, doubted) or (is_foreign and not is_published)
        is_whole = len(number.values) == 1 and number.values[0] == int(number.values[0])
        if word[0].isalpha() and is_needed and is_whole and not number.is_half_day:
            yield Slot(*number.range, "number", cldr.grouped(str(int(number.values[0])), languages.target))


def _dates(text: str, languages: LanguagePair, doubted: Sequence[Range], is_taught: bool) -> Iterator[Slot]:
    """A model that sees a slot for each number would take the year in "May 1979" for a day, so a date is one thing."""
    if not (is_taught or doubted):
        return
    for date in *find_dates(text, languages.source), *find_numbered_dates(text):
        written, is_doubted = text[date.start : date.end], _touches(date[:2], doubted)
        if (is_taught or is_doubted) and (fill := date.written(languages.target)):
            if date.day or is_doubted or cldr.numbers_its_months(languages.source):
                is_alone = written[0].isupper() and written == text.strip()
                fill = upper(fill, languages.target) if written.isupper() else capitalise(fill) if is_alone else fill
                yield Slot(date.start, date.end, "date", fill)
            else:
                yield Slot(date.start, date.end, "words", date.written(languages.source) or written)


def _measures(text: str, slots: Sequence[Slot], orthography: Orthography, languages: LanguagePair) -> Iterator[Slot]:
    """A number with what a small model would garble after it: the mg of 5 mg, the nd of 2nd, a unit that it lacks."""
    for slot in slots:
        if slot.kind != "number" or not slot.fill[-1].isdigit():
            continue
        endings = languages.target.ordinal_endings
        if endings and slot.fill.isdecimal() and (ending := regex.match(r"(?:st|nd|rd|th)\b", text, pos=slot.end)):
            yield Slot(slot.start, ending.end(), "identifier", slot.fill + endings[slot.fill != "1"])
        elif word := regex.match(
            r"[ \u00a0\u202f](\p{L}[\p{L}²³]*(?:/\p{L}{1,3})?|°[CF])(?![\w'’/-])", text, pos=slot.end
        ):
            yield from _unit_slot(slot, word, orthography, languages)


def _unit_slot(
    number: Slot, word: regex.Match[str], orthography: Orthography, languages: LanguagePair
) -> Iterator[Slot]:
    if len(word[1]) > 3 and orthography.knows(word[1]):
        return
    long, short = (cldr.unit_names(languages.source, length) for length in ("long", "short"))
    unit = next((unit for unit, names in long.items() if word[1] in names), None)
    if unit and (names := cldr.unit_names(languages.target, "long").get(unit)):
        if not orthography.knows(word[1]):
            yield Slot(word.start(1), word.end(1), "name", names[0 if number.fill == "1" else -1])
    elif not regex.fullmatch(languages.source.function_words or "(?!)", word[1], regex.IGNORECASE) and word[1] != "A":
        symbols = {name.replace("μ", "µ") for names in short.values() for name in names}.union(_SYMBOLS)
        if word[1].replace("μ", "µ") in symbols or word[1].partition("/")[0] in symbols:
            yield number._replace(end=word.end(), fill=word.string[number.start : word.end()])


def _with_title(name: Slot, text: str, orthography: Orthography, languages: LanguagePair) -> Slot | None:
    """A name with its title. A small model has seldom seen one, and turns a Mrs into a Mr."""
    forms = languages.target.title_forms
    if name.kind != "name" or not (forms and languages.source.abbreviations):
        return None
    title = regex.match(rf"(?r)\b({languages.source.abbreviations})\.? ", text, endpos=name.start)
    if not title or (title[1] == "Mr" and "Mr" in orthography.words[:COMMON]):  # It has forms: Herr, Herrn.
        return None
    return Slot(title.start(), name.end, "name", (f"{forms[title[1]]} " if title[1] in forms else title[0]) + name.fill)


def _less_footnote(slot: Slot, content: Content) -> Slot:
    """Without its tags, cats<sup>1</sup> looks like an identifier. Only the number is to be hidden."""
    digits = regex.fullmatch(r"\p{L}\p{Ll}{2,}(\d{1,3})", slot.fill) if slot.kind == "identifier" else None
    if digits and any(at == slot.start + digits.start(1) for at, _ in content.codes):
        return Slot(slot.start + digits.start(1), slot.end, "symbol", digits[1])
    return slot


def _touches(place: Range, others: Sequence[Range]) -> bool:
    return any(start < place[1] and place[0] < end for start, end in others)


def _is_prose(identifier: str, orthography: Orthography) -> bool:
    """Whether it only looks like one, as mid-1990s and under-21 do. Their numbers are found by themselves."""
    parts = orthography.knows_names and _WORDS_AND_NUMBERS.fullmatch(identifier)
    return bool(
        parts and all(orthography.usual(word).islower() and orthography.knows(word) for word in parts.captures(1))
    )


def _belong_together(first: Slot, kind: SlotKind, gap: str, second: str, orthography: Orthography) -> bool:
    if "symbol" in (first.kind, kind) and first.kind != kind:
        return False
    if orthography.knows_names and gap and first.kind == "number" and not regex.match(r"\d{3}\b", second):
        return False  # "In 2010 25 came" has two numbers, which a model that sees them will part.
    if first.kind == kind == "code" and gap in (".", ":", "_", "@", "="):
        return True  # %s.%s is one name.
    return not gap or (first.kind == kind and kind not in ("code", "identifier") and gap in " -\u00a0\u202f")


def _foreign(text: str, orthography: Orthography) -> Iterator[Range]:
    """Runs of letters in a script that the model never saw."""
    if text.isascii() and "LATIN" in orthography.scripts:
        return
    for word in regex.finditer(r"\p{L}[\p{L}\p{M}\u200c\u200d]*", text):
        start = word.start()
        for foreign, run in groupby(regex.findall(r"\X", word[0]), lambda letter: _is_foreign(letter[0], orthography)):
            letters = "".join(run)
            if foreign:
                yield start, start + len(letters)
            start += len(letters)


def _is_foreign(letter: str, orthography: Orthography) -> bool:
    return script(letter) not in (*orthography.scripts, "MODIFIER", "IDEOGRAPHIC")
