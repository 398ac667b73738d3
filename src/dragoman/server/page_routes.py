"""The routes that only the page calls. They change with it, so they are no part of the API."""

from dataclasses import asdict
from typing import Any, TypeVar

from fastapi import APIRouter, FastAPI, Request
from starlette.exceptions import HTTPException

from dragoman.content import moved
from dragoman.languages import LanguagePair
from dragoman.server.access import Access
from dragoman.server.answering import named
from dragoman.server.bodies import read_values
from dragoman.server.installing import Installer
from dragoman.server.parameters import PairParameters, Parameters, TextParameters
from dragoman.server.service import Service
from dragoman.text.glossary import Glossary
from dragoman.text.wrapping import Unwrapped
from dragoman.translator import Query
from dragoman.translator.protecting import protect
from dragoman.translator.restoring import in_plain_text

Asked = TypeVar("Asked", bound=Parameters)


def add_page_routes(app: FastAPI, service: Service, access: Access, installer: Installer | None) -> None:
    """All take POST, since only then does a browser say which page is calling."""
    router = APIRouter(prefix="/page", include_in_schema=False)

    async def read(parameters: type[Asked], request: Request) -> Asked:
        values = await read_values(request)
        access.check_key(request.headers, values.get("api_key"))
        return parameters.read(values)

    def installer_for(request: Request) -> Installer:
        if installer is None or not access.is_owner(request):
            raise HTTPException(403, "Models are installed only from the server's own page, on its own machine")
        return installer

    @router.post("/remarks")
    async def remarks(request: Request) -> dict[str, Any]:
        """Where the glossary's terms stand in a text, and its language if that is clearly not `source`."""
        asked = await read(TextParameters, request)
        pair, text = service.languages.pair(asked.source, asked.target), "\n".join(asked.texts)
        other = service.detector.other_than(pair.source, text)
        terms = await service.scheduler.run_long(
            lambda _: places_of_terms(text, asked.terms(), pair.pipeline.backend.languages), request.receive
        )
        return {"terms": terms, "looksLike": other and named(other)}

    @router.post("/models")
    async def models(request: Request) -> dict[str, Any]:
        """The models of each direction that has several, and the languages that this caller may install, or null."""
        await read(Parameters, request)
        choices = {" ".join(pair): list(own) for pair, own in service.languages.choices.items() if len(own) > 1}
        installable = list(map(named, installer.languages())) if installer and access.is_owner(request) else None
        return {"choices": choices, "installable": installable}

    @router.post("/offer")
    async def offer(request: Request) -> dict[str, Any]:
        """The models that /page/install would get for a pair, and how far the latest installation has come."""
        own, asked = installer_for(request), await read(PairParameters, request)
        offers = [leg.offer for leg in own.needed_for(asked.source, asked.target)]
        listed = [
            {"name": it.name, "licence": it.licence, "megabytes": 0 if it.is_installed else it.megabytes}
            for it in offers
        ]
        return {"models": listed, "installation": own.latest and asdict(own.latest)}

    @router.post("/install")
    async def install(request: Request) -> dict[str, Any]:
        """Starts to install what /page/offer names. The caller gives two languages, and never a name or an address."""
        own, asked = installer_for(request), await read(PairParameters, request)
        service.scheduler.check_open()
        own.start(asked.source, asked.target)
        return {"success": True}

    app.include_router(router)


def places_of_terms(text: str, glossary: Glossary | None, languages: LanguagePair) -> dict[str, list[int]]:
    """Where the translator takes each term. It passes over one inside an address, or inside a longer term."""
    if glossary is None:
        return {}
    joined = Unwrapped(text)
    content = protect(Query(joined.text).passage(), [glossary], languages, keep_numbers=False).content
    translated = set(in_plain_text(content, [term[:2] for term in content.terms]))
    covered, in_text = {at for place in translated for at in range(*place)}, moved(joined.undoing)
    places: dict[str, list[int]] = {}
    for term, match in glossary.matches(joined.text, languages):
        if match[:2] in translated if match.translation else match.start not in covered:
            places.setdefault(term, []).append(in_text(match.start, True))
    return places
