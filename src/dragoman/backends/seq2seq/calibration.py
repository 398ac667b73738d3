"""From a sentence's features to its confidence, by a logistic regression for each of a model's directions."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from dragoman.bundle import CALIBRATION, Bundle
from dragoman.errors import DragomanError
from dragoman.files import write_bytes

VERSION = 1
DEFAULTS = Path(__file__).with_name("default-calibrations.json")  # `scripts/fit-confidence.py` writes it.


class Calibration(BaseModel):
    """Confidence is the chance that a sentence's chrF reaches the `bar`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    bar: float
    pairs: int  # that it was fitted to
    intercept: float
    weights: dict[str, float]  # by feature; one that is not listed counts for nothing

    def confidence(self, features: Mapping[str, float]) -> float:
        logit = self.intercept + sum(self.weights.get(name, 0) * value for name, value in features.items())
        return (1 + math.tanh(logit / 2)) / 2  # the logistic function, in a form that cannot overflow


def default_calibration(bundle: Bundle) -> Calibration:
    """The calibration of a model that has none of its own: that of t5-small, or that of a starter."""
    defaults = json.loads(DEFAULTS.read_bytes())
    return Calibration(**defaults["published" if bundle.settings.is_published else "trained"])


def read_calibration(bundle: Bundle) -> Calibration:
    return _read(bundle).get(_key(bundle)) or default_calibration(bundle)


def write_calibration(bundle: Bundle, calibration: Calibration) -> None:
    """Stores it for the bundle's direction. Those of its other directions stay."""
    directions = {key: entry.model_dump() for key, entry in (_read(bundle) | {_key(bundle): calibration}).items()}
    text = json.dumps({"version": VERSION, "directions": directions}, indent=2)
    write_bytes(bundle.folder / CALIBRATION, f"{text}\n".encode())


def _key(bundle: Bundle) -> str:
    return f"{bundle.direction.source} {bundle.direction.target}"


def _read(bundle: Bundle) -> dict[str, Calibration]:
    path = bundle.folder / CALIBRATION
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise DragomanError(
                f"{path} is of version {stored['version']}, and this Dragoman reads up to {VERSION}; upgrade it"
            )
        return {key: Calibration(**entry) for key, entry in stored["directions"].items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DragomanError(f"{path} is damaged; delete it, and run `dragoman evaluate --calibrate`") from error
