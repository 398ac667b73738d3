"""The plural forms that a translation needs, by Unicode CLDR, and the form of the source that each is made from.

The model sees each form with a number that takes it, such as 1, 3 or 47, and the placeholder then goes back in its
place. Russian's `one` also serves 21, so a source form with no number is passed over for one that has it. A `zero` that
the source's language does not need is kept, since many libraries use it for 0.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from dragoman.languages import parse

CATEGORIES = ("zero", "one", "two", "few", "many", "other")

# A model inflects "1 file" and "47 files" as it should, and not "X file". So it is shown a number of each category.
ANY_COUNT = "47"
_USUAL_COUNTS = {"zero": "0", "one": "1", "two": "2", "few": "3"}
_FRACTION = "1.5"
_WHOLE_NUMBERS = tuple(dict.fromkeys([int(ANY_COUNT), *range(3, 200), 2, 1, 0]))  # the likeliest to survive first

# Babel gives these the same empty rule as it gives a language of which CLDR knows nothing.
_ONE_FORM = "bm bo dz id ig ii ja jv kde kea km ko lkt lo ms my nqo sah ses sg su th to tpi vi wo yo yue zh"


class PluralForm(NamedTuple):
    category: str
    source: str  # the category of the form that is translated for it
    sample: str  # a number that takes it


class _Rule(NamedTuple):
    numbers: dict[str, list[int]]  # For each category, the small whole numbers that take it.
    of_fractions: str

    def category(self, sample: str) -> str:
        if sample == _FRACTION:
            return self.of_fractions
        return next(category for category, numbers in self.numbers.items() if int(sample) in numbers)

    def sample(self, category: str) -> str | None:
        """None for the form that French and its kin have for whole millions."""
        numbers = self.numbers[category]
        if category == "one" and 1 in numbers:
            return "1"
        return str(numbers[0]) if numbers else _FRACTION if category == self.of_fractions else None


def usual_sample(category: str) -> str:
    return _USUAL_COUNTS.get(category, ANY_COUNT)


def categories_of(language: str, ordinal: bool = False) -> list[str] | None:
    rule = _rule(language, ordinal)
    return list(rule.numbers) if rule else None


def plural_forms(
    shows_count: Mapping[str, bool], source_lang: str, target_lang: str, *, ordinal: bool = False, millions: bool = True
) -> list[PluralForm]:
    """`shows_count` has the source's categories, `other` among them, and says of each whether its text has the number.

    A category that the source's language lacks is kept, since many libraries take `zero` for 0 in any language.
    """
    source, target = _rule(source_lang, ordinal), _rule(target_lang, ordinal)
    own = [PluralForm(category, category, usual_sample(category)) for category in shows_count]
    if target is None:
        return own
    forms = [form for form in own if form.category not in target.numbers]
    forms = [form for form in forms if source is None or form.category not in source.numbers]
    for category, numbers in target.numbers.items():
        sample, is_given = target.sample(category), category in shows_count
        is_shared = source is not None and category in source.numbers
        is_for_one = bool(numbers) and max(numbers) <= 1
        if not is_given and (source == target or (is_shared and is_for_one) or not (sample or millions)):
            continue  # The source does without it, and so can the translation.
        origin = category
        if not is_given or (sample and is_shared and source != target):
            origin = source.category(sample or ANY_COUNT) if source else "other"
            origin = origin if origin in shows_count else "other"
        # Russian's `one` also serves 21 and 31, where "One file" would be wrong and "# files" is right.
        lacks_count = shows_count["other"] and not shows_count[origin]
        if source != target and max(numbers, default=0) > 2 and (lacks_count or origin == "other"):
            origin, sample = "other", str(numbers[0])
        forms.append(PluralForm(category, origin, sample or ANY_COUNT))
    return sorted(forms, key=lambda form: CATEGORIES.index(form.category))


@cache
def _rule(language: str, ordinal: bool) -> _Rule | None:
    from babel import Locale, localedata

    tag = parse(language)
    names = f"{tag.language}_{tag.region}", tag.language
    name = next((name for name in names if tag.language.isalpha() and localedata.exists(name)), None)
    if name is None or not ((locale := Locale.parse(name)).plural_form.tags or tag.language in _ONE_FORM.split()):
        return None
    rule = locale.ordinal_form if ordinal else locale.plural_form
    categories = [category for category in CATEGORIES if category in rule.tags or category == "other"]
    numbers = {category: [n for n in _WHOLE_NUMBERS if rule(n) == category] for category in categories}
    return _Rule(numbers, "other" if ordinal else rule(float(_FRACTION)))
