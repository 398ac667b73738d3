"""Keys for the entries of a bilingual file, whose names need not differ."""

from collections import Counter
from collections.abc import Iterable, Iterator


def numbered(names: Iterable[str]) -> Iterator[str]:
    """The names, with a number after each that has occurred before."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"
