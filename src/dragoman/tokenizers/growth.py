"""Fits a trained model's vocabulary to a new corpus. Pieces are only ever appended, so the old ids keep their sense."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import regex
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec  # type: ignore[attr-defined]

from dragoman.tokenizers import Vocabulary
from dragoman.tokenizers.published import PublishedPieces
from dragoman.tokenizers.subwords import Subwords
from dragoman.tokenizers.whole_words import Words

ROUNDS = 12
LEAST_COUNT = 5  # sightings; a rarer piece could not be learnt
MOST_CHUNKS = 40_000  # the commonest stretches between spaces

_JOINABLE = regex.compile(r"▁?[\p{L}\p{M}]{1,15}")


def grow(
    old: Vocabulary, sample: Sequence[tuple[str, str]], languages: Sequence[str], changed: Sequence[bool], most: int
) -> Vocabulary:
    """A side whose language has `changed` gets up to `most` new pieces; another, only the characters that it lacks."""
    sides = list(zip(zip(*sample, strict=True), languages, changed, strict=True))
    source, target = old.source, old.target
    if isinstance(source, Words) and isinstance(target, Words):
        return Vocabulary(_more_words(source, *sides[0], most), _more_words(target, *sides[1], most))
    if isinstance(source, PublishedPieces) and source is target:
        everything = [text for texts, *_ in sides for text in texts]
        new = [text for texts, _, is_new in sides if is_new for text in texts]
        proto = _more_subwords(source.to_bytes(), everything, 0)
        proto = _more_subwords(proto, new, most) if new else proto
        added = ModelProto.FromString(proto).pieces[len(ModelProto.FromString(source.to_bytes()).pieces) :]
        pieces = list(dict.fromkeys([*source.pieces, *(entry.piece for entry in added)]))
        return Vocabulary(grown := PublishedPieces(proto, pieces, source.tags), grown)
    if isinstance(source, PublishedPieces) and isinstance(target, PublishedPieces):
        data = [
            _more_subwords(side.to_bytes(), texts, most * is_new)
            for side, (texts, _, is_new) in zip((source, target), sides, strict=True)
        ]
        cutters = zip((SentencePieceProcessor(model_proto=proto) for proto in data), sides, strict=True)
        seen = sorted(
            {p for cutter, (texts, *_) in cutters for row in cutter.encode(list(texts), out_type=str) for p in row}
        )
        lists = [list(dict.fromkeys([*side.pieces, *seen])) for side in (source, target)]
        return Vocabulary(*(PublishedPieces(own, listed, source.tags) for own, listed in zip(data, lists, strict=True)))
    if not any(changed):
        return old  # It spells an unseen character in bytes.
    joint = Subwords(
        _more_subwords(source.to_bytes(), [t for texts, _, is_new in sides if is_new for t in texts], most)
    )
    return Vocabulary(joint, joint)


def _more_subwords(data: bytes, texts: Sequence[str], most: int) -> bytes:
    """Byte-pair encoding, carried on from where the old pieces leave off: join the commonest neighbours, and repeat."""
    proto, model = ModelProto.FromString(data), SentencePieceProcessor(model_proto=data)
    chunks = Counter(chunk for text in texts for chunk in text.split())
    total, known = chunks.total(), {piece.piece for piece in proto.pieces}

    def append(counts: Sequence[tuple[str, int]]) -> None:
        lowest = min(piece.score for piece in proto.pieces)
        for rank, (piece, count) in enumerate(counts, 1):
            # In BPE the score is the order of joining; in a unigram model, a log-probability.
            by_rank = proto.trainer_spec.model_type == TrainerSpec.BPE
            proto.pieces.add(piece=piece, score=lowest - rank if by_rank else math.log(count / (2 * total)))
            known.add(piece)

    characters = Counter(model.normalize(" ".join(texts)))
    least = LEAST_COUNT if proto.trainer_spec.byte_fallback else 1
    append([(sign, count) for sign, count in characters.most_common() if sign not in known and count >= least])
    common = dict(chunks.most_common(MOST_CHUNKS))
    for _ in range(ROUNDS if most else 0):
        model = SentencePieceProcessor(model_proto=proto.SerializeToString())
        neighbours: Counter[str] = Counter()
        for pieces, count in zip(model.encode(list(common), out_type=str), common.values(), strict=True):
            for left, right in pairwise(pieces):
                neighbours[left + right] += count
        joined = [(p, n) for p, n in neighbours.most_common() if n >= LEAST_COUNT and _JOINABLE.fullmatch(p)]
        append([entry for entry in joined if entry[0] not in known][: most // ROUNDS])
    return bytes(proto.SerializeToString())


def _more_words(old: Words, texts: Sequence[str], language: str, changed: bool, most: int) -> Words:
    stored = json.loads(old.to_bytes())
    learnt = json.loads(Words.learn(texts, language, stored["split"], stored["lowercase"], most, 1).to_bytes())
    alphabet = set("".join(stored["words"]))
    wanted = [word for word in learnt["words"] if changed or not alphabet.issuperset(word)]
    merged = (learnt if changed else stored) | {"words": list(dict.fromkeys(stored["words"] + wanted))}
    return Words(json.dumps(merged, ensure_ascii=False).encode())
