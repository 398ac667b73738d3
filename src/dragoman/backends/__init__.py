"""The ways to get a translation out of a model. `base.py` says what they have in common."""

import importlib

from dragoman.backends.base import Backend, Candidate, Hardware, Request

__all__ = ["SCHEMES", "Backend", "Candidate", "Hardware", "Request", "open_by_scheme"]

SCHEMES = {"openai": "dragoman.backends.chat:RemoteBackend", "ollama": "dragoman.backends.chat:RemoteBackend"}
"""The backend for each word that may open a model's name, as in `-m openai:…`."""


def open_by_scheme(name: str, source: str, target: str) -> Backend:
    """The backend for a name that opens with one of `SCHEMES`, such as `openai:m@URL`."""
    module, _, kind = SCHEMES[name.partition(":")[0]].partition(":")
    backend: Backend = getattr(importlib.import_module(module), kind)(name, source, target)
    return backend
