"""Gettext catalogues, with a pair for each plural form."""

import gettext
import re
from collections.abc import Iterator

import polib

from dragoman.content.issues import Problem
from dragoman.corpus.entry import Entry
from dragoman.corpus.lines import lines
from dragoman.corpus.pair import tidy
from dragoman.corpus.request import Request
from dragoman.corpus.translation_unit import PairDetails, Reading

BAD_SYNTAX = Problem(
    "bad-po-syntax",
    "{0}: not valid PO syntax",
    terminal_cure="msgfmt --check says more",
    page_cure="mend it in an editor for PO files",
)


def read(entry: Entry, request: Request) -> Iterator[Reading]:
    catalogue = _parse(entry, request)
    source_lang, target_lang = (catalogue.metadata.get(key, "") for key in ("X-Source-Language", "Language"))
    reverse = request.is_reverse_of(source_lang, target_lang.partition("@")[0], entry.name)
    singular = _singular_form(catalogue.metadata.get("Plural-Forms", ""))
    date = catalogue.metadata.get("PO-Revision-Date", "")
    for message in catalogue:
        if message.obsolete:
            continue
        about = message.linenum or 1, PairDetails(context=message.msgctxt or "", date=date)
        for source, target in _forms(message, singular):
            if not target:
                request.dropped["not translated"] += 1
            elif message.fuzzy:
                request.dropped["marked fuzzy"] += 1
            else:
                yield (target, source, *about) if reverse else (source, target, *about)


def _parse(entry: Entry, request: Request) -> polib.POFile:
    # polib would split a line at any Unicode break, and take text with no line end for a file's name.
    text = "".join(f"{tidy(line)}\n" for line in lines(entry, request)) + "\n"
    try:
        return polib.pofile(text, encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        line = re.search(r"\(line (\d+)\)", str(error))
        where = f"{entry.name}, line {line[1]}" if line else entry.name
        raise BAD_SYNTAX.error(where) from None


def _singular_form(plural_forms: str) -> int:
    """Which form goes with the number one: the first in most languages, but in Arabic the second."""
    try:
        return gettext.c2py(plural_forms.partition("plural=")[2].strip("; "))(1)
    except (ValueError, ArithmeticError):
        return 0


def _forms(message: polib.POEntry, singular: int) -> list[tuple[str, str]]:
    if not message.msgid_plural:
        return [(message.msgid, message.msgstr)]
    one = message.msgstr_plural.get(singular, "")
    others = [text for form, text in sorted(message.msgstr_plural.items()) if form != singular]
    return [(message.msgid, one), *((message.msgid_plural, text) for text in dict.fromkeys(others or [one]))]
