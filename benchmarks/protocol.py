"""Multi30k, English to German, scored as the papers score it: on lower-cased Moses tokens.

Each ARM is a list such as dropout=0,width=96, or "auto". With arms, each is trained on a core of its own, for the whole
time and with its own seed, and they are scored alone and as an ensemble. Without, one model is trained on all cores.
"""

from pathlib import Path

from arms import settings_of, train_all
from common import RUNS, arguments, last_step, measure
from sacrebleu import corpus_bleu
from sacremoses import MosesPunctNormalizer, MosesTokenizer

import dragoman

REFERENCE_TOKENS = 12_103  # of test2016, when the protocol is followed
NORMALIZER, TOKENIZER = MosesPunctNormalizer("de"), MosesTokenizer("de")


def tokenised(text: str) -> str:
    return str(TOKENIZER.tokenize(NORMALIZER.normalize(text.lower()), escape=True, return_str=True))


def report(models: list[Path], part: Path) -> None:
    sources, references = zip(*dragoman.read_corpus(part, "en", "de"), strict=True)
    outputs = dragoman.load(models).translate(sources)
    papers = corpus_bleu([*map(tokenised, outputs)], [[*map(tokenised, references)]], tokenize="none", force=True)
    assert part.name == "val" or papers.ref_len == REFERENCE_TOKENS, papers.ref_len
    names, cased = " + ".join(model.name for model in models), corpus_bleu(outputs, [references]).score
    print(f"{names}, {part.name}: {papers.score:.1f} by the papers' protocol, {cased:.1f} cased", flush=True)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("arms", metavar="ARM", nargs="*")
    parser.add_argument("--budgets", type=float, default=12.0)
    parser.add_argument("--test", action="store_true", help="score on the test part too; never tune on it")
    args = parser.parse_args()
    corpus, time = args.data / "multi30k", f"{round(args.budget * args.budgets)}s"
    models = [RUNS / "protocol" / f"{time}-{seed}-{arm}" for seed, arm in enumerate(args.arms or ["all-cores"], 1)]
    if args.arms:
        shared = {"corpus": corpus / "train", "valid": corpus / "val", "source_lang": "en", "target_lang": "de"}
        own = ({"settings": settings_of(arm), "seed": seed, "time": time} for seed, arm in enumerate(args.arms, 1))
        train_all({model: shared | arm for model, arm in zip(models, own, strict=True)})
    else:
        flags = "--from", "en", "--to", "de", "--time", time, "--out", models[0], "--overwrite"
        measure("train", corpus / "train", "--valid", corpus / "val", *flags)
    for model in models:
        print("{name}: {epoch:.0f} epochs in {seconds:.0f} s".format(name=model.name, **last_step(model)))
    for part in ["val", "test_2016_flickr"][: 1 + args.test]:
        for group in [[model] for model in models] + [models] * (len(models) > 1):
            report(group, corpus / part)
