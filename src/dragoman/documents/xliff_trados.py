"""SDLXLIFF, in which a unit is a paragraph, and each segment of it has a status and a lock of its own."""

import uuid
from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from dragoman.documents.job import Job
from dragoman.documents.message import fault_of
from dragoman.documents.xliff_inline import XliffText, inherited

SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"

_UNCONFIRMED = (None, "Unspecified", "Draft")
_OF_A_MATCH = ("percent", "text-match", "struct-match")


def is_segmented(unit: etree._Element) -> bool:
    return unit.find(f"{SDL}seg-defs") is not None and unit.find("{*}seg-source") is not None


def new_drafts(root: etree._Element, job: Job) -> Iterator[etree._Element]:
    """The target of each untranslated segment, which now holds a copy of its source and is marked as a draft."""
    units = list(root.iter("{*}trans-unit"))
    by_id = {unit.get("id"): unit for unit in units}
    locked = 0
    for unit in units:
        if not is_segmented(unit) or inherited(unit, "translate") == "no":
            continue
        statuses = {node.get("id"): node for node in unit.iterfind(f"{SDL}seg-defs/{SDL}seg")}
        targets = _segments(unit.find("{*}target"))
        for key, source in _segments(unit.find("{*}seg-source")).items():
            if (status := statuses.get(key)) is None:
                status = etree.SubElement(unit.find(f"{SDL}seg-defs"), f"{SDL}seg", id=key)
            if not _is_untranslated(source, targets.get(key), status):
                continue
            if status.get("locked") in ("true", "1"):
                locked += not _has_content(targets.get(key))
                continue
            targets = targets or _segments(_new_target(unit))
            fault = fault_of(XliffText(source).string) if key in targets else "the target lacks a segment; add it"
            if fault:
                job.notify(f"{job.name}, line {source.sourceline}: {fault}")
                continue
            _copy(source, targets[key], by_id)
            for name in _OF_A_MATCH:
                status.attrib.pop(name, None)
            status.attrib.update({"conf": "Draft", "origin": "mt", "origin-system": "Dragoman"})
            yield targets[key]
    if locked:
        job.notify(
            f"{job.name}: left {locked:,} locked segment{'s' * (locked > 1)} empty; unlock any that is to be filled"
        )


def mark_origin(draft: etree._Element, percentage: int | None) -> None:
    """Where it was the memory, and not the model."""
    if percentage is not None:
        for status in next(draft.iterancestors("{*}trans-unit")).iterfind(f"{SDL}seg-defs/{SDL}seg"):
            if status.get("id") == _id_of(draft):
                status.attrib.update({"origin": "tm", "percent": str(percentage)})


def _id_of(segment: etree._Element) -> str:
    """The halves of a split segment are `1 a` and `1 b`, with the space escaped here."""
    return str(segment.get("mid", "").replace("_x0020_", " "))


def _segments(parent: etree._Element | None) -> dict[str, etree._Element]:
    nodes = [] if parent is None else parent.iterfind(".//{*}mrk[@mtype='seg']")
    return {_id_of(node): node for node in nodes}


def _words(node: etree._Element) -> str:
    return "".join("".join(node.itertext()).split())


def _has_content(node: etree._Element | None) -> bool:
    return node is not None and bool(_words(node) or node.find(".//{*}x") is not None)


def _is_untranslated(source: etree._Element, target: etree._Element | None, status: etree._Element) -> bool:
    if status.get("conf") not in _UNCONFIRMED or not _has_content(source):
        return False
    if target is None or not _has_content(target):
        return True
    is_untouched = status.get("origin") == "source" or (status.get("origin") is None and status.get("conf") != "Draft")
    return is_untouched and bool(_words(source)) and _words(source) == _words(target)


def _new_target(unit: etree._Element) -> etree._Element:
    """With what stands between the segments of the source, and each segment empty."""
    model, old = unit.find("{*}seg-source"), unit.find("{*}target")
    if old is not None and _words(old):
        return old
    target = deepcopy(model)
    target.tag = etree.QName(etree.QName(model).namespace, "target").text
    for segment in _segments(target).values():
        segment.text = None
        del segment[:]
    if old is not None:
        unit.remove(old)
    model.addnext(target)
    return target


def _copy(source: etree._Element, target: etree._Element, units: dict[str, etree._Element]) -> None:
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
