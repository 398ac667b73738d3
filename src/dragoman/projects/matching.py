"""Which of the old translations serves each string of a changed source."""

from collections.abc import Sequence
from typing import NamedTuple

from dragoman.formats.document import PASSAGE
from dragoman.projects.outline import FileString
from dragoman.projects.pairing import Item, overlap, pair_in_order, pair_up, words_of
from dragoman.projects.state import StringRecord
from dragoman.projects.wording import quoted, tags_of

MISSING = "(no translation yet)"  # what a string that a kept file lacks is recorded as having been made from


class Matching(NamedTuple):
    translations: list[StringRecord | None]  # one for each string of the source
    removed: list[StringRecord]  # a person's translations that serve none
    obstacle: str = ""  # why one of a person's cannot be written, in words that follow the file's name


def match(
    old: Sequence[StringRecord], removed: Sequence[StringRecord], source: Sequence[FileString], by_key: bool
) -> Matching:
    """A person's translation follows its string through any change. The machine's serves only its very source.

    A translation that was `removed` returns with its source. `by_key` is for a format whose entries hold their keys.
    """
    old = [string for string in old if string.translation or string.key is not None]
    places = (
        _by_key(old, source) if by_key else pair_up(list(map(_item, old)), [Item(*it[:3], it.text) for it in source])
    )
    translations: list[StringRecord | None] = []
    obstacle, waiting = "", {(string.key, string.kind, string.source): string for string in removed}
    for place, string in enumerate(source):
        record = _serving(old[places[place]], string) if place in places else None
        if not (record and record.is_persons) and string[:3] in waiting:
            record = waiting.pop(string[:3])
        if record and record.kind == PASSAGE and sorted(tags_of(record.translation)) != sorted(tags_of(string.text)):
            obstacle = (
                f"has {quoted(record.translation)}, whose source has other markup now" * record.is_persons or obstacle
            )
        translations.append(record)
    used = set(places.values())
    gone = [string for place, string in enumerate(old) if place not in used and string.is_persons]
    returned = {id(record) for record in translations}
    return Matching(
        _repeated(translations, source), [*(it for it in removed if id(it) not in returned), *gone], obstacle
    )


def follow(held: Sequence[StringRecord], source: Sequence[FileString], has_keys: bool) -> list[StringRecord]:
    """The strings of a file that cannot be written anew, each outdated if a person has yet to see to it.

    A string that the file lacks is among them with no translation. One whose source is gone has no source.
    """
    if has_keys:
        places = _by_key(held, source)
        used = set(places.values())
        records = [
            held[places[at]].for_source(it.text) if at in places else _missing(it) for at, it in enumerate(source)
        ]
        return records + [string for place, string in enumerate(held) if place not in used]
    sourced = [place for place, string in enumerate(held) if string.source]
    texts = [held[place].source for place in sourced]

    def likeness(old: int, new: int) -> float:
        return overlap(words_of(texts[old]), words_of(source[new].text))

    serves = {sourced[old]: new for old, new in pair_in_order(texts, [string.text for string in source], likeness)}
    records, position = [], 0
    for place, string in enumerate(held):
        if (at := serves.get(place)) is not None:
            records += [*map(_missing, source[position:at]), string.for_source(source[at].text)]
            position = at + 1
        elif string.translation:
            records.append(string.for_source("") if string.source else string)
    return [*records, *map(_missing, source[position:])]


def _item(string: StringRecord) -> Item:
    return Item(string.key, string.kind, string.source, string.source, string.is_persons)


def _by_key(old: Sequence[StringRecord], source: Sequence[FileString]) -> dict[int, int]:
    places = {string.key: place for place, string in enumerate(old)}
    return {at: places[string.key] for at, string in enumerate(source) if string.key in places}


def _serving(old: StringRecord, string: FileString) -> StringRecord | None:
    is_same = (old.key, old.kind, old.source) == string[:3]
    record = old if is_same else old.for_source(string.text).changed(key=string.key, kind=string.kind)
    return record if old.outdated != MISSING and (record.is_persons or record.outdated is None) else None


def _repeated(translations: list[StringRecord | None], source: Sequence[FileString]) -> list[StringRecord | None]:
    """A paragraph that now stands once more gets the same translation. Each form of a keyed plural needs its own."""
    known = {(it.kind, it.source): it for it in translations if it and it.key is None and it.outdated is None}
    return [record or known.get((it.kind, it.text)) for record, it in zip(translations, source, strict=True)]


def _missing(string: FileString) -> StringRecord:
    outdated = None if string.is_setting else MISSING
    return StringRecord(key=string.key, kind=string.kind, source=string.text, translation="", outdated=outdated)
