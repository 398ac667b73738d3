"""Installs the catalogue's models for a pair of languages while the server runs, and serves them.

Only the server's own page may ask for this, and only where the server listens on the loopback and has no key. A request
that shows any sign of a proxy is refused.
"""

import asyncio
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from starlette.exceptions import HTTPException

from dragoman.api import catalogue
from dragoman.api.catalogue import Leg
from dragoman.api.finding import backend_of, open_model, to_stderr
from dragoman.backends import Backend
from dragoman.errors import DragomanError
from dragoman.files.fetching import on_bytes
from dragoman.languages import LanguageTag, display_name, parse, script_of
from dragoman.server.service import Service
from dragoman.translator import Pipeline


@dataclass
class Installation:
    """How far the work for one pair has come."""

    source: str
    target: str
    size: int  # in bytes, as the catalogue has it, which is only close
    received: int = 0
    is_running: bool = True
    error: str = ""

    def count(self, received: int) -> None:
        self.received += received


class Installer:
    def __init__(self, service: Service, load: Callable[[Sequence[Backend]], list[Pipeline]]) -> None:
        """`load` gives models the server's settings, glossaries and memories."""
        self._service, self._load = service, load
        self.latest: Installation | None = None

    def languages(self) -> list[str]:
        """Those that the catalogue has and the server lacks."""
        offered = (offer for offer in catalogue.offers() if offer.may_be_chosen)
        listed = sorted({code for offer in offered for code in (*offer.sources, *offer.targets)}, key=len, reverse=True)
        codes = {(parse(code).language, script_of(code)): code for code in listed}  # `zh` stands for `zh-Hans` too.
        served = {(parse(code).language, script_of(code)) for code in self._service.languages.codes}
        return sorted((code for language, code in codes.items() if language not in served), key=display_name)

    def needed_for(self, source: str, target: str) -> list[Leg]:
        """The steps of the catalogue's best route for which the server has no model, or only a starter."""
        models = self._service.languages.models
        served = {_direction(model) for model in models if model.backend.name not in catalogue.STARTERS}
        routes = catalogue.routes(source, target) if parse(source) != parse(target) else []
        return [leg for leg in next(iter(routes), ()) if (parse(leg.source), parse(leg.target)) not in served]

    def start(self, source: str, target: str) -> None:
        if self.latest and self.latest.is_running:
            raise HTTPException(409, "Another model is being installed; try again when that is done")
        if not (legs := self.needed_for(source, target)):
            raise DragomanError(f"there is no model to install from {display_name(source)} into {display_name(target)}")
        size = sum(leg.offer.megabytes for leg in legs if not leg.offer.is_installed) * 1_000_000
        self.latest = Installation(source, target, size)
        # A server that is told to stop does not wait for a download. The next one clears away what is left.
        work = self.latest, legs, asyncio.get_running_loop()
        threading.Thread(target=self._install, args=work, name="installer", daemon=True).start()

    def _install(self, installation: Installation, legs: Sequence[Leg], loop: asyncio.AbstractEventLoop) -> None:
        on_bytes.set(installation.count)
        try:
            added = self._load(
                [backend_of([open_model(offer.name, to_stderr).for_pair(*pair)]) for offer, *pair in legs]
            )
            asyncio.run_coroutine_threadsafe(self._serve(added), loop).result()
        except DragomanError as error:
            installation.error = str(error).partition(", or give ")[0]  # A page cannot give a folder.
        except Exception:
            installation.error = "the server failed; its log says where"
            raise
        finally:
            installation.is_running = False

    async def _serve(self, added: Sequence[Pipeline]) -> None:
        """Each takes the place of a starter as its direction's default. The starter can still be chosen."""
        models = list(self._service.languages.models)
        for model in added:
            rivals = (at for at, other in enumerate(models) if _direction(other) == _direction(model))
            models.insert(next(rivals, len(models)), model)
        self._service.serve(models)


def _direction(model: Pipeline) -> tuple[LanguageTag, LanguageTag]:
    return parse(model.backend.source), parse(model.backend.target)
