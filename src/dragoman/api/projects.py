"""`translate_project`, and the models that it loads when it needs them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dragoman.content.passages import Passage, TranslatePassages
from dragoman.errors import DragomanError, ModelError
from dragoman.languages import UNDETERMINED
from dragoman.projects.layout import ProjectLayout
from dragoman.projects.run import ProjectRun
from dragoman.projects.state import ProjectState
from dragoman.projects.summary import ProjectSummary

if TYPE_CHECKING:
    from dragoman.api.finding import Route
    from dragoman.api.loading import PathLike, Tables


def translate_project(
    input: "PathLike",
    output: "PathLike",
    model: "PathLike | Sequence[PathLike] | None" = None,
    *,
    source: str | None = None,
    target: str | Sequence[str] | None = None,
    check: bool = False,
    format: str | None = None,
    beam: int | None = None,
    encoding: str | None = None,
    progress: Callable[[float], None] | None = None,
    warn: Callable[[str], None] | None = None,
    numbers: Literal["keep", "local"] | None = None,
    glossary: "Tables | None" = None,
    memory: "Tables | None" = None,
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> ProjectSummary:
    """Bring the translations of a folder or a file up to date. In `output`, `{lang}` stands for each `target`.

    Only new and changed strings are translated, and a person's edits are kept. A bad file does not stop the others,
    and is named in the summary's `failed`. With `check`, nothing is written and no model is loaded.
    The other arguments are those of `load` and of `Translator.translate_file`.
    """
    options = {"numbers": numbers, "glossary": glossary, "memory": memory}
    options |= {"engine": engine, "device": device, "threads": threads}  # type: ignore[dict-item]
    names = [] if model is None else [str(name) for name in (model if isinstance(model, list | tuple) else [model])]
    models = LazyModels(names, source, options, beam, check, warn)
    return run_project(ProjectLayout(Path(input), Path(output), format), target, models, encoding, progress)


@dataclass
class LazyModels:
    names: Sequence[str]
    source: str | None
    options: dict[str, Any]  # of `load_route`
    beam: int | None
    check: bool
    warn: Callable[[str], None] | None
    announce: Callable[["Route"], None] = lambda _: None
    files: list[Path] = field(default_factory=list)
    _routes: dict[str | None, "Route"] = field(default_factory=dict)
    _loaded: tuple[str, TranslatePassages] | None = None  # Languages take turns, so one model at a time will do.

    def source_lang(self, target_lang: str) -> str:
        if self.source or self.check:
            return self.source or UNDETERMINED
        return self.route(None, target_lang)[0].source

    def translate(self, passages: Sequence[Passage], source_lang: str, target_lang: str) -> list[Passage]:
        if self._loaded is None or self._loaded[0] != target_lang:
            from dragoman.api.loading import files_read_by, load_route, passage_translator

            self._loaded = None
            with _ending_the_run():
                self.announce(route := self.route(source_lang, target_lang))
                translator = load_route(route, **self.options)
                self._loaded = target_lang, passage_translator(translator, self.beam, self.warn)
                self._loaded[1]([])  # It refuses a beam that is out of range.
            self.files += files_read_by(translator)
        return self._loaded[1](passages)

    def route(self, source_lang: str | None, target_lang: str | None) -> "Route":
        from dragoman.api.finding import find_route

        if target_lang not in self._routes:
            with _ending_the_run():
                self._routes[target_lang] = find_route(self.names, self.source or source_lang, target_lang)
        return self._routes[target_lang]


def run_project(
    layout: ProjectLayout,
    target: str | Sequence[str] | None,
    models: LazyModels,
    encoding: str | None,
    progress: Callable[[float], None] | None,
) -> ProjectSummary:
    earlier = ProjectState(layout.home).languages()
    if target is not None:
        languages = [code.strip() for code in (target.split(",") if isinstance(target, str) else target)]
    elif earlier and (models.check or not models.names):
        languages = list(earlier)
    else:
        languages = [models.route(None, None)[-1].target]
    if not languages or not all(re.fullmatch(r"\w[\w@+-]*", code) for code in languages):
        raise DragomanError(f"--to {','.join(languages)} is not a list of languages; write it like fr,de,pt-BR")
    layout.check(languages)
    if models.source is None and not models.names and len(sources := set(earlier.values()) - {""}) == 1:
        models.source = sources.pop()
    for language in languages:
        if language not in earlier and not models.check:  # A model that cannot be had is better known at the start.
            models.route(None, language)
    quiet: Callable[[Any], None] = lambda _: None  # noqa: E731
    once = list(dict.fromkeys(languages))
    return ProjectRun(layout, once, models, models.check, encoding, progress or quiet, models.warn or quiet).run()


@contextmanager
def _ending_the_run() -> Iterator[None]:
    try:
        yield
    except DragomanError as error:
        raise ModelError(str(error)) from None
