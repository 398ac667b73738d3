"""How many generated sentences keep their name, date or unit, and whether the others carry a warning.

The names are those of the 1990 US Census: dist.male.first, dist.female.first and dist.all.last. The frames are
model-written.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from babel.dates import format_date

import dragoman

GIVEN = "Hi {},", "Please send the money to {} tomorrow.", "{} is my friend.", "I met {} at the station."
SURNAME = "Dear Mr. {},", "We spoke to Mrs. {} yesterday.", "Dr. {} will see you now."
DATE = "Please pay by {}.", "The meeting is on {}.", "It was written on {} in the evening."
MEASURE = "Take {} every day.", "It is about {}.", "We need {} more than before."
UNITS = ["mg", "kg", "g", "km", "cm", "mm", "µm", "ml", "kW", "Hz", "km/h", "kWh"]


def commonest(file: Path, count: int) -> list[str]:
    return [line.split()[0].title() for line in file.read_text().splitlines()[:count]]


def cases(names: Path, language: str, each: int) -> Iterator[tuple[str, str, str]]:
    """Kind, sentence, and a pattern for its fact in the translation."""
    pick = random.Random(language)
    given = commonest(names / "dist.male.first", 500) + commonest(names / "dist.female.first", 500)
    surnames = commonest(names / "dist.all.last", 1000)
    for _ in range(each):
        for kind, frames, name in ("given", GIVEN, pick.choice(given)), ("surname", SURNAME, pick.choice(surnames)):
            yield kind, pick.choice(frames).format(name), rf"\b{name}\b"
        day = date(1990, 1, 1) + timedelta(pick.randrange(15_000))
        written = format_date(day, pick.choice(["MMMM d, y", "d MMMM y", "MMM d, y"]), "en")
        right = rf"\b{day.day}(\.|er)?\s{format_date(day, 'MMMM', language)[:3]}\w*\.?,?\s{day.year}"
        yield "date", pick.choice(DATE).format(written), right
        number, unit = pick.randrange(2, 500), pick.choice(UNITS)
        yield "unit", pick.choice(MEASURE).format(f"{number} {unit}"), rf"\b{number}\s?{unit}\b"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", type=Path, help="the folder of the census's lists")
    parser.add_argument("--model", help="the starters, if none")
    parser.add_argument("--each", type=int, default=250, help="sentences of each kind, in each language")
    args = parser.parse_args()
    outcomes: Counter[tuple[str, str]] = Counter()
    for language in "fr", "de":
        own = list(cases(args.names, language, args.each))
        translator = dragoman.load(args.model or f"en-{language}", source="en", target=language)
        for (kind, text, right), output in zip(own, translator.translate([text for _, text, _ in own]), strict=True):
            outcome = "kept" if re.search(right, output) else "lost, with a warning" if output.warnings else "lost"
            outcomes[kind, outcome] += 1
            if outcome != "kept":
                print(f"{outcome}: {text} -> {output}")
    for (kind, outcome), count in sorted(outcomes.items()):
        print(kind, outcome, count)
