"""Where the sentences of a text are. Whatever lies between them is copied to the translation as it stands."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex
import sentencex

from dragoman.content import MARKER, Range
from dragoman.languages import language_of, primary
from dragoman.text.patterns import Form

LINE = regex.compile(r"[^\n\r\t\v\f\x1c-\x1e\x85\u2028\u2029]+")
QUOTES = '"“”„«»「」'
NOTE_MARK = regex.compile("[⁰¹²³⁴-⁹]+")

_ENCLOSING = regex.compile(rf"[{QUOTES}()\[\]]")
_OPENER, _CLOSER = regex.compile(rf"(?r)(?:[{QUOTES}(\[]|« )"), regex.compile(rf"[{QUOTES})\]]| »")
_IN_SINGLE_QUOTES = regex.compile(r"(?<!\w)['‘](?=\w)([^\n]{1,1000}?[.,!?])['’](?!\w)")
_ELLIPSIS = regex.compile(r"\.{3,}|…")
_PAUSE = regex.compile(r"[;:—–|*•()\[\]«»「」\p{Sentence_Terminal}]")
_LEAD = regex.compile(r"(?:(?:\d{1,3}[.)]|[a-z]\))\s|[^\p{L}\p{N}¿¡])*+")  # bullets, dashes, list numbers
_TRAIL = regex.compile(r"(?r)[^\p{L}\p{M}\p{N}\p{Sentence_Terminal}]*+")
INNER_STOP = regex.compile(r"\p{Sentence_Terminal}\P{L}*+\p{L}")


class Splitter:
    """Finds the sentences of one text, and never cuts one of its `forms`."""

    def __init__(
        self, text: str, forms: Iterable[Form], language: str, breaks: Iterable[int] = (), whole: bool = False
    ) -> None:
        """`breaks` are the offsets of spaces that are known to end a sentence.

        With `whole`, reported speech stays in one piece with its "he said", for a model that has seen much of it.
        """
        self._text, self._whole, self._language = text, whole, language_of(language)
        # The outline is the text as the splitter should see it, character for character.
        outline = list(MARKER.sub("X", text))
        for offset in breaks:
            outline[offset] = "\n"
        for form in forms:
            outline[form.start : form.end] = self._outline_of(form)
        for code in MARKER.finditer(text):
            if text.startswith(".", code.end()) and outline[code.start()] == "X":
                outline[code.start()] = "ö"  # sentencex would take a letter of ASCII for an initial.
        plain = _IN_SINGLE_QUOTES.sub(r'"\1"', "".join(outline))
        if abbreviations := self._language.abbreviations:
            plain = regex.sub(rf"\.(?<=\b(?:{abbreviations})\.)(?= \p{{Lu}})", "X", plain)
        if before_numbers := self._language.before_numbers:
            plain = regex.sub(rf"\.(?<=\b(?:{before_numbers})\.)(?= \p{{Lu}}\p{{Ll}})", "!", plain)
        self._outline = _ELLIPSIS.sub(lambda dots: "\n" * len(dots[0]), plain)

    def sentences(self) -> Iterator[Range]:
        """Their ranges, in order, less bullets and the quotation marks around a whole sentence."""
        part = self._with_quotes if self._whole else self._outside_quotes
        for line in LINE.finditer(self._outline):
            text = _ENCLOSING.sub(" ", line[0])  # sentencex would not split inside quotation marks or brackets
            position = 0
            for sentence in (
                sentencex.segment(primary(self._language.code), text) if INNER_STOP.search(text) else [text]
            ):
                start = text.index(sentence.strip(), position)
                position = start + len(sentence.strip())
                yield from part(line.start() + start, line.start() + position)

    def trim(self, start: int, end: int) -> Range:
        """The range, less the signs at its ends that are no part of a sentence."""
        start = _LEAD.match(self._outline, start, end).end()
        return start, _TRAIL.match(self._outline, start, end).start()

    def _outline_of(self, form: Form) -> str:
        """An address is one word, whatever dots it has. An emoji is no word, and an unknown dash is a full break."""
        written, after = self._text[form.start : form.end], self._text[form.end : form.end + 3].lstrip()
        if form.kind == "symbol" and _PAUSE.search(written):
            return "\n" * len(written)
        if NOTE_MARK.fullmatch(written) and self._text[form.start - 1 : form.start] in (".", "!", "?"):
            return " " * len(written)
        if form.kind in ("emoji", "symbol"):
            return ("\n" if form.kind == "emoji" and after[:1].isupper() else " ") * len(written)
        if written.isdecimal():  # It may be a list's number, or a German date's.
            return written
        may_stop = written.endswith(".") and written != "." and not (self._whole and form.kind == "number")
        return "X" * (len(written) - 1) + ("." if may_stop else "X")

    def _outside_quotes(self, start: int, end: int) -> Iterator[Range]:
        """A sentence keeps the quotations and brackets that lie wholly inside it, and is cut at any others."""
        start, end = self.trim(start, end)
        marks = [mark.start() for mark in _ENCLOSING.finditer(self._outline, start, end)]
        opens_inside = marks and (self._outline[marks[0]] in "([「" or self._outline[marks[0] - 1].isspace())
        edges = [start - 1, *([] if opens_inside and len(marks) % 2 == 0 else marks), end]
        for before, after in pairwise(edges):
            first, last = self.trim(before + 1, after)
            if first < last:
                yield first, last

    def _with_quotes(self, start: int, end: int) -> Iterator[Range]:
        """A sentence keeps the marks at its ends that pair with one inside it. Those around it all stay outside."""
        limit, (start, end) = start, self.trim(start, end)
        unclosed = 0
        for mark in _ENCLOSING.finditer(self._outline, start, end):
            before, after = self._outline[mark.start() - 1], self._outline[mark.end() : mark.end() + 1]
            if mark[0] in "([「„" or (mark[0] not in ")]」" and not before.isalnum() and after.isalnum()):
                unclosed += 1
            elif unclosed:
                unclosed -= 1
            elif opener := _OPENER.match(self._outline, max(limit - 2, 0), start):
                start = opener.start()
        while unclosed and (closer := _CLOSER.match(self._outline, end)):
            end, unclosed = closer.end(), unclosed - 1
        if start < end:
            yield start, end


def with_sentences(source: str, target: str, languages: tuple[str, str]) -> list[tuple[str, str]]:
    """A text with its translation, and then their sentences in pairs, if they have equally many."""
    before, after = (
        [text[start:end] for start, end in Splitter(text, (), language, whole=True).sentences()]
        for text, language in zip((source, target), languages, strict=True)
    )
    return [(source, target), *(zip(before, after, strict=True) if 1 < len(before) == len(after) else ())]
