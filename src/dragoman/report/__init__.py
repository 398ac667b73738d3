"""One HTML file that shows how a model learnt and where it fails. It needs no network."""

import json
import math
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from dragoman.bundle import REPORT, SAMPLES, TRAINING, Bundle, damaged, read_metrics
from dragoman.engines import open_engine
from dragoman.evaluation.sampling import translate_sample
from dragoman.evaluation.scores import score, sentence_chrf
from dragoman.files import check_output, write_bytes
from dragoman.report import charts
from dragoman.report.findings import Example, findings
from dragoman.translator import TextPipeline

SENTENCES_AT_ONCE = 20
HEAT_MAPS, WORST, MOMENTS = 3, 10, 8


def write_report(
    bundle: Bundle,
    output: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    until: float = math.inf,
) -> Path:
    """It translates as many validation sentences as it can `until` that moment of `time.monotonic()`."""
    folder = bundle.folder / TRAINING
    output = output or (folder if folder.is_dir() else bundle.folder) / REPORT
    check_output(output, bundle.files())
    records, noted = read_metrics(bundle.folder), folder / SAMPLES
    try:
        samples = json.loads(noted.read_bytes()) if noted.exists() else []
        valid = bundle.valid_pairs()
    except ValueError as error:
        raise damaged(bundle.folder, error) from error
    translator = TextPipeline([bundle], open_engine([bundle], None, device, threads))
    at_once = SENTENCES_AT_ONCE // (4 if bundle.settings.is_published else 1)
    examples = [
        Example(source, reference, output, sentence_chrf(output, reference), bool(output.warnings or output.repairs))
        for source, reference, output in translate_sample(translator, valid, at_once, until)
    ]
    # Sentences of middling length that went well make the clearest maps.
    clear = sorted(examples, key=lambda example: (not 25 < len(example.source) < 60, example.repaired, -example.chrf))
    torch_translator = TextPipeline([bundle], open_engine([bundle], "torch", device, 1))  # for three sentences
    explained = torch_translator.translate([example.source for example in clear[:HEAT_MAPS]], explain=True)
    outputs, references = [example.output for example in examples], [example.reference for example in examples]

    template = (Path(__file__).parent / "report.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True).from_string(template).render(
        name=bundle.folder.resolve().name,
        manifest=bundle.manifest,
        direction=bundle.direction,
        last=next((record for record in reversed(records) if "step" in record), None),
        scores=examples and score(outputs, references, bundle.direction.target),
        findings=findings(records, examples, bundle.manifest.pairs),
        figures=_figures(records, examples),
        samples=samples[::-1][:: len(samples) // MOMENTS + 1][::-1],
        maps=[map_ for text in explained for map_ in text.explanation if map_.tokens and map_.tokens[0].attention],
        worst=sorted(examples, key=lambda example: example.chrf)[:WORST],
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
    )  # fmt: skip
    write_bytes(output, page.encode())
    return output


def _figures(records: list[dict[str, Any]], examples: Sequence[Example]) -> dict[str, Any]:
    figures = {"curves": charts.curves(records)} if records else {}
    return figures | ({"lengths": charts.quality_by_length(examples)} if examples else {})
