"""Writes the pages of docs/reference that follow from the source: flags, formats, settings and limits."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_origin

import typer

from dragoman import config
from dragoman.cli import build_app
from dragoman.formats.table import FORMATS
from dragoman.server import limits

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
NOTICE = "<!-- Written by scripts/make-reference.py. Change the source, and run that. -->"

# The limits of every command, by where each is defined. Those of the server are all in one module.
LIMITS = {
    "translator.translation:MAX_CHARACTERS": "Characters in one text. A plain text file may have any number of lines.",
    "formats.text_file:MAX_BYTES": "A document in a text format, such as Markdown, HTML, PO or JSON.",
    "formats.mail:MAX_BYTES": "A mail, with its attachments.",
    "formats.bilingual.xliff:MAX_BYTES": "An XLIFF file, with its embedded original.",
    "formats.archive:MAX_UNPACKED_BYTES": "An office file or EPUB once it is unpacked.",
    "formats.archive:MAX_XML_BYTES": "The XML that must be parsed in such a file.",
    "formats.archive:MAX_MEMBERS": "Parts of such a file.",
    "formats.pdf.reading:MAX_BYTES": "A PDF.",
    "formats.pdf.reading:MAX_PAGES": "Pages in a PDF.",
    "formats.pdf.reading:MAX_CHARACTERS": "Characters in a PDF.",
    "formats.pdf.reading:MAX_PAGE_CHARACTERS": "Characters on one of its pages.",
    "formats.limits:MAX_TAGS": "Inline tags in one paragraph or message.",
    "formats.limits:MAX_BREAKS": "Lines in one paragraph or message.",
    "formats.limits:MAX_SIGNS": "Signs of markup, such as `[` or `**`, in one paragraph of Markdown, PO or XLIFF.",
    "safe_xml:MAX_DEPTH": "Levels of nesting in XML. Entities are never expanded or fetched.",
    "formats.web.html_tree:MAX_DEPTH": "Levels of nesting in HTML.",
    "formats.web.markdown_parser:MAX_NESTING": "Levels of nesting in Markdown, where a list counts twice.",
    "formats.strings.tree:MAX_DEPTH": "Levels of nesting in JSON and YAML.",
    "formats.strings.yaml_tree:MAX_ALIASED_VALUES": "Values in a YAML file, counting what its aliases stand for.",
    "corpus.lines:MAX_LINE": "Characters in a line of a corpus. A longer line is skipped and counted.",
    "corpus.entry:MAX_EXPANSION": "How many times a compressed corpus may grow, past 128 MB. Unpack a larger one.",
    "memory.index:MAX_UNITS": "Pairs in one memory.",
    "corpus.store:MAX_BYTES": "A memory that corrections are added to. Past this, start a new file and give it first.",
    "corpus.store:MAX_CHARACTERS": "Characters on one side of a correction.",
    "alignment.reading:MOST_SENTENCES": "Sentences in a document that is aligned.",
    "config:MAX_BEAM": "The width of `--beam`.",
}


def pages() -> dict[str, str]:
    made = {"flags.md": _flags(), "formats.md": _formats(), "settings.md": _settings(), "limits.md": _limits()}
    return {name: "\n\n".join([NOTICE, *blocks]) + "\n" for name, blocks in made.items()}


def _flags() -> Iterator[str]:
    yield "# Commands and flags"
    yield (
        "`dragoman COMMAND --help` shows the same, and `dragoman --version` shows the version. A flag that is marked "
        "with … may be repeated. A mistake gives one line on standard error, and exit status 2."
    )
    commands: dict[str, Any] = typer.main.get_command(build_app()).commands
    rows = {
        name: [_flag(parameter, command.context_class(command)) for parameter in command.params]
        for name, command in commands.items()
    }
    every = [row for own in rows.values() for row in own]
    shared = [row for row in dict.fromkeys(every) if every.count(row) > 2 and row[0].startswith("`-")]
    for name, command in commands.items():
        yield f"## {name}"
        yield inspect.cleandoc(command.help)
        yield _table(["Argument or flag", "Meaning"], [row for row in rows[name] if row not in shared])
        if also := ["`" + re.search(r"--[\w-]+", row[0])[0] + "`" for row in rows[name] if row in shared]:
            needed = [row[0] for row in rows[name] if row in shared and row[1].endswith("Required.")]
            needs = f" It requires {' and '.join(needed)}." if needed else ""
            yield f"It also takes the [shared flags](#shared-flags) {', '.join(also)}.{needs}"
    yield "## Shared flags"
    yield _table(["Flag", "Meaning"], dict.fromkeys((flag, text.removesuffix(" Required.")) for flag, text in shared))


def _flag(parameter: Any, context: Any) -> tuple[str, str]:
    if parameter.param_type_name == "argument":
        return f"`{parameter.metavar}`", parameter.help
    spelt = re.sub("[<>]", "", parameter.get_help_record(context)[0])
    default = f" The default is `{parameter.default}`." if parameter.default else ""
    return f"`{spelt}`{' …' * parameter.multiple}", parameter.help + (" Required." if parameter.required else default)


def _formats() -> Iterator[str]:
    yield "# Document formats"
    yield (
        "A file's suffix chooses its format, and `--format` overrides that with any suffix below. Other structured "
        "files, such as CSV, TOML, LaTeX and source code, are refused. The output is UTF-8 unless noted, and keeps the "
        "input's line ends. [Translation rules](translation.md) covers placeholders and plurals."
    )
    yield (
        "Office files, EPUB and HTML get the target's language, and change direction for a right-to-left script. "
        "Pictures, boxes and columns are not moved or resized. A warning names any embedded file that stays "
        "untranslated, and any digital signature that no longer holds."
    )
    suffixes: dict[str, list[str]] = {}
    for suffix, reader in FORMATS.items():
        suffixes.setdefault(reader.partition(":")[0], []).append(f"`{suffix}`")
    for module, own in suffixes.items():
        yield f"## {', '.join(own)}"
        yield inspect.getdoc(resolve_name(module)).replace(".\n\n", ".\n", 1)


def _settings() -> Iterator[str]:
    yield "# Training settings"
    yield (
        "`--set key=value` overrides `--config FILE.toml`, which has one `key = value` on each line and overrides "
        "`--preset`. `none` clears an optional setting. Dragoman fits the automatic settings to the corpus, the time "
        "and the machine, and records all of them in the model's `manifest.json`."
    )
    yield "## Presets"
    yield _table(["Preset", "Description"], map(_preset, config.preset_names()))
    source = inspect.getsource(config.Settings)
    meanings = _docstrings(ast.parse(source).body[0].body)
    for heading, fields in re.findall(r"^    # (.+)\n((?:.+\n)+)", source, re.MULTILINE):
        yield f"## {heading}"
        names = re.findall(r"^    (\w+): ", fields, re.MULTILINE)
        yield _table(["Setting", "Default", "Meaning"], (_setting(name, meanings[name]) for name in names))


def _preset(name: str) -> tuple[str, str]:
    first_line = (config.PRESETS / f"{name}.toml").read_text(encoding="utf-8").partition("\n")[0]
    return f"[`{name}`](../../src/dragoman/presets/{name}.toml)", first_line.removeprefix("# ")


def _setting(name: str, docstring: str) -> tuple[str, str, str]:
    field = config.Settings.model_fields[name]
    meaning, is_automatic, usual = docstring.partition(" Automatic")
    if get_origin(field.annotation) is Literal:
        meaning += f" Values: {', '.join(f'`{value}`' for value in get_args(field.annotation))}."
    default = (usual.strip(":. ") or "automatic") if is_automatic else f"`{str(field.default).lower()}`"
    return f"`{name}`", default, meaning


def _limits() -> Iterator[str]:
    yield "# Limits"
    yield "Input beyond a limit is refused with a message, unless the table says otherwise."
    yield "## Every command"
    rows = [(_amount(name, resolve_name(f"dragoman.{name}")), meaning) for name, meaning in LIMITS.items()]
    yield _table(["Limit", "What it applies to"], rows)
    yield "## The server"
    meanings = _docstrings(ast.parse(inspect.getsource(limits)).body)
    rows = [(_amount(name, value), meanings[name]) for name, value in vars(limits).items() if name.isupper()]
    yield _table(["Limit", "What it applies to"], rows)


def _amount(name: str, value: int) -> str:
    if name.endswith("BYTES"):
        return f"{value / 1e6:,g} MB"
    return f"{value // 60} minutes" if name.endswith("SECONDS") else f"{value:,}"


def _docstrings(statements: Sequence[ast.stmt]) -> dict[str, str]:
    """The string below each assignment, by the name that is assigned to."""
    return {
        re.match(r"\w+", ast.unparse(statement))[0]: " ".join(below.value.value.split())
        for statement, below in pairwise(statements)
        if isinstance(below, ast.Expr) and isinstance(below.value, ast.Constant)
    }


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
