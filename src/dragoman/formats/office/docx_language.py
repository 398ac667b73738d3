"""The language and the direction of a translated Word document.

Word's "left" alignment and indent mean the start of the line, so they follow the direction by themselves.
"""

from collections.abc import Container
from copy import deepcopy
from itertools import chain, groupby, islice, repeat
from operator import itemgetter

import regex
from lxml import etree

from dragoman.formats.office.docx_paragraph import attribute
from dragoman.formats.office.ooxml import Package
from dragoman.formats.office.ooxml_runs import XML_SPACE
from dragoman.formats.office.runs import qualified
from dragoman.formats.office.scripts import LanguageChange
from dragoman.languages import closeness
from dragoman.safe_xml import add_child, local_name

_SLOTS = {"western": "val", "asian": "eastAsia", "complex": "bidi"}  # the attributes of w:lang
_COMPLEX_TWINS = {"b": "bCs", "i": "iCs", "sz": "szCs"}
# Word refuses properties that are out of order. For each parent, its children from the first that is added here.
_ORDER = {
    "pPr": "bidi adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc "
    "textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange",
    "rPr": "rtl cs em lang eastAsianLayout specVanish oMath rPrChange",
    "tblPr": "bidiVisual tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd tblBorders shd "
    "tblLayout tblCellMar tblLook tblCaption tblDescription tblPrChange",
    "sectPr": "bidi rtlGutter docGrid printerSettings sectPrChange",
}
_RIGHT = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
_LEFT_TO_RIGHT = regex.compile(  # from the first such letter to the last, with their numbers and a closing bracket
    rf"((?:(?<![0-9])[0-9]++)?\p{{Bidi_Class=L}}(?:[^{_RIGHT}]*[\p{{Bidi_Class=L}}0-9])?\p{{M}}*+"
    rf"(?:(?<=[\p{{Bidi_Class=L}}0-9] ?\([^(){_RIGHT}]{{1,80}})\))?)"
)


def set_language(package: Package, roots: list[etree._Element], untranslated: Container[etree._Element]) -> None:
    """Declares the target language in these parts, and turns them if it runs the other way."""
    change = LanguageChange(package.options)
    if change.changes_class or change.turns:
        roots = [*roots, *map(package.edit, package.parts("wordprocessingml.numbering", "wordprocessingml.settings"))]
        styles = [root for root in roots if local_name(root) in ("styles", "numbering")]
        is_inherited = any(root.find(".//{*}pPr/{*}bidi") is not None for root in styles)
        for root in roots:
            for paragraph in list(root.iter(qualified(root, "p"))):
                if paragraph not in untranslated and not _is_foreign(paragraph, change):
                    _change_paragraph(paragraph, change)
                elif is_inherited and change.turns and not change.is_right_to_left:
                    _property(_properties(paragraph), "bidi")
            for node in root.iter(qualified(root, "tbl"), qualified(root, "sectPr")) if change.turns else ():
                parent, name = (_properties(node), "bidiVisual") if local_name(node) == "tbl" else (node, "bidi")
                _switch(parent, name, change.is_right_to_left)
        for root in styles:
            for properties in list(root.iter(qualified(root, "rPr"))):
                _change_script(properties, change)
            for properties in root.iter(qualified(root, "pPr")) if change.turns and not change.is_right_to_left else ():
                _switch(properties, "bidi", False)
    for root in roots:
        for node in root.iter(qualified(root, "lang"), qualified(root, "themeFontLang")):
            if change.replaces(attribute(node, _SLOTS[change.source_class])):
                _declare(node, change)
        for node in root.iterfind(".//{*}date/{*}lid"):  # in which Word spells a date control's month
            if change.replaces(attribute(node, "val")):
                node.set(qualified(node, "val"), change.target)


def _is_foreign(paragraph: etree._Element, change: LanguageChange) -> bool:
    def declared(run: etree._Element) -> str:
        language = run.find("{*}rPr/{*}lang")
        return "" if language is None else attribute(language, _SLOTS[change.source_class])

    return change.is_foreign((run.findtext("{*}t", ""), declared(run)) for run in _runs(paragraph))


def _runs(parent: etree._Element) -> list[etree._Element]:
    """Those of a paragraph, with its links and controls, but without its text boxes, equations and deletions."""
    tag, inner = (
        qualified(parent, "r"),
        (node for node in parent if len(node) and local_name(node) not in ("pPr", "del")),
    )
    return [run for node in inner if "math" not in node.tag for run in ([node] if node.tag == tag else _runs(node))]


def _change_paragraph(paragraph: etree._Element, change: LanguageChange) -> None:
    if change.turns:
        _switch(_properties(paragraph), "bidi", change.is_right_to_left)
    for properties in paragraph.iterfind("{*}pPr/{*}rPr"):  # of the paragraph's mark, and so of its number
        _change_script(properties, change)
    for run in (runs := _runs(paragraph)):
        if change.target_class == "western" and run.find("{*}rPr") is None:
            continue
        _change_script(properties := _properties(run), change)
        if change.target_class != "western":
            _declare(_property(properties, "lang"), change)
    if change.is_right_to_left:
        _mark_right_to_left(runs)


def _change_script(properties: etree._Element, change: LanguageChange) -> None:
    """Complex scripts have a bold, an italic and a size of their own, which take over from the others or give way."""
    is_complex = change.target_class == "complex"
    if not change.is_right_to_left:
        _switch(properties, "rtl", False)
    if is_complex == (change.source_class == "complex"):
        return
    if not is_complex:
        _switch(properties, "cs", False)
    found = {local_name(node): node for node in properties}
    for plain, twin in _COMPLEX_TWINS.items():
        old, new = (plain, twin) if is_complex else (twin, plain)
        if new in found and (old in found or is_complex):
            properties.remove(found[new])
        if old in found:
            copy = properties.makeelement(qualified(properties, new), found[old].attrib)
            (found[old].addnext if is_complex else found[old].addprevious)(copy)


def _mark_right_to_left(runs: list[etree._Element]) -> None:
    """Latin words get runs of their own, since Word would put them in reverse order in a right-to-left one."""
    text = "".join(node.text or "" for run in runs for node in run.iterchildren("{*}t"))
    pieces = enumerate(_LEFT_TO_RIGHT.split(text))
    directions = chain.from_iterable(repeat(number % 2 == 0, len(piece)) for number, piece in pieces)
    for run in runs:
        parts: list[tuple[bool, etree._Element]] = []
        for node in run[1:]:  # after its properties
            if local_name(node) != "t" or not node.text:
                parts.append((True, node))
                continue
            start = 0
            for is_right_to_left, characters in groupby(islice(directions, len(node.text))):
                part = node.makeelement(node.tag, {XML_SPACE: "preserve"})
                part.text = node.text[start : (start := start + len(list(characters)))]
                parts.append((is_right_to_left, part))
        for is_right_to_left, alike in groupby(parts, itemgetter(0)):
            run.addprevious(new := run.makeelement(run.tag, run.attrib))
            new.extend([deepcopy(run[0]), *(node for _, node in alike)])
            _switch(new[0], "rtl", is_right_to_left)
        run.getparent().remove(run)


def _declare(language: etree._Element, change: LanguageChange) -> None:
    """Another script's slot may name the target language already, and with a region, which Word likes better."""
    slot = qualified(language, _SLOTS[change.target_class])
    if not change.changes_class or closeness(language.get(slot, ""), change.target) != 1:
        language.set(slot, change.target)


def _switch(properties: etree._Element, name: str, is_on: bool) -> None:
    for node in list(properties.iterchildren(qualified(properties, name))):
        properties.remove(node)
    if is_on:
        _property(properties, name)


def _properties(node: etree._Element) -> etree._Element:
    """The pPr of a p, the rPr of an r or the tblPr of a tbl, which is made if there is none."""
    if (properties := next(node.iterchildren(f"{node.tag}Pr"), None)) is None:
        node.insert(0, properties := node.makeelement(f"{node.tag}Pr"))
    return properties


def _property(properties: etree._Element, name: str) -> etree._Element:
    """The child of that name, which is made in its proper place if there is none."""
    if (found := next(properties.iterchildren(qualified(properties, name)), None)) is not None:
        return found
    later = _ORDER[local_name(properties)].partition(name)[2].split()
    node = add_child(properties, name)
    for other in properties.iterchildren(etree.Element):
        if local_name(other) in later or other.prefix != properties.prefix:  # Extensions come last.
            other.addprevious(node)
            break
    return node
