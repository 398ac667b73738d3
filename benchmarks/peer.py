"""Trains and runs eole 0.6.4 on Multi30k. It needs an environment of its own: pip install eole==0.6.4 aiohttp.

Run as a script, this gives each try at tuning it one budget, and keeps the scores for race.py.
"""

import json
import re
import shutil
import subprocess
import time
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import sentencepiece
from common import RUNS, arguments
from sacrebleu import corpus_bleu

PROBE_STEPS = 50


class Try(NamedTuple):
    width: int = 128
    pieces: int = 8000
    batch: int = 1024
    rate: float = 0.004
    dropout: float = 0.0
    warmup: float = 0.1  # of the steps


TRIES = {
    "like ours": Try(),
    "fewer pieces": Try(pieces=3000, batch=768, rate=0.003),
    "narrower": Try(width=96, pieces=4000, batch=768, rate=0.006, warmup=0.15),
}


class Eole:
    def __init__(self, program: Path, data: Path, name: str) -> None:
        self.program, self.corpus, self.choices = program, data / "multi30k", TRIES[name]
        self.folder = RUNS / "eole" / name.replace(" ", "-")

    def train(self, seconds: float) -> float:
        """eole has no time limit, so a short probe, which is not counted, finds the steps. Gives the time it took."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        for language in ("en", "de"):
            (self.folder / f"train.{language}").write_text("\n".join(read(self.corpus / "train", language)) + "\n")
        began = time.monotonic()
        self._learn_vocabulary()
        preparing = time.monotonic() - began
        probe, log = self._run("train", "-config", self._configure(PROBE_STEPS))
        reports = [datetime.fromisoformat(stamp) for stamp in re.findall(r"\[(.+?) INFO\] Step", log)]
        step = (reports[-1] - reports[0]).total_seconds() / (PROBE_STEPS - 10)
        self.steps = PROBE_STEPS + round((seconds - preparing - probe) / step)
        shutil.rmtree(self.folder / "model")
        return preparing + self._run("train", "-config", self._configure(self.steps))[0]

    def translate(self, sources: list[str], *flags: object) -> tuple[list[str], float]:
        """The translations, and the seconds of the whole command."""
        source, output = self.folder / "input.txt", self.folder / "output.txt"
        source.write_text("\n".join(sources) + "\n")
        files = ["-model_path", self.folder / "model", "-src", source, "-output", output]
        seconds, _ = self._run("predict", *files, "-beam_size", 5, "-compute_dtype", "fp32", *flags)
        return output.read_text().splitlines(), seconds

    def bleu(self, part: str) -> float:
        outputs, _ = self.translate(read(self.corpus / part, "en"))
        return corpus_bleu(outputs, [read(self.corpus / part, "de")]).score

    def _learn_vocabulary(self) -> None:
        texts = f"{self.folder}/train.en,{self.folder}/train.de"
        sentencepiece.SentencePieceTrainer.train(
            input=texts,
            model_prefix=self.folder / "pieces",
            model_type="bpe",
            vocab_size=self.choices.pieces,
            character_coverage=1.0,
            minloglevel=2,
        )
        pieces = [line.split("\t")[0] for line in (self.folder / "pieces.vocab").read_text().splitlines()[3:]]
        (self.folder / "vocabulary").write_text("".join(f"{piece}\t1\n" for piece in pieces))

    def _configure(self, steps: int) -> Path:
        width, _, batch, rate, dropout, warmup = self.choices
        pieces = str(self.folder / "pieces.model")
        config: dict[str, Any] = {
            "seed": 1,
            "report_every": 10,
            "src_vocab": str(self.folder / "vocabulary"),
            "share_vocab": True,
            "data": {"corpus": {"path_src": f"{self.folder}/train.en", "path_tgt": f"{self.folder}/train.de"}},
            "transforms": ["sentencepiece"],
            "transforms_configs": {"sentencepiece": {"src_subword_model": pieces, "tgt_subword_model": pieces}},
            "model": {
                "architecture": "transformer",
                "hidden_size": width,
                "heads": width // 32,
                "transformer_ff": 2 * width,
                "mlp_activation_fn": "gated-silu",
                "rope_config": {"rotary_theta": 9999},  # With the default, eole cannot load what it has saved.
                "encoder": {"layers": 3},
                "decoder": {"layers": 2},
                "embeddings": {"word_vec_size": width, "position_encoding_type": "Rotary"},
                "share_embeddings": True,
                "share_decoder_embeddings": True,
            },
            "training": {
                "model_path": str(self.folder / "model"),
                "train_steps": steps,
                "save_checkpoint_steps": steps,
                "compute_dtype": "fp32",
                "use_amp": False,
                "self_attn_backend": "pytorch",
                "num_workers": 0,
                "bucket_size": 29_000,
                "batch_type": "tokens",
                "batch_size": batch,
                "normalization": "tokens",
                "optim": "adamw",
                "adam_beta2": 0.98,
                "weight_decay": 0.1,
                "learning_rate": rate,
                "decay_method": "cosine",
                "warmup_steps": round(warmup * steps),
                "max_grad_norm": 1,
                "param_init_method": "xavier_uniform",
                "dropout": [dropout],
                "attention_dropout": [0.0],
                "label_smoothing": 0.1,
                "log_attention_entropy": False,
            },
        }
        (self.folder / "config.yaml").write_text(json.dumps(config, indent=2))  # JSON is YAML too.
        return self.folder / "config.yaml"

    def _run(self, *words: object) -> tuple[float, str]:
        began = time.monotonic()
        done = subprocess.run([self.program, *map(str, words)], capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        return time.monotonic() - began, done.stderr


def read(prefix: Path, language: str) -> list[str]:
    import dragoman

    return [pair[language == "de"] for pair in dragoman.read_corpus(prefix, "en", "de")]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--eole", type=Path, required=True, help="its program")
    parser.add_argument("tries", nargs="*", default=TRIES)
    args = parser.parse_args()
    for name in args.tries:
        eole = Eole(args.eole, args.data, name)
        result = {"seconds": eole.train(args.budget), "steps": eole.steps, "valid": eole.bleu("val")}
        (eole.folder / "result.json").write_text(json.dumps(result))
        print(name, result, flush=True)
