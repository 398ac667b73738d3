"""Uploads are judged before they are parsed, and work that nobody waits for is dropped."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests
from formats.generated_office import BINARY_SAMPLES
from formats.generated_pdf import pdf_of
from server.harness import refusal, serving, until

from dragoman import formats
from dragoman.server import limits

LINE = "The cat sees the dog."
ENTRIES = {
    "a.txt": f"{LINE}\n",
    "a.md": f"{LINE}\n\n",
    "a.html": f'<img alt="{LINE}">\n',
    "a.srt": f"1\n00:00:01,000 --> 00:00:02,000\n{LINE}\n\n",
    "a.vtt": f"00:01.000 --> 00:02.000\n{LINE}\n\n",
    "a.ass": f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{LINE}\n",
    "a.po": f'msgid "{LINE}"\nmsgstr ""\n\n',
    "a.xlf": f"<trans-unit><source>{LINE}</source><target/></trans-unit>\n",
}
SLOW = f"{LINE}\n\n" * 80_000  # within the limits


@pytest.fixture
def unparsed(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "DOCUMENT_PIECES", 50_000)
    monkeypatch.delattr(formats, "read")
    monkeypatch.delattr(subprocess, "Popen")


@pytest.fixture
def children(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    return started


@pytest.mark.parametrize("name", ENTRIES)
def test_too_much_is_refused_unparsed_with_its_line(api, unparsed, name):
    text = refusal(api.upload(name, ENTRIES[name] * 100))[1]
    assert f"{name}, line " in text and "over 1,000 characters" in text
    assert f"{name}, line 50001" in refusal(api.upload(name, "\n" * 60_000))[1]


@pytest.mark.parametrize("module", BINARY_SAMPLES)
def test_a_long_archive_is_refused_unparsed(api, unparsed, module):
    name, data = f"a.{module.replace('odf', 'ods')}", BINARY_SAMPLES[module](LINE * 100)
    assert f"{name}: the document has over 1,000 characters" in refusal(api.upload(name, data))[1]


def test_what_cannot_be_measured_is_parsed_in_another_process_and_still_limited(api, monkeypatch, children):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100)
    assert "over 100 characters" in refusal(api.upload("a.pdf", pdf_of([f"{LINE} {n}." for n in range(9)])))[1]
    assert len(children) == 1


def test_only_the_strings_of_an_apps_file_count(api, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100)
    assert api.upload("a.json", f'{{"{"key" * 100}": "{LINE}"}}').ok
    assert "over 100 characters" in refusal(api.upload("a.json", f'{{"key": "{LINE * 9}"}}'))[1]


def test_what_needs_no_translation_does_not_count(api, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    assert api.upload("a.md", f"{LINE}\n\n```\n{LINE * 100}\n```\n").ok
    assert api.upload("a.html", f"<p>{LINE}</p><script>{LINE * 100}</script>").ok
    assert api.upload("a.po", f'msgid "{LINE}"\nmsgstr ""\n"Le chat."\n\n' * 100).ok


def test_another_process_gives_the_same(api, monkeypatch, children):
    expected = api.fetch(api.upload("a.md", "The *cat*.")).text, refusal(api.upload("a.xlf", "<xliff>\n<"))
    monkeypatch.setattr(limits, "THREAD_PIECES", 0)
    assert (api.fetch(api.upload("a.md", "The *cat*.")).text, refusal(api.upload("a.xlf", "<xliff>\n<"))) == expected
    assert children


def test_parsing_ends_when_the_client_leaves(french, children):
    with serving(french) as api:
        form = {"files": {"file": ("a.md", SLOW)}, "data": {"source": "en", "target": "fr"}}
        request, address = requests.Request("POST", api.url, **form).prepare(), urlsplit(api.url)
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        with socket.create_connection((address.hostname, address.port)) as client:
            client.sendall(f"POST /translate_file HTTP/1.1\r\nHost: localhost\r\n{head}\r\n".encode() + request.body)
            until(lambda: children)
        until(lambda: not api.service.scheduler.requests.active)
        assert (len(children), bool(children[0].returncode), api.engine.batches) == (1, True, [])


def test_a_stopping_server_drops_a_large_document(french, children):
    with serving(french) as api, ThreadPoolExecutor() as pool:
        uploaded = pool.submit(api.upload, "a.md", SLOW)
        until(lambda: children)
        api.server.should_exit = True
        assert refusal(uploaded.result()) == (503, "The server is shutting down")
        until(lambda: not api.thread.is_alive())
        assert not api.engine.batches


def test_formats_are_chosen_as_on_the_command_line(api):
    assert ".docx, .pptx" in refusal(api.upload("a.csv", "a,The cat."))[1]
    assert "format=html" in refusal(api.upload("page", "<!DOCTYPE html><p>The cat.</p>"))[1]
    assert api.fetch(api.upload("a.log", "The cat.")).text == "Le chat."
    assert api.fetch(api.upload("a.xml", "<cat>The cat.</cat>", format="html")).text == "<cat>Le chat.</cat>"


def test_a_stray_byte_in_a_form_is_refused(api):
    fields = {"q": (None, "thé ".encode() + b"caf\xe9"), "source": (None, "en"), "target": (None, "fr")}
    assert "not in UTF-8" in refusal(api.post("/translate", files=fields))[1]
