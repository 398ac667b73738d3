"""A model that has learnt the toy language, through the public API."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from support import RECURRENT, TOY_PAIRS, train_tiny, write_pairs

import dragoman
from dragoman import DragomanError, models
from dragoman.api.loading import pipeline_of
from dragoman.bundle import Bundle
from dragoman.engines.ct2_engine import Ct2Engine
from dragoman.engines.torch_engine import TorchEngine, save_weights
from dragoman.interop import ct2
from dragoman.translator import Query
from dragoman.translator.translation import links_of

SOURCES = [source for source, _ in TOY_PAIRS[:40]]


@pytest.fixture(scope="module", params=["ct2", "torch"])
def translator(request, toy):
    return dragoman.load(toy, engine=request.param, threads=1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zbigniew buys 1250 red apples.", "Zbigniew achète 1250 pommes rouges."),
        ("She sells {count} books 📚", "Elle vend {count} livres 📚"),
        ("THE CAT SEES A HOUSE.", "LE CHAT VOIT UNE MAISON."),
        ("The Cat Sees A House", "Le chat voit une maison"),
        ("the cat sees a house", "le chat voit une maison"),
        ("The cat sees a HOUSE.", "Le chat voit une MAISON."),
        ("“I buy a bag.”  We see a dog.\n", "«\u00a0J’achète un sac.\u00a0»  Nous voyons un chien.\n"),
    ],
)
def test_real_text(translator, text, expected):
    output = translator.translate(text)
    assert (output, output.warnings) == (expected, [])


def test_a_translation_does_not_depend_on_its_batch_or_thread(translator):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(translator.translate, SOURCES)) == translator.translate(SOURCES)


def test_n_best_is_distinct_and_in_order(translator):
    best = translator.translate("The dog sees a red car.", n_best=4)
    ranked = [best, *best.alternatives]
    assert len(set(ranked)) == 4
    assert [output.score for output in ranked] == sorted((output.score for output in ranked), reverse=True)
    assert pickle.loads(pickle.dumps(best)).alternatives == best.alternatives


@pytest.mark.parametrize("engine", ["ct2", "torch"])
def test_tags_follow_their_words(toy, engine, tmp_path):
    translator = dragoman.load(toy, engine=engine, threads=1)
    (tmp_path / "in.html").write_text(
        '<p>The <b>black</b> <i>cat</i> sees <a href="x">a white house</a> today.</p>'
        "<p>We buy <code>ls</code> books.</p>"
    )
    translator.translate_file(tmp_path / "in.html", tmp_path / "out.html")
    assert (tmp_path / "out.html").read_text("utf-8") == (
        '<p>Le <i>chat</i> <b>noir</b> voit <a href="x">une maison blanche</a> aujourd\'hui.</p>'
        "<p>Nous achetons <code>ls</code> livres.</p>"
    )


def test_words_that_change_places_are_linked_to_their_sources(translator):
    text = "The black cat sees a white house."
    (output,) = pipeline_of(translator).answer([Query(text, align=True)])
    linked = {(text[slice(*source)], output[slice(*target)]) for source, target in links_of(output)}
    assert {("cat", "chat"), ("house", "maison")} <= linked


def test_a_sentence_across_cues_is_translated_whole(translator, tmp_path):
    cues = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:02,000 --> 00:00:03,000\n{}\n"
    (tmp_path / "in.srt").write_text(cues.format("The black cat sees", "a white house."))
    translator.translate_file(tmp_path / "in.srt", tmp_path / "out.srt")
    assert (tmp_path / "out.srt").read_text("utf-8") == cues.format("Le chat noir voit", "une maison blanche.")


def test_the_longest_term_wins_on_word_boundaries(toy, tmp_path):
    (tmp_path / "terms.csv").write_text(
        "English;French\ncat;matou\nblack cat;panthère\nbag;\nhen house;poulailler\n", "utf-8"
    )
    translate = dragoman.load(toy, glossary=tmp_path / "terms.csv").translate
    assert "panthère" in translate("We see the black cat.")
    assert "matou" not in translate("We see the black cat and 2 bobcats.")
    assert translate(["Cat", "CAT", "bag"]) == ["Matou", "MATOU", "bag"]


def test_memory_is_used_as_it_stands(toy, tmp_path):
    memory = write_pairs(tmp_path / "memory.tsv", [("I see 2 cats.", "Deux matous !"), ("A. B.", "Entier")])
    translate = dragoman.load(toy, memory=memory).translate
    assert translate([" A. B. ", "I see 2 cats. I see 3 cats."]) == [" Entier ", "Deux matous ! Je vois 3 chats."]


def test_explain_gives_probabilities_and_sources(toy):
    (sentence,) = dragoman.load(toy).translate("We buy 12 apples.", explain=True).explanation
    assert "".join(token.token for token in sentence.tokens).replace("▁", " ").strip() == "Nous achetons 12 pommes."
    assert all(token.probability > max(chance for _, chance in token.runners_up) for token in sentence.tokens)
    assert next(token for token in sentence.tokens if "pomme" in token.token).attended[0][0] == "apples"


def test_a_model_ensembled_with_itself_gives_its_own_output(toy):
    assert dragoman.load([toy, toy]).translate(SOURCES) == dragoman.load(toy, engine="torch").translate(SOURCES)


def test_an_ensemble_needs_one_vocabulary_and_not_one_architecture(toy, untrained):
    assert dragoman.load([untrained["taught"], untrained["recurrent"]]).translate("I see a cat.")
    with pytest.raises(DragomanError, match="vocabularies differ"):
        dragoman.load([toy, untrained["taught"]])


@pytest.mark.parametrize(
    "own",
    [
        {},
        {
            "positions": "sinusoidal",
            "norm": "post",
            "final_norm": False,
            "bias": True,
            "gated": False,
            "activation": "gelu",
        },
    ],
)
def test_ctranslate2_computes_what_torch_does(own, tmp_path):
    bundle = Bundle.open(train_tiny(tmp_path / "m", 1, width=32, heads=2, decoder_layers=3, init="xavier", **own))
    network = models.build(bundle.settings, *bundle.vocabulary.sizes).eval()
    shutil.rmtree(bundle.folder / "ct2")
    save_weights(dict(network.named_parameters()), bundle.folder / "weights.safetensors")
    ct2.write_model(bundle, quantized=False)
    sources, targets = (bundle.vocabulary.source.encode(side) for side in zip(*TOY_PAIRS[:3], strict=True))
    fast, slow = Ct2Engine(bundle, 1), TorchEngine(network, torch.device("cpu"), 1.0, bundle.prompt)
    assert [own[0].tokens for own in fast.search(sources, [8] * 3, 1)] == [
        o[0].tokens for o in slow.search(sources, [8] * 3, 1)
    ]
    for first, second in zip(fast.attend(sources, targets), slow.attend(sources, targets), strict=True):
        torch.testing.assert_close(torch.tensor(first), torch.tensor(second), atol=1e-4, rtol=0)


def test_the_stored_weights_cannot_overflow_a_sum_of_two_products():
    spec, matrix = SimpleNamespace(), torch.randn(5, 40)
    ct2._quantize(spec, "projection/weight", matrix)
    assert 2 * 255 * int(abs(spec.weight.numpy()).max()) < 2**15
    assert spec.weight.numpy() / spec.weight_scale.numpy()[:, None] == pytest.approx(matrix.numpy(), abs=0.04)


def test_the_engines_agree_on_scores(toy):
    fast, slow = (dragoman.load(toy, engine=engine).translate(SOURCES) for engine in ("ct2", "torch"))
    alike = [(first.score, second.score) for first, second in zip(fast, slow, strict=True) if first == second]
    assert len(alike) >= len(SOURCES) - 2
    assert max(abs(first - second) for first, second in alike) < 0.15  # 8-bit rounding


def test_a_moved_folder_translates_without_its_training_part_and_holds_no_sentence(toy, tmp_path):
    moved = shutil.copytree(toy, tmp_path / "élan 2", ignore=shutil.ignore_patterns("training"))
    for engine in ("ct2", "torch"):
        assert dragoman.load(moved, engine=engine).translate("We see a dog.") == "Nous voyons un chien."
    contents = b"".join(path.read_bytes() for path in moved.rglob("*") if path.is_file())
    assert not any(
        text.encode() in contents for pair in [*TOY_PAIRS[:50], *Bundle.open(toy).valid_pairs()[:9]] for text in pair
    )


@pytest.mark.parametrize(
    "name", ["manifest.json", "habits.json", "subwords.model", "weights.safetensors", "ct2/model.bin"]
)
def test_a_damaged_folder_is_refused(name, toy, tmp_path):
    path = shutil.copytree(toy, tmp_path / "m", ignore=shutil.ignore_patterns("training")) / name
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DragomanError, match="damaged"):
        dragoman.load(tmp_path / "m", engine="ct2" if "ct2" in name else "torch")


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(DragomanError, match=r"format 99.*upgrade"):
        dragoman.load(tmp_path)


def test_ct2_says_what_it_cannot_run(tmp_path):
    with pytest.raises(DragomanError, match="--engine torch"):
        dragoman.load(train_tiny(tmp_path / "m", 1, **RECURRENT), engine="ct2")


def test_a_translator_is_silent(translator, capfd):
    assert translator.translate("I see 1 a 2 b 3 c 4 d 5 e 6 f 7 g 8.").warnings
    assert capfd.readouterr() == ("", "")


def test_a_glossary_of_one_column_lists_what_not_to_translate(toy, tmp_path):
    (tmp_path / "keep.txt").write_text("dog\nbag\n")
    assert "dog" in dragoman.load(toy, glossary=tmp_path / "keep.txt").translate("We see a dog.")


def test_a_line_break_before_a_capital_ends_a_sentence_and_a_footnote_is_no_identifier(toy, tmp_path):
    (tmp_path / "in.html").write_text("<p>We see a dog<br>We buy a bag<sup>1</sup></p>")
    dragoman.load(toy).translate_file(tmp_path / "in.html", tmp_path / "out.html")
    assert (tmp_path / "out.html").read_text() == "<p>Nous voyons un chien<br>Nous achetons un sac<sup>1</sup></p>"
