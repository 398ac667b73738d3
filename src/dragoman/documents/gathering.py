"""The text of a document, gathered by running its format with a job that translates nothing."""

import html
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

from dragoman.allocator import collecting_seldom
from dragoman.content import Code
from dragoman.documents.formats import FORMATS, load_format
from dragoman.documents.html_tree import Element, source_of
from dragoman.documents.job import DocumentString, Job
from dragoman.documents.unit import Unit
from dragoman.languages import ANY

_HTML_TAG = re.compile(r"(?<!`)</?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>")


class DocumentPassage(NamedTuple):
    """A paragraph, a heading, a cell, a line of plain text or a sentence of subtitles, without its markup."""

    text: str
    times: tuple[float, float] | None = None


class DocumentText(NamedTuple):
    passages: list[DocumentPassage]
    strings: dict[str, str]  # by key, in a format that has keys


@dataclass(frozen=True)
class _GatheringJob(Job):
    gathered: list[DocumentPassage] = field(default_factory=list)

    def translate_batch(self, units: Sequence[Unit[Any]]) -> None:
        self.gathered.extend(DocumentPassage(_text(unit), unit.times) for unit in units)


def gather_text(
    source: BinaryIO, format_: str, name: str, language: str, encoding: str | None, assumed_plain: bool = False
) -> DocumentText:
    strings: dict[str, str] = {}

    def note(string: DocumentString) -> None:
        if string.key is not None:
            strings[string.key], string.target = string.text, string.source

    # Into the same language, each plural has the forms that the file has. Qt's format gives up its translations only
    # as the wording of a template, which is for another language.
    into = ANY if format_ == FORMATS[".ts"] else language
    job = _GatheringJob(
        list, name, language, into, encoding, _ignore, _ignore, assumed_plain=assumed_plain, recall=note, linked=None
    )
    with collecting_seldom():
        load_format(format_)(source, io.BytesIO(), job)
    return DocumentText(job.gathered, strings)


def _ignore(_: object) -> None:
    """What a format says of its work is about translating, and nothing is translated here."""


def _text(unit: Unit[Any]) -> str:
    return "".join(_word(unit.markup[it]) * (it.kind == "word") if isinstance(it, Code) else it for it in unit.source)


def _word(markup: Any) -> str:
    """Inline code and the like are not translated, but the sentence needs them. A picture leaves nothing."""
    if isinstance(markup, tuple) and isinstance(markup[-1], Element):
        return html.unescape(_HTML_TAG.sub("", source_of(markup[-1])))
    return "" if getattr(markup, "alt", None) else _HTML_TAG.sub("", getattr(markup, "spelling", "")).strip("`")
