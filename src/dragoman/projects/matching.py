"""Which of the old translations serves each string of a changed source."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any

from dragoman.formats.options import DocumentString
from dragoman.projects import passages
from dragoman.projects.document import identity
from dragoman.projects.edits import UnmatchedEditError, for_source, quoted
from dragoman.projects.state import StringRecord

SIMILAR = 0.6  # the share of its words that a paragraph must keep, to be known again in another place


class Matching:
    """`translations` has one for each new string, or None. `removed` are a person's that serve none."""

    def __init__(
        self, old: Sequence[StringRecord], new: Sequence[DocumentString], removed: Sequence[StringRecord] = ()
    ) -> None:
        self._old, self._new = [*old, *removed], new
        self._unused = dict(enumerate(self._old))
        self._live = len(old)
        self.translations: list[StringRecord | None] = [None] * len(new)

        # Where a text occurs twice, or has changed, only its neighbours say which one a person has edited.
        changes = self._align() if any(string.edited and string.key is None for string in old) else []
        self._pair(identity)
        self._pair(lambda string: string.key, lambda string: string.edited and string.key is not None)
        self._pair(lambda string: (string.kind, string.source))  # Its key was renamed.
        self._pair_changed(changes)
        self._repeat()
        self.removed = [string for string in self._unused.values() if string.edited]

    def _align(self) -> list[tuple[range, range]]:
        """Pairs the stretches that are equal, and gives those that are not."""
        sides = [identity(string) for string in self._old[: self._live]], [identity(string) for string in self._new]
        changes = []
        for change, *bounds in SequenceMatcher(None, *sides).get_opcodes():
            old, new = range(*bounds[:2]), range(*bounds[2:])
            if change == "equal":
                for old_place, new_place in zip(old, new, strict=True):
                    self._take(old_place, new_place)
            else:
                changes.append((old, new))
        return changes

    def _pair(self, feature: Callable[[Any], Hashable], only: Callable[[StringRecord], bool] = lambda _: True) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for place, string in self._unused.items():
            if only(string) and (place < self._live or feature is identity):
                waiting[feature(string)].append(place)
        for place in self._open_places() if waiting else ():
            if queue := waiting.get(feature(self._new[place])):
                self._take(queue.popleft(), place)

    def _pair_changed(self, changes: list[tuple[range, range]]) -> None:
        """An edited paragraph goes to one that is like its source, or else to one that has taken its place."""
        edited = [(place, near) for old, near in changes for place in old if self._old[place].edited]
        for anywhere in True, False:
            for place, near in edited:
                if (string := self._unused.get(place)) is None:
                    continue
                places = [at for at in (self._open_places() if anywhere else near) if self.translations[at] is None]
                scores = {at: _similarity(string, self._new[at]) for at in places if self._new[at].kind == string.kind}
                best = max(scores, key=scores.__getitem__, default=None)
                if best is not None and (not anywhere or scores[best] >= SIMILAR):
                    self._take(place, best)

    def _repeat(self) -> None:
        """Strings with keys are left out, since the plural forms of one text need translations of their own."""
        known = {identity(it): it for it in self.translations if it and it.key is None and it.outdated is None}
        for place in self._open_places() if known else ():
            self.translations[place] = known.get(identity(self._new[place]))

    def _open_places(self) -> list[int]:
        return [place for place, translation in enumerate(self.translations) if translation is None]

    def _take(self, old_place: int, new_place: int) -> None:
        old, new = self._unused.pop(old_place), self._new[new_place]
        if identity(old) != identity(new):
            if old.kind == passages.KIND and sorted(passages.tags_of(old.source)) != sorted(
                passages.tags_of(new.source)
            ):
                raise UnmatchedEditError(f"has {quoted(old.translation)}, whose source has other markup now")
            old = for_source(old, new.source).model_copy(update={"key": new.key, "kind": new.kind})
        self.translations[new_place] = old


def _similarity(old: StringRecord, new: DocumentString) -> float:
    before, after = (text.split() if " " in old.source else list(text) for text in (old.source, new.source))
    return SequenceMatcher(None, before, after, autojunk=False).quick_ratio()
