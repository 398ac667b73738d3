"""Firefox's format: written, held against fxtranslate, read back, downloaded and trained on."""

import gzip
import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from interop.mozilla import STORED, release
from support import TOY_PAIRS, cli, train_tiny, write_pairs

import dragoman
from dragoman.api.finding import open_model
from dragoman.bundle import WEIGHTS, Bundle
from dragoman.config import SSRU_LAYOUT, Settings
from dragoman.engines.ssru.shortlist import Shortlist, checksum, shortlist_of
from dragoman.engines.torch_engine import TorchEngine
from dragoman.firefox_files import FirefoxFiles
from dragoman.interop.firefox import layout, writing
from dragoman.interop.firefox.container import read_items, write_items
from dragoman.interop.network import weight_shapes
from dragoman.tokenizers import Vocabulary
from dragoman.tokenizers.subwords import Subwords
from dragoman.training.data import EncodedPairs
from dragoman.training.firefox import input_limits
from dragoman.weights import read_weights, write_weights

fxtranslate = pytest.importorskip("fxtranslate")

SOURCES = ["We see a bird.", "The cat sees a dog."]
SHAPE = {"architecture": "ssru", "width": 64, "feed_forward": 64}


@pytest.fixture(scope="module")
def expected():
    return dragoman.load(STORED, engine="torch").translate(SOURCES)


def saved(files, folder, pair="enfr"):
    folder.mkdir()
    for name, data in files.named(pair).items():
        (folder / name).write_bytes(data)
    return folder


def log_probabilities(model):
    bundle, (source, target) = open_model(str(model)), TOY_PAIRS[0]
    ids = bundle.vocabulary.source.encode([source]), bundle.vocabulary.target.encode([target])
    return TorchEngine.open([bundle], "cpu", 1).score(*ids)[0]


def test_the_tiny_shape_has_the_published_number_of_parameters():
    shape = {"width": 256, "feed_forward": 1536, "encoder_layers": 6, "decoder_layers": 2}
    settings = Settings(architecture="ssru", tokenizer="unigram", **SSRU_LAYOUT, **shape)
    shapes = weight_shapes(settings, 32_000, 32_000)
    multipliers = 2 + sum(len(shapes[name]) == 2 for name in layout.layer_names(settings))
    assert sum(map(math.prod, shapes.values())) + multipliers == 16_907_062


def test_an_export_translates_alike_in_fxtranslate_and_read_back(tmp_path, expected):
    assert cli("export", "-m", STORED, "--format", "firefox", "-o", tmp_path / "out").status == 0
    names = "lex.50.50.enfr.s2t.bin", "metadata.json", "model.enfr.intgemm.alphas.bin", "README.md", "vocab.enfr.spm"
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(names)
    assert list(map(fxtranslate.Translator(*FirefoxFiles.read(tmp_path / "out")).translate, SOURCES)) == expected
    found = dragoman.load(tmp_path / "out").translate(SOURCES)
    assert found == expected
    assert [own.score for own in found] == pytest.approx([own.score for own in expected], abs=0.05)
    assert log_probabilities(tmp_path / "out") == pytest.approx(log_probabilities(STORED), abs=0.05)


def test_two_vocabularies_are_written_read_and_downloaded(tmp_path, files, mozilla, expected):
    old, folder = Bundle.open(STORED), tmp_path / "two"
    settings = old.settings.model_copy(update={"tie_embeddings": False})
    vocabulary = Vocabulary(old.vocabulary.source, Subwords(old.vocabulary.target.to_bytes()))
    two = replace(
        old, folder=folder, vocabulary=vocabulary, manifest=old.manifest.model_copy(update={"settings": settings})
    )
    folder.mkdir()
    weights = read_weights(STORED / WEIGHTS)
    write_weights(weights | {"target_embedding.weight": weights["source_embedding.weight"]}, folder / WEIGHTS)
    pairs = EncodedPairs.in_memory(
        zip(*map(old.vocabulary.source.encode, zip(*TOY_PAIRS[:20], strict=True)), strict=True)
    )
    split = writing.write(two, input_limits(two, pairs), shortlist_of(files, vocabulary))
    assert split.source_vocabulary != split.target_vocabulary
    release(mozilla, "en-fr", split)
    for engine in ("fxtranslate", "torch"):
        assert dragoman.load("firefox:en-fr", engine=engine).translate(SOURCES) == expected


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 30))), st.integers(1, 5))
def test_a_shortlist_comes_back_from_its_file(entries, first):
    data = Shortlist(np.arange(first), *np.array(list(entries), int).reshape(-1, 2).T).to_bytes(10)
    always, sources, targets = Shortlist.from_bytes(data)
    assert (list(always), set(sources), int.from_bytes(data[8:16], "little")) == (
        list(range(first)),
        set(range(10)),
        checksum(data[16:]),
    )
    found = set(zip(sources, targets, strict=True))
    assert {own for own in found if own[1] >= first} == {own for own in entries if own[1] >= first}


def test_a_folder_may_be_gzipped_lack_a_shortlist_and_not_name_its_languages(tmp_path, files, expected):
    folder = saved(files._replace(shortlist=None), tmp_path / "copy", pair="")
    for path in list(folder.iterdir()):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), 1))
        path.unlink()
    assert dragoman.load(folder, source="en", target="fr").translate(SOURCES) == expected


def test_damaged_or_foreign_files_get_one_line_and_leave_nothing(tmp_path, files, cache):
    items = read_items(files.model)
    other = items | {layout.CONFIGURATION: items[layout.CONFIGURATION].replace(b"relu", b"swish")}
    foreign = Subwords.learn(["Some other words."] * 9, "unigram", 300, []).to_bytes()
    beyond = Shortlist(np.arange(2), np.array([5]), np.array([99_999])).to_bytes(10)
    for number, (change, message) in enumerate(
        [
            ({"model": files.model[:-9000]}, "its model is cut off"),
            ({"model": b"version https://git-lfs.github.com/spec/v1"}, "no binary file of Marian's"),
            ({"model": write_items(other)}, "its transformer-ffn-activation is 'swish'"),
            ({"source_vocabulary": foreign, "target_vocabulary": foreign}, "pieces, and its model"),
            ({"source_vocabulary": b"", "target_vocabulary": b""}, "it has no vocab.*.spm"),
            ({"shortlist": files.shortlist[:-4]}, "its shortlist is cut off"),
            ({"shortlist": beyond}, "that of another vocabulary"),
        ]
    ):
        result = cli("translate", "-m", saved(files._replace(**change), tmp_path / str(number)), "Hi.")
        assert (result.status, result.err.count("\n"), message in result.err) == (2, 1, True), result.err
    assert not any(path.is_dir() for path in (cache / "models").iterdir())


def test_the_default_is_downloaded_once_and_can_be_removed(mozilla, files, hub, expected):
    release(mozilla, "en-fr", files)
    first = cli("translate", "--from", "en", "--to", "fr", "--json", SOURCES[0])
    assert json.loads(first.out).items() >= {"model": "firefox:en-fr", "text": expected[0]}.items()
    assert first.err == "Downloading firefox:en-fr: 0 MB, licence: mpl-2.0.\nUsing firefox:en-fr, licence: mpl-2.0.\n"
    mozilla.asked.clear()
    assert cli("translate", "-m", "Firefox:EN-fr", SOURCES[0]).out == f"{expected[0]}\n"
    assert (mozilla.asked, hub.asked) == ([], [])
    assert "installed, default" in cli("models", "--from", "en", "--to", "fr").out.splitlines()[1]
    assert [cli("models", "remove", "firefox:en-fr").status for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda server, files: server.cut.add("/en-fr/model.gz"), "cut off"),
        (lambda server, files: server.cut.add("/en-fr/vocab.gz"), "cut off"),
        (lambda server, files: release(server, "en-fr", files, uncompressedHash="0" * 64), "the hash"),
        (lambda server, files: server.files.update({"/en-fr/lexicalShortlist.gz": b"<html>"}), "is not that file"),
        (lambda server, files: server.files.update({"/models.json": b"<html>"}), "no registry"),
        (lambda server, files: server.files.pop("/en-fr/model.gz"), "said 404"),
    ],
)
def test_a_bad_download_leaves_nothing_and_can_be_tried_again(mozilla, files, cache, spoil, message):
    release(mozilla, "en-fr", files)
    spoil(mozilla, files)
    result = cli("models", "download", "firefox:en-fr")
    assert (result.status, message in result.err.splitlines()[-1]) == (2, True)
    assert not any(path.is_dir() for path in (cache / "models").iterdir())
    mozilla.files.clear(), mozilla.cut.clear()
    release(mozilla, "en-fr", files)
    assert cli("models", "download", "firefox:en-fr").status == 0


def test_a_name_that_mozilla_lacks_is_refused(mozilla):
    assert "has released no firefox:de-fr" in cli("translate", "-m", "firefox:de-fr", "Hi.").err
    assert "write it like firefox:de-en" in cli("translate", "-m", "firefox:../de", "Hi.").err


def test_fine_tuning_starts_from_the_export_and_keeps_its_shortlist(tmp_path, files):
    base, corpus = saved(files, tmp_path / "base"), write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:6])
    options = {"preset": "firefox", "settings": {"learning_rate": 1e-9}, "quiet": True}
    tuned = dragoman.train(corpus, "en", "fr", tmp_path / "tuned", base=base, steps=1, **options)
    assert log_probabilities(tuned) == pytest.approx(log_probabilities(base), abs=1e-3)
    vocabulary = Bundle.open(tuned).vocabulary
    before, after = (shortlist_of(own, vocabulary) for own in (files, FirefoxFiles.read(tuned / "firefox")))
    assert {*before.always, *before.targets} <= {*after.always, *after.targets}


def test_the_preset_learns_from_a_teacher_and_is_ready_to_export(tmp_path):
    options = {"preset": "firefox", "teacher": STORED.with_name("transformer")}
    model = train_tiny(tmp_path / "m", 2, TOY_PAIRS[:20], options=options, **SHAPE)
    assert Bundle.open(model).settings.beam == 1
    new, stored = (read_items(FirefoxFiles.read(own / "firefox").model) for own in (model, STORED))
    assert new.keys() == stored.keys()


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        (["--both-ways"], "holds one direction"),
        (["--set", "width=96"], "multiples of 64"),
        (["--set", "tokenizer=bpe"], "needs tokenizer=unigram"),
        (["--set", "norm=pre"], "leave out the setting norm"),
    ],
)
def test_what_no_browser_could_run_is_refused_before_training(tmp_path, flags, cure):
    corpus = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:6])
    options = "--from", "en", "--to", "fr", "--preset", "firefox", "--steps", 1, "--out", tmp_path / "m"
    result = cli("train", corpus, *options, *flags)
    assert (result.status, cure in result.err) == (2, True), result.err


def test_an_export_names_the_cure_for_another_shape_and_passes_no_damage_on(tmp_path):
    assert "--preset firefox" in cli("export", "-m", "en-fr", "--format", "web", "-o", tmp_path / "out").err
    assert "--format firefox" in cli("export", "-m", STORED, "--format", "ct2", "-o", tmp_path / "out").err
    (model,) = shutil.copytree(STORED, tmp_path / "m").glob("firefox/model*")
    model.write_bytes(model.read_bytes()[:5000])
    for command in (("export", "--format", "firefox", "-o", tmp_path / "out"), ("translate", "Hi there.")):
        result = cli(*command, "-m", tmp_path / "m")
        assert (result.status, result.err.count("\n"), "damaged" in result.err) == (2, 1, True)
    assert not (tmp_path / "out").exists()
