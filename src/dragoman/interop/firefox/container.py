"""Marian's binary file of named arrays, with its 8-bit matrices.

In order: the version and the number of items; for each item the length of its name, its type, its rank and the length
of its data; the names; the shapes; the length of some padding, and that; the data. All numbers are little-endian.
"""

import io
import math
import struct
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

VERSION = 1
FLOAT32, BYTES, INTGEMM8 = 0x404, 0x101, 0x4101
ALIGNMENT = 256  # bytes


class Quantised(NamedTuple):
    """A matrix in whole numbers, which are its weights times the multiplier."""

    whole: np.ndarray
    multiplier: float

    @classmethod
    def of(cls, matrix: np.ndarray) -> Self:
        multiplier = float(np.float32(127 / max(float(np.abs(matrix).max()), 1e-9)))
        return cls(np.rint(matrix * multiplier).astype(np.int8), multiplier)

    def weights(self) -> np.ndarray:
        return self.whole.astype(np.float32) / np.float32(self.multiplier)


Item = np.ndarray | Quantised | bytes


def read_items(data: bytes) -> dict[str, Item]:
    """Raises a ValueError, or a `struct.error`, if the data is cut off or is no such file."""
    stream = io.BytesIO(data)

    def numbers(count: int, kind: str = "Q") -> tuple[int, ...]:
        return struct.unpack(f"<{count}{kind}", stream.read(count * struct.calcsize(kind)))

    version, count = numbers(2)
    if version != VERSION:
        raise ValueError("its model is no binary file of Marian's")
    headers = [numbers(4) for _ in range(count)]
    names = [stream.read(length).rstrip(b"\0").decode() for length, *_ in headers]
    shapes = [numbers(rank, "i") for _, _, rank, _ in headers]
    stream.read(*numbers(1))
    items: dict[str, Item] = {}
    for name, shape, (_, kind, _, length) in zip(names, shapes, headers, strict=True):
        if len(raw := stream.read(length)) < length:
            raise ValueError("its model is cut off")
        size = math.prod(shape)
        if kind == FLOAT32:
            items[name] = np.frombuffer(raw, "<f4", size).reshape(shape)
        elif kind == INTGEMM8:
            whole = np.frombuffer(raw, np.int8, size).reshape(shape)
            items[name] = Quantised(whole, *struct.unpack_from("<f", raw, size))
        elif kind == BYTES:
            items[name] = raw[:size]
        else:
            raise ValueError(f"its {name} has numbers of the type {kind:#x}, which Firefox's models do not use")
    return items


def write_items(items: Mapping[str, Item]) -> bytes:
    names = [f"{name}\0".encode() for name in items]
    kinds, shapes, blocks = zip(*map(_packed, items.values()), strict=True)
    blocks = tuple(block + bytes(-len(block) % ALIGNMENT) for block in blocks)
    head = struct.pack("<2Q", VERSION, len(items))
    for name, kind, shape, block in zip(names, kinds, shapes, blocks, strict=True):
        head += struct.pack("<4Q", len(name), kind, len(shape), len(block))
    head += b"".join(names) + b"".join(struct.pack(f"<{len(shape)}i", *shape) for shape in shapes)
    padding = -(len(head) + 8) % ALIGNMENT
    return b"".join([head, struct.pack("<Q", padding), bytes(padding), *blocks])


def _packed(item: Item) -> tuple[int, tuple[int, ...], bytes]:
    if isinstance(item, bytes):
        return BYTES, (len(item),), item
    if isinstance(item, Quantised):
        return INTGEMM8, item.whole.shape, item.whole.tobytes() + struct.pack("<f", item.multiplier)
    return FLOAT32, item.shape, item.astype("<f4").tobytes()
