"""Which sentences a model was trained on. Their hashes lie in its training folder, and are deleted with it."""

import io
import re
import string
import zipfile
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

import numpy as np

from dragoman.bundle import TRAINING, damaged
from dragoman.errors import DragomanError
from dragoman.files import write_bytes

LEARNT, VERSION = "learnt.npz", 1  # inside TRAINING
MANY_REFERENCES = 0.1  # of a test set

# Stored hashes depend on these two, so a change to either is a new VERSION.
_ASCII_SIGNS = (string.punctuation + string.whitespace).encode()
_OTHER_SIGNS = re.compile("[\u00a0¡«»¿´\u02bc\u2000-\u206f\u3000-\u3002「」！？，．؟،।]")


def sentence_hash(text: str) -> bytes:
    """Letter case, spacing and punctuation make no difference, and neither does the side that it stands on."""
    bare = text if text.isascii() else _OTHER_SIGNS.sub("", text)
    return blake2b(bare.casefold().encode().translate(None, _ASCII_SIGNS), digest_size=8).digest()


def as_numbers(hashes: bytes | bytearray) -> np.ndarray:
    return np.frombuffer(hashes, "<u8")


def hash_sentences(texts: Iterable[str]) -> np.ndarray:
    return as_numbers(b"".join(map(sentence_hash, texts)))


def hash_pairs(pairs: Iterable[tuple[str, str]]) -> np.ndarray:
    """(pairs, 2)."""
    return hash_sentences(side for pair in pairs for side in pair).reshape(-1, 2)


def write_learnt(model: Path, hashes: Iterable[np.ndarray]) -> None:
    packed = io.BytesIO()
    np.savez(packed, version=VERSION, hashes=np.unique(np.concatenate([own.ravel() for own in hashes])))
    write_bytes(model / TRAINING / LEARNT, packed.getvalue())


def read_learnt(model: Path) -> np.ndarray | None:
    """Those of its bases too. None for a model that keeps no such record."""
    path = model / TRAINING / LEARNT
    if not path.exists():
        return None
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            if stored["version"] > VERSION:
                raise DragomanError(f"{path} was written by a newer Dragoman; upgrade it, or delete that file")
            return np.asarray(stored["hashes"], "<u8")
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise damaged(model, ValueError(f"{TRAINING}/{LEARNT} cannot be read, and may be deleted")) from error


def trained_on(pairs: Iterable[tuple[str, str]], models: Iterable[Path]) -> np.ndarray:
    """For each pair, whether one of the models has learnt its source, in either direction.

    Any two corpora share a few references, such as "Thank you". Those count too only where there are many.
    """
    records = [learnt for model in models if (learnt := read_learnt(model)) is not None]
    sources, references = np.isin(hash_pairs(pairs), np.concatenate([hash_sentences([]), *records])).T
    return np.asarray(sources | references if references.mean() > MANY_REFERENCES else sources)
