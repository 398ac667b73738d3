"""Train a neural translator from a file of sentence pairs, and put it to work. Only these names are public."""

import importlib
from typing import TYPE_CHECKING, Any

from dragoman.errors import DragomanError

if TYPE_CHECKING:
    from dragoman.api.corpora import read_corpus
    from dragoman.api.learning import train
    from dragoman.api.loading import Translator, load
    from dragoman.api.projects import translate_project
    from dragoman.api.scoring import evaluate
    from dragoman.evaluation.scores import Scores
    from dragoman.translator import Translation

__all__ = [
    "DragomanError",
    "Scores",
    "Translation",
    "Translator",
    "evaluate",
    "load",
    "read_corpus",
    "train",
    "translate_project",
]

# Each is imported when it is first used, so a command pays only for what it needs.
_HOMES = {
    "Scores": "evaluation.scores",
    "Translation": "translator",
    "Translator": "api.loading",
    "evaluate": "api.scoring",
    "load": "api.loading",
    "read_corpus": "api.corpora",
    "train": "api.learning",
    "translate_project": "api.projects",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dragoman' has no attribute {name!r}")
    return getattr(importlib.import_module(f"dragoman.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
