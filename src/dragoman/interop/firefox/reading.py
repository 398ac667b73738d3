"""From the files of one of Firefox's models to a model folder, which keeps those files as they are for fxtranslate."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import regex
from ruamel.yaml import YAML, YAMLError

from dragoman.bundle import FIREFOX
from dragoman.config import SSRU_LAYOUT, Settings
from dragoman.directions import DirectionSet, by_code
from dragoman.engines.ssru.shortlist import pieces_of, shortlist_of
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.firefox_files import METADATA, FirefoxFiles, find_files
from dragoman.interop.families.layout import NEVER, Imported, in_our_order, published_settings
from dragoman.interop.firefox import layout
from dragoman.interop.firefox.container import Item, Quantised, read_items
from dragoman.languages import ANY
from dragoman.tokenizers import PAD, START, Vocabulary
from dragoman.tokenizers.published import PublishedPieces
from dragoman.weights import Weights


def read(name: str, folder: Path, model_folder: Path) -> Imported:
    """Also puts the files into the model folder that is being made."""
    files = FirefoxFiles.read(folder)
    items = read_items(files.model)
    source, source_rows = _tokenizer(files.source_vocabulary)
    is_shared = files.source_vocabulary == files.target_vocabulary
    target, target_rows = (source, source_rows) if is_shared else _tokenizer(files.target_vocabulary)
    stated = (folder / METADATA).read_bytes() if (folder / METADATA).exists() else "{}"
    metadata = layout.Metadata.model_validate_json(stated)
    settings = _settings(name, items, len(target.pieces), metadata.dragoman.teach)
    if settings.tie_embeddings and not is_shared:
        raise ValueError("it has two vocabularies, and its model has embeddings for one")

    weights = {ours: _weight(items[theirs]) for ours, theirs in layout.layer_names(settings).items()}
    weights |= _tables(items, settings, source_rows, target_rows)
    if files.shortlist:  # fxtranslate would take one of another vocabulary, and write nonsense or stop.
        shortlist_of(files, Vocabulary(source, target))
    (model_folder / FIREFOX).mkdir()
    for file, data in files.named().items():
        write_bytes(model_folder / FIREFOX / file, data)
    lengths = metadata.dragoman.longest_source, metadata.dragoman.length_ratio
    return Imported(settings, Vocabulary(source, target), [_directions(folder, metadata)], weights, *lengths)


def codes_for(language: str) -> dict[str, str]:
    """Ours for one of Mozilla's, such as `zh_hant`. Its `hbs` is one model for three languages."""
    return dict.fromkeys(("hr", "sr", "bs") if language == "hbs" else by_code([language]), "")


def _tokenizer(data: bytes) -> tuple[PublishedPieces, list[int]]:
    """And the row that each of our ids has in the model's file."""
    ids = {piece: row for row, piece in enumerate(pieces_of(data))}
    pieces, rows = in_our_order(ids, [ids["</s>"], ids["<unk>"], ids["</s>"], ids["</s>"]])
    return PublishedPieces(data, pieces), rows


def _settings(name: str, items: Mapping[str, Item], vocab_size: int, teach: bool) -> Settings:
    text = items.get(layout.CONFIGURATION)
    try:
        config = YAML(typ="safe").load(text.rstrip(b"\0")) if isinstance(text, bytes) else None
    except YAMLError:
        config = None
    if not isinstance(config, dict):
        raise ValueError("its model has no configuration")
    for key, value in layout.FIXED.items():
        if config.get(key, value) != value:
            raise DragomanError(
                f"{name} is not of the shape of Firefox's models: its {key} is {config[key]!r}, where theirs is "
                f"{value!r}; name another model"
            )
    shape = {ours: config[theirs] for theirs, ours in layout.SHAPE.items()}
    return published_settings(
        tokenizer="firefox", vocab_size=vocab_size, architecture="ssru", beam=1, teach=teach, **SSRU_LAYOUT, **shape
    )


def _weight(item: Item) -> np.ndarray:
    """As torch holds it. A matrix has the shape (in, out) in the file, but an 8-bit one is stored as (out, in)."""
    if isinstance(item, Quantised):
        return item.weights().reshape(item.whole.shape[::-1])
    matrix = np.asarray(item)
    return matrix[0] if len(matrix) == 1 else matrix.T


def _tables(items: Mapping[str, Item], settings: Settings, source_rows: list[int], target_rows: list[int]) -> Weights:
    tables = {}
    sides = zip(("source", "target"), layout.table_names(settings), (source_rows, target_rows), strict=True)
    for side, name, rows in list(sides)[: 1 if settings.tie_embeddings else 2]:
        table = item.weights() if isinstance(item := items[name], Quantised) else np.asarray(item)
        if len(table) != max(rows) + 1:
            raise ValueError(f"its vocabulary has {max(rows) + 1:,} pieces, and its model {len(table):,}")
        tables[f"{side}_embedding.weight"] = table[rows]
    bias = _weight(items[layout.OUTPUT_BIAS])[target_rows]
    bias[[PAD, START]] = NEVER
    return tables | {"output.bias": bias}


def _directions(folder: Path, metadata: layout.Metadata) -> DirectionSet:
    """By its metadata, or else by a name such as `model.deen.…`. Mozilla's all have English on one side."""
    named = regex.match(
        r"model\.(?|(en)([a-z_]{2,7})|([a-z_]{2,7})(en)|([a-z]{2})([a-z]{2}))\.", find_files(folder)[0].name
    )
    stated = metadata.source, metadata.target
    if not (languages := stated if all(stated) else named and named.groups()):
        return DirectionSet(sources={ANY: ""}, targets={ANY: ""})
    return DirectionSet(sources=codes_for(str(languages[0])), targets=codes_for(str(languages[1])))
