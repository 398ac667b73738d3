"""Listening, and stopping without dropping anyone."""

import errno
import ipaddress
import logging
import os
import signal
import socket
import sys

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from dragoman.cores import usable_cores
from dragoman.errors import DragomanError
from dragoman.files import termination_signals
from dragoman.server import limits
from dragoman.server.access import Access
from dragoman.server.app import build_app
from dragoman.server.installing import Installer
from dragoman.server.refusals import error_response
from dragoman.server.service import Service

AIRPLAY_PORTS = 5000, 7000
MOST_WORKERS = 8  # The Python around the model runs on one core at a time, and more workers only make smaller batches.
LAST_SECONDS = 30  # for answers still on their way, once the work is done
IDLE_SECONDS = 75  # longer than proxies keep a connection, so that they never reuse one that is just closing


def count_workers(threads: int | None) -> int:
    return min(threads or usable_cores(), MOST_WORKERS)


def listen(host: str, port: int) -> socket.socket:
    """The socket is bound here and not by uvicorn, so that a failure is one line, and comes before the models load."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        bound = socket.create_server(address[:2], family=family)
    except (socket.gaierror, UnicodeError):
        raise DragomanError(f"--host {host} is not known; give an address such as 127.0.0.1 or 0.0.0.0") from None
    except OSError as error:
        raise DragomanError(f"cannot listen on {host}:{port}: {_cause_and_cure(error.errno or 0, port)}") from None
    # Only on a socket that names its protocol does asyncio turn off Nagle's algorithm, which delays answers by 40 ms.
    return socket.socket(family, kind, protocol, bound.detach())


def _cause_and_cure(number: int, port: int) -> str:
    another = f"give another --port, such as {5002 if port == 5001 else 5001}"
    if number == errno.EADDRINUSE and sys.platform == "darwin" and port in AIRPLAY_PORTS:
        return f"the port is taken, on a Mac usually by AirPlay; {another}, or turn off AirPlay Receiver in Settings"
    if number == errno.EADDRINUSE:
        return f"another program has the port, perhaps an earlier `dragoman serve`; stop it, or {another}"
    if number in (errno.EACCES, getattr(errno, "WSAEACCES", None)):
        return f"the system keeps that port for itself; {another}"
    return f"{os.strerror(number)}; give one of this machine's addresses as --host"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    def __init__(self, service: Service, access: Access, installer: Installer | None = None) -> None:
        self._service = service
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # Its warnings quote the body.
        config = uvicorn.Config(
            build_app(service, access, installer),
            http=_Protocol,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            h11_max_incomplete_event_size=limits.HEAD_BYTES,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=LAST_SECONDS,
        )
        super().__init__(config)

    def stop_on_signals(self) -> None:
        """Uvicorn repeats the signal when it is done, which by default would kill us before the files are deleted."""
        for number in signal.SIGINT, *termination_signals():
            signal.signal(number, self.handle_exit)

    async def on_tick(self, counter: int) -> bool:
        """Keep listening while work is in hand, since a document's owner must come back for the translation."""
        self._service.scheduler.stopping = await super().on_tick(counter)
        if self._service.scheduler.stopping:
            self._service.scheduler.drop_large_documents()
        return self._service.scheduler.stopping and (self.force_exit or not self._service.owes_answers)


class _Protocol(H11Protocol):
    def send_400_response(self, msg: str) -> None:
        """What is not even HTTP is refused in JSON too."""
        body = error_response(400, f"Invalid request: not HTTP, or a head of over {limits.HEAD_BYTES:,} bytes").body
        head = b"HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close\r\n"
        self.transport.write(b"%bcontent-length: %d\r\n\r\n%b" % (head, len(body), bytes(body)))
        self.transport.close()
