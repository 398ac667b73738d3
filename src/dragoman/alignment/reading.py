"""A file as what there is to align: its sentences, or its strings by their keys."""

import io
import json
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex

from dragoman.alignment.sentences import DocumentSentence, split_passages
from dragoman.corpus.entry import COMPRESSIONS, Entry
from dragoman.corpus.formats import po, xliff
from dragoman.corpus.pair import tidy
from dragoman.corpus.request import Request
from dragoman.documents.formats import FORMATS, PLAIN_TEXT, choose_format, is_assumed_plain
from dragoman.documents.gathering import DocumentPassage, gather_text
from dragoman.errors import DragomanError
from dragoman.files import decode
from dragoman.languages import UNSPACED, closeness, closest

MOST_SENTENCES = 50_000
WRAPPED_WIDTHS = range(30, 121)  # in characters

_BILINGUAL = {FORMATS[".po"]: po.read, FORMATS[".xlf"]: xliff.read}
_OPEN_END = regex.compile(r"[\p{L}\p{M},-]$")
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
    format_ = choose_format(plain_path, format_name)
    if format_ in _BILINGUAL:
        return _bilingual(entry, format_, language, encoding)
    data = b"".join(entry.chunks())
    if format_ == FORMATS[".xcstrings"]:
        return keyed(path, _catalogue(decode(data, entry.name, encoding), entry.name, language))
    assumed_plain = is_assumed_plain(plain_path, format_name)
    passages, strings = gather_text(io.BytesIO(data), format_, entry.name, language, encoding, assumed_plain)
    if strings:
        return keyed(path, strings)
    sentences = split_passages(
        _unwrapped(passages) if format_ == PLAIN_TEXT and not lines else passages, language, lines
    )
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


def _unwrapped(passages: list[DocumentPassage]) -> list[DocumentPassage]:
    """Of a text that was wrapped at one width, as old books and letters are, the paragraphs. Else its lines."""
    lines = [passage.text.strip() for passage in passages]
    lengths = sorted(map(len, filter(None, lines))) or [0]
    width = lengths[int(0.95 * len(lengths))]
    full = [
        bool(after) and len(line) + min(len(after.split()[0]), 15) >= 0.85 * width
        for line, after in zip(lines, [*lines[1:], ""], strict=True)
    ]
    broken = sum(is_full and bool(_OPEN_END.search(line)) for line, is_full in zip(lines, full, strict=True))
    goes_on = sum(not line[:1].isupper() for line, is_full in zip(lines[1:], full, strict=False) if is_full)
    if width not in WRAPPED_WIDTHS or broken < len(lengths) / 3 or goes_on < sum(full) / 3:
        return passages
    paragraphs: list[list[str]] = [[]]
    for line, after, is_full in zip(lines, [*lines[1:], ""], full, strict=True):
        paragraphs[-1].append(line)
        if not is_full and not (after[:1].islower() and _OPEN_END.search(line)):
            paragraphs.append([])
    return [DocumentPassage(join(paragraph)) for paragraph in paragraphs]


@dataclass(frozen=True)
class _AsWritten(Request):
    """It takes a file in the file's own direction, and notes which that is."""

    declared: dict[str, str | None] = field(default_factory=dict)

    def is_reverse_of(self, source: str | None, target: str | None, name: str) -> bool:
        self.declared.update(source=source, target=target)
        return False


def _bilingual(entry: Entry, format_: str, language: str, encoding: str | None) -> AlignableFile:
    """A message's key is its context and its original, which two translations of one template share."""
    request = _AsWritten("", "", encoding=encoding, detailed=True)
    translations, originals, seen = {}, {}, Counter[Hashable]()
    for original, translation, _, details in _BILINGUAL[format_](entry, request):
        seen[details.context, original] += 1
        key: Hashable = details.context, original, seen[details.context, original]
        translations[key], originals[key] = translation, original
    source, target = request.declared.get("source"), request.declared.get("target")
    if translations and (closeness(target, language) if target else not closeness(source or "", language)):
        return keyed(entry.home, translations, originals)
    if source and not closeness(source, language):
        raise DragomanError(f"{entry.name} holds no text in {language}; check --from and --to")
    return AlignableFile(entry.home, [], is_template=True)


def _catalogue(text: str, name: str, language: str) -> dict[str, str]:
    """One language of Apple's string catalogue, which holds them all."""

    def values(node: Any, key: str) -> Iterator[tuple[str, str]]:
        for part, child in node.items() if isinstance(node, dict) else ():
            yield from [(key, child)] if part == "value" else values(child, f"{key}/{part}")

    strings: dict[str, str] = {}
    try:
        root = json.loads(text)
        for key, entry in root["strings"].items():
            languages = entry.get("localizations", {})
            if found := closest(languages, language):
                strings |= {key: str(value) for key, value in values(languages[found[0]], key)}
            elif closeness(root["sourceLanguage"], language):
                strings[f"{key}/stringUnit"] = key
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise DragomanError(f"{name} is not a string catalogue; save it from Xcode") from None
    return strings
