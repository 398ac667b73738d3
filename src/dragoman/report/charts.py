"""The report's plots, as Plotly figures. They hold numbers only: Plotly would read users' text as markup."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from dragoman.report.findings import kept_validations
from dragoman.report.validation import Example
from dragoman.text.words import WORD

TRAINING, VALIDATION, KEPT = "#7c93b3", "#c8553d", "#1f7a5c"
LENGTH_GROUPS = 5


def curves(records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    steps = [record for record in records if "step" in record]
    validations = [record for record in steps if "valid_loss" in record]

    def trace(name: str, key: str, points: Sequence[Mapping[str, Any]], **look: Any) -> dict[str, Any]:
        return {"name": name, "x": [point["step"] for point in points], "y": [point[key] for point in points], **look}

    star = {"symbol": "star", "size": 16, "color": KEPT}
    traces = [
        trace(
            "training",
            "train_loss",
            [record for record in steps if record["step"]],
            mode="lines",
            line={"color": TRAINING},
        ),
        trace("validation", "valid_loss", validations, mode="lines+markers", line={"color": VALIDATION}),
        trace("kept", "valid_loss", kept_validations(records), mode="markers", marker=star),
    ]
    return _figure(traces, "step", "loss of a token")


def quality_by_length(examples: Sequence[Example]) -> dict[str, Any]:
    """Groups of about equal size, with all sentences of one length in the same group."""
    lengths = [len(WORD.findall(example.source)) for example in examples]
    ordered = sorted(lengths)
    tops = sorted({ordered[(part * len(ordered) - 1) // LENGTH_GROUPS] for part in range(1, LENGTH_GROUPS + 1)})
    labels, scores = [], []
    for low, top in zip([ordered[0] - 1, *tops], tops, strict=False):
        group = [example.chrf for example, length in zip(examples, lengths, strict=True) if low < length <= top]
        labels.append(f"{f'{low + 1}–' * (low + 1 < top)}{top}<br>({len(group)})")
        scores.append(round(fmean(group), 1))
    bars = {"type": "bar", "x": labels, "y": scores, "text": scores, "marker": {"color": TRAINING}}
    return _figure([bars], "words in the source<br>(sentences)", "mean chrF", type="category", tickangle=0)


def _figure(traces: list[dict[str, Any]], across: str, up: str, **xaxis: Any) -> dict[str, Any]:
    layout = {
        "xaxis": {"title": {"text": across}, "automargin": True, "fixedrange": True, **xaxis},
        "yaxis": {"title": {"text": up}, "rangemode": "tozero", "fixedrange": True},
        "dragmode": False,  # A swipe scrolls the page.
        "margin": {"l": 50, "r": 10, "t": 10, "b": 50},
        "height": 320,
        "legend": {"x": 1, "xanchor": "right"},
        "font": {"family": "system-ui, sans-serif"},
    }
    return {"data": traces, "layout": layout}
