"""Unnumbered placeholders, which a program fills in their order, whatever order a translation gives them."""

from collections.abc import Iterator, Sequence
from itertools import count

import regex

from dragoman.documents.message_markup import Piece
from dragoman.text.placeholders import SYNTAXES, Syntax, any_of

_TAKES_NEXT_ARGUMENT = regex.compile(r"%(?!\d+\$|\(|[{m%]|<(?!PRI)|L?\d+$)|\{[!:}]")
_TIME_FORMAT = regex.compile(rf"(?<![\w/]){any_of([SYNTAXES['strftime']])}")


def in_argument_order(source: Sequence[Piece], target: Sequence[Piece], syntaxes: Sequence[Syntax]) -> list[str] | None:
    """The spelling of each piece of `target`. Placeholders that changed places get numbers.

    Where the syntax has none, they change places back; None if they cannot, being inside other markup.
    """
    spellings = [piece.spelling for piece in target]
    is_declared = any(syntax.flags for syntax in syntaxes)
    if not syntaxes or (not is_declared and _TIME_FORMAT.search("".join(piece.spelling for piece in source))):
        return spellings
    doubled = "".join(f"{regex.escape(sign * 2)}|" for syntax in syntaxes for sign in syntax.doubled)
    placeholder = regex.compile(f"{doubled}{any_of(syntaxes)}" if is_declared else rf"(?<![\w/]){any_of(syntaxes)}")

    def arguments(piece: Piece) -> list[str]:
        found = () if piece.kind == "text" else placeholder.findall(piece.spelling)
        return list(filter(_TAKES_NEXT_ARGUMENT.match, found))

    before = [piece for piece in source if arguments(piece)]
    places = [place for place, piece in enumerate(target) if arguments(piece)]
    if all(target[place] is piece for place, piece in zip(places, before, strict=True)):
        return spellings
    written = [argument for piece in before for argument in arguments(piece)]
    are_braces = all(argument.startswith("{") for argument in written)
    if are_braces or (all(syntax.numbered for syntax in syntaxes) and "*" not in "".join(written)):
        numbers = count(0 if are_braces else 1)
        numbered = {id(piece): _numbered(piece.spelling, placeholder, numbers) for piece in before}
        return [numbered.get(id(piece), piece.spelling) for piece in target]
    if any(arguments(piece) != [piece.spelling] for piece in before):
        return None
    for place, piece in zip(places, before, strict=True):
        spellings[place] = piece.spelling
    return spellings


def _numbered(spelling: str, placeholder: regex.Pattern[str], numbers: Iterator[int]) -> str:
    def number(match: regex.Match[str]) -> str:
        if not _TAKES_NEXT_ARGUMENT.match(match[0]):
            return str(match[0])
        return f"{match[0][0]}{next(numbers)}{'$' * (match[0][0] == '%')}{match[0][1:]}"

    return str(placeholder.sub(number, spelling))
