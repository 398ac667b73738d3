"""How often a model of Tatoeba, or the starter, writes the register that is asked for, and what learning that costs."""

import re
from collections import Counter
from pathlib import Path

from common import RUNS, arguments, measure
from sacrebleu import corpus_chrf

import dragoman
from dragoman.checks.formality import registers
from dragoman.languages import pair_of

REGISTERS = "formal", "informal"
MARKED = re.compile(r"\[F\](.*?)\[/F\]")


def has_marked_phrase(output: str, reference: str) -> bool:
    """CoCoA-MT's own test: the output has one of the phrases that show the reference's register."""
    plain = output.replace("’", "'")
    return any(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", plain) for phrase in MARKED.findall(reference))


def report(model: Path, language: str, rows: list[list[str]], flags: bool) -> None:
    """Each row has a source, and a formal and an informal reference."""
    translator, languages = dragoman.load(model), pair_of("en", language)
    sources, unasked = [row[0] for row in rows], None
    for column, wanted in enumerate(REGISTERS, 1):
        if flags:
            outputs = translator.translate(sources, formality=wanted)
        else:
            outputs = unasked = unasked or translator.translate(sources)
        marked = [(output, row) for output, row in zip(outputs, rows, strict=True) if MARKED.search(row[column])]
        by_phrases = Counter(
            (has_marked_phrase(output, row[column]), has_marked_phrase(output, row[3 - column]))
            for output, row in marked
        )
        by_forms = Counter(tuple(registers(row[0], output, languages)) for output, row in marked)
        right, wrong, both = by_phrases[True, False], by_phrases[False, True], by_phrases[True, True]
        chrf = corpus_chrf(outputs, [[MARKED.sub(r"\1", row[column]) for row in rows]]).score
        print(
            f"{model.name}, {wanted}{'' if flags else ' but not asked for'}: chrF {chrf:.1f}. "
            f"Of {len(marked)} sentences, by the marked phrases {right} right, {wrong} wrong, {both} with both "
            f"({right / (right + wrong):.1%}); "
            f"by the forms of address {by_forms[(wanted,)]} right, {by_forms[()]} with none",
            flush=True,
        )


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("language", choices=["fr", "de"])
    parser.add_argument("--steps", type=int, default=2200, help="as many as one budget gives; 0 scores the last run")
    parser.add_argument("--starter", action="store_true", help="score that, and train nothing")
    args = parser.parse_args()
    tatoeba, lines = args.data / f"tatoeba-en-{args.language}", args.data / "formality" / f"en-{args.language}.tsv"
    rows = [line.split("\t") for line in lines.read_text(encoding="utf-8").splitlines()]
    if args.starter:
        report(Path(f"en-{args.language}"), args.language, rows, flags=True)
    for tags in () if args.starter else (True, False):
        model = RUNS / f"formality-{args.language}-{'tags' if tags else 'plain'}"
        if args.steps:
            corpus = (
                tatoeba / "train.tsv.gz",
                "--valid",
                tatoeba / "valid.tsv.gz",
                "--from",
                "en",
                "--to",
                args.language,
            )
            settings = "--steps", args.steps, "--set", f"formality_tags={str(tags).lower()}"
            measure("train", *corpus, *settings, "--out", model, "--overwrite")
        report(model, args.language, rows, flags=tags)
        scores = dragoman.evaluate(model, tatoeba / "test.tsv.gz")
        print(f"{model.name} on Tatoeba's test part, with no flag: chrF {scores.chrf:.1f}, BLEU {scores.bleu:.1f}")
