"""From what a user calls a model to its folder."""

from pathlib import Path

from dragoman.bundle import MANIFEST, Bundle

STARTERS = ("en-fr", "en-de")
STARTER_FOLDER = Path(__file__).parents[1] / "starters"


def open_model(name: str) -> Bundle:
    """A folder of the user's own comes before a starter model of the same name."""
    if name in STARTERS and not (Path(name) / MANIFEST).exists():
        return Bundle.open(STARTER_FOLDER / name)
    return Bundle.open(name)
