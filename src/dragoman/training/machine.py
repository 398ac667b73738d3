"""How fast this machine multiplies matrices, and in which precision it does so best."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, Self

import torch

from dragoman.engines.devices import limit_threads
from dragoman.training.distributed import ProcessGroup

PROBE_SECONDS = 0.1  # long enough for a busy machine to give the cores to others in between


@dataclass(frozen=True)
class Machine:
    flops: float  # a second, of all the cores of one process
    precision: Literal["float32", "bfloat16"]
    accelerated: bool
    processes: int = 1
    cores: int = 1

    @classmethod
    def probe(cls, group: ProcessGroup, cores: int, is_timed: bool) -> Self:
        """The speed matters only to a run that `is_timed`."""
        # The hardware decides the precision, not a timing, so that a run with --steps repeats exactly.
        precision: Literal["float32", "bfloat16"] = "bfloat16" if _has_bfloat16(group.device) else "float32"
        accelerated, flops = group.device.type != "cpu", math.nan
        if is_timed and not accelerated:
            # A product on every core at once, as in training, shows what other programs and quotas leave to us.
            with limit_threads(1), ThreadPoolExecutor(cores) as pool:
                flops = sum(pool.map(_flops_of_one_core, [getattr(torch, precision)] * cores))
        # Only the products gain from bfloat16, and they are about half of a step.
        return cls(flops / (2 if precision == "bfloat16" else 1), precision, accelerated, group.size, cores)


def _flops_of_one_core(dtype: torch.dtype) -> float:
    torch.set_num_threads(1)
    left, right = torch.ones(512, 256, dtype=dtype), torch.ones(256, 512, dtype=dtype)
    result, products, began = left @ right, 0, time.perf_counter()
    while (seconds := time.perf_counter() - began) < PROBE_SECONDS:
        torch.mm(left, right, out=result)
        products += 1
    return max(products, 1) * 2 * left.numel() * right.size(1) / seconds


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
