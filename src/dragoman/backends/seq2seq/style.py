"""Letter case and the full stop: taken off for a model that has learnt plain sentences, and put back after it."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import regex

from dragoman.bundle import Bundle
from dragoman.languages import Language
from dragoman.text.orthography import Orthography
from dragoman.text.words import LETTERS, WORD, capitalise, decapitalise, upper

_STRAIGHT = str.maketrans("‘’“”„", '\'\'"""', "\u00ad\u200b")
_GUILLEMET = regex.compile(r"(?<![^\s(\['])«\s|\s»(?!\w)|[«»]")
_CLOSED = regex.compile(r"""[\p{Sentence_Terminal}…][\s"')\]»」]*$""")
_ENDING = regex.compile(r"""\s*[\p{Sentence_Terminal}…,;:、]+(?=[\s"')\]»”」]*$)""")
_FIRST_WORD = regex.compile(r"^([^\p{L}\p{Co}]*)(\p{L}[\p{L}\p{M}]*)")
_LATER_WORD = regex.compile(r"""(?<=[\s"(])\p{L}[\p{L}\p{M}]*""")
_SHOUTED = regex.compile(r"\b\p{Lu}{2,}\b")
_SHOUTED_CLAUSE = regex.compile(r"\p{Lu}+(?: \p{Lu}+){2,}(?=[,:!] )")
_LOWER_WORD = regex.compile(r"""(?<![^\s"“(«])\p{Ll}[\p{L}\p{M}]*""")

Case = Literal["plain", "lower", "upper", "title", "every-word"]


@dataclass(frozen=True)
class Style:
    """How a source differs from a plain sentence."""

    case: Case
    open_ended: bool  # whether it has no full stop

    def apply(self, text: str, bundle: Bundle, language: Language) -> str:
        """The model's translation in this style, as far as its language has the style."""
        if self.open_ended:
            text = _ENDING.sub("", text)
        if self.case == "upper":
            return upper(text, language)
        if self.case == "lower":
            return _change_first_word(text, lambda word: _inside_a_sentence(word, bundle, language))
        if self.case == "plain" or not language.title_case:
            return text

        def raised(word: regex.Match[str]) -> str:
            stays_small = self.case == "title" and word.start() > 0 and bundle.target_orthography.is_small(word[0])
            return str(word[0] if stays_small else capitalise(word[0]))

        return str(_LOWER_WORD.sub(raised, text))


def emphasised(text: str, orthography: Orthography) -> list[int]:
    """Which of the words of an ordinary sentence are in capitals for emphasis.

    A model that knows names is trusted with them, since they may be the US, the WHO or SQL's ON DELETE. It is
    not trusted with a whole opening clause, as in "IF YOU WIN, we will call".
    """
    if text[1:].islower() or text.isupper() or not _SHOUTED.search(text):
        return []
    if orthography.knows_names:
        text = clause[0] if (clause := _SHOUTED_CLAUSE.match(text)) else ""
    words = WORD.findall(text)
    return [at for at, word in enumerate(words) if _SHOUTED.fullmatch(word) and orthography.usual(word) != word]


def straighten(text: str) -> str:
    """The text with straight quotation marks and apostrophes for its curly ones."""
    return text if text.isascii() else text.translate(_STRAIGHT)


def straighten_all(text: str) -> str:
    """The text with straight marks for its guillemets too, less the spaces that French puts inside them."""
    return text if text.isascii() else straighten(_GUILLEMET.sub('"', text))


def to_plain(text: str, orthography: Orthography, knows_fragments: bool) -> tuple[str, Style]:
    """The sentence as the corpus would have written it, and the style that it had."""
    text = " ".join(straighten(unicodedata.normalize("NFC", text)).split())
    words = LETTERS.findall(text)
    case = _find_case(text, words, orthography)
    # Where names are left to the model, it needs their capitals: "the US" must not reach it as "the us".
    if case == "upper" or (case in ("title", "every-word") and not orthography.knows_names):
        text = LETTERS.sub(lambda word: orthography.usual(word[0]), text)
    elif stressed := emphasised(text, orthography):
        shouted = {word for at, word in enumerate(WORD.findall(text)) if at in stressed}
        text = _SHOUTED.sub(lambda word: orthography.usual(word[0]) if word[0] in shouted else word[0], text)

    open_ended = not _CLOSED.search(text)
    lone_word = open_ended and knows_fragments and len(WORD.findall(text)) == 1
    if not orthography.opens_with_capital:
        text = _change_first_word(text, orthography.usual)
    elif not ((lone_word or orthography.knows_names) and case == "lower"):
        text = _change_first_word(text, capitalise)
    if open_ended and not lone_word:
        text += orthography.full_stop
    return text, Style(case if orthography.opens_with_capital or case != "lower" else "plain", open_ended)


def _inside_a_sentence(word: str, bundle: Bundle, language: Language) -> str:
    """The translation's first word, as it is written where it opens no sentence."""
    orthography = bundle.target_orthography
    small = decapitalise(word, language) if word[1:].islower() else word.lower()
    if regex.fullmatch(language.polite_words, word):
        return word
    if orthography.knows_names and language.capital_nouns:  # It saw the small letter, so its capital is a noun's.
        is_determiner = any(small in forms for forms in language.determiners)
        return small if is_determiner or regex.fullmatch(language.function_words, small) else word
    # A published model's orthography comes from a vocabulary, which may have only Il, and not il.
    return small if orthography.knows_names and len(word) <= 3 else orthography.forms.get(word.lower(), small)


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
