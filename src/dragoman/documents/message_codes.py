"""Lets a format's own codes, such as XLIFF's inline elements, stand in a message's string, each as one marker."""

from dataclasses import replace
from itertools import count

from dragoman.content.codes import MARKER, marker
from dragoman.documents.message_markup import Markup


class CodeTable:
    """The codes of one string, by their markers. No character of the string's `text` is used for a marker."""

    def __init__(self, text: str = "") -> None:
        in_text = set(MARKER.findall(text))
        self._unused = (character for character in map(marker, count()) if character not in in_text)
        self.codes: dict[str, Markup] = {}

    def __len__(self) -> int:
        return len(self.codes)

    def add(self, code: Markup) -> str:
        """Returns the marker that stands for the code."""
        self.codes[character := next(self._unused)] = code
        return character

    def split(self, string: str) -> list[str | Markup]:
        """The string as text and codes. Each code is spelt as its marker, so that the pieces spell the string."""
        pieces: list[str | Markup] = []
        position = 0
        for found in MARKER.finditer(string):
            if code := self.codes.get(found[0]):
                pieces += [string[position : found.start()], replace(code, spelling=found[0])]
                position = found.end()
        return [*pieces, string[position:]]

    def spell(self, string: str) -> str:
        """The string with each code as the file has it."""
        return string.translate({ord(character): code.spelling for character, code in self.codes.items()})
