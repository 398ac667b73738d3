"""What an XLIFF unit says of its draft: whether a memory or a model wrote it, and how far it can be trusted."""

from collections.abc import Sequence

from lxml import etree

from dragoman import safe_xml
from dragoman.content.passages import Match, TranslatedSentence, describe
from dragoman.formats.bilingual.xliff_units import AUTHOR, DRAFTS, MEMOQ, draft_mark
from dragoman.safe_xml import add_child

Matches = Sequence[Match | None]  # one for each sentence

_MATCHES = "urn:oasis:names:tc:xliff:matches:2.0"

etree.register_namespace(AUTHOR, etree.QName(DRAFTS).namespace)


def percentage_of(matches: Matches) -> int | None:
    """That of the weakest, if the memory has translated every sentence."""
    if matches and all(match and match.kind != "offered" for match in matches):
        return min(match.percentage for match in matches if match)
    return None


def mark_version_1(unit: etree._Element, matches: Matches) -> None:
    percentage = percentage_of(matches)
    state = "translated" if percentage == 100 else "needs-review-translation"
    unit.find("{*}target").attrib.update({"state": state, "state-qualifier": _qualifier(percentage)})
    if unit.get("extradata", AUTHOR).startswith(AUTHOR):  # The standard leaves this attribute to tools.
        unit.set("extradata", draft_mark(unit.find("{*}target")))
    if unit.get(f"{MEMOQ}status"):
        unit.set(f"{MEMOQ}status", "Pretranslated" if percentage else "MachineTranslated")
        unit.attrib.update({f"{MEMOQ}percent": str(percentage)} if percentage else {})
    _remove(unit, f"{{*}}alt-trans[@origin='{AUTHOR}']")
    for match in dict.fromkeys(filter(None, matches)):
        alternative = _append(unit, "alt-trans")
        alternative.attrib.update({"match-quality": f"{match.percentage}%", "origin": AUTHOR})
        _fill(alternative, match, unit)


def mark_version_2(segment: etree._Element, matches: Matches) -> None:
    """Here "translated" is the state before "reviewed", and matches are a module of their own."""
    percentage = percentage_of(matches)
    detail = _qualifier(percentage) if percentage else "needs-review"
    segment.attrib.update({"state": "translated", "subState": f"{AUTHOR}:{detail}"})
    unit = segment.getparent()
    unit.set(DRAFTS, f"{unit.get(DRAFTS, '')} {draft_mark(segment.find('{*}target'))}".strip())
    for match in dict.fromkeys(filter(None, matches)):
        if (module := unit.find(f"{{{_MATCHES}}}matches")) is None:
            unit.insert(0, module := etree.Element(f"{{{_MATCHES}}}matches", nsmap={"mtc": _MATCHES}))
        segment.set("id", segment.get("id") or f"{AUTHOR}-{unit.findall('{*}segment').index(segment) + 1}")
        attributes = {
            "ref": f"#{segment.get('id')}",
            "type": "tm",
            "similarity": str(match.percentage),
            "origin": AUTHOR,
        }
        _fill(etree.SubElement(module, f"{{{_MATCHES}}}match", attributes), match, segment)


def add_notes(holder: etree._Element, sentences: Sequence[TranslatedSentence]) -> None:
    """To a unit of version 1, or to the unit of a segment of version 2."""
    if holder.tag.endswith("segment"):
        unit = holder.getparent()
        if sentences and (notes := unit.find("{*}notes")) is None:
            next(unit.iterchildren("{*}originalData", "{*}segment", "{*}ignorable")).addprevious(
                notes := add_child(unit, "notes")
            )
        added = [(add_child(notes, "note"), "category") for _ in sentences]
    else:
        _remove(holder, f"{{*}}note[@from='{AUTHOR}']")
        added = [(_append(holder, "note"), "from") for _ in sentences]
    for (note, attribute), text in zip(added, describe(sentences), strict=True):
        note.set(attribute, AUTHOR)
        note.text = safe_xml.without_controls(text)[0]


def _qualifier(percentage: int | None) -> str:
    return "mt-suggestion" if percentage is None else "exact-match" if percentage == 100 else "fuzzy-match"


def _append(unit: etree._Element, name: str) -> etree._Element:
    """After the standard's own elements, since a tool's must come last."""
    last = unit.findall(f"{{{etree.QName(unit).namespace or ''}}}*")[-1]
    last.addnext(node := add_child(unit, name))
    node.tail, last.tail = last.tail, unit.text
    return node


def _fill(node: etree._Element, match: Match, namesake: etree._Element) -> None:
    for name, text in ("source", match.source), ("target", match.target):
        child = etree.SubElement(node, etree.QName(etree.QName(namesake).namespace, name))
        child.text = safe_xml.without_controls(text)[0]


def _remove(unit: etree._Element, path: str) -> None:
    """What an earlier run wrote of a draft that is gone."""
    for node in unit.findall(path):
        unit.remove(node)
