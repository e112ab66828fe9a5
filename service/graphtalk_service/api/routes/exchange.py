"""What routes share: the way to the service, and the way to answer."""

import asyncio
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import Depends, Request, Response
from starlette.requests import ClientDisconnect

from graphtalk_service.service import Service

T = TypeVar("T")


async def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service


ServiceOf = Annotated[Service, Depends(service_of)]


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Cancel `work` if the client leaves. The body must have been read."""
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


class Json(Response):
    """Encodes structs and plain data directly, which is much quicker than through a pydantic model."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)
