"""The language and the direction of a translated OpenDocument file."""

from collections.abc import Container, Iterator
from copy import deepcopy
from itertools import count

from babel.core import get_global
from lxml import etree

from dragoman import languages
from dragoman.formats.office.odf_paragraph import FO, OFFICE, STYLE, TABLE, TEXT
from dragoman.formats.office.scripts import LanguageChange, ScriptClass
from dragoman.formats.options import Options

_MODE = f"{STYLE}writing-mode"
_MODES = ("lr-tb", "rl-tb")
_DIRECTED = [f"{STYLE}{kind}-properties" for kind in ("paragraph", "page-layout", "table", "section")]
_INHERITING = [f"{STYLE}{kind}-properties" for kind in ("table-cell", "graphic")]  # turned only where they name a side
_ALIGNMENT = f"{FO}text-align"
_OTHER_SIDE = {"start": "end", "end": "start", "left": "right", "right": "left"}
_LOOKS = ("font-size", "font-weight", "font-style")


def set_language(root: etree._Element, options: Options, untranslated: Container[etree._Element]) -> None:
    """Declares the target language in a part, and turns its pages, tables and paragraphs if that runs the other way."""
    change = LanguageChange(options)
    if change.turns and root.find(f"{OFFICE}body/{OFFICE}chart") is None:
        _turn(root, change, untranslated)
    target = languages.parse(change.target)  # A spelling checker finds its dictionary by language and country.
    country = target.region or languages.parse(get_global("likely_subtags").get(target.language, "")).region or "none"
    for node in root.iter(f"{STYLE}text-properties"):
        is_default = change.changes_class and node.getparent().tag == f"{STYLE}default-style"
        if is_default or change.replaces(node.get(_name("language", change.source_class), "")):
            node.set(_name("language", change.target_class), target.language)
            node.set(_name("country", change.target_class), country)
        for look in _LOOKS if change.changes_class else ():
            if value := node.get(_name(look, change.source_class)):
                node.set(_name(look, change.target_class), value)


def _name(name: str, script_class: ScriptClass) -> str:
    return f"{FO}{name}" if script_class == "western" else f"{STYLE}{name}-{script_class}"


def _turn(root: etree._Element, change: LanguageChange, untranslated: Container[etree._Element]) -> None:
    """Every style is turned. Each paragraph and table also gets one that states its direction, old or new."""
    if (automatic := root.find(f"{OFFICE}automatic-styles")) is None:
        return
    old, new = _MODES[not change.is_right_to_left], _MODES[change.is_right_to_left]
    styles = {style.get(f"{STYLE}name"): style for style in automatic.iterchildren(f"{STYLE}style")}
    names = (name for number in count(1) if (name := f"Direction{number}") not in styles)
    derived: dict[tuple[str, str, bool], etree._Element] = {}
    is_spreadsheet = root.find(f"{OFFICE}body/{OFFICE}spreadsheet") is not None  # where a paragraph has no style
    for node in root.iter(f"{TABLE}table", *([] if is_spreadsheet else [f"{TEXT}p", f"{TEXT}h"])):
        family, space = ("table", TABLE) if node.tag == f"{TABLE}table" else ("paragraph", TEXT)
        name = node.get(f"{space}style-name", "")
        stays = space == TEXT and (node in untranslated or change.is_foreign(_texts(node, "", styles, change)))
        if (key := (family, name, stays)) not in derived:
            derived[key] = _derive(automatic, styles.get(name), name, family)
            derived[key].set(f"{STYLE}name", next(names))
        node.set(f"{space}style-name", derived[key].get(f"{STYLE}name"))
    automatic.extend(style for (_, _, stays), style in derived.items() if not stays)
    if change.is_right_to_left:
        _state_alignment(root)
    for node in root.iter(*_DIRECTED, *_INHERITING):
        mode, side = node.get(_MODE, "page"), node.get(_ALIGNMENT)
        if mode in (old, old[:2]) or (mode == "page" and node.tag in _DIRECTED):
            # A style of a right-to-left document that names no direction, and aligns left, is a template's own.
            if side in _OTHER_SIDE and (mode != "page" or change.is_right_to_left or side in ("end", "right")):
                node.set(_ALIGNMENT, _OTHER_SIDE[side])
            node.set(_MODE, new)
    for (family, _, stays), style in derived.items():
        if stays:
            automatic.append(style)
            if (properties := _properties(style, family)).get(_MODE, "page") == "page":
                properties.set(_MODE, old)


def _state_alignment(root: etree._Element) -> None:
    """LibreOffice puts "start" on the left in either direction, so the styles that inherit none need one to turn."""
    styles = root.findall(f"*/{STYLE}default-style[@{STYLE}family='paragraph']")
    if root.find(f"{OFFICE}body/{OFFICE}text") is not None:
        styles += root.iterfind(f"*/{STYLE}style[@{STYLE}family='paragraph']")
    for style in styles:
        if f"{STYLE}parent-style-name" not in style.attrib:
            properties = _properties(style, "paragraph")
            properties.set(_ALIGNMENT, properties.get(_ALIGNMENT, "start"))


def _properties(style: etree._Element, family: str) -> etree._Element:
    """The style's element for the properties of that family, which is made if there is none."""
    if (properties := style.find(f"{STYLE}{family}-properties")) is None:
        style.insert(0, properties := style.makeelement(f"{STYLE}{family}-properties"))
    return properties


def _derive(automatic: etree._Element, style: etree._Element | None, name: str, family: str) -> etree._Element:
    """A copy of an automatic style, or else a child of the named one. It has an element for its family's properties."""
    if style is None:
        style = automatic.makeelement(f"{STYLE}style", {f"{STYLE}family": family})
        style.attrib.update({f"{STYLE}parent-style-name": name} if name else {})
    _properties(style := deepcopy(style), family)
    return style


def _texts(
    node: etree._Element, language: str, styles: dict[str, etree._Element], change: LanguageChange
) -> Iterator[tuple[str, str]]:
    """The texts of a paragraph or a span, each with the language that an automatic style declares for it."""
    if (style := styles.get(node.get(f"{TEXT}style-name", ""))) is not None:
        for properties in style.iterchildren(f"{STYLE}text-properties"):
            language = properties.get(_name("language", change.source_class), language)
    yield node.text or "", language
    for child in node:
        if child.tag in (f"{TEXT}span", f"{TEXT}a"):
            yield from _texts(child, language, styles, change)
        yield child.tail or "", language
