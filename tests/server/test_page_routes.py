"""What the page asks of the server beyond the API: remarks on a text, the choice of a model, and installing one."""

import socket
from functools import partial

import pytest
from server.harness import FRENCH, refusal, serving, stand_in, until

from dragoman.api import catalogue, downloading
from dragoman.files.fetching import on_bytes
from dragoman.server.corrections import Corrections
from dragoman.server.models import open_models

SPANISH = {"source": "es", "target": "fr"}


def from_page(api, path, headers=None, **asked):
    own = {"Origin": api.url, "Sec-Fetch-Site": "same-origin"}
    return api.post(f"/page/{path}", json=asked, headers=own | (headers or {}))


def remarks(api, q, **more):
    return from_page(api, "remarks", q=q, source="en", target="fr", **more).json()


def test_a_term_counts_only_where_the_translator_takes_it(api):
    glossary = {"cat": "matou", "cat food": "pâtée", "food": "", "dog": "toutou", "Acme": "", "bird": "piaf"}
    found = remarks(api, "📚 Dogs like Acme cat food: https://bird.example/cat", glossary=glossary)
    assert found["terms"] == {"dog": [2], "Acme": [12], "cat food": [17]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wo ist der Bahnhof?", "de"),
        ("Me gusta mucho el café por la mañana.", "es"),
        ("die", None),
        ("I love Köln.", None),
    ],
)
def test_only_a_clear_case_looks_like_another_language(api, text, expected):
    assert (remarks(api, text)["looksLike"] or {}).get("code") == expected


def test_the_key_guards_them(locked):
    assert [from_page(locked, path).status_code for path in ("remarks", "models")] == [400, 400]


def test_a_request_names_its_model_and_learns_no_path_or_address(bundle):
    names = "/home/me/a/model", "b/model", "openai:m@http://127.0.0.1/secret", "hf:owner/name"
    with serving(*(stand_in(bundle, "en", "fr", {"cat": "x" * (at + 1)}, name=n) for at, n in enumerate(names))) as api:
        labels = from_page(api, "models").json()["choices"]["en fr"]
        assert labels == ["model", "model (2)", "openai:m", "hf:owner/name"]
        said = [api.translate("cat", model=label).json()["translatedText"] for label in ["", *labels]]
        assert said == ["x", "x", "xx", "xxx", "xxxx"]
        assert api.fetch(api.upload("a.txt", "cat", model="openai:m")).text == "xxx"
        assert "choose model or model (2)" in refusal(api.translate(model="other"))[1]


def test_a_download_from_the_hub_counts_each_byte_once():
    token = on_bytes.set((heard := []).append)
    bar = downloading._progress_bar(shown=False)
    on_bytes.reset(token)
    received, written = bar(), bar()
    for which, size in (received, 5), (written, 3), (received, 2), (written, 4):
        which.update(size)
    assert heard == [5, 0, 2, 0]


def assert_no_installing(api, headers=None, **key):
    assert from_page(api, "models", headers, **key).json().get("installable") is None
    assert [from_page(api, path, headers, **SPANISH, **key).status_code for path in ("offer", "install")] == [403, 403]


def test_only_the_servers_own_page_on_its_own_machine_may_install(french, mozilla):
    with serving(french, load=pytest.fail) as api:
        offered = from_page(api, "models").json()["installable"]
        assert {"code": "es", "name": "Spanish"} in offered
        assert not {"en", "fr", "zh-Hans"} & {language["code"] for language in offered}
        for headers in (
            {"Origin": None, "Sec-Fetch-Site": None},
            {"Origin": "http://localhost:3000", "Sec-Fetch-Site": "same-site"},
            {"Origin": "chrome-extension://abc", "Sec-Fetch-Site": "none"},
            {"Origin": "https://translator.example"},
            {"Origin": "http://localhost:8080", "Host": "localhost:8080"},
            {"X-Forwarded-Host": "translator.example"},
            {"X-Forwarded-For": "192.0.2.1"},
            {"Forwarded": "for=192.0.2.1"},
        ):
            assert_no_installing(api, headers)
        with socket.create_connection(("127.0.0.1", api.port)) as as_nginx:
            head = f"Host: 127.0.0.1:{api.port}\r\nOrigin: {api.url}\r\nSec-Fetch-Site: same-origin"
            as_nginx.sendall(f"POST /page/install?source=es&target=fr HTTP/1.0\r\n{head}\r\n\r\n".encode())
            assert b" 403 " in as_nginx.recv(100)
        assert refusal(from_page(api, "install", source="hf:owner/name", target="fr"))[0] == 400
    for options, key in ({"loopback": False}, {}), ({"key": "k"}, {"api_key": "k"}):
        with serving(french, load=pytest.fail, **options) as api:
            assert_no_installing(api, **key)
    assert mozilla.asked == []


def test_installed_models_go_before_a_starter_and_get_only_their_own_tables(bundle, mozilla, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "offers", partial(list, [it for it in catalogue.offers() if it.kind == "firefox"]))
    (terms := tmp_path / "terms.tsv").write_text("cat\tmatou\n")
    corrections = Corrections(store := tmp_path / "corrections.tmx", [("en", "fr")])
    tables = {"glossaries": [str(terms)], "memories": [str(store)]}
    load = partial(open_models, **tables, device="cpu", threads=1, tell=print, are_added=True)
    with serving(stand_in(bundle, "en", "fr", FRENCH, name="en-fr"), corrections=corrections, load=load) as api:
        api.post("/suggest", json={"q": "A dog.", "s": "Un toutou.", "source": "en", "target": "fr"})
        offer = partial(from_page, api, "offer", **SPANISH)
        assert [model["name"] for model in offer().json()["models"]] == ["firefox:es-en", "firefox:en-fr"]
        assert [from_page(api, "install", **SPANISH).status_code for _ in range(2)] == [200, 409]
        until(lambda: not offer().json()["installation"]["is_running"])
        assert (offer().json()["installation"]["error"], offer().json()["models"]) == ("", [])
        assert from_page(api, "models").json()["choices"] == {"en fr": ["firefox:en-fr", "en-fr"]}
        assert {"code": "es", "name": "Spanish", "targets": ["en", "fr"]} in api.get("/languages").json()
        assert api.translate("A dog.").json()["translatedText"] == "Un toutou."
        assert not api.service.languages.pair("es", "en").pipeline.glossary.entries
        api.post("/suggest", json={"q": "Un gato.", "s": "A tomcat.", "source": "es", "target": "en"})
        assert api.translate("Un gato.", source="es", target="en").json()["translatedText"] == "A tomcat."
