"""A model for other programs: its 8-bit weights and its vocabulary, and none of the user's sentences."""

import io
import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from dragoman.bundle import CT2, Bundle, damaged
from dragoman.engines.ct2_engine import Ct2Engine
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.languages import ARGOS_CODES, closeness, name_of

Files = dict[str, bytes]

_EXAMPLE = """\
import ctranslate2, pathlib, sentencepiece, sys

here = pathlib.Path(__file__).parent
source, target = (sentencepiece.SentencePieceProcessor(str(here / name)) for name in ("source.spm", "target.spm"))
sentences = [{opening}source.encode(sentence, out_type=str) for sentence in sys.argv[1:]]
options = dict(beam_size={beam}, num_hypotheses={beam}, length_penalty=0, return_scores=True, disable_unk=True)
for result in ctranslate2.Translator(str(here)).translate_batch(sentences, **options):
    # The best is the likeliest for its length.
    best, _ = max(zip(result.hypotheses, result.scores), key=lambda pair: pair[1] / (len(pair[0]) + 1) ** {penalty})
    print(target.decode_pieces(best).replace("▁", " ").strip())
"""


def export(bundle: Bundle, kind: str, path: Path) -> None:
    if obstacle := _obstacle(bundle):
        raise DragomanError(f"{bundle.folder} cannot be exported: {obstacle}")
    Ct2Engine(bundle, threads=1)  # Only a model that loads is passed on.
    try:
        weights = {file.name: file.read_bytes() for file in sorted((bundle.folder / CT2).iterdir())}
    except OSError as error:
        raise damaged(bundle.folder, error) from error
    FORMATS[kind](bundle, weights, path)


def _obstacle(bundle: Bundle) -> str | None:
    settings = bundle.settings
    if settings.architecture != "transformer":
        return "CTranslate2 runs only Transformers, and this model is recurrent; distil it with train --teacher"
    if settings.tokenizer == "words":
        return "the formats need SentencePiece subwords, and it has whole words; distil it with train --teacher"
    if settings.norm == "post" and settings.final_norm:
        return "CTranslate2 has no final norm after post-norm layers; train it with final_norm=false"
    if not (bundle.folder / CT2).is_dir():
        return f"it has no {CT2} folder, which is made when training ends; finish it with --resume"
    return None


def _write_ct2(bundle: Bundle, weights: Files, folder: Path) -> None:
    source, target, settings = bundle.vocabulary.source, bundle.vocabulary.target, bundle.settings
    opening = f"[{prefix!r}] + " if (prefix := getattr(source, "prefix", "")) else ""
    example = _EXAMPLE.format(opening=opening, beam=settings.beam, penalty=settings.length_penalty)
    usage = 'Install `ctranslate2` and `sentencepiece`, and run `python example.py "A sentence." "Another."`.'
    files = weights | {"source.spm": source.to_bytes(), "target.spm": target.to_bytes()}
    files |= {"example.py": example.encode(), "README.md": _read_me(bundle, usage)}
    try:
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            raise DragomanError(f"{folder} exists; give -o a new folder")
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".export-") as stage:
            (whole := Path(stage) / "model").mkdir()
            for name, data in files.items():
                write_bytes(whole / name, data)
            for path in list(whole.iterdir()) if folder.exists() else [whole]:
                shutil.move(path, folder)
    except OSError as error:
        raise DragomanError(f"cannot write {folder}: {error.strerror or error}") from None


def _write_argos(bundle: Bundle, weights: Files, path: Path) -> None:
    from dragoman.interop.splitter import build_splitter

    if getattr(bundle.vocabulary.source, "prefix", ""):
        raise DragomanError(
            "Argos cannot tell a model of several target languages which one to write; use --format ct2"
        )
    if path.suffix.lower() != ".argosmodel":
        raise DragomanError(f"Argos looks for the ending .argosmodel; give -o {path.name or 'model'}.argosmodel")
    metadata = {"package_version": "1.0", "argos_version": "1.9.0"}
    for side, code in (("from", bundle.manifest.source_lang), ("to", bundle.manifest.target_lang)):
        short = next((short for short, full in ARGOS_CODES.items() if closeness(code, full) == 3), code.lower())
        metadata |= {f"{side}_code": short, f"{side}_name": name_of(code)}
    files = {f"model/{name}": data for name, data in weights.items()} | {
        "metadata.json": json.dumps(metadata, indent=2).encode(),
        "sentencepiece.model": bundle.vocabulary.source.to_bytes(),
        "minisbd/sentences.onnx": build_splitter(),
        "README.md": _read_me(bundle, "A package for Argos Translate and LibreTranslate."),
    }
    top = re.sub(r"\W", "_", f"dragoman_{metadata['from_code']}_{metadata['to_code']}")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(f"{top}/{name}", data)
    write_bytes(path, packed.getvalue())


def _read_me(bundle: Bundle, usage: str) -> bytes:
    manifest = bundle.manifest
    title = f"# {name_of(manifest.source_lang)} to {name_of(manifest.target_lang)}, exported from Dragoman"
    caveat = "This is the bare model: nothing here protects numbers, names or markup."
    credit = [f"Built on {manifest.credit}."] if manifest.credit else []
    return ("\n\n".join([title, usage, caveat, *credit]) + "\n").encode()


FORMATS: dict[str, Callable[[Bundle, Files, Path], None]] = {"ct2": _write_ct2, "argos": _write_argos}
