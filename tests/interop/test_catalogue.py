"""Choosing a model by its languages, and `dragoman models`, against a hub of small random models."""

import json
from itertools import combinations
from unittest.mock import patch

import pytest
from interop import random_models
from support import TOY_PAIRS, cli, write_pairs

import dragoman
from dragoman.api import catalogue
from dragoman.bundle import Bundle
from dragoman.engines import open_engine
from dragoman.languages import is_known
from dragoman.server.languages import ServedLanguages
from dragoman.server.models import choose_models, open_models

T5, OPUS = "google-t5/t5-small", "Helsinki-NLP/opus-mt-"
EN_FR = "--from", "en", "--to", "fr"


@pytest.fixture
def publish(hub, tmp_path):
    def publish(name, *languages):
        (place := tmp_path / name.replace("/", "-")).mkdir()
        hub.models[name] = folder = (random_models.save_marian if languages else random_models.save_t5)(place).folder
        if languages:
            described = json.loads((folder / "tokenizer_config.json").read_bytes())
            described |= dict(zip(("source_lang", "target_lang"), languages, strict=True))
            (folder / "tokenizer_config.json").write_text(json.dumps(described))

    return publish


def first_choice(source, target):
    return [leg.offer.name.rpartition("/")[2] for leg in catalogue.routes(source, target)[0]]


def test_every_offer_is_complete():
    for offer in catalogue.offers():
        assert offer.megabytes > 0
        assert offer.licence
        assert bool(offer.bleu) == bool(offer.test_set)
        assert len(offer.sources) > 1 or all(map(is_known, offer.sources + offer.targets))


def test_no_model_is_ranked_below_one_that_is_clearly_worse_or_as_good_and_larger():
    directions = {}
    for offer in (offer for offer in catalogue.offers() if offer.comet):
        directions.setdefault((*offer.sources, *offer.targets), []).append(offer)
    for ranked in directions.values():
        for earlier, later in combinations(ranked, 2):
            assert earlier.comet > later.comet - 1.05
            assert earlier.comet > later.comet or earlier.megabytes <= later.megabytes


def test_the_starters_rows_are_those_of_their_cards():
    for offer in (offer for offer in catalogue.offers() if offer.is_starter):
        assert f"BLEU {offer.bleu}," in (catalogue.STARTER_FOLDER / offer.name / "README.md").read_text("utf-8")


def test_without_fxtranslate_the_next_model_is_taken(monkeypatch):
    monkeypatch.setattr(catalogue, "has_fxtranslate", lambda: False)
    assert first_choice("en", "de") == ["quickmt-en-de"]
    assert first_choice("en", "uk") == ["opus-mt-tc-big-en-zle"]


def test_a_large_installed_model_waits_until_no_other_can_be_had(monkeypatch):
    monkeypatch.setattr(catalogue, "is_installed", lambda name: "m2m100" in name)
    assert first_choice("en", "sw") == ["opus-mt-en-sw"]


def test_the_best_comes_first_then_a_pivot_then_a_multilingual_model(monkeypatch):
    monkeypatch.setattr(catalogue, "has_fxtranslate", lambda: True)
    assert first_choice("en", "de") == first_choice("EN-gb", "deu") == ["firefox:en-de"]
    assert first_choice("en", "no") == ["firefox:en-nb"]
    assert first_choice("tr", "en") == ["quickmt-tr-en"]
    assert first_choice("de", "uk") == ["opus-mt-tc-big-de-zle"]
    assert first_choice("ja", "de") == ["firefox:ja-en", "firefox:en-de"]
    assert first_choice("hr", "zh") == ["firefox:hbs-en", "firefox:en-zh"]
    assert first_choice("zh", "en") + first_choice("zh-TW", "en") == ["firefox:zh-en", "firefox:zh_hant-en"]
    assert first_choice("ko", "zh-TW") == ["firefox:ko-en", "firefox:en-zh_hant"]
    assert first_choice("ko", "sr-Latn") == ["firefox:ko-en", "opus-mt-tc-base-en-sh"]
    assert first_choice("sw", "ja") == ["m2m100_418M"]
    assert catalogue.routes("en", "de")[-1][0].offer.name == "en-de"


def test_a_non_commercial_model_is_never_chosen_unasked(hub):
    with pytest.raises(dragoman.DragomanError, match=r"only hf:facebook/nllb.*forbids commercial use"):
        dragoman.load(source="en", target="dyu")
    assert hub.asked == []


def test_a_download_is_announced_falls_back_and_then_needs_no_network(hub, publish):
    publish(T5)
    first = cli("translate", *EN_FR, "--json", "I see 12 cats.")
    assert json.loads(first.out)["model"] == f"hf:{T5}"
    assert f"no public model quickmt/quickmt-en-fr; trying hf:{T5}" in first.err
    assert f"Downloading {T5}: 300 MB, licence: cc-by-4.0." in first.err
    hub.asked.clear()
    second = cli("translate", *EN_FR, "--json", "I see 12 cats.")
    assert (second.out, hub.asked) == (first.out, [])
    assert f"Taking hf:{T5}, as that is installed. For better translations: dragoman models download " in second.err


def test_without_a_network_it_asks_once_and_takes_the_starter(hub):
    hub.reachable = False
    result = cli("translate", *EN_FR, "I have a cat.")
    assert ("chat" in result.out, "cannot be reached; trying en-fr" in result.err, len(hub.asked)) == (True, True, 1)
    result = cli("translate", "--from", "en", "--to", "es", "I have a cat.")
    assert (result.status, "can be had" in result.err.splitlines()[-1], len(hub.asked)) == (2, True, 2)


def test_two_steps_keep_the_terms_and_the_memory(publish):
    publish(f"{OPUS}ja-en", "ja", "en")
    publish(f"{OPUS}en-fr", "en", "fr")
    translator = dragoman.load(source="ja", target="fr", glossary={"cat": "matou"}, memory={"a dog": "un toutou"})
    assert (translator.model, translator.target_lang) == (f"hf:{OPUS}ja-en, then hf:{OPUS}en-fr", "fr")
    term, remembered = translator.translate(["We see a cat.", "a dog"], beam=1)
    assert (term.count("matou"), remembered) == (1, "un toutou")


def test_models_lists_downloads_and_removes(publish, cache):
    def installed():
        return {row["model"] for row in json.loads(cli("models", "--json").out) if row["installed"]}

    publish(T5)
    publish("Owner/opus-mt-en-xx", "en", "xx")
    assert installed() == {*catalogue.STARTERS}
    assert cli("models", "download", "t5-small", "hf:Owner/opus-mt-en-xx").status == 0
    assert installed() == {*catalogue.STARTERS, f"hf:{T5}", "hf:Owner/opus-mt-en-xx"}
    (row,) = (line.split() for line in cli("models", *EN_FR).out.splitlines() if "default" in line)
    assert row[:5] == [f"hf:{T5}", "en", "fr", "242", "apache-2.0"]
    assert cli("models", "remove", f"hf:{T5}", "Owner/opus-mt-en-xx").status == 0
    assert installed() == {*catalogue.STARTERS}
    assert not any(path.is_dir() for path in (cache / "models").iterdir())
    for mistake in (["remove", "t5-small"], ["remove", "en-fr"], ["remove"], ["download"], ["remove", "hf:../.."]):
        assert cli("models", *mistake).status == 2


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        ([], "give both --from and --to"),
        (["--to", "de"], "give both --from and --to"),
        (["--from", "English", "--to", "de"], "give en"),
        (["--from", "de", "--to", "deu"], "two languages"),
        (["--from", "en", "--to", "elvish"], "train one"),
        (["--from", "en-US", "--to", "en-GB"], "no model from English (United States) to English (United Kingdom)"),
        (["--from", "zu", "--to", "zh-Hant"], "nllb-200-distilled-600M translates Zulu to Chinese (Traditional)"),
        (["--from", "zu", "--to", "sr-Latn"], "no model from Zulu to Serbian (Latin)"),
        (["-m", "en-fr", "--to", "fr-Cyrl"], "does not write French (Cyrillic)"),
        (["-m", "en-fr", "--to", "de"], "it offers en to fr"),
    ],
)
def test_a_mistake_gets_one_line_and_no_download(hub, flags, cure):
    result = cli("translate", *flags, "Hello.")
    assert (result.status, result.err.count("\n"), cure in result.err, hub.asked) == (2, 1, True, [])


def test_evaluate_and_train_take_the_best_model_too(publish, tmp_path):
    publish(T5)
    corpus = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:8])
    scores = json.loads(cli("evaluate", corpus, *EN_FR, "--beam", 1, "--json", "--compare", f"hf:{T5}").out)
    assert (scores["model"], scores["bleu"]) == (f"hf:{T5}", scores["comparison"]["bleu"])
    assert f"Built on {T5}" in cli("train", corpus, *EN_FR, "--base", "auto", "--steps", 1, "--out", tmp_path / "m").err


def test_a_base_may_be_taught_another_script(tmp_path):
    base, corpus = random_models.save_m2m100(tmp_path).folder, write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:8])
    with pytest.raises(dragoman.DragomanError, match=r"does not write Serbian \(Latin\)"):
        dragoman.load(base, source="ko", target="sr-Latn")
    dragoman.train(corpus, "af", "sr-Latn", tmp_path / "m", steps=1, base=base, quiet=True)
    assert Bundle.open(tmp_path / "m").direction == ("af", "sr-Latn", "__af__", "__sr__")


def test_the_server_offers_every_direction_on_one_copy_of_the_weights(publish, hub, tmp_path):
    def served(*names, source=None, target=None):
        chosen = choose_models(names, source, target)
        pairs = ServedLanguages(open_models(chosen, [], [], "cpu", 1, print)).pairs
        return {"-".join(codes): pair.pipeline.backend for codes, pair in pairs.items()}

    assert (list(served()), hub.asked) == ([*catalogue.STARTERS, "fr-de", "de-fr"], [])
    publish(T5)
    publish(f"{OPUS}en-es", "en", "es")
    with patch("dragoman.server.models.open_engine", wraps=open_engine) as opening:
        german, french = (backend.search.engine for backend in served(f"hf:{T5}").values())
    assert opening.call_count == 1
    assert german.score([[5, 6]], [[7]]) != french.score([[5, 6]], [[7]])
    assert [model.name for model in served(f"hf:{T5}", "en-fr").values()] == ["en-fr", f"hf:{T5}"]
    assert list(served(source="en", target="es")) == ["en-es"]
    assert {pair: model.name for pair, model in served().items()} == {
        "en-fr": f"hf:{T5}",
        "en-de": f"hf:{T5}",
        "en-es": f"hf:{OPUS}en-es",
        "fr-en": "fr-en",
        "de-en": "de-en",
        "fr-de": f"fr-en, then hf:{T5}",
        "de-fr": f"de-en, then hf:{T5}",
        "fr-es": f"fr-en, then hf:{OPUS}en-es",
        "de-es": f"de-en, then hf:{OPUS}en-es",
    }
    assert len(served(str(random_models.save_m2m100(tmp_path).folder))) == 100 * 99
