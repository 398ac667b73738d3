"""Word documents: a ZIP archive of XML parts, of which those with paragraphs are rewritten and the rest are copied."""

import io
import zipfile
import zlib
from dataclasses import replace
from typing import BinaryIO

from lxml import etree

from dragoman import safe_xml
from dragoman.documents.docx_paragraph import Paragraph
from dragoman.documents.job import Job
from dragoman.documents.limits import check_passage
from dragoman.errors import DragomanError
from dragoman.languages import closeness

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 50_000_000
MAX_MEMBERS = 10_000

_CONTENT_TYPES = "[Content_Types].xml"
_MAIN = "wordprocessingml.document.main+xml"
_PARTS = (
    _MAIN,
    *(f"wordprocessingml.{kind}+xml" for kind in ["header", "footer", "footnotes", "endnotes", "comments", "styles"]),
)


def translate(source: BinaryIO, output: BinaryIO, job: Job) -> None:
    members = _unpack(source, job)
    parts = _parse_parts(members, job)
    paragraphs = []
    for name, tree in parts.items():
        for number, node in enumerate(tree.iter(_name("p", tree)), 1):
            paragraphs.append(Paragraph(node))
            # Word writes a whole part on one line.
            place = replace(job, name=f"{job.name}: {name}, paragraph {number}")
            check_passage(paragraphs[-1].unit, node.sourceline, place)
    job.translate([paragraph.unit for paragraph in paragraphs])
    for paragraph in paragraphs:
        if paragraph.unit.changed:
            paragraph.write()
    for name, tree in parts.items():
        _set_language(tree, job)
        members[name] = etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    output.write(packed.getbuffer())


def _unpack(source: BinaryIO, job: Job) -> dict[str, bytes]:
    limit = job.unpacked_limit or MAX_UNPACKED_BYTES
    try:
        with zipfile.ZipFile(source) as archive:
            members = archive.infolist()
            # Word packs in no other way, and the other ways cannot be unpacked a little at a time.
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise _not_word(job)
            # The declared sizes can be trusted, because no more than they allow is read.
            if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > limit:
                raise DragomanError(
                    f"{job.name} unpacks to more than {limit // 10**6} MB or {MAX_MEMBERS:,} parts; "
                    "split it into smaller documents"
                )
            return {member.filename: archive.open(member).read(member.file_size) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise _not_word(job) from None


def _parse_parts(members: dict[str, bytes], job: Job) -> dict[str, etree._ElementTree]:
    budget = MAX_XML_BYTES

    def parse(name: str) -> etree._ElementTree:
        nonlocal budget
        if (budget := budget - len(members[name])) < 0:
            raise DragomanError(f"{job.name} holds over {MAX_XML_BYTES // 10**6} MB of XML; split it into smaller ones")
        return safe_xml.parse(members[name], f"{job.name}: {name}", job.notify)

    if _CONTENT_TYPES not in members:
        raise _not_word(job)
    # A part has a type of its own, or else the type of its extension.
    declared = {
        (node.get("PartName") or node.get("Extension", "")).lower(): node.get("ContentType", "")
        for node in parse(_CONTENT_TYPES).iter("{*}Override", "{*}Default")
    }
    types = {
        name: declared.get(f"/{name.lower()}") or declared.get(name.lower().rpartition(".")[2], "")
        for name in members
        if name != _CONTENT_TYPES
    }
    if not any(kind.endswith(_MAIN) for kind in types.values()):
        raise _not_word(job)
    return {name: parse(name) for name, kind in types.items() if kind.endswith(_PARTS)}


def _not_word(job: Job) -> DragomanError:
    return DragomanError(f"{job.name} is damaged, locked by a password or no Word document; save it again as .docx")


def _set_language(tree: etree._ElementTree, job: Job) -> None:
    """Otherwise the spelling checker underlines every word."""
    value = _name("val", tree)
    for node in tree.iter(_name("lang", tree)):
        if closeness(node.get(value, ""), job.source_lang):
            node.set(value, job.target_lang)


def _name(local_name: str, tree: etree._ElementTree) -> str:
    """Strict and transitional documents use the same names in different namespaces."""
    return etree.QName(etree.QName(tree.getroot()).namespace, local_name).text
