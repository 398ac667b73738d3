"""A published model of any family, written as a model folder of our own."""

import pickle
import re
import struct
from pathlib import Path
from zipfile import BadZipFile

from sentencepiece import SentencePieceProcessor

from dragoman.bundle import WEIGHTS, Bundle, Manifest
from dragoman.directions import each_direction
from dragoman.errors import DragomanError
from dragoman.interop import ct2
from dragoman.interop.families import FAMILIES
from dragoman.interop.network import require_shapes
from dragoman.interop.pickled import PickledCodeError
from dragoman.interop.repository import Repository
from dragoman.interop.shortlists import find_shortlists
from dragoman.text.orthography import Orthography, learn_orthography
from dragoman.tokenizers import UNKNOWN, Tokenizer
from dragoman.tokenizers.published import PLAIN_SIGNS
from dragoman.weights import write_weights

LONGEST_SOURCE = 130  # tokens; T5 breaks off after writing about a hundred
LENGTH_RATIO = 1.1

_DAMAGE = OSError, EOFError, ValueError, LookupError, AttributeError, TypeError, RuntimeError, OverflowError
_DAMAGED_PICKLE = pickle.UnpicklingError, BadZipFile, struct.error


def import_model(repository: Repository, licence: str, folder: Path) -> None:
    try:
        bundle = _write_folder(repository, licence, folder)
    except PickledCodeError:
        raise DragomanError(
            f"the weights of {repository.name} hold more than tensors, and will not be loaded"
        ) from None
    except (*_DAMAGE, *_DAMAGED_PICKLE) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:160]
        raise DragomanError(f"{repository.name} is damaged ({cause}); download it again") from error
    ct2.write_model(bundle, shortlists=find_shortlists(bundle))


def _write_folder(repository: Repository, licence: str, folder: Path) -> Bundle:
    config = repository.json("config.json")
    if (kind := config.get("model_type")) not in FAMILIES:
        raise DragomanError(f"{repository.name} is a {kind} model; Dragoman reads {', '.join(FAMILIES)}")
    settings, vocabulary, directions, weights, positions = FAMILIES[kind].read(repository, config)
    require_shapes(weights, settings, vocabulary.sizes)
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
    write_weights(weights, folder / WEIGHTS)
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
