"""From a language model's name to its backend. A GGUF file on the hub is downloaded once, into the cache."""

import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from dragoman.api.downloading import Download, Tell
from dragoman.backends import SCHEMES, Backend, open_by_scheme
from dragoman.errors import DragomanError
from dragoman.files import cache_folder
from dragoman.installation import require

USUAL_QUANTISATIONS = "Q4_K_M", "Q8_0"  # in the order that they are taken in, where the name gives none

_ON_HUB = re.compile(r"(?ai)hf:(?P<repository>\w[\w.-]*/(?=[\w.-]*gguf)\w[\w.-]*)(?::(?P<quantisation>[\w.-]+))?")
_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")  # of a model in several files


def is_gguf(name: str) -> bool:
    """Whether the name is that of a GGUF file, or of a repository of such files on the hub."""
    return bool(_ON_HUB.fullmatch(name)) or (
        name.lower().endswith(".gguf") and name.partition(":")[0] not in ("hf", *SCHEMES)
    )


def open_language_model(name: str, source: str | None, target: str | None, tell: Tell) -> Backend:
    """The backend of a GGUF model, or of one whose name opens with a scheme."""
    if not (source and target):
        raise DragomanError(f"{name.partition('@')[0]} does not know its languages; give --from and --to")
    if not is_gguf(name):
        return open_by_scheme(name, source, target)
    require("a GGUF model", "xllamacpp")
    from dragoman.backends.chat import GgufBackend

    if on_hub := _ON_HUB.fullmatch(name):
        return GgufBackend(name, source, target, download(name, tell), publisher=on_hub["repository"])
    return GgufBackend(name, source, target, Path(name).expanduser())


def best_for(source: str, target: str, tell: Tell) -> str:
    raise NotImplementedError


def download(name: str, tell: Tell) -> Path:
    """The file for a name such as `hf:OWNER/NAME-GGUF:Q8_0`, or the first of its parts."""
    repository, quantisation = _parsed(name)
    files = Download(repository, _folder(repository), tell)
    chosen = _choose(_downloaded(repository), quantisation) or _choose(files.names(), quantisation, name)
    parts = [files.fetch(part) for part in _parts(chosen)]
    if not (parts[0] and all(parts)):
        raise DragomanError(f"{repository} lacks a part of {chosen}; choose another, as in hf:{repository}:Q8_0")
    return parts[0]


def installed() -> Iterator[tuple[str, int]]:
    """The name of each repository that has a file in the cache, and the size of its files in bytes."""
    for folder in sorted((cache_folder() / "gguf").glob("*/models--*")):
        if size := sum(path.stat().st_size for path in folder.glob("snapshots/*/**/*.gguf")):
            yield "hf:" + folder.name.removeprefix("models--").replace("--", "/", 1), size


def remove(name: str) -> bool:
    """Deletes all that was downloaded of that repository. Says whether there was anything."""
    folder = _folder(_parsed(name)[0])
    was_there = folder.exists()
    shutil.rmtree(folder, ignore_errors=True)
    return was_there


def _parsed(name: str) -> tuple[str, str | None]:
    if not (found := _ON_HUB.fullmatch(name)):
        raise DragomanError(f"{name} is not a name on the hub; write it like hf:OWNER/NAME-GGUF")
    return found["repository"], found["quantisation"]


def _folder(repository: str) -> Path:
    """Its name is short, since the hub's client repeats the repository's, and Windows takes only short paths."""
    return cache_folder() / "gguf" / f"{zlib.crc32(repository.lower().encode()):08x}"


def _downloaded(repository: str) -> list[str]:
    snapshots = _folder(repository).glob("*/snapshots/*")
    return [path.relative_to(snapshot).as_posix() for snapshot in snapshots for path in snapshot.rglob("*.gguf")]


def _choose(files: Sequence[str], quantisation: str | None, name: str | None = None) -> str:
    """The file with that quantisation. If there is none, the result is empty, or with a `name` it is an error."""
    models = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file)  # That one reads images.
    for wanted in [quantisation] if quantisation else USUAL_QUANTISATIONS:
        for file in models:
            if re.search(rf"(?i)(?:^|[-._/]){re.escape(wanted.removesuffix('.gguf'))}\.gguf$", _PART.sub("", file)):
                return file
    wholes = list(dict.fromkeys(_PART.sub("", file) for file in models))
    if len(wholes) == 1 and not quantisation:
        return models[0]
    if name is None:
        return ""
    kinds = ", ".join(re.split("[-.]", file.removesuffix(".gguf"))[-1] for file in wholes)
    cure = f"end the name in one of these, after a colon: {kinds}" if kinds else "name a repository that has one"
    raise DragomanError(f"{name} has no GGUF file of {quantisation or ' or '.join(USUAL_QUANTISATIONS)}; {cure}")


def _parts(file: str) -> list[str]:
    if not (found := _PART.search(file)):
        return [file]
    return [_PART.sub(f"-{number:05}-of-{found[2]}", file) for number in range(1, int(found[2]) + 1)]
