"""Two ways to run a model: torch, which does everything, and CTranslate2, which is faster and starts sooner."""

from collections.abc import Sequence

from dragoman.bundle import CT2, Bundle
from dragoman.engines.base import Engine
from dragoman.errors import DragomanError
from dragoman.installation import require


def open_engine(bundles: Sequence[Bundle], name: str | None, device: str, threads: int | None) -> Engine:
    """For the bundles' direction. With no name, CTranslate2 wherever it can do the job."""
    if name not in (None, "torch", "ct2"):
        raise DragomanError(f"there is no engine {name!r}; choose torch or ct2")
    obstacle = _obstacle_to_ct2(bundles, device)
    if name == "ct2" and obstacle:
        raise DragomanError(f"the ct2 engine cannot {obstacle}; use --engine torch")
    if name == "torch" or obstacle:
        need = f"the ct2 engine cannot {obstacle}; that" if obstacle else "--explain, or --engine torch,"
        require(need, "torch")
        from dragoman.engines.torch_engine import TorchEngine

        return TorchEngine.open(bundles, device, threads)
    from dragoman.engines.ct2_engine import Ct2Engine

    return Ct2Engine(bundles[0], threads)


def _obstacle_to_ct2(bundles: Sequence[Bundle], device: str) -> str | None:
    if len(bundles) > 1:
        return "run an ensemble"
    if device not in ("auto", "cpu"):
        return f"run on {device}"
    if not (bundles[0].folder / CT2).is_dir():
        return f"run {bundles[0].folder}: only a Transformer that it supports is converted, when its training ends"
    return None
