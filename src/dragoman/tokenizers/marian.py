"""The subwords of OPUS-MT: SentencePiece cuts the text, but the ids come from a list of their own."""

from collections.abc import Sequence

import sentencepiece

from dragoman.tokenizers.base import SPECIAL_PIECES, UNKNOWN


class MarianPieces:
    def __init__(self, data: bytes, pieces: list[str], prefix: str = "") -> None:
        """A model of several target languages wants a `prefix`, such as >>fr<<, before each source."""
        self._data, self.pieces, self.prefix = data, pieces, prefix
        self._model = sentencepiece.SentencePieceProcessor(model_proto=data)
        self._ids = {piece: index for index, piece in enumerate(pieces) if index >= len(SPECIAL_PIECES)}
        self._opening = [self._ids[prefix]] if prefix else []

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        cut = (self._model.encode(text, out_type=str) for text in texts)
        return [self._opening + [self._ids.get(piece, UNKNOWN) for piece in pieces] for pieces in cut]

    def decode(self, ids: Sequence[int]) -> str:
        pieces = (self.pieces[index] for index in ids if index >= len(SPECIAL_PIECES))
        return "".join(piece for piece in pieces if piece != self.prefix).replace("▁", " ").strip()

    def to_bytes(self) -> bytes:
        return self._data
