"""Word documents.

The body, tables, text boxes, headers, footers, notes, comments, charts, SmartArt, form controls and alternative text
are translated. Formatting follows the words. Equations and tracked deletions stay, and fields such as cross-references
keep their text until Word updates them. Lines that end in a line break, as in an address, are translated one by one. A
control's stored text is translated too; where that is impossible, the control is unbound from it.
"""

from collections.abc import Iterator
from typing import BinaryIO

from lxml import etree

from dragoman.formats.contents import Contents, Item
from dragoman.formats.document import Document
from dragoman.formats.office.docx_comments import comment_on_doubts
from dragoman.formats.office.docx_controls import Controls, placeholders
from dragoman.formats.office.docx_language import set_language
from dragoman.formats.office.docx_paragraph import WordParagraph, attribute, drop_caps_of
from dragoman.formats.office.drawing import read_drawings
from dragoman.formats.office.figures import with_figures
from dragoman.formats.office.ooxml import Package
from dragoman.formats.office.runs import qualified
from dragoman.formats.options import Options

_PARTS = ("document.main", "header", "footer", "footnotes", "endnotes", "comments", "styles")


def read(source: BinaryIO, options: Options, kept_style: str | None = None) -> Document:
    """Paragraphs of the `kept_style` are not translated."""
    package, contents = Package(source, options, ".docx"), Contents()
    roots = {name: package.edit(name) for name in package.parts(*(f"wordprocessingml.{kind}" for kind in _PARTS))}
    controls = Controls(package, list(roots.values()))
    styles = package.edit(package.main).iter("{*}pStyle") if kept_style else ()
    kept = {style.getparent().getparent() for style in styles if attribute(style, "val") == kept_style}
    items = {}
    for name, root in roots.items():
        items[name] = contents.add(_items(root, controls, kept), package.options_in(name))
        read_drawings(package, name, contents)
    contents.add(controls.labels, options)
    contents.add_attributes((node for root in roots.values() for node in root.iter("{*}textpath")), "string")
    for name in package.parts("wordprocessingml.document.glossary"):
        roots[name] = package.edit(name)
        contents.add(map(WordParagraph, placeholders(roots[name])), package.options_in(name))

    def finish() -> None:
        controls.unbind_unfollowed()
        set_language(package, list(roots.values()), kept | contents.untranslated())
        if options.notes:
            comment_on_doubts(package, items[package.main])

    return with_figures(package, contents, finish)


def _items(root: etree._Element, controls: Controls, kept: set[etree._Element]) -> Iterator[Item]:
    """The paragraphs of a part, and the controls that are translated by themselves."""
    drop_caps = drop_caps_of(root)
    skipped = {*kept, *drop_caps.values()}
    for node in root.iter(qualified(root, "p"), "{*}sdtContent"):
        if node in skipped:
            continue
        if node in controls.shown:
            skipped.update(node.iter("{*}p", "{*}sdtContent"))
            yield from filter(None, [controls.shown[node]])
        elif not node.tag.endswith("sdtContent"):
            yield WordParagraph(node, controls.shown, drop_caps.get(node))
