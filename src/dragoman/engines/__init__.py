"""The ways to run a model. torch does everything; the others are faster, start sooner, and each run some shapes."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from dragoman.errors import DragomanError
from dragoman.installation import require

if TYPE_CHECKING:  # A worker of `ssru/` imports this package, and must start quickly.
    from dragoman.bundle import Bundle
    from dragoman.engines.base import Engine

NAMES = "torch", "ct2", "fxtranslate", "numpy"


def open_engine(bundles: Sequence["Bundle"], name: str | None, device: str, threads: int | None) -> "Engine":
    """For the bundles' direction. With no name, their shape's own engine wherever it can do the job, or else torch."""
    if name not in (None, *NAMES):
        raise DragomanError(f"there is no engine {name!r}; choose one of {', '.join(NAMES)}")
    need = "--explain, or --engine torch,"
    if name is None:
        suitable = ("fxtranslate", "numpy") if bundles[0].settings.architecture == "ssru" else ("ct2",)
        name = next((own for own in suitable if not _obstacle(own, bundles, device)), "torch")
        need = f"the {suitable[-1]} engine cannot {_obstacle(suitable[-1], bundles, device)}; that"
    elif name != "torch" and (obstacle := _obstacle(name, bundles, device)):
        raise DragomanError(f"the {name} engine cannot {obstacle}; use --engine torch, or leave --engine out")
    if name == "torch":
        require(need, "torch")
        from dragoman.engines.torch_engine import TorchEngine

        return TorchEngine.open(bundles, device, threads)
    if name == "ct2":
        from dragoman.engines.ct2_engine import Ct2Engine

        return Ct2Engine(bundles[0], threads)
    from dragoman.engines.ssru.engine import FxtranslateEngine, NumpyEngine

    return (NumpyEngine if name == "numpy" else FxtranslateEngine)(bundles[0], threads)


def has_fxtranslate() -> bool:
    """Whether it is installed, which it is only on the systems that it has a wheel for."""
    return find_spec("fxtranslate") is not None


def _obstacle(name: str, bundles: Sequence["Bundle"], device: str) -> str | None:
    """What that engine cannot do, if it cannot run the models."""
    bundle = bundles[0]
    if len(bundles) > 1:
        return "run an ensemble"
    if device not in ("auto", "cpu"):
        return f"run on {device}"
    if (bundle.settings.architecture == "ssru") == (name == "ct2"):
        return f"run {bundle.name}, which is {'' if name == 'ct2' else 'not '}of the shape of Firefox's models"
    if name == "fxtranslate" and not has_fxtranslate():
        return "be installed on this system"
    if name != "numpy" and not bundle.fast_weights.is_dir():
        return f"run {bundle.folder}: only a Transformer that it supports is converted, when its training ends"
    return None
