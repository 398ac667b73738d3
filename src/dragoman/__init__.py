"""Train a neural translator from a file of sentence pairs, and put it to work. Only these names are public."""

import importlib
from typing import TYPE_CHECKING, Any

from dragoman.errors import DragomanError

if TYPE_CHECKING:
    from dragoman.alignment.aligner import AlignedPair
    from dragoman.api.aligning import align
    from dragoman.api.corpora import read_corpus
    from dragoman.api.learning import train
    from dragoman.api.loading import Translator, load
    from dragoman.api.picking import pick
    from dragoman.api.projects import translate_project
    from dragoman.api.scoring import evaluate, read_ratings
    from dragoman.backends.base import ExplainedToken, Explanation
    from dragoman.content.passages import Match, TranslatedSentence
    from dragoman.corpus.pair import Pair
    from dragoman.evaluation.ratings import Ratings
    from dragoman.evaluation.scores import Comparison, Overlap, Scores
    from dragoman.projects.summary import ProjectSummary
    from dragoman.translator import Translation

__all__ = [
    "AlignedPair",
    "Comparison",
    "DragomanError",
    "ExplainedToken",
    "Explanation",
    "Match",
    "Overlap",
    "Pair",
    "ProjectSummary",
    "Ratings",
    "Scores",
    "TranslatedSentence",
    "Translation",
    "Translator",
    "align",
    "evaluate",
    "load",
    "pick",
    "read_corpus",
    "read_ratings",
    "train",
    "translate_project",
]

# Each is imported when it is first used, so a command pays only for what it needs.
_HOMES = {
    "AlignedPair": "alignment.aligner",
    "Comparison": "evaluation.scores",
    "ExplainedToken": "backends.base",
    "Explanation": "backends.base",
    "Match": "content.passages",
    "Overlap": "evaluation.scores",
    "Pair": "corpus.pair",
    "ProjectSummary": "projects.summary",
    "Ratings": "evaluation.ratings",
    "Scores": "evaluation.scores",
    "TranslatedSentence": "content.passages",
    "Translation": "translator",
    "Translator": "api.loading",
    "align": "api.aligning",
    "evaluate": "api.scoring",
    "load": "api.loading",
    "pick": "api.picking",
    "read_corpus": "api.corpora",
    "read_ratings": "api.scoring",
    "train": "api.learning",
    "translate_project": "api.projects",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dragoman' has no attribute {name!r}")
    return getattr(importlib.import_module(f"dragoman.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
