"""From a model of ours to the files of one of Firefox's."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from dragoman.bundle import WEIGHTS, Bundle
from dragoman.config import Settings
from dragoman.engines.ssru.shortlist import Shortlist
from dragoman.firefox_files import FirefoxFiles
from dragoman.interop.families.layout import NEVER
from dragoman.interop.firefox import layout
from dragoman.interop.firefox.container import Item, Quantised, write_items
from dragoman.tokenizers import END, PAD, START, UNKNOWN, Tokenizer
from dragoman.weights import read_weights

PIECES_AT_ONCE = 8  # The 8-bit output layer takes a multiple of so many.
FILLER = -1  # in place of the id of a piece that only fills the vocabulary up


def write(bundle: Bundle, input_limits: Mapping[str, float], shortlist: Shortlist) -> FirefoxFiles:
    """`input_limits` has, by the name of each linear layer, the size of input that is to be rounded to 127."""
    settings, vocabulary, weights = bundle.settings, bundle.vocabulary, read_weights(bundle.folder / WEIGHTS)
    always = list(dict.fromkeys([END, UNKNOWN, *shortlist.always.tolist()]))
    target_rows, target_data = _reordered(vocabulary.target, always)
    is_shared = vocabulary.source is vocabulary.target
    source_rows, source_data = (target_rows, target_data) if is_shared else _reordered(vocabulary.source, always[:2])

    def multiplier(layer: str) -> np.ndarray:
        return np.full((1, 1), 127 / max(input_limits[layer], 1e-6))

    items: dict[str, Item] = {}
    for ours, theirs in layout.layer_names(settings).items():
        if (weight := weights[ours]).ndim == 1:
            items[theirs] = weight[None]
        else:  # It is stored as (out, in), under the shape (in, out).
            items[theirs] = Quantised.of(weight.reshape(weight.shape[::-1]))
            items[f"{theirs}_QuantMultA"] = multiplier(ours.removesuffix(".weight"))
    source_name, target_name = layout.table_names(settings)
    source_table = weights["source_embedding.weight"]
    items[source_name] = Quantised.of(source_table[source_rows])
    items[target_name] = Quantised.of(weights.get("target_embedding.weight", source_table)[target_rows])
    # Marian asks for the output layer's multiplier by one name with a shortlist, and by the other without.
    items |= dict.fromkeys((f"{target_name}_QuantMultA", "none_QuantMultA"), multiplier("output"))
    is_written = ~np.isin(target_rows, (FILLER, UNKNOWN))
    items[layout.OUTPUT_BIAS] = np.where(is_written, weights["output.bias"][target_rows], NEVER)[None]
    items[layout.CONFIGURATION] = _configuration(settings, [len(source_rows), len(target_rows)])

    new_ids = (_new_ids(rows, size) for rows, size in zip((source_rows, target_rows), vocabulary.sizes, strict=True))
    listed = shortlist._replace(always=np.array(always)).renumbered(*new_ids)
    return FirefoxFiles(write_items(items), source_data, target_data, listed.to_bytes(len(source_rows)))


def _reordered(tokenizer: Tokenizer, first: Sequence[int]) -> tuple[list[int], bytes]:
    """Our id for each of Marian's, and the SentencePiece model in that order. Marian has no PAD and no START."""
    old = ModelProto.FromString(tokenizer.to_bytes())
    entries = {entry.piece: entry for entry in old.pieces}
    in_order = dict.fromkeys([*first, *range(len(tokenizer.pieces))])
    rows = [row for row in in_order if row not in (PAD, START) and tokenizer.pieces[row] in entries]
    new = ModelProto(trainer_spec=old.trainer_spec, normalizer_spec=old.normalizer_spec)
    new.pieces.extend(entries[tokenizer.pieces[row]] for row in rows)
    while len(rows) % PIECES_AT_ONCE:
        new.pieces.add(piece=f"<unused{len(rows)}>", type=ModelProto.SentencePiece.CONTROL)
        rows.append(FILLER)
    spec = new.trainer_spec
    spec.eos_id, spec.unk_id, spec.bos_id, spec.pad_id, spec.vocab_size = 0, 1, -1, -1, len(rows)
    return rows, bytes(new.SerializeToString())


def _new_ids(rows: list[int], size: int) -> np.ndarray:
    """Marian's id for each of ours, or -1."""
    ids, kept = np.full(size, -1), [row for row in rows if row != FILLER]
    ids[kept] = range(len(kept))
    return ids


def _configuration(settings: Settings, sizes: list[int]) -> bytes:
    config: dict[str, Any] = layout.FIXED | {theirs: getattr(settings, ours) for theirs, ours in layout.SHAPE.items()}
    config |= {"dim-vocabs": sizes, "tied-embeddings": not settings.tie_embeddings}
    config["transformer-guided-alignment-layer"] = "last"
    yaml = YAML(typ="safe")
    yaml.default_flow_style = False  # fxtranslate reads one setting a line.
    yaml.dump(config, text := io.BytesIO())
    return text.getvalue() + b"\0"
