"""`pytorch_model.bin`, read without torch. Its pickle may describe tensors and nothing else, so no code is run.

A tensor is a view of a storage, a row of numbers that lies outside the pickle. Since torch 1.6 the file is a ZIP
archive with a member for each storage. Before, as in most of OPUS-MT, the storages followed the pickle.
"""

import pickle
import struct
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from dragoman.weights import NUMBER_TYPES, Weights, as_float32, mapped

_STORAGES = {"Double": "F64", "Float": "F32", "Half": "F16", "BFloat16": "BF16", "Long": "I64", "Int": "I32"}


class PickledCodeError(Exception):
    """The pickle names something that is no part of a tensor."""


class _Storage(NamedTuple):
    key: str
    number_type: str
    length: int

    @property
    def size(self) -> int:
        return self.length * np.dtype(NUMBER_TYPES[self.number_type]).itemsize


class _View(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in numbers, like the offset


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        known: dict[str, Any] = {
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor_v2": lambda *described: _View(*described[:4]),
            "torch._utils._rebuild_parameter": lambda view, *_: view,
            **{f"torch.{kind}Storage": number_type for kind, number_type in _STORAGES.items()},
        }
        if f"{module}.{name}" not in known:
            raise PickledCodeError
        return known[f"{module}.{name}"]

    def persistent_load(self, described: Any) -> _Storage:
        _, number_type, key, _, length, *_ = described
        return _Storage(key, number_type, length)


def read_pickled(path: Path) -> Weights:
    """As `read_weights` does."""
    with path.open("rb") as stream:
        is_archive = stream.read(2) == b"PK"
        stream.seek(0)
        views, starts = _index_archive(stream) if is_archive else _index_sequence(stream)
    data = mapped(path)
    storages = {
        storage: as_float32(data[starts[storage.key] :][: storage.size], storage.number_type)
        for storage in {view.storage for view in views.values()}
    }
    return {  # NumPy refuses a view that reaches past its buffer.
        name: np.ndarray(shape, np.float32, storages[storage], 4 * offset, [4 * stride for stride in strides])
        for name, (storage, offset, shape, strides) in views.items()
    }


def _index_archive(stream: IO[bytes]) -> tuple[dict[str, _View], dict[str, int]]:
    """The tensors, and the byte at which each storage starts."""
    starts = {}
    with zipfile.ZipFile(stream) as archive:
        members = {member.filename.partition("/")[2]: member for member in archive.infolist()}
        if any(member.compress_type != zipfile.ZIP_STORED for member in members.values()):
            raise ValueError("torch compresses nothing, and this archive is compressed")
        for name, member in members.items():
            stream.seek(member.header_offset + 26)  # to the lengths of the two fields that end a member's header
            starts[name.removeprefix("data/")] = member.header_offset + 30 + sum(struct.unpack("<HH", stream.read(4)))
        with archive.open(members["data.pkl"]) as pickled:
            return _Unpickler(pickled).load(), starts


def _index_sequence(stream: IO[bytes]) -> tuple[dict[str, _View], dict[str, int]]:
    _magic, _version, _system, views, keys = (_Unpickler(stream).load() for _ in range(5))
    sizes = {view.storage.key: view.storage.size for view in views.values()}
    starts, end = {}, stream.tell()
    for key in keys:
        starts[key] = end + 8  # after its length
        end = starts[key] + sizes[key]
    return views, starts
