"""Multi30k, English to German, scored as the papers score it: on lower-cased Moses tokens."""

from common import RUNS, arguments, last_step, measure
from sacrebleu import corpus_bleu
from sacremoses import MosesPunctNormalizer, MosesTokenizer

import dragoman

REFERENCE_TOKENS = 12_103  # of test2016, when the protocol is followed
NORMALIZER, TOKENIZER = MosesPunctNormalizer("de"), MosesTokenizer("de")


def tokenised(text: str) -> str:
    return str(TOKENIZER.tokenize(NORMALIZER.normalize(text.lower()), escape=True, return_str=True))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--budgets", type=float, default=6.0)
    parser.add_argument("--test", action="store_true", help="score on the test part too; never tune on it")
    args, flags = parser.parse_known_args()  # Any other flag goes to `dragoman train`.
    corpus, model, seconds = args.data / "multi30k", RUNS / "protocol", round(args.budget * args.budgets)
    flags += ["--from", "en", "--to", "de", "--time", f"{seconds}s", "--out", model, "--overwrite"]
    usage = measure("train", corpus / "train", "--valid", corpus / "val", *flags)
    print(f"asked for {seconds} s, took {usage.seconds:.0f} s; {last_step(model)['epoch']} epochs")
    for part in ["val", "test_2016_flickr"][: 1 + args.test]:
        sources, references = zip(*dragoman.read_corpus(corpus / part, "en", "de"), strict=True)
        outputs = dragoman.load(model).translate(sources)
        papers = corpus_bleu([*map(tokenised, outputs)], [[*map(tokenised, references)]], tokenize="none", force=True)
        assert part == "val" or papers.ref_len == REFERENCE_TOKENS, papers.ref_len
        print(
            f"{part}: {papers.score:.1f} by the papers' protocol, {corpus_bleu(outputs, [references]).score:.1f} cased"
        )
