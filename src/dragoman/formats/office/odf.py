"""OpenDocument texts, spreadsheets and presentations.

They are translated like the files of Word, Excel and PowerPoint.
"""

import posixpath
from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree

from dragoman.errors import DragomanError
from dragoman.formats.archive import Archive
from dragoman.formats.contents import Contents, Label
from dragoman.formats.document import Document
from dragoman.formats.office.formulas import Dependencies
from dragoman.formats.office.odf_language import set_language
from dragoman.formats.office.odf_paragraph import OFFICE, TABLE, TEXT, OpenParagraph, looks_of, namespace
from dragoman.formats.office.runs import qualified
from dragoman.formats.options import Options
from dragoman.formats.pieces import text_of
from dragoman.safe_xml import local_name

SVG, FORM = namespace("svg-compatible"), namespace("form")

_MANIFEST = "META-INF/manifest.xml"
_CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
_LABELS = ("{*}footer-decl", "{*}header-decl", f"{TEXT}index-title-template")
_PARTIAL_RULES = ("contains-text", "not-contains-text", "begins-with", "ends-with")

Cells = dict[etree._Element, list[OpenParagraph]]


def read(source: BinaryIO, options: Options) -> Document:
    archive = Archive(source, options, "OpenDocument file", ".odt, .ods or .odp")
    if b"encryption-data" in archive.members.get(_MANIFEST, b""):
        raise DragomanError(f"{options.name} is locked by a password; save a copy without one")
    if archive.edit("content.xml").tag != f"{OFFICE}document-content":
        raise archive.damaged
    contents, dependencies = Contents(), Dependencies()
    cells: Cells = {}
    results = []
    # A chart or another embedded object is a folder with the same two files.
    for name in archive.members:
        if posixpath.basename(name) in ("content.xml", "styles.xml") and archive.members[name]:
            root = archive.edit(name)
            cells |= _read_part(root, contents, archive.options_in(name))
            if root.find(f"{OFFICE}body/{OFFICE}spreadsheet") is not None:
                _read_dependencies(root, dependencies)
                results += root.iterfind(f".//{TABLE}table-cell[@{TABLE}formula][@{OFFICE}value-type='string']")
    contents.add((label for root in archive.edited() for label in _choices(root)), options)

    def write() -> bytes:
        contents.share_targets()
        translations = _reconcile(cells, dependencies, options)
        contents.write()
        for cell in results:
            _update_result(cell, translations)
        untranslated = contents.untranslated()
        for root in archive.edited():
            set_language(root, options, untranslated)
        return archive.packed()

    return Document(write, contents.units())


def _read_part(root: etree._Element, contents: Contents, options: Options) -> Cells:
    looks = looks_of(root)
    deleted = {node for changes in root.iter(f"{TEXT}tracked-changes") for node in changes.iter()}
    nodes = (node for node in root.iter(f"{TEXT}p", f"{TEXT}h") if node not in deleted and not _shows_a_value(node))
    cells: Cells = {}
    for paragraph in contents.add((OpenParagraph(node, looks) for node in nodes), options):
        if (parent := paragraph.node.getparent()).tag in _CELLS:
            cells.setdefault(parent, []).append(paragraph)
    contents.add(map(Label, root.iter(*_LABELS)), options)
    contents.add_attributes(root.iter(f"{TABLE}help-message", f"{TABLE}error-message"), f"{TABLE}title")
    if root.find(f"{OFFICE}body/{OFFICE}chart") is None:  # There a description is the address of the chart's data.
        contents.add(map(Label, root.iter(f"{SVG}title", f"{SVG}desc")), options)
    return cells


class _ShownChoice(Label):
    """The text in a list's element, which stands after its items or in a span."""

    def write(self) -> None:
        text = self.translation
        for old in self.node.xpath(".//text()[normalize-space()]"):
            setattr(old.getparent(), "tail" if old.is_tail else "text", text)
            text = ""


def _choices(root: etree._Element) -> Iterator[Label]:
    """The labels of drop-down lists, and the choices that they show. Those agree, as all equal labels do."""
    for node in root.iter(f"{TEXT}drop-down", "{*}content-control"):
        items = list(node.iterchildren(f"{TEXT}label", "{*}list-item"))
        for item in items:
            name = qualified(item, "value" if item.tag == f"{TEXT}label" else "display-text")
            yield Label(item, name, text=item.get(name) or item.get(qualified(item, "value"), ""))
        if items:
            yield _ShownChoice(node, text="".join(node.itertext()).strip())
    yield from (Label(node, f"{FORM}label") for node in root.iter(f"{FORM}option", f"{FORM}item"))
    for node in root.iter(f"{FORM}combobox"):  # It has no values apart from its labels.
        yield from (Label(node, f"{FORM}{name}") for name in ("value", "current-value"))
    for node in root.iter("{*}param"):  # of a form field that came from Word
        if "Dropdown_ListEntry" in node.values():
            yield Label(node, qualified(node, "value"))


def _shows_a_value(paragraph: etree._Element) -> bool:
    """The paragraph of a number, a date or a formula is only how that was last displayed."""
    cell = paragraph.getparent()
    if cell is None or cell.tag not in _CELLS:
        return cell is None
    return f"{TABLE}formula" in cell.attrib or cell.get(f"{OFFICE}value-type", "string") != "string"


def _read_dependencies(root: etree._Element, dependencies: Dependencies) -> None:
    for node in root.iter(etree.Element):
        is_rule = local_name(node) == "condition"
        for attribute, value in node.items():
            name = attribute.rpartition("}")[2]
            if name in ("formula", "expression", "condition") or (is_rule and name == "value"):
                # A rule such as contains-text("late") looks inside a cell, as SEARCH does.
                dependencies.add_formula(f"SEARCH({value})" if value.startswith(_PARTIAL_RULES) else value)
    for node in root.iter(f"{TABLE}filter-condition", f"{TABLE}filter-set-item"):
        dependencies.add_criterion(node.get(f"{TABLE}value", ""))
    for node in root.iter(f"{TABLE}table", f"{TABLE}named-range"):
        dependencies.add_name(node.get(f"{TABLE}name", ""))
    for node in root.iter(f"{TABLE}data-pilot-field", f"{TABLE}data-pilot-member"):
        dependencies.add_text(node.get(f"{TABLE}source-field-name") or node.get(f"{TABLE}name", ""))


def _reconcile(cells: Cells, dependencies: Dependencies, options: Options) -> dict[str, str]:
    """Take back the translations that would change a result. Returns the others."""
    pairs = {
        cell: (
            "\n".join(own.unit.text for own in paragraphs),
            "\n".join(text_of(own.unit.translation) for own in paragraphs),
        )
        for cell, paragraphs in cells.items()
    }
    kept = dependencies.to_keep(set(pairs.values()))
    dependencies.report(kept, options)
    for cell, (old, new) in pairs.items():
        if old in kept:
            for paragraph in cells[cell]:
                paragraph.unit.target = None
        elif old != new and f"{OFFICE}string-value" in cell.attrib:  # It counts for more than the paragraphs.
            cell.set(f"{OFFICE}string-value", new)
    return {old: new for old, new in pairs.values() if old != new and old not in kept}


def _update_result(cell: etree._Element, translations: dict[str, str]) -> None:
    """A formula that gave the text of a cell gives its translation now, and LibreOffice does not work that out."""
    if (old := cell.get(f"{OFFICE}string-value")) in translations:
        cell.set(f"{OFFICE}string-value", translations[old])
        for paragraph in cell.iterchildren(f"{TEXT}p"):
            if paragraph.text == old:
                paragraph.text = translations[old]
