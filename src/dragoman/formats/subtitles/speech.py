"""Subtitle lines joined into sentences for the translator, and the translation dealt back over the same lines.

A sentence ends at closing punctuation, a speaker's dash or name, a bracketed sound, a long pause or a limit of length.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

import regex

from dragoman.content import Code, Pieces
from dragoman.content.serialiser import spell
from dragoman.formats.document import Document
from dragoman.formats.limits import check_passage
from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.options import Options
from dragoman.formats.pieces import text_of, unframe
from dragoman.formats.subtitles.cues import Cue, Dialect
from dragoman.formats.subtitles.reflow import cut_at_breaks
from dragoman.formats.subtitles.rolling import TIME, find_repeats, with_times, without_times

# Automatic captions have no full stops. A silence, or sheer length, ends their sentences.
MAX_PAUSE_SECONDS = 5.0
MAX_SENTENCE_CHARACTERS = 600

# Files converted from ASS keep its escapes. In a Windows path, such as C:\new, they are none.
_NOT_IN_PATH = r"(?:\b[A-Za-z]:(?!\\N[^a-z])|\\)\\(?:(?!\\N[^a-z])\S)*+(*SKIP)(*FAIL)|"
_ASS_LINE_END = regex.compile(rf"{_NOT_IN_PATH}(\\[Nn])")
_ASS_SPACE = regex.compile(rf"{_NOT_IN_PATH}((?:\\h)+)")
_OWN_LINE_END = regex.compile(r"\{[^{}]*+\}(*SKIP)(*FAIL)|(\\[Nn])")
_OWN_SPACE = regex.compile(r"((?:\\h)+)")
_STYLE = regex.compile(
    r"<(?P<end>/)?(?P<name>[A-Za-z]+)|\{\\(?:(?P<name>[ibus])(?:1|(?P<end>0?))|1?(?P<name>c)(?:&H\w+&?|(?P<end>)))\}"
)
_LEAD = re.compile(r"(?:[-‐–—](?!\d)|>>|[♪♫])[-‐–—>♪♫\s]*")
_TRAIL = re.compile(r"\s?[♪♫]{1,8}$")
_NEW_VOICE = regex.compile(r"[(\[]|\p{Lu}[\p{Lu}\d .]+:")
_SENTENCE_END = regex.compile(r"(?:\p{Sentence_Terminal}|[…)\]])[\p{Pf}\p{Pi}\p{Pe}\"'\s]{0,8}$")


@dataclass
class Line:
    """A line of a cue. Its dash and the styles around all of it stay where they are, in `before` and `after`."""

    row: int
    cue: Cue
    before: str
    words: Pieces
    markup: dict[Code, str]
    after: str
    starts_turn: bool
    spelling: str
    opening: str  # The \N that parts it from an earlier line of its row.
    times: list[str]  # of its words
    translation: str | None = None


def read_speech(
    lines: list[str], cues: list[Cue], dialect: Dialect, options: Options, write: Callable[[list[str]], bytes]
) -> Document:
    """A unit for each sentence of the cues. `write` is given the lines of the file, once they are translated."""
    rows = {row: _read_row(lines[row], row, cue, dialect, options) for cue in cues for row in cue.rows}
    rolling = [] if dialect.is_ass else cues
    repeats = find_repeats(rolling, lambda row: "\n".join(" ".join(text_of(line.words).split()) for line in rows[row]))
    sentences = list(_sentences([line for row, said in rows.items() if row not in repeats for line in said]))
    joins = [_join(sentence) for sentence in sentences]
    for sentence, (unit, _) in zip(sentences, joins, strict=True):
        check_passage(unit, sentence[0].row + 1, options)

    def translated_lines() -> list[str]:
        repeated = set(repeats.values())
        for sentence, (unit, breaks) in zip(sentences, joins, strict=True):
            if unit.changed:
                _deal(sentence, unit, breaks, repeated, dialect)
        for row, first in repeats.items():
            for line, original in zip(rows[row], rows[first], strict=True):
                line.translation = original.translation and TIME.sub("", original.translation)
        written: dict[int, str] = dict(enumerate(lines))
        for cue in cues:
            _write(cue, rows, written)
        return list(written.values())

    return Document(lambda: write(translated_lines()), (unit for unit, _ in joins))


def _read_row(text: str, row: int, cue: Cue, dialect: Dialect, options: Options) -> list[Line]:
    """A row of the file is several lines on the screen if it has the line ends of ASS in it."""
    pieces = (_OWN_LINE_END if dialect.is_ass else _ASS_LINE_END).split(text)
    return [
        _read_line(piece, opening, row, cue, dialect, options)
        for opening, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True)
    ]


def _read_line(spelling: str, opening: str, row: int, cue: Cue, dialect: Dialect, options: Options) -> Line:
    unit = MarkupUnit[str]()
    text, times = without_times(spelling)
    for position, piece in enumerate(dialect.markup.split(text)):
        if position % 2 == 0:
            for place, part in enumerate((_OWN_SPACE if dialect.is_ass else _ASS_SPACE).split(piece)):
                unit.add_tag("mark", part) if place % 2 else unit.add_text(dialect.unescape(part))
        elif style := _STYLE.match(piece):
            (unit.open if style["end"] is None else unit.close)(piece, style["name"].lower())
        else:
            unit.add_tag("mark", piece)
    check_passage(unit, row + 1, options)
    before, words, after = unframe(unit.pieces)
    if lead := words and isinstance(words[0], str) and _LEAD.match(words[0]):
        before, words = [*before, lead[0]], [lead.string[lead.end() :], *words[1:]]
    if trail := words and isinstance(words[-1], str) and _TRAIL.search(words[-1]):
        words, after = [*words[:-1], trail.string[: trail.start()]], [trail[0], *after]
    prefix, suffix = (spell(side, unit.markup.__getitem__, dialect.escape) for side in (before, after))
    starts_turn = bool(lead or re.search(r"<v[ .]", prefix) or _NEW_VOICE.match(text_of(words)))
    return Line(row, cue, prefix, words, unit.markup, suffix, starts_turn, spelling, opening, times)


def _sentences(lines: list[Line]) -> Iterator[list[Line]]:
    sentence: list[Line] = []
    length = 0
    for line in lines:
        if sentence and (length > MAX_SENTENCE_CHARACTERS or not _continues(sentence[-1], line)):
            yield sentence
            sentence, length = [], 0
        sentence.append(line)
        length += len(text_of(line.words))
    if sentence:
        yield sentence


def _continues(previous: Line, line: Line) -> bool:
    said, saying = text_of(previous.words), text_of(line.words)
    if line.starts_turn or line.cue.turn != previous.cue.turn or line.cue.start - previous.cue.end > MAX_PAUSE_SECONDS:
        return False
    if not (re.search(r"\w", said) and re.search(r"\w", saying)):
        return False
    # "I thought..." does not end a sentence that goes on with "...you knew".
    return not _SENTENCE_END.search(said) or (said.endswith(("...", "…")) and saying.lstrip(".… ")[:1].islower())


def _join(sentence: list[Line]) -> tuple[MarkupUnit[str], list[Code]]:
    unit = MarkupUnit[str]()
    unit.times = sentence[0].cue.start, sentence[-1].cue.end
    breaks = []
    for line in sentence:
        if line is not sentence[0]:
            breaks.append(unit.add_wrap(""))
        for item in line.words:
            if isinstance(item, str):
                unit.add_text(item)
            elif item.kind == "open":
                unit.open(line.markup[item])
            elif item.kind == "close":
                unit.close(line.markup[item])
            elif line.markup[item].startswith("\\h"):
                unit.add_wrap(line.markup[item])
            else:
                unit.add_tag("mark", line.markup[item])
    return unit, breaks


def _deal(
    sentence: list[Line], unit: MarkupUnit[str], breaks: list[Code], repeated: set[int], dialect: Dialect
) -> None:
    """Give each line its words. A short translation may leave a line out, but never a cue or a line that recurs."""
    groups = groupby(sentence, lambda line: id(line if line.row in repeated else line.cue))
    stretches = cut_at_breaks(unit.translation, breaks, [len(list(lines)) for _, lines in groups])
    for line, stretch in zip(sentence, stretches, strict=True):
        line.translation = spell(stretch, unit.markup.__getitem__, dialect.escape).strip()


def _write(cue: Cue, rows: dict[int, list[Line]], written: dict[int, str]) -> None:
    """A line that got no words leaves its styles to the line above."""
    last = None
    for row in cue.rows:
        written[row] = ""
        for line in rows[row]:
            if line.translation is None:
                text = line.spelling
            else:
                words = (
                    with_times(line.translation, line.times) if line.times and line.translation else line.translation
                )
                text = line.before + words + line.after
            if line.translation == "" and last is not None:
                written[last] += text
            else:
                written[row] += (line.opening if last == row else "") + text
                last = row
        if last != row:
            del written[row]
