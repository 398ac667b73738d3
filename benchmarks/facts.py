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
# With --other, in frames that the rules were not written for, and with rarer names too
OTHER_GIVEN = (
    "Could you forward this to {}?",
    "{} left the keys on the table.",
    "Yesterday {} and her brother fixed the roof.",
    "This is a present from {}.",
    "I think that {} knows the answer.",
    "We are waiting for {}.",
    "Have you seen {}'s bag?",
    "Sorry, {}, I am late.",
)
OTHER_SURNAME = (
    "The report was written by {}.",
    "Ms. {} has the key.",
    "According to {}, it is true.",
    "{} won the race.",
)
UNITS = ["mg", "kg", "g", "km", "cm", "mm", "µm", "ml", "kW", "Hz", "km/h", "kWh"]


def commonest(file: Path, count: int) -> list[str]:
    return [line.split()[0].title() for line in file.read_text().splitlines()[:count]]


def cases(names: Path, language: str, each: int, other: bool) -> Iterator[tuple[str, str, str]]:
    """Kind, sentence, and a pattern for its fact in the translation."""
    pick, count = random.Random(language + "other" * other), 2000 if other else 500
    given = commonest(names / "dist.male.first", count) + commonest(names / "dist.female.first", count)
    surnames = commonest(names / "dist.all.last", 2 * count)
    kinds = (
        ("given", OTHER_GIVEN if other else GIVEN, given),
        ("surname", OTHER_SURNAME if other else SURNAME, surnames),
    )
    for _ in range(each):
        for kind, frames, name in [(kind, frames, pick.choice(own)) for kind, frames, own in kinds]:
            yield kind, pick.choice(frames).format(name), rf"\b{name}s?\b"  # It may be a German genitive.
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
    parser.add_argument("--other", action="store_true", help="other frames for the names, and another seed")
    args = parser.parse_args()
    outcomes: Counter[tuple[str, str]] = Counter()
    for language in "fr", "de":
        own = list(cases(args.names, language, args.each, args.other))
        translator = dragoman.load(args.model or f"en-{language}", source="en", target=language, threads=1)
        for (kind, text, right), output in zip(own, translator.translate([text for _, text, _ in own]), strict=True):
            outcome = "kept" if re.search(right, output) else "lost, with a warning" if output.warnings else "lost"
            outcomes[kind, outcome] += 1
            if outcome != "kept":
                print(f"{outcome}: {text} -> {output}")
    for (kind, outcome), count in sorted(outcomes.items()):
        print(kind, outcome, count)
