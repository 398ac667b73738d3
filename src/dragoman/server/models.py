"""Opens the models to be served, and gives each the glossaries and memories that are meant for its languages."""

from collections.abc import Callable, Sequence
from itertools import islice

from dragoman.api.finding import open_model
from dragoman.api.loading import read_glossary, read_table
from dragoman.bundle import Bundle
from dragoman.engines import open_engine
from dragoman.errors import DragomanError
from dragoman.translator import TextTranslator

Entries = list[tuple[str, str]]

_NO_LANGUAGE = "qtz"  # a code for private use, which no file will name
_COMPARED = 20  # entries


def open_models(
    names: Sequence[str],
    glossaries: Sequence[str],
    memories: Sequence[str],
    device: str,
    threads: int | None,
    tell: Callable[[str], None],
) -> list[TextTranslator]:
    """`tell` hears which models each file went to."""
    bundles = [open_model(name) for name in names]

    def gather(files: Sequence[str], read: Callable[[str, Bundle], Entries]) -> list[Entries]:
        gathered: list[Entries] = [[] for _ in bundles]
        for file in files:
            counts = []
            for bundle, so_far, entries in zip(bundles, gathered, _share_out(file, bundles, read), strict=True):
                so_far += entries
                counts.append(f"{len(entries):,} for {bundle.manifest.source_lang}-{bundle.manifest.target_lang}")
            tell(f"entries in {file}: {', '.join(counts)}")
        return gathered

    tables = zip(bundles, gather(glossaries, read_glossary), gather(memories, read_table), strict=True)
    return [
        TextTranslator([bundle], open_engine([bundle], None, device, threads), terms, remembered)
        for bundle, terms, remembered in tables
    ]


def _share_out(file: str, bundles: Sequence[Bundle], read: Callable[[str, Bundle], Entries]) -> list[Entries]:
    """Among several models, a file's translations go only to those whose target language the file names."""
    if len(bundles) == 1:
        return [read(file, bundles[0])]
    shares, errors = [], []
    for bundle in bundles:
        try:
            entries = read(file, bundle)
        except DragomanError as error:
            entries = []
            errors.append(error)
        translates = any(target not in ("", source) for source, target in entries)
        shares.append([] if translates and _reads_as_any_language(file, bundle, entries) else entries)
    if len(errors) == len(bundles):
        raise errors[0]
    if not any(shares):
        raise DragomanError(
            f"{file} does not say which of the served languages it is for; give it a header that names them, "
            "such as English and French"
        )
    return shares


def _reads_as_any_language(file: str, bundle: Bundle, entries: Entries) -> bool:
    """Every format names languages in its own way. A file that gives the same for a made-up one has named none."""
    from dragoman.corpus import read_pairs

    try:
        pairs = read_pairs([file], bundle.manifest.source_lang, _NO_LANGUAGE)
        return list(islice(pairs, _COMPARED)) == entries[:_COMPARED]
    except DragomanError:
        return False
