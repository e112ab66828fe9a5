"""How a borrowed protocol differs from graphtalk's own, outside its routes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Protocol:
    prefix: str
    """The start of its paths."""
    error_body: Callable[[int, str], object]
    """Its JSON for a status and a detail, in place of a problem document."""
    key_parameter: str | None = None
    """A query parameter that may carry the API key."""


def protocol_of(path: str, protocols: Sequence[Protocol]) -> Protocol | None:
    return next((protocol for protocol in protocols if path.startswith(protocol.prefix)), None)
