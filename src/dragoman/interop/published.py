"""A published model of any family, written as a model folder of our own."""

import pickle
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from sentencepiece import SentencePieceProcessor

from dragoman.bundle import WEIGHTS, Bundle, Manifest
from dragoman.directions import each_direction
from dragoman.engines.ct2_engine import Ct2Engine
from dragoman.errors import DragomanError
from dragoman.interop import ct2, quickmt
from dragoman.interop.families import FAMILIES
from dragoman.interop.families.layout import Imported
from dragoman.interop.firefox import reading
from dragoman.interop.network import require_shapes
from dragoman.interop.pickled import PickledCodeError
from dragoman.interop.repository import Repository
from dragoman.interop.shortlists import find_shortlists
from dragoman.text.orthography import Orthography, learn_orthography
from dragoman.tokenizers import UNKNOWN, Tokenizer
from dragoman.tokenizers.published import PLAIN_SIGNS
from dragoman.weights import write_weights

_DAMAGE = OSError, EOFError, ValueError, LookupError, AttributeError, TypeError, RuntimeError, OverflowError
_DAMAGED_PICKLE = pickle.UnpicklingError, BadZipFile, struct.error


def import_model(repository: Repository, licence: str, folder: Path) -> None:
    """One in the layout of Hugging Face's hub."""
    with _blaming(repository.name):
        config = repository.json("config.json")
        if "decoder_start_token" in config:  # That is CTranslate2's configuration.
            imported = quickmt.read(repository, config, folder)
        elif (kind := config.get("model_type")) in FAMILIES:
            imported = FAMILIES[kind].read(repository, config)
        else:
            raise DragomanError(f"{repository.name} is a {kind} model; Dragoman reads {', '.join(FAMILIES)}")
        bundle = _write_folder(imported, f"{repository.name}, licence: {licence}", folder)
        del imported  # A large model has no room for its weights twice.
    if bundle.has_float_weights:
        ct2.write_model(bundle, shortlists=find_shortlists(bundle))
    else:
        Ct2Engine(bundle, threads=1)  # Only a model that loads is kept.


def import_firefox_model(name: str, files: Path, licence: str, folder: Path) -> None:
    """From a folder of its files."""
    with _blaming(name):
        _write_folder(reading.read(name, files, folder), f"{name}, licence: {licence}", folder)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Puts the errors that damaged files cause into words."""
    try:
        yield
    except PickledCodeError:
        raise DragomanError(f"the weights of {name} hold more than tensors, and will not be loaded") from None
    except (*_DAMAGE, *_DAMAGED_PICKLE) as error:
        cause = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
        raise DragomanError(f"{name} is damaged ({' '.join(cause.split())[:160]}); download it again") from error


def _write_folder(imported: Imported, credit: str, folder: Path) -> Bundle:
    settings, vocabulary, directions, weights, longest_source, length_ratio = imported
    manifest = Manifest(
        directions=directions,
        pairs=0,
        longest_source=longest_source,
        length_ratio=length_ratio,
        credit=credit,
        settings=settings,
    )
    source = _orthography(vocabulary.source)
    target = source if vocabulary.target is vocabulary.source else _orthography(vocabulary.target)
    bundle = Bundle(folder, manifest, vocabulary, source, target, next(each_direction(directions)))
    bundle.save()
    if bundle.has_float_weights:
        require_shapes(weights, settings, vocabulary.sizes)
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
