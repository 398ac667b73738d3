"""A glossary: a table of terms and their translations, or a bare list of terms that are not to be translated."""

import re
from collections.abc import Iterator
from pathlib import Path

from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import lines
from dragoman.corpus.pair import Pair, tidy
from dragoman.corpus.reading import read_pairs
from dragoman.corpus.request import OneColumnError, Request
from dragoman.errors import DragomanError

_LIST_SUFFIXES = (".txt", ".tsv", ".csv")
_SEPARATOR = re.compile(r"[\t,;|=]")


def read_terms(path: str, source_lang: str, target_lang: str, files: list[Path] | None = None) -> list[Pair]:
    try:
        return list(read_pairs([path], source_lang, target_lang, files=files))
    except OneColumnError:
        if (file := Path(path).expanduser()).suffix.lower() not in _LIST_SUFFIXES or not file.is_file():
            raise
    return list(_read_list(file))


def _read_list(file: Path) -> Iterator[Pair]:
    for number, line in enumerate(lines(Entry.on_disk(file), Request("", "")), 1):
        # Taken for one term, `cat = chat` would never match, and nothing would say so.
        if separator := _SEPARATOR.search(line.strip()):
            raise DragomanError(
                f"{file}, line {number}: {separator[0]!r} may be part of a term or stand before its translation; "
                "put a tab after every term"
            )
        if term := tidy(line):
            yield Pair(term, "")
