"""Who a visitor is: an address to count requests by, and a token that opens one session."""

import hashlib
import ipaddress
import math
import secrets

from starlette.exceptions import HTTPException
from starlette.types import Scope

from graphtalk_service.stores import Store

_WINDOW_SECONDS = 60


def new_visitor_token(kb: str) -> str:
    """It ends in the KB's name, so that the session closes if that KB stops being public."""
    return f"{secrets.token_urlsafe(32)}.{kb}"


def kb_of_token(token: str) -> str:
    return token.partition(".")[2]


def session_of_token(token: str) -> str:
    """Any replica can check this, and neither the store nor a list of session ids gives a token away."""
    return f"public-{hashlib.sha256(token.encode()).hexdigest()[:32]}"


async def limit_rate(store: Store, scope: Scope, what: str, most: int) -> None:
    """Count a request, and raise a 429 if its client has made over `most` of this kind in a minute."""
    client = hashlib.sha256(_client(scope).encode()).hexdigest()[:32]
    count, seconds_left = await store.count_request(f"{what}:{client}", _WINDOW_SECONDS)
    if count > most:
        wait = max(1, math.ceil(seconds_left))
        detail = f"One visitor may make {most:,} of these requests a minute. Try again in {wait} s."
        raise HTTPException(429, detail, {"Retry-After": str(wait)})


def _client(scope: Scope) -> str:
    """An IPv6 subscriber has a whole /64 to choose addresses from."""
    try:
        address = ipaddress.ip_address(scope["client"][0])
    except (TypeError, ValueError):  # a proxy may write "unknown"
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)
