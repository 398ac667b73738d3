"""The package that DOCX, PPTX and XLSX share: parts that are known by their content types, and refer to one another."""

import posixpath
from typing import BinaryIO
from urllib.parse import unquote

from dragoman.documents.archive import Allowance, Archive
from dragoman.documents.job import Job

_CONTENT_TYPES = "[Content_Types].xml"
# By suffix: what a user calls it, and how the type of its main part ends.
_KINDS = {
    ".docx": ("Word document", ["wordprocessingml.document.main"]),
    ".pptx": ("PowerPoint presentation", [f"presentationml.{kind}.main" for kind in ("presentation", "slideshow")]),
    ".xlsx": ("Excel workbook", ["spreadsheetml.sheet.main"]),
}


class Package(Archive):
    def __init__(self, source: BinaryIO, job: Job, suffix: str, used: Allowance | None = None) -> None:
        kind, main_types = _KINDS[suffix]
        super().__init__(source, job, kind, suffix, used)
        # A part has a type of its own, or else the type of its extension.
        declared = {
            unquote(node.get("PartName") or node.get("Extension", "")).lower(): node.get("ContentType", "").lower()
            for node in self.read(_CONTENT_TYPES).iter("{*}Override", "{*}Default")
        }
        self._types = {
            name: declared.get(f"/{unquote(name).lower()}") or declared.get(name.lower().rpartition(".")[2], "")
            for name in self.members
            if name != _CONTENT_TYPES
        }
        if not (mains := self.parts(*main_types)):
            raise self.damaged
        self.main = mains[0]

    def parts(self, *kinds: str) -> list[str]:
        """The names of the XML parts whose type ends in one of `kinds`."""
        endings = tuple(f"{kind.lower()}+xml" for kind in kinds)
        return [name for name, kind in self._types.items() if kind.endswith(endings)]

    def related(self, part: str) -> list[str]:
        """The parts that this one refers to."""
        folder, file = posixpath.split(part)
        if (relations := posixpath.join(folder, "_rels", f"{file}.rels")) not in self.members:
            return []
        targets = (node.get("Target", "") for node in self.read(relations).iter("{*}Relationship"))
        names = (posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets)
        return [name for name in names if name in self.members]
