"""A document's sentences beside their translations, for a person to correct. The file is a corpus, and so a memory."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

from dragoman.content.passages import TranslatedSentence
from dragoman.content.units import Unit
from dragoman.errors import DragomanError
from dragoman.files import File, atomic_write, check_output

SUFFIXES = (".xlsx", ".xliff", ".xlf")

_XLIFF = "{urn:oasis:names:tc:xliff:document:1.2}"


class Review:
    """A sentence that occurs several times stands once, so that one correction serves for all."""

    def __init__(self, source_lang: str, target_lang: str) -> None:
        self._languages = source_lang, target_lang
        self._sentences: dict[tuple[str, str], TranslatedSentence] = {}  # by their sources and contexts

    @property
    def sentences(self) -> list[TranslatedSentence]:
        return list(self._sentences.values())

    def add(self, sentences: Iterable[TranslatedSentence], context: str = "") -> None:
        for sentence in sentences:
            self._sentences.setdefault((" ".join(sentence.source.split()), context), sentence)

    def add_units(self, units: Iterable[Unit]) -> None:
        for unit in units:
            self.add(unit.sentences, unit.context)

    def save(self, path: Path) -> None:
        with atomic_write(path) as stream:
            self.write(stream, path.suffix)

    def write(self, stream: IO[bytes], suffix: str) -> None:
        (self._write_sheet if suffix.lower() == ".xlsx" else self._write_xliff)(stream)

    def _write_sheet(self, stream: IO[bytes]) -> None:
        """The most doubtful first. Sorting by `number` gives the document's order."""
        from dragoman.corpus.sheets import Column, write_sheet

        sides = self._languages if len(set(self._languages)) == 2 else ("source", "target")
        columns = [*map(Column, sides), Column("confidence", 13, "0%"), Column("origin", 12), Column("reasons", 45)]
        columns += [Column("match", 45), Column("context", 16), Column("number", 10, "0")]
        numbered = sorted(enumerate(self._sentences.items(), 1), key=lambda entry: entry[1][1].confidence)
        rows = (
            (s.source, s.text, round(s.confidence, 3), s.origin, "\n".join(s.reasons), _match_of(s), context, number)
            for number, ((_, context), s) in numbered
        )
        write_sheet(stream, "Review", columns, rows)

    def _write_xliff(self, stream: IO[bytes]) -> None:
        """In the document's order, as a translator's tool expects."""
        from lxml import etree

        from dragoman import safe_xml
        from dragoman.formats.bilingual import xliff_marks

        root = etree.Element(f"{_XLIFF}xliff", version="1.2", nsmap={None: _XLIFF.strip("{}")})
        languages = dict(zip(("source-language", "target-language"), self._languages, strict=True))
        file = etree.SubElement(root, f"{_XLIFF}file", languages, original="review", datatype="plaintext")
        body = etree.SubElement(file, f"{_XLIFF}body")
        for number, ((_, context), sentence) in enumerate(self._sentences.items(), 1):
            unit = etree.SubElement(body, f"{_XLIFF}trans-unit", id=str(number))
            if context:
                unit.set("resname", safe_xml.without_controls(context)[0])
            for name, text in ("source", sentence.source), ("target", sentence.text):
                etree.SubElement(unit, f"{_XLIFF}{name}").text = safe_xml.without_controls(text)[0]
            xliff_marks.mark_version_1(unit, [sentence.match])
            xliff_marks.add_notes(unit, [sentence])
        etree.indent(root)
        stream.write(etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n")


def check_review(path: Path, output: File, inputs: Iterable[File]) -> None:
    """Before the work, so that a refusal costs none."""
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise DragomanError(f"--review {path}: name a file that ends in .xlsx or .xliff")
    if isinstance(output, Path) and path.resolve() == output.resolve():
        raise DragomanError(f"--review {path} is the translation's name too; give the review another")
    if not path.parent.is_dir():
        raise DragomanError(f"cannot write {path}: there is no folder {path.parent}")
    check_output(path, [*inputs, output])


def _match_of(sentence: TranslatedSentence) -> str:
    if (match := sentence.match) is None:
        return ""
    return "100%" if match.kind == "exact" else f"{match.percentage}%: {match.source}\n{match.target}"
