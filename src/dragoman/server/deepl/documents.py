"""Documents that are translated while their client is away, and fetched once with a secret key."""

import asyncio
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse

from dragoman.content.issues import worded_error
from dragoman.errors import DragomanError
from dragoman.formats.table import FORMATS, output_suffix, suffix_of
from dragoman.server import limits
from dragoman.server.answering import digest
from dragoman.server.deepl.choosing import choose
from dragoman.server.deepl.parameters import DocumentRequest
from dragoman.server.gate import report_failure
from dragoman.server.markup import Upload
from dragoman.server.queued_backend import Ticket
from dragoman.server.refusals import busy, invalid
from dragoman.server.service import Service
from dragoman.text.glossary import Glossary

# A client that hears "translating" sleeps for five seconds, so a short document is worth waiting for.
STATUS_SECONDS = 2

Handle = tuple[str, str]  # a document's id and its key
Status = dict[str, Any]


@dataclass
class _Job:
    path: Path  # of the translation
    task: asyncio.Task[Status]


class Documents:
    """Only the event loop uses it. The translations lie among the service's downloads, under their limits."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._jobs: dict[Handle, _Job] = {}

    async def start(self, asked: DocumentRequest, terms: Glossary | None) -> Handle:
        if len(self._jobs) >= limits.DOCUMENT_HANDLES:
            raise busy("too many documents are waiting to be fetched", 60)
        upload = Upload.of(asked.filename or asked.file.filename or "", None, cast(BinaryIO, asked.file.file))
        _check_formats(upload, asked.output_format)
        path = self._service.downloads.new_path(output_suffix(upload.options.format, suffix_of(upload.options.format)))
        task = asyncio.create_task(self._translate(upload, asked, terms, path))
        await asyncio.sleep(0)  # The task asks for its place in the queue at once.
        if task.done():
            task.result()  # A full queue is the answer to the upload, which the client then repeats.
        handle = secrets.token_hex(16).upper(), secrets.token_hex(32).upper()
        self._jobs[handle] = _Job(path, task)
        task.add_done_callback(lambda _: task.get_loop().call_later(limits.DOWNLOAD_SECONDS, self._forget, handle))
        return handle

    async def status(self, handle: Handle) -> Status:
        task = self._job(handle).task
        await asyncio.wait([task], timeout=STATUS_SECONDS)
        return {"document_id": handle[0]} | (task.result() if task.done() else {"status": "translating"})

    def result(self, handle: Handle) -> FileResponse:
        job = self._job(handle)
        if not job.task.done():
            raise HTTPException(503, "The document is still being translated", {"Retry-After": "5"})
        if problem := job.task.result().get("error_message"):
            raise DragomanError(problem)
        download = self._service.downloads.collect(job.path.name)
        del self._jobs[handle]

        async def remove() -> None:  # A plain function would be run in a thread.
            self._service.downloads.remove(job.path.name)

        return FileResponse(
            job.path, 200, None, "application/octet-stream", BackgroundTask(remove), filename=download.save_as
        )

    async def _translate(self, upload: Upload, asked: DocumentRequest, terms: Glossary | None, path: Path) -> Status:
        """Raises only if the queue does not take the document. Any other failure is told in the status."""
        service = self._service

        def work(ticket: Ticket) -> Status:
            document = upload.document(ticket)
            pair = choose(service, asked, asked.source_lang, document.sample)
            if not pair.steps:
                raise DragomanError(f"Source and target language are both {pair.source}")
            path.write_bytes(document.translate(pair, terms))
            service.count(pair, document.characters)
            warnings = digest([*pair.pipeline.backend.notes, *document.warnings])
            return {"status": "done", "billed_characters": document.characters, "warnings": warnings}

        try:
            with service.scheduler.documents.admit():
                status = await service.scheduler.run_long(work, asyncio.Event().wait)
            service.downloads.keep(path, upload.name.stem + output_suffix(upload.options.format, upload.name.suffix))
            return status
        except HTTPException:
            raise
        except DragomanError as error:
            return _failed(worded_error(error, "page"))
        except asyncio.CancelledError:
            return _failed("The server is shutting down")
        except Exception as error:
            report_failure(error)
            return _failed("The server failed; its log says where")
        finally:
            upload.file.close()

    def _job(self, handle: Handle) -> _Job:
        if handle not in self._jobs:
            raise HTTPException(404, "No document has that id and key, or it has been fetched, or it has expired")
        return self._jobs[handle]

    def _forget(self, handle: Handle) -> None:
        self._jobs.pop(handle, None)


def _failed(message: str) -> Status:
    return {"status": "error", "error_message": message}


def _check_formats(upload: Upload, output_format: str) -> None:
    """A client names the saved file by itself, so the translation must be of the kind that it expects."""
    if upload.options.chosen_by == "default":
        raise invalid(f"{upload.name} has no known file extension; give a filename that ends in {', '.join(FORMATS)}")
    given = upload.name.suffix
    written = output_suffix(upload.options.format, given)
    if FORMATS.get(f".{output_format}" if output_format else given) != FORMATS[written]:
        raise invalid(f"a {given} file is translated only into {written}; give output_format={written[1:]}")
