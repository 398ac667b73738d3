"""The families of published models, in the layout of Hugging Face. No code of a model's own is ever run."""

from collections.abc import Mapping
from typing import Any, Protocol

from dragoman.bundle import Bundle
from dragoman.interop.families import m2m100, marian, t5
from dragoman.interop.families.layout import Exported, Imported
from dragoman.interop.repository import Repository
from dragoman.weights import Weights


class Family(Protocol):
    def read(self, repository: Repository, config: Mapping[str, Any]) -> Imported:
        """`config` is its config.json."""

    def write(self, bundle: Bundle, weights: Weights) -> Exported:
        """The other way, for a model that may have been fine-tuned since."""


# By the model_type of a config.json, which is also the `tokenizer` setting of the imported model.
FAMILIES: dict[str, Family] = {"marian": marian, "t5": t5, "m2m_100": m2m100}
