"""Confidence in the answers, and corrections that the next request uses."""

import io
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from server.harness import refusal, remembering

from dragoman.corpus import read_pairs
from dragoman.server import limits

CAT, TOMCAT = "The cat sees the dog.", "Le matou regarde le chien."


@pytest.fixture
def store(tmp_path):
    return tmp_path / "corrections.tmx"


@pytest.fixture
def learning(bundle, store):
    with remembering(bundle, store) as client:
        yield client


def suggest(api, q=CAT, s=TOMCAT, headers=None, **more):
    return api.post("/suggest", data={"q": q, "s": s, "source": "en", "target": "fr"} | more, headers=headers)


def give_back(api, name, content, headers=None, **more):
    fields = {"source": "en", "target": "fr"} | more
    return api.post("/suggest_file", files={"file": (name, content)}, data=fields, headers=headers)


def translated(api, q=CAT, **more):
    return api.translate(q, **more).json()["translatedText"]


@pytest.mark.parametrize("padding", ["", " " * 600], ids=["short", "long"])
def test_each_sentence_is_judged_when_that_is_asked_for(api, padding):
    answer = api.translate(f"📚 The cat.{padding} The Zbigniew sees 12.", confidence=True, alternatives=1).json()
    first, second = answer["sentences"]
    assert [answer["translatedText"][slice(*own["range"])] for own in (first, second)] == [
        first["text"],
        second["text"],
    ]
    assert (second["source"], second["match"]) == ("The Zbigniew sees 12.", None)
    assert answer["confidence"] == min(first["confidence"], second["confidence"])
    assert answer["alternativeDetails"][0]["sentences"][1]["text"].startswith("Oui")


def test_a_list_gets_a_confidence_for_each_text(api):
    answer = api.translate([CAT, ""], confidence=True).json()
    assert (list(map(len, answer["sentences"])), answer["confidence"][1]) == ([1, 0], 1)


def test_with_no_memory_to_write_to_suggestions_are_off(api):
    assert not api.get("/frontend/settings").json()["suggestions"]
    for answer in suggest(api), give_back(api, "a.tsv", "a\tb"):
        assert refusal(answer)[0] == 403


def test_the_next_request_uses_a_correction_and_so_does_the_next_server(learning, bundle, store):
    assert learning.get("/frontend/settings").json()["suggestions"]
    assert (
        suggest(learning, s="Un premier essai.").json() == suggest(learning, source="auto").json() == {"success": True}
    )
    (sentence,) = learning.translate(confidence=True).json()["sentences"]
    assert (sentence["text"], sentence["origin"], sentence["match"]["percentage"]) == (TOMCAT, "memory", 100)
    assert translated(learning, f"<p>{CAT}</p>", format="html") == f"<p>{TOMCAT}</p>"
    assert learning.fetch(learning.upload("a.md", f"# The bird\n\n{CAT}\n")).text == f"# Le oiseau\n\n{TOMCAT}\n"
    assert translated(learning, target="de") == "Der kater sieht der hund."
    with remembering(bundle, store) as later:
        assert translated(later) == TOMCAT


def test_a_correction_serves_for_sentences_like_it(learning):
    suggest(learning, "The cat sees 12 dogs.", "Le matou regarde 12 toutous.")
    (sentence,) = learning.translate("The cat sees 37 dogs.", confidence=True).json()["sentences"]
    assert (sentence["text"], sentence["match"]["kind"]) == ("Le matou regarde 37 toutous.", "adapted")


def test_a_correction_is_kept_line_by_line_and_sentence_by_sentence(learning):
    suggest(learning, f"{CAT} The bird sings.\r\n\r\nThe end", f"{TOMCAT} Le merle siffle.\r\nFin")
    assert translated(learning, ["The bird sings.", "The end", CAT]) == ["Le merle siffle.", "Fin", TOMCAT]


def test_a_pair_with_no_direct_model_takes_corrections_too(learning):
    asked = {"q": "le chat voit le chien.", "source": "fr", "target": "de"}
    assert translated(learning, **asked) == "der kater sieht der hund."
    suggest(learning, s="The Katze sieht den Hund.", **asked)
    assert translated(learning, **asked) == "The Katze sieht den Hund."


def test_many_clients_may_correct_at_once(learning, store):
    pairs = [(f"Cat {letter}", f"Matou {letter}") for letter in "abcdefgh"]
    with ThreadPoolExecutor(8) as pool:
        assert all(answer.ok for answer in pool.map(lambda pair: suggest(learning, *pair), pairs))
    assert sorted(read_pairs([store], "en", "fr")) == pairs


def test_a_mistake_is_named_and_nothing_is_stored(learning, store, monkeypatch):
    before = store.read_bytes()
    monkeypatch.setattr(limits, "TEXT_FILE_BYTES", 100)
    answers = {
        "missing s parameter": suggest(learning, s=""),
        "needs both a source and a translation": suggest(learning, s=" "),
        "20,000 characters": suggest(learning, s="a" * 20_001),
        "exceeds text limit": suggest(learning, s="a" * 200_001),
        "q has 2 lines and s has 1": suggest(learning, q="The cat.\nThe dog."),
        "xx is not supported": suggest(learning, target="xx"),
        "are both French": suggest(learning, source="fr"),
        "is not clear": suggest(learning, q="¿Dónde estás?", source="auto"),
        "give its code as source": give_back(learning, "a.tsv", "a\tb", source="auto"),
        "a.zip is no review sheet": give_back(learning, "a.zip", "PK"),
        "a.xlsx": give_back(learning, "a.xlsx", "The cat."),
        "over the limit": give_back(learning, "a.tsv", "a\tb\n" * 50),
        "b.tsv": give_back(learning, "b.tsv", "en\tde\nThe cat.\tDie Katze.\n"),
    }
    for cause, answer in answers.items():
        status, message = refusal(answer)
        assert (status in (400, 413), cause in message, "dragoman-" in message) == (True, True, False), message
    assert store.read_bytes() == before


def test_another_site_or_a_client_with_no_key_cannot_write(learning, bundle, store):
    def attempts(api, **more):
        return [suggest(api, **more).status_code, give_back(api, "a.tsv", f"en\tfr\n{CAT}\tNon.\n", **more).status_code]

    before = store.read_bytes()
    for headers in {"Origin": "https://example.org"}, {"Origin": "null"}, {"Host": "example.org"}:
        assert attempts(learning, headers=headers) == [403, 403]
    with remembering(bundle, store, key="k") as locked:
        assert (attempts(locked), attempts(locked, api_key="no")) == ([400, 400], [403, 403])
        assert store.read_bytes() == before
        assert attempts(locked, api_key="k") == [200, 200]


def test_a_document_is_reviewed_in_a_sheet_and_comes_back_corrected(learning):
    document = f"# The bird\n\n{CAT} The *bird* sees the cat.\n"
    review = learning.upload("Notes.md", document, review="true").json()["review"]
    fetched = learning.get(review["url"].removeprefix(learning.url))
    assert (review["sentences"], fetched.headers["content-disposition"]) == (
        3,
        'attachment; filename="Notes.fr.review.xlsx"',
    )
    book, corrected = openpyxl.load_workbook(io.BytesIO(fetched.content)), io.BytesIO()
    next(row for row in book.active.rows if row[0].value == CAT)[1].value = TOMCAT
    book.save(corrected)
    assert give_back(learning, "Notes.fr.review (1).XLSX", corrected.getvalue()).json() == {
        "success": True,
        "saved": 1,
        "warnings": ["skipped 2: a draft that nobody has changed or approved"],
    }
    again = learning.fetch(learning.upload("Notes.md", document)).text
    assert again == f"# Le oiseau\n\n{TOMCAT} Le *oiseau* voit le chat.\n"


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_sheet_and_its_document_are_known_by_what_they_hold(learning):
    def identify(name, content):
        return learning.post("/identify_file", files={"file": (name, content)}).json()

    reviews = [
        learning.upload(name, text, review="true").json()["review"]
        for name, text in [("a.md", CAT), ("a.txt", CAT + "\n")]
    ]
    for review in reviews:
        sheet = learning.get(review["url"].removeprefix(learning.url)).content
        assert identify("x.xlsx", sheet) == {
            "isSheet": True,
            "source": "en",
            "target": "fr",
            "document": review["document"],
        }
    assert reviews[0]["document"] != reviews[1]["document"]
    assert identify("a.review.xlsx", workbook(["en", "fr"])) == identify("a.xlsx", b"PK") == {"isSheet": False}


def test_a_table_that_names_no_languages_is_not_saved(learning, store):
    before, staff = store.read_bytes(), workbook(["Name", "Remark"], ["Ana", "Often late"])
    assert refusal(give_back(learning, "staff.review.2026.xlsx", staff))[0] == 400
    assert store.read_bytes() == before


@pytest.mark.parametrize("placeholder", ["%s", "{name}", "%(count)d", "{{ user }}", "%1"])
def test_a_correction_that_drops_a_placeholder_is_refused(learning, placeholder):
    status, message = refusal(suggest(learning, f"The cat sees {placeholder} now.", "Le matou regarde."))
    assert (status, "drops or repeats" in message) == (400, True)
    assert suggest(learning, f"The cat sees {placeholder} now.", f"Le matou regarde {placeholder}.").ok


def test_corrections_are_listed_searched_and_taken_back(learning):
    def ask(path, **more):
        return learning.post(path, data={"source": "en", "target": "fr"} | more)

    for pair in (CAT, "Un essai."), (CAT, TOMCAT), ("The bird.", "Le héron."):
        suggest(learning, *pair)
    assert sorted(it["s"] for it in ask("/corrections").json()["corrections"]) == ["Le héron.", TOMCAT]
    assert [it["q"] for it in ask("/corrections", q="HERON bird").json()["corrections"]] == ["The bird."]
    assert ask("/remove_correction", q=CAT).json() == {"success": True}
    assert (translated(learning), ask("/corrections").json()["found"]) == ("Le chat voit le chien.", 1)
    assert refusal(ask("/remove_correction", q=CAT))[0] == 404


def test_pasted_prose_is_joined_and_wrapped_again_with_its_ranges(api):
    text = "> The cat sees the dog and the bird sees the\n> cat. The dog sees the bird.\n\nThe cat\nThe dog"
    answer = api.translate(text, confidence=True, alignments=True).json()
    written = answer["translatedText"]
    assert [line[:2] for line in written.splitlines()] == ["> ", "> ", "", "Le", "Le"]
    assert "sees the cat." in answer["sentences"][0]["source"]
    assert written[slice(*answer["sentences"][1]["range"])] == "Le chien voit le oiseau."
    links = [(text[slice(*link["source"])], written[slice(*link["target"])]) for link in answer["alignments"]]
    assert {link for link in links if link[0] in ("cat", "dog")} == {("cat", "chat"), ("dog", "chien")}
