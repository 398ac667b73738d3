"""Runs a Transformer in CTranslate2, in 8-bit integers on the CPU, without importing torch."""

import os
from collections import defaultdict
from collections.abc import Sequence

import ctranslate2

from dragoman.bundle import CT2, Bundle, damaged
from dragoman.engines.base import Attention, Hypothesis, Tokens, checked_threads
from dragoman.tokenizers import END, PAD, START, UNKNOWN

BATCH_TOKENS = 1250  # source tokens times the beam


class Ct2Engine:
    def __init__(self, bundle: Bundle, threads: int | None) -> None:
        self._source_pieces, self._target_pieces = bundle.vocabulary.source.pieces, bundle.vocabulary.target.pieces
        self._target_ids = {piece: index for index, piece in enumerate(self._target_pieces)}
        self._length_penalty = bundle.settings.length_penalty
        try:
            # The matrices are small, so a batch for each core is faster than all cores on each batch.
            workers = (os.cpu_count() or 1) if threads is None else checked_threads(threads)
            self._model = ctranslate2.Translator(str(bundle.folder / CT2), inter_threads=workers, intra_threads=1)
        except (RuntimeError, ValueError) as error:
            raise damaged(bundle.folder, error) from error

    def search(self, sources: Sequence[Tokens], limits: Sequence[int], beam: int) -> list[list[Hypothesis]]:
        # CTranslate2 takes one limit a call. Grouping by it keeps a translation independent of its batch.
        groups = defaultdict(list)
        for index, limit in enumerate(limits):
            groups[limit].append(index)
        beam = min(beam, len(self._target_pieces) // 2)
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for limit, group in sorted(groups.items(), reverse=True):
            started = self._model.translate_batch(
                [self._spell_source(sources[index]) for index in group],
                beam_size=beam,
                num_hypotheses=beam,
                # Only without one does it wait for the likeliest prefix to end, and then stop, as our own search does.
                length_penalty=0,
                max_decoding_length=limit,
                max_batch_size=max(1, BATCH_TOKENS // beam),
                batch_type="tokens",
                suppress_sequences=[[self._target_pieces[token]] for token in (PAD, UNKNOWN, START)],
                return_scores=True,
                asynchronous=True,
            )
            pending |= dict(zip(group, started, strict=True))
        return [self._ranked(pending[index].result()) for index in range(len(sources))]

    def attend(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[Attention | None]:
        results = self._model.translate_batch(
            [self._spell_source(source) for source in sources],
            target_prefix=[[self._target_pieces[token] for token in [*target, END]] for target in targets],
            beam_size=1,
            max_decoding_length=max(map(len, targets), default=0) + 1,
            max_batch_size=BATCH_TOKENS,
            batch_type="tokens",
            return_attention=True,
        )
        return [
            [row[: len(source)] for row in result.attention[0][: len(target)]]
            for source, target, result in zip(sources, targets, results, strict=True)
        ]

    def _ranked(self, result: ctranslate2.TranslationResult) -> list[Hypothesis]:
        hypotheses = [
            Hypothesis([self._target_ids[piece] for piece in pieces], score / (len(pieces) + 1) ** self._length_penalty)
            for pieces, score in zip(result.hypotheses, result.scores, strict=True)
            if pieces and score > -1e9  # A beam wider than the choice is padded with impossible entries.
        ]
        return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)

    def _spell_source(self, source: Tokens) -> list[str]:
        return [self._source_pieces[token] for token in source]
