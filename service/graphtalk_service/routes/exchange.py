"""What routes share: the way to the service, and the way to answer."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, Request, Response

from graphtalk_service.service import Service


async def service_of(request: Request) -> Service:
    service: Service = request.scope["state"]["service"]
    return service


ServiceOf = Annotated[Service, Depends(service_of)]


class Json(Response):
    """Encodes structs and plain data directly, which is much quicker than through a pydantic model."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return msgspec.json.encode(content)
