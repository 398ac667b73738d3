"""OPUS-MT models, from the hub or from a folder, converted once into the cache."""

import hashlib
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dragoman.bundle import Bundle
from dragoman.errors import DragomanError
from dragoman.files import cache_folder

CONVERSION = 1  # Raise it when a fix to interop/marian.py must reach the models that were converted before.

Languages = tuple[str, str] | None  # those that the user chose


def from_hub(repository: str, languages: Languages) -> Bundle:
    return _imported(repository, partial(_download, repository), languages, repository)


def from_folder(folder: Path, languages: Languages) -> Bundle:
    files = {path.name: path for path in sorted(folder.resolve().iterdir()) if path.is_file()}
    version = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files.values()]
    return _imported(folder.resolve().name, files.get, languages, repr(version))


def _imported(name: str, fetch: Callable[[str], Path | None], languages: Languages, version: str) -> Bundle:
    key = hashlib.sha256(ascii((CONVERSION, version, languages)).encode()).hexdigest()[:12]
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
                        import_model(name, fetch, languages, stage)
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
        response = getattr(error.__cause__ or error, "response", None)
        cause = "the hub cannot be reached" if response is None else f"the hub answered {response.status_code}"
        cure = "try again later, or give a folder with a copy of the repository's files"
        raise DragomanError(f"cannot download {repository}: {cause}; {cure}") from None
