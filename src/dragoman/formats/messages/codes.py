"""Lets a format's own codes, such as XLIFF's inline elements, stand in a message's string, each as one marker."""

from dataclasses import replace
from itertools import chain

from dragoman.content.codes import MARKER, MAX_CODES, marker
from dragoman.formats.messages.markup import Markup


class CodeTable:
    """The codes of one string, by their markers. No character of the string's `text` is used for a marker."""

    def __init__(self, text: str = "") -> None:
        in_text = set(MARKER.findall(text))
        # Icon fonts use the first markers, and a memory may bring such an icon in. One past the last is refused.
        numbers = chain(reversed(range(MAX_CODES)), [MAX_CODES])
        self._unused = (character for character in map(marker, numbers) if character not in in_text)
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

    def without_markers(self, text: str) -> str:
        """A translation's text, less any character that would be taken for one of the codes."""
        return MARKER.sub(lambda found: "" if found[0] in self.codes else found[0], text)

    def spell(self, string: str) -> str:
        """The string with each code as the file has it."""
        return string.translate({ord(character): code.spelling for character, code in self.codes.items()})
