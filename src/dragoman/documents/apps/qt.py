"""Qt Linguist's .ts. Empty translations are filled, and stay marked as unfinished."""

import re
from dataclasses import replace
from typing import BinaryIO

from dragoman.documents.apps.qt_plurals import numerus_samples
from dragoman.documents.apps.rewriter import Deferred, Rewriter, Value
from dragoman.documents.apps.styles import QT
from dragoman.documents.apps.xml_tree import XmlElement, content_of, plain_value, read_xml
from dragoman.documents.job import Job
from dragoman.documents.message_choices import PluralCount
from dragoman.languages import closeness, primary

_INDENT = "    "
_OPTIONAL_ENDING = re.compile(r"(?<=[a-z])\((e?s)\)")  # %n file(s)


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    text, file, root = read_xml(source, job, "TS", "a Qt Linguist file")
    language = root.get("language")
    # A file for the source's own language is a template, and any translations in it are the true wording.
    is_template = bool(closeness(language, job.source_lang)) and not closeness(language, job.target_lang)
    if is_template or not language:
        _declare(file, root, job.target_lang.replace("-", "_"))
    job.warn_of_other_languages(root.get("sourcelanguage"), None if is_template else language)
    samples = numerus_samples(job.target_lang)
    for context in root.all("context"):
        name = _text(file, context, "name")
        for message in context.all("message"):
            parts = [name, _text(file, message, "source"), _text(file, message, "comment")]
            _fill(file, message, message.get("id") or "|".join(parts).removesuffix("|"), samples, is_template)
    output.write(text.encode(file.translate()))


def _declare(file: Rewriter, root: XmlElement, language: str) -> None:
    if "language" in root.attributes:
        file.replace(*root.span_of("language"), language)
    else:
        end = max((found.end() for found in root.attributes.values()), default=root.start + len("<TS"))
        file.replace(end, end, f' language="{language}"')


def _text(file: Rewriter, parent: XmlElement, name: str) -> str:
    child = parent.first(name)
    return content_of(file, child).string if child else ""


def _fill(file: Rewriter, message: XmlElement, key: str, samples: list[str], is_template: bool) -> None:
    source, old = message.first("source"), message.first("translation")
    if old and old.get("type") in ("vanished", "obsolete"):
        return
    forms = (old.all("numerusform") or old.all("lengthvariant")[:1] or [old]) if old else []
    written = [form for form in forms if content_of(file, form).string.strip()]
    if source is None or (written and not is_template):
        return
    values = [plain_value(file, element, lambda _: QT, has_access_key=True) for element in written or [source]]
    if not values[0].string:
        return
    space = file.space_before((old or source).start)
    parts: list[str | Deferred] = []
    if message.get("numerus") == "yes":
        for index, sample in enumerate(samples):
            form = file.translation(f"{key}[{index}]", _form(file, values, sample), PluralCount(("%n", "%Ln"), sample))
            parts += [space and space + _INDENT, "<numerusform>", form, "</numerusform>"]
        parts.append(space)
    else:
        parts.append(file.translation(key, values[0]))
    start, end = (old.start, old.end) if old else (message.children[-1].end,) * 2
    file.replace(start, end, "" if old else space, '<translation type="unfinished">', *parts, "</translation>")


def _form(file: Rewriter, values: list[Value], sample: str) -> Value:
    value = values[0 if sample == "1" else -1]
    if primary(file.job.source_lang) != "en":
        return value
    return replace(value, string=_OPTIONAL_ENDING.sub("" if sample == "1" else r"\1", value.string))
