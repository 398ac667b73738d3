"""Finding matches, and adapting them with no model."""

import pytest
from corpus.samples import tsv, write
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Indel
from scripted import replayed
from support import TOY_PAIRS

from dragoman.languages import pair_of
from dragoman.memory import Memory, corpora
from dragoman.memory.adaptation import adapt
from dragoman.memory.index import index_words

LANGUAGES = "en", "fr"
TOY = Memory(TOY_PAIRS[:1000])


def test_the_first_memory_wins_then_the_context_then_the_newest(tmp_path):
    head = "en", "fr", "context", "date"
    rows = [("Open", "old", "", "2020-01-01"), ("Open", "new", "", "2021-01-01"), ("Open", "state", "status", "")]
    files = {
        "a.tsv": tsv([head, *rows, ("Close", "tab", "tab", "")]),
        "b.tsv": tsv([head, ("Close", "door", "door", "")]),
    }
    write(tmp_path, files)
    memory = Memory.read([tmp_path / "a.tsv", tmp_path / "b.tsv", {"Open": "last"}], LANGUAGES)
    assert [memory.exact(" Open", context).target for context in ("", "status", "menu")] == ["new", "state", "new"]
    assert [memory.exact("Close", context).target for context in ("", "door")] == ["tab", "door"]
    assert [unit.target for unit in memory.nearest("Open it")] == ["new"]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.sampled_from(TOY_PAIRS[:1000]), st.integers(0, 9))
def test_the_index_finds_as_near_a_match_as_comparing_with_all(pair, at):
    words = pair[0].split()
    words.insert(at % len(words), "zebra")

    def similarity(source):
        return Indel.normalized_similarity(index_words(" ".join(words)), index_words(source))

    assert similarity(TOY.nearest(" ".join(words))[0].source) == max(similarity(own) for own, _ in TOY_PAIRS[:1000])


def test_a_large_corpus_is_indexed_once_and_again_when_it_or_its_index_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(corpora, "CACHED_FROM", 1)
    path = write(tmp_path, {"a.tsv": "cat\tchat\n"})
    Memory.read([path], LANGUAGES)
    (index,) = (tmp_path / "cache").rglob("*.index")
    assert not index.stat().st_mode & 0o077
    with monkeypatch.context() as patched:
        patched.delattr(corpora, "write_index")
        assert Memory.read([path], LANGUAGES).exact("cat").target == "chat"
    index.write_bytes(index.read_bytes()[:-9])
    assert Memory.read([path], LANGUAGES).exact("cat").target == "chat"
    path.write_text("cat\tmatou\n")
    assert Memory.read([path], LANGUAGES).exact("cat").target == "matou"
    assert len(list((tmp_path / "cache").rglob("*.index"))) == 1


@pytest.mark.parametrize(
    ("text", "source", "target", "language", "expected"),
    [
        ("Move 7 of 9 files", "Move 2 of 5 files", "Sur 5 fichiers, en bouger 2", "fr", "Sur 9 fichiers, en bouger 7"),
        ("It weighs 2,500.5 kg.", "It weighs 1,200.5 kg.", "Es wiegt 1.200,5 kg.", "de", "Es wiegt 2.500,5 kg."),
        ("Copy %s to {to}", "Copy %s to %s", "Vers %2$s copier %1$s", "fr", "Vers {to} copier %s"),
        ("You are ready!", "You are ready.", "Estás listo.", "es", "¡Estás listo!"),
        ("Ready.", "Ready", "準備完了", "ja", "準備完了。"),
        ("OPEN %s NOW", "Open %s now", "Ouvrir %s maintenant", "fr", "OUVRIR %s MAINTENANT"),
        ("file not found", "File not found.", "Datei fehlt.", "de", "Datei fehlt"),
    ],
)
def test_what_can_be_copied_is_adapted(text, source, target, language, expected):
    assert replayed(text, "?", target=language, memory={source: target}) == expected


@pytest.mark.parametrize(
    ("text", "source", "target", "language"),
    [
        ("Close the file", "Open the file", "Ouvrir le fichier", "fr"),
        ("Anna Lee has left", "Tom has left", "Tom est parti", "fr"),
        ("Ready, then", "Ready then", "Alors prêt", "fr"),
        ("You are ready?", "You are ready.", "Du bist bereit.", "de"),
        ("Open the file", "OPEN THE FILE", "ÖFFNE DIE DATEI", "de"),
        ("Choose 3", "Choose 2", "2를 선택하세요", "ko"),
        ("It is not ready", "It is ready", "C'est prêt", "fr"),
        ("Restart the Printer", "Restart the Server", "Den Server neu starten", "de"),
        ("They told us", "They told US", "Ils l'ont dit aux États-Unis", "fr"),
        ("I have 3 cats", "I have 2 cats", "J'ai deux chats", "fr"),
        ("I have 5 files", "I have 2 files", "У меня 2 файла", "ru"),
        ("It must be > 5", "It must be < 5", "Il doit être inférieur à 5", "fr"),
    ],
)
def test_a_difference_that_matters_is_not_adapted(text, source, target, language):
    assert adapt(text, source, target, pair_of("en", language)) is None
