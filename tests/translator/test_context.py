"""What a language model is told of a passage's place, and how a run that was stopped goes on."""

import json
import os
import re
from itertools import pairwise

import docx
import openpyxl
import pytest
from scripted import chat_server
from support import cli

import dragoman
from dragoman.cli import progress
from dragoman.content.surroundings import MOST_ANSWERS
from dragoman.files import cache_folder

LINES = [f"I see {number} cats in the garden." for number in range(20, 120)]


def french(text):
    words = {"I see": "Je vois", "cats": "chats", "in the garden": "dans le jardin", "Open": "Ouvrir", "Yes": "Oui"}
    return re.sub("|".join(words), lambda found: words[found[0]], text)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))


def translated(path, content, answer=french, **options):
    """The translated file, and the requests."""
    path.write_text(content, encoding="utf-8")
    with chat_server(answer) as server:
        dragoman.load(server.model, source="en", target="fr").translate_file(
            path, output := path.with_stem("fr"), **options
        )
    return output.read_text(encoding="utf-8"), server.seen


def test_a_passage_gets_those_before_it_and_most_prompts_open_as_the_last_did(tmp_path):
    output, seen = translated(tmp_path / "a.md", "\n\n".join(LINES), context="A diary.")
    assert output == french("\n\n".join(LINES)) and [request.text for request in seen] == LINES
    assert all(last.text in it.prompt and french(last.text) in it.turns for last, it in pairwise(seen))
    assert sum(not it.prompt.startswith(last.prompt) for last, it in pairwise(seen)) <= 2
    assert all("A diary." in request.turns[0] and len(request.prompt) < 5000 for request in seen)


def test_lines_of_a_corpus_or_of_arguments_are_independent(tmp_path):
    _, seen = translated(tmp_path / "test.en", "\n".join(LINES[:3]))
    with chat_server(french) as server:
        cli("translate", "-m", server.model, "--from", "en", "--to", "fr", *LINES[:3])
    assert [request.prompt.count("garden") for request in seen + server.seen] == [1] * 6


def test_a_subtitle_gets_its_neighbours(tmp_path):
    cues = (f"{at + 1}\n00:00:0{at},000 --> 00:00:0{at},900\n{line}\n" for at, line in enumerate(LINES[:3]))
    _, (_, middle, _) = translated(tmp_path / "a.srt", "\n".join(cues))
    assert middle.text == LINES[1] and all(part in middle.prompt for part in ("subtitle", french(LINES[0]), LINES[2]))


def test_an_apps_string_gets_its_key_and_comment_and_no_other_string(tmp_path):
    strings = {"fileMenu": "Open", "shopStatus": "Open", "@shopStatus": {"description": "not closed"}, "ok": "Yes"}
    _, seen = translated(tmp_path / "a.arb", json.dumps(strings))
    (verb,), (adjective,) = ([it.prompt for it in seen if key in it.prompt] for key in ("fileMenu", "shopStatus"))
    assert "label" in verb and "not closed" in adjective and "not closed" not in verb and "Yes" not in verb + adjective


@pytest.mark.parametrize(
    ("name", "content", "most"),
    [
        ("a.json", json.dumps({f"row{at}": "Open" for at in range(300)}), 1),
        ("a.json", json.dumps({"k" * at: "Open" for at in range(1, 300)}), MOST_ANSWERS),
        ("a.md", "Open\n\n" * 300, 2),
        ("a.md", "".join(f"{line}\n\nOpen\n\n" for line in LINES[:30]), MOST_ANSWERS),
    ],
    ids=["numbered keys", "keys", "in a row", "in many places"],
)
def test_equal_texts_take_few_requests(tmp_path, name, content, most):
    output, seen = translated(tmp_path / name, content)
    assert output == french(content) and sum(request.text == "Open" for request in seen) == most


def test_the_translation_of_the_passage_before_does_not_land_on_the_next(tmp_path):
    answers = iter([french(LINES[0]), french(LINES[0]), "Nous achetons du pain frais."])
    output, seen = translated(tmp_path / "a.md", f"{LINES[0]}\n\nWe buy some fresh bread.", lambda _: next(answers))
    assert output.endswith("\nNous achetons du pain frais.") and "garden" not in seen[-1].prompt


def test_nor_does_it_land_there_when_the_later_tries_fail(tmp_path):
    answers = iter([french(LINES[0]), french(LINES[0])])
    text = f"{LINES[0]}\n\nWe buy some fresh bread."
    assert translated(tmp_path / "a.md", text, lambda _: next(answers, "We buy some fresh bread."))[0] == french(text)


def test_an_echo_is_no_example_for_the_next_passage(tmp_path):
    _, seen = translated(tmp_path / "a.md", "\n\n".join(LINES[:2]), lambda text: french(text) if "21" in text else text)
    assert len(seen[-1].turns) == 1 and LINES[0] in seen[-1].prompt


def test_a_prompt_that_overflows_loses_its_oldest_context(tmp_path):
    (source := tmp_path / "a.md").write_text("\n\n".join(LINES[:12]))
    overflow = 400, {"error": {"message": "This model's maximum context length is 128 tokens"}}
    with chat_server(lambda text: overflow if len(server.seen[-1].prompt) > 500 else french(text)) as server:
        dragoman.load(server.model, source="en", target="fr").translate_file(source, tmp_path / "b.md")
    assert (tmp_path / "b.md").read_text() == french(source.read_text())
    assert LINES[10] in server.seen[-1].prompt and LINES[0] not in server.seen[-1].prompt


def test_a_changed_paragraph_of_a_project_gets_the_translations_that_are_kept(tmp_path):
    (source := tmp_path / "a.md").write_text("\n\n".join(LINES[:2]))
    with chat_server(french) as server:
        for lines in LINES[:2], [LINES[0], LINES[5]]:
            source.write_text("\n\n".join(lines))
            dragoman.translate_project(source, tmp_path / "{lang}.md", server.model, source="en", target="fr")
    assert len(server.seen) == 3 and french(LINES[0]) in server.seen[-1].turns


@pytest.mark.parametrize("memory", [{}, {LINES[2]: "Tant de chats !"}], ids=["long line", "after a match"])
def test_a_correction_of_some_sentences_of_a_line_is_used(tmp_path, monkeypatch, memory):
    monkeypatch.setattr("dragoman.translator.segments.LONGEST_PARAGRAPH", 2000 if memory else 60)
    (source := tmp_path / "a.md").write_text(f"Yes, I see cats. Open it. {LINES[2]} Yes, in the garden. I see it.")
    output, sheet = tmp_path / "b.md", tmp_path / "review.xlsx"
    with chat_server(french) as server:
        translator = dragoman.load(server.model, source="en", target="fr", memory=memory)
        translator.translate_file(source, output, review=sheet)
        book = openpyxl.load_workbook(sheet)
        for row in (rows := list(book.active.iter_rows(min_row=2))):
            row[1].value = f"Corrigé : {row[1].value}"
        book.save(sheet)
        translator.translate_file(source, output, review=sheet)
    assert output.read_text(encoding="utf-8").count("Corrigé") == len(rows) == 2 + len(memory)


def stored():
    return list((cache_folder() / "stopped-runs").glob("*"))


@pytest.mark.parametrize("output", ["fr.docx", "{lang}.docx"])
def test_a_stopped_run_goes_on_to_the_same_result_and_leaves_nothing_behind(tmp_path, output):
    document = docx.Document()
    for line in LINES[:8]:
        document.add_paragraph(line[:6]).add_run(line[6:]).bold = True
    document.save(tmp_path / "a.docx")
    failing = {"25"}

    def answer(text):
        return (404, {}) if any(number in text for number in failing) else french(text).replace("22", "7")

    with chat_server(answer) as server:
        words = "translate", "-m", server.model, "--from", "en", "--to", "fr", "-i", tmp_path / "a.docx", "-o"
        assert cli(*words, tmp_path / output, "--review", tmp_path / "review.xlsx").status == 2
        assert len(stored()) == 1 and (os.name == "nt" or stored()[0].stat().st_mode & 0o077 == 0)
        failing.clear()
        server.seen.clear()
        resumed = cli(*words, tmp_path / output, "--review", tmp_path / "review.xlsx")
        asked = [request.prompt for request in server.seen]
        assert (resumed.status, len(asked), stored()) == (0, 3, []) and "'22'" in resumed.err
        cli(*words, tmp_path / "whole.docx")
    assert asked == [request.prompt for request in server.seen[-3:]]
    results = (str(docx.Document(tmp_path / name).element.xml) for name in ("fr.docx", "whole.docx"))
    assert next(results) == next(results)


@pytest.mark.parametrize("change", ["formality", "glossary", "damage"])
def test_a_stopped_run_is_begun_again_if_what_it_stored_does_not_serve(tmp_path, change):
    (source := tmp_path / "a.md").write_text("\n\n".join(LINES[:3]))
    with chat_server(lambda text: (404, {}) if len(server.seen) == 3 else french(text)) as server:
        with pytest.raises(dragoman.DragomanError):
            dragoman.load(server.model, source="en", target="fr").translate_file(source, tmp_path / "b.md")
        if change == "damage":
            stored()[0].write_bytes(b"not a database" * 100)
        options = {"formality": {"formality": "formal"}, "glossary": {"glossary": {"dog": "chien"}}}.get(change, {})
        dragoman.load(server.model, source="en", target="fr", **options).translate_file(source, tmp_path / "b.md")
    assert (len(server.seen), stored()) == (6, [])


def test_a_stopped_run_asks_again_for_what_had_failed(tmp_path):
    (source := tmp_path / "a.md").write_text("\n\n".join(LINES[:2]))
    echoes = iter([LINES[0]] * 3 + [(404, {})])
    with chat_server(lambda text: next(echoes, french(text))) as server:
        translator = dragoman.load(server.model, source="en", target="fr")
        with pytest.raises(dragoman.DragomanError):
            translator.translate_file(source, tmp_path / "b.md")
        translator.translate_file(source, tmp_path / "b.md")
    assert (tmp_path / "b.md").read_text() == french(source.read_text())


def test_evaluating_a_language_model_shows_progress(tmp_path, monkeypatch):
    monkeypatch.setattr("dragoman.api.scoring.BATCH_LINES_IN_CONTEXT", 2)
    monkeypatch.setattr(progress, "FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(progress.Pace, "time_left", lambda *_: "soon")
    (corpus := tmp_path / "a.tsv").write_text("".join(f"{line}\t{french(line)}\n" for line in LINES[:4]))
    with chat_server(french) as server:
        result = cli("evaluate", corpus, "-m", server.model, "--from", "en", "--to", "fr")
    assert "a.tsv: 50%, soon" in result.err and "chrF 100.0" in result.out


def test_the_time_left_goes_by_the_pace_since_the_run_was_taken_up(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    with progress.progress_bar("a.docx", shown=False) as tell:
        for clock[0], done in (0.1, 0.5), (6, 0.51), (12, 0.52), (18, 0.53):
            tell(done)
    assert capsys.readouterr().err == "a.docx: 52%, about 5 min left\n"


def test_a_wrong_choice_of_model_is_told_by_its_cause(tmp_path):
    (weights := tmp_path / "model.ende.intgemm.alphas.bin").touch()
    assert f"give their folder, {tmp_path}" in cli("translate", "-m", weights, "Hello.").err
    assert "both English" in cli("translate", "--quality", "best", "--from", "en", "--to", "en", "Hello.").err


def test_a_model_that_reads_no_context_says_so():
    assert (
        "only a language model reads --context"
        in cli("translate", "-m", "en-fr", "--context", "A fable.", "Hello.").err
    )
