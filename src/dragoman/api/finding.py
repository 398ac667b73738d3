"""From what a user calls a model to its folder: a path, a starter's name, or an OPUS-MT model."""

import re
from pathlib import Path

from dragoman.api import importing
from dragoman.bundle import MANIFEST, Bundle
from dragoman.errors import DragomanError

STARTERS = ("en-fr", "en-de")
STARTER_FOLDER = Path(__file__).parents[1] / "starters"

_ON_HUB = re.compile(r"hf:(\w[\w.-]*/\w[\w.-]*)", re.ASCII)
_LANGUAGES = re.compile(r":([\w-]+):([\w-]+)$")


def open_model(name: str) -> Bundle:
    """A model folder of the user's own comes before anything else of the same name."""
    if is_own(name):
        return Bundle.open(name)
    chosen = _LANGUAGES.search(name)
    bare, languages = (name[: chosen.start()], (chosen[1], chosen[2])) if chosen else (name, None)
    folder = Path(bare).expanduser()
    if (folder / "config.json").is_file():
        if (folder / "model.bin").is_file():
            raise DragomanError(f"{name} is a CTranslate2 model; give the model that it was exported from")
        return importing.from_folder(folder, languages)
    if name.lower() in STARTERS:
        return Bundle.open(STARTER_FOLDER / name.lower())
    if name.startswith("hf:"):
        if not (found := _ON_HUB.fullmatch(bare)):
            example = "hf:Helsinki-NLP/opus-mt-en-fr, or hf:Helsinki-NLP/opus-mt-mul-en:fr:en"
            raise DragomanError(f"{name} is not a name on the hub; write it like {example}")
        return importing.from_hub(found[1], languages)
    if not folder.exists():
        raise DragomanError(
            f"{name} is not a model: there is no such folder; make one with `dragoman train`, "
            f"or use {', '.join(STARTERS)} or hf:OWNER/NAME"
        )
    return Bundle.open(name)


def is_own(name: str) -> bool:
    return (Path(name).expanduser() / MANIFEST).is_file()


def imported_credit(name: str) -> str | None:
    """Whose model it is and under what licence, if it is one of OPUS-MT's."""
    if is_own(name) or (name.lower() in STARTERS and not Path(name, "config.json").exists()):
        return None
    return open_model(name).manifest.credit
