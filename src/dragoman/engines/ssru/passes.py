"""What the NumPy network does with a batch: search, score and attend, as `engines/base.py` describes them."""

from collections.abc import Sequence
from itertools import count, groupby
from typing import NamedTuple

import numpy as np

from dragoman.engines.base import Attention, Tokens
from dragoman.engines.ssru.network import Network, log_softmax, pad
from dragoman.tokenizers import END, START

SCORED_TOKENS = 128  # whose logits are held at once

Finished = list[tuple[list[int], float]]  # translations, each with its log-probability


class Task(NamedTuple):
    """One sentence to search for."""

    source: Tokens
    limit: int
    prefix: Tokens = ()
    shortlist: np.ndarray | None = None  # the tokens that it may write, unless it may write any


class _Partial(NamedTuple):
    """A translation so far."""

    sentence: int
    tokens: list[int]  # from START
    total: float  # its log-probability
    parent: int  # the row of the last step that it continues


def search(network: Network, tasks: Sequence[Task], beam: int, never_written: Sequence[int]) -> list[Finished]:
    """It chooses and stops by the rules of `search/beam.py`."""
    sources, limits, prefixes, shortlists = zip(*tasks, strict=True)
    # The batch scores every token that any of its sentences may write, and each is then barred from the others'.
    allowed = np.zeros((len(tasks), network.target_size), bool)
    for own, shortlist in zip(allowed, shortlists, strict=True):
        own[slice(None) if shortlist is None else shortlist] = True
    allowed[:, never_written], allowed[:, END] = False, True
    columns = np.flatnonzero(allowed.any(0))
    matrix, bias = network.output_layer(columns)
    biases = np.where(allowed[:, columns], bias, -np.inf)

    state, finished, leader_ended = network.start(sources), [Finished() for _ in tasks], set()
    live = [_Partial(sentence, [START], 0.0, sentence) for sentence in range(len(tasks))]
    for written in count():
        x, _, state = network.decode(state, np.array([partial.tokens[-1:] for partial in live]))
        logits = x[:, 0] @ matrix + biases[[partial.sentence for partial in live]]
        if not written:
            logits[:, columns == END] = -np.inf
        totals, going = log_softmax(logits), []
        totals += np.array([[partial.total] for partial in live], np.float32)
        for sentence, group in groupby(range(len(live)), [partial.sentence for partial in live].__getitem__):
            rows, prefix, kept = list(group), prefixes[sentence], list[_Partial]()
            if written < len(prefix):
                going.append(_Partial(sentence, [START, *prefix[: written + 1]], 0.0, rows[0]))
                continue
            # Take twice the beam, so that a full beam goes on even if every translation chooses to end.
            for rank, (row, column) in enumerate(_best(totals, rows, 2 * beam if beam > 1 else 1)):
                token = int(columns[column])
                tokens, total = [*live[row].tokens, token], float(totals[row, column])
                if token != END and written + 1 < limits[sentence]:
                    kept.append(_Partial(sentence, tokens, total, row))
                elif rank < beam:
                    finished[sentence].append((tokens[1 : -1 if token == END else None], total))
                    leader_ended |= {sentence} if rank == 0 else set()
            if not (sentence in leader_ended and len(finished[sentence]) >= beam):
                going += kept[:beam]
        if not going:
            break
        if (parents := [partial.parent for partial in going]) != list(range(len(live))):
            state = state.select(parents)
        live = going
    return finished


def score(network: Network, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[list[float]]:
    x, _ = _forced(network, pairs)
    hidden = np.concatenate([row[: len(target) + 1] for row, (_, target) in zip(x, pairs, strict=True)])
    tokens = [token for _, target in pairs for token in (*target, END)]
    (matrix, bias), logs = network.output_layer(slice(None)), list[float]()
    for start in range(0, len(tokens), SCORED_TOKENS):
        log_probs = log_softmax(hidden[start : start + SCORED_TOKENS] @ matrix + bias)
        logs += log_probs[range(len(log_probs)), tokens[start : start + SCORED_TOKENS]].tolist()
    ends = np.cumsum([len(target) + 1 for _, target in pairs])
    return [logs[end - len(target) - 1 : end] for end, (_, target) in zip(ends, pairs, strict=True)]


def attend(network: Network, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[Attention]:
    _, attention = _forced(network, pairs)
    return [own[: len(target), : len(source)].tolist() for own, (source, target) in zip(attention, pairs, strict=True)]


def _forced(network: Network, pairs: Sequence[tuple[Tokens, Tokens]]) -> tuple[np.ndarray, np.ndarray]:
    """The decoder's outputs and its attention, as it is led through the targets."""
    state = network.start([source for source, _ in pairs])
    return network.decode(state, pad([[START, *target] for _, target in pairs]))[:2]


def _best(totals: np.ndarray, rows: list[int], most: int) -> list[tuple[int, int]]:
    """The rows and columns of the highest possible totals in those neighbouring rows, the highest first."""
    own = totals[rows[0] : rows[-1] + 1].ravel()
    places = [own.argmax()] if most == 1 else own.argpartition(-min(most, len(own)))[-most:]
    in_order = sorted((int(place) for place in places if own[place] > -np.inf), key=lambda place: -own[place])
    return [(rows[0] + place // totals.shape[1], place % totals.shape[1]) for place in in_order]
