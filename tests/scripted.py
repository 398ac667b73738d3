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


def completion(text, ending="stop", **more):
    return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": ending, **more}]}


BODIES = {
    "/v1/chat/completions": completion,
    "/v1/completions": lambda text: {"choices": [{"text": text, "finish_reason": "stop"}]},
    "/api/chat": lambda text: {"message": {"content": text}, "done": True, "done_reason": "stop"},
    "/api/generate": lambda text: {"response": text, "done": True, "done_reason": "stop"},
}


@contextmanager
def chat_server(answer):
    """`answer` gets a prompt's last line, and gives a translation, or a status with a body and any headers.

    It speaks OpenAI's protocol and Ollama's. Each request that it has `seen` has its `turns`, and all as one `prompt`.
    """
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            turns = [message["content"] for message in body["messages"]] if "messages" in body else [body["prompt"]]
            prompt, text = "\n".join(turns), turns[-1].rpartition("\n")[2]
            seen.append(
                SimpleNamespace(path=self.path, headers=self.headers, body=body, turns=turns, prompt=prompt, text=text)
            )
            reply = answer(text)
            status, content, *headers = (200, BODIES[self.path](reply)) if isinstance(reply, str) else reply
            data = json.dumps(content).encode()
            self.send_response(status)
            for name, value in dict([("Content-Length", str(len(data))), *headers]).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"

        def stop():
            server.shutdown()
            server.server_close()

        try:
            yield SimpleNamespace(url=url, model=f"openai:toy@{url}/v1", seen=seen, stop=stop)
        finally:
            stop()
