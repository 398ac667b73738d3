"""A document that is a ZIP archive: some of its XML parts are rewritten, and the rest are copied."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, replace
from typing import BinaryIO

from lxml import etree

from dragoman import safe_xml
from dragoman.errors import DragomanError
from dragoman.formats.options import Options

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 50_000_000
MAX_MEMBERS = 10_000

UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
# Office programs pack in no other way, and the other ways cannot be unpacked a little at a time.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

_SIGNATURE = re.compile(r"_xmlsignatures/.|META-INF/(?:document)?signatures\.xml")
_PACKED_ALREADY = (".jpg", ".jpeg", ".png", ".gif", ".mp3", ".mp4", ".m4a", ".woff", ".woff2")


class DamagedArchiveError(DragomanError):
    pass


@dataclass
class Allowance:
    """What a document has used of its limits, together with the archives inside it."""

    unpacked: int = 0
    members: int = 0
    parsed: int = 0


class Archive:
    def __init__(
        self, source: BinaryIO, options: Options, kind: str, suffix: str, used: Allowance | None = None
    ) -> None:
        """`kind` and `suffix` say what the file should be, in the message that refuses another."""
        self.options = options
        self.used = used or Allowance()
        self.damaged = DamagedArchiveError(
            f"{options.name} is damaged, locked by a password or no {kind}; save it again as {suffix}"
        )
        self.members = self._unpack(source)
        self._trees: dict[str, etree._ElementTree] = {}
        if any(map(_SIGNATURE.match, self.members)):
            options.notify(
                f"{options.name} is digitally signed, and the signature does not hold for a translation; sign it anew"
            )

    def options_in(self, name: str) -> Options:
        """The options, with messages that name this member."""
        return replace(self.options, name=f"{self.options.name}: {name}")

    def take(self, name: str) -> bytes:
        """A member that is about to be parsed."""
        if name not in self.members:
            raise self.damaged
        self.used.parsed += len(self.members[name])
        if self.used.parsed > MAX_XML_BYTES:
            raise DragomanError(
                f"{self.options.name} holds over {MAX_XML_BYTES // 10**6} MB of XML; split it into smaller ones"
            )
        return self.members[name]

    def read(self, name: str) -> etree._Element:
        return safe_xml.parse(self.take(name), f"{self.options.name}: {name}", self.options.notify).getroot()

    def edit(self, name: str) -> etree._Element:
        """The root of a member, whose changes `save` keeps."""
        if name not in self._trees:
            root = self.read(name)
            # lxml does not write the DOCTYPE of a root with a prefix, so its entities would be left undefined.
            if root.prefix and (entity := next(root.iter(etree.Entity), None)) is not None:
                raise self.options_in(name).error(root.sourceline, f"{entity} is not expanded; write it out as text")
            self._trees[name] = root.getroottree()
        return self._trees[name].getroot()

    def edited(self) -> list[etree._Element]:
        """The roots of all the members that are being edited."""
        return [tree.getroot() for tree in self._trees.values()]

    def save(self) -> None:
        for name, tree in self._trees.items():
            standalone = tree.docinfo.standalone or None
            self.members[name] = etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=standalone)
        self._trees.clear()

    def packed(self) -> bytes:
        self.save()
        return pack(self.members)

    def _unpack(self, source: BinaryIO) -> dict[str, bytes]:
        limit = self.options.unpacked_limit or MAX_UNPACKED_BYTES
        try:
            with zipfile.ZipFile(source) as archive:
                members = archive.infolist()
                if any(member.compress_type not in METHODS for member in members):
                    raise self.damaged
                # The declared sizes can be trusted, because no more than they allow is read.
                self.used.unpacked += sum(member.file_size for member in members)
                self.used.members += len(members)
                if self.used.members > MAX_MEMBERS or self.used.unpacked > limit:
                    raise DragomanError(
                        f"{self.options.name} unpacks to more than {limit // 10**6} MB or {MAX_MEMBERS:,} parts; "
                        "split it into smaller documents"
                    )
                return {member.filename: archive.open(member).read(member.file_size) for member in members}
        except UNREADABLE:
            raise self.damaged from None


def pack(members: dict[str, bytes]) -> bytes:
    """OpenDocument and EPUB are known by a `mimetype` that comes first and is not compressed."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(members, key=lambda name: name != "mimetype"):
            is_stored = name == "mimetype" or name.lower().endswith(("/", *_PACKED_ALREADY))
            method = zipfile.ZIP_STORED if is_stored else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), members[name], method)
    return packed.getvalue()
