"""Filling SDLXLIFF, in which a unit is a paragraph, and each segment of it has a status and a lock of its own."""

import uuid
from collections.abc import Mapping
from copy import deepcopy

from lxml import etree

from dragoman.formats.bilingual.xliff_units import SDL, marked_segments, words

_OF_A_MATCH = ("percent", "text-match", "struct-match")


def is_locked(unit: etree._Element, name: str) -> bool:
    """Whether the unit's segment of that name may not be changed."""
    status = _status(unit, name)
    return status is not None and status.get("locked") in ("true", "1")


def has_place_for(unit: etree._Element, name: str) -> bool:
    """Whether the unit's target has that segment, or has nothing and so can be made anew."""
    target = unit.find("{*}target")
    return name in (segments := marked_segments(target)) or not (segments or words(target))


def new_draft(
    unit: etree._Element, name: str, percentage: int | None, units: Mapping[str, etree._Element]
) -> etree._Element:
    """The target of that segment, marked as a draft, with a copy of its source in it.

    `percentage` is that of the match, if it is the memory's. `units` are those of the file, by their ids.
    """
    targets = marked_segments(unit.find("{*}target")) or marked_segments(_new_target(unit))
    _copy(marked_segments(unit.find("{*}seg-source"))[name], targets[name], units)
    if (status := _status(unit, name)) is None:
        status = etree.SubElement(unit.find(f"{SDL}seg-defs"), f"{SDL}seg", id=name)
    for attribute in _OF_A_MATCH:
        status.attrib.pop(attribute, None)
    status.attrib.update({"conf": "Draft", "origin": "mt", "origin-system": "Dragoman"})
    if percentage is not None:
        status.attrib.update({"origin": "tm", "percent": str(percentage)})
    return targets[name]


def _status(unit: etree._Element, name: str) -> etree._Element | None:
    return next((node for node in unit.iterfind(f"{SDL}seg-defs/{SDL}seg") if node.get("id") == name), None)


def _new_target(unit: etree._Element) -> etree._Element:
    """With what stands between the segments of the source, and each segment empty."""
    model, old = unit.find("{*}seg-source"), unit.find("{*}target")
    target = deepcopy(model)
    target.tag = etree.QName(etree.QName(model).namespace, "target").text
    for segment in marked_segments(target).values():
        segment.text = None
        del segment[:]
    if old is not None:
        unit.remove(old)
    model.addnext(target)
    return target


def _copy(source: etree._Element, target: etree._Element, units: Mapping[str, etree._Element]) -> None:
    """Locked text stands in a unit of its own, and a target does not share that with its source."""
    owned = [node.get("xid") for node in target.iterfind(".//{*}x[@xid]")]
    target.text = source.text
    target[:] = [deepcopy(node) for node in source]
    for node in target.iterfind(".//{*}x[@xid]"):
        if (name := node.get("xid")).startswith("lockTU_") and name in units:
            if owned:
                node.set("xid", owned.pop(0))
                continue
            node.set("xid", f"lockTU_{uuid.uuid5(uuid.NAMESPACE_OID, name)}")
            units[name].addnext(copy := deepcopy(units[name]))
            copy.set("id", node.get("xid"))
