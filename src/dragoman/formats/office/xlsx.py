"""Excel workbooks.

Text cells, comments, page headers, prompts, shapes and charts are translated. Numbers, formulas and the names of sheets
stay, and no translation becomes a formula. A cell stays untranslated, with a warning, if a formula, filter or list
depends on its wording, as `=COUNTIF(B:B,"Done")` does, or if its translation is too long for Excel. Results that are
computed from text, such as `=LEN(A1)`, change when the sheet is recalculated.
"""

import html
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from lxml import etree

from dragoman import safe_xml
from dragoman.formats.contents import Contents, Label, describe
from dragoman.formats.document import Document
from dragoman.formats.office import drawing
from dragoman.formats.office.drawing_language import set_drawings_language
from dragoman.formats.office.formulas import Dependencies, confused
from dragoman.formats.office.ooxml import Package
from dragoman.formats.office.scripts import LanguageChange
from dragoman.formats.office.xlsx_direction import turn_sheets, turn_text_cells
from dragoman.formats.office.xlsx_text import CellText, PageHeader, escape, unescape
from dragoman.formats.options import Options
from dragoman.formats.pieces import text_of

# Excel takes a file with anything longer for a damaged one.
MAX_CELL_CHARACTERS = 32_767
MAX_LABEL_CHARACTERS = 255
MAX_TITLE_CHARACTERS = 32

_CELLS = re.compile(rb"<((?:\w++:)?sheetData)>")
_TEXT_IN_CELLS = re.compile(rb"""t=["'](?:inlineStr|str)["']""")
_FORMULA = re.compile(rb"<(?:\w++:)?f(?:\s[^<>]*+)?(?<!/)>(?:<!\[CDATA\[)?([^<]++)")
_SET_ASIDE = b"<?cells?>"
_FORMULAS = ("f", "formula", "formula1", "formula2", "calculatedColumnFormula", "totalsRowFormula", "definedName")
_HEADERS = [f"{{*}}{pages}{edge}" for pages in ("odd", "even", "first") for edge in ("Header", "Footer")]
_COLUMN = re.compile(r"\[@?((?:'.|[^\[\]']){1,255}+)\]")  # as in Sales[Price] or [@[Unit price]]


def read(source: BinaryIO, options: Options) -> Document:
    package, contents = Package(source, options, ".xlsx"), Contents()
    workbook = Workbook(package, contents)

    def write() -> bytes:
        contents.share_targets()
        workbook.reconcile()
        contents.write()
        set_drawings_language(package, contents)
        if (change := LanguageChange(options)).turns:
            turn_sheets(package, change.is_right_to_left)
            workbook.save()
            turn_text_cells(package, change.is_right_to_left)
        return workbook.packed()

    return Document(write, contents.units())


class Workbook:
    """Adds its text to `contents`. `reconcile` comes between the translating and the writing."""

    def __init__(self, package: Package, contents: Contents) -> None:
        self._package, self._contents = package, contents
        self._dependencies = Dependencies()
        self._cells: list[CellText] = []
        self._copies: list[etree._Element] = []  # of cells' texts, in charts and in the results of formulas
        self._tables: list[list[etree._Element]] = []  # the columns of each
        self._bounded: list[tuple[Label | PageHeader, int]] = []
        self._set_aside: dict[str, bytes] = {}
        self._read_dependencies(package.edit(package.main))
        for name in package.parts("sharedStrings"):
            self._cells += contents.add(map(CellText, package.edit(name).iter("{*}si")), package.options_in(name))
        for name in package.parts("worksheet", "chartsheet"):
            self._read_sheet(name)
        for name in package.parts("spreadsheetml.table"):
            self._read_dependencies(root := package.edit(name))
            self._tables.append(list(root.iter("{*}tableColumn")))
        for name in package.parts("pivotCacheDefinition"):
            for node in package.read(name).iter("{*}cacheField", "{*}s"):
                self._dependencies.add_text(unescape(node.get("name") or node.get("v", "")))
        self._read_comments()
        self._read_drawings()

    def reconcile(self) -> None:
        """Take back the translations that would break something, and make every copy of a cell agree with it."""
        pairs = {(cell.before, cell.after) for cell in self._cells}
        kept = self._dependencies.to_keep(pairs)
        # What a table cannot take stays too, which a lookup may in turn confuse with another text.
        while not (more := self._unfit_columns(pairs, kept)) <= kept:
            for text in more:
                self._dependencies.add_text(text)
            kept |= more | self._dependencies.to_keep(pairs)
        too_long = [old for old, new in pairs if len(new) > MAX_CELL_CHARACTERS]
        self._dependencies.report(kept, options := self._package.options)
        kept.update(too_long)
        for cell in self._cells:
            if cell.before in kept:
                cell.unit.target = None
        for item, most in self._bounded:
            translation = item.after if isinstance(item, PageHeader) else text_of(item.unit.translation)
            if item.unit.changed and len(translation) > most:
                item.unit.target = None
                too_long.append(item.unit.text)
        if too_long:
            options.notify(
                f"{options.name}: left {describe(too_long)} untranslated, as too long for Excel; shorten the source"
            )
        self._update_copies({old: new for old, new in sorted(pairs) if old != new and old not in kept})

    def save(self) -> None:
        """Makes the package's members whole again, with all the changes so far."""
        self._package.save()
        while self._set_aside:
            name, cells = self._set_aside.popitem()
            self._package.members[name] = self._package.members[name].replace(_SET_ASIDE, cells, 1)

    def packed(self) -> bytes:
        self.save()
        return self._package.packed()

    def _read_sheet(self, name: str) -> None:
        self._set_cells_aside(name)
        root, options = self._package.edit(name), self._package.options_in(name)
        self._read_dependencies(root)
        self._cells += self._contents.add(map(CellText, root.iter("{*}is")), options)
        for cell in root.iterfind("{*}sheetData/{*}row/{*}c[@t='str']"):
            if (value := cell.find("{*}v")) is not None and cell.find("{*}f") is not None:
                self._copies.append(value)
            elif value is not None:  # Some libraries write every string so.
                cell.set("t", "inlineStr")
                value.tag = value.tag[:-1] + "t"
                etree.SubElement(cell, value.tag[:-1] + "is").append(value)
                self._cells += self._contents.add([CellText(value.getparent())], options)
        headers = self._contents.add(map(PageHeader, root.iter(*_HEADERS)), options)
        rules = list(root.iter("{*}dataValidation", "{*}hyperlink"))
        labels = self._contents.add_attributes(rules, "prompt", "error", "tooltip")
        titles = self._contents.add_attributes(rules, "promptTitle", "errorTitle")
        self._bounded += [(header, MAX_LABEL_CHARACTERS) for header in headers]
        self._bounded += [(label, MAX_LABEL_CHARACTERS) for label in labels]
        self._bounded += [(title, MAX_TITLE_CHARACTERS) for title in titles]

    def _set_cells_aside(self, name: str) -> None:
        """Most of a large workbook is cells with no text of their own, which would take gigabytes as a tree."""
        data = self._package.members[name]
        if safe_xml.is_utf16(data) or _SET_ASIDE in data or not (opening := _CELLS.search(data)):
            return
        start, end = opening.end(), data.rfind(b"</%b>" % opening[1])
        declares_other = re.match(rb"""[^>]*encoding=["'](?!utf-8)""", data, re.IGNORECASE)
        if end < start or declares_other or _TEXT_IN_CELLS.search(data, start, end):
            return
        self._set_aside[name] = data[start:end]
        self._package.members[name] = data[:start] + _SET_ASIDE + data[end:]
        for formula in _FORMULA.finditer(data, start, end):
            self._add_formula(html.unescape(formula[1].decode(errors="replace")))

    def _read_dependencies(self, root: etree._Element) -> None:
        for node in root.iter(*(f"{{*}}{name}" for name in _FORMULAS)):
            self._add_formula(formula := node.text or "")
            if safe_xml.local_name(node) == "formula1" and formula.startswith('"'):
                for choice in formula[1:-1].replace('""', '"').split(","):
                    self._dependencies.add_text(choice)
        for node in root.iter("{*}filter", "{*}customFilter"):
            self._dependencies.add_criterion(node.get("val", ""))
        for node in root.iter("{*}sheet", "{*}definedName", "{*}table"):
            self._dependencies.add_name(node.get("name", ""))
        for node in root.iterfind("{*}tableColumns/{*}tableColumn[@queryTableFieldId]"):
            self._dependencies.add_text(unescape(node.get("name", "")))

    def _add_formula(self, formula: str) -> None:
        self._dependencies.add_formula(formula)
        for column in _COLUMN.findall(formula):
            self._dependencies.add_text(re.sub("'(.)", r"\1", unescape(column)))

    def _read_comments(self) -> None:
        package = self._package
        for name in package.parts("spreadsheetml.comments"):
            self._contents.add(map(CellText, package.edit(name).iter("{*}text")), package.options_in(name))
        for name in package.parts("threadedcomments"):
            # A mention is a position in the text, which a translation would move.
            nodes = list(package.edit(name).iter("{*}text"))
            mentions = {node: node.text or "" for node in nodes if node.find("../{*}mentions/*") is not None}
            self._contents.add((Label(node) for node in nodes if node not in mentions), package.options_in(name))
            if mentions:
                package.options.notify(
                    f"{package.options.name}: left {describe(mentions.values())} untranslated, in comments that "
                    "mention a person; translate them in Excel"
                )

    def _read_drawings(self) -> None:
        for name in self._package.parts(*drawing.PARTS):
            drawing.read_drawings(self._package, name, self._contents)
        for name in self._package.parts(*drawing.CHARTS):
            labels = list(drawing.chart_labels(self._package.edit(name)))
            self._copies += [label.node for label, is_copy in labels if is_copy]
            self._contents.add((label for label, is_copy in labels if not is_copy), self._package.options_in(name))

    def _unfit_columns(self, pairs: set[tuple[str, str]], kept: set[str]) -> set[str]:
        """The columns of a table need names that are short, and that differ from one another."""
        translations: dict[str, list[tuple[str, str]]] = {}
        for old, new in pairs if self._tables else ():
            translations.setdefault(old, []).append((old, old if old in kept else new))
        unfit = set()
        for columns in self._tables:
            names = [unescape(column.get("name", "")) for column in columns]
            own = list(chain.from_iterable(translations.get(name, [(name, name)]) for name in names))
            unfit |= confused(own) | {old for old, new in own if old != new and len(new) > MAX_LABEL_CHARACTERS}
        return unfit

    def _update_copies(self, translations: dict[str, str]) -> None:
        for node in self._copies:
            if (text := unescape(node.text or "")) in translations:
                node.text = escape(translations[text])
        for column, attribute in self._column_texts():
            if (text := unescape(column.get(attribute, ""))) in translations:
                column.set(attribute, escape(translations[text]).replace("\n", "_x000a_"))
        if translations:  # A formula that joins texts has a result that only Excel can bring up to date.
            for node in self._package.edit(self._package.main).iter("{*}calcPr"):
                node.set("fullCalcOnLoad", "1")

    def _column_texts(self) -> Iterator[tuple[etree._Element, str]]:
        return ((column, name) for columns in self._tables for column in columns for name in ("name", "totalsRowLabel"))
