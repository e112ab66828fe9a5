"""The routes, one module a resource. A route translates, and holds no dialogue logic."""

from fastapi import APIRouter

from graphtalk_service.api.protocols import Protocol
from graphtalk_service.api.routes import (
    actions,
    config,
    console,
    kbs,
    openai,
    public,
    rasa,
    review,
    sessions,
    simulate,
    status,
    widget,
)

# Requests are matched in this order, so the turn's route comes first.
ROUTERS: list[APIRouter] = [
    sessions.router,
    kbs.router,
    config.router,
    actions.router,
    review.router,
    simulate.router,
    status.router,
    rasa.router,
    openai.router,
    console.router,
]

PUBLIC_ROUTERS: list[APIRouter] = [public.router, widget.router]
"""Served only with --public-origin."""

PROTOCOLS: list[Protocol] = [rasa.PROTOCOL, openai.PROTOCOL]

OPEN_PATHS: list[str] = ["/healthz", "/readyz", rasa.HEALTH_PATHS, console.FILE_PATHS]
"""Regular expressions for the whole paths that may be read without the API key."""
