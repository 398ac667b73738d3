"""A sentence as the model reads it, with a stand-in for each slot, and how those are found again in what it writes.

A model that was taught slots is shown their tokens. Any other is shown the text itself where it can copy that, since a
number or a name shapes the words around it. For the rest, a published model gets short names that it copies reliably.

Those are X1, X2 and so on: t5-small copied them in all of 30 model-written interface messages, and a bare %s in 23.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

import regex

from dragoman.backends.seq2seq.slots import MOST_SLOTS, TAUGHT_SLOTS, Slot, mask, slots_for
from dragoman.backends.seq2seq.style import straighten_all, to_plain
from dragoman.bundle import Bundle
from dragoman.content import MARKER, Content, Issue, Problem, Range, marker
from dragoman.languages import Language, LanguagePair, cldr
from dragoman.text.inflection import with_elision
from dragoman.text.sentences import NOTE_MARK
from dragoman.text.words import CLINGING, capitalise, stem

STRAY_SLOT = Problem("stray-slot", "the model left a gap for something that the source lacks")
LOST_SLOT = Problem("lost-slot", "the model lost or repeated {0!r}")

NAMES = "Zorik", "Belmar", "Kandor", "Tavik", "Morvan", "Darko"  # for a model that has just lost an X1
PROXY_MONTH = 10  # Its name is long, and no other word, in most languages.

_LETTER = rf"[^\W{CLINGING}]"
_WORDY = regex.compile(rf"{_LETTER}|[\p{{Co}}/@]")
_WORDLIKE = r"(?=.{1,24}$)[\p{L}\d]+(?:[-.][\p{L}\d]+)?"  # G20, iPhone, example.org
_COUNT = r"%(?:\(\w+\)|\d+\$)?\d*l*[diu]|#|\W+(?i:n|\w*(?:count|num|number|total)\b)\W+"  # %d, {count}
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}{3,}\b")
_UNACCENTED = str.maketrans("øØłŁđĐðıæÆœŒ", "oOlLdDdiaAoO")


class StandIn(NamedTuple):
    """What the model reads in the place of a slot."""

    shown: str
    pattern: str  # that finds it in a translation


class ModelInput:
    """One sentence, made ready for one model. `doubted` has each range once for each try that got it wrong."""

    def __init__(
        self, content: Content, bundle: Bundle, languages: LanguagePair, is_taught: bool, doubted: Sequence[Range] = ()
    ) -> None:
        self.content, self._bundle, self._languages, self._is_taught = content, bundle, languages, is_taught
        found = slots_for(content, bundle, languages, doubted)
        tries = {slot: sum(start < slot.end and slot.start < end for start, end in doubted) for slot in found}
        # What the model is to word itself needs no slot. It is put back only once the letter case has been taken off.
        unhidden = {slot: text for slot in found if (text := self._left_to_the_model(slot, tries[slot]))}
        self.slots = [slot for slot in found if slot not in unhidden]
        excess = max(len(self.slots) - (len(TAUGHT_SLOTS) if is_taught else MOST_SLOTS), 0)
        without_codes = [slot for slot in reversed(self.slots) if not MARKER.search(slot.fill)]
        for slot in without_codes[:excess]:
            unhidden[self.slots.pop(self.slots.index(slot))] = content.text[slot.start : slot.end]
        numbers = {slot: number for number, slot in enumerate([*self.slots, *unhidden])}
        renumbered = {ord(marker(at)): marker(numbers[slot]) for at, slot in enumerate(found)}
        masked = mask(content.text, found).translate(renumbered)
        words = {ord(marker(numbers[slot])): text for slot, text in unhidden.items()}
        self.masked = masked.translate(words)
        """The sentence with a marker for each of `slots`."""
        plain, self.style = to_plain(masked, bundle.source_orthography, is_taught)
        self._plain = self._in_familiar_words(plain).translate(words)
        self.stand_ins = list(self._stand_ins(tries))
        self.text = self._show(self._plain)
        """What the model reads."""

    def shown_in(self, translation: str, whole: bool = True) -> str:
        """A translation that the model did not write, or the opening of one, as it would have written it."""
        places: dict[Range, int] = {}
        for number, slot in sorted(enumerate(self.slots), key=lambda entry: -len(entry[1].fill)):
            spelt = regex.escape(slot.fill, literal_spaces=True)
            spelt = regex.sub(r"(?<=\d)(?:,|\\\.)(?=\d)", r"[.,\\s]", spelt)  # It may have other separators.
            found = (match.span() for match in regex.finditer(_standing_alone(slot.fill, spelt), translation))
            free = (place for place in found if not any(start < place[1] and place[0] < end for start, end in places))
            places |= dict.fromkeys(islice(free, 1), number)
        for (start, end), number in sorted(places.items(), reverse=True):
            translation = translation[:start] + marker(number) + translation[end:]
        plain, _ = to_plain(straighten_all(translation), self._bundle.target_orthography, self._is_taught)
        plain = plain if whole else plain.removesuffix(self._bundle.target_orthography.full_stop)
        month = self._proxy_month(self._languages.target)
        dates = {
            ord(marker(n)): f"{marker(n)} {month}"
            for n, s in enumerate(self.stand_ins)
            if self._is_taught and len(s.shown) > 1
        }
        return plain.translate(dates) if self._is_taught else self._show(plain)

    def restore(self, output: str) -> tuple[Content, list[Issue]]:
        """What the model wrote, in the source's style and with its slots filled, and an issue for each lost one."""
        output = self._with_markers(output)
        if not self._plain.startswith("-"):  # A model that has read subtitles may open with their dash.
            output = output.lstrip("- ")
        orthography, target = self._bundle.target_orthography, self._languages.target
        # The model did not see the first word's capital, or may have taken it for a noun's.
        is_unmarked = self._plain[:1].islower() or (self._languages.source.capital_nouns and output[:2].islower())
        if is_unmarked and self.masked[:1].isupper() and orthography.opens_with_capital:
            output = capitalise(output, target)
        output = self.style.apply(output, self._bundle, target)
        lost = [slot for number, slot in enumerate(self.slots) if output.count(marker(number)) != 1]
        issues = [
            LOST_SLOT.at(slot[:2], self.content.spelt(slot[:2])) for slot in lost if not MARKER.fullmatch(slot.fill)
        ]
        if any(ord(found) - ord(marker(0)) >= len(self.slots) for found in MARKER.findall(output)):
            issues.append(STRAY_SLOT.at((0, len(self.content.text))))
        return self.filled(output), issues

    def filled(self, masked: str) -> Content:
        """A translation that has the markers of `slots`, with their fills."""
        if not MARKER.search(masked):
            return Content(masked)
        words = self.content.words
        for number, slot in enumerate(self.slots):
            sound = MARKER.sub(lambda code: words[code[0]].spelling or "{", slot.fill)
            masked = with_elision(masked, marker(number), sound, self._languages.target)
        fills = {marker(number): slot.fill for number, slot in enumerate(self.slots)}
        known = regex.sub(r" ?(\p{Co})", lambda found: found[0] * (found[1] in fills), masked)
        return self.content.with_text(self._spaced(known).translate(str.maketrans(fills)))

    def _left_to_the_model(self, slot: Slot, tries: int) -> str:
        """The words that the model is to read there and translate as it likes, if it is to. The checks judge that."""
        written = self.content.text[slot.start : slot.end]
        if slot.kind == "words":
            return slot.fill
        if slot.kind == "number" and self._bundle.settings.is_published and self._bundle.vocabulary.can_copy(written):
            return written if not tries else slot.fill if tries == 1 and slot.fill != written else ""
        return ""

    def _stand_ins(self, tries: dict[Slot, int]) -> Iterator[StandIn]:
        taken = self.content.text

        def unused(candidates: Iterator[str]) -> Iterator[str]:
            return (candidate for candidate in candidates if candidate not in taken)

        codes, quantities = unused(f"X{n}" for n in count(1)), unused(str(n) for n in count(47, 11))
        names = chain(unused(iter(NAMES)), codes)
        for number, slot in enumerate(self.slots):
            spelt = self.content.spelt(slot[:2]) if MARKER.search(slot.fill) else slot.fill
            itself = self._as_itself(slot, spelt)
            if self._is_taught:
                yield self._taught(slot, marker(number), tries[slot])
            elif itself is not None and not (tries[slot] and self._bundle.settings.is_published):
                yield StandIn(itself, _standing_alone(itself, regex.escape(itself)))
            else:
                is_number = regex.fullmatch(r"(?![%{])[^\p{L}]*[0-9].{0,6}", spelt) and spelt != "1"
                counts = (slot.kind in ("number", "code") and is_number) or regex.fullmatch(_COUNT, spelt)
                tries_as_itself = (itself is not None) + (spelt != self.content.spelt(slot[:2]))
                is_quantity = counts and tries[slot] <= tries_as_itself
                shown = next(quantities if is_quantity else names if tries[slot] or slot.kind == "name" else codes)
                yield self._set_apart(shown, slot, marker(number))

    def _taught(self, slot: Slot, token: str, tries: int) -> StandIn:
        """A date is a slot beside a month that the model knows well: it then writes what goes with a date."""
        source, target = map(self._proxy_month, self._languages)
        if slot.kind != "date" or tries or not (source and target and self._bundle.source_orthography.knows(source)):
            return StandIn(token, token)
        month = rf"(?i:{regex.escape(stem(target))}\p{{L}}*)"
        return StandIn(f"{source} {token}", rf"{token}(?:\.|er|º|-?\w)? (?:de )?{month}|{month}\.? ?{token}")

    def _as_itself(self, slot: Slot, spelt: str) -> str | None:
        """The text itself, as far as the model can spell it, or None if it needs a stand-in from the start."""
        if not self._bundle.settings.is_published:
            return spelt  # A small model copies no stand-in either.
        text = regex.sub(r"\p{L}", self._readable, spelt) if slot.kind == "name" else spelt
        if text != spelt and text.islower():
            return None  # año is not ano.
        is_plain = slot.kind in ("number", "name") or (
            slot.kind in ("code", "identifier") and regex.fullmatch(rf"{_WORDLIKE}|[\d.,:]+", text)
        )
        return text if is_plain and self._bundle.vocabulary.can_copy(text) else None

    def _set_apart(self, shown: str, slot: Slot, token: str) -> StandIn:
        """With a space where a letter touches it, and with brackets round an emoji, which is not the subject."""
        before, _, after = self.masked.partition(token)
        is_ending = slot.kind == "number" and shown.isdigit()  # The th of 4th is to be translated with it.
        left, right = (
            " " * bool(_WORDY.match(sign) and sign != "/" and not is_ending) for sign in (before[-1:], after[:1])
        )
        core = rf"(?<![\d.,]){shown}(?![.,]?\d)" if is_ending else _standing_alone(shown, shown)
        if slot.kind == "emoji":
            shown, core = f"({shown})", rf"(?:\( ?{core} ?\)|{core})"
        return StandIn(left + shown + right, f"{' ?' * len(left)}{core}{' ?' * len(right)}")

    def _show(self, masked: str) -> str:
        text = masked.translate({ord(marker(number)): found.shown for number, found in enumerate(self.stand_ins)})
        needs_plainer_letters = self._bundle.settings.is_published and not text.isascii()
        return str(regex.sub(r"\p{L}", self._readable, text)) if needs_plainer_letters else text

    def _with_markers(self, output: str) -> str:
        """The output with each slot's marker for its stand-in. One that the model wrote too often leaves as many."""
        order = sorted(enumerate(self.stand_ins), key=lambda entry: -len(entry[1].shown))
        if self._is_taught:
            for number, (shown, pattern) in order:
                if len(shown) > 1:
                    output, found = regex.subn(pattern, marker(number), output, count=1)
                    output = output if found else output.replace(marker(number), "")
            return output
        output = MARKER.sub("", output)
        for number, stand_in in order:
            output = regex.sub(stand_in.pattern, marker(number), output, count=1)
        for number, stand_in in order:
            is_made_up = self.slots[number].kind != "name" or stand_in.shown in NAMES
            if is_made_up and stand_in.shown.strip() not in self.content.text:
                output = regex.sub(stand_in.pattern, marker(number), output)
        return output

    def _spaced(self, output: str) -> str:
        """A space where the model ran a slot into a word, as the source did not.

        There is none before a note's mark, nor between two slots that touch in the source, as in <{name}>.
        """

        def spaced(found: regex.Match[str]) -> str:
            at, was = found.start(1), self.masked.find(found[1])
            touched = bool(was and _WORDY.match(self.masked, was - 1))
            slot = self.slots[ord(found[1]) - ord(marker(0))]
            neighbour = self.masked[was - 1 : was]
            if NOTE_MARK.fullmatch(slot.fill) and neighbour.strip():
                return str(found[1])
            is_joined = MARKER.match(neighbour) and output.endswith(neighbour, 0, found.start())
            before = self._is_taught and at and _WORDY.match(output, at - 1) and not touched
            after = self._is_taught and _WORDY.match(output, at + 1) and not MARKER.match(output, at + 1)
            own = found[1] if is_joined else found[0]
            return f"{' ' if before else ''}{own}{' ' if after and not _WORDY.match(self.masked, was + 1) else ''}"

        return str(regex.sub(r" ?(\p{Co})", spaced, output)) if self.slots else output

    def _in_familiar_words(self, plain: str) -> str:
        """A small model has a token for save, but would read Save as S and ave. And it never saw "Dear Anna,"."""
        if self._bundle.settings.is_published:
            return plain
        orthography, tokenizer = self._bundle.source_orthography, self._bundle.vocabulary.source

        def familiar(word: regex.Match[str]) -> str:
            lower = word[0].lower()
            if orthography.capital_nouns or orthography.usual(lower) != lower or not orthography.knows(lower, True):
                return str(word[0])
            as_written, in_lower_case = tokenizer.encode([word[0], lower])
            return str(lower if len(in_lower_case) < len(as_written) else word[0])

        for greeting, plainer in self._languages.source.plain_greetings.items():
            is_salutation = plain.startswith(greeting) and regex.fullmatch(
                r"\w+ (?:\p{L}+\.? )?(?:\p{Co}|\p{Lu}\w+)(?: \w+ \p{Co})?\W?", plain
            )
            if is_salutation and orthography.knows(plainer.strip(",")) and len(tokenizer.encode([greeting])[0]) > 1:
                return plainer + plain.removeprefix(greeting)
        return str(_CAPITALISED.sub(familiar, plain))

    def _readable(self, letter: regex.Match[str]) -> str:
        """Muñoz as Munoz, for a model without an ñ."""
        if (
            letter[0].isascii()
            or regex.match(f"[{CLINGING}]", letter[0])
            or self._bundle.vocabulary.can_read(letter[0])
        ):
            return str(letter[0])
        return unicodedata.normalize("NFD", letter[0])[0].translate(_UNACCENTED)

    @staticmethod
    def _proxy_month(language: Language) -> str:
        return "" if cldr.numbers_its_months(language) else "".join(cldr.months(language).get(PROXY_MONTH, ())[:1])


def _standing_alone(text: str, pattern: str) -> str:
    """The pattern for a text, but not inside a longer word or number. It may take an s, as a German genitive does."""
    before = rf"(?<!{_LETTER}|\d[.,](?=\d))" if _WORDY.match(text[:1]) and text[:1].isalnum() else ""
    after = r"(?![.,]?\d)" if text[-1:].isdigit() else rf"(?!(?!s\b){_LETTER})" if text[-1:].isalpha() else ""
    return f"{before}{pattern}{after}"
