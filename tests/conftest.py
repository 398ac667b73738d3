import gc
import os

import pytest
import torch
from filelock import FileLock
from hypothesis import HealthCheck, settings
from support import RECURRENT, TOY, train_tiny

import dragoman

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
torch.set_num_threads(1)


def pytest_collection_finish():
    gc.freeze()  # Else each full collection walks through every object of every library.


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """No test sees the models that its user has installed, or asks Mozilla for one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("DRAGOMAN_FIREFOX_REGISTRY", "nowhere")
        yield


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """The same for every test process."""
    return tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent


@pytest.fixture(scope="session")
def once(shared_folder):
    """Makes a model once, however many test processes ask for it."""
    root = shared_folder

    def make(name, train):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                train(root / name)
        return root / name

    return make


@pytest.fixture(scope="session")
def toy(once):
    """A model that has learnt the toy corpus by the automatic recipe, in one precision on every machine.

    Rounding still makes it a little different on each kind of CPU, as another seed would. So what a test expects
    of it must hold for any seed: DRAGOMAN_TOY_SEED runs the tests with another.
    """
    options = {"steps": 450, "settings": {"batch_tokens": 400, "precision": "float32"}}
    seed = int(os.environ.get("DRAGOMAN_TOY_SEED", "1"))
    return once("toy", lambda out: dragoman.train(TOY, "en", "fr", out, seed=seed, **options))


@pytest.fixture(scope="session")
def untrained(once):
    """Models of every kind after one step: whatever holds for them holds by construction."""
    kinds = {
        "taught": {},
        "untaught": {"teach": False, "init": "xavier"},
        "recurrent": RECURRENT,
        "words": RECURRENT | {"tokenizer": "words", "attention": "none"},
    }
    return {kind: once(kind, lambda out, own=own: train_tiny(out, steps=1, **own)) for kind, own in kinds.items()}
