"""What an XLIFF file says of each source: its translation, the state of that, who wrote it, its context and notes.

A holder is the element round a source and its target: a <trans-unit> in version 1.2, and a <segment> in version 2.
Trados and memoQ have states of their own.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lxml.etree import _Element

from dragoman.content import Content
from dragoman.content.units import Author, State, Unit
from dragoman.formats.bilingual.inline_text import text_of

HOLDERS = "trans-unit", "segment"
AUTHOR = "dragoman"
REVIEW = "review"  # what a review gives as its original
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
MEMOQ, SDL = "{MQXliff}", "{http://sdl.com/FileTypes/SdlXliff/1.0}"
DRAFTS = "{urn:dragoman:xliff}drafts"  # In version 2, a unit's attribute with the checksums of the machine's drafts.

_FINISHED = ("approved", "reviewed", "signed-off", "final")
_MEMOQ_STATES = {
    "NotStarted": "initial",
    "Pretranslated": "needs-review",
    "MachineTranslated": "needs-review",
    "Rejected": "needs-review",
    "ManuallyConfirmed": "final",
    "Reviewer1Confirmed": "final",
    "Proofread": "final",
}
_UNCONFIRMED_IN_TRADOS = (None, "Unspecified", "Draft")

IsPrefilled = Callable[[], bool]
"""Whether the file's tool starts every target as a copy of its source. It is asked only when such a copy is met."""


class Segment(NamedTuple):
    """A source with its target, if it has one."""

    source: _Element
    target: _Element | None
    state: State
    author: Author | None
    name: str = ""  # of one of the sentences that are marked inside a paragraph


def units_of(holder: _Element, is_prefilled: IsPrefilled) -> Iterator[Unit]:
    """One for each of the holder's segments, as plain text."""
    return (as_unit(segment, holder) for segment in segments_of(holder, is_prefilled))


def as_unit(segment: Segment, holder: _Element) -> Unit:
    """One segment of the holder, as plain text."""
    target = None if segment.state == "new" else Content.of([text_of(segment.target)])
    source, line = Content.of([text_of(segment.source)]), holder.sourceline or 1
    return Unit(source, target, segment.state, segment.author, context_of(holder), notes_of(holder), line=line)


def segments_of(holder: _Element, is_prefilled: IsPrefilled) -> list[Segment]:
    """Version 1.2 may mark the sentences inside a paragraph. Only in Trados has each a state of its own."""
    source, target = holder.find("{*}source"), holder.find("{*}target")
    sources = marked_segments(holder.find("{*}seg-source"))
    targets = marked_segments(target) if sources else {}
    if sources and is_from_trados(holder):
        statuses = {node.get("id"): node for node in holder.iterfind(f"{SDL}seg-defs/{SDL}seg")}
        pairs = ((name, node, targets.get(name)) for name, node in sources.items())
        return [Segment(old, new, *_trados_status(old, new, statuses.get(name, {})), name) for name, old, new in pairs]
    state, author = _status(holder, is_prefilled)
    if sources and sources.keys() == targets.keys() and state != "new":
        return [Segment(sources[name], targets[name], state, author, name) for name in sources]
    return [] if source is None else [Segment(source, target, state, author)]


def starts_from_copies(holders: Iterable[_Element]) -> bool:
    """Whether most of the targets that have no state are copies. Among real translations, a copy is a real one too."""
    pairs = ((words(it.find("{*}source")), words(it.find("{*}target"))) for it in holders if not _state(it))
    counts = Counter(source == target for source, target in pairs if target)
    return counts[True] > counts[False]


def is_from_trados(holder: _Element) -> bool:
    return holder.find(f"{SDL}seg-defs") is not None and holder.find("{*}seg-source") is not None


def is_in_review(holder: _Element) -> bool:
    """Whether it is in a file that `--review` wrote."""
    return any(file.get("original") == REVIEW for file in holder.iterancestors("{*}file"))


def marked_segments(parent: _Element | None) -> dict[str, _Element]:
    """By their names. The halves of a segment that Trados has split are `1 a` and `1 b`, with the space escaped."""
    nodes = [] if parent is None else parent.iterfind(".//{*}mrk[@mtype='seg']")
    return {node.get("mid", "").replace("_x0020_", " "): node for node in nodes}


def context_of(holder: _Element) -> str:
    """A bare number is a unit's place in one file, and says nothing of its meaning."""
    for context in holder.iterfind("{*}context-group/{*}context[@context-type='x-gettext-msgctxt']"):
        return context.text or ""
    entry = entry_of(holder)
    name = entry.get("id", "")
    return str(entry.get("resname") or entry.get("name") or name.strip() * any(map(str.isalpha, name)))


def notes_of(holder: _Element) -> list[str]:
    """Those for the translator, and not those that tell a draft's confidence."""
    notes = (*holder.iterchildren("{*}note"), *entry_of(holder).iterfind("{*}notes/{*}note"))
    return [note.text for note in notes if note.text and AUTHOR not in (note.get("from"), note.get("category"))]


def languages_of(holder: _Element) -> tuple[str | None, str | None]:
    """Version 1.2 declares them on each <file>, and version 2 on the root."""
    for parent in holder.iterancestors():
        source = parent.get("source-language") or parent.get("srcLang")
        if (target := parent.get("target-language") or parent.get("trgLang")) or source:
            node = holder.find("{*}target")
            return source, target or (None if node is None else node.get(XML_LANG))
    return None, None


def entry_of(holder: _Element) -> _Element:
    """The element that has the name. In version 2 that is the <unit> round the segments."""
    return holder.getparent() if holder.tag.endswith("segment") else holder


def entry_name(entry: _Element) -> str:
    """What tells an entry from the others of its document."""
    file = next(entry.iterancestors("{*}file"), entry.getroottree().getroot())
    return "/".join(filter(None, [file.get("original") or file.get("id"), entry.get("resname") or entry.get("id")]))


def draft_mark(target: _Element | None) -> str:
    """What the machine notes beside its draft, so that a person's change of it can be told later."""
    return f"{AUTHOR}:{zlib.crc32(' '.join(text_of(target).split()).encode()):08x}"


def words(node: _Element | None) -> str:
    """Its text without white space, for comparing."""
    return "" if node is None else "".join("".join(node.itertext()).split())


def has_content(node: _Element | None) -> bool:
    return node is not None and bool(words(node) or node.find(".//{*}x") is not None)


def _state(holder: _Element) -> str | None:
    if status := holder.get(f"{MEMOQ}status"):
        return _MEMOQ_STATES.get(status, "translated")
    if holder.get("approved") == "yes":
        return "approved"
    target = holder.find("{*}target")
    return holder.get("state") or (None if target is None else target.get("state"))


def _status(holder: _Element, is_prefilled: IsPrefilled) -> tuple[State, Author | None]:
    target, state = holder.find("{*}target"), _state(holder) or ""
    written = words(target)
    if state in _FINISHED:
        return "approved", "person"
    is_copy = written == words(holder.find("{*}source")) and (state == "initial" or (not state and is_prefilled()))
    if not written or is_copy or state in ("new", "needs-translation"):
        return "new", None
    # The machine's own drafts are "translated" in version 2, and so are the exact matches that it copies in 1.2.
    is_ours = holder.get("subState", "").startswith(f"{AUTHOR}:") and state == "translated"
    is_suggested = not state and target.get("state-qualifier") in ("mt-suggestion", "leveraged-mt", "fuzzy-match")
    is_draft = is_ours or is_suggested or state.startswith("needs-")
    marks = (entry_of(holder).get(DRAFTS) or holder.get("extradata", "")).split()
    if any(mark.startswith(f"{AUTHOR}:") for mark in marks):
        if draft_mark(target) not in marks:
            return "draft" if is_draft else "approved", "person"
        if is_draft or (state == "translated" and target.get("state-qualifier") == "exact-match"):
            return "draft", "machine"
    elif is_in_review(holder) and (is_draft or target.get("state-qualifier") == "exact-match"):
        return "approved", None  # A review of version 1 did not note its drafts, and each of its rows counted.
    return ("draft", None) if is_draft else ("approved", "person")


def _trados_status(source: _Element, target: _Element | None, status: _Element) -> tuple[State, Author | None]:
    confirmation, origin = status.get("conf"), status.get("origin")
    if confirmation not in _UNCONFIRMED_IN_TRADOS:
        return ("draft", None) if confirmation.startswith("Rejected") else ("approved", "person")
    is_untouched = origin == "source" or (origin is None and confirmation != "Draft")
    if not has_content(target) or (is_untouched and words(source) and words(source) == words(target)):
        return "new", None
    if origin in (None, "interactive"):
        return "draft", "person"
    return "draft", "machine" if origin in ("mt", "nmt") else None
