"""Checksums of what a file holds, which stay the same when only its packaging changes."""

import hashlib
import io
import re
import zipfile
from pathlib import Path

from dragoman.formats.archive import MAX_UNPACKED_BYTES, METHODS, UNREADABLE

_LENGTH = 16
_LARGEST = 50_000_000  # Bytes. Of a larger file, the packaging counts too.
_DECLARATION = re.compile(rb"<\?xml[^>]*>\s*")


def checksum(data: bytes) -> str:
    """Git may change a text's line ends, and each program packs an archive in its own way."""
    if len(data) > _LARGEST:
        return hashlib.sha256(data).hexdigest()[:_LENGTH]
    if data.startswith(b"PK\x03\x04"):
        data = _unpacked(data)
    elif b"\0" not in data:
        data = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()[:_LENGTH]


def checksum_of_file(path: Path) -> str:
    """A video need not fit into memory."""
    with path.open("rb") as stream:
        if path.stat().st_size > _LARGEST:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:_LENGTH]
        return checksum(stream.read())


def _unpacked(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            too_large = sum(member.file_size for member in members) > MAX_UNPACKED_BYTES
            if too_large or any(member.compress_type not in METHODS for member in members):
                return data
            return b"".join(_member(archive, member) for member in members if not member.is_dir())
    except UNREADABLE:
        return data


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        content = _DECLARATION.sub(b"", stream.read(member.file_size), count=1)
    if member.filename.endswith((".rels", "[Content_Types].xml")):  # These are lists in no order.
        content = b"".join(sorted(re.findall(rb"<[^<>]*>", content)))
    return member.filename.encode() + hashlib.sha256(content).digest()
