"""DeepL's routes, called by DeepL's own client and as LibreOffice and Weblate call them."""

import io
import re
import sqlite3
import threading
from contextlib import closing, contextmanager

import deepl
import pytest
from deepl.api_data import MultilingualGlossaryDictionaryEntries as Entries
from hypothesis import given, settings
from hypothesis import strategies as st
from server.harness import ENGLISH, FRENCH, GERMAN, PATIENCE, serving, until

from dragoman.backends import Backend, Candidate
from dragoman.formats import Options
from dragoman.server import limits
from dragoman.server.access import Access
from dragoman.server.corrections import Corrections
from dragoman.server.deepl import documents
from dragoman.server.deepl.parameters import TextRequest
from dragoman.server.deepl.routes import deepl_routes
from dragoman.server.deepl.xml_text import XmlTexts
from dragoman.translator import Pipeline

KEY = "sesame"
AUTHORISED = {"Authorization": f"DeepL-Auth-Key {KEY}"}
EN_FR = {"source_lang": "EN", "target_lang": "FR"}


class WordForWord(Backend):
    keeps_tags = False

    def __init__(self, source, target, words, reads_context=False):
        super().__init__("scripted", source, target)
        self.words, self.reads_context, self.seen = words, reads_context, []
        self.running = threading.Event()
        self.running.set()

    def translate(self, requests):
        assert self.running.wait(PATIENCE)
        self.seen += requests
        return [[] if request.rejected else [Candidate(self._translated(request.content))] for request in requests]

    def _translated(self, content):
        if "crash" in content.text:
            raise RuntimeError(content.text)
        words = self.words | {content.text[term.start : term.end]: term.translation for term in content.terms}
        words |= {word.title(): translation.title() for word, translation in words.items()}
        return content.with_text(re.sub(r"\w+", lambda word: words.get(word[0], word[0]), content.text))


@contextmanager
def scripted(memory=None, key=KEY):
    """Its German model reads context, as a language model does."""
    models = WordForWord("en", "fr", FRENCH), WordForWord("fr", "en", ENGLISH), WordForWord("en", "de", GERMAN, True)
    corrections = memory and Corrections(memory, [("en", "fr")])
    with serving(*map(Pipeline, models), key=key, corrections=corrections) as server:
        server.french, _, server.german = models
        yield server


def client_of(server, key=KEY):
    client = deepl.DeepLClient(key, server_url=server.url)
    client._client._session.trust_env = False  # No proxy comes between a test and its server.
    return client


@pytest.fixture(scope="module")
def server():
    with scripted() as server:
        yield server


@pytest.fixture
def client(server):
    server.french.seen.clear()
    return client_of(server)


def refused(answer):
    return answer.status_code, answer.json()["message"]


def upload(client, content="The cat.", filename="a.txt", **more):
    return client.translate_document_upload(content, filename=filename, **EN_FR | more)


def test_texts_keep_their_order_and_lines_and_are_counted(client):
    before = client.get_usage().character.count
    results = client.translate_text(["The cat sees\nthe dog.", "", "The bird."], **EN_FR)
    assert [result.text for result in results] == ["Le chat voit\nle chien.", "", "Le oiseau."]
    assert [result.billed_characters for result in results] == [21, 0, 9]
    assert client.get_usage().character.count == before + 30 and not client.get_usage().any_limit_reached
    joined = client.translate_text("The cat sees\nthe dog.\n\nThe bird.", split_sentences="nonewlines", **EN_FR)
    assert joined.text == "Le chat voit le chien.\n\nLe oiseau."


def test_each_long_text_has_its_own_language_and_one_that_is_not_served_is_refused(client):
    texts = ["The cat sees the dog, and then the bird flies away.", "Le chat voit le chien, et puis il dort un peu."]
    assert [result.detected_source_lang for result in client.translate_text(texts, target_lang="DE")] == ["EN", "FR"]
    with pytest.raises(deepl.DeepLException, match="looks like Spanish"):
        client.translate_text("El gato ve al perro, y luego el pájaro se va volando.", target_lang="FR")
    with pytest.raises(deepl.DeepLException, match="looks like Japanese"):
        client.translate_text("猫が犬を見ています。", target_lang="FR")


def test_formality_and_context_reach_the_model(server, client):
    options = {"formality": "prefer_less", "context": "A fable.", "model_type": "quality_optimized"}
    result = client.translate_text("The cat.", source_lang="EN", target_lang="DE", **options)
    assert (result.text, result.model_type_used) == ("Der kater.", "quality_optimized")
    assert (server.german.seen[-1].formality, server.german.seen[-1].background) == ("informal", "A fable.")
    client.translate_document_get_status(upload(client, formality="more"))
    assert server.french.seen[-1].formality == "formal"


def test_a_preference_that_cannot_be_met_is_no_error(client):
    options = {"formality": "prefer_more", "model_type": "prefer_quality_optimized"}
    result = client.translate_text("Le chat.", source_lang="FR", target_lang="EN-GB", **options)
    assert (result.text, result.model_type_used) == ("The cat.", "latency_optimized")


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"formality": "more", "source_lang": "FR", "target_lang": "EN-US"}, "formality"),
        ({"context": "A fable."}, "context"),
        ({"context": "a" * 2001, "target_lang": "DE"}, "context"),
        ({"model_type": "quality_optimized"}, "model_type"),
        ({"split_sentences": "0"}, "split_sentences"),
        ({"split_sentences": "1", "tag_handling": "html", "text": ["a\nb"]}, "split_sentences"),
        ({"ignore_tags": ["x"], "tag_handling": "html"}, "ignore_tags"),
        ({"style_id": "x"}, "style_id"),
        ({"custom_instructions": ["Be brief."]}, "custom_instructions"),
        ({"target_lang": "JA"}, "target_lang JA"),
        ({"source_lang": "XX"}, "source_lang XX"),
        ({"source_lang": None, "glossary_id": "x"}, "source_lang"),
        ({"glossary_id": "\ud800"}, "glossary_id"),
        ({"text": []}, "missing text"),
        ({"text": [1]}, "text"),
        ({"text": ["\ud800"]}, "Unicode"),
        ({"text": ["a"] * (limits.TEXTS + 1)}, "text limit"),
        ({"text": ["<a>b</c>"], "tag_handling": "xml"}, "close <a> first"),
        ({"text": ["<a>b"], "tag_handling": "xml"}, "close <a>"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(server, values, named):
    status, message = refused(server.post("/v2/translate", json={"text": ["a"]} | EN_FR | values, headers=AUTHORISED))
    assert status == 400 and named in message and "--" not in message


@pytest.mark.parametrize(
    ("text", "options", "expected", "passages"),
    [
        ('The <B k="a>b"><i>cat</i></B> &amp; dog', {}, 'Le <B k="a>b"><i>chat</i></B> &amp; chien', 1),
        ("<d>\n <t>the cat</t><t>the dog</t></d>", {}, "<d>\n <t>le chat</t><t>le chien</t></d>", 2),
        ("<t>the cat </t><t>sees</t>", {"non_splitting_tags": "t"}, "<t>le chat</t> <t>voit</t>", 1),
        ("<t>the cat </t><t>sees</t>", {"outline_detection": False}, "<t>le chat</t> <t>voit</t>", 1),
        ("the cat<s/>the dog", {"splitting_tags": "r,s"}, "le chat<s/>le chien", 2),
        ("the <x>cat <x>dog</x></x> sees", {"ignore_tags": "x"}, "le <x>cat <x>dog</x></x> voit", 1),
        ("the &own; <p/> cat<!-- dog -->", {}, "le &own; <p/> chat<!-- dog -->", 1),
        ("<t><![CDATA[cat < dog]]></t>", {}, "<t>chat &lt; chien</t>", 1),
        ("The cat.<br/>The dog.\nThe bird.", {}, "Le chat.<br/>Le chien.\nLe oiseau.", 3),
    ],
)
def test_xml(server, client, text, options, expected, passages):
    assert client.translate_text(text, tag_handling="xml", **EN_FR, **options).text == expected
    assert len([request for request in server.french.seen if not request.rejected]) == passages


XML = st.recursive(
    st.sampled_from(["cat", " ", "\n", "&amp;", "&lt;", "<br/>", "<e/>", "<!-- c -->"]),
    lambda inner: st.builds("<{0}>{1}</{0}>".format, st.sampled_from("abx"), st.lists(inner).map("".join)),
    max_leaves=8,
)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(XML, max_size=4).map("".join))
def test_xml_that_is_not_translated_comes_back_as_it_was(text):
    asked = TextRequest.read({"text": [text], "target_lang": "FR", "ignore_tags": "x", "splitting_tags": "b"})
    assert XmlTexts([text], asked, Options("text", "")).write() == [text]


def test_as_libreoffice_calls(server):
    form = {"auth_key": KEY, "target_lang": "FR", "text": "<span>The <b>cat</b> sees the dog.</span>"}
    assert server.post("/v2/translate?tag_handling=html", data=form).json() == {
        "translations": [{"detected_source_language": "EN", "text": "<span>Le <b>chat</b> voit le chien.</span>"}]
    }


def test_as_weblate_calls(server):
    def listed(resource):
        answer = server.get(f"/v3/languages?resource={resource}", headers=AUTHORISED).json()
        return {it["lang"]: "formality" in it["features"] for it in answer if it["usable_as_target"]}

    assert listed("translate_text") == {"de": True, "en-GB": False, "en-US": False, "fr": True}
    assert (list(listed("glossary")), listed("write")) == (["de", "en", "fr"], {})
    body = {"text": ['The cat sees <x id="13"></x>.'], "tag_handling": "xml", "ignore_tags": ["x"]}
    answer = server.post("/v2/translate", json=body | EN_FR | {"formality": "default "}, headers=AUTHORISED)
    assert answer.json()["translations"][0]["text"] == 'Le chat voit <x id="13"></x>.'


def test_a_form_may_repeat_its_text(server):
    texts = ["cat", "", "dog"] * 20
    for options in {"data": {"text": texts} | EN_FR}, {"files": [("text", (None, t)) for t in texts], "data": EN_FR}:
        answer = server.post("/v2/translate", headers=AUTHORISED, **options).json()
        assert [entry["text"] for entry in answer["translations"]] == ["chat", "", "chien"] * 20


def test_languages(client):
    assert [(it.code, it.name) for it in client.get_source_languages()] == [("EN", "English"), ("FR", "French")]
    targets = {it.code: it.supports_formality for it in client.get_target_languages()}
    assert targets == {"DE": True, "EN-GB": False, "EN-US": False, "FR": True}
    assert ("fr", "de") in [(it.source_lang, it.target_lang) for it in client.get_glossary_languages()]


def test_a_glossary_is_made_used_and_deleted(client):
    rows = '\ufeffcat,matou\r\n\r\n"a, b",c,EN,FR\r\ndog,Hund,en,de\r\n'
    glossary = client.create_glossary_from_csv("pets", "EN", "FR", rows)
    assert client.get_glossary_entries(glossary) == {"cat": "matou", "a, b": "c"}
    assert client.get_glossary(glossary.glossary_id).entry_count == 2
    assert client.translate_text("The cat.", glossary=glossary, **EN_FR).text == "Le matou."
    assert client.translate_document_get_status(handle := upload(client, glossary=glossary)).done
    assert client.translate_document_download(handle).text == "Le matou."
    other = client.create_glossary("more", "EN", "FR", {"cat": "minet", "dog": "toutou"})
    both = client.translate_text("The cat sees the dog.", glossary_ids=[glossary, other], **EN_FR)
    assert both.text == "Le matou voit le toutou."
    with pytest.raises(deepl.DeepLException, match="no dictionary for en-de"):
        client.translate_text("cat", source_lang="EN", target_lang="DE", glossary=glossary.glossary_id)
    client.delete_glossary(glossary)
    with pytest.raises(deepl.GlossaryNotFoundException):
        client.get_glossary(glossary.glossary_id)


def test_a_glossary_of_several_directions_is_changed(client):
    def entries():
        return client.get_multilingual_glossary_entries(glossary, "EN", "FR").dictionaries[0].entries

    dictionaries = [Entries("EN", "FR", {"cat": "matou"}), Entries("EN", "JA", {"cat": "猫"})]
    glossary = client.create_multilingual_glossary("pets", dictionaries)
    assert glossary.glossary_id not in [it.glossary_id for it in client.list_glossaries()]
    client.update_multilingual_glossary_dictionary(glossary, Entries("EN", "FR", {"dog": "toutou"}))
    assert entries() == "cat\tmatou\ndog\ttoutou"
    replaced = client.replace_multilingual_glossary_dictionary(glossary, Entries("EN", "FR", {"bird": "piaf"}))
    assert (replaced.target_lang, replaced.entry_count, entries()) == ("FR", 1, "bird\tpiaf")
    client.delete_multilingual_glossary_dictionary(glossary, source_lang="EN", target_lang="JA")
    client.update_multilingual_glossary_name(glossary, "birds")
    assert (client.list_glossaries()[-1].name, client.list_glossaries()[-1].target_lang) == ("birds", "FR")


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"entries": "a\tb\ncat matou"}, "row 2"),
        ({"entries": "a\tb\na\tc"}, "row 2"),
        ({"entries": "a, b,c", "entries_format": "csv"}, "quotation marks"),
        ({"entries": "a\t" + "b" * 201}, "200 characters"),
        ({"entries": "a\t\ud800"}, "Unicode"),
        ({"target_lang": "XX"}, "xx is not supported"),
    ],
)
def test_a_faulty_glossary_leaves_nothing_behind(server, client, values, named):
    body = {"name": "faulty", "entries": "a\tb"} | EN_FR | values
    status, message = refused(server.post("/v2/glossaries", json=body, headers=AUTHORISED))
    assert status == 400 and named in message
    assert "faulty" not in [it.name for it in client.list_multilingual_glossaries()]


@pytest.mark.parametrize(("limit", "value"), [("GLOSSARIES", 0), ("GLOSSARY_BYTES", 4096)])
def test_glossaries_have_limits(client, monkeypatch, limit, value):
    client.create_glossary("first", "EN", "FR", {"a": "b"})
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(deepl.QuotaExceededException):
        client.create_glossary("large", "EN", "FR", {f"term {n}": "b" * 200 for n in range(200)})


def test_glossaries_outlast_a_restart_and_without_a_servers_key_each_client_has_its_own(tmp_path):
    memory, stored = tmp_path / "memory.tmx", tmp_path / "memory-glossaries.sqlite"
    with scripted(memory, key=None) as server:
        assert not client_of(server).list_glossaries() and not stored.exists()
        glossary = client_of(server, "ann").create_glossary("pets", "EN", "FR", {"cat": "matou"})
        assert refused(server.get("/v3/glossaries", headers={"Origin": "https://site.example"}))[0] == 403
    assert stored.stat().st_mode & 0o077 == 0
    with scripted(memory, key=None) as server:
        ann, bob = client_of(server, "ann"), client_of(server, "bob")
        assert not bob.list_glossaries()
        for call in bob.get_glossary_entries, bob.delete_glossary, lambda it: upload(bob, glossary=it):
            with pytest.raises(deepl.DeepLException, match="no glossary with that"):
                call(glossary)
        assert ann.translate_text("cat", glossary=glossary, **EN_FR).text == "matou"
        ann.delete_glossary(glossary)
        assert b"matou" not in stored.read_bytes()
        with closing(sqlite3.connect(stored)) as database:
            database.execute("PRAGMA user_version = 2")
        assert "upgrade" in refused(server.get("/v2/glossaries"))[1]


def test_glossaries_of_version_1_open(tmp_path):
    with closing(sqlite3.connect(tmp_path / "memory-glossaries.sqlite")) as database:
        database.executescript("""
            CREATE TABLE glossaries (id TEXT PRIMARY KEY, owner TEXT, name TEXT, created TEXT);
            CREATE TABLE dictionaries (
                glossary TEXT REFERENCES glossaries ON DELETE CASCADE, source TEXT, target TEXT, count INTEGER,
                terms TEXT, PRIMARY KEY (glossary, source, target));
            INSERT INTO glossaries VALUES ('1', '', 'pets', '2026-01-01T00:00:00.000000Z');
            INSERT INTO dictionaries VALUES ('1', 'en', 'fr', 1, '{"cat": "matou"}');
            PRAGMA user_version = 1;
        """)
    with scripted(tmp_path / "memory.tmx") as server:
        assert client_of(server).get_glossary_entries("1") == {"cat": "matou"}


def test_a_document_is_fetched_once_and_only_with_its_key(server, client):
    handle = upload(client, "The *cat* sees the dog.\n", "a.md")
    assert client.translate_document_get_status(handle).billed_characters == 21
    files = list(server.service.downloads.new_path("").parent.glob("*.md"))
    for ending in "", "/result":
        path = f"/v2/document/{handle.document_id}{ending}"
        assert refused(server.post(path, data={"document_key": "0" * 64}, headers=AUTHORISED))[0] == 404
    client.translate_document_download(handle, saved := io.BytesIO())
    assert saved.getvalue() == b"Le *chat* voit le chien.\n" and len(files) == 1
    until(lambda: not any(file.exists() for file in files))
    with pytest.raises(deepl.DeepLException, match="Not found"):
        client.translate_document_download(handle)


def test_a_document_that_nobody_fetches_is_forgotten(server, client, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 0)
    handle = upload(client)
    path, key = f"/v2/document/{handle.document_id}", {"document_key": handle.document_key}
    until(lambda: server.post(path, json=key, headers=AUTHORISED).status_code == 404)


def test_documents_wait_in_the_one_queue(server, client, monkeypatch):
    monkeypatch.setattr(documents, "STATUS_SECONDS", 0)
    server.french.running.clear()
    try:
        handles = [upload(client) for _ in range(limits.DOCUMENTS_IN_HAND)]
        assert client.translate_document_get_status(handles[0]).status == deepl.DocumentStatus.Status.TRANSLATING
        path, key = f"/v2/document/{handles[0].document_id}/result", {"document_key": handles[0].document_key}
        assert refused(server.post(path, json=key, headers=AUTHORISED))[0] == 503
        one_more = server.post("/v2/document", data=EN_FR, files={"file": ("a.txt", "a")}, headers=AUTHORISED)
        assert refused(one_more)[0] == 429
        assert server.upload("a.txt", "a", api_key=KEY).status_code == 429
    finally:
        server.french.running.set()
    until(lambda: all(client.translate_document_get_status(handle).done for handle in handles))


def test_a_documents_failure_is_told_and_its_text_is_not_logged(client, capfd):
    for options, named in [
        ({"content": "no archive", "filename": "a.docx"}, "a.docx"),
        ({"target_lang": "EN-US"}, "both en"),
        ({"content": "A secret crash."}, "The server failed"),
    ]:
        assert named in client.translate_document_get_status(upload(client, **options)).error_message
    assert "secret" not in capfd.readouterr().err
    for options, named in [
        ({"filename": "a.pdf"}, "output_format=docx"),
        ({"output_format": "html"}, "output_format=txt"),
        ({"filename": "a"}, "file extension"),
    ]:
        with pytest.raises(deepl.DeepLException, match=named):
            upload(client, **options)


def test_every_route_has_the_servers_guards(server):
    router = deepl_routes(server.service, Access(KEY, True))
    routes = [(method, re.sub("{.*}", "x", route.path)) for route in router.routes for method in route.methods]
    assert len(routes) > 20
    for method, path in routes:
        for headers in {}, {"Authorization": "DeepL-Auth-Key wrong"}, AUTHORISED | {"Host": "rebound.example"}:
            assert refused(server.request(method, path, headers=headers))[0] == 403, (method, path)
