"""DrawingML, in which Word, PowerPoint and Excel all write their shapes, charts and SmartArt."""

from collections.abc import Iterator

from lxml import etree

from dragoman.formats.contents import Contents, Label
from dragoman.formats.office.ooxml import Package
from dragoman.formats.office.ooxml_runs import RunParagraph
from dragoman.safe_xml import local_name

CHARTS = ("drawingml.chart", "chartex")
PARTS = (*CHARTS, "drawingml.chartshapes", "diagramData", "diagramDrawing", "officedocument.drawing")

_NAMESPACES = ("http://schemas.openxmlformats.org/drawingml/2006/main", "http://purl.oclc.org/ooxml/drawingml/main")
_SHOWN_PLACEHOLDERS = ("ftr", "hdr", "dt")


def read_drawings(package: Package, name: str, contents: Contents, *, is_template: bool = False) -> None:
    """The text of shapes, with descriptions and tips. A template's "Click to add title" is the program's own."""
    root, options = package.edit(name), package.options_in(name)
    nodes = [node for node in named(root, "p") if not (is_template and _is_prompt(node))]
    contents.add(map(RunParagraph, nodes), options)
    contents.add_attributes(root.iter("{*}cNvPr", "{*}docPr"), "descr", "title")
    contents.add_attributes(named(root, "hlinkClick"), "tooltip")


def chart_labels(root: etree._Element) -> Iterator[tuple[Label, bool]]:
    """The names of a chart's series and categories, and whether each is a copy of a cell."""
    for node in root.iter("{*}v", "{*}pt"):
        ancestors = {local_name(ancestor) for ancestor in node.iterancestors()}
        if len(node) or not ancestors.isdisjoint(("numCache", "numLit", "numDim")):
            continue
        yield Label(node), not ancestors.isdisjoint(("strCache", "multiLvlStrCache", "strDim", "datalabelsRange"))


def named(root: etree._Element, *names: str) -> Iterator[etree._Element]:
    """The DrawingML elements that have one of these names."""
    return root.iter(*(f"{{{namespace}}}{name}" for namespace in _NAMESPACES for name in names))


def _is_prompt(paragraph: etree._Element) -> bool:
    shape = next(paragraph.iterancestors("{*}sp"), None)
    placeholder = None if shape is None else shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    if placeholder is None or placeholder.get("hasCustomPrompt") in ("1", "true"):
        return False
    return placeholder.get("type") not in _SHOWN_PLACEHOLDERS
