"""Other programs that run a folder of Firefox's files, with nothing of Dragoman's between them and the text."""

import io
import json
import subprocess
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

from common import RUNS

from dragoman.firefox_files import FirefoxFiles
from dragoman.interop.web.bergamot import ENGINE, archive_of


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
    command = ["node", Path(__file__).with_name("bergamot.mjs"), package, *files]
    done = subprocess.run(command, input="\n".join(sentences), stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return Run(**json.loads(done.stdout))
