"""From what a user calls a model to its folder: a path, a starter's name, or an OPUS-MT model, converted once."""

import hashlib
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dragoman.bundle import MANIFEST, Bundle
from dragoman.errors import DragomanError
from dragoman.files import cache_folder

STARTERS = ("en-fr", "en-de")
STARTER_FOLDER = Path(__file__).parents[1] / "starters"

_ON_HUB = re.compile(r"hf:(\w[\w.-]*/\w[\w.-]*)(?::([\w-]+))?", re.ASCII)
_WITH_LANGUAGE = re.compile(r"(.+?)(?::([\w-]+))?", re.DOTALL)


def open_model(name: str) -> Bundle:
    """A model folder of the user's own comes before anything else of the same name."""
    if is_own(name):
        return Bundle.open(name)
    if name.lower() in STARTERS:
        return Bundle.open(STARTER_FOLDER / name.lower())
    if name.startswith("hf:"):
        if not (found := _ON_HUB.fullmatch(name)):
            raise DragomanError(f"{name} is not a name on the hub; write it like hf:Helsinki-NLP/opus-mt-en-fr")
        return _imported(found[1], partial(_download, found[1]), found[2], found[1])
    if (found := _WITH_LANGUAGE.fullmatch(name)) and (
        (folder := Path(found[1]).expanduser()) / "config.json"
    ).is_file():
        files = {path.name: path for path in sorted(folder.resolve().iterdir()) if path.is_file()}
        version = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files.values()]
        return _imported(folder.resolve().name, files.get, found[2], repr(version))
    if not Path(name).expanduser().exists():
        raise DragomanError(
            f"{name} is not a model: there is no such folder; make one with `dragoman train`, "
            f"or use {', '.join(STARTERS)} or hf:OWNER/NAME"
        )
    return Bundle.open(name)


def is_own(name: str) -> bool:
    return (Path(name).expanduser() / MANIFEST).is_file()


def imported_credit(name: str) -> str | None:
    """Whose model it is and under what licence, if it is one of OPUS-MT's."""
    return None if is_own(name) or name.lower() in STARTERS else open_model(name).manifest.credit


def _imported(name: str, fetch: Callable[[str], Path | None], language: str | None, version: str) -> Bundle:
    key = hashlib.sha256(ascii((version, language)).encode()).hexdigest()[:12]
    folder = cache_folder() / "models" / f"{name.rpartition('/')[2][:100]}-{key}"
    if not folder.exists():
        from filelock import FileLock

        from dragoman.interop.marian import import_model  # This imports torch.

        stage = folder.with_name(f".{folder.name}.partial")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name(f".{folder.name}.lock")):
                if not folder.exists():  # Another process may have got here first.
                    shutil.rmtree(stage, ignore_errors=True)
                    stage.mkdir()
                    try:
                        import_model(name, fetch, language, stage)
                        stage.rename(folder)
                    finally:
                        shutil.rmtree(stage, ignore_errors=True)
        except OSError as error:
            raise DragomanError(f"cannot write {folder}: {error.strerror}; set DRAGOMAN_CACHE to a folder") from None
    return Bundle.open(folder)


def _download(repository: str, file: str) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(repository, file))
    except errors.RemoteEntryNotFoundError:
        return None
    except errors.RepositoryNotFoundError:
        raise DragomanError(f"the hub has no public model {repository}; check the name") from None
    except Exception as error:  # Its HTTP client has errors of its own, and changes between versions.
        cause = " ".join(str(error.__cause__ or error).split())[:120]
        raise DragomanError(
            f"cannot download {repository} ({cause}); check the network, or give a folder that holds its files"
        ) from None
