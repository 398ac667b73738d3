"""Named corpora, from a server on the loopback interface that stands in for every publisher."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from corpus.samples import OTHERS, PAIRS, aligned, read, swapped, tarred, tsv, write, zipped

from dragoman.corpus import named
from dragoman.errors import DragomanError

TATOEBA = zipped({"fra.txt": tsv((*pair, "CC-BY 2.0") for pair in PAIRS), "_about.txt": "Terms\tof use"})
OPUS_QUERY = "/opus/?corpus=News-Commentary&source=en&target=fr&preprocessing=moses&version=latest"
NAMES = {key: f"{key}:en-fr" for key in named.PUBLISHERS} | {"opus": "opus:News-Commentary:fr-en"}


def gzipped(files, encoding="utf-8"):
    return {f"{name}.gz": gzip.compress(text.encode(encoding)) for name, text in files.items()}


def published(root):
    def hansard(pairs):
        return tarred(gzipped(aligned("hansard.36/development/training/a", pairs, "ef"), "latin-1"))

    listing = [{"url": f"{root}/en.txt.gz"}, {"url": f"{root}/v1/en-fr.txt.zip"}]
    talks = aligned("en-fr/train.tags.en-fr", PAIRS) | aligned("en-fr/TED.tst2014.en-fr", OTHERS)
    return gzipped(aligned("/multi30k/train", PAIRS) | aligned("/multi30k/val", OTHERS)) | {
        "/tatoeba/fra-eng.zip": TATOEBA,
        "/iwslt2017/en/fr/en-fr.zip": zipped(talks),
        "/hansards/hansard.36.r2001-1a.house.debates.training.tar": hansard(PAIRS[:2]),
        "/hansards/hansard.36.r2001-1a.senate.debates.training.tar": hansard(PAIRS[2:]),
        OPUS_QUERY: json.dumps({"corpora": listing}).encode(),
        "/v1/en-fr.txt.zip": zipped(aligned("News-Commentary.en-fr", PAIRS) | {"News-Commentary.en-fr.xml": "<a/>"}),
    }


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path)
        self.send_response(404 if content is None else 200)
        if self.server.declared_length:
            self.send_header("Content-Length", self.server.declared_length)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        root = f"http://127.0.0.1:{server.server_port}"
        server.files, server.declared_length = published(root), None
        monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for key, publisher in named.PUBLISHERS.items():
            monkeypatch.setitem(named.PUBLISHERS, key, publisher._replace(address=f"{root}/{key}"))
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("key", named.PUBLISHERS)
def test_downloaded_once_and_credited_each_time(server, capsys, key):
    assert read(NAMES[key]) == PAIRS
    assert capsys.readouterr() == ("", "")
    server.files.clear()
    notes = []
    assert read(NAMES[key], languages=("fr", "en"), notify=notes.append) == swapped(PAIRS)
    assert named.PUBLISHERS[key].credit in notes[0]


@pytest.mark.parametrize(("name", "target"), [("no", "no"), ("no", "nb"), ("nb", "no"), ("nor", "no"), ("nob", "nb")])
def test_norwegian_is_bokmal(server, name, target):
    server.files["/tatoeba/nob-eng.zip"] = zipped({"nob.txt": tsv(PAIRS)})
    assert read(f"tatoeba:en-{name}", languages=("en", target)) == PAIRS
    assert read(f"tatoeba:{name}-en", languages=(target, "en")) == swapped(PAIRS)


def test_parts_and_progress(server, capsys):
    assert read("iwslt2017:en-fr", part="test") == OTHERS
    assert read("multi30k:en-fr", part="valid", notify=lambda _: None) == OTHERS
    assert "B/s" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "declared"), [(TATOEBA[:90], len(TATOEBA)), (TATOEBA[:90], None), (b"<html>", None)], ids="abc"
)
def test_a_bad_download_leaves_nothing_and_can_be_tried_again(server, tmp_path, content, declared):
    server.files["/tatoeba/fra-eng.zip"], server.declared_length = content, declared
    with pytest.raises(DragomanError, match="cut off"):
        read("tatoeba:en-fr")
    assert not [file for file in tmp_path.rglob("*") if file.is_file()]
    server.files["/tatoeba/fra-eng.zip"] = TATOEBA
    assert read("tatoeba:en-fr") == PAIRS


def test_offline_says_what_to_fetch_and_where_to_put_it(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(DragomanError, match=r"fetch http://\S+/fra-eng.zip") as refusal:
        read("tatoeba:en-fr")
    write(tmp_path, {str(refusal.value).partition("save it as ")[2]: TATOEBA})
    assert read("tatoeba:en-fr") == PAIRS


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("tatoba:en-fr", "fr", "tatoeba:en-fr"),
        ("opus:en-fr", "fr", "opus:NAME:en-fr"),
        ("opus:../x:en-fr", "fr", "opus:NAME:en-fr"),
        ("tatoeba:en-de", "fr", "not a corpus for en-fr"),
        ("hansards:en-de", "de", "has en and fr"),
        ("tatoeba:en-de", "de", "404.*deu-eng.zip"),
    ],
)
def test_wrong_names(name, target, message):
    with pytest.raises(DragomanError, match=message):
        read(name, languages=("en", target))
