"""Which item of one list is which of another, in time that grows with their length and no faster."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from dragoman.text.words import WORD

SIMILAR = 0.6  # the share of its words that a text must keep, to be known again in another place
RELATED = 0.3  # and to be known again in its own place, among others that have changed
CANDIDATES = 12  # that are compared with one text
MOST_COMPARISONS = 100_000  # in one stretch of `pair_in_order`; a longer one is paired by position

Pairs = list[tuple[int, int]]
"""Each is a place in the old list and one in the new."""

_INDEX = re.compile(r"(?<=[/\[])\d+(?=[/\]]|\Z)")


class Item(NamedTuple):
    """A string, as far as it takes to know it again."""

    key: str | None
    kind: str
    source: str  # or anything else that is equal for equal sources
    text: str  # whose words show which items are alike
    is_wanted: bool = False  # whether it is worth looking for once its source has changed

    @property
    def name(self) -> str | None:
        """Its key, unless that is a place in a list, which says nothing of the string once the list changes."""
        return None if self.key is None or _INDEX.search(self.key) else self.key

    @property
    def family(self) -> tuple[str, str]:
        """What it shares with the items that it may change places with."""
        return self.kind, _INDEX.sub("#", self.key or "")


def pair_up(old: Sequence[Item], new: Sequence[Item]) -> dict[int, int]:
    """For each new item that continues an old one, wherever that stood, the place of the old one."""
    anchors = equal_in_order(*([(item.family, item.source) for item in side] for side in (old, new)))
    pairs = _Pairing(old, new, anchors)
    pairs.join_by(lambda item: (item.family, item.source))
    pairs.join_by(lambda item: (item.kind, item.source) if _has_letters(item.text) else None)  # Its key was renamed.
    pairs.join_by(lambda item: item.name)
    if any(old[place].is_wanted and old[place].name is None for place in pairs.unused):
        pairs.join_changed(list(gaps(anchors, len(old), len(new))))
    return pairs.found


def pair_in_order(old: Sequence[Hashable], new: Sequence[Hashable], likeness: Callable[[int, int], float]) -> Pairs:
    """Equal items, and between them as many of the others as can be paired without crossing, the likest first."""
    pairs = equal_in_order(old, new)
    for before, after in list(gaps(pairs, len(old), len(new))):
        if len(before) <= len(after):
            pairs += _likest(before, after, likeness)
        else:
            pairs += [(one, other) for other, one in _likest(after, before, lambda one, other: likeness(other, one))]
    return sorted(pairs)


def equal_in_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """As patience diff finds them: items that both lists have equally often come first, then their neighbours."""
    counts, places = Counter(old), defaultdict[Hashable, deque[int]](deque)
    for place, item in enumerate(new):
        places[item].append(place)
    anchored = {item for item, count in counts.items() if len(places[item]) == count}
    pairs = _longest_rising([(place, places[item].popleft()) for place, item in enumerate(old) if item in anchored])
    for before, after in list(gaps(pairs, len(old), len(new))):
        while before and after and old[before[0]] == new[after[0]]:
            pairs.append((before[0], after[0]))
            before, after = before[1:], after[1:]
        while before and after and old[before[-1]] == new[after[-1]]:
            pairs.append((before[-1], after[-1]))
            before, after = before[:-1], after[:-1]
    return sorted(pairs)


def gaps(pairs: Pairs, old_length: int, new_length: int) -> Iterator[tuple[range, range]]:
    """The stretches of the two lists that lie between pairs in order."""
    for (old, new), (next_old, next_new) in pairwise([(-1, -1), *pairs, (old_length, new_length)]):
        if next_old > old + 1 or next_new > new + 1:
            yield range(old + 1, next_old), range(new + 1, next_new)


def words_of(text: str) -> frozenset[str]:
    """Its words or, of a single word, its letters."""
    words = WORD.findall(text.lower())
    return frozenset(words[0] if len(words) == 1 else words)


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of their items that two sets have in common."""
    return 2 * len(one & other) / max(len(one) + len(other), 1)


class _Link(NamedTuple):
    """A pair, with the chain of the pairs before it."""

    before: "_Link | None"
    old: int
    new: int


class _Pairing:
    def __init__(self, old: Sequence[Item], new: Sequence[Item], pairs: Pairs) -> None:
        self._old, self._new = old, new
        self.found = {new_place: old_place for old_place, new_place in pairs}
        self.unused = dict.fromkeys(sorted(set(range(len(old))).difference(self.found.values())))

    def join_by(self, feature: Callable[[Item], Hashable]) -> None:
        """Pairs those that have the same feature, unless that is None. One that is wanted comes before the others."""
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for place in sorted(self.unused, key=lambda place: not self._old[place].is_wanted):
            waiting[feature(self._old[place])].append(place)
        waiting.pop(None, None)
        for place in self._open_places() if waiting else ():
            if queue := waiting.get(feature(self._new[place])):
                self._join(queue.popleft(), place)

    def join_changed(self, changes: Sequence[tuple[range, range]]) -> None:
        """An item with no name goes to one that is like it, or else to one that has taken its place."""
        words = {place: words_of(self._new[place].text) for place in self._open_places()}
        holders: dict[str, list[int]] = defaultdict(list)
        for place, own in words.items():
            for word in own:
                holders[word].append(place)
        offers = []
        for old_places, new_places in changes:
            before, after = [it for it in old_places if it in self.unused], [it for it in new_places if it in words]
            for offset, place in enumerate(before):
                own, near = words_of(self._old[place].text), set(after[max(offset - 2, 0) : offset + 3])
                rarest = sorted((holders[word] for word in sorted(own) if word in holders), key=len)
                for other in near.union(islice((it for places in rarest for it in places), CANDIDATES)):
                    score = overlap(own, words[other])
                    is_in_place = len(before) == len(after) and other == after[offset]
                    is_like = score >= SIMILAR or is_in_place or (other in near and score >= RELATED)
                    if is_like and self._old[place].name is None and self._old[place].family == self._new[other].family:
                        offers.append((-score, not is_in_place, place, other))
        for *_, place, other in sorted(offers):
            if place in self.unused and other not in self.found:
                self._join(place, other)

    def _open_places(self) -> list[int]:
        return [place for place in range(len(self._new)) if place not in self.found]

    def _join(self, old_place: int, new_place: int) -> None:
        self.found[new_place] = old_place
        del self.unused[old_place]


def _likest(shorter: range, longer: range, likeness: Callable[[int, int], float]) -> Pairs:
    """Each of the shorter range with one of the longer, in order, so that the pairs are most alike in sum."""
    spare = len(longer) - len(shorter)
    if not spare or len(shorter) * (spare + 1) > MOST_COMPARISONS:
        return list(zip(shorter, longer, strict=False))
    # best[skipped]: the best sum, and its choices, with at most so many of the longer range passed over
    best: list[tuple[float, _Link | None]] = [(0.0, None)] * (spare + 1)
    for offset, place in enumerate(shorter):
        for skipped, (total, choices) in enumerate(best):
            other = longer[offset + skipped]
            best[skipped] = total + likeness(place, other), _Link(choices, place, other)
            if skipped and best[skipped - 1][0] >= best[skipped][0]:
                best[skipped] = best[skipped - 1]
    return _unwound(best[-1][1])


def _longest_rising(pairs: Pairs) -> Pairs:
    """The most pairs whose new places rise as their old ones do."""
    ends: list[int] = []
    chains: list[_Link | None] = [None]
    for old, new in pairs:
        length = bisect_left(ends, new)
        ends[length : length + 1] = [new]
        chains[length + 1 : length + 2] = [_Link(chains[length], old, new)]
    return _unwound(chains[-1])


def _unwound(chain: _Link | None) -> Pairs:
    pairs = []
    while chain:
        pairs.append((chain.old, chain.new))
        chain = chain.before
    return pairs[::-1]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
