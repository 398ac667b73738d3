"""`dragoman serve` in front of a language model's server."""

import re
import subprocess
from contextlib import contextmanager

from scripted import chat_server
from server.harness import FRENCH, Client, refusal
from support import command


def word_for_word(text):
    return re.sub("[a-z]+", lambda word: FRENCH.get(word[0], word[0]), text).replace("The", "Le")


@contextmanager
def serving_from(chat):
    words = command("serve", "-m", chat.model, "--from", "en", "--to", "fr", "--port", 0)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            announcement = next(line for line in server.stderr if line.startswith("Serving en-fr at "))
            yield Client(announcement.split()[-1])
        finally:
            server.kill()


def test_it_translates_text_markup_and_files_through_the_model():
    with chat_server(word_for_word) as chat, serving_from(chat) as api:
        answer = api.translate(alignments=True, confidence=True).json()
        assert answer["translatedText"] == "Le chat voit le chien."
        assert answer["alignments"] and len(answer["sentences"]) == 1
        page = api.translate("<p>The <b>cat</b> sees the bird.</p>", format="html").json()
        assert page["translatedText"] == "<p>Le <b>chat</b> voit le oiseau.</p>"
        assert api.fetch(api.upload("a.md", "The dog sees *the cat*.\n")).text == "Le chien voit *le chat*.\n"
        assert {(request.path, request.body["model"]) for request in chat.seen} == {("/v1/chat/completions", "toy")}

        chat.seen.clear()
        assert api.translate(formality="Formal").ok and api.translate(formality="default").ok
        assert api.upload("a.md", "The dog sees the cat.\n\nThe cat sees the dog.\n", formality="informal").ok
        told = [re.findall(r'with "(\w+)"', request.prompt) for request in chat.seen]
        assert told == [["vous"], [], ["tu"], ["tu"]] and "Le chien voit le chat." in chat.seen[-1].turns
        assert refusal(api.translate(formality="polite")) == (
            400,
            "Invalid request: formality parameter is not formal, informal or default",
        )


def test_once_the_models_server_is_down_it_answers_502_and_goes_on_serving():
    with chat_server(word_for_word) as chat, serving_from(chat) as api:
        assert api.translate().ok
        chat.stop()
        long = "The cat sees the dog. " * 50
        for answer in api.translate(), api.translate(long), api.translate(format="html"), api.upload("a.txt", long):
            status, message = refusal(answer)
            assert status == 502
            assert message.startswith(f"cannot reach {chat.url.removeprefix('http://')}: ")
        assert api.get("/languages").ok
