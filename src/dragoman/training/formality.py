"""Teaches a model to write the register that a tag before the source asks for (Sennrich et al. 2016)."""

import random
from collections import Counter
from collections.abc import Callable

from dragoman.bundle import Bundle
from dragoman.checks.formality import registers
from dragoman.config import Settings
from dragoman.content.passages import Formality
from dragoman.languages import pair_of
from dragoman.training.corpus import ParallelText

TAKE_TAGS = "transformer", "recurrent"  # The engines of Firefox's shape take text, and no tags.
COUNTED = 20_000  # pairs
LEAST_PAIRS, LEAST_SHARE = 30, 0.05  # that the rarer register must have, and of all the pairs that show one

# The rest of the pairs that show a register go without a tag, so that the model also translates when it is given none.
TAGGED_SHARE = 0.8
# A few that show none get either tag, so that a tag does not make the model put in a "you" that the source lacks.
RANDOMLY_TAGGED_SHARE = 0.1


def usual_formality(part: ParallelText, settings: Settings, base: Bundle | None) -> Formality | None:
    """The commoner register of the targets, or None if the model is not to learn tags in that direction.

    A new model needs pairs of both registers. One with a base goes on with that one's tags, and gets no new ones.
    """
    languages = pair_of(*part.languages)
    inherited = base.nearest_to(*part.languages).usual_formality if base else None
    may_have_tags = inherited if base else settings.tokenizer != "words" and settings.architecture in TAKE_TAGS
    if not (settings.formality_tags and may_have_tags and languages.target.address.examples):
        return None
    counts = Counter(name for pair in part.training_pairs(COUNTED) for name in registers(pair[0], pair[1], languages))
    usual: Formality = "formal" if counts["formal"] >= counts["informal"] else "informal"
    if inherited:
        return usual if counts[usual] >= LEAST_PAIRS else inherited
    return usual if counts.total() - counts[usual] >= max(LEAST_PAIRS, LEAST_SHARE * counts.total()) else None


def formality_tagger(model: Bundle) -> Callable[[str, str], list[int]]:
    """A function from a training pair to the tag that its source gets, in a list, or to an empty one."""
    tags, languages, chance = model.formality_tags, pair_of(*model.direction[:2]), random.Random(0)

    def tags_for(source: str, target: str) -> list[int]:
        if not tags:
            return []
        shown = [tags[name] for name in registers(source, target, languages)]
        if not shown:
            return [chance.choice(list(tags.values()))] if chance.random() < RANDOMLY_TAGGED_SHARE else []
        return shown if len(shown) == 1 and chance.random() < TAGGED_SHARE else []

    return tags_for
