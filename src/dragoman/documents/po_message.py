"""One gettext message: its escapes, its format flags and its access key."""

import re

from dragoman.documents.job import Job
from dragoman.documents.message import Message, Style
from dragoman.documents.message_markup import HELD, Piece, held
from dragoman.text.markup import Tag
from dragoman.text.placeholders import SYNTAXES, any_of, declared_by

# Whatever the flags say: other syntaxes would take only the start of these.
_ALWAYS = [SYNTAXES[name] for name in ("apple-variable", "strftime", "qt-locale")]
_UNFLAGGED = [SYNTAXES[name] for name in ("apple-variable", "qt-locale", "printf")]

_CHARACTERS = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\"}
_ESCAPES = str.maketrans({character: escape for escape, character in _CHARACTERS.items()})
_ESCAPE = re.compile(r"\\(?:033|x1[bB]|e)\[[\d;]*m|\\(?:[0-7]{1,3}|x[0-9a-fA-F]+|.)")
_ACCESS_KEY = re.compile(
    r"(?<![\w&])&(?!\w+;)(?=[^\W\d_])|(?<=[a-zA-Z])&(?!\w+;)(?=[a-z])|(?<![\w%({$`<])_(?=[A-Z][a-z])"
)


class PoMessage:
    def __init__(self, string: str, flags: list[str], line: int, job: Job) -> None:
        """`string` is a msgid as it stands between its quotes."""
        self._string = string
        # "E&xit" is "Exit" to the translator, and the sign goes back afterwards.
        keys = list(_ACCESS_KEY.finditer(string))
        has_key = len(keys) == 1 and "=" not in string and "`" not in string
        self._access_key = string[keys[0].start() : keys[0].end() + 1] if has_key else ""
        text, self._controls = unescaped(_ACCESS_KEY.sub("", string) if has_key else string)
        codes = [Piece("mark", held(index)) for index in range(len(self._controls))]
        self.message = Message(text, _style(flags), codes, line, job)

    @property
    def placeholders(self) -> list[str]:
        pieces = (piece for unit in self.message.units for piece in unit.markup.values())
        return sorted(piece.spelling for piece in pieces if piece.kind == "word")

    def write(self) -> str:
        unit = next((unit for unit in self.message.units if unit.changed), None)
        if unit is None:
            return self._string
        target = unit.target
        if self._access_key:
            unit.target = _with_access_key(target, *self._access_key)
        text, unit.target = self.message.write(), target
        # msgfmt wants both strings to start with a line end, or neither, and the same at their ends.
        text = text if self.message.string.startswith("\n") else text.lstrip("\n")
        text = text if self.message.string.endswith("\n") else text.rstrip("\n")
        return str(HELD.sub(lambda code: self._controls[code[0]], text.translate(_ESCAPES)))


def unescaped(string: str) -> tuple[str, dict[str, str]]:
    """The text of a string, and the escapes of the control characters that are held apart from it."""
    controls: dict[str, str] = {}

    def character(escape: re.Match[str]) -> str:
        if escape[0] in _CHARACTERS:
            return _CHARACTERS[escape[0]]
        controls[code := held(len(controls))] = escape[0]
        return code

    return _ESCAPE.sub(character, string), controls


def _style(flags: list[str]) -> Style:
    if declared := declared_by(flags):
        doubled = "".join({character for syntax in declared for character in syntax.doubled})
        return Style(declared, any_of([*_ALWAYS, *declared]), doubled)
    return Style(_UNFLAGGED, rf"(?<![\w/]){any_of([*_ALWAYS, *_UNFLAGGED])}")  # Not a URL's "%20a".


def _with_access_key(passage: list[str | Tag], sign: str, letter: str) -> list[str | Tag]:
    """Before the same letter if the translation has it, and else before its first one."""
    for pattern in re.escape(letter), r"[^\W\d_]":
        for position, item in enumerate(passage):
            if isinstance(item, str) and (match := re.search(pattern, item, re.IGNORECASE)):
                keyed = item[: match.start()] + sign + item[match.start() :]
                return [*passage[:position], keyed, *passage[position + 1 :]]
    return passage
