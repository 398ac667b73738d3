"""A model for other programs: its weights and its vocabulary, and none of the user's sentences."""

import io
import json
import re
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dragoman.bundle import CT2, WEIGHTS, Bundle, damaged
from dragoman.engines.ct2_engine import Ct2Engine
from dragoman.errors import DragomanError
from dragoman.files import cause_of, check_output, is_inside, write_bytes
from dragoman.firefox_files import METADATA, FirefoxFiles
from dragoman.installation import require
from dragoman.interop.network import require_shapes
from dragoman.languages import ANY, ARGOS_CODES, closeness, name_of
from dragoman.weights import read_weights, write_weights

Files = dict[str, bytes]

_EXAMPLE = """\
import ctranslate2, pathlib, sentencepiece, sys

here = pathlib.Path(__file__).parent
source, target = (sentencepiece.SentencePieceProcessor(str(here / name)) for name in ("source.spm", "target.spm"))
sentences = [{opening}source.encode(sentence, out_type=str) for sentence in sys.argv[1:]]
options = dict(beam_size={beam}, num_hypotheses={beam}, length_penalty=0, return_scores=True, disable_unk={disable_unk})
for result in ctranslate2.Translator(str(here)).translate_batch(sentences, {prefix}**options):
    # The best is the likeliest for its length.
    best, _ = max(zip(result.hypotheses, result.scores), key=lambda pair: pair[1] / (len(pair[0]) + 1) ** {penalty})
    print(target.decode_pieces(best{less_prefix}).replace("▁", " ").strip())
"""


def export(bundle: Bundle, kind: str, path: Path) -> None:
    check_output(path, bundle.files())
    if is_inside(path, bundle.fast_weights):
        raise DragomanError(f"{path} is inside the weights that are being read; give -o another place")
    FORMATS[kind](bundle, path)


def _fast_weights(bundle: Bundle) -> Files:
    if obstacle := _obstacle(bundle):
        raise DragomanError(f"{bundle.name} cannot be exported: {obstacle}")
    Ct2Engine(bundle, threads=1)  # Only a model that loads is passed on.
    try:
        files = sorted(file for file in (bundle.folder / CT2).iterdir() if file.name != "vmap.txt")
        return {file.name: file.read_bytes() for file in files}
    except OSError as error:
        raise damaged(bundle.folder, error) from error


def _obstacle(bundle: Bundle) -> str | None:
    settings = bundle.settings
    if settings.architecture == "ssru":
        return "CTranslate2 lacks the decoder of Firefox's models; use --format firefox or web"
    if settings.architecture == "recurrent":
        return "CTranslate2 runs only Transformers, and this model is recurrent; distil it with train --teacher"
    if settings.tokenizer == "words":
        return "the formats need SentencePiece subwords, and it has whole words; distil it with train --teacher"
    if settings.norm == "post" and settings.final_norm:
        return "CTranslate2 has no final norm after post-norm layers; train it with final_norm=false"
    if not (bundle.folder / CT2).is_dir():
        return f"it has no {CT2} folder, which is made when training ends; finish it with --resume"
    return None


def _write_ct2(bundle: Bundle, folder: Path) -> None:
    source, target, settings = bundle.vocabulary.source, bundle.vocabulary.target, bundle.settings
    opening, tag = [source.pieces[t] for t in bundle.prompt.source], [target.pieces[t] for t in bundle.prompt.target]
    example = _EXAMPLE.format(
        opening=f"{opening} + " if opening else "",
        prefix=f"[{tag}] * len(sentences), " if tag else "",
        less_prefix=f"[{len(tag)}:]" if tag else "",
        disable_unk=not bundle.lacking_letters,
        beam=settings.beam,
        penalty=settings.length_penalty,
    )
    usage = 'Install `ctranslate2` and `sentencepiece`, and run `python example.py "A sentence." "Another."`.'
    files = _fast_weights(bundle) | {"source.spm": source.to_bytes(), "target.spm": target.to_bytes()}
    files |= {"example.py": example.encode(), "README.md": _read_me(bundle, usage)}
    _write_folder(files, folder)


def _write_firefox(bundle: Bundle, folder: Path) -> None:
    usage = (
        "It is in the format of Firefox's models, for Bergamot, fxtranslate and Dragoman. Run it with "
        "`gemm-precision: int8shiftAlphaAll` and a beam of 1."
    )
    languages = {"sourceLanguage": bundle.direction.source, "targetLanguage": bundle.direction.target}
    training = bundle.manifest.model_dump(include={"longest_source", "length_ratio"}) | {"teach": bundle.settings.teach}
    files = _firefox_files(bundle).named(_pair(bundle)) | {
        METADATA: json.dumps(languages | {"dragoman": training}, indent=2).encode(),
        "README.md": _licence_card(bundle) + _read_me(bundle, usage),
    }
    _write_folder(files, folder)


def _write_web(bundle: Bundle, folder: Path) -> None:
    from dragoman.interop.web import site

    usage = (
        "Copy this folder to any static web host. To try it, run `python -m http.server` in it, and open "
        "http://localhost:8000. On any other address, it installs and works offline only over https."
    )
    model = _firefox_files(bundle)
    _require_new(folder)  # before the download
    _write_folder(site(bundle, model, _pair(bundle)) | {"README.md": _read_me(bundle, usage)}, folder)


def _firefox_files(bundle: Bundle) -> FirefoxFiles:
    if bundle.settings.architecture != "ssru":
        raise DragomanError(
            f"{bundle.name} is not of the shape that browsers run; train one that is with --preset firefox, "
            f"from the same pairs or with --teacher {bundle.name}"
        )
    if ANY in bundle.direction[:2]:
        raise DragomanError(f"{bundle.name} does not name its languages; give --from and --to")
    if not bundle.fast_weights.is_dir():
        raise DragomanError(
            f"{bundle.name} has no 8-bit weights, which are made when training ends; finish it with --resume"
        )
    from dragoman.engines.ssru.shortlist import shortlist_of
    from dragoman.interop.firefox.container import read_items

    try:  # Only files that can be read are passed on.
        files = FirefoxFiles.read(bundle.fast_weights)
        read_items(files.model)
        shortlist_of(files, bundle.vocabulary)
    except (OSError, ValueError, RuntimeError, struct.error) as error:
        raise damaged(bundle.folder, error) from error
    return files


def _pair(bundle: Bundle) -> str:
    """The two languages in one word, as the names of Firefox's files have them."""
    return re.sub("[^a-z0-9]", "_", "".join(bundle.direction[:2]).lower())


def _write_hf(bundle: Bundle, folder: Path) -> None:
    from dragoman.interop.families import FAMILIES

    if bundle.settings.tokenizer not in FAMILIES:
        raise DragomanError(
            f"{bundle.name} is of no family that transformers has: only a model that is published for it, or one "
            f"fine-tuned from that, is; use --format {bundle.fast_weights.name}"
        )
    try:
        own = read_weights(bundle.folder / WEIGHTS)
        require_shapes(own, bundle.settings, bundle.vocabulary.sizes)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise damaged(bundle.folder, error) from error
    with _new_folder(folder) as stage:
        files, weights = FAMILIES[bundle.settings.tokenizer].write(bundle, own)
        for name, data in files.items():
            write_bytes(stage / name, data if isinstance(data, bytes) else json.dumps(data, indent=2).encode())
        write_weights(weights, stage / "model.safetensors")
        usage = "Load it with `AutoTokenizer` and `AutoModelForSeq2SeqLM` of `transformers`."
        if bundle.direction.source_prefix and not bundle.direction.target_tag:
            usage += f" Put `{bundle.direction.source_prefix} ` before each sentence."
        write_bytes(stage / "README.md", _licence_card(bundle) + _read_me(bundle, usage))


def _write_folder(files: Files, folder: Path) -> None:
    with _new_folder(folder) as stage:
        for name, data in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            write_bytes(stage / name, data)


def _require_new(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise DragomanError(f"{folder} exists; give -o a new folder")


@contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """Gives a stage, whose files take their place once they are all written."""
    try:
        _require_new(folder)
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".export-") as stage:
            (whole := Path(stage) / "model").mkdir()
            yield whole
            for path in list(whole.iterdir()) if folder.exists() else [whole]:
                shutil.move(path, folder)
    except OSError as error:
        raise DragomanError(f"cannot write {folder}: {cause_of(error)}") from None


def _write_argos(bundle: Bundle, path: Path) -> None:
    require("an export for Argos", "onnx")
    from dragoman.interop.splitter import build_splitter

    weights = _fast_weights(bundle)
    if bundle.direction.source_prefix:
        raise DragomanError(
            "Argos cannot tell a model of several target languages which one to write; use --format ct2"
        )
    if path.suffix.lower() != ".argosmodel":
        raise DragomanError(f"Argos looks for the ending .argosmodel; give -o {path.name or 'model'}.argosmodel")
    metadata = {"package_version": "1.0", "argos_version": "1.9.0"}
    for side, code in (("from", bundle.direction.source), ("to", bundle.direction.target)):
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


def _licence_card(bundle: Bundle) -> bytes:
    """The opening of a README that states the licence of the model that it is built on, as the hub's cards do."""
    licence = re.search(r"licence: ([\w.+-]+)(?:;|$)", bundle.manifest.credit)
    return f"---\nlicense: {licence[1]}\n---\n".encode() if licence else b""


def _read_me(bundle: Bundle, usage: str) -> bytes:
    manifest = bundle.manifest
    title = f"# {name_of(bundle.direction.source)} to {name_of(bundle.direction.target)}, exported from Dragoman"
    caveat = "This is the bare model: nothing here protects numbers, names or markup."
    credit = [f"Built on {manifest.credit}."] if manifest.credit else []
    return ("\n\n".join([title, usage, caveat, *credit]) + "\n").encode()


FORMATS: dict[str, Callable[[Bundle, Path], None]] = {
    "ct2": _write_ct2,
    "argos": _write_argos,
    "hf": _write_hf,
    "firefox": _write_firefox,
    "web": _write_web,
}
