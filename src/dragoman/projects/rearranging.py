"""Knowing a translation again that a person has moved: to another key, or to another place in a list or a document."""

from collections import Counter
from collections.abc import Sequence

from dragoman.projects.outline import FileString, Outline
from dragoman.projects.pairing import Item, pair_up
from dragoman.projects.state import StringRecord
from dragoman.projects.wording import wording


def rearranged(recorded: Sequence[StringRecord], found: Outline, source: Outline) -> list[StringRecord] | None:
    """The recorded strings with the keys and the order that the file has for them, if any of them may have moved.

    That is so where the file has gained or lost keys, or the source has moved too. Elsewhere a new order is an edit,
    as of the parts of a date.
    """
    old = [_item(it.key, it.kind, it.translation) for it in recorded]
    new = [_item(it.key, it.kind, it.text) for it in found.strings]
    before, after = (Counter(item.family for item in side if item.key is not None) for side in (old, new))
    moving = {*(before - after), *(after - before)} | _moved_families(recorded, source.strings)
    olds, news = ([at for at, item in enumerate(side) if item.family in moving] for side in (old, new))
    pairs = pair_up([old[at] for at in olds], [new[at] for at in news])
    moved = {news[at]: recorded[olds[was]].changed(key=new[news[at]].key) for at, was in pairs.items()}
    if not moved or not {it.key for it in moved.values()} <= {it.key for it in source.strings}:
        return None
    staying = (string for string, item in zip(recorded, old, strict=True) if item.family not in moving)
    return [*staying, *(moved[at] for at in sorted(moved))]


def _item(key: str | None, kind: str, translation: str) -> Item:
    text = " ".join(wording(key, kind, translation).split())
    return Item(key, kind if key is not None else "", text, text, is_wanted=True)


def _moved_families(recorded: Sequence[StringRecord], source: Sequence[FileString]) -> set[tuple[str, str]]:
    """Those in which a source that was recorded now stands in another's place."""
    texts = {string.source for string in recorded}
    stood = {string.key or at: string.source for at, string in enumerate(recorded)}
    moved = (it for at, it in enumerate(source) if it.text in texts and stood.get(it.key or at, it.text) != it.text)
    return {_item(it.key, it.kind, "").family for it in moved if not it.is_setting}
