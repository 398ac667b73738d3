"""A sentence splitter for an Argos package, without which Argos would download one.

Argos wants a MiniSBD network that labels each character. This one has no weights: it sorts characters into a few
kinds, and looks each run of five up in a table of one simple rule.
"""

import json
from enum import IntEnum, auto
from itertools import product

import numpy as np
import onnx


class Kind(IntEnum):
    PADDING = 0
    OTHER = auto()
    SPACE = auto()
    DOT = auto()
    STOP = auto()
    WIDE_STOP = auto()  # needs no space after it
    CLOSER = auto()
    CAPITAL = auto()
    VOWEL = auto()
    CONSONANT = auto()


_SIGNS = {Kind.SPACE: " ", Kind.DOT: ".", Kind.STOP: "!?…।؟۔։።", Kind.WIDE_STOP: "。！？", Kind.CLOSER: "\"')”»」"}

# The output scores three labels; the last says that a sentence ends at the character.
_NETWORK = """
<ir_version: 8, opset_import: ["" : 13]>
splitter (int64[B, N] units, float[B, N, 1] features) => (float[B, N, 3] labels)
<int64[1] second = {1}, int64 three = {3}, float[2] off_on = {0, 1}, float[1, 1, 5] places = {10000, 1000, 100, 10, 1}>
{
    kinds = Cast<to = 1>(units)
    channel = Unsqueeze(kinds, second)
    runs = Conv<pads = [2, 2]>(channel, places)
    flat = Squeeze(runs, second)
    rows = Cast<to = 7>(flat)
    label = Gather(table, rows)
    labels = OneHot(label, three, off_on)
}
"""


def ends_sentence(earlier: Kind, before: Kind, this: Kind, after: Kind, later: Kind) -> bool:
    if this == Kind.WIDE_STOP or (this == Kind.CLOSER and before == Kind.WIDE_STOP):
        return after not in (Kind.WIDE_STOP, Kind.CLOSER)
    if this == Kind.DOT and (before == Kind.CAPITAL or (earlier, before) == (Kind.CAPITAL, Kind.CONSONANT)):
        return False  # "J. Smith", "Mr. Smith"
    closes = this in (Kind.DOT, Kind.STOP) or (this == Kind.CLOSER and before in (Kind.DOT, Kind.STOP))
    return closes and after == Kind.SPACE and later not in (Kind.VOWEL, Kind.CONSONANT)


def build_splitter() -> bytes:
    kinds = {"<PAD>": Kind.PADDING, "<UNK>": Kind.OTHER}
    for letter in map(chr, range(0x2000)):
        if letter.isupper() or letter.islower():
            kinds[letter] = Kind.CAPITAL if letter.isupper() else Kind.VOWEL if letter in "aeiouy" else Kind.CONSONANT
    kinds |= {sign: kind for kind, signs in _SIGNS.items() for sign in signs}
    table = np.array([2 * ends_sentence(*run) for run in product(Kind, repeat=5)], np.int64)

    network = onnx.parser.parse_model(_NETWORK)
    network.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    # MiniSBD needs at least one feature, though the rule reads none.
    described = {"config": {"feat_funcs": ["space_before"], "batch_size": 32}, "vocab": {"_unit2id": kinds}}
    onnx.helper.set_model_props(network, {key: json.dumps(value) for key, value in described.items()})
    return bytes(network.SerializeToString())
