"""`evaluate`."""

from collections.abc import Iterable, Sequence
from typing import Literal

from dragoman.api.corpora import read_corpus
from dragoman.api.finding import open_model
from dragoman.api.loading import PathLike, Translator, as_list, load, load_route
from dragoman.corpus import Pair
from dragoman.errors import DragomanError
from dragoman.evaluation.scores import Scores, score
from dragoman.languages import closeness, closest

Model = Translator | PathLike | Sequence[PathLike]


def evaluate(
    model: Model | None,
    corpus: PathLike,
    *,
    source: str | None = None,
    target: str | None = None,
    compare: Model | None = None,
    beam: int | None = None,
    part: Literal["train", "valid", "test"] = "test",
    columns: str | None = None,
    encoding: str | None = None,
) -> Scores:
    """BLEU and chrF on a corpus. With `compare`, also whether that other model really differs.

    `model`, `source` and `target` are as in `load`.
    """
    first = model if isinstance(model, Translator) else load(model, source=source, target=target)
    languages = first.source_lang, first.target_lang
    if not all(code is None or closest([own], code) for own, code in zip(languages, (source, target), strict=True)):
        raise DragomanError(f"{first.model} was loaded to translate {' to '.join(languages)}; load it again")
    if compare is None or isinstance(compare, Translator):
        other = compare
    else:
        other = load_route([[open_model(name).nearest_to(*languages) for name in as_list(compare)]])
    pairs = read_corpus(corpus, *languages, part=part, columns=columns, encoding=encoding)
    return score_on_pairs(first, other, pairs, corpus, beam)


def score_on_pairs(
    first: Translator, other: Translator | None, pairs: Iterable[Pair], corpus: PathLike, beam: int | None
) -> Scores:
    languages = first.source_lang, first.target_lang
    if other and not all(map(closeness, languages, (other.source_lang, other.target_lang))):
        raise DragomanError(
            f"--compare needs a model from {' to '.join(languages)}, "
            f"and this one is from {other.source_lang} to {other.target_lang}"
        )
    whole = [pair for pair in pairs if all(pair)]
    if not whole:
        raise DragomanError(f"{corpus} holds no sentence with a translation; give a corpus of pairs")
    sources, references = zip(*whole, strict=True)
    outputs = first.translate(sources, beam=beam)
    return score(outputs, references, first.target_lang, other.translate(sources, beam=beam) if other else None)
