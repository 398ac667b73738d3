"""What `dragoman models` shows: the models that are installed, and those on offer."""

from collections.abc import Iterator
from typing import Any

from dragoman.api import catalogue, importing, language_models
from dragoman.api.catalogue import Offer

# By a model's `tokenizer` setting: its kind, and the weights in its folder that have the size that it is published in.
_PUBLISHED = {"firefox": ("firefox", "firefox/model.*"), "quickmt": ("ct2", "ct2/model.bin")}


def list_models(source: str | None, target: str | None) -> list[dict[str, Any]]:
    """Given both languages, `default` marks what a command without -m would try. It and the installed come first."""
    catalogue.require_codes(source, target)
    routes = catalogue.routes(source, target) if source and target else []
    chosen = [leg.offer for leg in routes[0]] if routes else []
    downloaded = list(language_models.installed())
    of_gguf = {offer.name: offer for offer in [*downloaded, *catalogue.language_models()]}.values()
    fitting = [offer for offer in [*catalogue.offers(), *of_gguf, *_installed_by_name()] if offer.fits(source, target)]
    installed = {model.name for model in importing.installed()} | {offer.name for offer in downloaded}
    rows = [
        {"model": offer.name}
        | {field: getattr(offer, field) for field in Offer._fields[1:]}
        | {"installed": offer.is_starter or offer.name in installed, "default": offer in chosen}
        for offer in [*fitting, *(offer for offer in chosen if offer not in fitting)]
    ]
    return sorted(rows, key=lambda row: not (row["installed"] or row["default"]))


def _installed_by_name() -> Iterator[Offer]:
    """Those that the catalogue does not have."""
    listed = {offer.name for offer in catalogue.offers()}
    for name, folder, licence, manifest in importing.installed():
        if name not in listed:
            sources = dict.fromkeys(code for group in manifest.directions for code in group.sources)
            targets = dict.fromkeys(code for group in manifest.directions for code in group.targets)
            kind, weights = _PUBLISHED.get(manifest.settings.tokenizer, ("transformers", "*.safetensors"))
            size = sum(path.stat().st_size for path in folder.glob(weights))
            yield Offer(name, kind, list(sources), list(targets), round(size / 1e6), licence)
