"""One core's part. It is a process, since fxtranslate holds Python's lock and belongs to the thread that opened it.

Each library is imported when it is first needed, so that a single sentence does not wait for NumPy.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dragoman.allocator import keep_freed_memory
from dragoman.processes import serve

if TYPE_CHECKING:
    from dragoman.config import Settings


class Worker:
    def __init__(self, *files: bytes | None) -> None:
        """The model, its two vocabularies and its shortlist, if fxtranslate is to run."""
        self._files = files
        keep_freed_memory()

    def translate(self, texts: list[str]) -> list[str]:
        try:
            return [self._translator.translate(text) for text in texts]
        except BaseException as error:  # Rust's panic at a damaged file is no Exception.
            raise ValueError(str(error)) from None

    def run_pass(self, tasks: list[Any], name: str, weights: Path, settings: "Settings", *options: object) -> Any:
        """One of `passes.py`. The weights are mapped, so all workers share them, and only for as long as it takes."""
        from dragoman.engines.ssru import network, passes
        from dragoman.weights import read_weights

        return getattr(passes, name)(network.Network(read_weights(weights), settings), tasks, *options)

    @cached_property
    def _translator(self) -> Any:
        from fxtranslate import Translator

        files, self._files = self._files, ()  # It makes its own copy.
        return Translator(*files)  # type: ignore[arg-type]


if __name__ == "__main__":
    serve(Worker)
