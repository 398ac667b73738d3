"""Codes written out in a string, and read back.

People and language models get `Open <1>%s</1> now<2/>`, by `Labels`. A project's state file has each code's own key and
kind, as in `Open <b0><w1/></b0> now<m2/>`. Released files hold both notations, so neither may change.
"""

import html
import re
from collections.abc import Callable, Iterable
from itertools import count

from dragoman.content.codes import MARKER, Code, CodeKind, Pieces
from dragoman.content.content import Content

STORED_CODE = re.compile(r"(</?[bwm]\d{1,9}/?>)")

_STORED: dict[CodeKind, str] = {"open": "<b%d>", "close": "</b%d>", "word": "<w%d/>", "mark": "<m%d/>"}
_STORED_KINDS = {form.partition("%")[0]: kind for kind, form in _STORED.items()}
_NUMBERED: dict[CodeKind, str] = {"open": "<%d>", "close": "</%d>", "word": "<%d/>", "mark": "<%d/>"}
_ANY_NUMBERED = r"</?\d{1,4}/?>"
_POSITIONAL = re.compile(r"%(\d\d?)\$([-+ #0-9.]*[A-Za-z@]+)")


def spell(pieces: Iterable[str | Code], label_of: Callable[[Code], str], escape: Callable[[str], str] = str) -> str:
    """The pieces as one string, with a label for each code."""
    return "".join(escape(piece) if isinstance(piece, str) else label_of(piece) for piece in pieces)


def to_stored(pieces: Iterable[str | Code]) -> str:
    """The pieces as a state file holds them."""
    return spell(pieces, lambda code: _STORED[code.kind] % code.key, lambda text: html.escape(text, quote=False))


def from_stored(text: str) -> Pieces:
    """The pieces that a state file's string stands for."""

    def code_of(label: str) -> Code:
        return Code(_STORED_KINDS[label.rstrip("/>0123456789")], int(label.strip("</bwm>")))

    return [code_of(part) if at % 2 else html.unescape(part) for at, part in enumerate(STORED_CODE.split(text)) if part]


class Labels:
    """What the codes of one source are called: by their spelling where that is unmistakable, and else by a number."""

    def __init__(self, source: Content) -> None:
        self._source, self._plain = source, str(source)
        codes = [code for _, code in source.codes]
        markup = [code for code in codes if not code.is_inline]
        taken = " ".join([self._plain, *(code.spelling for code in markup)])
        used = {int(number) for number in re.findall(r"</?(\d{1,9})/?>", taken)}
        free = (number for number in count(1) if number not in used)
        numbers = dict(zip(dict.fromkeys(code.key for code in markup), free, strict=False))
        self._numbered = {code: _NUMBERED[code.kind] % numbers[code.key] for code in markup}
        self._labels = {
            code: code.spelling if code.is_inline or code.spelling not in self._plain else self._numbered[code]
            for code in codes
        }

    def spell(self, content: Content) -> str:
        """The source or a translation of it. Two of a document's %s that have changed places go by their numbers."""
        if not content.codes:
            return content.text
        present = [code for _, code in content.codes if code in self._numbered and not code.is_inline]
        in_source_order = list(filter(set(present).__contains__, self._numbered))
        old, new = (sorted(codes, key=self._labels.__getitem__) for codes in (in_source_order, present))
        labels = self._labels | {code: self._numbered[code] for code, was in zip(new, old, strict=False) if code != was}
        return spell(content.pieces(), lambda code: labels.get(code, ""))

    def parse(self, text: str) -> Content:
        """A translation that has these labels, or the codes' markers. Whether every code is there is not checked."""
        if not self._labels:
            return Content.of([text])
        exact = {label: code for code, label in self._numbered.items()} | self._source.words
        waiting: dict[str, list[Code]] = {}  # the codes of each label that are yet to be met, the first last
        for code, label in reversed(self._labels.items()):
            waiting.setdefault(label, []).append(code)
        last = {label: codes[0] for label, codes in waiting.items()}
        text = _POSITIONAL.sub(self._by_position, text)
        named = {exact[label] for label in re.findall(f"{_ANY_NUMBERED}|{MARKER.pattern}", text) if label in exact}
        waiting = {label: [code for code in codes if code not in named] for label, codes in waiting.items()}
        labels = map(_standing_alone, sorted(last, key=len, reverse=True))
        pieces: Pieces = []
        for at, part in enumerate(re.split(f"({'|'.join([*labels, _ANY_NUMBERED, MARKER.pattern])})", text)):
            if not at % 2:
                pieces.append(part)
            elif waiting.get(part):
                pieces.append(waiting[part].pop())
            elif part in exact:
                pieces.append(exact[part])
            elif part in self._source.text or MARKER.match(part):
                pieces.append(part)
            elif part in last:  # It stands once too often.
                pieces.append(last[part])
        return Content.of(pieces)

    def _by_position(self, found: re.Match[str]) -> str:
        """A translator writes %2$s for the second %s, which this turns into that code's marker."""
        arguments = [code for code, label in self._labels.items() if label.startswith("%")]
        for code in arguments[int(found[1]) - 1 :][:1]:
            if f"%{found[2]}".startswith(label := self._labels[code]) and "$" not in label:
                return code.marker + found[2][len(label) - 1 :]
        return found[0]


def _standing_alone(label: str) -> str:
    """A pattern for the label, but not for the same letters inside a longer word. A placeholder may touch a word."""
    before = "(?<![A-Za-z0-9])" if re.match("[A-Za-z0-9-]", label) else ""
    after = "(?![A-Za-z0-9])" if re.search("[A-Za-z0-9]$", label) and label[0] not in "%\\" else ""
    takes_an_ending = label.isalpha() and len(label) > 3  # a name or a term that is kept: Dragomans
    return before + re.escape(label) + ("(?![A-Z0-9]|[a-z]{5})" if takes_an_ending else after)
