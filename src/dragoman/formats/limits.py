"""How much markup one passage may hold. Placing its tags takes time that grows faster than their number."""

import re
from itertools import islice
from typing import Any

from dragoman.formats.markup_unit import MarkupUnit
from dragoman.formats.options import Options

MAX_DEPTH = 256  # as in XML
MAX_TAGS = 1_000  # A pair counts once.
MAX_BREAKS = 2_000
MAX_SIGNS = 2_000

TOO_MANY_SIGNS = f"over {MAX_SIGNS:,} signs of markup in one paragraph; divide it"

_SIGN = re.compile(r"(?<![^\W_])_+|[*`~]+|[\[<{]")


def has_too_many_signs(text: str) -> bool:
    """A test for text that is yet to be parsed, since signs that pair with nothing are the slowest to read."""
    return len(text) > MAX_SIGNS and next(islice(_SIGN.finditer(text), MAX_SIGNS, None), None) is not None


def check_passage(unit: MarkupUnit[Any], line: int, options: Options) -> None:
    if unit.break_count > MAX_BREAKS:
        raise options.error(line, f"over {MAX_BREAKS:,} lines in one paragraph; divide it")
    depth = tags = 0
    for item in unit.pieces:
        if not isinstance(item, str):
            depth += (item.kind == "open") - (item.kind == "close")
            tags += item.kind != "close"
            if depth > MAX_DEPTH:
                raise options.error(line, f"inline markup nested more than {MAX_DEPTH} deep; flatten it")
    if tags - unit.break_count > MAX_TAGS:
        raise options.error(line, f"over {MAX_TAGS:,} inline tags in one paragraph; divide it")
