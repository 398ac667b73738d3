"""Sends JSON to one server, and to no other address."""

import http.client
import ipaddress
import json
import math
import os
import re
import socket
import ssl
import threading
import time
import urllib.request
from email.message import Message
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from dragoman.errors import DragomanError, ModelError

KEY_VARIABLE, TIME_VARIABLE = "DRAGOMAN_OPENAI_KEY", "DRAGOMAN_OPENAI_TIMEOUT"
SECONDS = 300.0  # for one request; a large model on a CPU takes minutes over a long paragraph
LONGEST_SECONDS = 86_400.0
WAITS = 0.5, 1.0, 2.0, 4.0  # seconds before each retry, unless the server names a time
LONGEST_WAIT = 30.0
MOST_BYTES = 10_000_000  # of an answer

_TOO_LONG = re.compile(
    r"(?i)context[ _](?:length|size|window|limit)|too (?:long|large|many tokens)|(?:input|prompt).{0,40}exceed"
)


class RefusalError(ModelError):
    """A server has answered with an error."""

    def __init__(self, server: str, status: int, said: str) -> None:
        """`said` are the server's own words, if it gave any."""
        self.status, self.said = status, said
        self.is_too_long = status == 413 or (status != 429 and bool(_TOO_LONG.search(said)))
        self.is_passing = (status == 429 or status >= 500) and not self.is_too_long
        self.what = f"{server} refused with status {status}{f' ({said})' if said else ''}"
        if self.is_too_long:
            cure = "give the model a longer context"
        elif 300 <= status < 400:
            cure = "text goes only to the address that you give, so give the one that it has moved to"
        else:
            cure = "try again later" if self.is_passing else "check the model's name and its address"
        super().__init__(f"{self.what}; {cure}")


class Client:
    """Threads may share it. It follows no redirect, and reaches this machine's own servers through no proxy."""

    def __init__(self, url: str, ending: str, key: str, seconds: float) -> None:
        """`ending` is a pattern for what users may add to the server's address, and is taken off."""
        try:
            address = urlsplit(url)
            is_sound = (
                bool(address.hostname) and address.port != 0 and url.isascii() and url.isprintable() and " " not in url
            )
        except ValueError:
            is_sound = False
        if not is_sound:
            raise DragomanError("the model's address is not one; write it like http://127.0.0.1:8080/v1")
        if "@" in address.netloc:
            raise DragomanError(f"the model's address has a password in it; put the key into {KEY_VARIABLE} instead")
        self._address = address._replace(path=re.sub(f"(?:{ending})$", "", address.path.rstrip("/")))
        self.server, self._key, self._seconds = address.netloc, key, seconds
        # With only these handlers, a redirect is an answer like any other, and is refused.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.ProxyHandler({} if _is_local(address.hostname or "") else None))
        self._opener.add_handler(urllib.request.HTTPHandler())
        if address.scheme == "https":
            import truststore

            self._opener.add_handler(
                urllib.request.HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
            )
        self._opener.add_handler(urllib.request.UnknownHandler())

    def post(self, path: str, body: object, given_up: threading.Event) -> Any:
        """The server's answer as JSON, or None if it is not that. A passing fault is waited out until `given_up`."""
        url = self._address._replace(path=self._address.path + path).geturl()
        for wait in (*WAITS, None):
            try:
                status, headers, data = self._send(url, json.dumps(body).encode())
            except (ConnectionResetError, http.client.IncompleteRead):
                if wait is None or given_up.wait(wait):
                    raise ModelError(f"{self.server} broke off its answer; check that its server runs") from None
                continue
            try:
                answer = json.loads(data)
            except (ValueError, RecursionError):
                answer = None
            if status == 200 and not (isinstance(answer, dict) and answer.get("error")):
                return answer
            refusal = RefusalError(self.server, status, self._words_of(answer))
            if wait is None or not refusal.is_passing or given_up.wait(_wait(headers, wait)):
                break
        raise refusal

    def _send(self, url: str, body: bytes) -> tuple[int, Message, bytes]:
        headers = {"Content-Type": "application/json", "User-Agent": "dragoman"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        deadline, data = time.monotonic() + self._seconds, b""
        try:
            with self._opener.open(urllib.request.Request(url, body, headers), timeout=self._seconds) as response:
                while len(data) <= MOST_BYTES and (chunk := response.read1(1 << 16)):
                    data += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError
                if response.length and len(data) <= MOST_BYTES:
                    raise http.client.IncompleteRead(data)
                return response.status, response.headers, data
        except (ConnectionResetError, http.client.IncompleteRead):
            raise
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) and not isinstance(error, HTTPError) else error
            if isinstance(cause, TimeoutError):
                raise ModelError(
                    f"{self.server} gave no answer in {self._seconds:g} seconds; set {TIME_VARIABLE} to wait longer"
                ) from None
            reason = getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
            raise ModelError(f"cannot reach {self.server}: {_one_line(reason)}; check that its server runs") from None

    def _words_of(self, answer: Any) -> str:
        """What a refusal says of its cause, as one line without the key."""
        error = answer.get("error", answer) if isinstance(answer, dict) else ""
        said = str((error.get("message") if isinstance(error, dict) else error) or "")
        return _one_line(said.replace(self._key, "…") if self._key else said)


def _is_local(host: str) -> bool:
    """Whether the host is this machine, however it is spelt: localhost, 127.1, ::1 or 0.0.0.0."""
    if host.rstrip(".").rpartition(".")[2] == "localhost" or host == socket.gethostname().lower():
        return True
    try:
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def key_from_environment() -> str:
    """The key for a server of OpenAI's protocol, which may be empty."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise DragomanError(f"{KEY_VARIABLE} has a character that no key has; copy the key again")
    return key


def time_limit() -> float:
    """The seconds to wait for one answer."""
    try:
        seconds = float(os.environ.get(TIME_VARIABLE) or SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= LONGEST_SECONDS:
        raise DragomanError(f"{TIME_VARIABLE} is not a number of seconds up to a day; set it like 600")
    return seconds


def _wait(headers: Message, usual: float) -> float:
    asked = headers.get("Retry-After", "")
    return min(float(asked), LONGEST_WAIT) if asked.isdecimal() else usual


def _one_line(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())[:200]
