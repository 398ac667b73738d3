"""Unnumbered placeholders, which a program fills in their order, whatever order a translation gives them."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

import regex

from dragoman.formats.messages.markup import Markup
from dragoman.text.placeholders import SYNTAXES, Syntax, any_of

_TAKES_NEXT_ARGUMENT = regex.compile(r"%(?!\d+\$|\(|[{m%]|<(?!PRI)|L?\d+$)|\{[!:}]")
_TIME_FORMAT = regex.compile(rf"(?<![\w/]){any_of([SYNTAXES['strftime']])}")


class Arguments:
    """The unnumbered placeholders among the pieces of a source."""

    def __init__(self, source: Sequence[str | Markup], syntaxes: Sequence[Syntax]) -> None:
        self._placeholder = _pattern_of(tuple(syntaxes))
        self._codes = [code for code in source if syntaxes and isinstance(code, Markup) and self._within(code)]
        is_guessed = self._codes and not any(syntax.flags for syntax in syntaxes)
        if is_guessed and _TIME_FORMAT.search("".join(map(_spelling, source))):
            self._codes = []
        written = [argument for code in self._codes for argument in self._within(code)]
        self._are_braces = all(argument.startswith("{") for argument in written)
        takes_numbers = all(syntax.numbered for syntax in syntaxes) and "*" not in "".join(written)
        self._can_be_numbered = self._are_braces or takes_numbers

    @property
    def ordered(self) -> set[Markup]:
        """Those that must keep their order, as their syntax has no numbers."""
        return set() if self._can_be_numbered else set(self._codes)

    def spellings(self, target: Sequence[str | Markup]) -> list[str] | None:
        """The spelling of each piece of a translation. Placeholders that changed places get numbers.

        Where the syntax has none, they change places back; None if they cannot, being inside other markup.
        """
        spellings, codes = list(map(_spelling, target)), set(self._codes)
        places = [place for place, piece in enumerate(target) if piece in codes]
        if [target[place] for place in places] == self._codes:
            return spellings
        if self._can_be_numbered:
            numbers = count(0 if self._are_braces else 1)
            numbered = {code: _numbered(code.spelling, self._placeholder, numbers) for code in self._codes}
            return [numbered.get(piece, piece.spelling) if isinstance(piece, Markup) else piece for piece in target]
        if any(self._within(code) != [code.spelling] for code in self._codes):
            return None
        for place, code in zip(places, self._codes, strict=True):
            spellings[place] = code.spelling
        return spellings

    def _within(self, code: Markup) -> list[str]:
        return list(filter(_TAKES_NEXT_ARGUMENT.match, self._placeholder.findall(code.spelling)))


@cache
def _pattern_of(syntaxes: tuple[Syntax, ...]) -> regex.Pattern[str]:
    is_declared = any(syntax.flags for syntax in syntaxes)
    doubled = "".join(f"{regex.escape(sign * 2)}|" for syntax in syntaxes for sign in syntax.doubled)
    return regex.compile((doubled if is_declared else r"(?<![\w/])") + any_of(syntaxes))


def _spelling(piece: str | Markup) -> str:
    return piece if isinstance(piece, str) else piece.spelling


def _numbered(spelling: str, placeholder: regex.Pattern[str], numbers: Iterator[int]) -> str:
    def number(match: regex.Match[str]) -> str:
        if not _TAKES_NEXT_ARGUMENT.match(match[0]):
            return str(match[0])
        return f"{match[0][0]}{next(numbers)}{'$' * (match[0][0] == '%')}{match[0][1:]}"

    return str(placeholder.sub(number, spelling))
