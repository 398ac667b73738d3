"""The ways to get a translation out of a model. `base.py` says what they have in common."""

import importlib

from dragoman.backends.base import Backend, Candidate, Hardware, Request
from dragoman.errors import DragomanError

__all__ = ["SCHEMES", "Backend", "Candidate", "Hardware", "Request", "open_by_scheme"]

SCHEMES = {"openai": "dragoman.backends.chat:ChatBackend"}
"""The backend for each word that may open a model's name, as in `-m openai:…`. Any other name is `seq2seq`'s."""


def open_by_scheme(name: str, source: str | None, target: str | None) -> Backend | None:
    """The backend for a name such as `openai:m@URL`, or None if the name opens with none of `SCHEMES`."""
    scheme, colon, _ = name.partition(":")
    if not colon or scheme not in SCHEMES:
        return None
    if not (source and target):
        raise DragomanError(f"a model that is named {scheme}:… does not know its languages; give --from and --to")
    module, _, kind = SCHEMES[scheme].partition(":")
    backend: Backend = getattr(importlib.import_module(module), kind)(name, source, target)
    return backend
