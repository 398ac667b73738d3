"""Formats that hold each source beside its translation. Their files are merged, and the format then fills the gaps."""

import io
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Protocol, Self, cast

from dragoman.formats.options import DocumentString
from dragoman.formats.text_file import TextFile
from dragoman.projects.document import Document

BILINGUAL = {
    "dragoman.formats.bilingual.po:translate": "dragoman.projects.bilingual_po:PoFile",
    "dragoman.formats.bilingual.xliff:translate": "dragoman.projects.bilingual_xml:XmlFile",
    "dragoman.formats.strings.qt:translate": "dragoman.projects.bilingual_xml:XmlFile",
    "dragoman.formats.strings.apple_catalog:translate": "dragoman.projects.bilingual_apple:AppleFile",
}


class BilingualFile(Protocol):
    strings: list[DocumentString]  # each with a key, and with a target if it has been translated
    keeps_removed: bool  # Whether the file has a place for a translation whose source is gone.

    def merged(self, old: Self | None, kept: Mapping[str, bool], fill: Callable[[bytes], bytes]) -> bytes:
        """This source with the `old` translations of the `kept` keys, and with the others from `fill`.

        `kept` says of each whether it is a person's. A draft gives way to a translation that the source brings.
        """


def read_bilingual(document: Document) -> BilingualFile:
    file = TextFile.read(io.BytesIO(document.data), document.job)
    return cast(BilingualFile, resolve_name(BILINGUAL[document.format])(file, document.job))
