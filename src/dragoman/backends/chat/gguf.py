"""Reads the little that is needed from the header of a GGUF file. llama.cpp tells it only once the model is loaded."""

import struct
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dragoman.errors import DragomanError

_NUMBERS = dict(
    zip([*range(8), 10, 11, 12], "BbHhIif?Qqd", strict=True)
)  # each type's code, and its format in `struct`
_STRING, _ARRAY = 8, 9
_LONGEST = 1 << 24  # of a string or an array


class Header(NamedTuple):
    """What a GGUF file says of its model."""

    name: str
    licence: str
    context_tokens: int | None  # that it was trained with
    has_chat_template: bool


def read_header(path: Path) -> Header:
    """Refuses a file that is no GGUF file."""
    try:
        with path.open("rb") as file:
            magic, _, _, count = struct.unpack("<4sIQQ", file.read(24))
            if magic != b"GGUF":
                raise ValueError
            values = {_value(file, _STRING): _value(file, _number(file, "I")) for _ in range(count)}
    except OSError as error:
        raise DragomanError(f"cannot read {path}: {error.strerror}; name a GGUF file") from None
    except (ValueError, KeyError, RecursionError, struct.error):
        raise DragomanError(f"{path} is no GGUF file, or only the start of one; download it again") from None
    name, licence = (str(values.get(f"general.{key}", "")) for key in ("name", "license"))
    tokens = values.get(f"{values.get('general.architecture')}.context_length")
    return Header(name, licence, tokens if isinstance(tokens, int) else None, "tokenizer.chat_template" in values)


def _value(file: BinaryIO, kind: int) -> object:
    """The next value, which is of that type. An array is passed over."""
    if kind not in (_STRING, _ARRAY):
        return _number(file, _NUMBERS[kind])
    inner = _number(file, "I") if kind == _ARRAY else None
    if (length := _number(file, "Q")) > _LONGEST:
        raise ValueError
    if inner is None:
        return file.read(length).decode(errors="replace")
    if inner in _NUMBERS:
        file.seek(length * struct.calcsize(_NUMBERS[inner]), 1)
    else:
        for _ in range(length):
            _value(file, inner)
    return None


def _number(file: BinaryIO, form: str) -> int:
    number: int = struct.unpack(f"<{form}", file.read(struct.calcsize(form)))[0]
    return number
