"""Files of weights, as NumPy arrays. Reading and writing them needs no torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

from dragoman.errors import DragomanError
from dragoman.files import atomic_path

Weights = dict[str, np.ndarray]

# By the names of safetensors. NumPy has no bfloat16, which is why that library cannot give arrays itself.
NUMBER_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4", "I8": "i1"}
SCALE = ":scale"  # ends the name of the column by which a matrix of 8-bit numbers is multiplied

Array = TypeVar("Array", bound=Any)


def read_weights(path: Path) -> Weights:
    """In float32. Those that are stored so stay in the file, which is mapped into memory while any of them lives."""
    data = mapped(path)
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if start > len(data):
        raise ValueError(f"{path.name} is no safetensors file")
    stored = {
        name: as_float32(data[start:][slice(*entry["data_offsets"])], entry["dtype"]).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if name != "__metadata__"
    }
    return dequantised(stored)


def quantised(weights: Weights) -> Weights:
    """In a quarter of the room: each matrix as 8-bit numbers, with a scale for each row."""
    scales = {
        name: np.abs(own).max(1, keepdims=True).clip(1e-9) / 127 for name, own in weights.items() if own.ndim == 2
    }
    whole = {name: np.rint(weights[name] / scale).astype(np.int8) for name, scale in scales.items()}
    return weights | whole | {name + SCALE: scale for name, scale in scales.items()}


def dequantised(stored: Mapping[str, Array]) -> dict[str, Array]:
    """From NumPy's arrays or torch's tensors. Those without a scale stay as they are."""
    return {
        name: own * stored[name + SCALE] if name + SCALE in stored else own
        for name, own in stored.items()
        if not name.endswith(SCALE)
    }


def write_weights(weights: Mapping[str, np.ndarray], path: Path, notes: Mapping[str, str] | None = None) -> None:
    """Straight from the arrays, of which a large model has no room for a copy."""
    try:
        with atomic_path(path) as partial:
            mode = partial.stat().st_mode  # The library's own file is for its owner alone.
            in_order = {name: np.asarray(weight, order="C") for name, weight in weights.items()}
            save_file(in_order, partial, dict(notes or {"format": "pt"}))
            partial.chmod(mode)
    except (OSError, SafetensorError) as error:
        raise DragomanError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from error


def mapped(path: Path) -> np.ndarray:
    """Its bytes."""
    return np.asarray(np.memmap(path, np.uint8, "r"))


def as_float32(data: np.ndarray, number_type: str) -> np.ndarray:
    numbers = data.view(NUMBER_TYPES[number_type])
    if number_type == "BF16":  # It is the upper half of a float32.
        return np.left_shift(numbers, 16, dtype=np.uint32).view(np.float32)
    return numbers.astype(np.float32, copy=False)
