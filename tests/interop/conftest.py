from functools import partial
from types import SimpleNamespace

import pytest
from interop import random_models
from interop.mozilla import STORED, hosting

from dragoman.firefox_files import FirefoxFiles


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def save_marian(tmp_path):
    return partial(random_models.save_marian, tmp_path)


@pytest.fixture
def save_t5(tmp_path):
    return partial(random_models.save_t5, tmp_path)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stands for the real one. It has the folders in `models`, and notes each repository that it is `asked` for."""
    import transformers.utils.hub  # noqa: F401  Imported later, it would keep the stand-in for good.
    from huggingface_hub import errors

    hub = SimpleNamespace(models={}, asked=[], reachable=True, gated=set())

    def download(repository, file, dry_run=False, **_):
        hub.asked.append(repository)
        if not hub.reachable:
            raise errors.LocalEntryNotFoundError("no network")
        if repository in hub.gated:
            raise errors.GatedRepoError.__new__(errors.GatedRepoError)
        if repository not in hub.models:
            raise errors.RepositoryNotFoundError.__new__(errors.RepositoryNotFoundError)
        if not (path := hub.models[repository] / file).exists():
            raise errors.RemoteEntryNotFoundError.__new__(errors.RemoteEntryNotFoundError)
        return SimpleNamespace(file_size=3e8) if dry_run else path

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    return hub


@pytest.fixture
def mozilla(monkeypatch):
    """A registry that lists nothing yet."""
    with hosting({"/models.json": b'{"baseUrl": "", "models": {}}'}) as server:
        monkeypatch.setenv("DRAGOMAN_FIREFOX_REGISTRY", f"{server.address}/models.json")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture(scope="session")
def files():
    return FirefoxFiles.read(STORED / "firefox")
