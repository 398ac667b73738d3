"""What the tests share."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import dragoman
from dragoman.cli import main
from dragoman.config import SSRU_LAYOUT

ROOT = Path(__file__).parent.parent
TOY = ROOT / "examples" / "en-fr.tsv"
TOY_PAIRS = [tuple(line.split("\t")) for line in TOY.read_text(encoding="utf-8").splitlines()]

TINY = {"width": 16, "encoder_layers": 1, "decoder_layers": 1, "batch_tokens": 128, "validations": 2}
RECURRENT = {"architecture": "recurrent"}
SSRU = SSRU_LAYOUT | {"tokenizer": "unigram", "width": 64, "feed_forward": 64}


def write_pairs(path, pairs):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), encoding="utf-8")
    return path


def train_tiny(out, steps=4, pairs=None, languages=("en", "fr"), options=None, **settings):
    corpus = write_pairs(out.with_name(f"{out.name}.tsv"), pairs or TOY_PAIRS[:200])
    with patch("dragoman.report.HEAT_MAPS", 0):  # They would take a third of the time.
        return dragoman.train(
            corpus, *languages, out, steps=steps, settings=TINY | settings, quiet=True, **options or {}
        )


def tiny_flags(**settings):
    return [flag for key, value in (TINY | settings).items() for flag in ("--set", f"{key}={value}")]


def metrics(model):
    return [json.loads(line) for line in (model / "metrics.jsonl").read_text().splitlines()]


def weights(model):
    return (model / "weights.safetensors").read_bytes()


class Result(NamedTuple):
    status: int
    out: str
    err: str


def cli(*arguments):
    """Runs the command line in this process."""
    out, err = io.TextIOWrapper(io.BytesIO(), write_through=True), io.StringIO()
    with patch.object(sys, "argv", ["dragoman", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stopped:
            return Result(stopped.code, out.buffer.getvalue().decode(), err.getvalue())
    raise AssertionError("the command line always exits")


def command(*arguments):
    """For running the command line in another process."""
    return [sys.executable, "-m", "dragoman", *map(str, arguments)]
