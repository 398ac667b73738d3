"""What is particular to OPUS-MT."""

import json

import pytest
import torch
from safetensors.torch import load_file, save_file

import dragoman
from dragoman.api.finding import open_model
from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.content import Content
from dragoman.tokenizers import UNKNOWN

TAGS = ["fra", "por", "pob", "cmn_Hans", "cmn_Hant", "nob", "nob_Hebr", "nno", "srp_Cyrl", "srp_Latn", "hbs"]


def inputs_for(text, bundle):
    """Each part of the text, as the model is given it."""
    backend, content = Seq2SeqBackend([bundle]), Content.of([text])
    places, _ = backend.cut(content)
    return [backend.search.input_for(content.slice(place)) for place in places]


def test_tied_output_weights_win_over_a_stored_head(save_marian):
    folder, *_ = save_marian()
    expected = (open_model(str(folder)).folder / "weights.safetensors").read_bytes()
    stored = load_file(folder / "model.safetensors")
    head = torch.randn_like(stored["model.shared.weight"])
    save_file({name: weight.clone() for name, weight in stored.items()} | {"lm_head.weight": head}, folder / "new")
    (folder / "new").replace(folder / "model.safetensors")
    assert (open_model(str(folder)).folder / "weights.safetensors").read_bytes() == expected


def test_a_tag_is_matched_by_its_meaning(save_marian):
    folder, *_ = save_marian(codes=[f">>{tag}<<" for tag in TAGS])
    bundle = open_model(str(folder))
    meant = {"fr": "fra", "FR-ca": "fra", "pt": "por", "pt-BR": "pob", "pt_PT": "por", "zh-TW": "cmn_Hant"}
    meant |= {"zh-CN": "cmn_Hans", "no": "nob", "nb": "nob", "nn": "nno", "sr-Latn": "srp_Latn"}
    meant |= {"zh": "cmn_Hans", "sr": "srp_Cyrl", "sr-ME": "srp_Latn", "sh": "srp_Latn", "hbs": "hbs", "pob": "pob"}
    assert {code: bundle.for_pair("en", code).direction.source_prefix[2:-2] for code in meant} == meant
    with pytest.raises(dragoman.DragomanError, match="give --to one of fr nb"):
        dragoman.load(folder)
    with pytest.raises(dragoman.DragomanError, match="does not translate to ja; it offers en to fr"):
        dragoman.load(folder, target="ja")


def test_languages_may_follow_the_name(save_marian):
    folder, *_ = save_marian(codes=[">>fra<<", ">>spa<<"])
    assert open_model(f"{folder}:nl:es").direction == ("nl", "es", ">>spa<<", "")
    assert dragoman.load(f"{folder}:en:es").target_lang == "es"


def test_a_model_of_many_sources_takes_any(save_marian):
    folder, *_ = save_marian()
    described = json.loads((folder / "tokenizer_config.json").read_bytes())
    (folder / "tokenizer_config.json").write_text(json.dumps(described | {"source_lang": "ROMANCE"}))
    assert dragoman.load(folder, source="it").source_lang == "it"
    assert dragoman.load(folder).target_lang == "fr"


def test_words_that_only_the_source_side_can_spell_are_translated(tmp_path, monkeypatch):
    from interop import random_models

    pairs = [(f"Кошка видит 猫 {source}", target) for source, target in random_models.TOY_PAIRS[:300]]
    monkeypatch.setattr(random_models, "TOY_PAIRS", pairs)
    bundle = open_model(str(random_models.save_marian(tmp_path).folder))
    (sentence,) = inputs_for("Кошка видит 猫鼬猫 и Жужу.", bundle)
    assert [slot.fill for slot in sentence.slots] == ["Жужу"]  # It lacks 鼬 too, but a rare Han character is no name.


def test_a_vocabulary_that_does_not_cover_its_pieces_is_refused(save_marian):
    folder, *_ = save_marian()
    ids = json.loads((folder / "vocab.json").read_bytes())
    (folder / "vocab.json").write_text(json.dumps({piece.replace("▁a", "▁ä"): row for piece, row in ids.items()}))
    with pytest.raises(dragoman.DragomanError, match=r"does not cover its source\.spm"):
        open_model(str(folder))


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("the cat’s bag。", "the cat's bag."),
        ("a cat – a dog", "a cat - a dog"),
        ("a cat—a dog，a hen", "a cat - a dog,a hen"),
    ],
)
def test_punctuation_that_the_vocabulary_lacks_is_normalised_and_cuts_nothing(tmp_path, monkeypatch, text, plain):
    from interop import random_models

    monkeypatch.setattr(random_models, "TOY_PAIRS", [(f"{a} - a, b's", b) for a, b in random_models.TOY_PAIRS[:300]])
    bundle = open_model(str(random_models.save_marian(tmp_path).folder))
    ours, expected = bundle.vocabulary.source.encode([text, plain])
    assert ours == expected
    assert UNKNOWN not in ours
    assert [sentence.masked for sentence in inputs_for(text, bundle)] == [text]
