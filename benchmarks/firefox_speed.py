"""Times a model of Firefox's tiny shape in Dragoman, in other engines and beside t5-small. It needs Linux and Node.

The model must write real sentences, since loops would be repaired and so take longer, and a laptop cannot train that
shape to write them in minutes. So a smaller one is trained, and then filled up with weights that change nothing.
"""

import os
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import sacrebleu
from common import RUNS, arguments, measure
from firefox_engines import Run, by_bergamot, by_fxtranslate, by_marian
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import dragoman
from dragoman.bundle import WEIGHTS, Bundle
from dragoman.interop.network import weight_shapes
from dragoman.tokenizers import Vocabulary
from dragoman.tokenizers.subwords import Subwords
from dragoman.training.data import EncodedPairs, encode
from dragoman.training.firefox import write_firefox_files
from dragoman.weights import read_weights, write_weights

TRAINED = {
    "width": 256,
    "heads": 8,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "feed_forward": 512,
    "batch_tokens": 1024,
}
TINY, PIECES, STEPS = {"encoder_layers": 6, "feed_forward": 1536}, 32_000, 1000
T5_SHARE = 5  # It gets one sentence in so many.


def filled_up(small: Bundle, folder: Path) -> Bundle:
    """The same translator in the tiny shape. Its new pieces are never written, and its new layers add nothing."""
    proto = ModelProto.FromString(small.vocabulary.source.to_bytes())
    while len(proto.pieces) < PIECES + 2:  # The export has no padding and no start.
        proto.pieces.add(piece=f"<filler{len(proto.pieces)}>", type=ModelProto.SentencePiece.CONTROL)
    pieces, settings = Subwords(proto.SerializeToString()), small.settings.model_copy(update=TINY)
    old, new = read_weights(small.folder / WEIGHTS), {}
    for name, shape in weight_shapes(settings, PIECES + 2, PIECES + 2).items():
        new[name] = np.full(shape, 1 if name.endswith("norm.weight") else -100 * (name == "output.bias"), np.float32)
        if name in old:
            new[name][tuple(map(slice, old[name].shape))] = old[name]
    for part in ("weight", "bias"):  # A norm of a norm changes nothing, so only the last one may scale and shift.
        was, last = (f"encoder.{own['encoder_layers'] - 1}.around_feed.norm.{part}" for own in (TRAINED, TINY))
        new[was], new[last] = new[last], new[was]
    manifest = small.manifest.model_copy(update={"settings": settings})
    folder.mkdir()
    (tiny := replace(small, folder=folder, manifest=manifest, vocabulary=Vocabulary(pieces, pieces))).save()
    write_weights(new, folder / WEIGHTS)
    return tiny


def make_model(corpus: Path, exported: Path) -> None:
    small = RUNS / "firefox-256"
    if not small.exists():
        dragoman.train(corpus, "en", "de", small, preset="firefox", steps=STEPS, settings=TRAINED)
    tiny = filled_up(Bundle.open(small), RUNS / "firefox-tiny")
    pairs = encode(dragoman.read_corpus(corpus, "en", "de"), tiny.vocabulary, tiny.prompt, tiny.settings, Counter())
    write_firefox_files(tiny, EncodedPairs.in_memory(pairs))
    measure("export", "-m", tiny.folder, "--format", "firefox", "-o", exported)


def by_dragoman(model: Path | str, sentences: list[str], judged: bool = False, **options: str) -> Run:
    translator = dragoman.load(model, source="en", target="de", **options)
    translator.translate(sentences[:64], beam=2)  # Its workers now have the model, as the other engines have.
    translator.translate(sentences[:16])
    began = time.perf_counter()
    found = translator.translate(sentences)
    assert not judged or all(0 <= translation.confidence <= 1 for translation in found)
    return Run(list(map(str, found)), time.perf_counter() - began)


def by_two_processes(folder: Path, sentences: list[str]) -> Run:
    """Each has every other sentence, and the slower one counts."""
    with ProcessPoolExecutor(2) as processes:
        halves = list(processes.map(partial(by_fxtranslate, folder), [sentences[::2], sentences[1::2]]))
    return Run([halves[at % 2].texts[at // 2] for at in range(len(sentences))], max(half.seconds for half in halves))


def report(label: str, translate: Callable[[list[str]], Run], pairs: list[tuple[str, str]], cores: int) -> None:
    os.sched_setaffinity(0, range(cores))
    sources, references = map(list, zip(*pairs, strict=True))
    texts, seconds = translate(sources)
    bleu = sacrebleu.corpus_bleu(texts, [references]).score
    print(f"{label:34}{cores} core{'s' if cores > 1 else ' '} {len(texts) / seconds:7.1f} sentences/s  BLEU {bleu:.1f}")


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--model", type=Path, default=RUNS / "firefox-tiny-files", help="Firefox's files, for en-de")
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--marian", type=Path, metavar="PYTHON", help="that of an environment with pymarian")
    args = parser.parse_args()
    if not (model := args.model).exists():
        make_model(args.data / "multi30k/train", model)
    pairs = list(dragoman.read_corpus(args.data / "multi30k/test_2016_flickr", "en", "de"))[: args.sentences]
    first = dragoman.load(model, source="en", target="de").translate([source for source, _ in pairs])
    sound = [pair for pair, found in zip(pairs, first, strict=True) if not (found.repairs or found.warnings)]
    for some, which in ((sound, "that pass the checks at once"), (pairs, "in all")):
        print(f"The {len(some)} sentences {which}:")
        report("fxtranslate", partial(by_fxtranslate, model), some, 1)
        report("Dragoman", partial(by_dragoman, model), some, 1)
        report("fxtranslate, in two processes", partial(by_two_processes, model), some, 2)
        report("Dragoman", partial(by_dragoman, model), some, 2)
    report("Dragoman, with confidence", partial(by_dragoman, model, judged=True), pairs, 1)
    report("Dragoman, --engine numpy", partial(by_dragoman, model, engine="numpy"), pairs, 1)
    report("Bergamot under Node", partial(by_bergamot, model), pairs, 1)
    if args.marian:
        report("Marian", partial(by_marian, args.marian, model), pairs, 1)
    report("t5-small in Dragoman", partial(by_dragoman, "hf:google-t5/t5-small"), pairs[::T5_SHARE], 1)
