"""Real weights, downloaded by name. These tests skip where the hub cannot be reached."""

import pytest

import dragoman


@pytest.fixture(scope="module", autouse=True)
def cache(shared_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_CACHE", str(shared_folder / "published"))
        yield


@pytest.fixture(scope="module")
def download(cache):
    """Gives the model's name. `transformers` reads the same files from the hub's cache, so they come only once."""
    from huggingface_hub import hf_hub_download

    def download(repository):
        try:
            for file in ("config.json", "README.md", "spiece.model", "model.safetensors"):
                hf_hub_download(repository, file)
        except Exception as error:
            pytest.skip(f"{repository} cannot be downloaded: {type(error).__name__}")
        return f"hf:{repository}"

    return download


@pytest.fixture(scope="module")
def t5(download):
    return download("google-t5/t5-small")


@pytest.fixture(scope="module")
def german(t5):
    return dragoman.load(t5, target="de")


@pytest.fixture(scope="module")
def french(t5):
    return dragoman.load(t5, target="fr")
