"""Who is answered: which host names, which web pages, and which key."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request

# The origins of browser extensions and of desktop clients. No web site can have one.
_INSTALLED = ("chrome-extension://", "moz-extension://", "safari-web-extension://", "app://")
_OF_PROXIES = ("forwarded", "x-forwarded-", "x-real-ip", "via")  # how their headers' names begin


@dataclass(frozen=True)
class Access:
    key: str | None
    loopback: bool

    def objection(self, headers: Headers) -> str | None:
        """A web page that the user merely visits can reach loopback, and must learn nothing there."""
        # A page can point a name of its own at 127.0.0.1, and is then of the same origin. The name gives it away.
        if self.loopback and not is_local(f"//{headers.get('host', 'localhost')}"):
            return "This server answers only to localhost; a proxy should send its own name in X-Forwarded-Host"
        # Leaving out the CORS headers would not do: a form is posted, and translated, without anyone's leave.
        if self.key is None and not _is_own_page(headers):
            return "Pages of other sites may use this server only if it has an API key, and it was started without one"
        return None

    def is_owner(self, request: Request) -> bool:
        """Whether the request is from the server's own page, opened on its machine with no proxy between them."""
        headers, (_, port) = request.headers, request.scope["server"]
        host = headers.get("host", "")
        # A server with a key is meant for others, and may be behind a proxy that leaves no trace.
        is_private = self.loopback and self.key is None
        # By default nginx adds no header, but it speaks HTTP/1.0, which no browser does.
        is_direct = request.scope["http_version"] == "1.1" and not any(name.startswith(_OF_PROXIES) for name in headers)
        is_own_page = headers.get("origin") == f"http://{host}" and headers.get("sec-fetch-site") == "same-origin"
        return is_private and is_direct and is_own_page and is_local(f"//{host}") and (request.url.port or 80) == port

    def check_key(self, headers: Headers, given: Any) -> None:
        """`given` is the request's `api_key`, of whatever type it came in."""
        if self.key is None:
            return
        offered = given or bearer_token(headers)
        if not offered:
            raise HTTPException(400, "Please contact the server operator to get an API key")
        if not isinstance(offered, str) or not hmac.compare_digest(_digest(offered), _digest(self.key)):
            raise HTTPException(403, "Invalid API key")


def bearer_token(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def public_host(headers: Headers) -> str:
    """The name by which the client knows the server. Each proxy on the way may add one, so the first counts."""
    return (headers.get("x-forwarded-host") or headers.get("host", "localhost")).partition(",")[0].strip()


def is_local(address: str) -> bool:
    try:
        name = (urlsplit(address).hostname or "").removesuffix(".")
        return name == "localhost" or name.endswith(".localhost") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _is_own_page(headers: Headers) -> bool:
    """Also true of what is no page at all, and of what the user installed or runs: an extension, a local app."""
    origin = headers.get("origin")
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return True
    same_host = origin.partition("://")[2].lower() == public_host(headers).lower()
    return same_host or origin.startswith(_INSTALLED) or is_local(origin)


def _digest(key: str) -> bytes:
    """Digests are all of one length, so the time taken does not tell the key's. Pasting adds spaces."""
    return hashlib.sha256(key.strip().encode(errors="surrogatepass")).digest()
