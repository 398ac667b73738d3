"""What office programs need to know of a language's script, and which paragraphs keep their direction."""

from collections.abc import Iterable
from typing import Literal

import regex

from dragoman.formats.options import Options
from dragoman.languages import closeness, script_of
from dragoman.languages.cldr import is_right_to_left

ScriptClass = Literal["western", "asian", "complex"]
"""A text has a language, a size and a weight for each of these, and a letter takes those of its own class."""

_ASIAN = ("Hans", "Hant", "Hani", "Jpan", "Kore")
_COMPLEX = "Beng Deva Gujr Guru Khmr Knda Laoo Mlym Mymr Orya Sinh Taml Telu Thai Tibt"
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


class LanguageChange:
    """The step from a document's source language to its target language."""

    def __init__(self, options: Options) -> None:
        self.source, self.target = options.source_lang, options.target_lang
        self.source_class, self.target_class = _script_class(self.source), _script_class(self.target)
        self.is_right_to_left = is_right_to_left(self.target)
        self.turns = self.is_right_to_left != is_right_to_left(self.source)
        self.changes_class = self.source_class != self.target_class

    def replaces(self, code: str) -> bool:
        """Whether a language that the document declares is to become the target language."""
        return self.source != self.target and closeness(code, self.source) > 0

    def is_foreign(self, texts: Iterable[tuple[str, str]]) -> bool:
        """Whether a translated paragraph, given as texts with their declared languages, is in some third language.

        Programs often declare the keyboard's language, so that is not believed of text in the target's direction.
        """
        worded = [(text, code) for text, code in texts if any(map(str.isalpha, text))]
        if not worded or any(not code or closeness(code, self.source) for _, code in worded):
            return False
        letters = "".join(filter(str.isalpha, "".join(text for text, _ in worded)))
        return (2 * len(_RIGHT_TO_LEFT.findall(letters)) > len(letters)) != self.is_right_to_left


def _script_class(code: str) -> ScriptClass:
    if (script := script_of(code)) in _ASIAN:
        return "asian"
    return "complex" if script in _COMPLEX.split() or is_right_to_left(code) else "western"
