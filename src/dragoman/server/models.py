"""Opens the models to be served, and gives each direction the glossaries and memories that are meant for it."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from dragoman.api import catalogue
from dragoman.api.downloading import Tell
from dragoman.api.finding import backend_of, best_models, is_language_model, named_backend, open_model
from dragoman.api.loading import read_glossary
from dragoman.backends import Backend, Hardware
from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.bundle import Bundle
from dragoman.directions import describe_directions, each_direction
from dragoman.engines import open_engine
from dragoman.engines.base import Engine
from dragoman.errors import DragomanError
from dragoman.languages import LanguageTag, parse, variety
from dragoman.memory import Memory
from dragoman.text.glossary import Glossary
from dragoman.translator import Numbers, Pipeline

Entries = list[tuple[str, str]]
Languages = tuple[str, str]
Table = TypeVar("Table", Entries, Memory)

MOST_WITH_TABLES = 250  # directions, since a glossary or a memory is read once for each

_NO_LANGUAGE = "qtz"  # a code for private use, which no file will name
_COMPARED = 20  # entries


def choose_models(names: Sequence[str], source: str | None, target: str | None) -> list[Backend]:
    """The models of each direction to be served, its default first. `source` and `target` narrow them down."""
    language_models = [named_backend([name], source, target) for name in filter(is_language_model, names)]
    others = [name for name in names if not is_language_model(name)]
    bundles = _choose_bundles(others, source, target) if others or not language_models else []
    return [*language_models, *(backend_of([bundle]) for bundle in bundles)]


def _choose_bundles(names: Sequence[str], source: str | None, target: str | None) -> list[Bundle]:
    if source and target and not names:
        return best_models(source, target)
    installed = (offer.name for offer in catalogue.offers() if offer.may_be_chosen and offer.is_installed)
    bundles = [open_model(name) for name in names or dict.fromkeys([*catalogue.STARTERS, *installed])]
    ways = [list(each_direction(bundle.manifest.directions, source, target)) for bundle in bundles]
    if not any(ways):
        offered = describe_directions([group for bundle in bundles for group in bundle.manifest.directions])
        raise DragomanError(f"no model to be served fits --from and --to; they offer {offered}")

    # Of named models, one of few directions comes before one of many.
    rivals: dict[tuple[LanguageTag, LanguageTag], list[Bundle]] = {}
    for bundle, directions in sorted(zip(bundles, ways, strict=True), key=lambda entry: len(entry[1]) if names else 0):
        for direction in directions:
            own = rivals.setdefault((parse(direction.source), parse(direction.target)), [])
            if len(directions) == 1 or all(rival.name != bundle.name for rival in own):  # It may list a language twice.
                own.append(bundle.asked(direction))
    return [bundle for own in rivals.values() for bundle in (own if names or len(own) == 1 else _best_first(own))]


def _best_first(rivals: Sequence[Bundle]) -> list[Bundle]:
    """Of the catalogue's models for one direction."""
    order = [legs[0].offer.name for legs in catalogue.direct_routes(*rivals[0].direction[:2])]
    return sorted(rivals, key=lambda bundle: order.index(bundle.name) if bundle.name in order else len(order))


def open_models(
    backends: Sequence[Backend],
    glossaries: Sequence[str],
    memories: Sequence[str],
    device: str,
    threads: int | None,
    tell: Tell,
    numbers: Numbers | None = None,
    are_added: bool = False,
    asked: tuple[str | None, str | None] = (None, None),
) -> list[Pipeline]:
    """The directions of one model share its weights. `tell` hears which directions each file went to.

    Models that `are_added` to a running server get only the files that name their language. Files are read for the
    regions that the user `asked` for.
    """
    pairs = list(dict.fromkeys((backend.source, backend.target) for backend in backends))
    if (glossaries or memories) and len(pairs) > MOST_WITH_TABLES:
        raise DragomanError(
            f"--glossary and --memory take up to {MOST_WITH_TABLES} directions, and these models have {len(pairs):,}; "
            "narrow them down with --from or --to"
        )

    varieties = [(variety(source, asked[0]), variety(target, asked[1])) for source, target in pairs]

    def gather(files: Sequence[str], read: Callable[[str, Languages], Table], empty: Table) -> dict[Languages, Table]:
        gathered = [empty] * len(pairs)
        for file in files:
            shares = _share_out(file, varieties, read, empty, are_added)
            gathered = [so_far + share for so_far, share in zip(gathered, shares, strict=True)]
            counts = (f"{len(share):,} for {'-'.join(pair)}" for pair, share in zip(pairs, shares, strict=True))
            tell(f"entries in {file}: {', '.join(counts)}")
        return dict(zip(pairs, gathered, strict=True))

    terms = gather(glossaries, read_glossary, Entries())
    remembered = gather(memories, lambda file, pair: Memory.read([file], pair), Memory())
    engines: dict[Path, Engine] = {}
    translators = []
    for backend in backends:
        pair = backend.source, backend.target
        if isinstance(backend, Seq2SeqBackend):
            if (bundle := backend.bundle).folder not in engines:
                engines[bundle.folder] = open_engine([bundle], None, device, threads)
            backend = Seq2SeqBackend([bundle], engines[bundle.folder].prompted(bundle.prompt))
        else:
            backend = backend.loaded(Hardware(None, device, threads))
        translators.append(Pipeline(backend, Glossary(terms[pair]), remembered[pair], numbers))
    return translators


def _share_out(
    file: str, pairs: Sequence[Languages], read: Callable[[str, Languages], Table], empty: Table, are_added: bool
) -> list[Table]:
    """Among several directions, a file's translations go only to those whose target language the file names."""
    if len(pairs) == 1 and not are_added:
        return [read(file, pairs[0])]
    shares, errors = [], []
    for pair in pairs:
        try:
            shares.append(read(file, pair) if _names_language(file, pair) else empty)
        except DragomanError as error:
            shares.append(empty)
            errors.append(error)
    if are_added:
        return shares
    if len(errors) == len(pairs):
        raise errors[0]
    if all(share is empty for share in shares):
        raise DragomanError(
            f"{file} does not say which of the served languages it is for; give it a header that names them, "
            "such as English and French"
        )
    return shares


def _names_language(file: str, pair: Languages) -> bool:
    """Every format names languages in its own way. A file that gives the same for a made-up one has named none."""
    from dragoman.corpus import read_pairs

    try:
        in_target, other = (
            list(islice(read_pairs([file], pair[0], code), _COMPARED)) for code in (pair[1], _NO_LANGUAGE)
        )
        return in_target != other or all(source == target for source, target in read_pairs([file], *pair))
    except DragomanError:  # It has no such language, is a list of terms alone, or is empty.
        return True
