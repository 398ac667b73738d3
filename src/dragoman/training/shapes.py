"""Few shapes of matrix, for a CPU that multiplies in bfloat16.

It compiles a kernel for each new shape, which takes ten times as long as the product. So sizes are rounded to a few
significant bits. Their products, the tokens of a batch, then take a few dozen values, and each kernel is made once.
"""

import os

import torch

SENTENCE_BITS, LENGTH_BITS = 3, 4  # 16, 20, 24, 28, 32, 40, … sentences; 16, 18, 20, … 30, 32, 36, … tokens
KERNELS = 768  # that are kept; each takes up to a megabyte


def round_up(size: int, bits: int) -> int:
    unit = 1 << max(0, size.bit_length() - bits)
    return -(-size // unit) * unit


def round_down(size: int, bits: int) -> int:
    return size - size % (1 << max(0, size.bit_length() - bits))


def compiles_kernels() -> bool:
    """Whether products are being taken in bfloat16 on the CPU."""
    return torch.is_autocast_enabled("cpu")


def limit_kernel_caches() -> None:
    """These limits are read at the process's first product."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(KERNELS))
