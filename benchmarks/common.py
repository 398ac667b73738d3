"""What the benchmarks share. Run each from the repository's root, on an idle machine, inside `.venv`."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

RUNS = Path("runs")
DATA = Path(os.environ.get("DRAGOMAN_DATA", "data"))


def arguments(description: str | None, budget: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of corpora; see benchmarks/README.md")
    if budget:
        parser.add_argument("--budget", type=float, required=True, help="seconds; see docs/performance.md")
    return parser


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def command(*words: object) -> list[str]:
    return [sys.executable, "-m", "dragoman", *map(str, words)]


def measure(*words: object) -> Usage:
    """Run a command as a user would. Gives its wall clock and its peak memory."""
    began = time.monotonic()
    process = subprocess.Popen(command(*words))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"dragoman {words[0]} failed")
    return Usage(time.monotonic() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def output(*words: object) -> str:
    return subprocess.run(command(*words), stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def evaluate(*words: object) -> dict[str, Any]:
    return dict(json.loads(output("evaluate", *words, "--json")))


def last_step(model: Path) -> dict[str, Any]:
    return dict(json.loads((model / "metrics.jsonl").read_text().splitlines()[-2]))
