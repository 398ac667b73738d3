"""The package that DOCX, PPTX and XLSX share: parts that are known by their content types, and refer to one another."""

import posixpath
from typing import BinaryIO
from urllib.parse import unquote

from dragoman.formats.archive import Allowance, Archive
from dragoman.formats.options import Options
from dragoman.safe_xml import add_child

_CONTENT_TYPES = "[Content_Types].xml"
_NO_RELATIONS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
# By suffix: what a user calls it, and how the type of its main part ends.
_KINDS = {
    ".docx": ("Word document", ["wordprocessingml.document.main"]),
    ".pptx": ("PowerPoint presentation", [f"presentationml.{kind}.main" for kind in ("presentation", "slideshow")]),
    ".xlsx": ("Excel workbook", ["spreadsheetml.sheet.main"]),
}


class Package(Archive):
    def __init__(self, source: BinaryIO, options: Options, suffix: str, used: Allowance | None = None) -> None:
        kind, main_types = _KINDS[suffix]
        super().__init__(source, options, kind, suffix, used)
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

    def add_part(self, name: str, content: bytes, kind: str, relation: str) -> None:
        """One that stands beside the main part, which refers to it."""
        folder, file = posixpath.split(self.main)
        relations = posixpath.join(folder, "_rels", f"{file}.rels")
        self.members[name] = content
        self.members.setdefault(relations, _NO_RELATIONS)
        own_type = f"application/vnd.openxmlformats-officedocument.{kind}+xml"
        add_child(self.edit(_CONTENT_TYPES), "Override").attrib.update(
            {"PartName": f"/{name}", "ContentType": own_type}
        )
        target = posixpath.basename(name)
        add_child(self.edit(relations), "Relationship").attrib.update(
            {"Id": f"dragoman-{target}", "Type": relation, "Target": target}
        )

    def related(self, part: str) -> list[str]:
        """The parts that this one refers to."""
        folder, file = posixpath.split(part)
        if (relations := posixpath.join(folder, "_rels", f"{file}.rels")) not in self.members:
            return []
        targets = (node.get("Target", "") for node in self.read(relations).iter("{*}Relationship"))
        names = (posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets)
        return [name for name in names if name in self.members]
