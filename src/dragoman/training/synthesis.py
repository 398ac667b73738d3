"""Pairs that a model writes: a teacher's translations of the sources, and sources made up for plain target text.

The work waits in a folder of the run's, one file for each finished chunk, so a resumed run goes on where it stopped.
"""

import json
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from dragoman.bundle import TRAINING, Bundle
from dragoman.config import Settings
from dragoman.corpus import Pair, clean, read_lines, source_key
from dragoman.corpus.cleaning import MAX_CHARACTERS
from dragoman.engines import open_engine
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, write_bytes
from dragoman.text.habits import learn_habits
from dragoman.text.sentences import Splitter
from dragoman.text.style import straighten
from dragoman.text.words import LETTERS
from dragoman.training.display import Display
from dragoman.training.request import Request
from dragoman.training.survey import Survey
from dragoman.translator import TextTranslator

WAITING = "waiting"  # inside TRAINING
PAIRS, VALID, TEXT, REVERSE = "pairs.jsonl", "valid.jsonl", "text.jsonl", "reverse"  # inside WAITING

# Shares of --time: to train the reverse model; at most, for it to translate; at most, for a teacher to.
REVERSE_SHARE, BACK_SHARE, TEACHER_SHARE = 0.3, 0.15, 0.4
BACK_BEAM, TEACHER_BEAM = 1, 2
MOST_TEXT = 30  # sentences for each real pair
CHUNK_SECONDS = 5


def read_text(request: Request, corpus: Survey, notify: Callable[[str], None]) -> list[str]:
    """The sentences of `--back-translate`, less those that would repeat a pair or give away a validation one."""
    if request.back_translate is None:
        return []
    if not corpus.held_out.any() and request.valid is None:
        raise DragomanError(
            f"{corpus.pairs} pairs are too few to train the reverse model of --back-translate; give more"
        )
    seen = {hash(source_key(target)) for _, target in chain(corpus.valid, corpus.training_pairs())}
    sentences: list[str] = []
    for line in read_lines(request.back_translate, request.reading["encoding"]):
        for start, end in Splitter(line, (), request.target_lang).sentences():
            sentence = line[start:end]
            if len(sentence) <= MAX_CHARACTERS and LETTERS.search(sentence) and hash(source_key(sentence)) not in seen:
                seen.add(hash(source_key(sentence)))
                sentences.append(sentence)
        if len(sentences) >= MOST_TEXT * corpus.pairs:
            notify(f"Only the first {len(sentences):,} sentences of {request.back_translate} are used.")
            break
    if not sentences:
        raise DragomanError(f"{request.back_translate} holds no sentence that the corpus lacks; give other text")
    source, target = learn_habits(list(corpus.training_pairs(5000)))
    words = LETTERS.findall(" ".join(sentences[:2000]).lower())
    foreign = sum(word in source.forms and word not in target.forms for word in words)
    if foreign > len(words) / 20 + sum(word in target.forms and word not in source.forms for word in words) / 3:
        raise DragomanError(
            f"{request.back_translate} holds much text in the source language, {request.source_lang}; "
            f"--back-translate takes text in {request.target_lang} alone"
        )
    return sentences


def repeats(pairs: int, made_up: int) -> int:
    """How often an epoch holds each real pair, so that the made-up ones do not drown them."""
    return max(1, round(math.sqrt(made_up / pairs)))


def lay_out(corpus: Survey, text: list[str], most_pairs: int | None, out: Path) -> None:
    folder = out / TRAINING / WAITING
    folder.mkdir()
    # They stand the other way round, as the reverse model's corpus.
    for name, pairs in ((PAIRS, corpus.training_pairs(most_pairs)), (VALID, corpus.valid)):
        _write_lines(folder / name, ({"source": target, "target": source} for source, target in pairs))
    _write_lines(folder / TEXT, text)


class Workshop:
    def __init__(self, request: Request, device: str, display: Display) -> None:
        self.device = device
        self.request, self.display, self.folder = request, display, request.out / TRAINING / WAITING

    def real_pairs(self) -> Iterator[Pair]:
        return (Pair(pair["target"], pair["source"]) for pair in _read_lines(self.folder / PAIRS))

    def reverse_request(self, settings: Settings, seconds: float | None, seed: int) -> Request:
        """A model of the real pairs, the other way round, by the automatic recipe."""
        return replace(
            self.request,
            corpora=[self.folder / PAIRS],
            valid=self.folder / VALID,
            source_lang=self.request.target_lang,
            target_lang=self.request.source_lang,
            reading={"columns": None, "encoding": "utf-8"},
            out=self.folder / REVERSE,
            choices={}
            if seconds
            else {"steps": settings.steps and max(1, settings.steps // 2), "epochs": settings.epochs},
            seconds=seconds and REVERSE_SHARE * seconds,
            started=time.monotonic(),
            seed=seed,
            samples=(),
            resume=True,
            overwrite=False,
            base=None,
            teacher=None,
            back_translate=None,
            is_helper=True,
        )

    def distilled_pairs(self, teacher: Bundle, seconds: float) -> Iterator[Pair]:
        """The teacher's translations in place of the corpus's own, as far as the time lets it get."""
        sources = list(dict.fromkeys(source for source, _ in self.real_pairs()))
        taught = dict(self._translate("teacher", teacher, sources, TEACHER_BEAM, seconds))
        self.display.say(f"The teacher translated {len(taught):,} of the {len(sources):,} sources.")
        return (Pair(source, taught.get(source, target)) for source, target in self.real_pairs())

    def back_translated_pairs(self, reverse: Bundle, seconds: float) -> list[Pair]:
        text = list(_read_lines(self.folder / TEXT))
        translated = self._translate("reverse", reverse, text, BACK_BEAM, seconds)
        pairs = list(clean((Pair(straighten(source), target) for target, source in translated), Counter()))
        self.display.say(f"Back-translation made {len(pairs):,} pairs of the {len(text):,} sentences.")
        if len(pairs) < len(text) / 2:
            slow = "the time ran out, or the reverse model is too weak and its translations needed repairs"
            self.display.say(f"warning: most of the text went unused: {slow}; a longer run would use more.")
        return pairs

    def seconds_spent(self) -> float:
        """On translating, by this command and by earlier ones."""
        return sum(json.loads(path.read_bytes())["seconds"] for path in self.folder.glob("chunk-*.json"))

    def _translate(self, job: str, model: Bundle, texts: list[str], beam: int, seconds: float) -> list[tuple[str, str]]:
        """Each text with its translation, unless that needed a repair."""
        translator = TextTranslator([model], open_engine([model], None, self.device, self.request.threads), retry=False)
        outputs: list[str | None] = []
        spent, size = 0.0, 8 if model.settings.is_published else 64
        with self.display.bar():
            for number in count():
                if len(outputs) == len(texts) or spent >= seconds:
                    break
                if not (path := self.folder / f"chunk-{job}-{number}.json").exists():
                    began = time.monotonic()
                    done = translator.translate(texts[len(outputs) : len(outputs) + size], beam)
                    sound = [None if translation.warnings else translation.text for translation in done]
                    write_bytes(path, json.dumps({"outputs": sound, "seconds": time.monotonic() - began}).encode())
                chunk = json.loads(path.read_bytes())
                outputs += chunk["outputs"]
                spent += chunk["seconds"]
                size = 16 + int(max(0, min(CHUNK_SECONDS, seconds - spent)) * len(outputs) / spent)
                progress = max(len(outputs) / len(texts), spent / seconds)
                self.display.show(min(progress, 1), f"the {job} model has translated {len(outputs):,} sentences")
        return [(text, output) for text, output in zip(texts, outputs, strict=False) if output]


def _write_lines(path: Path, values: Iterable[object]) -> None:
    values = iter(values)
    with atomic_write(path) as stream:
        while chunk := list(islice(values, 10_000)):
            stream.write("".join(f"{json.dumps(value)}\n" for value in chunk).encode())


def _read_lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        yield from map(json.loads, stream)
