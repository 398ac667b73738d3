"""`align`."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from dragoman.alignment.aligner import AlignedPair, Aligner, Drafter
from dragoman.api.finding import Route, find_route
from dragoman.api.loading import PathLike, Translator, as_list, load_route
from dragoman.errors import DragomanError

DRAFTED_AT_ONCE = 512  # sentences


def align(
    source: PathLike,
    target: PathLike,
    source_lang: str,
    target_lang: str,
    *,
    model: PathLike | None = None,
    lines: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    warn: Callable[[str], None] | None = None,
) -> list[AlignedPair]:
    """The sentences of a document and of its translation, or of two folders, in pairs and in their order.

    A sentence that has no translation comes with an empty other side. With `lines`, each line is one sentence.
    Documents that are not translations of each other give nothing; `warn` hears of them, or else Python warns.
    The `model` may translate in either direction.
    """
    drafter = None
    if model is not None:
        route = route_either_way(as_list(model), source_lang, target_lang)
        drafter = drafter_of(load_route(route[1]), route[0])
    aligner = Aligner((source_lang, target_lang), warn or warnings.warn, lines, format, encoding, drafter)
    return list(aligner.align(Path(source), Path(target)))


def route_either_way(models: Sequence[str], source_lang: str, target_lang: str) -> tuple[int, Route]:
    """The side that the models translate, and their route."""
    try:
        return 0, find_route(models, source_lang, target_lang)
    except DragomanError as error:
        try:
            return 1, find_route(models, target_lang, source_lang)
        except DragomanError:
            raise error from None


def drafter_of(translator: Translator, side: int) -> Drafter:
    return Drafter(side, partial(_drafts, translator))


def _drafts(translator: Translator, texts: list[str]) -> list[str]:
    """Only their words count, for which greedy search will do."""
    batches = (texts[start : start + DRAFTED_AT_ONCE] for start in range(0, len(texts), DRAFTED_AT_ONCE))
    return [draft.text for batch in batches for draft in translator.translate(batch, beam=1)]
