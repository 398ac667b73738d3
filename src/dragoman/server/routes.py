"""The API. Its docstrings are shown at /docs."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from dragoman.formats.table import FORMATS
from dragoman.server import answers, limits
from dragoman.server.access import Access, bearer_token, public_host
from dragoman.server.answering import named
from dragoman.server.bodies import query_values, read_values
from dragoman.server.parameters import (
    CorrectionKey,
    CorrectionSearch,
    FileParameters,
    Suggestion,
    TextParameters,
    Texts,
    Upload,
    UploadParameters,
    documented,
)
from dragoman.server.service import Service

TYPING_PAUSE = 150  # milliseconds that a page should wait after a keystroke

_JSON_OR_FORM = "application/json", "application/x-www-form-urlencoded"


def add_working_routes(app: FastAPI, service: Service, access: Access) -> None:
    """Those that the key guards."""

    async def admitted(request: Request, with_file: bool = False) -> dict[str, Any]:
        # A wrong key that comes ahead of the body spares reading it.
        if access.key and (early := query_values(request).get("api_key") or bearer_token(request.headers)):
            access.check_key(request.headers, early)
        values = await read_values(request, with_file=with_file)
        access.check_key(request.headers, values.get("api_key"))
        return values

    @app.post("/translate", response_model=answers.Translated, openapi_extra=documented(TextParameters, *_JSON_OR_FORM))
    async def translate(request: Request) -> Response:
        """Translate plain text or HTML. The parameters may also stand in the query string."""
        asked = TextParameters.read(await admitted(request))
        # Once the body has been read, the only message left to receive is that the client has gone.
        return JSONResponse(await service.translate(asked, request.receive))

    @app.post("/translate_file", openapi_extra=documented(FileParameters, "multipart/form-data"))
    async def translate_file(request: Request) -> answers.TranslatedFile:
        """Translate a document, and give the address where the translation can be fetched for half an hour."""
        asked = FileParameters.read(await admitted(request, with_file=True))
        try:
            return await service.translate_file(asked, f"{_public_address(request)}/download_file", request.receive)
        finally:
            await asked.file.close()

    @app.post("/suggest", openapi_extra=documented(Suggestion, *_JSON_OR_FORM))
    async def suggest(request: Request) -> answers.Success:
        """Save a corrected translation to the memory, for the next request to use. Without such a memory, 403."""
        service.require_corrections()
        await service.suggest(Suggestion.read(await admitted(request)), request.receive)
        return {"success": True}

    @app.post("/suggest_file", openapi_extra=documented(UploadParameters, "multipart/form-data"))
    async def suggest_file(request: Request) -> answers.Saved:
        """Likewise for the rows of a review sheet that were changed or approved."""
        service.require_corrections()
        asked = UploadParameters.read(await admitted(request, with_file=True))
        try:
            return await service.suggest_file(asked, request.receive)
        finally:
            await asked.file.close()

    @app.post("/identify_file", openapi_extra=documented(Upload, "multipart/form-data"))
    async def identify_file(request: Request) -> answers.Identified:
        """Whether a table or an XLIFF file is a review sheet, by what it holds; and of which languages and document."""
        asked = Upload.read(await admitted(request, with_file=True))
        try:
            return await service.identify_file(asked, request.receive)
        finally:
            await asked.file.close()

    @app.post("/corrections", openapi_extra=documented(CorrectionSearch, *_JSON_OR_FORM))
    async def corrections(request: Request) -> answers.CorrectionList:
        """The latest of the saved corrections that have all the words of `q`."""
        service.require_corrections()
        return await service.corrections_in(CorrectionSearch.read(await admitted(request)), request.receive)

    @app.post("/remove_correction", openapi_extra=documented(CorrectionKey, *_JSON_OR_FORM))
    async def remove_correction(request: Request) -> answers.Success:
        """Take a saved correction back, with any earlier ones of the same text and context."""
        service.require_corrections()
        await service.remove_correction(CorrectionKey.read(await admitted(request)), request.receive)
        return {"success": True}

    @app.post("/detect", openapi_extra=documented(Texts, *_JSON_OR_FORM))
    async def detect(request: Request) -> list[answers.Detection]:
        """Which of the served languages a text is in, the likeliest first, each with a confidence from 0 to 100."""
        return service.detect(Texts.read(await admitted(request)))

    @app.get("/metrics", response_class=Response)
    async def metrics(request: Request) -> Response:
        """Counts and timings, for Prometheus."""
        await admitted(request)
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def add_open_routes(app: FastAPI, service: Service, access: Access) -> None:
    """Those that clients call without a key."""

    @app.get("/download_file/{name:path}", response_class=FileResponse)
    async def download_file(name: str) -> Response:
        """Fetch a translated document. Its name is the secret, so it needs no key."""
        download = service.downloads.collect(name)
        # Never shown, only saved: an HTML file would otherwise run its scripts as a page of this server.
        return FileResponse(download.path, media_type="application/octet-stream", filename=download.save_as)

    @app.get("/languages")
    async def languages() -> list[answers.Language]:
        """The languages that are served, and what each can be translated into."""
        return [{**named(code), "targets": service.languages.targets(code)} for code in service.languages.codes]

    @app.get("/frontend/settings")
    async def settings() -> answers.FrontendSettings:
        """What a page needs to know of this server."""
        source, target = next(iter(service.languages.pairs))
        return {
            "charLimit": limits.CHARACTERS,
            "fileLimit": limits.UPLOAD_BYTES,
            "frontendTimeout": TYPING_PAUSE,
            "apiKeys": access.key is not None,
            "keyRequired": access.key is not None,
            "suggestions": service.corrections is not None,
            "filesTranslation": True,
            "supportedFilesFormat": list(FORMATS),
            "formalityTargets": service.languages.with_formality(),
            "language": {"source": named(source), "target": named(target)},
        }

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Says `ok`, or gives 503 once the server has been told to stop."""
        service.scheduler.check_open()
        return {"status": "ok"}


def _public_address(request: Request) -> str:
    """The headers need no trust: they shape only an address that goes back to whoever sent them."""
    secure = request.headers.get("x-forwarded-proto", "").lower().startswith("https")
    prefix = request.headers.get("x-forwarded-prefix", "").strip("/")
    return f"{'https' if secure else 'http'}://{public_host(request.headers)}/{prefix}".rstrip("/")
