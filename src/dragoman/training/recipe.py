"""The automatic choices: a few smooth rules of the corpus's size, the time given and the machine's speed.

Whatever the user sets is kept, and the rest is fitted around it. The rules were fitted on Multi30k, Tatoeba, IWSLT and
small corpora, in runs of a tenth of a budget to six (`docs/performance.md` defines a budget). The gains in the comments
are in validation BLEU, from single runs; `benchmarks/levers.py` measures any change.

The model has 3+2 pre-norm layers with rotary positions, and learns by Kron or Muon. In one budget on Multi30k, Muon
gives 31.5 where untuned AdamW gives 11.6, and rotary positions add 2.1. A decoder of one layer would be faster than one
of two, but loses about 1 on IWSLT. Since the rate falls to zero, averaging weights gains nothing. `torch.compile` needs
two minutes and a compiler to make a step a quarter shorter.

Three well-known methods are left out, because each loses to varied pairs alone in the same time. On 4,000 captions, in
the time of 20 epochs, splitting subwords at random loses 0.7, a consistency loss (R-Drop) 0.8, and learning from an
average of the model's own weights 1.3. On 2,000 captions, in the time of 46 epochs, R-Drop still loses 1.0.
"""

import math
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, NamedTuple, Self

from dragoman.config import SSRU_LAYOUT, SSRU_TILE, Settings, make_settings
from dragoman.models.recurrent import CELLS
from dragoman.training.machine import Machine

BYTES_PER_TOKEN = 4.2  # of UTF-8; near enough for alphabets and for ideographs
EFFICIENCY = 0.48  # the share of a bare matrix product's speed that a whole step achieves
REFERENCE_WORK = 2e13  # operations; about seven minutes of two cores
RECURRENT_SLOWNESS = 1.3
GPU_FLOPS = 3e12  # small models cannot keep a GPU busy, whatever its peak
EMBEDDING_RATE = 2.0  # as a multiple of the layers', where a language is new to the model

LONG_SENTENCES = 17, 24  # tokens, on average: captions have the first, and talks and news more than the second
LEAST_FOR_STATISTICS = 5000  # tokens; fewer say little of which word translates which
SMALL_CORPUS = 1.5e5, 4e5  # tokens: fully so up to the first, and not at all from the second
MOST_FOR_SHARING = 1.2e6  # tokens; it has been measured on no larger corpus
VARIATIONS = "word_substitution", "concatenation", "reverse_share"

LONGEST_DEFAULT = 600  # seconds
KRON_STEPS = 300  # From so many on, it learns as much in a step as Muon does.
LEAST_DROPOUT = 0.03  # Less does not repay its time.

WORKER_TOKENS = 160  # of a batch, at least; a worker with fewer spends its time in Python
MOST_WORKERS = 16  # Each takes about 300 MB.
WORKER_SECONDS, WORKER_WORK = 12, 5e11  # A shorter run, or one of fewer operations, does not repay their start.
THREADED_WIDTH = 512  # From here on the matrices are large enough to be split among threads instead.

# Low-rank updates with Muon learn most in a short run: 56.8 on software messages in 170 s, against 55.1 with Adam and
# 52.1 for training every weight.
RANK, LOW_RANK_RATES = 32, {"kron": 0.015, "muon": 0.015, "adam": 0.005}
WHOLLY_TRAINED = 100e6  # weights; more, with their gradients and Adam's state, would not fit in 4 GB
ACTIVATIONS = 5e6  # a batch's tokens times layers times width; the backward pass keeps about 200 bytes for each


class FineTuningRate(NamedTuple):
    """A lower rate for a model that has been trained before, so that it does not forget what it knows."""

    share: float  # of the rate for a new model
    most: float
    embedding_rate: float

    @classmethod
    def of(cls, base: Settings, transfer: bool, pairs: int) -> Self:
        """A few pairs cannot replace what a high rate would wipe out of the layers, but still bring new words."""
        if transfer:
            return cls(0.7, 3 * base.learning_rate, EMBEDDING_RATE)
        share = min(0.2, max(0.1, 0.2 * math.sqrt(pairs / 10_000)))
        return cls(share, base.learning_rate, round(0.2 / share, 2))


def for_published(base: Settings, transfer: bool, choices: Mapping[str, Any]) -> dict[str, Any]:
    """A laptop gives a large model a few hundred steps, and has no room for the gradients of all its weights."""
    depth = base.encoder_layers + base.decoder_layers
    size = base.vocab_size * base.width + depth * base.width * (6 * base.width + 2 * base.feed_forward)
    # A new language needs its embeddings to learn, which low-rank updates leave alone.
    rank = choices.get("rank", None if transfer and size < WHOLLY_TRAINED else RANK)
    automatic: dict[str, Any] = {"rank": rank, "label_smoothing": 0.0, "valid_pairs": 100, "validations": 3}
    if not choices.get("batch_sentences"):
        automatic["batch_tokens"] = _round(ACTIVATIONS / (depth * base.width), 64, 192, 384)
    if rank:
        automatic |= {"optimizer": "muon", "learning_rate": LOW_RANK_RATES[choices.get("optimizer", "muon")]}
    return automatic | dict(choices)


def choose(
    choices: Mapping[str, Any],
    seconds: float | None,
    pairs: int,
    text_bytes: int,
    machine: Machine,
    share: float = 1.0,
    fine_tuning: FineTuningRate | None = None,
    variations: Collection[str] = VARIATIONS,
) -> tuple[Settings, float | None]:
    """The settings and, unless they give a number of steps or epochs, the seconds to train for.

    `share` is the part of those seconds that this model gets, when others must first write pairs for it.
    `variations` are those that the pairs allow.
    """
    tokens = _tokens(pairs, text_bytes)
    speed = share * machine.processes * (GPU_FLOPS if machine.accelerated else EFFICIENCY * machine.flops)
    chosen = {"vocab_size": vocabulary_size(pairs, text_bytes), "precision": machine.precision, **choices}
    # A large vocab_size is only a limit: a corpus has no more words than about this (Heaps's law).
    pieces = min(chosen["vocab_size"], 20 * tokens**0.5)
    cost = partial(_cost, chosen, min(pieces, 1500 + 0.2 * pieces))  # Most steps score only a shortlist.
    if not (seconds or chosen.get("steps") or chosen.get("epochs")):
        passes = 15 * min(4, max(1, SMALL_CORPUS[1] / tokens) ** 0.5)
        seconds = _round(passes * tokens * cost(chosen.get("width", 128)) / speed, 10, 20, LONGEST_DEFAULT)

    shares = machine.processes * chosen.get("accumulate", 1)
    given_batch = (chosen.get("batch_sentences") or 0) * tokens / pairs or chosen.get("batch_tokens")

    # All else follows from the work: the operations that the run will do. Only --time makes it depend on the machine.
    if seconds:
        work = seconds * speed
    else:
        seen = chosen["epochs"] * tokens if chosen.get("epochs") else chosen["steps"] * shares * (given_batch or 1024)
        work = seen * cost(chosen.get("width", 128))
    scale = work / REFERENCE_WORK
    is_ssru = chosen.get("architecture") == "ssru"
    tile = SSRU_TILE if is_ssru else 32
    unit = math.lcm(tile, 2 * chosen.get("heads", 1))
    # A narrow model sees more pairs in the time: in one budget, a width of 128 beats 256 by 2.5.
    breadth = min(scale**0.27, max(0.75, (tokens / 4e5) ** 0.25))
    width = chosen.setdefault("width", unit * math.ceil(_round(128 * breadth, tile, 64, 512) / unit))
    if seconds:
        seen = work / cost(width)
    # Only a timed run has its batch fitted to the cores, so that --steps gives one recipe on every machine.
    least = WORKER_TOKENS * min(machine.cores, MOST_WORKERS) if seconds else 0
    # A short run needs many steps, and so small batches.
    batch = _round(min(max(1024 * scale**0.3 * (4 if machine.accelerated else 1), least), tokens / 8), 64, 128, 16384)
    epochs, steps = seen / tokens, chosen.get("steps") or seen / (shares * (given_batch or batch))

    subwords = chosen.get("tokenizer") != "words"
    long, small = _ramp(tokens / pairs, *LONG_SENTENCES), 1 - _ramp(tokens, *SMALL_CORPUS)
    automatic: dict[str, Any] = {
        "batch_tokens": batch,
        "teach": subwords,
        "formality_tags": chosen.get("teach", subwords),
        "tie_embeddings": subwords,
        "heads": next(heads for heads in range(max(1, width // 32), 0, -1) if width % (2 * heads) == 0 or heads == 1),
        "feed_forward": 2 * width,
        "tokenizer": "bpe",
        "gated": True,
        "activation": "swish",
        # A corpus that is seen again and again gets learnt by heart, unless the model is hindered.
        "dropout": round(min(0.3, max(0.0, 0.07 * math.log2(epochs / 5))), 2),
        # The lower rate for long sentences gains 0.3 on IWSLT, and their higher weight decay 0.4.
        "learning_rate": round(0.014 * (1 - 0.4 * long) * (128 / width) ** 0.5 * min(1.0, 1200 / steps) ** 0.25, 5),
        "weight_decay": round(0.1 + 0.12 * long * _ramp(epochs, 2, 4), 2),
        "embedding_rate": EMBEDDING_RATE,
        "warmup_steps": _round(0.04 * steps, 5, 5, 1000),
        "validations": chosen["epochs"] if 4 <= (chosen.get("epochs") or 0) <= 50 else _round(steps**0.5 / 6, 1, 4, 30),
        "valid_pairs": _round(seen / tokens * pairs / 300, 50, 100, 2000),  # so that validating takes about 3%
        # The loss also rises when a model merely grows sure of itself, as it does after many epochs.
        "keep_by": "accuracy" if epochs > 15 else "loss",
        # A weak model finds a long sentence likeliest with its hard parts left out. On IWSLT this would cost 0.4.
        "length_penalty": round(1 + 0.5 * long * small * (not fine_tuning), 2),
    }
    if seconds and epochs < 0.5:  # Tokenising pairs that will never be seen would take the time to learn from any.
        automatic["max_pairs"] = _round(2 * epochs * pairs, 1000, 20_000, 10**9)
    # A run that may stop early, or never settles, would lack the closing steps that a shortlist needs.
    settles = chosen.get("schedule", "linear") == "linear" and not chosen.get("patience")
    if settles and not machine.accelerated and pieces > 3 * (shortlist := _round(0.7 * batch, 50, 600, 4000)):
        # It makes a large vocabulary nearly free. Closing on the whole softmax is worth 1.4.
        automatic["shortlist"] = shortlist
    if subwords and chosen.get("architecture") != "recurrent" and not fine_tuning and tokens >= LEAST_FOR_STATISTICS:
        # This gains 0.4 on IWSLT, but would cost 2 chrF on 3,000 pairs.
        automatic["word_dropout"] = round(0.1 * _ramp(epochs, 2, 4) * (1 - small), 2)
        # Attention is slow to find its way alone: guiding it gains 0.6 on IWSLT, and 1.3 chrF on 3,000 pairs.
        automatic["guided_alignment"] = 0.0 if machine.accelerated else 0.5  # A GPU would wait for the alignments.
        has_rare_words = (max(small, long) >= 0.5 or epochs < 8) and tokens <= MOST_FOR_SHARING
        if has_rare_words and chosen.get("tie_embeddings", True) and not machine.accelerated:
            # With the larger vocabulary, 1.2 on IWSLT and 0.9 chrF on 3,000 pairs.
            # On Multi30k it lowers the loss by 0.11 after two epochs, but a long run gains nothing.
            automatic["embedding_sharing"] = 1.0
        if variations and (small or not machine.accelerated):
            automatic |= _variations(epochs, automatic["dropout"])
            automatic |= {key: 0.0 for key in VARIATIONS if key not in variations}
    automatic["dropout"] *= automatic["dropout"] >= LEAST_DROPOUT
    if (automatic | chosen).get("embedding_sharing"):  # An embedding then moves with each of its parts.
        automatic["embedding_rate"] = EMBEDDING_RATE / 2
    if chosen.get("architecture") == "recurrent":
        automatic |= {"encoder_layers": 1, "decoder_layers": 1, "bidirectional": True, "clip": 1.0}
    if chosen.get("architecture", "transformer") == "transformer" and not (machine.accelerated or fine_tuning):
        # Kron must first learn its factors. On a GPU, Muon's products cost nothing.
        automatic["optimizer"] = "kron" if steps >= KRON_STEPS else "muon"
    if is_ssru:  # Browsers search greedily, and a model should be judged as it will be used.
        automatic |= {**SSRU_LAYOUT, "tokenizer": "unigram", "feed_forward": 3 * width, "beam": 1}
        # Post-norm layers need a lower rate: halving it gains 3 after 800 steps.
        automatic["learning_rate"] = round(automatic["learning_rate"] / 2, 5)
    if chosen.get("optimizer") == "adam":
        automatic["learning_rate"] = round(automatic["learning_rate"] / 3, 5)
    if fine_tuning:
        rate = min(round(fine_tuning.share * automatic["learning_rate"], 6), fine_tuning.most)
        automatic |= {"learning_rate": rate, "weight_decay": 0.0, "embedding_rate": fine_tuning.embedding_rate}
        if epochs > 1:  # It is sure of itself from the first epoch, and may be at its best early.
            automatic |= {"keep_by": "accuracy", "validations": max(6, automatic["validations"])}
    return make_settings(automatic | chosen), seconds


def _variations(epochs: float, dropout: float) -> dict[str, float]:
    """Varying the pairs teaches more than dropout does, and takes most of its place."""
    spare = _ramp(epochs, 8, 16)
    return {
        # Only the source can tell what a changed word is: 0.9 on IWSLT and 1.1 on Multi30k, over word dropout.
        "word_substitution": round(0.12 * _ramp(epochs, 2, 4) + 0.08 * spare, 2),
        # These two gain about 0.6 chrF each on 3,000 pairs.
        "concatenation": round(0.3 * spare, 2),
        "reverse_share": round(0.3 * _ramp(epochs, 16, 48), 2),
        "dropout": round(dropout * (1 - spare / 2), 2),
        "word_dropout": 0.0,
    }


def threads_for(settings: Settings, cores: int) -> int:
    """Small matrices gain little from threads, and on a busy machine their waiting for each other costs tenfold."""
    return cores if _is_large(settings) else 1


def _is_large(settings: Settings) -> bool:
    return settings.width >= THREADED_WIDTH or settings.is_published or bool(settings.rank)


def workers_for(settings: Settings, seconds: float | None, pairs: int, tokens: int, cores: int) -> int:
    """Among how many processes a CPU run splits each batch. The pairs hold so many tokens on their longer sides."""
    batch = (settings.batch_sentences or 0) * tokens / pairs or settings.batch_tokens
    seen = (settings.epochs or 0) * tokens + (settings.steps or 0) * settings.accumulate * batch
    work = seen * _cost(settings.model_dump(), 0, settings.width)
    repays = seconds >= WORKER_SECONDS if seconds else work >= WORKER_WORK
    if not repays or _is_large(settings):
        return 1
    return max(1, min(cores, MOST_WORKERS, int(batch // WORKER_TOKENS)))


def worth_showing(settings: Settings, choices: Mapping[str, Any]) -> dict[str, Any]:
    """The main choices and the user's own. The manifest holds them all."""
    main = ["architecture", "tokenizer", "vocab_size", "width", "encoder_layers", "decoder_layers"]
    main += ["heads", "feed_forward"] if settings.architecture != "recurrent" else ["cell", "attention"]
    main += ["dropout", "batch_sentences" if settings.batch_sentences else "batch_tokens", "optimizer", "learning_rate"]
    main += ["rank", "schedule", "warmup_steps", "shortlist", "precision", "max_pairs"]
    return {key: value for key in [*main, *choices] if (value := getattr(settings, key)) is not None}


def vocabulary_size(pairs: int, text_bytes: int) -> int:
    """From the corpus alone, so that any two models of one corpus can be an ensemble."""
    tokens = _tokens(pairs, text_bytes)
    varied = _ramp(tokens / pairs, *LONG_SENTENCES) * _ramp(tokens, *SMALL_CORPUS)  # Long sentences have rarer words.
    # On Multi30k, 8,000 pieces give 34.7 and 3,000 give 31.5. On IWSLT, 13,000 gain 0.6 on 8,000.
    return _round(8000 * (1 + 0.6 * varied) * (tokens / 5e5) ** 0.4, 100, 500, 16000)


def _tokens(pairs: int, text_bytes: int) -> float:
    """On one side."""
    return text_bytes / 2 / BYTES_PER_TOKEN + pairs


def _cost(chosen: Mapping[str, Any], vocabulary: float, width: int) -> float:
    """Operations to learn from one token on each side: six for each weight that they pass through."""
    if chosen.get("architecture") == "recurrent":
        encoders = chosen.get("encoder_layers", 1) * (1 + chosen.get("bidirectional", True))
        matrices = 2 * CELLS[chosen.get("cell", "gru")][1] * (encoders + chosen.get("decoder_layers", 1))
        # It takes one position at a time, so its products are small, and run at a part of a Transformer's speed.
        squares = RECURRENT_SLOWNESS * (matrices + 3 * (chosen.get("attention") != "none"))
    else:
        squares = 10 * chosen.get("encoder_layers", 3) + 14 * chosen.get("decoder_layers", 2)
    return float(6 * (squares * width**2 + vocabulary * width))


def _ramp(value: float, start: float, end: float) -> float:
    """From 0 at the start to 1 at the end."""
    return min(1.0, max(0.0, (value - start) / (end - start)))


def _round(value: float, unit: int, least: int, most: int) -> int:
    return min(most, max(least, unit * round(value / unit)))
