"""The lines that end a run, and the report on a phone."""

import json
import shutil
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import lxml.html
import pytest
from playwright.sync_api import sync_playwright
from support import TOY_PAIRS, cli, metrics, tiny_flags, weights, write_pairs

from dragoman.bundle import Bundle, read_metrics
from dragoman.config import Settings
from dragoman.evaluation.scores import estimate_scores, score, sentence_chrf
from dragoman.report import write_report
from dragoman.report.findings import why_kept
from dragoman.report.validation import Example, Validation, validate
from dragoman.report.verdict import as_lines, judge

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PAIRS = TOY_PAIRS[:60]
HALF_RIGHT = [target if n % 2 else "Non." for n, (_, target) in enumerate(PAIRS)]


@pytest.fixture
def verdict(toy):
    def verdict(outputs, records=(), pairs=None, is_learnt=False):
        rows = zip(PAIRS, outputs, strict=False)
        examples = [Example(*pair, output, sentence_chrf(output, pair[1]), False) for pair, output in rows]
        validation = Validation(SimpleNamespace(bundle=Bundle.open(toy)), examples, pairs or len(examples), is_learnt)
        return "\n".join(as_lines(judge(validation, records)))

    return verdict


def test_the_interval_narrows_with_more_sentences():
    references = [target for _, target in PAIRS]
    few, many = (estimate_scores(HALF_RIGHT * n, references * n, "fr")[0] for n in (1, 4))
    assert few.score == pytest.approx(score(HALF_RIGHT, references, "fr").chrf)
    assert few.margin / many.margin == pytest.approx(2, rel=0.25)


def test_a_model_that_gets_one_word_right_has_an_interval_too():
    chrf, bleu = estimate_scores(["Un x y z", *["x"] * 11], ["Un chat dort ici"] * 12, "fr")
    assert all(0 < own.score < 5 and 0 < own.margin < 5 for own in (chrf, bleu))


def test_a_model_that_gets_nothing_right_scores_zero_with_no_margin():
    assert estimate_scores(["x", ""] * 6, ["Un chat dort ici"] * 12, "fr") == ((0, 0), (0, 0))


def test_it_gives_scores_their_meaning_three_examples_and_advice(verdict):
    said = verdict(HALF_RIGHT)
    assert said.count("±") == 2
    assert said.count("  reference ") == 3
    assert "on 60 validation sentences" in said
    assert "many have errors" in said
    assert "Most likely to help: more pairs" in said


def test_fluent_output_that_ignores_the_source_is_called_that(verdict):
    assert "of no use" in verdict([target for _, target in TOY_PAIRS[100:160]])


def test_it_claims_nothing_of_a_handful_or_of_learnt_pairs(verdict):
    assert "too few validation pairs (4)" in (few := verdict(HALF_RIGHT[:4]))
    assert "The time allowed only 4" in verdict(HALF_RIGHT[:4], pairs=500)
    assert "pairs that it has learnt" in (learnt := verdict(HALF_RIGHT, is_learnt=True))
    assert "±" not in few + learnt
    assert "\x1b" not in verdict(["\x1b[2J"])


def test_the_advice_follows_the_curves(verdict):
    falling = [{"step": n, "epoch": n, "valid_loss": 5 - n} for n in (1, 2)]
    assert "help: a longer --time" in verdict(HALF_RIGHT, falling)
    half = {"half_pairs": 1900, "half_chrf": 40, "gain_margin": 1}
    assert "should bring about 3.0 ± 1.0 more" in verdict(HALF_RIGHT, [half | {"gain_over_half": 3}])
    assert "no clear gain" in (flat := verdict(HALF_RIGHT, [half | {"gain_over_half": -0.5}]))
    assert "help: better pairs" in flat


def test_a_run_ends_calibrated_with_a_verdict_and_can_measure_its_learning_curve_later(tmp_path):
    corpus, model = write_pairs(tmp_path / "pairs.tsv", TOY_PAIRS[:300]), tmp_path / "model"
    words = (
        "train",
        corpus,
        "--from",
        "en",
        "--to",
        "fr",
        "--out",
        model,
        "--steps",
        4,
        *tiny_flags(max_output=6, beam=1),
    )
    assert "Most likely to help" in cli(*words).err
    assert json.loads((model / "calibration.json").read_bytes())["directions"]["en fr"]["pairs"] >= 10
    before = weights(model)
    assert "On half of the pairs" in cli(*words, "--resume", "--learning-curve").err
    assert "On half of the pairs" in (model / "training" / "report.html").read_text(encoding="utf-8")
    assert 110 < metrics(model)[-1]["half_pairs"] < 175
    assert weights(model) == before
    assert not (model / "training" / "half").exists()


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
def test_the_report_on_a_phone(toy, tmp_path):
    real = validate(Bundle.open(toy), until=0)
    long = "Donaudampfschifffahrtsgesellschaft"
    examples = [
        own._replace(source=f"{long} " * (10 + n), reference=long) for n in range(99) for own in real.examples[:1]
    ]
    validation = Validation(real.backend, examples + real.examples[:3], 102, False)
    path = write_report(validation, judge(validation, read_metrics(toy)), tmp_path / "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True, offline=True)
        page.goto(path.as_uri())

        def edges(selector):
            return page.locator(selector).evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")

        labels = edges("#lengths .xtick text")
        is_apart = len(labels) == 5 and all(left["right"] < right["left"] for left, right in pairwise(labels))
        cells = edges("section:has(h2:text('worst')) td[dir]")
        is_in_sight = all(cell["right"] <= 360 and cell["width"] > 200 for cell in cells)

        page.locator("#curves").scroll_into_view_if_needed()
        state = "[scrollY, ...curves._fullLayout.yaxis.range]"
        (top, *shown), (chart,) = page.evaluate(state), edges("#curves")
        touch = page.context.new_cdp_session(page)
        for kind, up in [("touchStart", 0), *(("touchMove", 20 * n) for n in range(1, 7)), ("touchEnd", None)]:
            points = [] if up is None else [{"x": 180, "y": chart["top"] + 200 - up}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        scrolled, *still_shown = page.evaluate(state)
    assert (is_apart, is_in_sight, scrolled > top, still_shown) == (True, True, True, shown)


@pytest.mark.parametrize(
    ("kept", "keep_by", "said"),
    [
        ([10], "loss", "step 10, where the validation loss was lowest"),
        ([20], "accuracy", "step 20, which guessed the most validation tokens right (70.0%)"),
        ([10, 20], "loss", "the mean of the weights at steps 10, 20"),
    ],
)
def test_the_report_says_why_a_step_was_kept(kept, keep_by, said):
    steps = [{"step": 10, "valid_loss": 2, "valid_accuracy": 0.6}, {"step": 20, "valid_loss": 3, "valid_accuracy": 0.7}]
    assert said in why_kept([*steps, {"kept_steps": kept}], Settings(keep_by=keep_by))


def test_examples_have_their_labels_and_no_right_sentence_is_among_the_worst(toy, tmp_path):
    examples = [Example(*pair, pair[1], 100, False) for pair in PAIRS[:11]] + [Example(*PAIRS[11], "Non.", 3, False)]
    validation = replace(validate(Bundle.open(toy), until=0), examples=examples)
    page = lxml.html.parse(write_report(validation, judge(validation, []), tmp_path / "report.html"))
    assert page.xpath("//th[@colspan]/text()") == ["One of the better", "A typical one", "One of the worse"]
    assert page.xpath("//section[contains(h2, 'worst')]//td[@data-label='Model']/text()") == ["Non."]
