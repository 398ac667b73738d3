"""Anki's "Notes in Plain Text": a table below `#key:value` lines that say how it is written."""

import html
import re
from collections.abc import Iterator
from itertools import chain

from dragoman.corpus import table
from dragoman.corpus.entry import Entry
from dragoman.corpus.formats.delimited import quoted_rows
from dragoman.corpus.lines import lines
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import Reading

_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " "}
_SETTING = re.compile(r"#([a-z ]+):(.*?)\r?")


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    text = lines(entry, request)
    settings = {}
    while setting := _SETTING.fullmatch(line := next(text, "")):
        settings[setting[1]] = setting[2]
    named = settings.get("separator") or "tab"
    separator = _SEPARATORS.get(named.strip().lower(), named[0])
    names = settings.get("columns", "")
    heading = [""] * len(settings)  # blank lines in place of the settings keep the numbers in messages right
    cells = names.split(separator)
    if table.header([cells], entry.name, request) or table.names_languages(cells, request):
        heading[-1] = names
    # The note's id, type, deck and tags are blanked, so that the first two fields are the first two with words.
    about_note = {int(at) - 1 for key, at in settings.items() if key.endswith(" column") and at.strip().isdecimal()}
    is_html = settings.get("html", "").strip() == "true"
    rows = (
        ["" if at in about_note else _plain(cell, is_html) for at, cell in enumerate(row)]
        for row in quoted_rows(chain(heading, [line], text), separator, entry.name)
    )
    return table.pairs(rows, entry.name, request)


def _plain(field: str, is_html: bool) -> str:
    field = re.sub(r"\[sound:[^\]]*\]", "", field)
    if not is_html:
        return field
    field = re.sub(r"(?:\s*<(?:br|/?div|/?p|/?li)\b[^<>]*>)+\s*", " ", field)
    return html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", field))
