"""The entries of a gettext catalogue, as places among its lines.

polib reads an unclosed string one character short, and turns `\\033` in a msgid into `\\\\033` when it saves. Editing
the lines in place avoids both, and leaves a diff that shows only what was filled.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property

from dragoman.formats.options import Options

_EMPTY_HEADER = 'msgid ""\nmsgstr ""\n\n'
_STRING = r'"((?:[^"\\]|\\.)*)"'
_LINE = re.compile(rf"\s*(msgctxt|msgid|msgid_plural|msgstr(?:\s*\[\s*\d\d?\s*\])?)?\s*((?:{_STRING}\s*)+)")
_SHAPE = re.compile(r"(msgctxt )?msgid (msgstr |msgid_plural (msgstr\[\d+\] )+)")
CHARACTERS = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\"}
ESCAPE = re.compile(r"\\(?:033|x1[bB]|e)\[[\d;]*m|\\(?:[0-7]{1,3}|x[0-9a-fA-F]+|.)")
_LINE_OF_TEXT = re.compile(r"(?:[^\\]|\\[^n])*\\n|.+")


@dataclass
class PoEntry:
    """`strings` maps a keyword to what stands between its quotes, with the escapes still in it."""

    strings: dict[str, str] = field(default_factory=dict)
    rows: dict[str, list[int]] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    flag_rows: list[int] = field(default_factory=list)
    first_row: int | None = None  # Of the lines that follow the flags.
    comments: dict[int, str] = field(default_factory=dict)  # A translator's, by their rows.
    notes: list[str] = field(default_factory=list)  # The programmer's comments.
    previous_rows: list[int] = field(default_factory=list)  # Of the msgid that msgmerge took the translation from.
    top_row: int | None = None

    @property
    def key(self) -> str:
        """What gettext finds it by. A plural is a part of it, since another plural needs another translation."""
        names = ("msgctxt", "msgid", "msgid_plural")
        return " ".join(f'{name} "{self.strings[name]}"' for name in names if name in self.strings)

    @property
    def is_header(self) -> bool:
        return self.strings["msgid"] == "" and self.strings.keys() == {"msgid", "msgstr"}

    @property
    def context(self) -> str:
        return unescape(self.strings.get("msgctxt", ""))

    @property
    def line(self) -> int:
        return self.rows["msgid"][0] + 1

    @property
    def sources(self) -> list[str]:
        return [self.strings[keyword] for keyword in ("msgid", "msgid_plural") if keyword in self.strings]

    @property
    def translations(self) -> dict[str, str]:
        return {keyword: string for keyword, string in self.strings.items() if keyword.startswith("msgstr")}


class Catalog:
    def __init__(self, text: str, options: Options) -> None:
        self._lines: list[str | None] = [*text.split("\n")]
        self._above: dict[int | None, list[str]] = {}
        self.entries = _parse(text.split("\n"), options)

    @classmethod
    def with_header(cls, text: str, options: Options) -> "Catalog":
        catalog = cls(text, options)
        return catalog if any(entry.is_header for entry in catalog.entries) else cls(_EMPTY_HEADER + text, options)

    def __str__(self) -> str:
        return self._text(range(len(self._lines)))

    def text_of(self, entry: PoEntry) -> str:
        """As it now stands, with its comments."""
        return self._text(range(entry.top_row or 0, max(rows[-1] for rows in entry.rows.values()) + 1))

    def _text(self, rows: range) -> str:
        lines = (line for row in rows for line in (*self._above.get(row, ()), self._lines[row]))
        return "\n".join(line for line in lines if line is not None)

    @cached_property
    def header(self) -> PoEntry:
        return next(entry for entry in self.entries if entry.is_header)

    def field(self, name: str) -> str:
        match = re.search(rf"(?i)(?:^|\\n){name}:(.*?)(?:\\n|$)", self.header.strings["msgstr"])
        return match[1].strip() if match else ""

    @property
    def language(self) -> str:
        """Without a variant such as `@latin`, and empty for a template's stand-in."""
        code = re.split("[@.]", self.field("Language"))[0]
        return "" if code in ("LANGUAGE", "LL") else code

    @property
    def languages(self) -> tuple[str, str]:
        """The source's and the target's, as far as the header names them."""
        return self.field("X-Source-Language"), self.language

    def set_fields(self, changes: dict[str, str]) -> None:
        lines = {line.partition(":")[0].lower(): line for line in self.header.strings["msgstr"].split("\\n") if line}
        lines |= {name.lower(): f"{name}: {value}" for name, value in changes.items()}
        self.set_translations(self.header, {"msgstr": "".join(f"{line}\\n" for line in lines.values())})

    def set_comments(self, entry: PoEntry, comments: list[str]) -> None:
        for row in entry.comments:
            self._lines[row] = None
        self._above[entry.top_row] = comments

    def remove_previous(self, entry: PoEntry) -> None:
        for row in entry.previous_rows:
            self._lines[row] = None

    def set_translations(self, entry: PoEntry, strings: dict[str, str]) -> None:
        rows = [row for keyword in entry.translations for row in entry.rows[keyword]]
        self._replace(rows, "\n".join(spell_string(keyword, string) for keyword, string in strings.items()))

    def set_flags(self, entry: PoEntry, flags: list[str]) -> None:
        line = f"#, {', '.join(flags)}" if flags else None
        if entry.flag_rows:
            self._replace(entry.flag_rows, line)
        elif line and entry.first_row is not None:
            self._lines[entry.first_row] = f"{line}\n{self._lines[entry.first_row]}"

    def _replace(self, rows: list[int], text: str | None) -> None:
        for row in rows:
            self._lines[row] = None
        self._lines[rows[0]] = text


def unescape(string: str) -> str:
    """The text of what stands between a keyword's quotes. The escape of a control character stays as it is written."""
    return ESCAPE.sub(lambda escape: CHARACTERS.get(escape[0], escape[0]), string)


def spell_string(keyword: str, string: str) -> str:
    lines = _LINE_OF_TEXT.findall(string)
    return f"{keyword} " + "\n".join(f'"{line}"' for line in (["", *lines] if len(lines) > 1 else [string]))


def _parse(lines: list[str], options: Options) -> list[PoEntry]:
    entries = [PoEntry()]
    keyword = ""
    for row, line in enumerate(map(str.strip, lines)):
        if entries[-1].translations and line.startswith(("#", "msgctxt", "msgid")):
            entries.append(PoEntry())
            keyword = ""
        entry = entries[-1]
        if line and entry.top_row is None:
            entry.top_row = row
        if line.startswith("#~") and not entry.strings:  # The flags above it belong to an obsolete entry.
            entries[-1] = PoEntry()
        elif line.startswith("#,"):
            entry.flags += [flag.strip() for flag in line[2:].split(",") if flag.strip()]
            entry.flag_rows.append(row)
        elif line.startswith("#|"):
            entry.previous_rows.append(row)
            entry.first_row = row if entry.first_row is None else entry.first_row
        elif line.startswith("#."):
            entry.notes.append(line[2:].strip())
        elif re.match("#(?![:~])", line):
            entry.comments[row] = line
        elif line and not line.startswith("#"):
            match = _LINE.fullmatch(line)
            if not match or not (match[1] or keyword):
                raise options.error(row + 1, 'not a line of a PO file; write it as msgid "text", with \\" for a quote')
            keyword = "".join(match[1].split()) if match[1] else keyword
            if match[1] and keyword in entry.strings:
                raise options.error(row + 1, f"a second {keyword} in one entry; give every msgid its own msgstr")
            entry.strings[keyword] = entry.strings.get(keyword, "") + "".join(re.findall(_STRING, match[2]))
            entry.rows.setdefault(keyword, []).append(row)
            entry.first_row = row if entry.first_row is None else entry.first_row
    entries = [entry for entry in entries if entry.strings]
    for entry in entries:
        if not _SHAPE.fullmatch("".join(f"{keyword} " for keyword in entry.strings)):
            cure = "an entry needs msgid and msgstr, or msgid, msgid_plural and msgstr[0]; complete this one"
            raise options.error(min(entry.rows.values())[0] + 1, cure)
    return entries
