"""The table of document formats. Import strings keep a format's libraries unloaded until a file needs them.

The docstring of each reader's module is its entry in `docs/reference/formats.md`, so it is written for users.
"""

import re
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from dragoman.content.refusals import OTHER_FORMAT, UNKNOWN_FORMAT, UNSUPPORTED_FORMAT
from dragoman.errors import DragomanError
from dragoman.formats.options import ChosenBy, Options

STANDARD_INPUT = "standard input"  # what messages call any stream

# Each names a function from a stream and its `Options` to a `Document`.
PLAIN_TEXT = "dragoman.formats.plain:read"
PDF = "dragoman.formats.pdf.reading:read"  # the one format that is written as another: DOCX
_PDF_TO_MARKDOWN = "dragoman.formats.pdf.reading:read_as_markdown"

FORMATS = {
    ".txt": PLAIN_TEXT,
    ".srt": "dragoman.formats.subtitles.srt:read",
    ".vtt": "dragoman.formats.subtitles.vtt:read",
    ".md": "dragoman.formats.web.markdown:read",
    ".markdown": "dragoman.formats.web.markdown:read",
    ".mdx": "dragoman.formats.web.markdown:read_mdx",
    ".html": "dragoman.formats.web.html:read",
    ".htm": "dragoman.formats.web.html:read",
    ".xhtml": "dragoman.formats.web.html:read",
    ".docx": "dragoman.formats.office.docx:read",
    ".pptx": "dragoman.formats.office.pptx:read",
    ".xlsx": "dragoman.formats.office.xlsx:read",
    ".odt": "dragoman.formats.office.odf:read",
    ".ods": "dragoman.formats.office.odf:read",
    ".odp": "dragoman.formats.office.odf:read",
    ".epub": "dragoman.formats.web.epub:read",
    ".pdf": PDF,
    ".eml": "dragoman.formats.mail:read",
    ".ass": "dragoman.formats.subtitles.ass:read",
    ".ssa": "dragoman.formats.subtitles.ass:read",
    ".po": "dragoman.formats.bilingual.po:read",
    ".pot": "dragoman.formats.bilingual.po:read",
    ".xlf": "dragoman.formats.bilingual.xliff:read",
    ".xliff": "dragoman.formats.bilingual.xliff:read",
    ".sdlxliff": "dragoman.formats.bilingual.xliff:read",
    ".mqxliff": "dragoman.formats.bilingual.xliff:read",
    ".json": "dragoman.formats.strings.json_strings:read",
    ".arb": "dragoman.formats.strings.json_strings:read",
    ".yaml": "dragoman.formats.strings.yaml_strings:read",
    ".yml": "dragoman.formats.strings.yaml_strings:read",
    ".xml": "dragoman.formats.strings.android:read",
    ".strings": "dragoman.formats.strings.apple_strings:read",
    ".stringsdict": "dragoman.formats.strings.apple_plurals:read",
    ".xcstrings": "dragoman.formats.strings.apple_catalog:read",
    ".properties": "dragoman.formats.strings.properties:read",
    ".ts": "dragoman.formats.strings.qt:read",
    ".resx": "dragoman.formats.strings.resx:read",
    ".resw": "dragoman.formats.strings.resx:read",
}
# For each bilingual format, the class that brings its translations into a new version of its source
MERGERS = {
    FORMATS[".po"]: "dragoman.formats.bilingual.po_merge:PoFile",
    FORMATS[".xlf"]: "dragoman.formats.bilingual.xml_merge:XliffFile",
    FORMATS[".ts"]: "dragoman.formats.strings.qt_merge:QtFile",
    FORMATS[".xcstrings"]: "dragoman.formats.strings.apple_merge:AppleFile",
}
_OTHER_NAMES = {"text": "txt", "plain": "txt", "webvtt": "vtt", "android": "xml", "qt": "ts"}
WITH_NOTES = (FORMATS[".po"], FORMATS[".xlf"], FORMATS[".docx"], PDF)
OPENING_BYTES = 1_000

# Formats that translating line by line would break, and that a reader above may suit if the user says so.
_DIALECTS = {
    ".xlf": ".mxliff .txlf .xlif .xliff2 .xlf2 .xml",
    ".html": ".shtml .php .jsp .aspx .erb .hbs .vue .xml",
    ".md": ".mdown .mkd .rmd .qmd",
}
# Those that none suits. No suffix is a language's code, since train.pl and train.cs hold Polish and Czech.
_OTHERS = """
    .jsonl .ndjson .json5 .jsonc .toml .ini .csv .tsv .ipynb .plist .ftl .tmx .tbx .ttx
    .sub .sbv .ttml .dfxp .smi .lrc
    .rst .tex .adoc .asciidoc .dita .ditamap .sgm .sgml .svg .rss .ics
    .rtf .doc .docm .dotx .xls .xlsm .ppt .idml .pages .parquet
    .zip .tar .tgz .bz2
"""
_SOURCE_CODE = """
    .py .pyi .pyw .js .mjs .cjs .jsx .tsx .css .scss .sass .less .svelte .java .kt .kts .scala .groovy .gradle .clj
    .c .h .cc .cpp .cxx .hpp .m .mm .swift .go .rs .rb .r .jl .dart .hs .ex .exs .erl .vb .zig .sql .bash .zsh .ps1 .cmd
    .cmake .proto .tf .cfg .conf
"""
_BUILD_FILES = ("makefile", "dockerfile", "gemfile", "rakefile", "jenkinsfile")
NOT_READ = frozenset(" ".join([_OTHERS, _SOURCE_CODE, *_DIALECTS.values()]).split()).difference(FORMATS)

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
    "source code": r"#! ?/\w|<\?php\b|@echo off\b|"
    r"(?:(?:#[ \n]|//|-- ).*+\s*+|/\*(?s:.{0,2000}?)\*/\s++|\"{3}(?s:.{0,2000}?)\"{3}\s++)*+"
    r"(?:#include ?[<\"]|(?:using|use|package|import|namespace) [\w.:*]+;|package main\s|import [\w.]+(?: as \w+)?\r?\n"
    r"|from [\w.]+ import \w|(?:def|func|function|fn) [\w.:]+ ?\(.*\).*[:{]\r?\n|class \w+(?:\(.*\))?:\r?\n[ \t]"
    r"|(?:const|let|var|local|my) [$@]?\w+ = .*[;{(]|set -e|FROM [\w./-]+:\w)",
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
        return FORMATS[named]
    if (suffix := _suffix(path)) in _SOURCE_CODE.split() or (path and path.name.lower() in _BUILD_FILES):
        problem = f"{path} is named like a program's source code, which translating would break"
        raise unsupported(problem, "txt if it is plain text")
    if suffix in NOT_READ:
        reader = next((own for own, dialects in _DIALECTS.items() if suffix in dialects.split()), ".txt")
        raise unsupported(f"{path}: {suffix} files are not translated", f"{reader[1:]} if that is what it holds")
    if suffix == ".ts" and not _opens_as_xml(_opening(path) if opening is None else opening):
        return PLAIN_TEXT
    return FORMATS.get(suffix, PLAIN_TEXT)


def is_plain_text(path: PurePath | None, name: str | None = None) -> bool:
    return choose_format(path, name) == PLAIN_TEXT


def options_for(path: PurePath | None, name: str | None = None, opening: bytes | None = None, **others: Any) -> Options:
    """How to read that file or, with no path, a stream. The arguments are those of `choose_format` and of `Options`."""
    format_ = choose_format(path, name, opening)
    chosen_by: ChosenBy = (
        "user" if name is not None else "suffix" if FORMATS.get(_suffix(path)) == format_ else "default"
    )
    return Options(str(path or STANDARD_INPUT), format_, chosen_by=chosen_by, **others)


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
    return next(suffix for suffix, other in FORMATS.items() if format_ == other)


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
