"""Suspects for people and for programs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dragoman.corpus.request import Request
from dragoman.files import atomic_write
from dragoman.suspects.ranking import Suspect


def worst_of_each_kind(suspects: Sequence[Suspect], count: int) -> list[Suspect]:
    """So that one long run of rows out of step does not hide all other faults. They keep their order."""
    seen, turns = Counter[str](), []
    for suspect in suspects:
        seen[suspect.reason] += 1
        turns.append(seen[suspect.reason] if suspect.score > 0.75 else len(suspects))
    return [suspects[place] for place in sorted(sorted(range(len(suspects)), key=turns.__getitem__)[:count])]


def as_record(suspect: Suspect) -> dict[str, Any]:
    unit, reason, score = suspect
    place = {"file": unit.place.file, "sheet": unit.place.sheet or None, "line": unit.place.line}
    return place | {"reason": reason, "score": score, "source": unit.source, "target": unit.target}


def write_workbook(suspects: Sequence[Suspect], path: Path, request: Request) -> None:
    from dragoman.corpus.sheets import Column, write_sheet
    from dragoman.corpus.writing import sides_named

    columns = [Column("file", 20), Column("sheet", 12), Column("row", 8, "0"), Column("reason", 36)]
    columns += [Column("score", 8, "0%"), *(Column(name, 50) for name in sides_named(request))]
    with atomic_write(path) as stream:
        write_sheet(stream, "Suspects", columns, (list(as_record(suspect).values()) for suspect in suspects))
