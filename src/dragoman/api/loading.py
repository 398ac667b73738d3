"""`load`, and the translator that it gives."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, overload

from dragoman.api.finding import open_model
from dragoman.bundle import Bundle
from dragoman.engines import open_engine
from dragoman.errors import DragomanError
from dragoman.translator import TextTranslator, Translation

PathLike = str | os.PathLike[str]
Table = PathLike | Mapping[str, str]


def as_list(paths: PathLike | Iterable[PathLike]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


class Translator:
    """A loaded model. Threads may share it, and it prints nothing. `load` makes one; the constructor is private."""

    def __init__(self, fast: TextTranslator, make_torch: Callable[[], TextTranslator]) -> None:
        self._fast, self._make_torch = fast, make_torch

    @property
    def source_lang(self) -> str:
        return self._fast.bundle.manifest.source_lang

    @property
    def target_lang(self) -> str:
        return self._fast.bundle.manifest.target_lang

    @overload
    def translate(  # type: ignore[overload-overlap]
        self, texts: str, *, beam: int | None = None, n_best: int = 1, explain: bool = False
    ) -> Translation: ...

    @overload
    def translate(
        self, texts: Iterable[str], *, beam: int | None = None, n_best: int = 1, explain: bool = False
    ) -> list[Translation]: ...

    def translate(
        self, texts: str | Iterable[str], *, beam: int | None = None, n_best: int = 1, explain: bool = False
    ) -> Translation | list[Translation]:
        """A translation for each text, or one for one. A text may hold many sentences and lines."""
        run = self._torch.explain if explain else self._fast.translate
        return run([texts], beam, n_best)[0] if isinstance(texts, str) else run(texts, beam, n_best)

    def translate_file(
        self,
        source: PathLike,
        output: PathLike | BinaryIO,
        *,
        beam: int | None = None,
        encoding: str | None = None,
        progress: Callable[[float], None] | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        """Translate a document into one of the same format. `progress` hears the share done, `warn` of each repair."""
        from dragoman import documents

        documents.translate_file(
            partial(self._fast.translate_passages, beam=beam, warn=warn),
            Path(source),
            Path(output) if isinstance(output, str | os.PathLike) else output,
            source_lang=self.source_lang,
            target_lang=self.target_lang,
            encoding=encoding,
            progress=progress,
            notify=warn or (lambda _: None),
        )

    @cached_property
    def _torch(self) -> TextTranslator:
        return self._make_torch()


def load(
    model: PathLike | Sequence[PathLike],
    *,
    glossary: Table | None = None,
    memory: Table | None = None,
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Translator:
    """Open a model, or several as an ensemble: a folder, a starter such as "en-fr", or "hf:OWNER/NAME".

    `glossary` holds terms and `memory` whole sentences, each as a corpus or as a mapping from source to target.
    `engine` is "torch" or "ct2"; by default, the faster of those that can run the model.
    """
    bundles = [open_model(name) for name in as_list(model)]
    if not bundles:
        raise DragomanError("no model was given; name a folder that `dragoman train` made")
    terms, remembered = read_glossary(glossary, bundles[0]), read_table(memory, bundles[0])

    def make(name: str | None) -> TextTranslator:
        return TextTranslator(bundles, open_engine(bundles, name, device, threads), terms, remembered)

    fast = make(engine)
    return Translator(fast, lambda: fast if engine == "torch" else make("torch"))


def read_table(table: Table | None, bundle: Bundle) -> list[tuple[str, str]]:
    if not isinstance(table, str | os.PathLike):
        return list(dict(table or {}).items())
    from dragoman.corpus import read_pairs

    return list(read_pairs(as_list(table), bundle.manifest.source_lang, bundle.manifest.target_lang))


def read_glossary(table: Table | None, bundle: Bundle) -> list[tuple[str, str]]:
    if not isinstance(table, str | os.PathLike):
        return read_table(table, bundle)
    from dragoman.corpus.terms import read_terms

    return list(read_terms(os.fspath(table), bundle.manifest.source_lang, bundle.manifest.target_lang))
