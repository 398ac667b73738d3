"""Runs a Transformer in CTranslate2, in 8-bit integers on the CPU, without importing torch.

A shortlist for each sentence would be faster than one for each direction. But CTranslate2 takes one for a whole batch,
and no translation may depend on its batch.
"""

import copy
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import ctranslate2

from dragoman.allocator import keep_freed_memory
from dragoman.bundle import CT2, Bundle, damaged
from dragoman.cores import usable_cores
from dragoman.engines.base import Attention, Hypothesis, Tokens, checked_threads, ranked
from dragoman.tokenizers import END, Prompt

BATCH_TOKENS = 1250  # source tokens times the beam
# A large model gains from larger batches, but keeps 60 kB for each of those tokens. So its threads share an allowance.
LARGE_BATCH_TOKENS, ALLOWANCE = range(500, 3001), 3600
SCORED_TOKENS = 250  # Forced scoring holds the logits of all its tokens at once.


class Ct2Engine:
    def __init__(self, bundle: Bundle, threads: int | None) -> None:
        self._source_pieces, self._target_pieces = bundle.vocabulary.source.pieces, bundle.vocabulary.target.pieces
        self._target_ids = {piece: index for index, piece in enumerate(self._target_pieces)}
        self._length_penalty, self._prompt = bundle.settings.length_penalty, bundle.prompt
        try:
            # The matrices are small, so a batch for each core is faster than all cores on each batch.
            workers = usable_cores() if threads is None else checked_threads(threads)
            shared = min(max(ALLOWANCE // workers, LARGE_BATCH_TOKENS[0]), LARGE_BATCH_TOKENS[-1])
            self._batch_tokens = shared if bundle.settings.is_published else BATCH_TOKENS
            numbers = "default" if bundle.has_float_weights else "int8"  # Others are published in 16 bits.
            self._model = ctranslate2.Translator(
                str(bundle.folder / CT2), compute_type=numbers, inter_threads=workers, intra_threads=1
            )
            # CTranslate2 would notice only once it translates.
            for path in (bundle.folder / CT2).glob("*_vocabulary.json"):
                pieces = self._source_pieces if path.name.startswith("source") else self._target_pieces
                if len(json.loads(path.read_bytes())) < len(pieces):
                    raise ValueError(f"{CT2}/{path.name} lacks some of the vocabulary")
        except (OSError, RuntimeError, ValueError, IndexError, MemoryError) as error:
            raise damaged(bundle.folder, error) from error
        keep_freed_memory()

    def prompted(self, prompt: Prompt) -> Self:
        other = copy.copy(self)
        other._prompt = prompt
        return other

    def search(
        self, sources: Sequence[Tokens], limits: Sequence[int], beam: int, prefixes: Sequence[Tokens] = ()
    ) -> list[list[Hypothesis]]:
        # CTranslate2 takes one limit a call. Grouping by it keeps a translation independent of its batch.
        groups = defaultdict(list)
        for index, limit in enumerate(limits):
            groups[limit].append(index)
        beam = min(beam, len(self._target_pieces) // 2)
        opening = self._spell_target([])
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for limit, group in sorted(groups.items(), reverse=True):
            started = self._model.translate_batch(
                [self._spell_source(sources[index]) for index in group],
                target_prefix=[self._spell_target(prefixes[index] if prefixes else []) for index in group]
                if opening or prefixes
                else None,
                beam_size=beam,
                num_hypotheses=beam,
                # Only without one does it wait for the likeliest prefix to end, and then stop, as our own search does.
                length_penalty=0,
                min_decoding_length=len(opening) + 1,
                max_decoding_length=len(opening) + limit,
                max_batch_size=max(1, self._batch_tokens // beam),
                batch_type="tokens",
                suppress_sequences=[[self._target_pieces[token]] for token in self._prompt.never_written],
                use_vmap=True,  # the direction's shortlist, if it has one
                return_scores=True,
                asynchronous=True,
            )
            pending |= dict(zip(group, started, strict=True))
        return [self._ranked(pending[index].result(), beam) for index in range(len(sources))]

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[float]]:
        results = self._model.score_batch(
            [self._spell_source(source) for source in sources],
            [self._spell_target(target) for target in targets],
            max_batch_size=SCORED_TOKENS,
            batch_type="tokens",
        )
        return [result.log_probs[len(self._prompt.target) :] for result in results]

    def attend(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[Attention | None]:
        first_column, first_row = len(self._prompt.source), len(self._prompt.target)
        results = self._model.translate_batch(
            [self._spell_source(source) for source in sources],
            target_prefix=[self._spell_target([*target, END]) for target in targets],
            beam_size=1,
            max_decoding_length=first_row + max(map(len, targets), default=0) + 1,
            max_batch_size=self._batch_tokens,
            batch_type="tokens",
            return_attention=True,
        )
        return [
            [row[first_column:][: len(source)] for row in result.attention[0][first_row:][: len(target)]]
            for source, target, result in zip(sources, targets, results, strict=True)
        ]

    def _ranked(self, result: ctranslate2.TranslationResult, beam: int) -> list[Hypothesis]:
        opening = len(self._prompt.target)
        finished = [
            ([self._target_ids[piece] for piece in pieces[opening:]], total)
            for pieces, total in zip(result.hypotheses, result.scores, strict=True)
            if pieces[opening:] and total > -1e9  # A beam wider than the choice is padded with impossible entries.
        ]
        return ranked(finished, beam, self._length_penalty)

    def _spell_source(self, source: Tokens) -> list[str]:
        return [self._source_pieces[token] for token in (*self._prompt.source, *source)]

    def _spell_target(self, target: Tokens) -> list[str]:
        return [self._target_pieces[token] for token in (*self._prompt.target, *target)]
