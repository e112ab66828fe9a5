"""Lets pages of --public-origin call the public routes, and pages of --cors-origin the others."""

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from graphtalk_service.api.access import is_public
from graphtalk_service.settings import Settings


class Cors:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._public = _allow(app, settings.public_origin)
        self._private = _allow(app, settings.cors_origin)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._public if is_public(scope.get("path", "")) else self._private
        await app(scope, receive, send)


def _allow(app: ASGIApp, origins: tuple[str, ...]) -> ASGIApp:
    if not origins:
        return app
    return CORSMiddleware(
        app, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["Retry-After", "X-Request-Id"]
    )
