"""A registry like Mozilla's, on this machine, and a static host."""

import gzip
import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import ROOT

STORED = ROOT / "tests" / "release" / "format-5" / "firefox"  # It has learnt the toy corpus, in Firefox's shape.


class Host(BaseHTTPRequestHandler):
    """Serves the server's `files`, and breaks off in the middle of those that are `cut`."""

    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path + "index.html" * self.path.endswith("/"))
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", len(content or b""))
        kinds = {"js": "text/javascript", "css": "text/css", "html": "text/html", "": "text/html"}
        self.send_header("Content-Type", kinds.get(self.path.rpartition("/")[2].rpartition(".")[2], "text/plain"))
        self.end_headers()
        self.wfile.write((content or b"")[: 100 if self.path in self.server.cut else None])

    def log_message(self, *_):
        pass


@contextmanager
def hosting(files):
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.files, server.cut, server.asked = files, set(), []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def release(server, pair, files, **changes):
    """Lists the files as a released model, after one that is not released and has none."""
    vocabularies = {"vocab": files.source_vocabulary}
    if files.source_vocabulary != files.target_vocabulary:
        vocabularies = {"srcVocab": files.source_vocabulary, "trgVocab": files.target_vocabulary}
    listed = {}
    for role, data in {"model": files.model, "lexicalShortlist": files.shortlist, **vocabularies}.items():
        server.files[f"/{pair}/{role}.gz"] = gzip.compress(data, 1)
        listed[role] = {"path": f"{pair}/{role}.gz", "signature": "a field of the future"}
    digest = hashlib.sha256(files.model).hexdigest()
    listed["model"] |= {"uncompressedSize": len(files.model), "uncompressedHash": digest} | changes
    source, target = pair.split("-")
    entry = {"releaseStatus": "Release Desktop", "sourceLanguage": source, "targetLanguage": target, "files": listed}
    models = json.loads(server.files.get("/models.json", '{"models": {}}'))["models"]
    models[pair] = [{"releaseStatus": None}, entry | {"carbon": {"grams": 3}}]
    server.files["/models.json"] = json.dumps({"baseUrl": server.address, "models": models, "schema": 7}).encode()
