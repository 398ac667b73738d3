"""Malformed, oversized and unauthorised requests get a 4xx in JSON, and the server goes on."""

import http.client
import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from server.harness import PATIENCE, refusal, serving

from dragoman.server import limits

JSON = {"Content-Type": "application/json"}
MULTIPART = {"Content-Type": "multipart/form-data; boundary=b"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}

TEXT = st.text(st.characters() | st.sampled_from("\ud800\udfff\0\ue000\ufffc<>&\"' .\nthe cat"), max_size=30)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
NAMES = st.sampled_from(["q", "source", "target", "format", "alternatives", "alignments", "glossary", "api_key"])


def send_raw(api, data):
    """Reads the answer without sending any more."""
    with socket.create_connection(("127.0.0.1", api.port), PATIENCE) as connection:
        connection.sendall(data)
        response = http.client.HTTPResponse(connection)
        response.begin()
        return response.status, json.load(response)["error"]


def is_answered(response):
    return response.status_code == 200 or 400 <= refusal(response)[0] < 500


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": ""}, "Invalid request: missing q parameter"),
        ({"q": []}, "Invalid request: missing q parameter"),
        ({"source": None}, "Invalid request: missing source parameter"),
        ({"target": ""}, "Invalid request: missing target parameter"),
        ({"q": ["a", 1]}, "Invalid request: q parameter is not text, or a list of texts"),
        ({"q": "\ud800"}, "'\\ud800' is not valid Unicode; check its encoding"),
        ({"q": "a" * 200_001}, "Invalid request: request (200001) exceeds text limit (200000)"),
        ({"q": ["a"] * 2001}, "Invalid request: request (2001) exceeds text limit (2000)"),
        ({"target": "../model"}, "../model is not supported"),
        ({"target": "auto"}, "auto is not supported"),
        ({"source": "de"}, "French (fr) is not available as a target language from German (de)"),
        ({"format": "pdf"}, "pdf format is not supported"),
        ({"alternatives": "few"}, "Invalid request: alternatives parameter is not a number"),
        ({"alternatives": 10**30}, "Invalid request: alternatives parameter must be <= 10"),
        ({"glossary": "terms.tsv"}, "Invalid request: glossary parameter is not a JSON object"),
        ({"glossary": {"a": "b" * 201}}, "Invalid request: a glossary term or its translation is over 200"),
        ({"glossary": {str(n): "" for n in range(5001)}}, "Invalid request: the glossary has 5,001 terms"),
        ({"format": "html", "q": "<b>" * 300}, "q, line 1"),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) else "",
)
def test_a_mistake_is_named(api, change, message):
    status, said = refusal(api.translate(**change))
    assert (status, said[: len(message)]) == (400, message)


@pytest.mark.parametrize("body", [b"", b"{", b"[1]", b"\xff", b"[" * 100_000, b'{"q":%s}' % (b"9" * 9000)], ids=len)
def test_what_is_not_a_json_object_is_refused(api, body):
    assert refusal(api.post("/translate", data=body, headers=JSON)) == (400, "Invalid JSON format")


def test_wrong_addresses_methods_and_encodings_are_refused_in_json(api):
    assert refusal(api.get("/nowhere"))[0] == refusal(api.get("/static/..%2Fapp.py"))[0] == 404
    assert refusal(api.get("/translate"))[0] == 405
    assert refusal(api.post("/translate?q=caf%E9")) == (400, "Invalid request: the parameters are not in UTF-8")
    assert send_raw(api, b"Hello?\r\n\r\n")[0] == 400


@pytest.mark.parametrize("route", ["/translate", "/detect", "/translate_file"])
def test_an_oversized_body_is_refused_before_it_is_sent(api, route):
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {MULTIPART['Content-Type']}\r\n"
    assert send_raw(api, f"{head}Content-Length: {limits.UPLOAD_BYTES + 1}\r\n\r\n".encode())[0] == 413


def test_a_chunked_body_is_read_but_only_up_to_the_limit(api, monkeypatch):
    monkeypatch.setattr(limits, "BODY_BYTES", 100)
    assert api.post("/detect", data=iter([b'{"q": ', b'"The cat."}']), headers=JSON).ok
    unfinished = b"POST /detect HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n" + b"q" * 255
    assert send_raw(api, unfinished)[0] == 413


@given(st.sampled_from(["/translate", "/detect", "/translate_file"]), st.dictionaries(NAMES, VALUES, max_size=2))
def test_no_parameter_gives_a_500(api, route, changes):
    assert is_answered(
        api.post(route, data=json.dumps({"q": "a", "source": "en", "target": "fr"} | changes), headers=JSON)
    )


@given(TEXT, st.dictionaries(TEXT | st.just("cat"), TEXT, max_size=2), st.sampled_from(["text", "html"]))
def test_no_text_or_term_gives_a_500(api, q, glossary, format):
    asked = {"source": "fr", "target": "de", "alignments": True, "alternatives": 2}
    assert is_answered(api.translate(f"cat {q}", glossary=glossary, format=format, **asked))


PIECES = [b"--b", b"--", b"\r\n", b"\r\n\r\n", b"Content-Disposition: form-data", b'; name="file"', b"; filename=a.txt"]


@given(st.sampled_from([JSON, FORM, MULTIPART, {"Content-Type": "multipart/form-data"}]), st.data())
def test_no_body_gives_a_500(api, headers, data):
    body = b"".join(data.draw(st.lists(st.sampled_from(PIECES) | st.binary(max_size=4))))
    assert refusal(api.post("/translate_file", data=b"--b\r\n" + body, headers=headers))[0] == 400


@given(st.sampled_from(["/static/", "/download_file/", "/"]), st.binary(min_size=1, max_size=6), st.integers(1, 300))
def test_no_address_gives_a_500(api, folder, name, repeats):
    assert refusal(api.get(folder + "x" + "".join(f"%{byte:02x}" for byte in name) * repeats))[0] in (400, 404)


@pytest.mark.parametrize("route", ["POST /translate", "POST /detect", "POST /translate_file", "GET /metrics"])
def test_the_key_guards_every_route_that_works(locked, route):
    assert refusal(locked.request(*route.split())) == (400, "Please contact the server operator to get an API key")
    for wrong in {"json": {"api_key": ["sésame"]}}, {"data": {"api_key": "sesame"}}, {"params": {"api_key": "s"}}:
        assert refusal(locked.request(*route.split(), **wrong)) == (403, "Invalid API key")


def test_a_wrong_key_in_a_header_is_refused_before_the_body_is_sent(locked):
    head = b"POST /translate HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer no\r\nContent-Length: 99\r\n\r\n"
    assert send_raw(locked, head) == (403, "Invalid API key")


def test_the_key_opens_them_and_the_rest_need_none(locked):
    assert locked.get("/metrics", headers={"Authorization": "Bearer sésame"}).ok
    assert locked.fetch(locked.upload("a.txt", "The cat.", api_key="sésame")).text == "Le chat."
    assert all(locked.get(path).ok for path in ["/", "/languages", "/health", "/docs", "/spec"])
    assert locked.get("/frontend/settings").json()["keyRequired"]


def test_white_space_around_a_key_is_no_part_of_it(locked, french):
    assert locked.translate(api_key=" sésame\u00a0\n").ok
    assert refusal(locked.translate(api_key=" ")) == (403, "Invalid API key")
    with serving(french, key="from a file\r") as api:
        assert api.translate(api_key="from a file").ok


def test_on_loopback_only_local_names_are_answered(api, french):
    for host in "localhost:5000", "LOCALHOST", "127.0.0.1", "[::1]:5000", "app.localhost":
        assert api.get("/health", headers={"Host": host}).ok
    for host in "example.org", "localhost.example.org", "127.0.0.1.example.org", "[":
        assert refusal(api.get("/health", headers={"Host": host}))[0] == 403
    with serving(french, loopback=False) as wide:
        assert wide.get("/health", headers={"Host": "example.org"}).ok


def test_other_sites_pages_may_call_only_a_server_with_a_key(api, locked):
    for origin in "https://example.org", "null":
        assert refusal(api.translate(headers={"Origin": origin}))[0] == 403
    for origin in api.url, "http://localhost:3000", "moz-extension://abc", "app://obsidian.md", "app://.":
        assert api.translate(headers={"Origin": origin}).headers["access-control-allow-origin"] == "*"
    assert api.translate(headers={"Origin": "https://example.org", "X-Forwarded-Host": "example.org"}).ok
    asking = {"Origin": "https://example.org", "Access-Control-Request-Method": "POST"}
    assert refusal(api.request("OPTIONS", "/translate", headers=asking))[0] == 403
    assert locked.request("OPTIONS", "/translate", headers=asking).headers["access-control-allow-origin"] == "*"


def test_a_failure_is_answered_in_json_and_logged_without_the_text(api, capsys):
    assert refusal(api.translate("The umbrageous crash."))[0] == 500
    logged = capsys.readouterr().err
    assert "RuntimeError" in logged
    assert "umbrageous" not in logged
    assert api.translate().ok
