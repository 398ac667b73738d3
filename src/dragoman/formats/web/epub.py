"""EPUB 2 and 3.

The pages are translated as HTML, along with the title, the description and the table of contents. Other metadata stays.
"""

import html
import posixpath
import re
from collections.abc import Iterator
from typing import BinaryIO
from urllib.parse import unquote

from lxml import etree

from dragoman.errors import DragomanError
from dragoman.files import decode
from dragoman.formats.archive import Archive
from dragoman.formats.contents import Contents, Label
from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.text_file import TextFile
from dragoman.formats.web import html_tree
from dragoman.formats.web.html import write_page
from dragoman.formats.web.html_language import direction_of, is_replaced, turned_style_sheet
from dragoman.formats.web.html_page import Page

_DC = "{http://purl.org/dc/elements/1.1/}"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ENCRYPTION = "META-INF/encryption.xml"
_FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
_PAGES = ("application/xhtml+xml", "text/html", "text/x-oeb1-document")
_NCX = "application/x-dtbncx+xml"
_CDATA = re.compile(
    r"<(script|style)\b[^<>]*+(?<!/)>.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<!\[CDATA\[(?:(?P<text>.*?)\]\]>|.*)", re.DOTALL
)
_SVG_TEXT = re.compile(rb"<(?:svg:)?text[\s>]")


def read(source: BinaryIO, options: Options) -> Document:
    archive, contents = Archive(source, options, "EPUB book", ".epub"), Contents()
    _refuse_drm(archive)
    items: dict[str, str] = {}
    descriptions = []
    for node in archive.read("META-INF/container.xml").iter("{*}rootfile"):
        if node.get("media-type", "application/oebps-package+xml").endswith("package+xml"):
            root = archive.edit(name := node.get("full-path", ""))
            descriptions += _read_package(root, contents, archive.options_in(name))
            items |= (own := dict(_items(root, name, archive)))
            _turn(root, [name for name, kind in own.items() if kind == "text/css"], archive)
    files = {}
    for name, kind in items.items():
        if kind in _PAGES:
            place = archive.options_in(name)
            files[name] = TextFile.of(decode(archive.take(name), place.name, options.encoding), place)
        elif kind == _NCX:
            root = archive.edit(name)
            contents.add((Label(node, flowing=True) for node in _headings(root)), archive.options_in(name))
            _set_language(root, options)
    if not items:
        raise archive.damaged
    pages = {name: _page(file.text, archive.options_in(name)) for name, file in files.items()}
    _warn_of_what_stays(items, archive)

    def write() -> bytes:
        contents.share_targets()
        contents.write()
        for node, page in descriptions:
            node.text = page.write()
        archive.members |= {name: write_page(page, files[name], options) for name, page in pages.items()}
        archive.members["mimetype"] = b"application/epub+zip"
        return archive.packed()

    in_pages = (unit for page in (*pages.values(), *dict(descriptions).values()) for unit in page.units)
    return Document(write, [*in_pages, *contents.units()])


def _page(text: str, options: Options) -> Page:
    """A CDATA section is text to XHTML, and would be a comment to the parser of HTML."""

    def as_text(found: re.Match[str]) -> str:
        return found[0] if found["text"] is None else html.escape(found["text"], quote=False)

    if "<![CDATA[" in text:
        text = _CDATA.sub(as_text, text)
    return Page(html_tree.parse(text, options), options)


def _refuse_drm(archive: Archive) -> None:
    """Fonts are scrambled in the same way, by a key that is no secret."""
    methods = archive.read(_ENCRYPTION).iter("{*}EncryptionMethod") if _ENCRYPTION in archive.members else ()
    if any(method.get("Algorithm") not in _FONT_OBFUSCATION for method in methods):
        raise DragomanError(f"{archive.options.name} is locked by DRM; ask the publisher for a copy without it")


def _read_package(root: etree._Element, contents: Contents, options: Options) -> list[tuple[etree._Element, Page]]:
    """Returns the descriptions that are written in HTML, as those from shops and from Calibre are."""
    nodes = list(root.iter(f"{_DC}title", f"{_DC}description"))
    in_html = [node for node in nodes if re.search(r"</\w+>", node.text or "")]
    contents.add((Label(node, flowing=True) for node in nodes if node not in in_html), options)
    contents.add_attributes(root.iter("{*}reference"), "title")
    for node in root.iter(f"{_DC}language"):
        if is_replaced((node.text or "").strip(), options):
            node.text = options.target_lang
    for node in (root, *nodes):
        _set_language(node, options)
    return [(node, Page(html_tree.parse(node.text, options, fragment=True), options)) for node in in_html]


def _items(root: etree._Element, package: str, archive: Archive) -> Iterator[tuple[str, str]]:
    """The name and the media type of each file of the book."""
    for item in root.iterfind("{*}manifest/{*}item"):
        address, kind = item.get("href", ""), item.get("media-type", "")
        paths = (posixpath.join(posixpath.dirname(package), path) for path in (unquote(address), address))
        if name := next((name for name in map(posixpath.normpath, paths) if name in archive.members), None):
            yield name, kind
        elif kind in _PAGES:
            archive.options.notify(f"{archive.options.name} lists {address}, but does not hold it; get a whole copy")


def _headings(contents: etree._Element) -> Iterator[etree._Element]:
    """Neither the author's name nor the numbers of pages."""
    for node in contents.iter("{*}text"):
        if next(node.iterancestors("{*}docAuthor", "{*}pageTarget"), None) is None:
            yield node


def _set_language(node: etree._Element, options: Options) -> None:
    if is_replaced(node.get(_XML_LANG, ""), options):
        node.set(_XML_LANG, options.target_lang)


def _turn(package: etree._Element, style_sheets: list[str], archive: Archive) -> None:
    """Gives the book the target language's direction, if that is another. EPUB 2 has no attributes to add for it."""
    old, new = direction_of(archive.options.source_lang), direction_of(archive.options.target_lang)
    if old == new:
        return
    is_older = package.get("version", "").startswith("2")
    for node, name in [
        (package, "dir"),
        *((spine, "page-progression-direction") for spine in package.iter("{*}spine")),
    ]:
        if name in node.attrib or not is_older:
            node.set(name, new)
    for node in package.iter(f"{_DC}title", f"{_DC}description"):
        if node.get("dir") == old:
            node.set("dir", new)
    for name in style_sheets:  # Latin-1 gives back every byte, whatever the encoding is.
        sheet = archive.members[name].decode("latin-1")
        archive.members[name] = turned_style_sheet(sheet, archive.options).encode("latin-1")


def _warn_of_what_stays(items: dict[str, str], archive: Archive) -> None:
    options = archive.options
    drawn = (name for name, kind in items.items() if kind in (*_PAGES, "image/svg+xml"))
    if name := next((name for name in drawn if _SVG_TEXT.search(archive.members[name])), None):
        options.notify(
            f"{options.name}: the text of SVG pictures, as in {name}, is left untranslated; edit the pictures"
        )
    if "application/smil+xml" in items.values():
        options.notify(f"{options.name}: the recorded narration stays in the old language; record it anew")
