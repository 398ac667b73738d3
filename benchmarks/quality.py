"""Trains on one corpus for a share of a budget, with no other flag, and scores the model."""

from common import RUNS, arguments, evaluate, last_step, measure, output

IWSLT = "iwslt-en-de/IWSLT17.TED.{}.en-de"
# name: source, target, training, validation, test
CORPORA = {
    "multi30k": ("en", "de", "multi30k/train", "multi30k/val", "multi30k/test_2016_flickr"),
    "tatoeba": ("en", "fr", "tatoeba-en-fr/train.tsv.gz", "tatoeba-en-fr/valid.tsv.gz", "tatoeba-en-fr/test.tsv.gz"),
    "iwslt": ("en", "de", "iwslt-en-de/train", IWSLT.format("dev2010"), IWSLT.format("tst2014")),
    "en-ja": ("en", "ja", "en-ja/train", "en-ja/dev", "en-ja/test"),
}
EVERYDAY = ["I love you.", "He grew old.", "The dog ran fast.", "I learned a lot today."]

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("--budgets", type=float, default=1.0)
    parser.add_argument("--test", action="store_true", help="score on the test part too; never tune on it")
    args = parser.parse_args()
    source, target, *parts = CORPORA[args.corpus]
    train, valid, test = (args.data / part for part in parts)
    model, seconds = RUNS / args.corpus, round(args.budget * args.budgets)

    flags = ["--from", source, "--to", target, "--time", f"{seconds}s", "--out", model, "--overwrite"]
    usage, last = measure("train", train, "--valid", valid, *flags), last_step(model)
    print(f"asked for {seconds} s, took {usage.seconds:.1f} s and {usage.megabytes:.0f} MB")
    print(f"{last['step']} steps, {last['epoch']} epochs")
    print("validation", evaluate("-m", model, valid))
    if args.test:
        print("test", evaluate("-m", model, test))
    print(output("translate", "-m", model, *EVERYDAY))
