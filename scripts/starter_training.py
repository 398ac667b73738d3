"""How a starter learns on from an earlier model: its first weights, and one pass over pairs in a given order.

`dragoman train` shuffles a corpus and drops repeated pairs. A starter must close on everyday language, and must
rehearse its set phrases many times, so it has this short loop of its own.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from torch import Tensor

from dragoman import models
from dragoman.allocator import keep_freed_memory
from dragoman.bundle import Bundle
from dragoman.corpus import Pair
from dragoman.directions import FORMALITY_TAGS, Direction, DirectionSet
from dragoman.engines.torch_engine import load_network
from dragoman.tokenizers import Vocabulary
from dragoman.tokenizers.subwords import Subwords
from dragoman.training.corpus_statistics import CorpusStatistics
from dragoman.training.data import EncodedPairs, encode, plan_batches
from dragoman.training.distributed import ProcessGroup
from dragoman.training.examples import training_examples
from dragoman.training.learner import Learner
from dragoman.training.optimizer import rate_factor

EMBEDDING = "source_embedding.weight"
PRONOUNS = {"fr": ("▁vous", "▁tu"), "de": ("▁Sie", "▁du")}  # formal and informal
REHEARSED = 5  # set phrases in each batch of the last part
REPORTS = 10


class Model(NamedTuple):
    bundle: Bundle
    weights: dict[str, Tensor]

    @classmethod
    def of(cls, bundle: Bundle) -> Self:
        return cls(bundle, {name: own.detach().clone() for name, own in load_network(bundle).named_parameters()})

    def with_manifest(self, **changes: Any) -> Self:
        return self._replace(bundle=replace(self.bundle, manifest=self.bundle.manifest.model_copy(update=changes)))

    def with_formality_tags(self) -> Self:
        """Each tag starts as the pronoun that it asks for."""
        bundle, table = self.bundle, self.weights[EMBEDDING]
        proto = ModelProto.FromString(bundle.vocabulary.source.to_bytes())
        for tag in FORMALITY_TAGS.values():
            proto.pieces.add(piece=tag, type=ModelProto.SentencePiece.CONTROL)
        subwords = Subwords(proto.SerializeToString())
        rows = table[[subwords.pieces.index(piece) for piece in PRONOUNS[bundle.direction.target]]]
        bundle = replace(bundle, vocabulary=Vocabulary(subwords, subwords))
        tagged = self._replace(bundle=bundle, weights=self.weights | {EMBEDDING: torch.cat([table, rows])})
        return tagged.with_manifest(directions=[DirectionSet.of(bundle.direction, "formal")])

    def turned_round(self) -> Self:
        """Its embeddings know both languages, and only its layers must learn anew."""
        old = self.bundle
        direction = Direction(old.direction.target, old.direction.source)
        sides = {"source_orthography": old.target_orthography, "target_orthography": old.source_orthography}
        turned = self._replace(bundle=replace(old, direction=direction, **sides))
        return turned.with_manifest(
            directions=[DirectionSet.of(direction)], length_ratio=round(1 / old.length_ratio, 3)
        )

    def with_layers_of(self, other: "Model", english: Sequence[str], own_language: Sequence[str]) -> Self:
        """Takes over the layers and English pieces of another model into English.

        Its other pieces are moved by the linear map that best carries its English pieces to the other model's.
        """
        tokenizer, table = self.bundle.vocabulary.source, self.weights[EMBEDDING]
        in_english, in_own = (Counter(chain.from_iterable(tokenizer.encode(side))) for side in (english, own_language))
        known = {piece: row for row, piece in enumerate(other.bundle.vocabulary.source.pieces)}
        shared = [
            (row, known[piece])
            for row, piece in enumerate(tokenizer.pieces)
            if piece in known and (2 * in_english[row] >= in_own[row] or not any(map(str.isalpha, piece)))
        ]
        ours, theirs = torch.tensor(shared).T
        wanted = other.weights[EMBEDDING][theirs]
        moved = table @ torch.linalg.lstsq(table[ours], wanted).solution
        return self._replace(weights=other.weights | {EMBEDDING: moved.index_copy(0, ours, wanted)})


def learn(
    model: Model, parts: Sequence[Sequence[Pair]], phrases: Sequence[Pair], valid: Sequence[Pair], **changes: Any
) -> Model:
    """One pass over the parts, one after another, under one schedule. `changes` are to the model's settings."""
    model = model.with_manifest(settings=(settings := model.bundle.settings.model_copy(update=changes)))
    bundle, random = model.bundle, np.random.default_rng(0)
    groups = [list(training_examples(bundle, own.__iter__, len(own), Counter())) for own in parts]
    rehearsed, held_out = (
        list(encode(own, bundle.vocabulary, bundle.prompt, settings, Counter())) for own in (phrases, valid)
    )
    pairs = EncodedPairs.in_memory(chain(*groups, rehearsed))
    starts = [0, *accumulate(map(len, groups))]
    *earlier, last = (
        [start + rows for rows in plan_batches(pairs.lengths[start:end], settings.batch_tokens, None, [start])]
        for start, end in pairwise(starts)
    )
    turns = np.resize(starts[-1] + random.permutation(len(rehearsed)), (len(last), REHEARSED))
    batches = [*chain(*earlier), *map(np.append, last, turns)]

    keep_freed_memory()
    statistics = CorpusStatistics.of(pairs, settings, bundle.vocabulary.target.pieces, len(batches))
    network = models.build_from(settings, bundle.vocabulary.sizes, model.weights)
    learner = Learner(network, settings, ProcessGroup(torch.device("cpu")), statistics)
    for step, rows in enumerate(batches, 1):
        progress = (step - 1) / len(batches)
        learner.learn(pairs, rows, settings.learning_rate * rate_factor(settings, step, progress), progress, [step])
        if (len(batches) - step) % (len(batches) // REPORTS) == 0:
            print(f"step {step} of {len(batches)}:", learner.validate(EncodedPairs.in_memory(held_out)), flush=True)
    weights = {name: weight.detach() for name, weight in network.named_parameters()}
    return model._replace(weights=weights).with_manifest(pairs=sum(map(len, parts)))
