"""Who is calling: the check of the key, and the glossaries that go with it."""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from dragoman.languages import primary
from dragoman.server.access import Access, bearer_token
from dragoman.server.bodies import query_values, read_values
from dragoman.server.deepl.glossaries import Glossaries, opened
from dragoman.server.deepl.parameters import REPEATED, Translating
from dragoman.server.refusals import invalid
from dragoman.server.service import Service
from dragoman.text.glossary import Glossary

T = TypeVar("T")


@dataclass(frozen=True)
class Call:
    """A request that has been let in."""

    values: dict[str, Any]  # its parameters, less the key
    owner: str
    writes: bool  # whether its method is one that may change a glossary


class Callers:
    def __init__(self, service: Service, access: Access) -> None:
        self._service, self._access = service, access

    async def admit(self, request: Request, with_file: bool = False) -> Call:
        """A server with a key is one account. On one without, each key that a client makes up is an account."""
        headers = request.headers
        scheme, _, token = headers.get("authorization", "").partition(" ")
        key = token if scheme.lower() == "deepl-auth-key" else bearer_token(headers)
        values = query_values(request, REPEATED)
        if key := key or values.get("auth_key", ""):  # A wrong key that comes ahead of the body spares reading it.
            self._access.check_key(headers, key)
        if request.method == "POST" or headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            values = await read_values(request, with_file=with_file, repeated=REPEATED)
        in_body = values.pop("auth_key", "")  # LibreOffice sends it there.
        key = key or in_body
        if self._access.key and not key:
            raise HTTPException(403, "This server needs its key, as the header Authorization: DeepL-Auth-Key KEY")
        self._access.check_key(headers, key)
        digest = hashlib.sha256(str(key).strip().encode(errors="surrogatepass")).hexdigest()
        return Call(values, "" if self._access.key else digest, request.method != "GET")

    async def with_glossaries(self, call: Call, work: Callable[[Glossaries], T]) -> T:
        """Does the work in a thread. It is finished even if the client leaves."""
        path = self._path

        def in_transaction(_: object) -> T:
            with opened(path, call.owner, call.writes) as glossaries:
                return work(glossaries)

        return await self._service.scheduler.run_long(in_transaction, asyncio.Event().wait)

    async def terms_for(self, call: Call, asked: Translating) -> Glossary | None:
        """The terms of the glossaries that a request names. Of two entries for a term, the first counts."""
        if not (named := [*filter(None, [asked.glossary_id]), *asked.glossary_ids]):
            return None
        if asked.source_lang.lower() == "auto":
            raise invalid("a glossary needs the source_lang parameter")
        languages = primary(asked.source_lang), primary(asked.target_lang)
        return await self.with_glossaries(
            replace(call, writes=False),
            lambda own: Glossary(entry for glossary in named for entry in own.terms(glossary, languages).items()),
        )

    @cached_property
    def _path(self) -> Path:
        """Beside the memory that takes corrections. Without one, in the folder that goes when the server stops."""
        if corrections := self._service.corrections:
            return corrections.path.with_name(f"{corrections.path.stem}-glossaries.sqlite")
        return self._service.downloads.new_path(".sqlite")
