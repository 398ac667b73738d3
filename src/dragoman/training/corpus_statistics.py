"""What a step needs to know of the whole corpus, where the settings ask for it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from dragoman.config import Settings
from dragoman.directions import FORMALITY_TAGS
from dragoman.training.data import EncodedPairs
from dragoman.training.guidance import Lexicons, learn_lexicons, links_for
from dragoman.training.loss import shortlist_chances
from dragoman.training.token_features import TokenFeatures


class CorpusStatistics(NamedTuple):
    chances: np.ndarray | None = None  # of the shortlist; see `smoothed_loss`
    lexicons: Lexicons | None = None
    reverse_lexicons: Lexicons | None = None
    features: TokenFeatures | None = None
    formality_tags: Sequence[int] = ()  # They go with a pronoun, but are no words to be substituted.

    @classmethod
    def of(
        cls, pairs: EncodedPairs, settings: Settings, pieces: Sequence[str], steps: float, tags: Sequence[int] = ()
    ) -> Self:
        """`pieces` are the target's. Substitution must not mix languages, so it needs the `tags` of the directions."""
        size, sharing = settings.shortlist, settings.embedding_sharing
        chances = shortlist_chances(pairs.target_counts(len(pieces)), size).numpy() if size else None
        if not (settings.guided_alignment or settings.word_substitution or sharing):
            return cls(chances)
        learn = partial(
            learn_lexicons, pairs, len(pieces), links_for(steps), tags if settings.word_substitution else ()
        )
        with ThreadPoolExecutor(1) as pool:  # NumPy lets both directions be learnt at once.
            reverse = pool.submit(learn, is_reversed=True) if settings.reverse_share or sharing else None
            there, back = learn(), reverse.result() if reverse else None
        features = None
        if back and sharing:
            features = TokenFeatures.of(pieces, [(there[tag], back[tag]) for tag in there], sharing)
        formality_tags = [pieces.index(tag) for tag in FORMALITY_TAGS.values() if tag in pieces]
        return cls(chances, there, back, features, formality_tags)
