"""DeepL's routes. DeepL's own OpenAPI document describes them, so they are left out of ours."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, Response

from dragoman.languages import is_known, primary
from dragoman.server.access import Access
from dragoman.server.deepl import languages, texts
from dragoman.server.deepl.callers import Callers
from dragoman.server.deepl.choosing import check_languages
from dragoman.server.deepl.documents import Documents
from dragoman.server.deepl.glossaries import Description, Glossaries
from dragoman.server.deepl.parameters import (
    Dictionary,
    Direction,
    DocumentKey,
    DocumentRequest,
    GlossaryChange,
    LanguageResource,
    LanguageType,
    NamedDictionary,
    NewGlossary,
    TextRequest,
)
from dragoman.server.refusals import invalid
from dragoman.server.service import Service

NO_LIMIT = 10**12  # characters; clients need a number

Values = dict[str, Any]
GlossaryWork = Callable[[Glossaries, str, Values], Description | str | None]


def deepl_routes(service: Service, access: Access) -> APIRouter:
    router, callers = APIRouter(include_in_schema=False), Callers(service, access)
    _add_translating(router, service, callers)
    _add_information(router, service, callers)
    _add_glossaries(router, service, callers)
    return router


def _add_translating(router: APIRouter, service: Service, callers: Callers) -> None:
    documents = Documents(service)

    @router.post("/v2/translate")
    async def translate(request: Request) -> Response:
        asked = TextRequest.read((call := await callers.admit(request)).values)
        check_languages(service.languages, asked)
        terms = await callers.terms_for(call, asked)
        work = partial(texts.translate, service, asked, terms)
        return JSONResponse(await service.scheduler.run_long(work, request.receive))

    @router.post("/v2/document")
    async def upload(request: Request) -> dict[str, str]:
        asked = DocumentRequest.read((call := await callers.admit(request, with_file=True)).values)
        check_languages(service.languages, asked)
        document, key = await documents.start(asked, await callers.terms_for(call, asked))
        return {"document_id": document, "document_key": key}

    @router.post("/v2/document/{document}")
    async def status(request: Request, document: str) -> dict[str, Any]:
        asked = DocumentKey.read((await callers.admit(request)).values)
        return await documents.status((document, asked.document_key))

    @router.post("/v2/document/{document}/result")
    async def result(request: Request, document: str) -> Response:
        asked = DocumentKey.read((await callers.admit(request)).values)
        return documents.result((document, asked.document_key))


def _add_information(router: APIRouter, service: Service, callers: Callers) -> None:
    @router.api_route("/v2/languages", methods=["GET", "POST"])
    async def languages_v2(request: Request) -> list[dict[str, Any]]:
        asked = LanguageType.read((await callers.admit(request)).values)
        return languages.listed_for_v2(service.languages, asked.type)

    @router.get("/v3/languages")
    async def languages_v3(request: Request) -> list[dict[str, Any]]:
        asked = LanguageResource.read((await callers.admit(request)).values)
        return languages.listed_for_v3(service.languages, asked.resource)

    @router.get("/v2/glossary-language-pairs")
    async def glossary_pairs(request: Request) -> dict[str, Any]:
        await callers.admit(request)
        return {"supported_languages": languages.glossary_pairs(service.languages)}

    @router.api_route("/v2/usage", methods=["GET", "POST"])
    async def usage(request: Request) -> dict[str, int]:
        await callers.admit(request)
        samples = (sample for metric in service.metrics.characters.collect() for sample in metric.samples)
        count = sum(sample.value for sample in samples if sample.name.endswith("_total"))
        return {"character_count": int(count), "character_limit": NO_LIMIT}


def _add_glossaries(router: APIRouter, service: Service, callers: Callers) -> None:
    """A glossary of version 2 is one of version 3 that has a single dictionary."""

    def route(method: str, *paths: str, status: int = 200) -> Callable[[GlossaryWork], None]:
        """The function gets the caller's glossaries, the id in the path and the parameters, and runs in a thread."""

        def add(work: GlossaryWork) -> None:
            async def answer(request: Request) -> Response:
                call, glossary = await callers.admit(request), request.path_params.get("glossary", "")
                result = await callers.with_glossaries(call, lambda own: work(own, glossary, call.values))
                if isinstance(result, str):
                    return Response(result, media_type="text/tab-separated-values")
                return JSONResponse(result, status) if result else Response(status_code=204)

            for path in paths:
                router.add_api_route(path, answer, methods=[method])

        return add

    def checked(*dictionaries: Dictionary) -> Sequence[Dictionary]:
        """A language need not be served today, but a misspelt code would make terms that are never used."""
        for code in {code for dictionary in dictionaries for code in dictionary.languages}:
            if not is_known(code) and code not in map(primary, service.languages.codes):
                raise invalid(f"{code} is not supported as the source_lang or target_lang of a glossary")
        return dictionaries

    @route("POST", "/v2/glossaries", status=201)
    def create_v2(own: Glossaries, _: str, values: Values) -> Description:
        asked = NamedDictionary.read(values)
        return _as_v2(own.create(asked.name, checked(asked)))

    @route("GET", "/v2/glossaries")
    def list_v2(own: Glossaries, *_: object) -> Description:
        return {"glossaries": [_as_v2(glossary) for glossary in own.listed() if len(glossary["dictionaries"]) == 1]}

    @route("GET", "/v2/glossaries/{glossary}")
    def describe_v2(own: Glossaries, glossary: str, _: Values) -> Description:
        return _as_v2(own.described(glossary))

    @route("GET", "/v2/glossaries/{glossary}/entries")
    def entries_v2(own: Glossaries, glossary: str, _: Values) -> str:
        described = _as_v2(own.described(glossary))
        return _as_tsv(own.terms(glossary, (described["source_lang"], described["target_lang"])))

    @route("POST", "/v3/glossaries", status=201)
    def create(own: Glossaries, _: str, values: Values) -> Description:
        asked = NewGlossary.read(values)
        return own.create(asked.name, checked(*asked.dictionaries))

    @route("GET", "/v3/glossaries")
    def list_all(own: Glossaries, *_: object) -> Description:
        return {"glossaries": own.listed()}

    @route("GET", "/v3/glossaries/{glossary}")
    def describe(own: Glossaries, glossary: str, _: Values) -> Description:
        return own.described(glossary)

    @route("PATCH", "/v3/glossaries/{glossary}")
    def change(own: Glossaries, glossary: str, values: Values) -> Description:
        asked = GlossaryChange.read(values)
        return own.change(glossary, asked.name, checked(*asked.dictionaries))

    @route("DELETE", "/v2/glossaries/{glossary}", "/v3/glossaries/{glossary}")
    def delete(own: Glossaries, glossary: str, _: Values) -> None:
        own.delete(glossary)

    @route("GET", "/v3/glossaries/{glossary}/entries")
    def entries(own: Glossaries, glossary: str, values: Values) -> Description:
        source, target = Direction.read(values).languages
        tsv = _as_tsv(own.terms(glossary, (source, target)))
        dictionary = {"source_lang": source, "target_lang": target, "entries": tsv, "entries_format": "tsv"}
        return {"dictionaries": [dictionary]}

    @route("PUT", "/v3/glossaries/{glossary}/dictionaries")
    def replace_dictionary(own: Glossaries, glossary: str, values: Values) -> Description:
        # The dictionary that was written last is listed last.
        return own.change(glossary, "", checked(Dictionary.read(values)), merge=False)["dictionaries"][-1]

    @route("DELETE", "/v3/glossaries/{glossary}/dictionaries")
    def delete_dictionary(own: Glossaries, glossary: str, values: Values) -> None:
        own.delete_dictionary(glossary, Direction.read(values).languages)


def _as_v2(glossary: Description) -> Description:
    if len(dictionaries := glossary["dictionaries"]) != 1:
        raise invalid(f"the glossary has {len(dictionaries)} dictionaries; ask /v3/glossaries for it")
    shared = {name: value for name, value in glossary.items() if name != "dictionaries"}
    return shared | dictionaries[0] | {"ready": True}


def _as_tsv(terms: dict[str, str]) -> str:
    return "\n".join(f"{term}\t{translation}" for term, translation in terms.items())
