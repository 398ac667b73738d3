import pytest
from interop.mozilla import STORED, hosting, release
from server.harness import ENGLISH, FRENCH, GERMAN, serving, stand_in
from support import train_tiny

from dragoman.bundle import Bundle
from dragoman.firefox_files import FirefoxFiles


@pytest.fixture(scope="session")
def model(once):
    return once("served", lambda out: train_tiny(out, steps=1))


@pytest.fixture(scope="session")
def bundle(model):
    return Bundle.open(model)


@pytest.fixture(scope="session")
def api(bundle):
    """English to French and back, and to German; so French reaches German by way of English."""
    french = stand_in(bundle, "en", "fr", FRENCH, glossary=[("umbrella", "parapluie")])
    with serving(french, stand_in(bundle, "fr", "en", ENGLISH), stand_in(bundle, "en", "de", GERMAN)) as client:
        yield client


@pytest.fixture(scope="session")
def locked(bundle):
    with serving(stand_in(bundle, "en", "fr", FRENCH), key="sésame") as client:
        yield client


@pytest.fixture
def mozilla(monkeypatch, tmp_path):
    """A registry that has firefox:es-en and firefox:en-fr, and an empty cache. Both models know only the toy corpus."""
    pytest.importorskip("fxtranslate")
    with hosting({}) as server:
        for pair in "es-en", "en-fr":
            release(server, pair, FirefoxFiles.read(STORED / "firefox"))
        monkeypatch.setenv("DRAGOMAN_FIREFOX_REGISTRY", f"{server.address}/models.json")
        monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture
def french(bundle):
    return stand_in(bundle, "en", "fr", FRENCH)
