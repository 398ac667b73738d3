from functools import partial

import pytest
from interop import marian_models


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def save_marian(tmp_path):
    return partial(marian_models.save_marian, tmp_path)
