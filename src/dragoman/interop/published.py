"""A published model of any family, written as a model folder of our own."""

import pickle
import re
from pathlib import Path
from typing import cast

from safetensors import SafetensorError
from sentencepiece import SentencePieceProcessor

from dragoman import models
from dragoman.bundle import CT2, WEIGHTS, Bundle, Manifest
from dragoman.directions import each_direction
from dragoman.engines.torch_engine import load_network, save_weights
from dragoman.errors import DragomanError
from dragoman.interop import ct2
from dragoman.interop.families import FAMILIES
from dragoman.interop.repository import Repository
from dragoman.interop.shortlists import find_shortlists
from dragoman.models.transformer import Transformer
from dragoman.text.orthography import Orthography, learn_orthography
from dragoman.tokenizers import UNKNOWN, Tokenizer
from dragoman.tokenizers.published import PLAIN_SIGNS

LONGEST_SOURCE = 130  # tokens; T5 breaks off after writing about a hundred
LENGTH_RATIO = 1.1

_DAMAGE = OSError, EOFError, ValueError, LookupError, AttributeError, TypeError, RuntimeError, SafetensorError


def import_model(repository: Repository, licence: str, folder: Path) -> None:
    try:
        bundle = _write_folder(repository, licence, folder)
    except pickle.UnpicklingError:
        raise DragomanError(
            f"the weights of {repository.name} hold more than tensors, and will not be loaded"
        ) from None
    except _DAMAGE as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:160]
        raise DragomanError(f"{repository.name} is damaged ({cause}); download it again") from error
    network = cast(Transformer, load_network(bundle))
    ct2.convert(network, bundle, folder / CT2, shortlists=find_shortlists(network, bundle))


def _write_folder(repository: Repository, licence: str, folder: Path) -> Bundle:
    config = repository.json("config.json")
    if (kind := config.get("model_type")) not in FAMILIES:
        raise DragomanError(f"{repository.name} is a {kind} model; Dragoman reads {', '.join(FAMILIES)}")
    settings, vocabulary, directions, weights, positions = FAMILIES[kind].read(repository, config)
    network = models.build_from(settings, vocabulary.sizes, weights)
    manifest = Manifest(
        directions=directions,
        pairs=0,
        longest_source=min(LONGEST_SOURCE, positions // 2),
        length_ratio=LENGTH_RATIO,
        credit=f"{repository.name}, licence: {licence}",
        settings=settings,
    )
    source = _orthography(vocabulary.source)
    target = source if vocabulary.target is vocabulary.source else _orthography(vocabulary.target)
    bundle = Bundle(folder, manifest, vocabulary, source, target, next(each_direction(directions)))
    bundle.save()
    save_weights(dict(network.named_parameters()), folder / WEIGHTS)
    return bundle


def _orthography(tokenizer: Tokenizer) -> Orthography:
    """With no corpus to look at, the pieces stand in for one. They are listed with the commonest first."""
    model = SentencePieceProcessor(model_proto=tokenizer.to_bytes())
    pieces = [model.id_to_piece(index) for index in range(len(model)) if not model.is_control(index)]
    words = " ".join(piece[1:] for piece in pieces if piece.startswith("▁"))
    found = learn_orthography([(f"1 {words}", "1")])[0]
    signs = {piece for piece in pieces if re.fullmatch(r"[\W_]", piece) and piece != "▁"} | set(PLAIN_SIGNS)
    readable = "".join(sorted(sign for sign in signs if UNKNOWN not in tokenizer.encode([sign])[0]))
    letters = learn_orthography([(" ".join(pieces), "1")])[0]
    has_capitals = sum(word[:1].isupper() for word in words.split()) > len(words.split()) / 50
    return Orthography(found.words, letters.scripts, readable, "", has_capitals, capital_nouns=False, knows_names=True)
