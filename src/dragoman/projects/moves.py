"""Following what has moved: a source that was renamed, and a state file that stood among the translations."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from dragoman.errors import DragomanError
from dragoman.files import move, remove
from dragoman.projects.checksums import checksum
from dragoman.projects.layout import LANGUAGE, ProjectLayout, real
from dragoman.projects.outline import ProjectFile
from dragoman.projects.state import ProjectState

RENAMED = 0.5  # the share of its strings that a source must have of one that is gone, to be taken for it


def open_state(layout: ProjectLayout, moves_it: bool) -> ProjectState:
    """The project's state. Format 1 stood inside an output folder with no {lang}, and its records are taken out."""
    state = ProjectState(layout.home)
    if LANGUAGE in str(layout.pattern) or layout.pattern == layout.home or not layout.pattern.is_dir():
        return state
    inner = ProjectState(layout.pattern)
    inner.recover()
    for name, record in list(inner.files.items()):
        source = Path(os.path.abspath(layout.pattern / record.source))  # noqa: PTH100
        if source == Path(os.path.abspath(layout.source / name)).with_suffix(source.suffix):  # noqa: PTH100
            state.files[layout.name_of(layout.pattern / name)] = inner.files.pop(name).changed(
                source=layout.name_of(source)
            )
    if moves_it and inner.path.exists():
        state.save()
        inner.save()
        if not inner.files:
            remove(inner.path)
    return state


def recorded_languages(layout: ProjectLayout, state: ProjectState) -> dict[str, str]:
    """Each language that the project has been translated into, with its source language."""
    records = (record for name, record in state.files.items() if layout.owns(name, record.target_lang))
    return dict(sorted({(record.target_lang, record.source_lang) for record in records}))


def follow_renamed(
    layout: ProjectLayout,
    state: ProjectState,
    sources: Sequence[Path],
    language: str,
    read: Callable[[Path], ProjectFile],
) -> None:
    """Gives each new source the record and the translated file of one that is gone and had the same strings."""
    records = ((name, record) for name, record in state.files.items() if record.target_lang == language)
    gone = {name: record for name, record in records if layout.is_left_over(name, record.source, language)}
    holders: dict[str, list[str]] = {}
    for name, record in gone.items():
        for text in {string.key if not string.source else string.source for string in record.strings}:
            holders.setdefault(text or "", []).append(name)
    for source in sources if holders else ():
        output = layout.output_of(source, language)
        if layout.name_of(output) in state.files or not layout.is_document(source):
            continue
        with suppress(DragomanError, OSError):  # Its own turn reports what is wrong with it.
            file = read(source)
            texts = {string.text or string.key or "" for string in file.outline.strings}
            shared = Counter(
                name
                for text in texts
                for name in holders.get(text, ())
                if name in gone and name.endswith(output.suffix)
            )
            # Of several that are equal, the one that has kept its name or its very content.
            ranks = {
                name: (count, Path(name).name == output.name, gone[name].source_checksum == checksum(file.data))
                for name, count in shared.items()
                if count >= RENAMED * min(len(texts), len(gone[name].strings)) and 4 * count >= len(gone[name].strings)
            }
            if ranks and _move(layout, state, best := max(ranks, key=ranks.__getitem__), source, output, language):
                del gone[best]


def _move(layout: ProjectLayout, state: ProjectState, name: str, source: Path, output: Path, language: str) -> bool:
    """A person may have renamed the translated file too. Where both files are there, neither moves."""
    old = layout.home / name
    if (old.exists() and os.path.lexists(output)) or not real(output).is_relative_to(layout.limit(language)):
        return False
    if old.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        move(old, output)
        layout.remove_empty_folders(old, language)
    state.files[layout.name_of(output)] = state.files.pop(name).changed(source=layout.name_of(source))
    state.save()
    return True
