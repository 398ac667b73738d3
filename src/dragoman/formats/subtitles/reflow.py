"""Cutting a translated sentence into the lines of its subtitles, so that none is blank."""

from itertools import pairwise

import regex

from dragoman.content import Code, Pieces
from dragoman.formats.pieces import joined, text_of
from dragoman.languages import UNSPACED

_PIECE = regex.compile(rf"(?=[{UNSPACED}])\X\s*|[^\s{UNSPACED}]+\s*|\s+")


def cut_at_breaks(passage: Pieces, breaks: list[Code], lines_per_cue: list[int]) -> list[Pieces]:
    """One stretch for each line, cut at the `breaks` or as near to them as leaves every line a word.

    With fewer words than lines, only the first line of each cue gets any. With fewer words than cues, the last word
    stays on the screen.
    """
    words, cuts = _words(passage, set(breaks))
    if len(words) > len(cuts):
        return _reopened(_cut(words, cuts))
    firsts = [sum(lines_per_cue[:cue]) for cue in range(len(lines_per_cue))]
    words += [[text_of(words[-1])]] * (len(firsts) - len(words))
    by_line = dict(zip(firsts, _reopened(_cut(words, [cuts[first - 1] for first in firsts[1:]])), strict=True))
    return [by_line.get(line, []) for line in range(len(cuts) + 1)]


def _words(passage: Pieces, breaks: set[Code]) -> tuple[list[Pieces], list[int]]:
    """The words, each with the tags and punctuation that cling to it, and how many stand before each break."""
    words: list[Pieces] = []
    cuts: list[int] = []
    waiting: Pieces = []  # What opens the next word: tags, quotes, brackets.
    after_break = False
    for item in passage:
        for piece in _PIECE.findall(item) if isinstance(item, str) else [item]:
            if piece in breaks:
                cuts.append(len(words))
                (waiting if waiting or not words else words[-1]).append(" ")
                after_break = True
            elif isinstance(piece, str) and any(character.isalnum() for character in piece):
                words.append([*waiting, piece])
                waiting, after_break = [], False
            elif words and not waiting and not _opens(piece, after_break):
                words[-1].append(piece)
            else:
                waiting.append(piece)
    return [*words[:-1], (words[-1] if words else []) + waiting], cuts


def _opens(piece: str | Code, after_break: bool) -> bool:
    if isinstance(piece, Code):
        return piece.kind == "open" or (piece.kind == "mark" and after_break)
    return bool(regex.match(r"[\p{Ps}\p{Pi}¿¡]", piece)) or (after_break and piece.startswith(("...", "…", '"')))


def _cut(words: list[Pieces], wanted: list[int]) -> list[Pieces]:
    """Needs more words than cuts. With 3 words, cuts wanted at [0, 0] or [3, 3] both become [1, 2]."""
    cuts = [0]
    for done, cut in enumerate(wanted):
        cuts.append(min(max(cut, cuts[-1] + 1), len(words) - (len(wanted) - done)))
    return [[item for word in words[start:end] for item in word] for start, end in pairwise([*cuts, len(words)])]


def _reopened(stretches: list[Pieces]) -> list[Pieces]:
    """A style does not outlive its cue, so a pair that spans a cut is closed there and opened again."""
    whole = []
    unclosed: list[Code] = []
    for stretch in stretches:
        inherited = list(unclosed)
        for item in stretch:
            if isinstance(item, Code) and item.kind == "open":
                unclosed.append(item)
            elif isinstance(item, Code) and item.kind == "close":
                unclosed.pop()
        *rest, last = joined(stretch) or [""]
        closing = [Code("close", tag.key) for tag in reversed(unclosed)]
        whole.append(joined([*inherited, *rest, last.rstrip() if isinstance(last, str) else last, *closing]))
    return whole
