"""Batched beam search. Greedy search is a beam of one."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from dragoman.search import Model
from dragoman.tokenizers import END, PAD, START, UNKNOWN


def beam_search(
    model: Model, source: Tensor, limits: Sequence[int], beam: int, never_written: Sequence[int] = (PAD, UNKNOWN, START)
) -> list[list[tuple[list[int], float]]]:
    """For each sentence, the translations that it finished, as (tokens, log-probability), in the order of finishing.

    A translation has at least one token. It ends with END, which is not given back, or is cut off at its limit.
    No choice made for one sentence looks at another, so the result does not depend on the batch.
    """
    device = source.device
    finished: list[list[tuple[list[int], float]]] = [[] for _ in limits]
    active = torch.arange(len(source), device=device)  # (B): the sentences still being searched
    limit = torch.tensor(limits, device=device)
    leader_ended = torch.zeros(len(source), dtype=torch.bool, device=device)
    state = model.start(source)
    prefixes = torch.full((len(source), 1), START, device=device)  # (B K, length); K is 1 at first
    scores = torch.zeros(len(source), 1, device=device)  # (B, K)

    for written in range(max(limits)):
        log_probs, _, state = model.step(state, prefixes[:, -1])
        (B, K), V = scores.shape, log_probs.size(-1)
        log_probs = log_probs.view(B, K, V)
        log_probs[..., [*never_written] if written else [*never_written, END]] = -math.inf
        log_probs = log_probs.log_softmax(-1)  # What may not be written leaves its share to the rest.
        at_limit = limit[active] == written + 1

        # Take twice the beam, so that a full beam goes on even if every prefix chooses to end.
        best, index = log_probs.add_(scores[..., None]).view(B, K * V).topk(min(2 * beam, K * V))
        # With K = 5 and V = 100, index 203 of sentence 1 is token 3 after its beam 2, which is row 1 * 5 + 2.
        tokens, rows = index % V, index // V + K * torch.arange(B, device=device)[:, None]

        ends = ((tokens[:, :beam] == END) | at_limit[:, None]) & (best[:, :beam] > -math.inf)
        for sentence, prefix, last, total in zip(
            active[ends.nonzero()[:, 0]].tolist(),
            prefixes[rows[:, :beam][ends], 1:].tolist(),
            tokens[:, :beam][ends].tolist(),
            best[:, :beam][ends].tolist(),
            strict=True,
        ):
            finished[sentence].append((prefix if last == END else [*prefix, last], total))

        scores, kept = best.masked_fill(tokens == END, -math.inf).topk(min(beam, best.size(1)))
        # Poor prefixes can end early and fill the list, so it is not enough until the likeliest has ended too.
        leader_ended[active] |= ends[:, 0]
        enough = torch.tensor([len(finished[sentence]) >= beam for sentence in active.tolist()], device=device)
        going = ~(enough & leader_ended[active]) & ~at_limit  # Finished sentences leave the batch.
        if not going.any():
            break
        active, scores = active[going], scores[going]
        rows, tokens = rows.gather(1, kept)[going].flatten(), tokens.gather(1, kept)[going].flatten()
        prefixes = torch.cat([prefixes[rows], tokens[:, None]], dim=1)
        state = model.select(state, rows)

    return finished
