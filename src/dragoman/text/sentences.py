"""Where the sentences of a text are. Whatever lies between them is copied to the translation as it stands."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from dragoman.languages import primary
from dragoman.text.spans import Span
from dragoman.text.words import LETTERS, Range

LINE = regex.compile(r"[^\n\r\t\v\f\x1c-\x1e\x85\u2028\u2029]+")
QUOTES = '"“”„«»「」'
NOTE_MARK = regex.compile("[⁰¹²³⁴-⁹]+")

_ENCLOSING = regex.compile(rf"[{QUOTES}()\[\]]")
_OPENER, _CLOSER = regex.compile(rf"(?r)(?:[{QUOTES}(\[]|« )"), regex.compile(rf"[{QUOTES})\]]| »")
_IN_SINGLE_QUOTES = regex.compile(r"(?<!\w)['‘](?=\w)([^\n]{1,1000}?[.,!?])['’](?!\w)")
_TITLE = regex.compile(r"(?<=\b(?:Mrs?|Ms|Mx|Dr|Prof|MM?|Sra?))\.(?= \p{Lu})")
_ELLIPSIS = regex.compile(r"\.{3,}|…")
_PAUSE = regex.compile(r"[;:—–|*•()\[\]«»「」\p{Sentence_Terminal}]")
_LEAD = regex.compile(r"(?:(?:\d{1,3}[.)]|[a-z]\))\s|[^\p{L}\p{N}¿¡])*+")  # bullets, dashes, list numbers
_TRAIL = regex.compile(r"(?r)[^\p{L}\p{M}\p{N}\p{Sentence_Terminal}]*+")
_SEVERAL = regex.compile(r"\p{Sentence_Terminal}\P{L}*+\p{L}")
_CLAUSE_BOUNDARIES = [regex.compile(r"[.!?;:]\s|[。！？；：]|\s[-–—]+\s|—"), regex.compile(r",\s|[、，،]")]
_ANY_BOUNDARY = [*_CLAUSE_BOUNDARIES, regex.compile(r"\s"), regex.compile(r"\X")]

CUT_AT_CLAUSES = 0.6  # of the most that the model can take; its translations thin out well before that


class Splitter:
    """Finds the sentences of one text, whose protected spans it never cuts."""

    def __init__(
        self, text: str, spans: Sequence[Span], language: str, breaks: Iterable[int] = (), whole: bool = False
    ) -> None:
        """`breaks` are the offsets of spaces that are known to end a sentence.

        With `whole`, reported speech stays in one piece with its "he said", for a model that has seen much of it.
        """
        self.text, self.spans, self._whole = text, spans, whole
        self._language = primary(language)
        self._starts = [span.start for span in spans]
        # The outline is the text as the splitter should see it, character for character.
        outline = list(text)
        for offset in breaks:
            outline[offset] = "\n"
        for span in spans:
            outline[span.start : span.end] = self._stand_in(span)
        for dot in _TITLE.finditer(text):
            if outline[dot.start()] == ".":
                outline[dot.start()] = "X"
        self._outline = _ELLIPSIS.sub(
            lambda dots: "\n" * len(dots[0]), _IN_SINGLE_QUOTES.sub(r'"\1"', "".join(outline))
        )

    def sentences(self) -> Iterator[Range]:
        for line in LINE.finditer(self._outline):
            text = _ENCLOSING.sub(" ", line[0])  # sentencex would not split inside quotation marks or brackets
            position = 0
            for sentence in sentencex.segment(self._language, text) if _SEVERAL.search(text) else [text]:
                start = text.index(sentence.strip(), position)
                position = start + len(sentence.strip())
                part = self._with_quotes if self._whole else self._outside_quotes
                yield from part(line.start() + start, line.start() + position)

    def spans_in(self, start: int, end: int) -> Sequence[Span]:
        return self.spans[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def cut(self, start: int, end: int, load: Callable[[int, int], float]) -> Iterator[Range]:
        """The sentence in parts that the model can take, which are those with a `load` of at most one."""
        if not self._has_words(start, end):
            return
        weight = load(start, end)
        boundaries = _ANY_BOUNDARY if weight > 1 else _CLAUSE_BOUNDARIES if weight > CUT_AT_CLAUSES else []
        if not (places := self._places_to_cut(start, end, boundaries)):
            yield start, end
            return
        middle = min(places, key=lambda place: abs(2 * place - start - end))
        yield from self.cut(*self._trim(start, middle), load)
        yield from self.cut(*self._trim(middle, end), load)

    def _stand_in(self, span: Span) -> str:
        """An address is one word, whatever dots it has. An emoji is no word, and an unknown dash is a full break."""
        written, after = self.text[span.start : span.end], self.text[span.end : span.end + 3].lstrip()
        if span.kind == "memory" or (span.kind == "symbol" and _PAUSE.search(written)):
            return "\n" * len(written)
        if NOTE_MARK.fullmatch(written) and self.text[span.start - 1 : span.start] in (".", "!", "?"):
            return " " * len(written)
        if span.kind in ("emoji", "symbol"):
            return ("\n" if span.kind == "emoji" and after[:1].isupper() else " ") * len(written)
        if written.isdecimal():  # It may be a list's number, or a German date's.
            return written
        may_stop = written.endswith(".") and written != "." and not (self._whole and span.kind == "number")
        return "X" * (len(written) - 1) + ("." if may_stop else "X")

    def _outside_quotes(self, start: int, end: int) -> Iterator[Range]:
        """A sentence keeps the quotations and brackets that lie wholly inside it, and is cut at any others."""
        start, end = self._trim(start, end)
        marks = [mark.start() for mark in _ENCLOSING.finditer(self._outline, start, end)]
        opens_inside = marks and (self._outline[marks[0]] in "([「" or self._outline[marks[0] - 1].isspace())
        edges = [start - 1, *([] if opens_inside and len(marks) % 2 == 0 else marks), end]
        for before, after in pairwise(edges):
            first, last = self._trim(before + 1, after)
            if first < last:
                yield first, last

    def _with_quotes(self, start: int, end: int) -> Iterator[Range]:
        """A sentence keeps the marks at its ends that pair with one inside it. Those around it all stay outside."""
        start, end = self._trim(start, end)
        unclosed = 0
        for mark in _ENCLOSING.finditer(self._outline, start, end):
            before, after = self._outline[mark.start() - 1], self._outline[mark.end() : mark.end() + 1]
            if mark[0] in "([「„" or (mark[0] not in ")]」" and not before.isalnum() and after.isalnum()):
                unclosed += 1
            elif unclosed:
                unclosed -= 1
            elif opener := _OPENER.match(self._outline, 0, start):
                start = opener.start()
        while unclosed and (closer := _CLOSER.match(self._outline, end)):
            end, unclosed = closer.end(), unclosed - 1
        if start < end:
            yield start, end

    def _has_words(self, start: int, end: int) -> bool:
        """Whether there is anything to translate: a letter outside the spans."""
        for span in self.spans_in(start, end):
            if LETTERS.search(self.text, start, span.start):
                return True
            start = span.end
        return bool(LETTERS.search(self.text, start, end))

    def _places_to_cut(self, start: int, end: int, boundaries: Sequence[regex.Pattern[str]]) -> list[int]:
        """Those of the best kind that are not near an end."""
        for margin in ((end - start) // 8, 0)[: 1 + (boundaries is _ANY_BOUNDARY)]:
            for boundary in boundaries:
                ends = (found.end() for found in boundary.finditer(self.text, start, end))
                if places := [at for at in ends if start + margin < at < end - margin and not self._in_span(at)]:
                    return places
        return []

    def _in_span(self, offset: int) -> bool:
        before = bisect_left(self._starts, offset)
        return before > 0 and offset < self.spans[before - 1].end

    def _trim(self, start: int, end: int) -> Range:
        start = _LEAD.match(self._outline, start, end).end()
        return start, _TRAIL.match(self._outline, start, end).start()
