"""The language and the direction of translated DrawingML text.

Here "left" and "right" are sides of the page, so an alignment must be turned along with the direction.
"""

from lxml import etree

from dragoman.formats.contents import Contents
from dragoman.formats.office.drawing import named
from dragoman.formats.office.ooxml import Package
from dragoman.formats.office.scripts import LanguageChange
from dragoman.safe_xml import add_child, local_name

_LEVELS = ("defPPr", *(f"lvl{level}pPr" for level in range(1, 10)))
_LAST_RESORTS = ("titleStyle", "bodyStyle", "otherStyle", "notesStyle", "defaultTextStyle")  # which inherit nothing
_OTHER_SIDE = {"l": "r", "r": "l"}


def set_drawings_language(package: Package, contents: Contents) -> None:
    """Declares the target language in every part that is being edited, and turns its text, lists and tables."""
    change = LanguageChange(package.options)
    flag, untranslated = str(int(change.is_right_to_left)), contents.untranslated()
    for root in package.edited():
        for paragraph in named(root, "p") if change.turns or change.changes_class else ():
            runs = [(run.findtext("{*}t", ""), _first_child(run, "rPr")) for run in paragraph.iterfind("{*}r")]
            if paragraph in untranslated or change.is_foreign((text, own.get("lang", "")) for text, own in runs):
                if change.turns and "rtl" not in (properties := _first_child(paragraph, "pPr")).attrib:
                    properties.set("rtl", str(int(not change.is_right_to_left)))
                continue
            for _, own in runs:
                own.set("lang", change.target)
                etree.strip_elements(own, "{*}rtl")
            if change.turns:
                _turn(_first_child(paragraph, "pPr"), change.is_right_to_left)
        for node in named(root, "rPr", "endParaRPr", "defRPr"):
            if change.replaces(node.get("lang", "")):
                node.set("lang", change.target)
        if change.turns:
            for node in named(root, *_LEVELS):
                if change.is_right_to_left and local_name(node.getparent()) in _LAST_RESORTS:
                    node.set("algn", node.get("algn", "l"))
                _turn(node, change.is_right_to_left)
            for node in named(root, "tbl"):
                _first_child(node, "tblPr").set("rtl", flag)
            for node in (node for node in named(root, "bodyPr") if "numCol" in node.attrib):
                node.set("rtlCol", flag)
            if local_name(root) == "presentation":
                root.set("rtl", flag)


def _turn(properties: etree._Element, is_right_to_left: bool) -> None:
    """Of a paragraph or a level. Right-to-left text that does not say so is known by its alignment."""
    side, stated = properties.get("algn"), properties.get("rtl")
    was_right_to_left = stated in ("1", "true") if stated else side == "r" and not is_right_to_left
    if side in _OTHER_SIDE and was_right_to_left != is_right_to_left:
        properties.set("algn", _OTHER_SIDE[side])
    properties.set("rtl", str(int(is_right_to_left)))


def _first_child(parent: etree._Element, name: str) -> etree._Element:
    """The properties that open an element, which are made if there are none."""
    if (child := parent.find(f"{{*}}{name}")) is None:
        parent.insert(0, child := add_child(parent, name))
    return child
