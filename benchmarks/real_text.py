"""What the guarantees on real text cost, and how often the repairs are needed, for a model that quality.py made."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from common import RUNS, arguments
from quality import CORPORA
from sacrebleu import corpus_bleu

import dragoman
from dragoman.api.loading import only_model

CASES = Path("tests/translator/real-text.jsonl")


def bare_search(translator: dragoman.Translator) -> Callable[[Sequence[str]], list[str]]:
    """Tokenise, search, detokenise: no splitting, masking, checks or repairs."""
    search = only_model(translator).search
    bundle, engine, limit = search.bundle, search.engine, search.limit

    def translate(texts: Sequence[str]) -> list[str]:
        sources = bundle.vocabulary.source.encode(texts)
        found = engine.search(sources, [limit(len(source)) for source in sources], bundle.settings.beam)
        return [bundle.vocabulary.target.decode(hypotheses[0].tokens) for hypotheses in found]

    return translate


def speeds(ways: dict[str, Callable[[Sequence[str]], Any]], texts: Sequence[str], rounds: int = 5) -> dict[str, float]:
    """Sentences a second, at the best of several rounds. The ways take turns, so that noise falls on all alike."""
    best = dict.fromkeys(ways, 0.0)
    for name, translate in [*ways.items()] * rounds:
        began = time.perf_counter()
        translate(texts)
        best[name] = max(best[name], len(texts) / (time.perf_counter() - began))
    return best


def bleu(outputs: Sequence[str], references: Sequence[str], fold: Callable[[str], str] = str) -> str:
    return f"{corpus_bleu(list(map(fold, outputs)), [list(map(fold, references))]).score:.1f}"


def holds(case: dict[str, Any], output: str) -> bool:
    return (
        all(output.count(text) == 1 for text in case.get("once", []))
        and any(text in output for text in case.get("any", [""]))
        and output == case.get("equals", output)
        and len(output.split()) <= case.get("max_words", len(output))
        and (not case.get("digits") or re.findall(r"\d", output) == re.findall(r"\d", case["text"]))
    )


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("--pair", nargs=2, type=Path, metavar=("TAUGHT", "UNTAUGHT"), help="from levers.py, to compare")
    parser.add_argument("--model", type=Path, help="another folder")
    args = parser.parse_args()
    source, target, _, valid, _ = CORPORA[args.corpus]
    sources, references = zip(*dragoman.read_corpus(args.data / valid, source, target), strict=True)
    if args.pair:
        print("taught, with the checks:", bleu(dragoman.load(args.pair[0]).translate(sources), references))
        print("untaught, bare search:", bleu(bare_search(dragoman.load(args.pair[1]))(sources), references))
        raise SystemExit

    translator = dragoman.load(args.model or RUNS / args.corpus)
    translate, bare = translator.translate, bare_search(translator)
    outputs = translate(sources)
    print("BLEU:", bleu(outputs, references), "and by the bare search", bleu(bare(sources), references))
    shouted = translate([text.upper() for text in sources])
    print(
        "without case:", bleu(outputs, references, str.casefold), "upper-cased", bleu(shouted, references, str.casefold)
    )
    print(f"repairs in {len(sources)} sentences:", dict(Counter(w for text in outputs for w in text.repairs)))
    print("sentences a second:", speeds({"whole": translate, "bare": bare}, sources))
    if target == "fr":
        for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines()):
            text = translate(case["text"])
            print("ok    " if holds(case, text) else "FAILED", repr(text), *text.warnings)
