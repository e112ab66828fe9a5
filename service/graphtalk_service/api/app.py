"""Assembles the ASGI application."""

import gc
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp

from graphtalk_service.api.access import Access
from graphtalk_service.api.cors import Cors
from graphtalk_service.api.gateway import Gateway
from graphtalk_service.api.openapi import describe_errors_and_keys
from graphtalk_service.api.problems import problem_response
from graphtalk_service.api.routes import OPEN_PATHS, PROTOCOLS, PUBLIC_ROUTERS, ROUTERS
from graphtalk_service.service import Service
from graphtalk_service.settings import Settings

log = logging.getLogger(__name__)


def create_app(settings: Settings, url: str) -> ASGIApp:
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Service]]:
        # What is loaded by now is never garbage, and each full collection would stall the turns to scan it.
        gc.freeze()
        await service.start()
        # A batch of turns keeps thousands of objects alive for a moment, and makes next to no cycles.
        gc.set_threshold(20_000)
        device = service.models.device
        log.info(
            f"Serving {', '.join(service.models.bundles)} at {url} on {device.name} ({device.reason}).",
            extra={
                "fields": {"url": url, "device": device.name, "store": service.store.description, "pid": os.getpid()}
            },
        )
        yield {"service": service}
        await service.close()
        log.info("Stopped.")

    routers = ROUTERS + (PUBLIC_ROUTERS if settings.public_origin else [])
    app = FastAPI(
        # As one list, since `include_router` adds a layer that matches every request twice.
        routes=[route for router in routers for route in router.routes],
        title="graphtalk",
        summary="Assistants that answer from a table.",
        version=version("graphtalk"),
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        exception_handlers={HTTPException: _problem, RequestValidationError: _problem},
    )
    describe_errors_and_keys(app, OPEN_PATHS, PROTOCOLS)
    # The last to be added is the first to see a request.
    app.add_middleware(Gateway, Access(settings, OPEN_PATHS, PROTOCOLS), PROTOCOLS)
    if settings.cors_origin or settings.public_origin:
        app.add_middleware(Cors, settings)
    return app


async def _problem(request: Request, error: Exception) -> Response:
    """For the errors that FastAPI would answer itself. The gateway catches the rest."""
    return problem_response(error, request.scope, PROTOCOLS)
