"""The API, the page and the documentation, put together."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, Response
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from dragoman.content.issues import worded_error
from dragoman.errors import DragomanError, ModelError
from dragoman.installation import version
from dragoman.server import answers
from dragoman.server.access import Access
from dragoman.server.deepl.routes import deepl_routes
from dragoman.server.gate import Gate
from dragoman.server.installing import Installer
from dragoman.server.page_routes import add_page_routes
from dragoman.server.refusals import error_response
from dragoman.server.routes import add_open_routes, add_working_routes
from dragoman.server.service import Service

STATIC = Path(__file__).with_name("static")


def build_app(service: Service, access: Access, installer: Installer | None = None) -> FastAPI:
    app = FastAPI(
        title="Dragoman",
        summary="A private translator that LibreTranslate's clients can use.",
        version=version(),
        openapi_url="/spec",
        servers=[{"url": "."}],  # Every address is relative, so a proxy can put the server under any path.
        docs_url=None,  # FastAPI's own pages fetch their scripts from the internet.
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": answers.Error, "description": "Refused"}},
        exception_handlers={HTTPException: _refuse, DragomanError: _refuse},
        # A trace would hold the query string, and with it the user's text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        middleware=[
            Middleware(Gate, access, service.metrics),
            # The gate has already turned away the pages that may not call.
            Middleware(
                CORSMiddleware,
                allow_origins=["*"],
                allow_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
                allow_headers=["Authorization", "Content-Type"],
                expose_headers=["Retry-After", "Content-Disposition"],
            ),
        ],
    )
    add_working_routes(app, service, access)
    add_open_routes(app, service, access)
    add_page_routes(app, service, access, installer)
    app.include_router(deepl_routes(service, access))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return FileResponse(STATIC / "docs.html")

    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which a browser will not run.
    app.mount("/static", StaticFiles(directory=STATIC, packages=[("fastapi_swagger", "resources")]))
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail, error.headers, request.scope["path"])
    assert isinstance(error, DragomanError)
    status = 502 if isinstance(error, ModelError) else 400
    return error_response(status, worded_error(error, "page"), path=request.scope["path"])
