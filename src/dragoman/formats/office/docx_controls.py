"""Word's content controls and form fields, whose text has a second home: a list of choices, or a stored value.

Each copy of such a text is a label of its own. They agree in the end, because equal labels get one translation.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from lxml import etree

from dragoman.formats.contents import Label
from dragoman.formats.office.docx_paragraph import attribute, show_text, text_in
from dragoman.formats.office.ooxml import Package
from dragoman.formats.office.runs import qualified
from dragoman.safe_xml import local_name

Place = tuple[etree._Element, str | None]
"""An element, with the name of one of its attributes or, for its text, None."""

_PROPERTIES = {
    "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}": "core-properties",
    "{6668398D-A668-4E3E-A5EB-62B293D839F1}": "extended-properties",
}
_PREFIX = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']*)""")
_STEP = re.compile(r"(@?)(?:([\w.-]+):)?([\w.-]+)(?:\[([1-9]\d{0,8})\])?")  # of an XPath as Word writes it
_NAME_OR_ADDRESS = re.compile(
    r"(?i)(?:creator|author|lastModifiedBy|manager|company|address|e.?mail|phone|fax|identifier"
    r"|(?:first|last|sur|full|given|family|author|company|customer|client|contact|employee).?name)\Z"
)
_LISTS = ("dropDownList", "comboBox")
_WITHOUT_OWN_TEXT = ("picture", "checkbox", "repeatingSection")


class ShownText(Label):
    """What a control shows."""

    def write(self) -> None:
        show_text(self.node, self.translation)


class Controls:
    """The controls of a document's parts. `shown` has those whose text is no part of the paragraph around or in them.

    It is keyed by a control's content, and has no label for a text that stays, such as the author's name.
    """

    def __init__(self, package: Package, roots: list[etree._Element]) -> None:
        self.shown: dict[etree._Element, Label | None] = {}
        self.labels: list[Label] = [label for root in roots for label in _choices(root)]
        self._package = package
        self._stores: dict[str, str] | None = None
        self._children: dict[tuple[etree._Element, str], list[etree._Element]] = {}
        self._unfollowed: list[tuple[etree._Element, etree._Element, str]] = []
        texts: dict[Place, list[etree._Element]] = {}
        values = {self._read(node, texts) for root in roots for node in root.iter("{*}sdtPr")}
        for place, contents in texts.items():
            node, name = place
            if place in values or _NAME_OR_ADDRESS.search(name or local_name(node)):
                self.shown |= dict.fromkeys(contents)
            else:  # Where the two differ, Word shows the stored text.
                text = _text_at(place) or next(map(text_in, contents), "")
                self.shown |= {content: ShownText(content, text=text) for content in contents}
                self.labels.append(Label(node, name, text=text))

    def unbind_unfollowed(self) -> None:
        """Cuts a translated control from a value that could not be translated with it, which would come back."""
        for binding, content, text in self._unfollowed:
            if text_in(content) != text:
                binding.getparent().remove(binding)

    def _read(self, properties: etree._Element, texts: dict[Place, list[etree._Element]]) -> Place | None:
        """Adds the control to `texts` if it shows a stored text. Returns the place of a stored date or list value."""
        kinds = {local_name(node): node for node in properties}
        content = properties.getparent().find("{*}sdtContent")
        if content is None or not kinds.keys().isdisjoint(_WITHOUT_OWN_TEXT):
            return None
        shown = [] if "showingPlcHdr" in kinds else [content]  # A prompt is read with its paragraph.
        place = self._place_of(kinds["dataBinding"]) if "dataBinding" in kinds else None
        if "date" in kinds and (attribute(kinds["date"], "fullDate") or (place and _text_at(place)[:4].isdigit())):
            return place
        if not kinds.keys().isdisjoint(_LISTS):
            self.shown |= {node: ShownText(node, text=text_in(node)) for node in shown}
            values = (attribute(item, "value") for item in properties.iter("{*}listItem"))
            if place is None or "dropDownList" in kinds or _text_at(place) in values:
                return place
        # Rich text is stored as a whole document.
        if place and not _text_at(place).startswith(("<?xml", "<pkg:")) and content.find(".//{*}tr") is None:
            texts.setdefault(place, []).extend(shown)
        elif shown and "dataBinding" in kinds:
            self._unfollowed.append((kinds["dataBinding"], content, text_in(content)))
        return None

    def _place_of(self, binding: etree._Element) -> Place | None:
        """Where the value is stored. Children are listed once, or a table of many bound rows would take too long."""
        settings = {key.rpartition("}")[2]: value for key, value in binding.items()}
        namespaces = dict(_PREFIX.findall(settings.get("prefixMappings", "")))
        steps = [_STEP.fullmatch(step) for step in settings.get("xpath", "").split("/")[1:]]
        if self._stores is None:
            self._stores = dict(_stores(self._package))
        part = self._stores.get(settings.get("storeItemID", "").upper())
        if part is None or not steps:
            return None
        node = self._package.edit(part)
        for step in steps[1:]:
            if step is None:
                return None
            tag = f"{{{namespaces.get(step[2], '')}}}{step[3]}".removeprefix("{}")
            if step[1]:
                return (node, tag) if tag in node.attrib else None
            if (node, tag) not in self._children:
                self._children[node, tag] = [child for child in node if child.tag == tag]
            if (position := int(step[4] or 1)) > len(self._children[node, tag]):
                return None
            node = self._children[node, tag][position - 1]
        return None if len(node) else (node, None)


def placeholders(glossary: etree._Element) -> Iterator[etree._Element]:
    """The paragraphs of the prompts that Word puts into an empty control."""
    for part in glossary.iter("{*}docPart"):
        if any(attribute(node, "val") == "placeholder" for node in part.iterfind("{*}docPartPr/*/{*}gallery")):
            yield from part.iterfind("{*}docPartBody//{*}p")


def _text_at(place: Place) -> str:
    node, name = place
    return (node.get(name) if name else node.text) or ""


def _stores(package: Package) -> Iterator[tuple[str, str]]:
    """The identifier and the name of each part that a control can be bound to."""
    for identifier, kind in _PROPERTIES.items():
        yield from ((identifier, name) for name in package.parts(kind))
    descriptions = set(package.parts("customXmlProperties"))
    for name in package.members:
        for related in descriptions.intersection(package.related(name) if "customxml/" in name.lower() else ()):
            yield attribute(package.read(related), "itemID").upper(), name


def _choices(root: etree._Element) -> Iterator[Label]:
    """The labels of lists. An item that has none shows its value, which stays, and so it gets one."""
    namespace = qualified(root, "")
    for item in root.iter(f"{namespace}listItem"):
        yield Label(item, f"{namespace}displayText", text=attribute(item, "displayText") or attribute(item, "value"))
    for field in root.iter(f"{namespace}ddList"):
        yield from (entries := [Label(entry, f"{namespace}val") for entry in field.iter(f"{namespace}listEntry")])
        # Word draws the chosen entry by its number, but other programs also write it out as the field's result.
        runs = takewhile(_is_in_field, next(field.iterancestors("{*}r"), field).itersiblings())
        labels = {entry.unit.text for entry in entries}
        yield from (Label(node) for run in runs for node in run.iterfind("{*}t") if node.text in labels)


def _is_in_field(run: etree._Element) -> bool:
    return all(attribute(node, "fldCharType") == "separate" for node in run.iterfind("{*}fldChar"))
