"""A quick look for bad rows before training. It only tells of them: which to drop is the user's to say."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dragoman.corpus.locating import locate
from dragoman.corpus.reading import units_of
from dragoman.corpus.request import Request, parse_columns
from dragoman.errors import DragomanError
from dragoman.suspects.ranking import SuspectSearch
from dragoman.suspects.showing import worst_of_each_kind
from dragoman.training.request import CorpusOptions

CHECKED_CHARACTERS = 400_000  # a second's work, or two
MOST_BYTES = 50_000_000  # A larger archive may take long to open again.
LEAST_SCORE = 0.8
NAMED = 3


def describe_bad_rows(options: CorpusOptions, files: Sequence[Path]) -> Iterator[str]:
    """`files` are those that the run has read. A pipe among them has nothing more to give."""
    if not all(map(Path.is_file, files)) or sum(path.stat().st_size for path in set(files)) > MOST_BYTES:
        return
    languages = options.source_lang, options.target_langs[0]
    search = SuspectSearch(languages, CHECKED_CHARACTERS)
    for name in options.names:
        request = Request(*languages, columns=parse_columns(options.columns), encoding=options.encoding)
        try:
            for unit in units_of(locate([name], request)):
                if search.is_full:
                    break
                if unit.source != unit.target:  # Cleaning drops a copy, and says so.
                    search.see(unit)
        except DragomanError:  # It is for another target language, or plain text for a teacher.
            continue
    if suspects := [suspect for suspect in search.suspects() if suspect.score >= LEAST_SCORE]:
        among = f"the first {search.checked:,}" if search.is_full else f"{search.checked:,}"
        yield f"Of {among} pairs, {len(suspects):,} may be wrong. That drops none; `dragoman inspect` lists more."
        yield from (f"  {unit.place}: {reason}" for unit, reason, _ in worst_of_each_kind(suspects, NAMED))
