"""What a change of settings is worth on validation data. Each ARM is a list such as dropout=0,width=96, or "auto"."""

from arms import settings_of, train_all
from common import RUNS, arguments, last_step
from quality import CORPORA

import dragoman

if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("length", help="a number of steps, or a time such as 300s")
    parser.add_argument("arms", metavar="ARM", nargs="+")
    args = parser.parse_args()
    source, target, train, valid, _ = CORPORA[args.corpus]
    shared = {"corpus": args.data / train, "valid": args.data / valid, "source_lang": source, "target_lang": target}
    shared |= {"steps": int(args.length)} if args.length.isdigit() else {"time": args.length}
    folders = {arm: RUNS / "levers" / f"{args.corpus}-{args.length}-{arm}" for arm in args.arms}
    train_all({out: shared | {"settings": settings_of(arm)} for arm, out in folders.items()})
    for arm, model in folders.items():
        scores, last = dragoman.evaluate(model, args.data / valid), last_step(model)
        print(
            f"| {arm} | {last['step']} steps | {last['seconds']:.0f} s | {last['epoch']:.1f} epochs "
            f"| loss {last['valid_loss']:.3f} | BLEU {scores.bleu:.1f} | chrF {scores.chrf:.1f} |"
        )
