"""What a LibreTranslate client expects, and what is added to it."""

import re

import pytest
from deep_translator import LibreTranslator
from deep_translator.exceptions import AuthorizationException
from hypothesis import given, settings
from hypothesis import strategies as st
from libretranslatepy import LibreTranslateAPI
from server.harness import FRENCH, GERMAN, refusal, serving, stand_in

from dragoman.errors import DragomanError
from dragoman.server.languages import ServedLanguages

ASKED = {"q": "The cat sees the dog.", "source": "en", "target": "fr"}
DONE = "Le chat voit le chien."
IN_FRENCH = "Nous sommes allés à la gare avec le chien."


def linked(source, answer):
    text = answer["translatedText"]
    return [(source[slice(*link["source"])], text[slice(*link["target"])]) for link in answer["alignments"]]


def test_libretranslatepy_works_unmodified(api, locked, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    client = LibreTranslateAPI(api.url)
    assert client.translate(ASKED["q"], "en", "fr") == DONE
    assert client.detect(IN_FRENCH)[0]["language"] == "fr"
    assert [language["code"] for language in client.languages()] == ["en", "fr", "de"]
    assert LibreTranslateAPI(locked.url, "sésame").translate(ASKED["q"], "auto", "fr") == DONE


def test_deep_translator_works_unmodified(api, locked, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")

    def client(server, key):
        return LibreTranslator(source="auto", target="fr", api_key=key, custom_url=f"{server.url}/")

    assert client(api, "it insists on one").translate_batch([ASKED["q"], "The bird."]) == [DONE, "Le oiseau."]
    assert client(locked, "sésame").translate(ASKED["q"]) == DONE
    with pytest.raises(AuthorizationException):
        client(locked, "wrong").translate(ASKED["q"])


@pytest.mark.parametrize(
    "way",
    [{"json": ASKED}, {"data": ASKED}, {"params": ASKED}, {"files": {k: (None, v) for k, v in ASKED.items()}}],
)
def test_parameters_come_in_any_way_and_the_answer_has_nothing_unasked(api, way):
    assert api.post("/translate", **way).json() == {"translatedText": DONE}


def test_a_form_may_hold_bare_utf8_and_any_line_ends(api):
    answer = api.post("/translate", data="source=EN&target=Fr&q=The café.%0D%0AThe cat.%0DThe dog.".encode())
    assert answer.json()["translatedText"] == "Le café.\nLe chat.\nLe chien."


def test_a_list_gets_lists(api):
    answer = api.translate([ASKED["q"], "", "📚"], source="auto", alternatives="1").json()
    assert answer["translatedText"] == [DONE, "", "📚"]
    assert answer["alternatives"] == [[f"Oui, {DONE}"], [], []]
    assert [guess["language"] for guess in answer["detectedLanguage"]] == ["en"] * 3
    assert "alternatives" not in api.translate(alternatives=-3).json()


def test_html_keeps_its_tags_and_its_escapes(api):
    pages = ["<p>The <b>cat</b> sees the dog.</p><code>the cat</code>", "The dog &lt;script&gt;"]
    answer = api.translate(pages, format="html", source="auto", alternatives=2).json()
    assert answer["translatedText"] == [
        "<p>Le <b>chat</b> voit le chien.</p><code>the cat</code>",
        "Le chien &lt;script&gt;",
    ]
    assert (answer["alternatives"], answer["detectedLanguage"][0]["language"]) == ([[], []], "en")


def test_a_stray_bracket_in_html_is_text(api):
    cases = {
        "The cat < the dog.": "Le chat &lt; le chien.",
        "The cat <the dog.": "Le chat &lt;le chien.",
        "The <b>cat</b> sees a<b and the dog <3": "Le <b>chat</b> voit a&lt;b and le chien &lt;3",
        "<p>The cat <![ the dog</p>": "<p>Le chat &lt;![ le chien</p>",
        "<p>The cat.</p><script>the dog": "<p>Le chat.</p><script>the dog",
        '<p>The cat.</p><a href="x>the dog': '<p>Le chat.</p><a href="x>the dog',
    }
    assert api.translate(list(cases), format="html").json()["translatedText"] == list(cases.values())


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["<", ">", "!", "[", "]", "--", "/", "?", '"', "b", " ", "if", "CDATA[", "title"])))
def test_no_brackets_in_html_are_refused(api, pieces):
    assert api.translate(f"cat {''.join(pieces)}", format="html").ok


@pytest.mark.parametrize("format", ["text", "html"])
def test_a_requests_glossary_comes_before_the_servers_and_is_then_forgotten(api, format):
    def translate(**more):
        return api.translate("The cat sees the umbrella.", format=format, **more).json()["translatedText"]

    assert translate(glossary={"cat": "matou"}) == "Le matou voit le parapluie."
    assert translate(glossary='{"umbrella": "pépin", "cat": ""}') == "Le cat voit le pépin."
    assert translate() == "Le chat voit le parapluie."


@pytest.mark.parametrize("format", ["text", "html"])
def test_with_no_direct_model_it_pivots_says_so_and_keeps_terms(api, format):
    answer = api.translate("le chat voit le chien.", source="fr", target="de", format=format, glossary={"chat": "bird"})
    assert answer.json()["translatedText"] == "der bird sieht der hund."
    assert "by way of English" in answer.json()["warnings"][0]


def test_repairs_are_reported_for_the_text_that_needed_them(api):
    warnings = api.translate(["The cat.", "Zbigniew."]).json()["warnings"]
    assert warnings[0] == []
    assert "as a name" in warnings[1][0]


def test_alignments_count_code_points_and_survive_a_pivot(api):
    source = "📚 le chat voit 12 chien."
    answer = api.translate(source, source="fr", target="de", alignments=True, glossary={"chat": "alter Kater"}).json()
    assert linked(source, answer) == [
        ("📚", "📚"), ("le", "der"), ("chat", "alter"), ("chat", "Kater"),
        ("voit", "sieht"), ("12", "12"), ("chien", "hund"),
    ]  # fmt: skip


@given(st.lists(st.sampled_from([*FRENCH, "Zoë", "12", "📚", ".", ",", "\n", "猫", '"']), min_size=1, max_size=12))
def test_every_alignment_lies_inside_both_texts(api, words):
    source = " ".join(words)
    assert all(before and after for before, after in linked(source, api.translate(source, alignments=True).json()))


def test_detection_is_limited_to_what_is_served(api):
    assert {guess["language"] for guess in api.post("/detect", data={"q": "¿Dónde estás?"}).json()} <= {
        "en",
        "fr",
        "de",
    }
    assert api.post("/detect", json={"q": "123"}).json() == [{"confidence": 0.0, "language": "en"}]
    same = api.translate(IN_FRENCH, source="auto").json()
    assert (same["translatedText"], same["detectedLanguage"]["language"]) == (IN_FRENCH, "fr")
    assert same["warnings"] == ["this is in French already; left it as it is"]
    german = api.translate("Wir sind gestern mit dem Hund zum Bahnhof gegangen.", source="auto")
    assert refusal(german) == (400, "French (fr) is not available as a target language from German (de)")


@pytest.mark.parametrize(
    ("text", "code", "name"), [("¿Dónde estás?", "es", "Spanish"), ("猫が好きです。", "ja", "Japanese")]
)
def test_a_language_that_is_not_served_is_named_and_not_called_another(api, text, code, name):
    (detected,) = api.post("/detect", data={"q": text}).json()
    assert (detected["unserved"], detected["confidence"] < 1) == ({"code": code, "name": name}, True)
    for answer in api.translate(text, source="auto"), api.upload("a.txt", text, source="auto"):
        assert answer.json()["warnings"][0] == f"this looks like {name}, which is not served; took it for English"
    assert "unserved" not in api.post("/detect", data={"q": "Hello"}).json()[0]


def test_any_language_code_is_served(bundle):
    models = [stand_in(bundle, *pair, FRENCH) for pair in [("en", "pt-BR"), ("en", "zh-Hans"), ("elvish", "ENG")]]
    with serving(*models) as api:
        names = {language["code"]: language["name"] for language in api.get("/languages").json()}
        assert names == {
            "en": "English", "pt-BR": "Portuguese (Brazil)", "zh-Hans": "Chinese (Simplified)", "elvish": "elvish"
        }  # fmt: skip
        for target in "pt-br", "pb", "pt", "zh", "zh-CN":
            assert api.translate(source="en-GB", target=target).ok
        assert refusal(api.translate(target="zt")) == (400, "zt is not supported")
        strange = api.translate("Talvi kuura lumme sielä vanha tuuli.", source="auto", target="pb").json()
        assert strange["detectedLanguage"]["language"] == "elvish"


def test_a_direct_model_beats_a_pivot_and_a_pair_is_served_once(bundle, french):
    onward, direct = stand_in(bundle, "fr", "de", {}), stand_in(bundle, "en", "de", GERMAN)
    assert ServedLanguages([french, onward, direct]).pair("en", "de").pipeline is direct
    with pytest.raises(DragomanError, match="both translate en into fr"):
        ServedLanguages([french, french])


def test_it_describes_itself(api):
    assert api.get("/health").json() == {"status": "ok"}
    assert api.get("/languages").json()[1] == {"code": "fr", "name": "French", "targets": ["en", "de"]}
    settings = api.get("/frontend/settings").json()
    assert settings["language"]["target"] == {"code": "fr", "name": "French"}
    assert ".docx" in settings["supportedFilesFormat"]
    assert not settings["keyRequired"]
    form = api.get("/spec").json()["paths"]["/translate"]["post"]["requestBody"]["content"]["application/json"]
    assert form["schema"]["required"] == ["q", "source", "target"]


def test_metrics_count_requests_and_hold_nothing_of_them(french):
    with serving(french) as api:
        api.translate("The cat.")
        api.translate(target="secret")
        api.get("/secret")
        shown = api.get("/metrics").text
    counted = re.findall(r'dragoman_requests_total{route="(.*)",status="(.*)"} 1.0', shown)
    assert counted == [("/translate", "200"), ("/translate", "400"), ("other", "404")]
    assert 'dragoman_characters_total{source="en",target="fr"} 8.0' in shown
    assert "secret" not in shown
