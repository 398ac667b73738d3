"""The table of document formats. Import strings keep a format's libraries unloaded until a file needs them."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from pkgutil import resolve_name
from typing import BinaryIO

from dragoman.content.refusals import OTHER_FORMAT, UNKNOWN_FORMAT, UNSUPPORTED_FORMAT
from dragoman.documents.job import Job
from dragoman.errors import DragomanError

Format = Callable[[BinaryIO, BinaryIO, Job], None]
"""Reads a document from the first stream and writes its translation to the second."""

PLAIN_TEXT = "dragoman.documents.plain:translate"
PDF = "dragoman.documents.pdf:translate"  # the one format that is written as another: DOCX
_PDF_TO_MARKDOWN = "dragoman.documents.pdf:translate_to_markdown"

FORMATS = {
    ".txt": PLAIN_TEXT,
    ".srt": "dragoman.documents.srt:translate",
    ".vtt": "dragoman.documents.vtt:translate",
    ".md": "dragoman.documents.markdown:translate",
    ".markdown": "dragoman.documents.markdown:translate",
    ".html": "dragoman.documents.html:translate",
    ".htm": "dragoman.documents.html:translate",
    ".xhtml": "dragoman.documents.html:translate",
    ".docx": "dragoman.documents.docx:translate",
    ".pptx": "dragoman.documents.pptx:translate",
    ".xlsx": "dragoman.documents.xlsx:translate",
    ".odt": "dragoman.documents.odf:translate",
    ".ods": "dragoman.documents.odf:translate",
    ".odp": "dragoman.documents.odf:translate",
    ".epub": "dragoman.documents.epub:translate",
    ".pdf": PDF,
    ".ass": "dragoman.documents.ass:translate",
    ".ssa": "dragoman.documents.ass:translate",
    ".po": "dragoman.documents.po:translate",
    ".pot": "dragoman.documents.po:translate",
    ".xlf": "dragoman.documents.xliff:translate",
    ".xliff": "dragoman.documents.xliff:translate",
    ".sdlxliff": "dragoman.documents.xliff:translate",
    ".mqxliff": "dragoman.documents.xliff:translate",
    ".json": "dragoman.documents.apps.json_strings:translate",
    ".arb": "dragoman.documents.apps.json_strings:translate",
    ".yaml": "dragoman.documents.apps.yaml_strings:translate",
    ".yml": "dragoman.documents.apps.yaml_strings:translate",
    ".xml": "dragoman.documents.apps.android:translate",
    ".strings": "dragoman.documents.apps.apple_strings:translate",
    ".stringsdict": "dragoman.documents.apps.apple_plurals:translate",
    ".xcstrings": "dragoman.documents.apps.apple_catalog:translate",
    ".properties": "dragoman.documents.apps.properties:translate",
    ".ts": "dragoman.documents.apps.qt:translate",
    ".resx": "dragoman.documents.apps.resx:translate",
    ".resw": "dragoman.documents.apps.resx:translate",
}
_OTHER_NAMES = {"text": "txt", "plain": "txt", "webvtt": "vtt", "android": "xml", "qt": "ts"}
# These refuse a file that looks like settings, unless the user has named its format.
_WHEN_NAMED = {FORMATS[suffix]: f"{FORMATS[suffix]}_any" for suffix in (".json", ".yaml", ".properties")}
WITH_NOTES = (FORMATS[".po"], FORMATS[".xlf"], FORMATS[".docx"], PDF)
OPENING_BYTES = 1_000

# Formats that translating line by line would break, and that a reader above may suit if the user says so.
_DIALECTS = {
    ".xlf": ".mxliff .txlf .xlif .xliff2 .xlf2 .xml",
    ".html": ".shtml .php .jsp .aspx .erb .hbs .vue .xml",
    ".md": ".mdx .mdown .mkd .rmd .qmd",
}
# Those that none suits. No suffix has two letters, since train.pl and train.ts hold Polish and Tsonga.
_OTHERS = """
    .jsonl .ndjson .json5 .jsonc .toml .ini .csv .tsv .ipynb .plist .ftl .tmx .tbx .ttx
    .sub .sbv .ttml .dfxp .smi .lrc
    .rst .tex .adoc .asciidoc .dita .ditamap .sgm .sgml .svg .rss .eml .ics .css .jsx .tsx
    .rtf .doc .docm .dotx .xls .xlsm .ppt .idml .pages .parquet
    .zip .tar .tgz .bz2
"""
NOT_READ = frozenset(" ".join([_OTHERS, *_DIALECTS.values()]).split()).difference(FORMATS)

# How a structured file opens, for when its name says nothing. A sentence may open with a tag or a brace, too.
_PROLOGUE = r"(?:<[?!][^>]*+>\s*+)*+"
_SIGNATURES = {
    "xliff": rf"{_PROLOGUE}<xliff[\s>]",
    "html": rf"(?i:{_PROLOGUE}<html[\s>]|<!doctype\s+html)",
    "vtt": r"WEBVTT\b",
    "srt": r"\d++\s++\d+:\d\d:\d\d[,.]\d+ *-->",
    "po": r'(?:#.*+\s++)*+(?:msgctxt ".*+\s++)?msgid "',
    "ts": rf"{_PROLOGUE}<TS[\s>]",
    "xml": rf"{_PROLOGUE}<resources[\s>]",
    "XML": r"<\?xml\s|<!DOCTYPE\s|(?:<!--[^>]*+>\s*+)*+<(?!span|strong|code|font|mark|small)[A-Za-z][\w:.-]{3,}+"
    r"(?:\s[^<>]*+)?>\s*+<[A-Za-z!]",
    "json": r'(?:\[\s*+)*+\{\s*+"[^"\n]*+"\s*+:[^\r\n]*+(?<![.!?])|(?:\[\s*+)++"[^"\n]*+"\s*+(?:,\s*+"|\]\s*+\Z)',
    "yaml": r"%YAML ",
    "ass": r"\[Script Info\]",
    "TypeScript": r"(?://.*+\s++|/\*(?s:.{0,2000}?)\*/\s++)*+"
    r"(?:import (?:type )?[{*\"']|import \w+ from [\"']|export (?:default|const|function|class|interface|type|[{*]) )",
    "LaTeX": r"(?:%.*+\s++)*+\\documentclass\b",
}


class UnsupportedFormatError(DragomanError):
    """A file is of a kind that is not translated."""


def unsupported(problem: str, named_format: str) -> DragomanError:
    """The refusal of such a file. `named_format` is what the user might name its format as, and on what condition."""
    return UNSUPPORTED_FORMAT.error(problem, ", ".join(FORMATS), named_format, kind=UnsupportedFormatError)


class NoStringsError(DragomanError):
    """A file with the suffix of an app's strings holds something else, as package.json and pom.xml do."""


def choose_format(path: PurePath | None, name: str | None = None, opening: bytes | None = None) -> str:
    """The format that the user named, or else that of the suffix. An unknown suffix, or no path, is plain text.

    A .ts file is Qt's only if it opens as XML. Its `opening` is read from the disk unless it is given.
    """
    if name is not None:
        bare = name.lower().removeprefix(".")
        if (named := f".{_OTHER_NAMES.get(bare, bare)}") not in FORMATS:
            known = ", ".join(suffix[1:] for suffix in FORMATS)
            raise UNKNOWN_FORMAT.error(name, known)
        return _WHEN_NAMED.get(FORMATS[named], FORMATS[named])
    if (suffix := _suffix(path)) in NOT_READ:
        reader = next((own for own, dialects in _DIALECTS.items() if suffix in dialects.split()), ".txt")
        raise unsupported(f"{path}: {suffix} files are not translated", f"{reader[1:]} if that is what it holds")
    if suffix == ".ts" and not _opens_as_xml(_opening(path) if opening is None else opening):
        return PLAIN_TEXT
    return FORMATS.get(suffix, PLAIN_TEXT)


def is_plain_text(path: PurePath | None, name: str | None = None) -> bool:
    return choose_format(path, name) == PLAIN_TEXT


def is_assumed_plain(path: PurePath | None, name: str | None) -> bool:
    """Whether neither the user nor the suffix says what the file holds."""
    return name is None and (_suffix(path) not in FORMATS or _suffix(path) == ".ts")


def refuse_structured_text(opening: str, name: str) -> None:
    opening = opening.lstrip()
    for kind, signature in _SIGNATURES.items():
        if not re.match(signature, opening):
            continue
        if f".{kind}" in FORMATS:
            raise OTHER_FORMAT.error(f"{name} looks like {kind.upper()}", f"{kind}, or txt if it is plain text")
        raise unsupported(f"{name} looks like {kind}, which is not translated", "txt if it is plain text")


def check_output_suffix(output: PurePath, format_: str, source: PurePath | None) -> None:
    """Formats are not converted, so the output's name must not promise another. The input's own suffix always fits."""
    suffix, own = _suffix(output), suffix_of(format_)
    if format_ == PDF:
        if suffix in NOT_READ or FORMATS.get(suffix) not in (None, FORMATS[".docx"], FORMATS[".md"]):
            names = " or ".join(output.with_suffix(other).name for other in (".docx", ".md"))
            raise DragomanError(f"{output}: a PDF is translated into DOCX or Markdown; name it {names}")
        return
    if suffix in (_suffix(source), *_DIALECTS.get(own, "").split()) or (suffix, format_) == (".ts", PLAIN_TEXT):
        return
    if suffix in NOT_READ or FORMATS.get(suffix, FORMATS[own]) != FORMATS[own]:
        raise DragomanError(
            f"{output} would be a {own} file under another format's name: formats are not converted; "
            f"name it {output.with_suffix(own).name}"
        )


def check_notes(format_: str, output: PurePath | None) -> None:
    if format_for_output(format_, output) not in WITH_NOTES:
        raise DragomanError(
            "--notes is for PO, XLIFF and DOCX, which have comments; for others, give --review FILE.xlsx"
        )


def format_for_output(format_: str, output: PurePath | None) -> str:
    """A PDF becomes DOCX under that suffix, and otherwise Markdown, which a terminal can show."""
    return _PDF_TO_MARKDOWN if format_ == PDF and _suffix(output) != ".docx" else format_


def output_suffix(format_: str, source_suffix: str) -> str:
    """The suffix for a translation whose name nobody has chosen."""
    return ".docx" if format_ == PDF else source_suffix


def suffix_of(format_: str) -> str:
    return next(suffix for suffix, other in FORMATS.items() if format_ in (other, _WHEN_NAMED.get(other)))


def load_format(format_: str) -> Format:
    return resolve_name(format_)


def _suffix(path: PurePath | None) -> str:
    return path.suffix.lower() if path else ""


def _opening(path: PurePath | None) -> bytes:
    """Nothing of a pipe, which can be read only once."""
    with suppress(OSError):
        if isinstance(path, Path) and path.is_file():
            with path.open("rb") as file:
                return file.read(OPENING_BYTES)
    return b""


def _opens_as_xml(opening: bytes) -> bool:
    """In UTF-8 or UTF-16, with or without a byte-order mark."""
    text = opening.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return text.startswith((b"<?xml", b"<!DOCTYPE", b"<!--", b"<TS"))
