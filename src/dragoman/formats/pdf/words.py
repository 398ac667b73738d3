"""Lines joined into running text. Whether a hyphen at a line's end belongs to the word, the document itself tells."""

from collections.abc import Sequence
from itertools import pairwise

import regex

_WORD = regex.compile(r"\p{L}++(?:[-‐]\p{L}++)*+")
_BROKEN = regex.compile(r"(?r)([\p{L}‐-]*\p{L})[-‐]\Z")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\u3000-\u303f\u30fc\uff00-\uffef]")
_NO_SPACE_AFTER = regex.compile(r"(?r)(?:\S[-‐–—]|\w/|://|\u00ad)\Z")
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "sowie", "och", "og")  # as in "pre- and post-war"
_MIN_PART = 4  # letters; "with" and "out" are words too, but "with-out" is none
_LINES_A_BREAK = 30
_TAIL = 80


class LineJoiner:
    def __init__(self, lines: Sequence[str]) -> None:
        self._words: set[str] = set()
        is_broken = False
        for line in lines:
            words = _WORD.findall(line.lower().replace("‐", "-"))
            was_broken, is_broken = is_broken, line.endswith(("-", "‐", "\u00ad"))
            self._words.update(words[was_broken : len(words) - is_broken])
        # Word processors do not hyphenate unless asked to, and then the few hyphens at line ends are the words' own.
        breaks = [parts for line, following in pairwise(lines) if (parts := _parts(line, following))]
        is_attested = any("".join(parts).lower() in self._words for parts in breaks)
        self._is_hyphenated = is_attested or len(breaks) * _LINES_A_BREAK > len(lines)

    def join(self, lines: Sequence[str]) -> str:
        pieces = [self._ended(line, following) for line, following in pairwise(lines)]
        return "".join([*pieces, *lines[-1:]]).replace("\u00ad", "")

    def _ended(self, line: str, following: str) -> str:
        """The line with the end that leads into the next."""
        if parts := _parts(line, following):
            head, tail = parts
            if f"{head}{tail}".lower() not in self._words and tail in _CONJUNCTIONS:
                return f"{line} "
            return line if self._keeps_hyphen(head, tail) else line[:-1]
        is_unspaced = _UNSPACED.match(line[-1:]) and _UNSPACED.match(following)
        return line if is_unspaced or _NO_SPACE_AFTER.match(line[-3:]) else f"{line} "

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        if f"{head}{tail}".lower() in self._words:
            return False
        changes_case = head.isupper() != tail.isupper() or tail.istitle()
        if not self._is_hyphenated or changes_case or f"{head}-{tail}".lower() in self._words:
            return True
        parts = head.rpartition("-")[2].lower(), tail.partition("-")[0].lower()
        if "-" in head + tail:
            return "".join(parts) not in self._words and (parts[0] in self._words or parts[1] in self._words)
        return all(len(part) >= _MIN_PART and part in self._words for part in parts)


def _parts(line: str, following: str) -> tuple[str, str] | None:
    """The letters on either side of a hyphen that ends the line."""
    if line.endswith(("-", "‐")) and (head := _BROKEN.match(line[-_TAIL:])) and (tail := _WORD.match(following)):
        return head[1].replace("‐", "-"), tail[0].replace("‐", "-")
    return None
