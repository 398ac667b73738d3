"""From a sentence's features to its confidence, by a logistic regression for each of a model's directions."""

import json
import math
from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict

from dragoman.bundle import CALIBRATION, Bundle
from dragoman.errors import DragomanError
from dragoman.files import write_bytes

VERSION = 1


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


# `benchmarks/confidence.py --fit` gives these, from t5-small and from the starter en-de.
_PUBLISHED = Calibration(
    bar=43.1,
    pairs=0,
    intercept=-8.159,
    weights={
        "survival": 3.475,
        "probability": 8.556,
        "by_characters": -2.18,
        "disagreement": -0.299,
        "cognates": 1.476,
        "shortfall": -2.64,
        "word_length": -0.001,
        "length": 0.236,
        "brevity": 3.09,
        "unknown": 0.0,
    },
)
_OWN = Calibration(
    bar=36.2,
    pairs=0,
    intercept=-7.646,
    weights={
        "survival": 4.022,
        "probability": 5.665,
        "by_characters": -1.546,
        "disagreement": -0.141,
        "cognates": 2.457,
        "shortfall": -2.27,
        "word_length": -0.145,
        "length": 0.715,
        "brevity": 5.694,
        "unknown": -0.526,
    },
)


def default_calibration(bundle: Bundle) -> Calibration:
    return _PUBLISHED if bundle.settings.is_published else _OWN


def read_calibration(bundle: Bundle) -> Calibration:
    return _read(bundle).get(_key(bundle)) or default_calibration(bundle)


def write_calibration(bundle: Bundle, calibration: Calibration) -> None:
    """Those of its other directions stay."""
    directions = {key: own.model_dump() for key, own in (_read(bundle) | {_key(bundle): calibration}).items()}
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
        return {key: Calibration(**own) for key, own in stored["directions"].items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DragomanError(f"{path} is damaged; delete it, and run `dragoman evaluate --calibrate`") from error
