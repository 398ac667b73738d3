"""One HTML file that shows how a model learnt and where it fails. It needs no network."""

import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from dragoman.backends import Hardware
from dragoman.bundle import REPORT, SAMPLES, TRAINING, Bundle, damaged, read_metrics
from dragoman.evaluation.scores import score
from dragoman.files import write_bytes
from dragoman.report import charts
from dragoman.report.findings import findings, why_kept
from dragoman.report.validation import Example, Validation
from dragoman.report.verdict import Verdict
from dragoman.translator import Pipeline

HEAT_MAPS, WORST, MOMENTS = 3, 10, 8
NEARLY_RIGHT = 90  # chrF. Such a sentence is not shown among the worst, even if none is worse.


def report_path(bundle: Bundle) -> Path:
    folder = bundle.folder / TRAINING
    return (folder if folder.is_dir() else bundle.folder) / REPORT


def write_report(validation: Validation, verdict: Verdict, output: Path, device: str = "auto") -> Path:
    bundle, examples = validation.model, validation.examples
    records, noted = read_metrics(bundle.folder), bundle.folder / TRAINING / SAMPLES
    try:
        samples = json.loads(noted.read_bytes()) if noted.exists() else []
    except ValueError as error:
        raise damaged(bundle.folder, error) from error
    # Sentences of middling length that went well make the clearest maps.
    clear = sorted(examples, key=lambda example: (not 25 < len(example.source) < 60, example.repaired, -example.chrf))
    torch_translator = Pipeline(validation.backend.loaded(Hardware("torch", device, 1)))  # for three sentences
    explained = torch_translator.translate([example.source for example in clear[:HEAT_MAPS]], explain=True)
    outputs, references = [example.output for example in examples], [example.reference for example in examples]

    template = (Path(__file__).parent / "report.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True).from_string(template).render(
        name=bundle.folder.resolve().name,
        manifest=bundle.manifest,
        direction=bundle.direction,
        last=next((record for record in reversed(records) if "step" in record), None),
        scores=examples and score(outputs, references, bundle.direction.target),
        verdict=verdict,
        findings=findings(records, examples, bundle.manifest.pairs),
        figures=_figures(records, examples),
        why_kept=why_kept(records, bundle.settings),
        samples=samples[::-1][:: len(samples) // MOMENTS + 1][::-1],
        maps=[map_ for text in explained for map_ in text.explanation if map_.tokens and map_.tokens[0].attention],
        worst=[(None, it) for it in sorted(examples, key=lambda it: it.chrf)[:WORST] if it.chrf < NEARLY_RIGHT],
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )  # fmt: skip
    write_bytes(output, page.encode())
    return output


def _figures(records: list[dict[str, Any]], examples: Sequence[Example]) -> dict[str, Any]:
    figures = {"curves": charts.curves(records)} if records else {}
    return figures | ({"lengths": charts.quality_by_length(examples)} if examples else {})
