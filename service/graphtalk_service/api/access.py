"""Decides which key a request needs, and whether it has it."""

import hmac
import re
from collections.abc import Sequence
from urllib.parse import parse_qs

from starlette.types import Scope

from graphtalk_service.api.protocols import Protocol, protocol_of
from graphtalk_service.errors import UnauthorizedError
from graphtalk_service.settings import Settings


class Access:
    def __init__(self, settings: Settings, open_paths: Sequence[str], protocols: Sequence[Protocol]) -> None:
        self._api_key = settings.api_key
        self._kb_key = settings.kb_key
        self._open = re.compile("|".join(open_paths))
        self._protocols = protocols

    def check(self, scope: Scope, authorization: bytes) -> None:
        """Raise UnauthorizedError unless the request may go on."""
        if not self._api_key and not self._kb_key:
            return
        path, reads = scope["path"], scope["method"] in ("GET", "HEAD")
        scheme, _, token = authorization.partition(b" ")
        offered = token.strip() if scheme.lower() == b"bearer" else b""
        if self._kb_key and (path == "/kbs" or path.startswith("/kbs/")):
            if _matches(offered, self._kb_key):
                return
            if not reads:
                raise UnauthorizedError("Changing a shared KB needs the KB key. Send Authorization: Bearer KEY.")
        if not self._api_key or _matches(offered, self._api_key) or (reads and self._open.fullmatch(path)):
            return
        if (protocol := protocol_of(path, self._protocols)) and protocol.key_parameter:
            given = parse_qs(scope["query_string"].decode("latin-1")).get(protocol.key_parameter, [""])[0]
            if _matches(given.encode(), self._api_key):
                return
        raise UnauthorizedError(f"The API key is {'wrong' if offered else 'missing'}. Send Authorization: Bearer KEY.")


def _matches(offered: bytes, key: str) -> bool:
    return hmac.compare_digest(offered, key.encode())
