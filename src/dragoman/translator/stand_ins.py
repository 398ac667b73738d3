"""What a model is shown in the place of a sentence's slots, and how those are found again in what it writes.

A model that was taught slots sees them. One that was not sees the spans themselves where it can copy them, since a
number or a name shapes the words around it. For the rest, a published model sees short names that it copies reliably.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, count

import regex

from dragoman.bundle import Bundle
from dragoman.languages import UNSPACED
from dragoman.text.facts import PROXY_MONTH, fact_finder
from dragoman.text.numbers import Number
from dragoman.text.spans import SLOTS, Span

NAMES = "Zorik", "Belmar", "Kandor", "Tavik", "Morvan", "Darko"  # for a model that has just lost an X1

_LETTER = rf"[^\W{UNSPACED}]"
_WORDLIKE = regex.compile(r"(?=.{1,24}$)[\p{L}\d]+(?:[-.][\p{L}\d]+)?")  # G20, iPhone, example.org
_COUNT = regex.compile(r"%(?:\(\w+\)|\d+\$)?\d*l*[diu]|\W+(?i:n|\w*(?:count|num|number|total)\b)\W+")  # %d, {count}
_UNACCENTED = str.maketrans("øØłŁđĐðıæÆœŒ", "oOlLdDdiaAoO")


class Slots:
    """For a model that copies the slots themselves."""

    def __init__(self, spans: Sequence[Span], bundle: Bundle, local_numbers: bool, lost: Sequence[int] = ()) -> None:
        """`lost` are the spans that the model failed to give back before, each as often as it did."""
        languages = bundle.direction[:2]
        self.numbers = {
            i: Number(s.fill, *languages) for i, s in enumerate(spans) if local_numbers and s.kind == "number"
        }
        self.fills = [self.numbers[i].localised() if i in self.numbers else span.fill for i, span in enumerate(spans)]
        # A fact is first left to the model, so that the words around it agree. Each has its wording and its forms.
        self.facts = {i: (span.wording, span.forms) for i, span in enumerate(spans) if span.forms and i not in lost}
        self._dates = {index for index in self.facts if spans[index].kind == "date"}
        self._finder, self._orthography = fact_finder(*languages), bundle.source_orthography

    def show(self, masked: str) -> str:
        """A date is a slot beside a month that the model knows well: it then writes what goes with a date."""
        hidden = [index for index in range(len(self.fills)) if index not in self.facts or index in self._dates]
        own = dict(zip(hidden, SLOTS, strict=False))  # It has only seen slots in order, from the first.
        self._indices = {ord(slot): SLOTS[-1] for slot in SLOTS} | {ord(s): SLOTS[i] for i, s in own.items()}
        for index in self._dates:
            if self._finder and self._orthography.knows(month := self._finder.proxy_month):
                self.facts[index] = f"{month} {own[index]}", self._finder.date_forms(SLOTS[index], PROXY_MONTH)
            else:
                self.facts.pop(index, None)
        shown = own | {index: wording for index, (wording, _) in self.facts.items()}
        return masked.translate({ord(SLOTS[index]): text for index, text in shown.items()})

    def hide(self, output: str) -> tuple[str, list[str]]:
        """The output with slots, and what is to fill them."""
        output, fills = self._hide_facts(output.translate(self._indices))
        return output, [self.fills[index] if index in self._dates else fill for index, fill in enumerate(fills)]

    def _hide_facts(self, output: str) -> tuple[str, list[str]]:
        """One that is in none of its right forms leaves no slot."""
        fills = list(self.fills)
        for index in sorted(self.facts, key=lambda index: index not in self._dates):
            if found := regex.search(self.facts[index][1], output):
                output = output[: found.start()] + SLOTS[index] + output[found.end() :]
                fills[index] = found[0].upper() if len(fills[index]) > 3 and fills[index].isupper() else found[0]
            else:
                output = output.replace(SLOTS[index], "")
        return output, fills


class StandIns(Slots):
    def __init__(
        self, masked: str, spans: Sequence[Span], bundle: Bundle, local_numbers: bool, lost: Sequence[int] = ()
    ) -> None:
        super().__init__(spans, bundle, local_numbers, lost)
        self._spans, self._vocabulary, self._is_published = spans, bundle.vocabulary, bundle.settings.is_published
        self._masked = masked
        taken = " ".join([masked, *(span.fill for span in spans)])

        def unused(candidates: Iterator[str]) -> Iterator[str]:
            return (candidate for candidate in candidates if candidate not in taken)

        codes, quantities = unused(f"X{n}" for n in count(1)), unused(str(n) for n in count(47, 11))
        names = chain(unused(iter(NAMES)), codes)
        self.shown: list[str] = []
        self._glued: dict[int, tuple[bool, bool]] = {}  # whether a letter touched the slot, on each side
        for index, span in enumerate(spans):
            itself = self._as_itself(span)
            if index in self.facts:
                itself = span.wording
            elif index in self.numbers and self.numbers[index].is_half_day and lost.count(index) == 1:
                itself, self.numbers[index] = self.fills[index], Number(self.fills[index], *bundle.direction[:2])
            elif itself is None or index in lost:
                self.numbers.pop(index, None)
                is_quantity = (span.kind == "number" and span.fill.isascii()) or _COUNT.fullmatch(span.fill)
                is_quantity = is_quantity and lost.count(index) <= (itself is not None) and span.fill != "1"
                itself = next(quantities if is_quantity else names if index in lost or span.kind == "name" else codes)
                if not (is_quantity and span.kind == "number"):  # The th of 4th is to be translated with it.
                    before, _, after = masked.partition(SLOTS[index])
                    self._glued[index] = _is_wordy(before[-1:]), _is_wordy(after[:1])
            self.shown.append(itself)

    def show(self, masked: str) -> str:
        shown = {ord(slot): text for slot, text in zip(SLOTS, self.shown, strict=False)}
        for index, (before, after) in self._glued.items():
            # Read as a noun, an emoji would become the sentence's subject.
            text = f"({self.shown[index]})" if self._spans[index].kind == "emoji" else self.shown[index]
            shown[ord(SLOTS[index])] = " " * before + text + " " * after
        text = masked.translate(shown)
        return text if text.isascii() or not self._is_published else regex.sub(r"\p{L}", self._readable, text)

    def hide(self, output: str) -> tuple[str, list[str]]:
        """A span that the model wrote too often leaves as many slots."""
        output, fills = self._hide_facts(output)
        order = sorted(
            (index for index in range(len(self.shown)) if index not in self.facts),
            key=lambda index: -len(self.shown[index]),
        )
        for index in order:
            if number := self.numbers.get(index):
                if found := number.find(output):
                    output, fills[index] = output[: found[0]] + SLOTS[index] + output[found[1] :], found[2]
            else:
                output = regex.sub(self._pattern(index), SLOTS[index], output, count=1)
        for index in order:
            is_bare_name = self._spans[index].kind == "name" and index not in self._glued  # Munoz may stand twice.
            if index not in self.numbers and not is_bare_name:
                output = regex.sub(self._pattern(index), SLOTS[index], output)
        return output, fills

    def _as_itself(self, span: Span) -> str | None:
        """None if it needs a stand-in from the start."""
        if not self._is_published:
            return span.fill  # A small model copies no stand-in either.
        text = regex.sub(r"\p{L}", self._readable, span.fill) if span.kind == "name" else span.fill
        if text != span.fill and text.islower():
            return None  # año is not ano.
        is_plain = span.kind in ("number", "name", "term") or (span.kind == "code" and _WORDLIKE.fullmatch(text))
        return text if is_plain and self._vocabulary.can_copy(text) else None

    def _pattern(self, index: int) -> str:
        shown, kind = self.shown[index], self._spans[index].kind
        before, after = self._glued.get(index, (False, False))
        if shown[-1].isdigit() and index not in self._glued:  # It may take an ending where it had one, but no digits.
            ending = "" if _is_wordy(self._masked.partition(SLOTS[index])[2][:1]) else f"|{_LETTER}"
            return rf"(?<!{_LETTER}|\d[.,]){regex.escape(shown)}(?![.,]?\d{ending})"
        core = rf"(?<!{_LETTER}){regex.escape(shown)}(?!(?!s\b){_LETTER})"  # It may be a German genitive.
        if kind == "emoji" and index in self._glued:
            core = rf"(?:\( ?{core} ?\)|{core})"
        return rf"{' ?' * before}{core}{' ?' * after}"

    def _readable(self, letter: regex.Match[str]) -> str:
        """Muñoz as Munoz, for a model without an ñ."""
        if letter[0].isascii() or self._vocabulary.can_read(letter[0]):
            return str(letter[0])
        return unicodedata.normalize("NFD", letter[0])[0].translate(_UNACCENTED)


def _is_wordy(character: str) -> bool:
    return bool(regex.match(rf"{_LETTER}|[{SLOTS}]", character))
