"""Which files a project reads, and where it writes their translations."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from dragoman.errors import DragomanError
from dragoman.formats.table import (
    FORMATS,
    PDF,
    check_output_suffix,
    choose_format,
    format_for_output,
    options_for,
    suffix_of,
)

LANGUAGE = "{lang}"

# Their suffixes are those of documents, but their words are for programs.
_SETTINGS_FILE = re.compile(
    r"(?:_category_|_config|_toc|authors|mkdocs|package|package-lock|sidebars|tags|tsconfig|docker-compose)\.(?:json|ya?ml)"
    r"|.*\.config\.(?:json|ya?ml)|(?:cmakelists|robots|ads|security|runtime|(?:(?:dev|test|docs?)[-_])?requirements(?:[-_.].*)?|constraints)\.txt"
)


@dataclass(frozen=True)
class ProjectLayout:
    source: Path  # a folder or a file
    pattern: Path  # The output, in which `LANGUAGE` stands for the code of a language.
    format_name: str | None = None

    def __post_init__(self) -> None:
        if not self.source.exists():
            raise DragomanError(f"cannot read {self.source}: there is no such file or folder; name one to translate")
        if self.is_folder and self.format_name:
            raise DragomanError(f"{self.source} is a folder, in which each suffix names a format; leave out --format")
        if not self.is_folder and LANGUAGE not in str(self.pattern):
            raise DragomanError(f"{self.pattern} does not have {LANGUAGE} in it; write it like locales/{LANGUAGE}.json")

    @cached_property
    def is_folder(self) -> bool:
        return self.source.is_dir()

    @cached_property
    def home(self) -> Path:
        """The folder of the state file: the one above the translations, so that it is not published with them."""
        folder = next(folder for folder in (self.pattern, *self.pattern.parents) if LANGUAGE not in str(folder))
        if folder != self.pattern or real(self.source).is_relative_to(real(folder)):
            return folder
        return folder / ".." if folder.name in ("", "..") else folder.parent

    def check(self, languages: Collection[str]) -> None:
        if len(languages) > 1 and LANGUAGE not in str(self.pattern):
            example = self.pattern / LANGUAGE
            raise DragomanError(f"several languages cannot share {self.pattern}; write it like '{example}'")
        for language in languages:
            root = self.root(language)
            if real(root) == real(self.source):
                raise DragomanError(f"{root} is the input itself; write to another place, or leave {language} out")
            if self.is_folder and root.exists() and not root.is_dir():
                raise DragomanError(f"{root} is a file; name a folder for the translation of {self.source}")
            if not self.is_folder:
                output = self.output_of(self.source, language)
                check_output_suffix(output, choose_format(self.source, self.format_name), self.source)

    def root(self, language: str) -> Path:
        return Path(str(self.pattern).replace(LANGUAGE, language))

    def output_of(self, source: Path, language: str) -> Path:
        root = self.root(language)
        if self.is_folder:
            output = root / source.relative_to(self.source)
        elif root.is_dir() or (source.suffix and not self.pattern.suffix):
            output = root / (f"{source.stem}.docx" if source.suffix.lower() == ".pdf" else source.name)
        else:
            return root
        return output.with_suffix(".po") if output.suffix.lower() == ".pot" else output

    def limit(self, language: str) -> Path:
        """The folder out of which no link may lead an output."""
        return real(self.root(language) if self.is_folder else self.output_of(self.source, language).parent)

    def is_document(self, source: Path) -> bool:
        """Other files are copied. So is a PDF, since pages link to it by a name that its translation would not keep."""
        if not self.is_folder:
            return True
        if source.suffix.lower() not in FORMATS or _SETTINGS_FILE.fullmatch(source.name.lower()):
            return False
        return (options := options_for(source)).chosen_by == "suffix" and options.format != PDF

    def formats_of(self, source: Path, output: Path) -> tuple[str, str]:
        """The format that translates the source, and the one that reads the output."""
        if (chosen := choose_format(source, self.format_name)) != PDF:
            return chosen, choose_format(None, suffix_of(chosen))
        return format_for_output(chosen, output), FORMATS[".docx" if output.suffix.lower() == ".docx" else ".md"]

    def owns(self, name: str, language: str) -> bool:
        """Whether a recorded output stands where this project writes that language. Projects may share a state file."""
        return PurePosixPath(name).is_relative_to(
            self.name_of(self.root(language) if self.is_folder else self.output_of(self.source, language))
        )

    def is_left_over(self, name: str, source_name: str, language: str) -> bool:
        """Whether a recorded output is this project's, and has lost its source."""
        source = Path(os.path.abspath(self.home / source_name))  # noqa: PTH100
        if not (self.is_folder and source.is_relative_to(folder := os.path.abspath(self.source))):  # noqa: PTH100
            return False
        output = self.output_of(self.source / source.relative_to(folder), language)
        is_own = name == self.name_of(output) and real(output).is_relative_to(self.limit(language))
        return is_own and not os.path.lexists(source)

    def sources(self, languages: Collection[str], warn: Callable[[str], None]) -> list[Path]:
        """Without hidden files, and without the translations into `languages`, which may lie inside the source."""
        if not self.is_folder:
            return [self.source]
        return list(self._walk(self.source, {real(self.root(language)) for language in languages}, warn))

    def remove_empty_folders(self, output: Path, language: str) -> None:
        """Those that held an output which is gone."""
        with suppress(OSError):  # at the first folder that is not empty
            for folder in output.relative_to(root := self.root(language)).parents[:-1]:
                (root / folder).rmdir()

    def name_of(self, path: Path) -> str:
        """As the state file has it, wherever the project stands and on any system."""
        try:
            return Path(os.path.relpath(path, self.home)).as_posix()
        except ValueError:  # On Windows, no relative path leads to another drive.
            return Path(os.path.abspath(path)).as_posix()  # noqa: PTH100

    def _walk(self, folder: Path, outputs: set[Path], warn: Callable[[str], None]) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            # Office's lock files open with ~$.
            if path.name.startswith((".", "~$")) or path.name in ("node_modules", "__pycache__"):
                continue
            if path.is_symlink() and not (path.is_file() and real(path).is_relative_to(real(self.source))):
                warn(f"{path} is skipped, as it does not link to a file in {self.source}; put a copy in its place")
            elif path.is_file() or (path.is_dir() and not os.access(path, os.R_OK | os.X_OK)):
                yield path  # A folder that cannot be listed fails as a file that cannot be read does.
            elif path.is_dir() and real(path) not in outputs:
                yield from self._walk(path, outputs, warn)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises a RuntimeError for links that lead in a circle.
