"""A file as what there is to align: its sentences, or its strings by their keys."""

import io
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import regex

from dragoman import formats
from dragoman.alignment.sentences import DocumentPassage, DocumentSentence, split_passages
from dragoman.content.units import is_vouched_for
from dragoman.corpus.entry import COMPRESSIONS, Entry
from dragoman.corpus.pair import tidy
from dragoman.errors import DragomanError
from dragoman.formats.plain import PlainText, text_lines
from dragoman.formats.table import OPENING_BYTES, PLAIN_TEXT
from dragoman.languages import UNSPACED, closeness

MOST_SENTENCES = 50_000

_UNSPACED_END = regex.compile(rf"(?<! )[{UNSPACED}。、！？，」』]$")


@dataclass(frozen=True)
class AlignableFile:
    path: Path
    sentences: list[DocumentSentence]
    keys: list[Hashable] = field(default_factory=list)  # one for each sentence, in a format that has them
    originals: dict[Hashable, str] = field(default_factory=dict)  # what a bilingual file's translations translate
    is_template: bool = False  # a bilingual file whose originals are in the language that was asked for


def read_file(path: Path, language: str, lines: bool, format_name: str | None, encoding: str | None) -> AlignableFile:
    entry = Entry.on_disk(path)
    plain_path = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
    data = b"".join(entry.chunks())
    options = formats.options_for(plain_path, format_name, data[:OPENING_BYTES], encoding=encoding)
    # Read into its own language, each plural has the forms that the file has.
    options = replace(options, name=entry.name, source_lang=language, target_lang=language)
    if options.format == PLAIN_TEXT:
        passages = _plain_passages(data, options, lines)
    elif (document := formats.read(io.BytesIO(data), options)).languages:
        return _bilingual(path, document, language)
    elif strings := {string.key: string.text for string in document.strings if string.key is not None and string.text}:
        return keyed(path, strings)
    else:
        passages = [DocumentPassage(unit.as_text(), unit.times) for unit in document.units]
    sentences = split_passages(passages, language, lines)
    if len(sentences) > MOST_SENTENCES:
        raise DragomanError(f"{path} has over {MOST_SENTENCES:,} sentences; split both documents, into two folders")
    return AlignableFile(path, sentences)


def keyed(path: Path, strings: dict[Any, str], originals: dict[Hashable, str] | None = None) -> AlignableFile:
    numbered = [(key, DocumentSentence(tidy(text), number)) for number, (key, text) in enumerate(strings.items())]
    filled = {key: sentence for key, sentence in numbered if sentence.text}
    return AlignableFile(path, list(filled.values()), list(filled), originals or {})


def join(texts: Sequence[str]) -> str:
    """With spaces, where the script has them."""
    return "".join(text if _UNSPACED_END.search(text[-2:]) else f"{text} " for text in texts).rstrip()


def _plain_passages(data: bytes, options: formats.Options, as_lines: bool) -> list[DocumentPassage]:
    """With the blank lines, which show where paragraphs end."""
    lines = list(text_lines(io.BytesIO(data), options.name, options.encoding, options.chosen_by == "default"))
    return [DocumentPassage(unit.text) for unit in PlainText(lines, joins_paragraphs=not as_lines).units.values()]


def _bilingual(path: Path, document: formats.Document, language: str) -> AlignableFile:
    """A message's key is its context and its original, which two translations of one template share."""
    translations, originals, seen = {}, {}, Counter[Hashable]()
    for unit in document.units:
        if unit.target and is_vouched_for(unit.state, unit.author):
            original = str(unit.source)
            seen[unit.context, original] += 1
            key: Hashable = unit.context, original, seen[unit.context, original]
            translations[key], originals[key] = str(unit.target), original
    source, target = document.languages[0]
    if translations and (closeness(target, language) if target else not closeness(source or "", language)):
        return keyed(path, translations, originals)
    if source and not closeness(source, language):
        raise DragomanError(f"{path} holds no text in {language}; check --from and --to")
    return AlignableFile(path, [], is_template=True)
