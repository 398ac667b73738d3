"""Mozilla's registry of Firefox's models, and the download of one."""

import gzip
import hashlib
import io
import json
import os
import sys
import zlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from dragoman.api.downloading import Tell, UnreachableError
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.files.fetching import NoConnectionError, NotFetchedError, fetch
from dragoman.firefox_files import METADATA, FirefoxFiles

ADDRESS = "https://storage.googleapis.com/moz-fx-translations-data--303e-prod-translations-data/db/models.json"
LICENCE = "mpl-2.0"
MOST_BYTES = 1 << 28  # of a file; the largest model has a quarter of that


class File(BaseModel):
    path: str


class ModelFile(File):
    size: int = Field(alias="uncompressedSize")
    sha256: str = Field(alias="uncompressedHash")


class Files(BaseModel):
    """Only the model has a hash. The others are checked by gzip's own checksum, and against the model."""

    model: ModelFile
    shortlist: File | None = Field(None, alias="lexicalShortlist")
    vocabulary: File | None = Field(None, alias="vocab")
    source_vocabulary: File | None = Field(None, alias="srcVocab")
    target_vocabulary: File | None = Field(None, alias="trgVocab")


class Entry(BaseModel):
    """One model. Fields that Mozilla adds are passed over."""

    source: str = Field(alias="sourceLanguage")
    target: str = Field(alias="targetLanguage")
    files: Files
    metrics: dict[str, Any] | None = None

    @property
    def comet(self) -> float | None:
        """Its COMET-22 on FLORES, from 0 to 100."""
        score = ((self.metrics or {}).get("flores200-plus") or {}).get("comet22")
        return round(100 * score, 1) if score else None


def released(registry: dict[str, Any], pair: str) -> Entry | None:
    """The model that Firefox uses for a pair such as `de-en`. Of two, the smaller, which scores about the same."""
    listed = registry["models"].get(pair, ())
    entries = [Entry(**entry) for entry in listed if (entry.get("releaseStatus") or "").startswith("Release")]
    return min(entries, key=lambda entry: entry.files.model.size, default=None)


def download(name: str, folder: Path, tell: Tell) -> None:
    """The files of a model such as `firefox:de-en` into the folder, as a user's own copy would have them."""
    try:
        entry, base = _look_up(name)
        tell(f"Downloading {name}: {entry.files.model.size / 1e6:.0f} MB, licence: {LICENCE}.")
        files = _fetch_files(entry.files, base)
    except NotFetchedError as error:
        kind = UnreachableError if isinstance(error, NoConnectionError) else DragomanError
        cure = "try again later, or give a folder with a copy of its files"
        raise kind(f"cannot download {name} from Mozilla: {error}; {cure}") from None
    languages = {"sourceLanguage": entry.source, "targetLanguage": entry.target}
    for file, data in (files.named() | {METADATA: json.dumps(languages).encode()}).items():
        write_bytes(folder / file, data)


def _look_up(name: str) -> tuple[Entry, str]:
    """Its entry, and the address that the paths in it start from."""
    fetch(os.environ.get("DRAGOMAN_FIREFOX_REGISTRY") or ADDRESS, answer := io.BytesIO())
    try:
        registry = json.loads(answer.getvalue())
        entry, base = released(registry, name.partition(":")[2]), registry["baseUrl"].rstrip("/")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise NotFetchedError("what came is no registry that Dragoman can read") from None
    if entry is None:
        raise DragomanError(
            f"Mozilla has released no {name}; `dragoman models --from CODE --to CODE` lists the choices"
        )
    return entry, base


def _fetch_files(files: Files, base: str) -> FirefoxFiles:
    source, target = files.source_vocabulary or files.vocabulary, files.target_vocabulary or files.vocabulary
    if not (source and target):
        raise NotFetchedError("the registry lists no vocabulary for it")
    model = _unzipped(f"{base}/{files.model.path}", show_progress=bool(sys.stderr and sys.stderr.isatty()))
    if hashlib.sha256(model).hexdigest() != files.model.sha256.lower():
        raise NotFetchedError("what came does not have the hash that the registry gives")
    vocabularies = {file.path: _unzipped(f"{base}/{file.path}") for file in [source, target][: 1 + (source != target)]}
    shortlist = _unzipped(f"{base}/{files.shortlist.path}") if files.shortlist else None
    return FirefoxFiles(model, vocabularies[source.path], vocabularies[target.path], shortlist)


def _unzipped(url: str, show_progress: bool = False) -> bytes:
    fetch(url, answer := io.BytesIO(), show_progress)
    answer.seek(0)
    try:
        data = gzip.GzipFile(fileobj=answer).read(MOST_BYTES + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise NotFetchedError("what came is cut off, or is not that file") from None
    if len(data) > MOST_BYTES:
        raise NotFetchedError(f"a file of it has more than {MOST_BYTES >> 20} MB")
    return data
