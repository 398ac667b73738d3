"""Other programs that run a folder of Firefox's files, with nothing of Dragoman's between them and the text."""

import io
import json
import subprocess
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import RUNS

from dragoman.firefox_files import FirefoxFiles
from dragoman.interop.firefox.container import Quantised, read_items
from dragoman.interop.web.bergamot import ENGINE, archive_of

_MARIAN = """
import json, pymarian, sys, time
translator, sentences = pymarian.Translator(sys.argv[1]), sys.stdin.read().splitlines()
translator.translate(sentences[:16])
began = time.perf_counter()
print(json.dumps({"texts": translator.translate(sentences), "seconds": time.perf_counter() - began}))
"""


class Run(NamedTuple):
    texts: list[str]
    seconds: float  # once the model is loaded


def by_fxtranslate(folder: Path, sentences: list[str], shortlisted: bool = True) -> Run:
    from fxtranslate import Translator

    files = FirefoxFiles.read(folder)
    translator = Translator(*files[:3], files.shortlist if shortlisted else None)
    began = time.perf_counter()
    return Run([translator.translate(sentence) for sentence in sentences], time.perf_counter() - began)


def by_bergamot(folder: Path, sentences: list[str]) -> Run:
    """It needs Node."""
    with tarfile.open(fileobj=io.BytesIO(archive_of(ENGINE))) as archive:
        archive.extractall(RUNS / "bergamot", filter="data")
    package = (RUNS / "bergamot" / "package").absolute()
    (package / "worker" / "package.json").write_text('{"type": "commonjs"}')
    files = [file for pattern in ("model.*.bin", "lex.*.bin", "*vocab.*.spm") for file in sorted(folder.glob(pattern))]
    return _run(["node", Path(__file__).with_name("bergamot.mjs"), package, *files], sentences)


def by_marian(python: Path, folder: Path, sentences: list[str]) -> Run:
    """`python` has pymarian, which cannot read Firefox's 8-bit matrices. It is given floats, and rounds them anew."""
    arrays = {}
    for name, item in read_items(FirefoxFiles.read(folder).model).items():
        if isinstance(item, Quantised):
            arrays[name] = item.weights() if "Wemb" in name else item.weights().reshape(item.whole.shape[::-1]).T.copy()
        elif not name.endswith("QuantMultA"):
            arrays[name] = np.frombuffer(item, np.int8) if isinstance(item, bytes) else item
    np.savez(RUNS / "marian.npz", **arrays)
    vocabularies, (shortlist,) = sorted(folder.glob("*vocab.*.spm")), folder.glob("lex.*.bin")
    options = (
        f"--models {RUNS / 'marian.npz'} --vocabs {vocabularies[0]} {vocabularies[-1]} --shortlist {shortlist} true "
        "--beam-size 1 --cpu-threads 1 --mini-batch 32 --maxi-batch 100 --maxi-batch-sort src --skip-cost --quiet "
        "--optimize --gemm-type packed8"
    )
    return _run([python, "-c", _MARIAN, options], sentences)


def _run(command: list[Path | str], sentences: list[str]) -> Run:
    done = subprocess.run(command, input="\n".join(sentences), stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return Run(**json.loads(done.stdout))
