"""Models that say what they are told to: as a backend, and behind a chat server on the loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from dragoman.backends import Backend, Candidate
from dragoman.content.serialiser import Labels
from dragoman.memory import Memory
from dragoman.text.glossary import Glossary
from dragoman.translator import Pipeline


class ScriptedBackend(Backend):
    """Its `answers` give a text's candidate, or a list of them. It repeats any other text, and has no second try."""

    def __init__(self, answers, source="en", target="fr"):
        super().__init__("scripted", source, target)
        self.answers, self.requests = answers, []

    def translate(self, requests):
        self.requests += requests
        return [[] if request.rejected else self.candidates(Labels(request.content), request) for request in requests]

    def candidates(self, labels, request):
        text = labels.spell(request.content)
        answer = self.answers.get(text, text)
        return [Candidate(labels.parse(one)) for one in ([answer] if isinstance(answer, str) else answer)]


def replayed(text, answer, source="en", target="fr", glossary=(), memory=(), **options):
    """The translation of a line, when the model's answer to it is that."""
    backend = ScriptedBackend({text: answer}, source, target)
    backend.reads_paragraphs = True
    return Pipeline(backend, Glossary(dict(glossary).items()), Memory(dict(memory).items()), **options).translate(
        [text]
    )[0]


def completion(text, ending="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": ending}]}


@contextmanager
def chat_server(answer):
    """`answer` gets a prompt's last line, and gives a translation, or a status with a body and any headers."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = body["messages"][-1]["content"]
            seen.append(SimpleNamespace(path=self.path, headers=self.headers, model=body["model"], prompt=prompt))
            reply = answer(prompt.rpartition("\n")[2])
            status, content, *headers = (200, completion(reply)) if isinstance(reply, str) else reply
            data = json.dumps(content).encode()
            self.send_response(status)
            for name, value in [("Content-Length", str(len(data))), *headers]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield SimpleNamespace(url=url, model=f"openai:toy@{url}/v1", seen=seen)
        finally:
            server.shutdown()
