"""Published models, from the hub, from Mozilla or from a folder, converted once into the cache."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dragoman.api.downloading import Download, Tell, licence_on
from dragoman.bundle import Bundle, Manifest, read_manifest
from dragoman.errors import DragomanError
from dragoman.files import cache_folder, cause_of, cleanup_on_signals, move
from dragoman.firefox_files import find_files

CONVERSION = 2  # Raise it when a fix in interop/ must reach the models that were converted before.

Languages = tuple[str, str] | None  # those that the user added to the model's name


class Installed(NamedTuple):
    name: str  # hf:OWNER/NAME, firefox:FROM-TO, or the name of the folder that it was converted from
    folder: Path
    licence: str
    manifest: Manifest


def from_hub(repository: str, languages: Languages, tell: Tell) -> Bundle:
    folder, earlier = _folder(repository, repository), _folder(repository, repository, 1, languages)

    def convert(offline: bool) -> Bundle:
        files = _downloads(folder)
        download = Download(repository, files, tell, offline)
        bundle = _imported(repository, download.fetch, download.licence, folder)
        shutil.rmtree(files, ignore_errors=True)
        return bundle

    if not earlier.exists():
        return convert(offline=False)
    with suppress(DragomanError):  # Without the files to convert again, an earlier release's conversion serves on.
        return convert(offline=True)
    return Bundle.open(earlier)


def from_mozilla(name: str, tell: Tell) -> Bundle:
    """`name` is like `firefox:de-en`."""

    def convert(stage: Path) -> None:
        from dragoman.api import registry

        with tempfile.TemporaryDirectory(dir=stage) as files:
            registry.download(name, Path(files), tell)
            from dragoman.interop.published import import_firefox_model

            import_firefox_model(name, Path(files), registry.LICENCE, stage)

    return _converted(_folder(name, name), convert)


def is_published_folder(folder: Path) -> bool:
    return (folder / "config.json").is_file() or bool(find_files(folder))


def from_folder(folder: Path) -> Bundle:
    """One in the hub's layout, or with the files of one of Firefox's models."""
    folder = folder.resolve()
    files = {path.name: path for path in sorted(folder.iterdir()) if path.is_file()}
    version = repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files.values()])
    licence, converted = partial(licence_on, files.get("README.md")), _folder(folder.name, version)

    def convert_firefox_model(stage: Path) -> None:
        from dragoman.interop.published import import_firefox_model

        import_firefox_model(folder.name, folder, licence(), stage)

    if find_files(folder):
        return replace(_converted(converted, convert_firefox_model), imported_from=folder)
    return replace(_imported(folder.name, files.get, licence, converted), imported_from=folder)


def is_installed(name: str) -> bool:
    repository = name.removeprefix("hf:")
    return any(_folder(repository, repository, conversion).exists() for conversion in (CONVERSION, 1))


def installed() -> Iterator[Installed]:
    for folder in sorted((cache_folder() / "models").glob("[!.]*/")):
        with suppress(DragomanError):  # A damaged one is of no use, and can be removed by its name all the same.
            manifest = read_manifest(folder)
            name, _, licence = manifest.credit.partition(", licence: ")
            yield Installed(f"hf:{name}" if "/" in name else name, folder, licence, manifest)


def remove(name: str) -> bool:
    """Every conversion of that model, and what was downloaded for one. Says whether there was any."""
    repository = name.removeprefix("hf:")
    folders = {_folder(repository, repository), *(model.folder for model in installed() if model.name == name)}
    present = [folder for folder in folders if folder.exists() or _downloads(folder).exists()]
    for folder in present:
        with _locked(folder) as stage:
            if folder.exists():
                move(folder, stage)  # It goes in one move, so that a kill cannot leave half a model.
            shutil.rmtree(_downloads(folder), ignore_errors=True)
    return bool(present)


def _folder(name: str, version: str, conversion: int = CONVERSION, languages: Languages = None) -> Path:
    key = hashlib.sha256(ascii((conversion, version, languages)).encode()).hexdigest()[:12]
    return cache_folder() / "models" / f"{name.rpartition('/')[2][:100].replace('firefox:', 'firefox-')}-{key}"


def _beside(folder: Path, kind: str) -> Path:
    return folder.with_name(f".{folder.name}.{kind}")


def _downloads(folder: Path) -> Path:
    """Without the model's name, which the hub's client repeats: Windows takes paths of only 259 characters."""
    return folder.with_name(f".{folder.name.rpartition('-')[2]}.download")


def _imported(name: str, fetch: Callable[[str], Path | None], licence: Callable[[], str], folder: Path) -> Bundle:
    """A model in the hub's layout, whose files `fetch` gives."""

    def convert(stage: Path) -> None:
        fetch("config.json")  # A model that cannot be had fails here, before the slow imports.
        from dragoman.interop.published import import_model
        from dragoman.interop.repository import Repository

        import_model(Repository(name, fetch), licence(), stage)

    return _converted(folder, convert)


def _converted(folder: Path, convert: Callable[[Path], None]) -> Bundle:
    """The model in that folder of the cache. If there is none, `convert` first writes it into an empty one."""
    if not folder.exists():
        with _locked(folder) as stage:
            if not folder.exists():  # Another process may have got here first.
                stage.mkdir()
                convert(stage)
                move(stage, folder)
    return Bundle.open(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    """Against other processes. Gives a free name beside the folder, and deletes what is left there.

    It first clears away what killed processes have left of any model.
    """
    from filelock import FileLock, Timeout

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        for stage in folder.parent.glob(".*.partial"):
            other = stage.with_name(stage.stem[1:])
            with suppress(Timeout), FileLock(_beside(other, "lock"), timeout=0):
                _drop_parts(other)
        with FileLock(_beside(folder, "lock")), cleanup_on_signals():
            _drop_parts(folder)
            try:
                yield _beside(folder, "partial")
            finally:
                _drop_parts(folder)
    except OSError as error:
        raise DragomanError(f"cannot write {folder}: {cause_of(error)}; set DRAGOMAN_CACHE to a folder") from None


def _drop_parts(folder: Path) -> None:
    """Deletes an unfinished conversion of that model, and any file of it that was downloaded only in part."""
    for part in _downloads(folder).rglob("*.incomplete"):
        part.unlink()
    shutil.rmtree(_beside(folder, "partial"), ignore_errors=True)
