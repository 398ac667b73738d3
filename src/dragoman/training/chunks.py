"""Translates many sentences with a time limit, and stores each finished chunk, so that no work is done twice."""

import json
import time
from itertools import count
from pathlib import Path

from dragoman.backends import Hardware
from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.bundle import Bundle
from dragoman.engines import open_engine
from dragoman.files import write_bytes
from dragoman.training.request import Teacher
from dragoman.training.stages import Context
from dragoman.translator import Pipeline

CHUNK_SECONDS = 5
SECONDS_A_LARGE_CHUNK = 20  # A published model is slow to fill its batches with sentences of one length.


def translate_in_chunks(
    model: Teacher, texts: list[str], beam: int, seconds: float, stem: Path, context: Context
) -> list[tuple[str, str]]:
    """Each text with its translation, unless that is in doubt. The chunks are stored beside `stem`, by its name."""
    if isinstance(model, Bundle):
        engine = open_engine([model], None, str(context.group.device), context.hardware.threads)
        translator, is_large = Pipeline(Seq2SeqBackend([model], engine, is_thorough=False)), model.settings.is_published
        beam = min(beam, model.settings.beam)
    else:  # llama.cpp may lack the GPU that torch has, and so chooses its own device.
        translator, is_large = Pipeline(model.loaded(Hardware(threads=context.hardware.threads))), True
    outputs: list[str | None] = []
    spent = 0.0
    size, chunk_seconds = (8, SECONDS_A_LARGE_CHUNK) if is_large else (64, CHUNK_SECONDS)
    with context.display.bar():
        for number in count():
            if len(outputs) == len(texts) or spent >= seconds:
                break
            if not (path := stem.with_name(f"chunk-{stem.name}-{number}.json")).exists():
                began = time.perf_counter()  # On Windows, monotonic() is too coarse to be divided by.
                done = translator.translate(texts[len(outputs) : len(outputs) + size], beam)
                sound = [None if translation.warnings else translation.text for translation in done]
                write_bytes(path, json.dumps({"outputs": sound, "seconds": time.perf_counter() - began}).encode())
            chunk = json.loads(path.read_bytes())
            outputs += chunk["outputs"]
            spent += chunk["seconds"]
            size = 16 + int(max(0, min(chunk_seconds, seconds - spent)) * len(outputs) / spent)
            progress = max(len(outputs) / len(texts), spent / seconds)
            context.display.show(min(progress, 1), f"{len(outputs):,} sentences translated")
    return [(text, output) for text, output in zip(texts, outputs, strict=False) if output]


def seconds_spent(folder: Path) -> float:
    """On the chunks there, by this command and by earlier ones."""
    return sum(json.loads(path.read_bytes())["seconds"] for path in folder.glob("chunk-*.json"))
