"""The files of a model on the Hugging Face hub."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dragoman.errors import DragomanError
from dragoman.files.fetching import on_bytes

Tell = Callable[[str], None]

_WEIGHTS = ".safetensors", ".bin", ".gguf"


class UnreachableError(DragomanError):
    """No other model can be downloaded from that publisher either."""


class Download:
    """Into a folder of ours, where each whole file waits for the next try. The hub's client resumes no part of one.

    What the hub's own cache holds is taken from there.
    """

    def __init__(self, repository: str, folder: Path, tell: Tell, offline: bool = False) -> None:
        self._repository, self._folder, self._tell, self._offline = repository, folder, tell, offline

    def fetch(self, file: str) -> Path | None:
        """None if the model has no such file."""
        from huggingface_hub import errors, try_to_load_from_cache

        for cache in (None, self._folder):
            if isinstance(found := try_to_load_from_cache(self._repository, file, cache), str):
                return Path(found)
        if self._offline:
            return None
        try:
            if file.endswith(_WEIGHTS):
                size = self._get(file, dry_run=True).file_size / 1e6
                self._tell(f"Downloading {self._repository}: {size:,.0f} MB, licence: {self.licence()}.")
            return Path(self._get(file, tqdm_class=_progress_bar(shown=file.endswith(_WEIGHTS))))
        except errors.RemoteEntryNotFoundError:
            return None
        except errors.GatedRepoError:
            raise DragomanError(
                f"{self._repository} is open only to those who accept its terms; do that at "
                f"https://huggingface.co/{self._repository}, and set HF_TOKEN to a token of that account"
            ) from None
        except errors.RepositoryNotFoundError:
            raise DragomanError(f"the hub has no public model {self._repository}; check the name") from None
        except Exception as error:  # Its HTTP client has errors of its own, and changes between versions.
            raise self._explained(error) from None

    def names(self) -> list[str]:
        """Those of all the model's files."""
        from huggingface_hub import errors, list_repo_files

        try:
            return list_repo_files(self._repository)
        except errors.RepositoryNotFoundError:
            raise DragomanError(f"the hub has no public model {self._repository}; check the name") from None
        except Exception as error:
            raise self._explained(error) from None

    def licence(self) -> str:
        try:
            return licence_on(self.fetch("README.md"))
        except DragomanError:  # A mirror may refuse a file that it lacks, where the hub would say so.
            return licence_on(None)

    def _get(self, file: str, **options: Any) -> Any:
        from huggingface_hub import hf_hub_download

        return hf_hub_download(self._repository, file, cache_dir=self._folder, **options)

    def _explained(self, error: Exception) -> DragomanError:
        failed = f"cannot download {self._repository}"
        if isinstance(error, OSError) and error.errno and error.__cause__ is None:
            return DragomanError(f"{failed}: {error.strerror}; make room, or set DRAGOMAN_CACHE to another folder")
        response = getattr(error.__cause__ or error, "response", None)
        cure = "try again later, or give a folder with a copy of the repository's files"
        if "gguf" in self._repository.lower():
            cure = "try again later, or name a copy of its GGUF file with -m"
        if response is None:
            return UnreachableError(f"{failed}: the hub cannot be reached; {cure}")
        return DragomanError(f"{failed}: the hub answered {response.status_code}; {cure}")


def licence_on(card: Path | None) -> str:
    stated = card and re.search(r"^license:\s*(?:- *)?([\w.+-]+)", card.read_text("utf-8", "replace"), re.MULTILINE)
    return stated[1] if stated else "not stated"


def _progress_bar(shown: bool) -> Any:
    from tqdm import tqdm

    shown = shown and sys.stderr is not None  # A program with a window has none on Windows.
    count = on_bytes.get()  # The hub's client may report from another thread.

    class Bar(tqdm):
        done = furthest = 0  # The client may follow one file with two bars, and each byte must count once.

        def __init__(self, *arguments: Any, **options: Any) -> None:
            seconds = 0.1 if shown and sys.stderr.isatty() else 10  # A log has no use for ten lines a second.
            super().__init__(*arguments, **options | {"desc": None, "disable": not shown, "mininterval": seconds})

        def update(self, n: int = 1) -> Any:
            self.done += n
            count(max(0, self.done - Bar.furthest))
            Bar.furthest = max(Bar.furthest, self.done)
            return super().update(n)

    return Bar
