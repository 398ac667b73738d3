"""quickmt's models, which are published for CTranslate2 and run there as they are. Only their tokens are renamed."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dragoman.bundle import CT2
from dragoman.directions import DirectionSet
from dragoman.files import write_bytes
from dragoman.interop.families.layout import Imported, published_settings
from dragoman.interop.repository import Repository
from dragoman.languages import ANY
from dragoman.tokenizers import PAD, Vocabulary
from dragoman.tokenizers.base import SPECIAL_PIECES
from dragoman.tokenizers.published import PublishedPieces

THEIR_PADDING = "<blank>"


def read(repository: Repository, config: Mapping[str, Any], model_folder: Path) -> Imported:
    """Also puts the weights into the model folder that is being made. The settings do not tell its shape."""
    (folder := model_folder / CT2).mkdir()
    sides = []
    for side, short in (("source", "src"), ("target", "tgt")):
        subwords = repository.file(f"{short}.spm.model", "joint.spm.model").read_bytes()
        path = repository.file(f"{side}_vocabulary.json", "shared_vocabulary.json")
        listed = [SPECIAL_PIECES[PAD] if piece == THEIR_PADDING else piece for piece in json.loads(path.read_bytes())]
        if lacking := [piece for piece in SPECIAL_PIECES if piece not in listed]:
            raise ValueError(f"its {path.name} lacks {lacking[0]}")
        write_bytes(folder / path.name, json.dumps(listed).encode())
        sides.append(PublishedPieces(subwords, list(dict.fromkeys([*SPECIAL_PIECES, *listed]))))
    # quickmt's own code adds this end to each source.
    write_bytes(folder / "config.json", json.dumps({**config, "add_source_eos": True}).encode())
    shutil.copyfile(repository.file("model.bin"), folder / "model.bin")

    named = re.search(r"quickmt-([a-z]{2,3})-([a-z]{2,3})\b", repository.name)
    source, target = named.groups() if named else (ANY, ANY)
    settings = published_settings(tokenizer="quickmt", vocab_size=len(sides[1].pieces), tie_embeddings=False)
    return Imported(settings, Vocabulary(*sides), [DirectionSet(sources={source: ""}, targets={target: ""})], {})
