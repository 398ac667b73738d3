"""A published model in Dragoman, with all guarantees, against its bare search and `transformers`, on news.

quality: BLEU, and the repairs. speed: sentences a second. start: a one-sentence command, and the peak memory.
tune: fine-tuning on the software messages for one budget.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from common import RUNS, arguments, command, evaluate, last_step, measure
from decoding import seconds
from real_text import bare_search, bleu, speeds

import dragoman
from dragoman.languages import name_of

BEAM, BATCH = 4, 16
STRETCHES = "piece by piece", " parts"


def generate(model: str, target: str, threads: int) -> Callable[[Sequence[str]], list[str]]:
    """In batches of like length, as a careful user would."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(threads)
    tokenizer, network = AutoTokenizer.from_pretrained(model), AutoModelForSeq2SeqLM.from_pretrained(model).eval()

    def translate(texts: Sequence[str]) -> list[str]:
        order, outputs = sorted(texts, key=len), {}
        for batch in (order[start : start + BATCH] for start in range(0, len(order), BATCH)):
            asked = [f"translate English to {name_of(target)}: {text}" for text in batch]
            written = network.generate(
                **tokenizer(asked, padding=True, return_tensors="pt"), num_beams=BEAM, max_new_tokens=256
            )
            outputs |= dict(zip(batch, tokenizer.batch_decode(written, skip_special_tokens=True), strict=True))
        return [outputs[text] for text in texts]

    return translate


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("what", choices=["quality", "speed", "start", "tune"])
    parser.add_argument("--model", default="google-t5/t5-small", help="a T5 on the hub, or with --alone any MODEL")
    parser.add_argument("--alone", action="store_true", help="without transformers")
    parser.add_argument("--to", default="de")
    parser.add_argument("--test", action="store_true", help="else the validation part")
    parser.add_argument("--every", type=int, default=3, help="take every Nth sentence")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--budget", type=float, help="seconds, for tune; see docs/performance.md")
    args = parser.parse_args()
    name = args.model if args.alone else f"hf:{args.model}"
    corpus = args.data / "news" / (f"test-en-{args.to}" if args.test else "valid")
    sources, references = zip(*list(dragoman.read_corpus(corpus, "en", args.to))[:: args.every], strict=True)

    if args.what in ("quality", "speed"):
        translator = dragoman.load(name, target=args.to, threads=args.threads)
        ways = {"dragoman": translator.translate, "bare search": bare_search(translator)}
        ways |= {} if args.alone else {"transformers": generate(args.model, args.to, args.threads)}
    if args.what == "quality":
        for way, translate in ways.items():
            outputs = translate(sources)
            print(f"{way}: BLEU {bleu(outputs, references)} on {len(sources):,} sentences", flush=True)
            if way == "dragoman":
                cut = sum(any(warning.endswith(STRETCHES) for warning in output.warnings) for output in outputs)
                print(f"with a warning: {sum(bool(output.warnings) for output in outputs)}; in stretches: {cut}")
                print(dict(Counter(repair for output in outputs for repair in output.repairs)))
    elif args.what == "speed":
        print(f"{len(sources)} sentences, a second:", speeds(ways, sources, rounds=1))
    elif args.what == "start":
        flags = "translate", "-m", name, "--to", args.to
        starts = {"translate": command(*flags, "Good morning."), "import torch": [sys.executable, "-c", "import torch"]}
        print({way: round(min(seconds(words) for _ in range(5)), 2) for way, words in starts.items()})
        with tempfile.TemporaryDirectory() as folder:
            (text := Path(folder, "news.txt")).write_text("\n\n".join(sources), encoding="utf-8")
            print(measure(*flags, "-i", text, "-o", Path(folder, "out.txt"), "--threads", args.threads))
    else:
        software, out = args.data / "software", RUNS / "software"
        flags = "--from", "en", "--to", "de"
        options = "--valid", software / "valid.tsv.gz", "--base", name, "--time", args.budget, "--overwrite"
        print(measure("train", software / "train.tsv.gz", *flags, "--out", out, *options), last_step(out))
        for model in (name, out):
            print(json.dumps(evaluate("-m", model, software / f"{'test' if args.test else 'valid'}.tsv.gz", *flags)))
