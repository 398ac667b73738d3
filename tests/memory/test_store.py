"""`learn`, and the store of corrections."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import pytest
from corpus.samples import PAIRS, RECORDS, as_csv, jsonl, po, read, tmx, tsv, write
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cli

from dragoman.corpus.pair import tidy
from dragoman.corpus.store import Store
from dragoman.corpus.translation_unit import TranslationUnit
from dragoman.errors import DragomanError
from dragoman.memory import Memory

LANGUAGES = "en", "fr"
FLAGS = "--from", "en", "--to", "fr"
SAMPLES = sorted((Path(__file__).parent / "store-1").iterdir())
SOURCE = PAIRS[0][0]
TEXTS = st.text(st.sampled_from("ab é猫\"',;=<&\n\t"), min_size=1, max_size=8).map(tidy).filter(bool)


def learn(folder, memory, *pairs):
    return cli("learn", write(folder, {"corrected.csv": as_csv([LANGUAGES, *pairs])}), *FLAGS, "--memory", memory)


@pytest.mark.parametrize("name", ["m.tmx", "m.tsv", "m.csv", "m.jsonl", "m.db", "corrections"])
def test_a_store_of_any_name_is_a_corpus_and_its_newest_correction_is_used_at_once(tmp_path, name):
    store = Store(tmp_path / name, LANGUAGES)
    memory = Memory.read([store.path], LANGUAGES)
    assert memory.exact(SOURCE) is None
    for target in "Un", "=Deux", "Un":
        assert learn(tmp_path, store.path, (SOURCE, target)).status == 0
        assert memory.exact(SOURCE).target == target
    assert "added 0" in learn(tmp_path, store.path, (SOURCE, "Un")).err
    assert store.add([TranslationUnit(SOURCE, "Trois", "menu")]).added == 1
    assert cli("convert", store.path, *FLAGS, "-o", tmp_path / "out.tmx").status == 0
    exported = Memory.read([tmp_path / "out.tmx"], LANGUAGES)
    assert (len(exported), exported.exact(SOURCE).target, exported.exact(SOURCE, "menu").target) == (4, "Un", "Trois")


@pytest.mark.parametrize(
    "files",
    [
        {"m.tsv": tsv(PAIRS).rstrip()},
        {
            "m.csv": as_csv(
                [("Ours",), (), ("fr", "by", "en"), *((b, "Zoé", a) for a, b in PAIRS)], delimiter=";"
            ).encode("cp1252")
        },
        {"m.txt": tsv(PAIRS).encode("utf-16")},
        {"m.jsonl": jsonl({"source": a, "target": b, "n": 1} for a, b in PAIRS).rstrip()},
        {"m.tmx": tmx({**record, "de": "<ph>x</ph>"} for record in RECORDS).encode("utf-16")},
    ],
)
def test_the_users_own_corpus_loses_nothing(tmp_path, files):
    before = (path := write(tmp_path, files)).read_bytes()
    assert learn(tmp_path, path, (SOURCE, 'Ça "bout" ; vite')).status == 0
    assert sorted(read(path)) == sorted([*PAIRS, (SOURCE, 'Ça "bout" ; vite')])
    assert Memory.read([path], LANGUAGES).exact(SOURCE).target == 'Ça "bout" ; vite'
    remaining = iter(path.read_bytes())
    assert all(byte in remaining for byte in before)


@pytest.mark.parametrize(
    "files",
    [
        {"m.po": po("")},
        {"m.xlsx": ""},
        {"m.tmx.gz": ""},
        {"m.en": "a\n"},
        {"m.json": '[{"en": "a", "fr": "b"}]'},
        {"m.db": b"SQLite format 3\0" + bytes(500)},
        {"m.tsv": "en\tde\na\tb\n"},
    ],
)
def test_a_file_that_cannot_be_added_to_is_refused_and_left_alone(tmp_path, files):
    before = (path := write(tmp_path, files)).read_bytes()
    result = learn(tmp_path, path, PAIRS[0])
    assert (result.status, path.read_bytes()) == (2, before)
    assert "corrections.tmx" in result.err


@settings(max_examples=25, deadline=None, derandomize=True)
@given(TEXTS, TEXTS, TEXTS, st.sampled_from(["tmx", "tsv", "csv", "jsonl"]))
def test_any_text_comes_back(tmp_path_factory, source, target, context, suffix):
    store = Store(tmp_path_factory.mktemp("store") / f"m.{suffix}", LANGUAGES)
    store.add([TranslationUnit(source, target, context), TranslationUnit(source, "other")])
    assert Memory.read([store.path], LANGUAGES).exact(source, context).target == target


def test_writers_of_two_directions_lose_nothing(tmp_path):
    def add(number):
        Store(tmp_path / "m.tmx", ("en", ["fr", "de"][number % 2])).add([TranslationUnit(f"cat {number}", "x")])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    assert [len(read(tmp_path / "m.tmx", languages=("en", target))) for target in ("fr", "de")] == [6, 6]
    assert len(Memory.read([tmp_path / "m.tmx"], ("en", "ja"))) == 0


WRITER = """
import itertools, pathlib, sys
from dragoman.corpus.store import Store
from dragoman.corpus.translation_unit import TranslationUnit

store = Store(pathlib.Path(sys.argv[1]), ("en", "fr"))
for number in itertools.count():
    store.add([TranslationUnit(source := f"{sys.argv[2]} {number}", "x")])
    print(source, flush=True)
"""


def test_two_processes_that_are_killed_lose_nothing_that_they_had_saved(tmp_path):
    path, saved = tmp_path / "m.tmx", []
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, path, name], stdout=subprocess.PIPE, text=True)
        for name in ("cat", "dog")
    ]
    for writer in writers:
        saved += [writer.stdout.readline().strip() for _ in range(5)]
        writer.kill()
        saved += writer.communicate()[0].splitlines()
    assert Store(path, LANGUAGES).add([TranslationUnit(*PAIRS[0])]).added == 1
    assert {*saved, SOURCE} <= {source for source, _ in read(path)}


def test_an_interrupted_write_leaves_the_store_as_it_was(tmp_path):
    (store := Store(tmp_path / "m.jsonl", LANGUAGES)).add([TranslationUnit(*PAIRS[0])])
    with patch("os.fsync", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        store.add([TranslationUnit(*PAIRS[1])])
    store.add([TranslationUnit(*PAIRS[2])])
    assert read(store.path) == [PAIRS[0], PAIRS[2]]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_released_store_opens_and_a_newer_one_is_refused(tmp_path, sample):
    memory = Memory.read([sample], LANGUAGES)
    assert [memory.exact("Open", context).target for context in ("", "status")] == ["Ouvrir…", "Ouvert"]
    newer = write(
        tmp_path, {sample.name: sample.read_text("utf-8").replace("memory 1", "memory 2").replace('": 1', '": 2')}
    )
    for attempt in (lambda: read(newer)), (lambda: Store(newer, LANGUAGES)):
        with pytest.raises(DragomanError, match="newer Dragoman"):
            attempt()
