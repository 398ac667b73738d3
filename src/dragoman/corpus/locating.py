"""From what the user typed (a file, an archive, a folder, a prefix or a corpus's name) to the files to read."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dragoman.corpus import containers, formats, named, naming
from dragoman.corpus.entry import Entry, explained
from dragoman.corpus.grouping import Bitext, bitexts_of, group
from dragoman.corpus.request import NoTargetFileError, Request
from dragoman.errors import DragomanError


class Corpus(NamedTuple):
    name: str
    bitexts: list[Bitext]
    request: Request  # a named corpus knows its own columns and encoding


def locate(corpora: Sequence[str | Path], request: Request) -> list[Corpus]:
    """All are found before any is read, so that a slip in the last name costs no time."""
    located = []
    first_named: dict[tuple[str, ...], str] = {}
    for name in map(str, corpora):
        with explained(name):
            corpus = _locate(name, request)
        # The shell turns train.* into train.en and train.fr, which are one corpus.
        files = tuple(entry.name for bitext in corpus.bitexts for entry in bitext)
        if first_named.setdefault(files, name) == name:
            located.append(corpus)
    return located


def files_of(corpora: Iterable[Corpus]) -> list[Path]:
    """Every file on disk that reading them opens."""
    homes = (entry.home for corpus in corpora for bitext in corpus.bitexts for entry in bitext)
    return list(dict.fromkeys(homes))


def _locate(name: str, request: Request) -> Corpus:
    if not name:
        raise DragomanError("a corpus's name is empty; give a file, a folder or a prefix")
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if named.is_name(name) and not path.exists():
        files, request = named.fetch(name, request)
        entries = [member for file in files for member in _unpacked(Entry.on_disk(file))]
        bitexts = bitexts_of(entries, name, request)
    elif path.is_dir():
        bitexts = bitexts_of(containers.folder_entries(path), name, request)
    elif path.exists() and containers.is_archive(archive := Entry.on_disk(path)):
        bitexts = bitexts_of(containers.archive_entries(archive), name, request)
    elif path.exists():
        bitexts = [_with_partner(Entry.on_disk(path), _neighbours(path, request), request)]
    elif holder := next((parent for parent in path.parents if parent.is_file()), None):
        bitexts = _within(Entry.on_disk(holder), PurePosixPath(path.relative_to(holder).as_posix()), name, request)
    else:
        bitexts = [_by_prefix(_files_in(path.parent), path.name, name, request)]
    return Corpus(name, bitexts, request)


def _unpacked(entry: Entry) -> list[Entry]:
    return containers.archive_entries(entry, under=entry.path) if containers.is_archive(entry) else [entry]


def _files_in(folder: Path) -> list[Entry]:
    return [Entry.on_disk(file) for file in sorted(folder.iterdir()) if file.is_file()] if folder.is_dir() else []


def _neighbours(file: Path, request: Request) -> list[Entry]:
    return _files_in(file.parent) if naming.side_of(PurePosixPath(file.name), request) else []


def _with_partner(entry: Entry, neighbours: Sequence[Entry], request: Request) -> Bitext:
    """A file that was named, with the other of two aligned files if it is one."""
    side = None if entry.suffix in formats.BY_SUFFIX else naming.side_of(entry.plain_path, request)
    if side is None:
        return (entry,)
    sides = ((other, naming.side_of(other.plain_path, request)) for other in neighbours)
    others = [other for other, its in sides if its and its.shape == side.shape and its.role != side.role]
    if bitext := group([entry, *others], request).aligned.get(side.shape):
        return bitext
    if side.shape[1] in ("", ".xml", ".sgm") and side.shape[0].endswith("."):
        raise _no_partner(entry, request)
    return (entry,)


def _within(archive: Entry, inner: PurePosixPath, name: str, request: Request) -> list[Bitext]:
    """A file, a folder or a prefix inside an archive."""
    entries = containers.archive_entries(archive) if containers.is_archive(archive) else []
    if below := [replace(e, path=e.path.relative_to(inner)) for e in entries if inner in e.path.parents]:
        return bitexts_of(below, name, request)
    beside = [replace(e, path=PurePosixPath(e.path.name)) for e in entries if e.path.parent == inner.parent]
    if entry := next((entry for entry in beside if entry.path.name == inner.name), None):
        return [_with_partner(entry, beside, request)]
    return [_by_prefix(beside, inner.name, name, request)]


def _by_prefix(neighbours: Sequence[Entry], prefix: str, name: str, request: Request) -> Bitext:
    """`train` is train.en with train.fr; or else the one of train.tsv, train.tags.en-fr.en and so on that exists."""
    prefix = prefix.rstrip(".")
    aligned, bilingual, unmatched = group((e for e in neighbours if e.path.name.startswith(prefix)), request)
    if exact := sorted(shape for shape in aligned if shape[0][:-1] == prefix):
        return aligned[exact[0]]
    near = [bitext for shape, bitext in aligned.items() if shape[0].startswith(f"{prefix}.")]
    near += [(entry,) for entry in bilingual if prefix in (entry.plain_path.stem, entry.plain_path.name)]
    if len(near) == 1:
        return near[0]
    if near:
        raise DragomanError(f"{name} could mean {near[0][0].name} or {near[1][0].name}; name one of them")
    if lone := [entry for entry in unmatched if entry.path.name.startswith(f"{prefix}.")]:
        raise _no_partner(lone[0], request)
    similar = difflib.get_close_matches(prefix, [entry.path.name for entry in neighbours], 1, cutoff=0.5)
    cure = f"the nearest name there is {similar[0]}" if similar else "check the path"
    raise DragomanError(
        f"{name}: no such file or folder, nor {prefix}.{request.source_lang} and {prefix}.{request.target_lang}; {cure}"
    )


def _no_partner(entry: Entry, request: Request) -> DragomanError:
    side = naming.side_of(entry.plain_path, request)
    assert side is not None
    partner = request.languages[1 - side.role].join(side.shape)
    kind = NoTargetFileError if side.role == 0 else DragomanError
    return kind(f"{entry.name} has no partner: put {partner} beside it, or check --from and --to")
