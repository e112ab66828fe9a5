"""Decides which key a request needs, and whether it has it."""

import hmac
import re
from collections.abc import Sequence
from urllib.parse import parse_qs

from starlette.datastructures import Headers
from starlette.types import Scope

from graphtalk_service.api.protocols import Protocol, protocol_of
from graphtalk_service.errors import UnauthorizedError
from graphtalk_service.settings import Settings

_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])(:\d+)?")
_PROXY_HEADERS = frozenset(
    {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"}
)


def is_public(path: str) -> bool:
    """Whether it is for a website's visitors, who have no API key."""
    return path == "/widget.js" or path.startswith("/public/")


class Access:
    def __init__(self, settings: Settings, open_paths: Sequence[str], protocols: Sequence[Protocol]) -> None:
        self._api_key = settings.api_key
        self._kb_key = settings.kb_key
        self._has_visitors = bool(settings.public_origin)
        self._open = re.compile("|".join(open_paths))
        self._protocols = protocols

    def check(self, scope: Scope, authorization: bytes) -> None:
        """Raise UnauthorizedError unless the request may go on."""
        path, reads = scope["path"], scope["method"] in ("GET", "HEAD")
        if is_public(path) or (reads and self._open.fullmatch(path)):
            return
        scheme, _, token = authorization.partition(b" ")
        offered = token.strip() if scheme.lower() == b"bearer" else b""
        if self._kb_key and (path == "/kbs" or path.startswith("/kbs/")):
            if _matches(offered, self._kb_key):
                return
            if not reads:
                raise UnauthorizedError("Changing a shared KB needs the KB key. Send Authorization: Bearer KEY.")
        if not self._api_key:
            # The widget tells every visitor where this server is.
            if self._has_visitors and not _is_local(scope):
                raise UnauthorizedError(
                    "With --public-origin and no --api-key, this route answers only on localhost. Pass --api-key."
                )
            return
        if _matches(offered, self._api_key):
            return
        if (protocol := protocol_of(path, self._protocols)) and protocol.key_parameter:
            given = parse_qs(scope["query_string"].decode("latin-1")).get(protocol.key_parameter, [""])[0]
            if _matches(given.encode(), self._api_key):
                return
        raise UnauthorizedError(f"The API key is {'wrong' if offered else 'missing'}. Send Authorization: Bearer KEY.")


def _is_local(scope: Scope) -> bool:
    """From this machine, with no sign of a proxy."""
    headers = Headers(scope=scope)
    peer, _ = scope["client"] or (None, None)
    is_direct = _LOCAL_HOST.fullmatch(headers.get("host", "")) and _PROXY_HEADERS.isdisjoint(headers)
    return bool(is_direct) and peer in ("127.0.0.1", "::1", "::ffff:127.0.0.1")


def _matches(offered: bytes, key: str) -> bool:
    return hmac.compare_digest(offered, key.encode())
