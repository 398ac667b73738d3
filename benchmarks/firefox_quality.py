"""Trains `--preset firefox` on Multi30k, and scores its export in each engine and as a base. It needs Node."""

import shutil

import sacrebleu
from common import RUNS, arguments, last_step, measure
from firefox_engines import by_bergamot, by_fxtranslate

import dragoman

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--budgets", type=float, default=2.0, help="0 scores the last run's model again")
    parser.add_argument("--test", action="store_true", help="score on the test part; never tune on it")
    args = parser.parse_args()
    train, valid, test = (args.data / "multi30k" / part for part in ("train", "val", "test_2016_flickr"))
    model, exported, tuned = RUNS / "firefox", RUNS / "firefox-files", RUNS / "firefox-tuned"
    corpus = train, "--valid", valid, "--from", "en", "--to", "de", "--overwrite"

    if seconds := round(args.budget * args.budgets):
        usage = measure("train", *corpus, "--preset", "firefox", "--time", f"{seconds}s", "--out", model)
        print(f"asked for {seconds} s, took {usage.seconds:.1f} s: {last_step(model)['epoch']} epochs")
    shutil.rmtree(exported, ignore_errors=True)
    measure("export", "-m", model, "--format", "firefox", "-o", exported)
    # One step at no rate to speak of leaves the weights that fine-tuning starts from.
    measure("train", *corpus, "--base", exported, "--steps", 1, "--set", "learning_rate=1e-12", "--out", tuned)

    sources, references = map(list, zip(*dragoman.read_corpus(test if args.test else valid, "en", "de"), strict=True))
    ways = {
        "the model, greedy, in torch": lambda: dragoman.load(model, engine="torch").translate(sources, beam=1),
        "the model, as `-m` runs it": lambda: dragoman.load(model).translate(sources),
        "the export in fxtranslate": lambda: by_fxtranslate(exported, sources).texts,
        "the same, with no shortlist": lambda: by_fxtranslate(exported, sources, shortlisted=False).texts,
        "the export in Bergamot": lambda: by_bergamot(exported, sources).texts,
        "the export, read back by `-m`": lambda: dragoman.load(exported).translate(sources),
        "the start of fine-tuning, in torch": lambda: dragoman.load(tuned, engine="torch").translate(sources, beam=1),
    }
    for label, translate in ways.items():
        print(f"{label:36} BLEU {sacrebleu.corpus_bleu(translate(), [references]).score:.1f}", flush=True)
