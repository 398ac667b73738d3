"""`dragoman serve` in front of a language model's server."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from server.harness import FRENCH, Client, refusal
from support import command


class ChatHandler(BaseHTTPRequestHandler):
    """Translates the last line of the prompt word for word."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, asked["model"]))
        text = asked["messages"][-1]["content"].splitlines()[-1]
        translation = re.sub("[a-z]+", lambda word: FRENCH.get(word[0], word[0]), text).replace("The", "Le")
        body = json.dumps({"choices": [{"message": {"content": translation}, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), ChatHandler) as server:
        server.asked = []
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def serving_from(chat):
    name = f"openai:tiny@http://127.0.0.1:{chat.server_port}/v1"
    words = command("serve", "-m", name, "--from", "en", "--to", "fr", "--port", 0)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            announcement = next(line for line in server.stderr if line.startswith("Serving en-fr at "))
            yield Client(announcement.split()[-1])
        finally:
            server.kill()


def test_it_translates_text_markup_and_files_through_the_model():
    with chat_server() as chat, serving_from(chat) as api:
        answer = api.translate(alignments=True, confidence=True).json()
        assert answer["translatedText"] == "Le chat voit le chien."
        assert answer["alignments"] and len(answer["sentences"]) == 1
        page = api.translate("<p>The <b>cat</b> sees the bird.</p>", format="html").json()
        assert page["translatedText"] == "<p>Le <b>chat</b> voit le oiseau.</p>"
        assert api.fetch(api.upload("a.md", "The dog sees *the cat*.\n")).text == "Le chien voit *le chat*.\n"
        assert set(chat.asked) == {("/v1/chat/completions", "tiny")}


def test_once_the_models_server_is_down_it_answers_502_and_goes_on_serving():
    with chat_server() as chat, serving_from(chat) as api:
        assert api.translate().ok
        chat.shutdown()
        chat.server_close()
        long = "The cat sees the dog. " * 50
        for answer in api.translate(), api.translate(long), api.translate(format="html"), api.upload("a.txt", long):
            status, message = refusal(answer)
            assert status == 502
            assert message.startswith(f"cannot reach 127.0.0.1:{chat.server_port}: ")
        assert api.get("/languages").ok
