"""From a language model's name to its backend. A GGUF file on the hub is downloaded once, into the cache."""

import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from dragoman.api import catalogue
from dragoman.api.downloading import Download, Tell, licence_on
from dragoman.backends import SCHEMES, Backend, open_by_scheme
from dragoman.errors import DragomanError
from dragoman.files import cache_folder
from dragoman.installation import require
from dragoman.languages import ANY, display_name

USUAL_QUANTISATIONS = "Q4_K_M", "Q8_0"  # in the order that they are taken in, where the name gives none

_ON_HUB = re.compile(r"(?a)hf:\w[\w.-]*/(?=[\w.-]*(?i:gguf))\w[\w.-]*(?::[\w.-]+)?")
_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")  # of a model in several files


def is_on_hub(name: str) -> bool:
    """Whether the name is that of a repository of GGUF files."""
    return bool(_ON_HUB.fullmatch(name))


def is_gguf(name: str) -> bool:
    """Whether the name is that of a GGUF file, or of a repository of such files on the hub."""
    return is_on_hub(name) or (name.lower().endswith(".gguf") and name.partition(":")[0] not in ("hf", *SCHEMES))


def open_language_model(name: str, source: str | None, target: str | None, tell: Tell) -> Backend:
    """The backend of a GGUF model, or of one whose name opens with a scheme."""
    if not (source and target):
        raise DragomanError(f"{name.partition('@')[0]} does not know its languages; give --from and --to")
    if not is_gguf(name):
        return open_by_scheme(name, source, target)
    require("a GGUF model", "xllamacpp")
    from dragoman.backends.chat import GgufBackend

    if is_on_hub(name):
        return GgufBackend(name, source, target, download(name, tell), publisher=_parsed(name)[0])
    return GgufBackend(name, source, target, Path(name).expanduser())


def best_for(source: str, target: str, tell: Tell) -> str:
    """The name of the catalogue's best language model for the pair. `tell` hears what it costs."""
    offer = next((it for it in catalogue.language_models() if it.may_be_chosen and it.fits(source, target)), None)
    if offer is None:
        pair = f"{display_name(source)} to {display_name(target)}"
        raise DragomanError(f"the catalogue has no language model from {pair}; leave out --quality best")
    require("--quality best", "xllamacpp")
    tell(
        f"Taking {offer.name}, a language model: {offer.megabytes:,} MB, licence: {offer.licence}. It is slow on a CPU."
    )
    return offer.name


def download(name: str, tell: Tell) -> Path:
    """The file for a name such as `hf:OWNER/NAME-GGUF:Q8_0`, or the first of its parts."""
    repository, quantisation = _parsed(name)
    files = Download(repository, _folder(repository), tell)
    chosen = _choose(_downloaded(repository), quantisation) or _choose(names := files.names(), quantisation)
    if chosen is None:
        kinds = ", ".join(re.split("[-./]", whole)[-1] for whole in _models(names))
        cure = f"end its name in a colon and one of {kinds}" if kinds else "name a repository that has one"
        raise DragomanError(
            f"{repository} has no GGUF file of {quantisation or ' or '.join(USUAL_QUANTISATIONS)}; {cure}"
        )
    is_there = set(_parts(chosen)) <= set(_downloaded(repository))
    with nullcontext() if is_there else _downloading_into(_folder(repository)):
        parts = [files.fetch(part) for part in _parts(chosen)]
    if not (parts[0] and all(parts)):
        raise DragomanError(f"{repository} lacks a part of {chosen}; choose another quantisation")
    return parts[0]


def installed() -> Iterator[catalogue.Offer]:
    """Each repository that has a GGUF file in the cache. Which languages it has is not known."""
    for folder in sorted((cache_folder() / "gguf").glob("*/models--*")):
        if size := sum(path.stat().st_size for path in folder.glob("snapshots/*/**/*.gguf")):
            name = "hf:" + folder.name.removeprefix("models--").replace("--", "/", 1)
            licence = licence_on(next(folder.glob("snapshots/*/README.md"), None))
            yield catalogue.Offer(name, "gguf", [ANY], [ANY], round(size / 1e6), licence)


def remove(name: str) -> bool:
    """Deletes all that was downloaded of that repository. Says whether there was anything."""
    repository, quantisation = _parsed(name)
    if quantisation:
        raise DragomanError(f"a model's quantisations are removed together; give hf:{repository}")
    folder = _folder(repository)
    was_there = folder.exists()
    shutil.rmtree(folder, ignore_errors=True)
    return was_there


def _parsed(name: str) -> tuple[str, str | None]:
    """The repository of a name that `is_on_hub`, and its quantisation if it has one."""
    repository, _, quantisation = name.removeprefix("hf:").partition(":")
    return repository, quantisation or None


def _folder(repository: str) -> Path:
    """Its name is short, since the hub's client repeats the repository's, and Windows takes only short paths."""
    return cache_folder() / "gguf" / f"{zlib.crc32(repository.lower().encode()):08x}"


@contextmanager
def _downloading_into(folder: Path) -> Iterator[None]:
    """Holds the folder against other processes, and first deletes what a killed download has left in it."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        for part in list(folder.rglob("*.incomplete")):
            part.unlink()
        yield


def _downloaded(repository: str) -> list[str]:
    snapshots = _folder(repository).glob("*/snapshots/*")
    return [path.relative_to(snapshot).as_posix() for snapshot in snapshots for path in snapshot.rglob("*.gguf")]


def _choose(files: Sequence[str], quantisation: str | None) -> str | None:
    """The file of that quantisation. If none is named, one of the usual ones, or else the only model that there is."""
    models = _models(files)
    for wanted in [quantisation.removesuffix(".gguf")] if quantisation else USUAL_QUANTISATIONS:
        for whole, file in models.items():
            if re.search(rf"(?i)(?:^|[-._/]){re.escape(wanted)}$", whole):
                return file
    return next(iter(models.values())) if len(models) == 1 and not quantisation else None


def _models(files: Sequence[str]) -> dict[str, str]:
    """A file of each model, by its name less the suffix and any number of a part. An mmproj file is for images."""
    found = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file)
    return {_PART.sub("", file).removesuffix(".gguf"): file for file in found}


def _parts(file: str) -> list[str]:
    if not (found := _PART.search(file)):
        return [file]
    return [_PART.sub(f"-{number:05}-of-{found[2]}", file) for number in range(1, int(found[2]) + 1)]
