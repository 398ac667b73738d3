"""From what a user calls a model, or from a pair of languages alone, to the models that will translate."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from dragoman.api import catalogue, importing, language_models
from dragoman.api.catalogue import STARTER_FOLDER, STARTERS, Legs
from dragoman.api.downloading import Tell, UnreachableError
from dragoman.backends import SCHEMES, Backend
from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.bundle import MANIFEST, Bundle
from dragoman.directions import DirectionSet
from dragoman.errors import DragomanError
from dragoman.languages import ANY, closeness, display_name

Quality = Literal["fast", "best"]
Route = list[Backend]
"""One step, or two with a language between them. Their models are opened, but not yet loaded."""

_ON_HUB = re.compile(r"hf:(\w[\w.-]*/\w[\w.-]*)", re.ASCII)
_OF_FIREFOX = re.compile(r"firefox:[a-z_]{2,8}-[a-z_]{2,8}")
_LANGUAGES = re.compile(r":([\w-]+):([\w-]+)$")


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def find_route(
    names: Sequence[str], source: str | None, target: str | None, tell: Tell = to_stderr, quality: Quality = "fast"
) -> Route:
    """The named models in that direction or, with no name, the catalogue's best of that quality."""
    names = with_quality(names, quality, source, target, tell)
    if names:
        return [named_backend(names, source, target, tell)]
    if not (source and target):
        raise DragomanError("no model was given; give both --from and --to, or name one with -m")
    return [backend_of([bundle]) for bundle in best_models(source, target, tell)]


def with_quality(
    names: Sequence[str], quality: Quality, source: str | None, target: str | None, tell: Tell
) -> Sequence[str]:
    """The names that were given or, for the best quality, that of the catalogue's best language model for the pair."""
    if quality not in get_args(Quality):
        raise DragomanError(f"--quality {quality} is not known; choose fast or best")
    if quality == "fast":
        return names
    if names:
        raise DragomanError("-m and --quality best each choose the model; give only one")
    if not (source and target):
        raise DragomanError("--quality best needs both --from and --to")
    _require_two_languages(source, target)
    return [language_models.best_for(source, target, tell)]


def _require_two_languages(source: str, target: str) -> None:
    catalogue.require_codes(source, target)
    if closeness(source, target) == 3:
        raise DragomanError(f"--from and --to are both {display_name(source)}; give two languages")


def named_backend(
    names: Sequence[str], source: str | None, target: str | None, tell: Tell = to_stderr, nearest: bool = False
) -> Backend:
    """The backend of one model, or of several as an ensemble.

    With `nearest`, a model that lacks the direction gives the one that is nearest to it, for the caller to refuse.
    """
    for name in names:
        if is_language_model(name):
            if len(names) > 1:
                raise DragomanError(f"{name.partition('@')[0]} cannot be a part of an ensemble; give one model")
            catalogue.require_codes(source, target)
            return language_models.open_language_model(name, source, target, tell)
    if nearest and source and target:
        return backend_of([open_model(name, tell).nearest_to(source, target) for name in names])
    for name in names:
        catalogue.require_direction(name, source, target)
    return backend_of([open_model(name, tell).for_pair(source, target) for name in names])


def backend_of(bundles: Sequence[Bundle]) -> Seq2SeqBackend:
    """The backend of those models, which credits any that are someone else's."""
    return Seq2SeqBackend(bundles, credits=[bundle.manifest.credit for bundle in bundles if is_imported(bundle)])


def only_bundle(route: Route, purpose: str) -> Bundle:
    """The first model of a route, for work that needs a model's own vocabulary and weights."""
    if not isinstance(route[0], Seq2SeqBackend):
        raise DragomanError(f"{purpose} needs a model's own weights, which {route[0].name} does not give")
    return route[0].bundle


def best_models(
    source: str,
    target: str,
    tell: Tell = to_stderr,
    routes: Callable[[str, str], list[Legs]] = catalogue.routes,
) -> list[Bundle]:
    """One for each step of the first of the `routes` that can be had. Of one that cannot, `tell` hears why."""
    _require_two_languages(source, target)
    failed: set[str] = set()  # models, and publishers that cannot be reached: `hf` or `firefox`
    last, choices = None, routes(source, target)
    for route in choices:
        offered = [leg.offer for leg in route]
        if any(o.name in failed or (o.name.partition(":")[0] in failed and not o.is_installed) for o in offered):
            continue
        names = " and ".join(offer.name for offer in offered)
        if last:
            tell(f"warning: {str(last).partition(';')[0]}; trying {names}")
        opened: list[Bundle] = []
        try:
            for offer, start, end in route:
                bundle = _open_starter(offer.name) if offer.is_starter else open_model(offer.name, tell)
                opened.append(bundle.for_pair(start, end))
        except DragomanError as error:
            name, last = offered[len(opened)].name, error
            failed.add(name.partition(":")[0] if isinstance(error, UnreachableError) else name)
            continue
        if any(offer.is_starter for offer in offered):
            tell("warning: a starter model is small, and will mistranslate much beyond everyday sentences")
        elif not last and (better := catalogue.better_route(route)) and better in choices:
            wanted = " ".join(leg.offer.name for leg in better if not leg.offer.is_installed)
            tell(f"Taking {names}, as that is installed. For better translations: dragoman models download {wanted}")
        return opened
    pair = f"{display_name(source)} to {display_name(target)}"
    if last:
        raise DragomanError(f"no model from {pair} can be had: {last}")
    fitting = [offer for offer in catalogue.offers() if offer.fits(source, target)]
    if other := next((offer for offer in fitting if offer.kind == "firefox"), None):
        raise DragomanError(
            f"only {other.name} translates {pair}, and this system lacks its engine, fxtranslate; "
            "ask for it by that name, and it runs in NumPy"
        )
    if other := next((offer for offer in fitting if offer.is_non_commercial), None):
        raise DragomanError(
            f"only {other.name} translates {pair}, and its licence, {other.licence}, forbids commercial use; "
            "if that suits you, ask for it by that name"
        )
    raise DragomanError(f"the catalogue has no model from {pair}; see `dragoman models`, or train one")


def open_model(name: str, tell: Tell = to_stderr) -> Bundle:
    """A model folder of the user's own comes before anything else of the same name."""
    if is_own(name):
        return Bundle.open(name)
    if is_language_model(name):
        raise DragomanError(f"this needs a model's own weights, and {name.partition('@')[0]} only translates")
    chosen = _LANGUAGES.search(name)
    bare, languages = (name[: chosen.start()], (chosen[1], chosen[2])) if chosen else (name, None)
    folder = Path(bare).expanduser()
    if importing.is_published_folder(folder):
        if (folder / "model.bin").is_file() and not any(folder.glob("*.spm.model")):  # Those are quickmt's.
            raise DragomanError(f"{name} is a CTranslate2 model; give the model that it was exported from")
        return _named(importing.from_folder(folder), name, languages)
    if name.lower() in STARTERS:
        return _open_starter(name.lower())
    if name.startswith("hf:"):
        if not (found := _ON_HUB.fullmatch(bare)):
            raise DragomanError(f"{name} is not a name on the hub; write it like hf:google-t5/t5-small")
        return _named(importing.from_hub(found[1], languages, tell), name, languages)
    if name.lower().startswith("firefox:"):
        if not _OF_FIREFOX.fullmatch(bare.lower()):
            raise DragomanError(f"{name} is not the name of one of Firefox's models; write it like firefox:de-en")
        return _named(importing.from_mozilla(bare.lower(), tell), name, languages)
    if folder.is_file() and (is_own(str(folder.parent)) or importing.is_published_folder(folder.parent)):
        raise DragomanError(f"{name} is one of a model's files; give their folder, {folder.parent}")
    if not folder.exists():
        on_hub = f"hf:{name}" if _ON_HUB.fullmatch(f"hf:{name}") else "hf:OWNER/NAME"
        raise DragomanError(
            f"{name} is not a model: there is no such folder; make one with `dragoman train`, "
            f"or use {', '.join([*STARTERS, 'firefox:de-en', *(f'{scheme}:…' for scheme in SCHEMES)])} or {on_hub}"
        )
    return Bundle.open(name)


def is_own(name: str) -> bool:
    return (Path(name).expanduser() / MANIFEST).is_file()


def is_language_model(name: str) -> bool:
    """Whether the name is that of a GGUF model, or opens with one of `SCHEMES`."""
    scheme, colon, _ = name.partition(":")
    return not is_own(name) and ((bool(colon) and scheme in SCHEMES) or language_models.is_gguf(name))


def is_imported(bundle: Bundle) -> bool:
    """Whether it is someone else's model as they published it."""
    return bundle.settings.is_published and not is_own(bundle.name)


def _open_starter(name: str) -> Bundle:
    """In the slim install it has only the fast engine's weights."""
    return replace(Bundle.open(STARTER_FOLDER / name, trained=False), name=name)


def _named(bundle: Bundle, name: str, languages: importing.Languages) -> Bundle:
    """NAME:FROM:TO offers that direction alone. Where the model need not be told a language, it takes any code."""
    bundle = replace(bundle, name=name)
    if languages is None:
        return bundle

    def opened(group: DirectionSet) -> DirectionSet:
        sides = {"sources": group.sources, "targets": group.targets}
        untold = [side for side, words in sides.items() if not any(words.values())]
        return group.model_copy(update={side: {ANY: ""} for side in untold})

    offered = bundle.manifest.directions
    offered = [opened(offered[0])] if len(offered) == 1 else offered
    found = replace(bundle, manifest=bundle.manifest.model_copy(update={"directions": offered})).for_pair(*languages)
    return found.only(found.direction._replace(source=languages[0], target=languages[1]))
