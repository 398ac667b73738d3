"""A language model behind a chat server, which each test plays on the loopback."""

import math
import threading

import pytest
from scripted import chat_server, completion
from support import cli

import dragoman
from dragoman import DragomanError
from dragoman.backends.chat import client
from dragoman.backends.chat.families import families, family_of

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
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "toy")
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
        ((400, {"error": {"message": "The request exceeds the available context size"}}), "a longer context", 2),
        ((400, {"message": "Unknown role"}), "Unknown role", 6),
        ((200, {"error": "No model is loaded"}), "No model is loaded", 1),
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


def test_an_answer_that_breaks_off_is_asked_for_again():
    answers = iter([(200, {}, ("Content-Length", "500")), "Je vois un chat."])
    with chat_server(lambda _: next(answers)) as server:
        assert load(server).translate("I see a cat.") == "Je vois un chat."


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
        ("ollama:", ("en", "fr"), "ollama:NAME"),
        ("ollama:toy@127.0.0.1:11434", ("en", "fr"), "ollama:NAME@http"),
        ("toy.gguf", ("en", None), "--to"),
        ("toy.gguf", ("en", "fr"), "cannot read toy.gguf"),
        ("openai:toy@http://127.0.0.1/v1", (None, "fr"), "--from"),
    ],
)
def test_no_address_or_language_is_guessed(name, languages, cure):
    with pytest.raises(DragomanError, match=cure):
        dragoman.load(name, source=languages[0], target=languages[1])


def test_a_server_that_refuses_the_extra_settings_is_asked_without_them():
    def answer(text):
        return (400, {"error": "Unknown parameter: top_k"}) if "top_k" in server.seen[-1].body else FRENCH[text]

    with chat_server(answer) as server:
        translator = load(server)
        assert [translator.translate(text) for text in FRENCH] == list(FRENCH.values())
    assert [("top_k" in it.body, it.body["temperature"]) for it in server.seen] == [(True, 0), (False, 0), (False, 0)]


def test_ollama_is_told_its_context_and_to_drop_nothing(monkeypatch):
    monkeypatch.setenv("DRAGOMAN_OPENAI_KEY", "another server's")
    with chat_server(FRENCH.get) as server:
        translator = dragoman.load(f"ollama:toy:1b@{server.url}/", source="en", target="fr")
        assert translator.translate("I see a cat.") == "Je vois un chat."
    ((path, headers, body),) = [(it.path, it.headers, it.body) for it in server.seen]
    assert (path, body["model"], body["options"]["num_ctx"], headers["Authorization"]) == (
        "/api/chat",
        "toy:1b",
        4096,
        None,
    )
    assert [body[name] for name in ("stream", "think", "truncate", "shift")] == [False] * 4


def test_a_model_that_ollama_lacks_is_named_with_the_cure():
    with chat_server(lambda _: (404, {"error": "model 'toy' not found"})) as server:
        done = cli("translate", "-m", f"ollama:toy@{server.url}", "--from", "en", "--to", "fr", "Hello.")
    assert (done.status, "ollama pull toy" in done.err) == (2, True)


def prompt_of(model, text="I see a cat.", **options):
    with chat_server(lambda _: "Je vois un matou.") as server:
        name = f"{model}@{server.url}" + "/v1" * model.startswith("openai")
        assert dragoman.load(name, source="en", target="fr", **options).translate(text) == "Je vois un matou."
    return server.seen[0]


def test_hy_mt_gets_its_makers_wordings_and_sampling():
    plain = prompt_of("openai:Hy-MT3-1.8B")
    assert plain.turns == [
        "Translate the following text into French. Note that you should only output the translated result without any "
        "additional explanation:\n\nI see a cat."
    ]
    assert [plain.body[name] for name in ("temperature", "top_p", "top_k", "seed")] == [0.7, 0.6, 20, 1]
    with_terms = prompt_of("openai:hy-mt3", glossary={"cat": "matou"}).prompt
    assert with_terms.startswith("Reference the following translations:\ncat translates to matou\n\nTranslate the")
    assert (
        'conform to [informal, addressing people with "tu"' in prompt_of("openai:hy-mt3", formality="informal").prompt
    )
    told = prompt_of("openai:hy-mt3", context="A fable.", formality="formal").prompt
    assert told.startswith("[Background Information]\n") and told.endswith("[Source Text]\nI see a cat.")
    assert "A fable." in told and '"vous"' in told


def test_translategemma_gets_its_one_prompt():
    asked = prompt_of("ollama:translategemma:4b")
    assert asked.prompt.startswith("You are a professional English (en) to French (fr) translator.")
    assert asked.prompt.endswith("English text into French:\n\n\nI see a cat.")


@pytest.mark.parametrize(("scheme", "path"), [("openai", "/v1/completions"), ("ollama", "/api/generate")])
def test_a_raw_model_continues_a_text_that_has_the_terms_as_examples(scheme, path):
    asked, opening = (
        prompt_of(f"{scheme}:MiLMMT-46-1B", glossary={"cat": "matou"}),
        "Translate this from English to French:",
    )
    assert asked.path == path
    assert asked.prompt == f"{opening}\nEnglish: cat\nFrench: matou\n\n{opening}\nEnglish: I see a cat.\nFrench:"


@pytest.mark.parametrize("name", families())
def test_every_family_is_told_the_terms_matches_register_and_context(name):
    model = {"completion": "milmmt"}.get(name, name)
    assert family_of(model) is families()[name]
    tables = {"glossary": {"cat": "matou"}, "memory": {"I see a big dog.": "Je vois un gros clebs."}}
    asked = prompt_of(f"openai:{model}", formality="informal", context="A {fable}.", **tables)
    assert all(part in asked.prompt for part in ("matou", "clebs", '"tu"', "A {fable}.", "I see a cat."))


def test_confidence_comes_from_the_log_probabilities_of_the_translation_alone():
    def scored(chance):
        tokens = [("<think>Hm</think>", 0.001), ("Je vois", 0.9), (" un", 0.9), (" ch", chance), ("at.", 0.9)]
        logprobs = {"content": [{"token": token, "logprob": math.log(chance)} for token, chance in tokens]}
        with chat_server(lambda _: (200, completion("".join(dict(tokens)), logprobs=logprobs))) as server:
            return load(server).translate("I see a cat.")

    sure, unsure = scored(0.9), scored(0.01)
    assert (sure.confidence, sure.score) == pytest.approx((0.9, math.log(0.9)))
    assert unsure.confidence < 0.4 and unsure.sentences[0].reasons == ["the model was unsure of 'chat'"]


@pytest.mark.parametrize(
    "logprobs", [None, 3, {"content": [{"token": "Je"}]}, {"content": [{"token": "", "logprob": "nan"}]}]
)
def test_log_probabilities_that_cannot_be_read_count_as_none(logprobs):
    with chat_server(lambda text: (200, completion(FRENCH[text], logprobs=logprobs))) as server:
        assert load(server).translate("I see a cat.").confidence == 0.8
