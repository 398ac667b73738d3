"""Which languages a corpus holds, for a command that takes corpora of several kinds at once."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from dragoman.corpus.naming import is_for_other_languages
from dragoman.corpus.pair import Pair
from dragoman.corpus.reading import read_pairs
from dragoman.corpus.request import NoTargetFileError, OneColumnError, Part, Request
from dragoman.errors import DragomanError

COMPARED_PAIRS = 50


def is_plain_text(name: str, source: str, target: str, columns: str | None, encoding: str | None) -> bool:
    """Whether it is one file of sentences with no translations, neither in it nor beside it."""
    try:
        if Path(name).is_file():
            next(read_pairs([name], source, target, columns=columns, encoding=encoding))
    except (OneColumnError, NoTargetFileError):
        return True
    return False


def corpora_by_target(
    names: Sequence[str],
    source: str,
    targets: Sequence[str],
    part: Part = "train",
    columns: str | None = None,
    encoding: str | None = None,
) -> dict[str, list[str]]:
    """For each target language, the corpora that have it."""
    if len(targets) == 1:
        return {targets[0]: list(names)}
    found: dict[str, list[str]] = {target: [] for target in targets}
    for name in names:
        for target in _targets_in(name, source, targets, part, columns, encoding):
            found[target].append(name)
    return found


def _targets_in(
    name: str, source: str, targets: Sequence[str], part: Part, columns: str | None, encoding: str | None
) -> list[str]:
    openings: dict[str, list[Pair]] = {}
    errors = []
    for target in targets:
        try:
            pairs = read_pairs([name], source, target, part=part, columns=columns, encoding=encoding)
            openings[target] = list(islice(pairs, COMPARED_PAIRS))
        except DragomanError as error:
            errors.append(error)
    if not openings:
        raise errors[0]
    if len({tuple(pairs) for pairs in openings.values()}) == len(openings):
        return list(openings)
    # A table with no header gives the same pairs whatever language it is asked for, so only its name can tell.
    named = [target for target in openings if not is_for_other_languages(PurePosixPath(name), Request(source, target))]
    if len(named) != 1:
        raise DragomanError(
            f"{name} does not say whether it is in {' or '.join(openings)}; "
            f"give it a header with the languages' codes, or a name such as {source}-{targets[0]}.tsv"
        )
    return named
