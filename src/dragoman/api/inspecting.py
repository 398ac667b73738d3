"""A model's part in `inspect`."""

from collections.abc import Sequence

from dragoman.bundle import Bundle
from dragoman.engines import open_engine
from dragoman.suspects.fit import ForcedScores

MOST_TOKENS = 200  # of a side; its beginning shows well enough whether it fits


def forced_scores(bundle: Bundle) -> ForcedScores:
    engine, vocabulary = open_engine([bundle], None, "auto", None), bundle.vocabulary

    def score(sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        source_ids = [ids[:MOST_TOKENS] for ids in vocabulary.source.encode(sources)]
        target_ids = [ids[:MOST_TOKENS] for ids in vocabulary.target.encode(targets)]
        return list(map(sum, engine.score(source_ids, target_ids)))

    return score
