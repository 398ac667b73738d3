"""The direction of a translated workbook: that of its sheets, and that of the text in their cells."""

import re
from copy import deepcopy
from functools import cache

from lxml import etree

from dragoman.formats.office.ooxml import Package
from dragoman.safe_xml import add_child

_TEXT_CELL = re.compile(rb"""(<(?:\w++:)?c)(?=[^<>]*?\st=["'](?:s|str|inlineStr)["'])(\s[^<>]*+)""")
_STYLE = re.compile(rb"""\ss=["'](\d{1,9})["']""")


def turn_sheets(package: Package, is_right_to_left: bool) -> None:
    """Puts column A on the side where the target language starts."""
    for root in map(package.edit, package.parts("worksheet")):
        if root.find("{*}sheetViews") is None:
            root.insert(len(list(root.iterchildren("{*}sheetPr", "{*}dimension"))), add_child(root, "sheetViews"))
            add_child(root.find("{*}sheetViews"), "sheetView").set("workbookViewId", "0")
        for view in root.iterfind("{*}sheetViews/{*}sheetView"):
            view.set("rightToLeft", str(int(is_right_to_left)))


def turn_text_cells(package: Package, is_right_to_left: bool) -> None:
    """Gives text cells turned copies of their styles, which numbers may share. The sheets must have been saved."""
    parts = map(package.edit, package.parts("spreadsheetml.styles"))
    if (table := next((node for root in parts for node in root.iterfind("{*}cellXfs")), None)) is None:
        return
    styles = table.findall("{*}xf")

    @cache
    def turned(number: int) -> int:
        if number >= len(styles):
            return number
        styles.append(_turned_style(styles[number], is_right_to_left))
        table.append(styles[-1])
        table.set("count", str(len(styles)))
        return len(styles) - 1

    def restyled(cell: re.Match[bytes]) -> bytes:
        number = int(style[1]) if (style := _STYLE.search(cell[2])) else 0
        return b'%b s="%d"%b' % (cell[1], turned(number), _STYLE.sub(b"", cell[2]))

    for name in package.parts("worksheet"):
        package.members[name] = _TEXT_CELL.sub(restyled, package.members[name])


def _turned_style(style: etree._Element, is_right_to_left: bool) -> etree._Element:
    style = deepcopy(style)
    style.set("applyAlignment", "1")
    if (alignment := style.find("{*}alignment")) is None:
        style.insert(0, alignment := add_child(style, "alignment"))
    alignment.set("readingOrder", "2" if is_right_to_left else "1")
    old_start, new_start = ("left", "right") if is_right_to_left else ("right", "left")
    if alignment.get("horizontal") == old_start:
        alignment.set("horizontal", new_start)
    return style
