"""From two files, or two folders, to pairs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dragoman.alignment import folders
from dragoman.alignment.lattice import BeadPath
from dragoman.alignment.passes import align_documents
from dragoman.alignment.reading import AlignableFile, join, keyed, read_file
from dragoman.alignment.sentences import DocumentSentence
from dragoman.errors import DragomanError
from dragoman.languages import closeness

BATCH_SENTENCES = 20_000  # Documents are aligned together up to so many, so that short ones share a word list.
LEAST_SHARED_KEYS = 0.3  # of the smaller file's
MOST_COPIED = 0.8  # of a translation's characters

FilePair = tuple[AlignableFile, AlignableFile]


class AlignedPair(NamedTuple):
    """Some sentences and their translation. Of a sentence that was left out, the other side is empty."""

    source: str
    target: str
    score: float
    """How probable it is that just these sentences belong together, from 0 to 1."""
    source_lines: tuple[int, ...]
    """Which sentences of the source these are, counted from 0."""
    target_lines: tuple[int, ...]
    source_file: str
    target_file: str


class Drafter(NamedTuple):
    side: int  # that it translates: 0 the source, 1 the target
    translate: Callable[[list[str]], Sequence[str]]


@dataclass(frozen=True)
class Aligner:
    languages: tuple[str, str]
    warn: Callable[[str], None]
    lines: bool = False
    format_name: str | None = None
    encoding: str | None = None
    drafter: Drafter | None = None

    def files(self, source: Path, target: Path) -> tuple[list[Path], list[Path]]:
        if source.is_dir() != target.is_dir() and source.exists() and target.exists():
            raise DragomanError(f"only one of {source} and {target} is a folder; give two files, or two folders")
        if not (source.is_dir() and target.is_dir()):
            for path in source, target:
                if not path.exists():
                    raise DragomanError(f"cannot read {path}: there is no such file or folder")
            return [source], [target]
        sides = zip((source, target), (target, source), self.languages, strict=True)
        found = [folders.documents_in(*side) for side in sides]
        for folder, language, paths in zip((source, target), self.languages, found, strict=True):
            if not paths:
                raise DragomanError(f"{folder} holds no document in {language} that can be read; name another folder")
        return found[0], found[1]

    def align(self, source: Path, target: Path) -> Iterator[AlignedPair]:
        sources, targets = self.files(source, target)
        if source.is_dir():
            pairs = self._paired(sources, targets, (source, target))
        else:
            pairs = iter([(self._read(source, 0), self._read(target, 1))])
        for batch in _batches(pairs):
            texts = [pair for pair in batch if not _has_keys(pair)]
            paths = iter(align_documents([self._drafted(pair) for pair in texts]) if texts else ())
            for pair in batch:
                yield from self._checked(pair, _by_keys(*pair) if _has_keys(pair) else _by_path(*pair, next(paths)))

    def _read(self, path: Path, side: int) -> AlignableFile:
        file = read_file(path, self.languages[side], self.lines, self.format_name, self.encoding)
        if not file.sentences and not file.is_template:
            raise DragomanError(f"{path} has no text in {self.languages[side]} to align")
        return file

    def _readable(self, path: Path, side: int) -> list[AlignableFile]:
        """One bad file must not stop a folder."""
        try:
            return [self._read(path, side)]
        except DragomanError as error:
            self.warn(f"skipped: {error}")
            return []

    def _paired(self, sources: list[Path], targets: list[Path], roots: tuple[Path, Path]) -> Iterator[FilePair]:
        named = folders.pair_by_name(sources, targets, roots, self.languages)
        for source, target in named:
            yield from zip(self._readable(source, 0), self._readable(target, 1), strict=False)
        taken = {path for pair in named for path in pair}
        left = [[path for path in paths if path not in taken] for paths in (sources, targets)]
        if all(left):
            files = [[file for path in paths for file in self._readable(path, side)] for side, paths in enumerate(left)]
            left = [[file.path for file in side] for side in files]
            for pair in folders.pair_by_content(*files):
                taken.update(file.path for file in pair)
                yield pair
        for path in (path for paths in left for path in paths if path not in taken):
            self.warn(f"skipped {path}: nothing in the other folder goes with it")

    def _drafted(self, pair: FilePair) -> tuple[list[DocumentSentence], list[DocumentSentence]]:
        sides = [file.sentences for file in pair]
        if self.drafter:
            own = sides[self.drafter.side]
            drafts = self.drafter.translate([sentence.text for sentence in own])
            sides[self.drafter.side] = [it._replace(draft=draft) for it, draft in zip(own, drafts, strict=True)]
        return sides[0], sides[1]

    def _checked(self, files: FilePair, pairs: list[AlignedPair]) -> list[AlignedPair]:
        names = f"{files[0].path} and {files[1].path}"
        paired = [pair for pair in pairs if pair.source and pair.target]
        copied = sum(len(pair.source) for pair in paired if pair.source == pair.target)
        if not paired:
            cure = "if they are, give -m MODEL, or align them in folders with more such documents"
            self.warn(f"{names} do not seem to be translations of each other, so no pairs were taken; {cure}")
        elif copied > MOST_COPIED * sum(len(pair.source) for pair in paired) and not closeness(*self.languages):
            self.warn(f"{names} hold the same text, not translations of each other, so no pairs were taken")
        else:
            return pairs
        return []


def _batches(pairs: Iterable[FilePair]) -> Iterator[list[FilePair]]:
    batch: list[FilePair] = []
    size = 0
    for pair in pairs:
        if batch and size + len(pair[0].sentences) > BATCH_SENTENCES:
            yield batch
            batch, size = [], 0
        batch.append(pair)
        size += len(pair[0].sentences)
    yield batch


def _has_keys(pair: FilePair) -> bool:
    return all(file.keys for file in pair) or any(file.is_template for file in pair)


def _by_keys(source: AlignableFile, target: AlignableFile) -> list[AlignedPair]:
    source, target = (
        keyed(own.path, other.originals) if own.is_template else own
        for own, other in ((source, target), (target, source))
    )
    sources, targets = (dict(zip(file.keys, file.sentences, strict=True)) for file in (source, target))
    if len(sources.keys() & targets.keys()) < LEAST_SHARED_KEYS * min(len(sources), len(targets)):
        return []
    groups = ([[side[key]] if key in side else [] for side in (sources, targets)] for key in sources | targets)
    return [_pair(source, target, own, other, float(bool(own and other))) for own, other in groups]


def _by_path(source: AlignableFile, target: AlignableFile, path: BeadPath | None) -> list[AlignedPair]:
    if path is None:
        return []
    pairs, i, j = [], 0, 0
    beyond = [len(source.sentences)] * 2 + [len(target.sentences)] * 2
    for (i0, i1, j0, j1), score in zip([*path.beads.tolist(), beyond], [*path.scores, 0], strict=True):
        pairs += [_pair(source, target, [sentence], [], 0) for sentence in source.sentences[i:i0]]
        pairs += [_pair(source, target, [], [sentence], 0) for sentence in target.sentences[j:j0]]
        pairs.append(_pair(source, target, source.sentences[i0:i1], target.sentences[j0:j1], score))
        i, j = i1, j1
    return pairs[:-1]


def _pair(
    source: AlignableFile,
    target: AlignableFile,
    own: list[DocumentSentence],
    other: list[DocumentSentence],
    score: float,
) -> AlignedPair:
    texts = [join([sentence.text for sentence in side]) for side in (own, other)]
    lines = [tuple(sentence.number for sentence in side) for side in (own, other)]
    return AlignedPair(
        texts[0], texts[1], round(float(score), 3), lines[0], lines[1], str(source.path), str(target.path)
    )
