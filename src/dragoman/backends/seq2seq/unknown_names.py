"""Names that a model has not seen, and would garble.

A capitalised word that the corpus lacks is copied as a name, even at the start of a sentence. What the corpus shows to
be a word is translated, even if it has a digit or a sign in it.
"""

from collections.abc import Callable, Iterator
from unicodedata import normalize

import regex

from dragoman.content import Range
from dragoman.languages import Language
from dragoman.text.names import OPENING, is_label
from dragoman.text.orthography import Orthography
from dragoman.text.words import LETTERS

_CAPITALISED = r"(?:[OD]['’])?\p{Lu}[\p{L}\p{M}]+"
_INITIAL = r"\p{Lu}\. ?"
_BETWEEN = r"(?:-| (?:(?:van|von|de|der|den|da|di|del|bin|al) )*)"
# Capitalised words in a row, as in "J. K. van der Berg-Olsen".
_RUN = regex.compile(
    rf"(?<![\p{{L}}\p{{M}}])(?:{_INITIAL}){{0,4}}({_CAPITALISED})(?:{_BETWEEN}(?:{_INITIAL}){{0,4}}({_CAPITALISED}))*"
)
_SPELT = regex.compile(r"(?:\p{LC}\p{M}*)+")  # a word in a script that has capitals


def find_unknown_names(text: str, orthography: Orthography, language: Language) -> Iterator[Range]:
    """Runs of capitalised words of which the model's corpus lacks one, or has them only as ordinary words."""
    if orthography.knows_names:
        return
    word_by_word = None
    for run in _RUN.finditer(text, endpos=text.find(" ") if " " in text and text[1:].islower() else None):
        words, starts = [run[1], *run.captures(2)], [run.start(1), *run.starts(2)]
        opens = run.start() == starts[0] and OPENING.match(text, 0, run.start())
        unknown = [not orthography.knows(word, inflected=bool(opens) and word is words[0]) for word in words]
        if len(words) == 1 and not unknown[0] and not (len(words[0]) == 2 and words[0].isupper()):
            continue  # by far the commonest case
        if word_by_word is None:
            word_by_word = orthography.capital_nouns or _capitals_say_nothing(text, orthography)
        if word_by_word:
            yield from ((at, at + len(word)) for at, word, new in zip(starts, words, unknown, strict=True) if new)
            continue
        if opens and not unknown[0] and orthography.usual(words[0]).islower():  # "Yesterday Anna came."
            words, starts, unknown = words[1:], starts[1:], unknown[1:]
        # "Rose Baker" and "US" are names, though the corpus knows rose, baker and us.
        in_disguise = all(orthography.usual(word).islower() for word in words) and (
            (len(words) > 1 and all(map(str.istitle, words))) or [len(word) for word in words if word.isupper()] == [2]
        )
        if any(unknown) or (in_disguise and not (words[0].istitle() and is_label(text, starts[0], language))):
            yield run.start() if starts[0] == run.start(1) else starts[0], run.end()


def find_unreadable_words(text: str, can_read: Callable[[str], bool], language: Language) -> Iterator[Range]:
    """Words with a letter that the model lacks. Nearly all are names, or quoted from another language."""
    for word in () if text.isascii() else _SPELT.finditer(text):
        if (
            not word[0].isascii()
            and not can_read(normalize("NFC", word[0]))
            and word[0].lower() not in language.loanwords
        ):
            yield word.span()


def may_be_ordinary(sentence: str, name_start: int, orthography: Orthography, language: Language) -> bool:
    """Whether what was taken for a name would have its capital anyway, as in a heading or on a button."""
    is_heading = sentence[-1].isalpha() and _capitals_say_nothing(sentence, orthography)
    return is_heading or is_label(sentence, name_start, language)


def _capitals_say_nothing(text: str, orthography: Orthography) -> bool:
    """Whether the text is a title, or all in capitals."""
    return all(not word[0][0].islower() or orthography.is_small(word[0]) for word in LETTERS.finditer(text))
