"""A Word comment on each paragraph that has a doubtful sentence."""

import posixpath
from collections.abc import Iterable
from itertools import count

from lxml import etree

from dragoman import safe_xml
from dragoman.content.passages import DOUBTFUL, describe
from dragoman.formats.contents import Item
from dragoman.formats.office.ooxml import Package
from dragoman.safe_xml import add_child

_KIND = "wordprocessingml.comments"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_STRICT_RELATIONS = "http://purl.oclc.org/ooxml/officeDocument/relationships"


def comment_on_doubts(package: Package, paragraphs: Iterable[Item]) -> None:
    """`paragraphs` are those of the body, already written. Word shows no comment in a header."""
    doubtful = [
        paragraph
        for paragraph in paragraphs
        if any(sentence.confidence < DOUBTFUL for sentence in paragraph.unit.sentences)
    ]
    if not doubtful:
        return
    namespace = etree.QName(doubtful[0].node).namespace
    comments, identifier = _comments(package, namespace), f"{{{namespace}}}id"
    taken = {node.get(identifier) for node in comments}
    for paragraph, number in zip(doubtful, (str(n) for n in count() if str(n) not in taken), strict=False):
        comment = add_child(comments, "comment")
        comment.attrib.update({identifier: number, f"{{{namespace}}}author": "Dragoman"})
        sentences = [sentence for sentence in paragraph.unit.sentences if sentence.confidence < DOUBTFUL]
        for sentence, description in zip(sentences, (describe([one])[0] for one in sentences), strict=True):
            for line in description, f"Source: {sentence.source}":
                add_child(add_child(add_child(comment, "p"), "r"), "t").text = safe_xml.without_controls(line)[0]
        outer = list(paragraph.node.iterancestors(f"{{{namespace}}}p"))  # Nor in a text box.
        anchor = outer[-1] if outer else next(paragraph.node.iter("{*}p"), paragraph.node)
        start, end = add_child(anchor, "commentRangeStart"), add_child(anchor, "commentRangeEnd")
        anchor.insert(len(anchor.findall("{*}pPr")), start)
        for node in start, end, add_child(add_child(anchor, "r"), "commentReference"):
            node.set(identifier, number)


def _comments(package: Package, namespace: str) -> etree._Element:
    """The root of the part that holds them, which is made if the document has none."""
    if existing := package.parts(_KIND):
        return package.edit(existing[0])
    name = posixpath.join(posixpath.dirname(package.main), "comments.xml")
    relation = f"{_STRICT_RELATIONS if 'purl.oclc.org' in namespace else _RELATIONS}/comments"
    package.add_part(name, f'<w:comments xmlns:w="{namespace}"/>'.encode(), _KIND, relation)
    return package.edit(name)
