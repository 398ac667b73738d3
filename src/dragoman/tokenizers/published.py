"""The subwords of a published model: SentencePiece cuts the text, but the ids come from a list of their own."""

from collections.abc import Collection, Sequence

import sentencepiece

from dragoman.tokenizers.base import SPECIAL_PIECES, UNKNOWN

UNSPELT = "\ufffd"  # what the unknown token is decoded as

# The corpora of such models had their punctuation normalised, so a vocabulary may know only the second form.
PLAIN_SIGNS = {
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―", " - "),
    **dict.fromkeys("“”„«»「」『』《》〈〉", '"'),
    **dict.fromkeys("‘’‚´", "'"),
    **dict.fromkeys("。．", ". "),
    **dict.fromkeys("，、", ","),
    **dict(zip("：∶；？！（）【】％", "::;?!()[]%", strict=True)),
    "…": "...",
}


class PublishedPieces:
    def __init__(self, data: bytes, pieces: list[str], tags: Collection[str] = ()) -> None:
        """`tags` are the pieces, such as >>fra<<, that name a language and spell nothing."""
        self._data, self.pieces, self.tags = data, pieces, frozenset(tags)
        self._model = sentencepiece.SentencePieceProcessor(model_proto=data)
        self._ids = {piece: index for index, piece in enumerate(pieces) if index >= len(SPECIAL_PIECES)}
        self._plain = str.maketrans({sign: plain for sign, plain in PLAIN_SIGNS.items() if UNKNOWN in self._cut(sign)})

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._cut(text if text.isascii() else text.translate(self._plain)) for text in texts]

    def encode_prompt(self, text: str) -> list[int]:
        """SentencePiece would cut up a tag that it does not know."""
        is_added = text in self.tags and self._model.is_unknown(self._model.piece_to_id(text))
        return [self._ids[text]] if is_added else self._cut(text)

    def decode(self, ids: Sequence[int]) -> str:
        pieces = [UNSPELT if i == UNKNOWN else self.pieces[i] for i in ids if i == UNKNOWN or i >= len(SPECIAL_PIECES)]
        pieces = [piece for piece in pieces if piece not in self.tags]
        return str(self._model.decode_pieces(pieces)).replace("▁", " ").strip() if pieces else ""

    def to_bytes(self) -> bytes:
        return self._data

    def _cut(self, text: str) -> list[int]:
        return [self._ids.get(piece, UNKNOWN) for piece in self._model.encode(text, out_type=str)]
