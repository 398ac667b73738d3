"""The two engines: NumPy alone, and fxtranslate with NumPy for what that cannot do."""

import math
import re
import struct
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from dragoman.bundle import WEIGHTS, Bundle, damaged
from dragoman.cores import usable_cores
from dragoman.engines.base import Attention, Hypothesis, Tokens, batches_of, checked_threads, ranked
from dragoman.engines.ssru.passes import Task
from dragoman.engines.ssru.pool import Pool
from dragoman.engines.ssru.shortlist import Shortlist, shortlist_of
from dragoman.errors import ModelError
from dragoman.firefox_files import FirefoxFiles
from dragoman.tokenizers import Prompt

BATCH_TOKENS = 1500  # source tokens times the beam
LEAST_BATCH_TOKENS = 300  # Fewer do not repay a worker of their own.
SENTENCES_AT_ONCE = 4  # for fxtranslate; they take about as long as it takes a worker to start
NEARLY = 0.8  # Text that is cut into tokens again may come to fewer than were written.

_BYTES = re.compile(r"(?:<0x[0-9A-F]{2}>)+")


class NumpyEngine:
    def __init__(self, bundle: Bundle, threads: int | None) -> None:
        self._bundle, self._weights = bundle, (bundle.folder / WEIGHTS).absolute()
        try:  # A model whose training has not ended has none.
            self._files = FirefoxFiles.read(bundle.fast_weights) if bundle.fast_weights.is_dir() else None
        except (OSError, ValueError) as error:
            raise damaged(bundle.folder, error) from error
        self._pool = Pool(usable_cores() if threads is None else checked_threads(threads), *self._files or ())
        self._version = self._weights_version()

    def prompted(self, prompt: Prompt) -> Self:
        """A model of this shape has one direction, and no prompt."""
        return self

    def search(
        self, sources: Sequence[Tokens], limits: Sequence[int], beam: int, prefixes: Sequence[Tokens] = ()
    ) -> list[list[Hypothesis]]:
        if prefixes:  # What a prefix leads to may be no likely translation of the source, so it has no shortlist.
            tasks = list(map(Task, sources, limits, prefixes))
        else:
            tasks = [
                Task(source, limit, (), self._allowed(source)) for source, limit in zip(sources, limits, strict=True)
            ]
        found = self._run("search", tasks, beam, self._bundle.prompt.never_written, beam=beam)
        return [ranked(finished, beam, self._bundle.settings.length_penalty) for finished in found]

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[float]]:
        return self._run("score", list(zip(sources, targets, strict=True)))

    def attend(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[Attention | None]:
        return self._run("attend", list(zip(sources, targets, strict=True)))

    def _allowed(self, source: Tokens) -> np.ndarray | None:
        """The tokens that its translation may have, if the model has a shortlist."""
        if self._shortlist is None:
            return None
        is_shared = self._bundle.vocabulary.source is self._bundle.vocabulary.target
        return np.concatenate([self._shortlist.translations(source), np.array(source if is_shared else [], int)])

    @cached_property
    def _shortlist(self) -> Shortlist | None:
        try:
            files = self._files
            return shortlist_of(files, self._bundle.vocabulary).in_order() if files and files.shortlist else None
        except (ValueError, RuntimeError, struct.error) as error:
            raise damaged(self._bundle.folder, error) from error

    def _run(self, name: str, tasks: Sequence[tuple[Any, ...]], *options: object, beam: int = 1) -> list[Any]:
        """That pass, on tasks that each open with a source. Every core gets a batch, if there is enough to do."""
        if tasks and self._weights_version() != self._version:  # The workers read them anew for each batch.
            raise ModelError(f"{self._bundle.name} was changed or removed while it was in use; start again")
        sources = [task[0] for task in tasks]
        share = beam * sum(len(source) + 1 for source in sources) // self._pool.size
        batches = list(batches_of(sources, min(max(share, LEAST_BATCH_TOKENS), BATCH_TOKENS) // beam))
        return self._answers("run_pass", tasks, batches, name, self._weights, self._bundle.settings, *options)

    def _answers(self, method: str, tasks: Sequence[Any], batches: list[list[int]], *arguments: object) -> list[Any]:
        """In the order of the tasks. The last batch is the slowest, and goes first."""
        batches = batches[::-1]
        try:
            answers = self._pool.map(method, [[tasks[at] for at in batch] for batch in batches], *arguments)
        except (ValueError, LookupError, TypeError) as error:
            raise damaged(self._bundle.folder, error) from error
        found = {at: own for both in zip(batches, answers, strict=True) for at, own in zip(*both, strict=True)}
        return [found[at] for at in range(len(tasks))]

    def _weights_version(self) -> int | None:
        return self._weights.stat().st_mtime_ns if self._weights.exists() else None


class FxtranslateEngine(NumpyEngine):
    def search(
        self, sources: Sequence[Tokens], limits: Sequence[int], beam: int, prefixes: Sequence[Tokens] = ()
    ) -> list[list[Hypothesis]]:
        """fxtranslate tells no score. It breaks off in silence at a limit of its own; NumPy then searches anew."""
        if beam > 1 or prefixes:
            return super().search(sources, limits, beam, prefixes)
        vocabulary = self._bundle.vocabulary
        order = sorted(range(len(sources)), key=lambda at: len(sources[at]))
        batches = [order[start : start + SENTENCES_AT_ONCE] for start in range(0, len(order), SENTENCES_AT_ONCE)]
        texts = self._answers("translate", [vocabulary.source.decode(source) for source in sources], batches)
        written = vocabulary.target.encode([_BYTES.sub(_decoded, text) for text in texts])
        found = [[Hypothesis(tokens[:limit], math.nan)] for tokens, limit in zip(written, limits, strict=True)]

        cut = [at for at in order if not 0 < len(written[at]) < NEARLY * min(2 * len(sources[at]) + 6, 256)]
        again = super().search([sources[at] for at in cut], [limits[at] for at in cut], 1)
        for at, hypotheses in zip(cut, again, strict=True):
            found[at] = hypotheses
        return found


def _decoded(pieces: re.Match[str]) -> str:
    """A letter that the vocabulary lacks is written in bytes, which fxtranslate gives as <0xC3><0xA9>."""
    return bytes.fromhex(pieces[0].replace("<0x", "").replace(">", "")).decode(errors="ignore")
