"""One gettext message: its escapes, its format flags and its access key."""

import re

from dragoman.formats.bilingual.po_catalog import CHARACTERS, ESCAPE, PoEntry
from dragoman.formats.messages.access_keys import split_access_key, write_with_access_key
from dragoman.formats.messages.codes import CodeTable
from dragoman.formats.messages.markup import Markup
from dragoman.formats.messages.message import About, Message, MessageStyle
from dragoman.formats.options import Options
from dragoman.text.placeholders import SYNTAXES, any_of, declared_by

# Whatever the flags say: other syntaxes would take only the start of these.
_ALWAYS = [SYNTAXES[name] for name in ("apple-variable", "strftime", "qt-locale")]
_UNFLAGGED = [SYNTAXES[name] for name in ("apple-variable", "qt-locale", "printf")]

_ESCAPES = str.maketrans({character: escape for escape, character in CHARACTERS.items()})


class PoMessage:
    def __init__(self, string: str, entry: PoEntry, options: Options) -> None:
        """`string` is the entry's msgid or its plural, as it stands between its quotes."""
        self._string = string
        keyless, self._access_key = split_access_key(string)
        text, self._controls = unescaped(keyless)
        self.message = Message(
            text,
            _style(entry.flags),
            self._controls,
            entry.line,
            options,
            about=About(entry.key, entry.context, entry.notes),
        )

    @property
    def placeholders(self) -> list[str]:
        pieces = (piece for unit in self.message.units for piece in unit.markup.values())
        return sorted(piece.spelling for piece in pieces if piece.kind == "word")

    def write(self) -> str:
        if not self.message.changed:
            return self._string
        text = write_with_access_key(self.message, self._access_key)
        # msgfmt wants both strings to start with a line end, or neither, and the same at their ends.
        text = text if self.message.string.startswith("\n") else text.lstrip("\n")
        text = text if self.message.string.endswith("\n") else text.rstrip("\n")
        return self._controls.spell(text.translate(_ESCAPES))


def unescaped(string: str) -> tuple[str, CodeTable]:
    """The text of a string, and the escapes of the control characters that stand in it as codes."""
    controls = CodeTable(string)

    def character(escape: re.Match[str]) -> str:
        return CHARACTERS.get(escape[0]) or controls.add(Markup("mark", escape[0]))

    return ESCAPE.sub(character, string), controls


def _style(flags: list[str]) -> MessageStyle:
    if declared := declared_by(flags):
        doubled = "".join({character for syntax in declared for character in syntax.doubled})
        return MessageStyle(declared, any_of([*_ALWAYS, *declared]), doubled)
    return MessageStyle(_UNFLAGGED, rf"(?<![\w/]){any_of([*_ALWAYS, *_UNFLAGGED])}")  # Not a URL's "%20a".
