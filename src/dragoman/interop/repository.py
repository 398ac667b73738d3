"""The files of a published model, wherever they come from."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec  # type: ignore[attr-defined]

from dragoman.errors import DragomanError
from dragoman.interop.pickled import read_pickled
from dragoman.weights import Weights, read_weights

WEIGHT_FILES = "model.safetensors", "pytorch_model.bin"


@dataclass(frozen=True)
class Repository:
    name: str
    fetch: Callable[[str], Path | None]  # a file by its name, if the model has one

    def file(self, *names: str) -> Path:
        """The first of them that it has."""
        if found := next(filter(None, map(self.fetch, names)), None):
            return found
        raise DragomanError(f"{self.name} has no {' or '.join(names)}, so it cannot be read")

    def json(self, name: str, needed: bool = True) -> dict[str, Any]:
        path = self.file(name) if needed else self.fetch(name)
        return {**json.loads(path.read_bytes())} if path else {}

    def weights(self) -> Weights:
        """From one file, or from the shards that an index names."""
        path = self.file(*(f"{name}{ending}" for name in WEIGHT_FILES for ending in ("", ".index.json")))
        shards = [path]
        if path.suffix == ".json":
            names = sorted(set(json.loads(path.read_bytes())["weight_map"].values()))
            shards = [self.file(Path(name).name) for name in names]
        stored: Weights = {}
        for shard in shards:
            stored |= read_weights(shard) if shard.suffix == ".safetensors" else read_pickled(shard)
        return stored

    def sentencepiece(self, name: str) -> bytes:
        """That model, or else one made from tokenizer.json, which is all that `transformers` 5 saves."""
        path = self.file(name, "tokenizer.json")
        return path.read_bytes() if path.name == name else _as_sentencepiece(json.loads(path.read_bytes()))


def _as_sentencepiece(described: dict[str, Any]) -> bytes:
    model, proto = described["model"], ModelProto()
    if model["type"] == "BPE":  # Its pieces are listed in the order of their joining.
        proto.trainer_spec.model_type = TrainerSpec.BPE
        scored = [(piece, -rank) for piece, rank in sorted(model["vocab"].items(), key=lambda entry: entry[1])]
    else:
        scored = model["vocab"]
    kinds = ModelProto.SentencePiece
    special = {token["content"]: kinds.USER_DEFINED for token in described.get("added_tokens", [])}
    special |= {"<unk>": kinds.UNKNOWN} | dict.fromkeys(("<pad>", "<s>", "</s>"), kinds.CONTROL)
    for piece, score in scored:
        if model["type"] != "BPE" or special.get(piece) != kinds.USER_DEFINED:  # NLLB's tags are no part of its model.
            proto.pieces.add(piece=piece, score=score, type=special.get(piece, kinds.NORMAL))
    normalizer = described.get("normalizer") or {}
    for step in normalizer.get("normalizers", [normalizer]):
        if step.get("precompiled_charsmap"):
            proto.normalizer_spec.precompiled_charsmap = base64.b64decode(step["precompiled_charsmap"])
    return bytes(proto.SerializeToString())
