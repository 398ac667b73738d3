"""Letter case, quotation marks and the full stop: taken off before translation, and put back after it."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import regex

from dragoman.text.orthography import Orthography
from dragoman.text.words import LETTERS, WORD

_STRAIGHT = str.maketrans("‘’“”„", '\'\'"""', "\u00ad\u200b")
_GUILLEMET = regex.compile(r"(?<!\S)« | »(?!\w)|[«»]")
_CLOSED = regex.compile(r"""[\p{Sentence_Terminal}…][\s"')\]»」]*$""")
_ENDING = regex.compile(r"""\s*[\p{Sentence_Terminal}…,;:、]+(?=[\s"')\]»”」]*$)""")
_FIRST_WORD = regex.compile(r"^([^\p{L}\p{Co}]*)(\p{L}[\p{L}\p{M}]*)")
_LATER_WORD = regex.compile(r"""(?<=[\s"(])\p{L}[\p{L}\p{M}]*""")
_SHOUTED = regex.compile(r"\b\p{Lu}{2,}\b")
_LOWER_WORD = regex.compile(r"""(?<![^\s"“(«])\p{Ll}[\p{L}\p{M}]*""")

Case = Literal["plain", "lower", "upper", "title", "every-word"]


@dataclass(frozen=True)
class Style:
    case: Case
    curly: bool
    open_ended: bool

    def apply(self, text: str, orthography: Orthography) -> str:
        """Give a translation this style. `orthography` is the target language's."""
        if self.open_ended:
            text = _ENDING.sub("", text)
        if self.curly:
            text = regex.sub(r"«\s*|\s*»", '"', text)
            text = regex.sub(r"""(?<![^\s(\[])'(?=\w)""", "‘", regex.sub(r'(?<![^\s(\[])"(?=\S)', "“", text))
            text = text.replace("'", "’").replace('"', "”")
        if self.case == "upper":
            return text.upper()
        if self.case == "lower":
            return _change_first_word(text, lambda word: _inside_a_sentence(word, orthography))
        if self.case != "plain":
            return str(
                _LOWER_WORD.sub(
                    lambda word: word[0] if self._stays_small(word, orthography) else capitalise(word[0]), text
                )
            )
        return text

    def _stays_small(self, word: regex.Match[str], orthography: Orthography) -> bool:
        return self.case == "title" and word.start() > 0 and orthography.is_small(word[0])


def emphasised(text: str, orthography: Orthography) -> list[int]:
    """Which of the words of an ordinary sentence are in capitals for emphasis."""
    if orthography.knows_names or text[1:].islower() or text.isupper() or not _SHOUTED.search(text):
        return []
    words = WORD.findall(text)
    return [index for index, word in enumerate(words) if _SHOUTED.fullmatch(word) and orthography.usual(word) != word]


def straighten(text: str) -> str:
    return text if text.isascii() else text.translate(_STRAIGHT)


def straighten_all(text: str) -> str:
    """Guillemets too, with the spaces that French puts inside them."""
    return text if text.isascii() else straighten(_GUILLEMET.sub('"', text))


def to_plain(text: str, orthography: Orthography, knows_fragments: bool, curly: bool) -> tuple[str, Style]:
    """The sentence as the corpus would have written it, and the style that it had."""
    text = " ".join(straighten(unicodedata.normalize("NFC", text)).split())
    words = LETTERS.findall(text)
    case = _find_case(text, words, orthography)
    # Where names are left to the model, it needs their capitals: "the US" must not reach it as "the us".
    if case == "upper" or (case in ("title", "every-word") and not orthography.knows_names):
        text = LETTERS.sub(lambda word: orthography.usual(word[0]), text)
    elif not text[1:].islower() and not orthography.knows_names:  # A word in capitals for emphasis.
        text = _SHOUTED.sub(lambda word: orthography.usual(word[0]), text)

    open_ended = not _CLOSED.search(text)
    lone_word = open_ended and knows_fragments and len(WORD.findall(text)) == 1
    if not orthography.opens_with_capital:
        text = _change_first_word(text, orthography.usual)
    elif not ((lone_word or orthography.knows_names) and case == "lower"):
        text = _change_first_word(text, capitalise)
    if open_ended and not lone_word:
        text += orthography.full_stop
    return text, Style(case if orthography.opens_with_capital or case != "lower" else "plain", curly, open_ended)


def capitalise(word: str) -> str:
    return word[:1].title() + word[1:]


def _inside_a_sentence(word: str, orthography: Orthography) -> str:
    """A published model's orthography comes from a vocabulary, which lacks rare nouns and may have only Il, not il."""
    if orthography.knows_names and orthography.capital_nouns:
        return orthography.usual(word)
    return (
        word.lower()
        if orthography.knows_names and len(word) <= 3
        else orthography.forms.get(word.lower(), word.lower())
    )


def _find_case(text: str, words: list[str], orthography: Orthography) -> Case:
    if text.isupper() and sum(map(len, words)) > 1:
        return "upper"
    first = _FIRST_WORD.match(text)
    if first and first[2][0].islower():
        return "lower"
    if text[1:].islower():
        return "plain"
    later = _LATER_WORD.findall(text)
    if all(word[0].isupper() or orthography.is_small(word) for word in later):
        raised = sum(word[0].isupper() and orthography.usual(word).islower() for word in later)
        left = sum(word[0].islower() for word in later)
        if raised and (not left or raised > 1 or not _CLOSED.search(text)):
            return "title" if left else "every-word"
    return "plain"


def _change_first_word(text: str, change: Callable[[str], str]) -> str:
    return str(_FIRST_WORD.sub(lambda found: found[1] + change(found[2]), text))
