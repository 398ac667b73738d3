"""Qt Linguist.

Empty translations are filled and stay `unfinished`, which `lrelease` includes unless it is given `-nounfinished`. A
`.ts` file that is not XML is read as plain text, or refused if it is TypeScript.
"""

import re
from dataclasses import replace
from typing import BinaryIO

from dragoman.content import Content
from dragoman.content.units import State, Unit
from dragoman.formats.bilingual.keys import numbered
from dragoman.formats.document import Document
from dragoman.formats.messages.choices import PluralCount
from dragoman.formats.options import Options
from dragoman.formats.strings.qt_plurals import numerus_samples
from dragoman.formats.strings.rewriter import Part, Rewriter, Value
from dragoman.formats.strings.styles import QT
from dragoman.formats.strings.xml_tree import XmlElement, content_of, plain_value, read_xml
from dragoman.languages import closeness, primary

_INDENT = "    "
_OPTIONAL_ENDING = re.compile(r"(?<=[a-z])\((e?s)\)")  # %n file(s)


def read(source: BinaryIO, options: Options) -> Document:
    text, file, root = read_xml(source, options, "TS", "a Qt Linguist file")
    language = root.get("language")
    if (has_wording := is_template(language, options)) or not language:
        _declare(file, root, options.target_lang.replace("-", "_"))
    declared = root.get("sourcelanguage"), None if has_wording else language
    options.warn_of_other_languages(*declared)
    contexts = ((_text(file, context, "name"), context) for context in root.all("context"))
    messages = [(name, message) for name, context in contexts for message in context.all("message")]
    names = (
        entry_name(name, it.get("id") or _text(file, it, "source"), _text(file, it, "comment")) for name, it in messages
    )
    for (name, message), key in zip(messages, numbered(names), strict=True):
        parts = [name, _text(file, message, "source"), _text(file, message, "comment")]
        _add(file, message, key, message.get("id") or "|".join(parts).removesuffix("|"), has_wording)
    return file.document(text.encode, declared)


def is_template(language: str, options: Options) -> bool:
    """Whether a file is for the source's own language, so that any translations in it are the true wording."""
    return bool(closeness(language, options.source_lang)) and not closeness(language, options.target_lang)


def entry_name(context: str | None, name: str | None, comment: str | None) -> str:
    """What tells a message from the others of its file. Its `name` is its id, or else its source."""
    return "/".join(filter(None, [context, name, comment]))


def _declare(file: Rewriter, root: XmlElement, language: str) -> None:
    if "language" in root.attributes:
        file.replace(*root.span_of("language"), language)
    else:
        end = max((found.end() for found in root.attributes.values()), default=root.start + len("<TS"))
        file.replace(end, end, f' language="{language}"')


def _text(file: Rewriter, parent: XmlElement, name: str) -> str:
    child = parent.first(name)
    return content_of(file, child).string if child else ""


def _add(file: Rewriter, message: XmlElement, key: str, context: str, has_wording: bool) -> None:
    source, old = message.first("source"), message.first("translation")
    if source is None or (old and old.get("type") in ("vanished", "obsolete")):
        return
    forms = (old.all("numerusform") or old.all("lengthvariant")[:1] or [old]) if old else []
    written = [form for form in forms if content_of(file, form).string.strip()]
    notes = [note for name in ("comment", "extracomment") if (note := _text(file, message, name))]
    values = [
        replace(plain_value(file, element, lambda _: QT, has_access_key=True), notes=notes)
        for element in written or [source]
    ]
    if old and written and not has_wording:
        original = Content.of([plain_value(file, source, lambda _: QT).text])
        state: State = "draft" if old.get("type") == "unfinished" else "approved"
        targets = (Content.of([value.text]) for value in values)
        file.add_translated([Unit(original, target, state, None, context, notes, key) for target in targets])
    elif values[0].string:
        space = file.space_before((old or source).start)
        parts = (
            _forms(file, values, key, context, space)
            if message.get("numerus") == "yes"
            else [file.translation(context, values[0], entry=key)]
        )
        start, end = (old.start, old.end) if old else (message.children[-1].end,) * 2
        file.fill(start, end, "" if old else space, '<translation type="unfinished">', *parts, "</translation>")


def _forms(file: Rewriter, values: list[Value], key: str, context: str, space: str) -> list[Part]:
    parts: list[Part] = []
    for index, sample in enumerate(numerus_samples(file.options.target_lang)):
        count = PluralCount(("%n", "%Ln"), sample)
        form = file.translation(f"{context}[{index}]", _form(file, values, sample), count, key)
        parts += [space and space + _INDENT, "<numerusform>", form, "</numerusform>"]
    return [*parts, space]


def _form(file: Rewriter, values: list[Value], sample: str) -> Value:
    value = values[0 if sample == "1" else -1]
    if primary(file.options.source_lang) != "en":
        return value
    return replace(value, string=_OPTIONAL_ENDING.sub("" if sample == "1" else r"\1", value.string))
