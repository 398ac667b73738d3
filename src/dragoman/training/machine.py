"""How fast this machine multiplies matrices, and in which precision it does so best."""

import os
import time
from dataclasses import dataclass
from typing import Literal, Self

import torch

from dragoman.training.parallel import Team


@dataclass(frozen=True)
class Machine:
    flops: float  # a second, of one process
    precision: Literal["float32", "bfloat16"]
    accelerated: bool
    processes: int = 1

    @classmethod
    def probe(cls, team: Team) -> Self:
        # The hardware decides the precision, not a timing, so that a run with --steps repeats exactly.
        precision: Literal["float32", "bfloat16"] = "bfloat16" if _has_bfloat16(team.device) else "float32"
        left = torch.ones(1024, 256, device=team.device, dtype=getattr(torch, precision))
        right = torch.ones(256, 512, device=team.device, dtype=left.dtype)
        times = []
        for _ in range(12):
            began = time.perf_counter()
            float((left @ right)[0, 0])  # Reading a result makes a GPU finish.
            times.append(time.perf_counter() - began)
        flops = 2 * left.numel() * right.size(1) / sorted(times)[2]
        # Only the products gain from bfloat16, and they are about half of a step.
        return cls(flops / (2 if precision == "bfloat16" else 1), precision, team.device.type != "cpu", team.size)


def limit_kernel_caches() -> None:
    """A CPU's bfloat16 kernels are compiled for each shape of matrix, and the last 1,024 are kept.

    Batches seldom repeat a shape, so that wins no time and takes most of a gigabyte. These limits hold one step's
    kernels. They are read at the process's first product.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
