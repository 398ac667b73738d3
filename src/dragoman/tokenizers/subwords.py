"""Subwords: common words stay whole, rare ones break into pieces, and any character can be spelt in bytes."""

import io
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import sentencepiece

from dragoman.tokenizers.base import END, PAD, SPECIAL_PIECES, START, UNKNOWN


class Subwords:
    def __init__(self, data: bytes, threads: int | None = 1) -> None:
        self._data, self._threads = data, threads or -1  # all cores
        self._model = sentencepiece.SentencePieceProcessor(model_proto=data)

    @classmethod
    def learn(
        cls,
        texts: Sequence[str],
        kind: str,
        size: int,
        symbols: Sequence[str],
        threads: int | None = None,
        tags: Sequence[str] = (),
    ) -> Self:
        """About `size` pieces: fewer when the text runs out of them, more when its alphabet alone needs more.

        Each of the `symbols` and `tags` is a piece of its own, but no text is ever cut into a tag.
        """
        least = len(set("".join(texts))) + 256 + len(SPECIAL_PIECES) + len(symbols) + len(tags) + 1
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            model_type=kind,
            vocab_size=max(size, least),
            hard_vocab_limit=False,
            byte_fallback=True,
            character_coverage=0.99995,
            user_defined_symbols=list(symbols),
            control_symbols=list(tags),
            normalization_rule_name="identity",  # Text arrives in NFC. The default, NFKC, rewrites letters.
            max_sentence_length=1 << 16,
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            num_threads=4,  # fixed, since the order of its sums could otherwise change the pieces
            minloglevel=2,
        )
        return cls(model.getvalue(), threads)

    @cached_property
    def pieces(self) -> list[str]:
        return list(self._model.id_to_piece(list(range(len(self._model)))))

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        if self._threads == 1:  # Given a list, it would start a pool of threads even so.
            return [self._model.encode(text) for text in texts]
        return list(self._model.encode(list(texts), num_threads=self._threads))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._model.decode(list(ids))) if ids else ""

    def to_bytes(self) -> bytes:
        return self._data
