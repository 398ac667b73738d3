"""What addresses, placeholders, identifiers, numbers and emoji look like."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

import regex

from dragoman.languages import Language
from dragoman.text.placeholders import SYNTAXES, any_of
from dragoman.text.words import CLINGING

FormKind = Literal["code", "identifier", "number", "emoji", "symbol"]
"""A code cannot be translated. An identifier, such as G20 or iPhone, is seldom translated, but may be."""


LONGEST_WORD = 60  # letters

_WITH_SIGNS = [syntax for syntax in SYNTAXES.values() if syntax.anywhere and not syntax.hint]
_LIKE_PROSE = [(re.compile(s.hint), s.pattern) for s in SYNTAXES.values() if s.anywhere and s.hint]
_ANY_HINT = re.compile("|".join(hint.pattern for hint, _ in _LIKE_PROSE))

_IN_URL = r"""[^\s<>"“”«»()\p{Co}\u3000-\u303f\uff01-\uff0f]"""
_ENDING = r"(?:st|nd|rd|th|s|er|re|ème|e)"  # 21st and 1990s have endings to translate; 5km has a unit to keep
_FORMS = rf"""
    (?P<code>
        (?:\b(?i:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)|(?<![\w.-])[\w-]++(?:\.[\w-]++)++(?<=[a-z]{{2}})[/?](?=\w)
              | \b\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d+)?/(?=\w))
            (?:{_IN_URL}|\({_IN_URL}*+\))+(?<![.,;:!?'’\]…])                # web address, less the punctuation after it
      | (?<![\w.+%'-])\w[\w.+%'-]*+@[\w-]++(?:\.[\w-]++)+                   # e-mail address
      | {any_of(_WITH_SIGNS)} | %%
      | `[^`\p{{Co}}]{{1,200}}` | </?[a-zA-Z][^<>\p{{Co}}]{{0,500}}> | &\#?\w{{1,10}}; | \\[nrt]
      | (?<![\w/\\])(?:[A-Za-z]:\\|\\\\|~/|\.{{0,2}}/)[\w./\\-]*[\w/\\]     # path
      | (?<![\w-])(?:@|[$\#](?!\d+\b|(?<=\$)\d))\w[\w-]*+                               # @handle, #tag, $NAME
      | (?<![^\s(])\.[a-z]{{2}}[\w.-]*(?<=\w)                              # .gitignore
    )
  | (?P<emoji>
        (?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}\p{{Emoji_Modifier}}]|[\d\#*]\ufe0f?\u20e3)\X
      | (?<!\S)(?:[:;]-?[()DP]|<3)(?!\w) | (?<=\w)\(e?s\)                   # :) and the ending of file(s)
    )
  | (?P<number>
        (?:(?<![\w-])[-+−–±])?\p{{Sc}}?(?:(?<![\w.])\.)?\p{{N}}++(?:[.,:/'’–-]\p{{N}}++)*+
        (?:%(?![sd]\b|[(\d])|[‰°\p{{Sc}}])?(?:\ ?[ap]\.m\.|\ [AP]M\b|(?!{_ENDING}\b)[A-Za-zµ]{{1,4}}\b)?
    )
  | (?P<private>[\ufffc\p{{Co}}])
  | (?P<symbol>[^\p{{L}}\p{{M}}\s.,!?'"‘’“”„\-\u00ad\u200b-\u200f])
    """

# A run of letters and digits, with the signs that join the parts of a name in a program.
_PART = r"\w++"
_TOKEN = regex.compile(rf"(?<![\w\\%]){_PART}(?:(?:::|->|[-./\\:@+=~]){_PART})*+(?:\+\+|\#(?!\w)|\(\))?")
_MEASURE = r"\d{1,4}(?:[.,:]\d+)*(?:[ap]m|[AP]M|\p{Ll}{2,4}|[a-df-z])?"
_ORDINARY = regex.compile(  # 3.5, 21st, 10-year-old, 9am-5pm, 9.99/month
    rf"[\d.,:/-]+{_ENDING}?(?:-\p{{L}}+)*|{_MEASURE}(?:[-/](?:{_MEASURE}|\p{{L}}\p{{Ll}}*)){{1,3}}"
)
_TECHNICAL = regex.compile(
    rf"\d|[_\\@=+#(]|::|->|/.*/|\p{{Ll}}\p{{Lu}}|\.\p{{L}}{{2}}|\w\w\.[ch]$|\w{{{LONGEST_WORD}}}"
)

# Of those, the ones that no language would write otherwise: snake_case, f(), a file's name, an order's number.
_UNTRANSLATABLE = (
    rf"[_\\@=(]|::|->|\p{{L}}\w\.(?:[a-z]{{2,4}}\d?|[A-Z]{{3}}|[ch])$|\p{{Ll}}\.\w+\.\p{{L}}{{2}}|\w{{{LONGEST_WORD}}}"
    r"|^(?=.*[A-Za-z].*\d{5})[A-Za-z\d-]{8,}$"
)
_CLINGING = regex.compile(f"[{CLINGING}]")
_REST_OF_PATH = rf"(?<=://\S*[/=])[{CLINGING}](?:{_IN_URL})*+(?<![.,;:!?])"
_DASHED_WORD = regex.compile(r"(?<=[\w,] )-(?=.*[aeiou])[A-Za-z][a-z]{2,}")  # -name, or the half of "Ein- und -ausgang"
_UP_TO_SPACE = regex.compile("[^ ]*")
# It opens with one set of characters, which lets the search skip small letters at speed.
_MORE_THAN_PROSE = re.compile(
    rf"""[^a-z](?:(?<=[^A-Za-zÀ-ÖØ-öø-ſ .,!?'"-])|(?<=\.)\w|(?<=[a-z][A-Z])|(?<=-)-|\w{{{LONGEST_WORD - 1}}})"""
)
_LONG_FIRST_WORD = re.compile(rf"\w{{{LONGEST_WORD}}}")


class Form(NamedTuple):
    """Something in a text that is no ordinary word."""

    start: int
    end: int
    kind: FormKind


def find_forms(text: str, language: Language | None = None) -> Iterator[Form]:
    """Those of a text, in no order. They may overlap. With no language, whatever may be one is one."""
    spaced = text if text.isascii() else _CLINGING.sub(" ", text)
    for form in _forms_between_spaces(spaced):
        if language and not language.word_options and _DASHED_WORD.fullmatch(text, form.start, form.end):
            continue
        path = spaced != text and form.kind == "code" and regex.match(_REST_OF_PATH, text, pos=form.end)
        yield form._replace(end=path.end()) if path else form


def is_emoji(text: str) -> bool:
    """Whether it is a picture or a smiley, which is no word of its sentence."""
    found = _forms().match(text)
    return bool(found and found.lastgroup == "emoji")


def _forms_between_spaces(text: str) -> Iterator[Form]:
    for quick, pattern in _LIKE_PROSE if _ANY_HINT.search(text) else ():
        if quick.search(text):
            yield from (Form(found.start(), found.end(), "code") for found in regex.finditer(pattern, text))
    position = 0
    # Trying every form at every character would be slow, so they are tried only between the spaces around a hint.
    while hint := _LONG_FIRST_WORD.match(text, position) or _MORE_THAN_PROSE.search(text, position):
        start = position = max(position, text.rfind(" ", position, hint.start() + 1) + 1)
        end = _UP_TO_SPACE.match(text, hint.end()).end()
        while position < end:
            if found := _forms().match(text, position):
                yield Form(found.start(), found.end(), "code" if found.lastgroup == "private" else found.lastgroup)
                if found.end() > end:  # It holds a space, as {{ x }} does.
                    end = _UP_TO_SPACE.match(text, found.end()).end()
            position = found.end() if found else position + 1
        for token in _TOKEN.finditer(text, start, end):
            if _TECHNICAL.search(token[0]) and not _ORDINARY.fullmatch(token[0]) and "\u20e3" not in token[0]:
                yield Form(
                    token.start(), token.end(), "code" if regex.search(_UNTRANSLATABLE, token[0]) else "identifier"
                )


@cache
def _forms() -> regex.Pattern[str]:
    """Compiled when first needed: that is slow, and plain prose never needs it."""
    return regex.compile(_FORMS, regex.VERBOSE)
