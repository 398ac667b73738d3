"""A language model behind a chat server, which each test plays on the loopback."""

import threading

import pytest
from scripted import chat_server, completion
from support import cli

import dragoman
from dragoman import DragomanError
from dragoman.backends.chat import client

FRENCH = {"I see a cat.": "Je vois un chat.", "We buy a bag.": "Nous achetons un sac."}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "WAITS", (0.0, 0.0))


def load(server, **options):
    return dragoman.load(server.model, source="en", target="fr", **options)


def test_the_prompt_has_the_languages_terms_and_near_matches_and_ends_in_the_text():
    with chat_server(lambda _: "Je vois le <b>matou</b> ici.") as server:
        translator = load(server, glossary={"cat": "matou"}, memory={"I see the dog here.": "Je vois le clebs ici."})
        assert translator.translate("I see the <b>cat</b> here.") == "Je vois le <b>matou</b> ici."
    (request,) = server.seen
    assert (request.path, request.model) == ("/v1/chat/completions", "toy")
    assert all(part in request.prompt for part in ("English into French", "cat = matou", "le clebs"))
    assert request.prompt.endswith("\nI see the <b>cat</b> here.")


def test_an_error_is_told_to_the_model_once_and_then_to_the_user():
    with chat_server(lambda _: "Je vois 21 chats.") as server:
        done = cli("translate", "-m", server.model, "--from", "en", "--to", "fr", "I see 12 cats.")
    assert (done.status, done.out, "number '12'" in done.err) == (0, "Je vois 21 chats.\n", True)
    assert ["number '12'" in request.prompt for request in server.seen] == [False, True]


def test_text_that_comes_back_untranslated_gets_a_warning():
    with chat_server(str) as server:
        done = cli("translate", "-m", server.model, "--from", "zh", "--to", "en", "请发邮件到a@b.org联系我们。")
    assert "untranslated" in done.err


@pytest.mark.parametrize(
    "wrapped", ["<think>\nHm.\n</think>\n\n%s", "Here is the translation:\n\n%s", "```text\n%s\n```", '"%s"']
)
def test_what_a_model_puts_round_its_translation_is_taken_off(wrapped):
    with chat_server(lambda text: wrapped % FRENCH[text]) as server:
        output = load(server).translate("I see a cat.")
    assert (output, output.warnings) == ("Je vois un chat.", [])


def test_a_remark_after_the_translation_is_an_error():
    answers = iter(["Je vois un chat.\n\nNote: or chatte.", "Je vois un chat."])
    with chat_server(lambda _: next(answers)) as server:
        assert load(server).translate("I see a cat.") == "Je vois un chat."


def test_requests_are_concurrent():
    both = threading.Barrier(2, timeout=60)
    with chat_server(lambda text: (both.wait(), FRENCH[text])[1]) as server:
        assert load(server).translate(list(FRENCH)) == list(FRENCH.values())


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_again(status):
    answers = iter([(status, {}, ("Retry-After", "0")), (status, {}), "Je vois un chat."])
    with chat_server(lambda _: next(answers)) as server:
        assert load(server).translate("I see a cat.") == "Je vois un chat."


@pytest.mark.parametrize(
    ("answer", "said", "tries"),
    [
        ((503, {"error": {"message": "Loading\nmodel"}}), "503 (Loading model)", 3),
        ((401, {}), "DRAGOMAN_OPENAI_KEY", 1),
        ((404, {"error": "no such model"}), "no such model", 1),
        ((307, {}, ("Location", "/v2/chat/completions")), "only to the address that you give", 1),
        ((200, completion("Nous ach", "length")), "length limit", 1),
        ((200, completion(None)), "refused", 1),
        ((200, ["other"]), "does not answer as a chat server", 1),
    ],
)
def test_a_failure_gives_a_clear_error_and_leaves_the_output_as_it_was(tmp_path, answer, said, tries):
    (source := tmp_path / "in.txt").write_text("I see a cat.\n\nWe buy a bag.\n")
    (output := tmp_path / "out.txt").write_text("old")
    half_way = chat_server(lambda text: FRENCH[text] if "cat" in text else answer)
    with half_way as server, pytest.raises(DragomanError) as refusal:
        load(server).translate_file(source, output)
    assert said in str(refusal.value)
    assert sum("bag" in request.prompt for request in server.seen) == tries
    assert (output.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)


def test_a_server_that_is_down_or_silent(monkeypatch):
    monkeypatch.setenv("DRAGOMAN_OPENAI_TIMEOUT", "0.2")
    over = threading.Event()
    with chat_server(lambda text: (over.wait(60), text)[1]) as server:
        with pytest.raises(DragomanError, match=r"no answer in 0\.2 seconds"):
            load(server).translate("I see a cat.")
        over.set()
    with pytest.raises(DragomanError, match="check that its server runs"):
        load(server).translate("I see a cat.")


def test_only_dragomans_key_is_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another service's")
    monkeypatch.delenv("DRAGOMAN_OPENAI_KEY", raising=False)
    with chat_server(FRENCH.get) as server:
        load(server).translate("I see a cat.")
        monkeypatch.setenv("DRAGOMAN_OPENAI_KEY", "k3y")
        load(server).translate("I see a cat.")
    assert [request.headers["Authorization"] for request in server.seen] == [None, "Bearer k3y"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_loopback_is_reached_through_no_proxy(monkeypatch, host):
    with chat_server(FRENCH.get) as server, chat_server(FRENCH.get) as proxy:
        for name, value in {"http_proxy": proxy.url, "all_proxy": proxy.url, "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        dragoman.load(server.model.replace("127.0.0.1", host), source="en", target="fr").translate("I see a cat.")
    assert (len(server.seen), proxy.seen) == (1, [])


@pytest.mark.parametrize(
    ("name", "languages", "cure"),
    [
        ("openai:toy", ("en", "fr"), "address"),
        ("openai:toy@file:///tmp", ("en", "fr"), "address"),
        ("openai:toy@http://me:secret@127.0.0.1/v1", ("en", "fr"), "DRAGOMAN_OPENAI_KEY"),
        ("openai:toy@http://127.0.0.1/v1", (None, "fr"), "--from"),
    ],
)
def test_no_address_or_language_is_guessed(name, languages, cure):
    with pytest.raises(DragomanError, match=cure):
        dragoman.load(name, source=languages[0], target=languages[1])
