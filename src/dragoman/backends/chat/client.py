"""Sends prompts to one chat server, and to no other address."""

import http.client
import ipaddress
import json
import math
import os
import socket
import ssl
import threading
import time
import urllib.request
from collections.abc import Sequence
from email.message import Message
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from dragoman.errors import DragomanError, ModelError

KEY_VARIABLE, TIME_VARIABLE = "DRAGOMAN_OPENAI_KEY", "DRAGOMAN_OPENAI_TIMEOUT"
AT_ONCE = 4  # requests
SECONDS = 300.0  # for one request; a large model on a CPU takes minutes over a long paragraph
WAITS = 0.5, 1.0, 2.0, 4.0  # seconds before each retry, unless the server names a time
LONGEST_WAIT = 30.0
MOST_BYTES = 10_000_000  # of an answer


class ChatClient:
    """Threads may share it. It follows no redirect, and reaches this machine's own servers through no proxy."""

    def __init__(self, url: str, model: str) -> None:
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
        path = address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._url, self._server, self._model = address._replace(path=path).geturl(), address.netloc, model
        self._key, self._seconds = _key(), _time_limit()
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

    def complete(self, prompts: Sequence[str]) -> list[str]:
        """The model's answer to each prompt. The first failure ends them all."""
        failed = threading.Event()

        def answer(numbered: tuple[int, str]) -> tuple[int, str]:
            return numbered[0], self._ask(numbered[1], failed)

        # Unlike an executor's, these threads do not keep a failed or interrupted program waiting for their answers.
        with ThreadPool(AT_ONCE) as pool:
            try:
                return [text for _, text in sorted(pool.imap_unordered(answer, enumerate(prompts)))]
            finally:
                failed.set()

    def _ask(self, prompt: str, failed: threading.Event) -> str:
        body = {"model": self._model, "messages": [{"role": "user", "content": prompt}], "temperature": 0}
        for wait in (*WAITS, None):
            status, headers, data = self._post(json.dumps(body).encode())
            if status == 200:
                return self._text_of(data)
            if wait is None or not (status == 429 or status >= 500) or failed.wait(_wait(headers, wait)):
                break
        raise ModelError(self._refusal(status, data))

    def _post(self, body: bytes) -> tuple[int, Message, bytes]:
        headers = {"Content-Type": "application/json", "User-Agent": "dragoman"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        deadline, data = time.monotonic() + self._seconds, b""
        try:
            with self._opener.open(urllib.request.Request(self._url, body, headers), timeout=self._seconds) as response:
                while len(data) <= MOST_BYTES and (chunk := response.read1(1 << 16)):
                    data += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError
                return response.status, response.headers, data
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) and not isinstance(error, HTTPError) else error
            if isinstance(cause, TimeoutError):
                raise ModelError(
                    f"{self._server} gave no answer in {self._seconds:g} seconds; set {TIME_VARIABLE} to wait longer"
                ) from None
            reason = getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
            raise ModelError(f"cannot reach {self._server}: {_one_line(reason)}; check that its server runs") from None

    def _text_of(self, data: bytes) -> str:
        try:
            choice = json.loads(data)["choices"][0]
            text, ending = choice["message"]["content"], choice.get("finish_reason")
            refusal = choice["message"].get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ModelError(
                f"{self._server} does not answer as a chat server does; its address often ends in /v1"
            ) from None
        if ending == "length":
            raise ModelError(
                f"{self._model} stopped at its length limit before the translation was whole; "
                "give its server a longer context, or split the paragraph"
            )
        if refusal or ending == "content_filter" or not isinstance(text, str):
            raise ModelError(f"{self._model} refused to translate a passage, or wrote no text; use another model")
        return text

    def _refusal(self, status: int, data: bytes) -> str:
        """One line on why the server did not answer, with its own words if it gave any."""
        try:
            error: Any = json.loads(data)["error"]
            said = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError, RecursionError):
            said = ""
        said = _one_line(said.replace(self._key, "…") if self._key else said)
        if status in (401, 403):
            cure = f"check the key in {KEY_VARIABLE}"
        elif 300 <= status < 400:
            cure = "text goes only to the address that you give, so give the one that it has moved to"
        else:
            cure = "try again later" if status == 429 or status >= 500 else "check the model's name and its address"
        return f"{self._server} refused with status {status}{f' ({said})' if said else ''}; {cure}"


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


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise DragomanError(f"{KEY_VARIABLE} has a character that no key has; copy the key again")
    return key


def _time_limit() -> float:
    try:
        seconds = float(os.environ.get(TIME_VARIABLE) or SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise DragomanError(f"{TIME_VARIABLE} is not a number of seconds up to a day; set it like 600")
    return seconds


def _wait(headers: Message, usual: float) -> float:
    asked = headers.get("Retry-After", "")
    return min(float(asked), LONGEST_WAIT) if asked.isdecimal() else usual


def _one_line(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())[:200]
