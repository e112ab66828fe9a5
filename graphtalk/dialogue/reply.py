"""What a turn gives back."""

from typing import Any, Literal

from msgspec import Struct

from graphtalk.kb import Row

Where = dict[str, str | dict[str, str | float]]
"""By column, a value or a range such as {"min": "09:00"}."""

Status = Literal["pending", "confirmed", "refused", "failed", "unknown"]


class Entity(Struct, frozen=True):
    """A value in the response, and where it came from."""

    text: str
    start: int
    end: int
    source: Literal["kb", "user", "count", "action"]
    table: str | None
    column: str | None
    row: int | None


class Lookup(Struct, frozen=True):
    table: str
    where: Where
    matches: int


class Action(Struct, frozen=True, kw_only=True):
    """A booking. The turn loop fills in what is wanted; whoever runs it, the ids and the outcome."""

    id: str = ""
    type: Literal["book"] = "book"
    session_id: str = ""
    table: str
    row: int | None
    item: Row | None
    details: dict[str, str | int]
    status: Status = "pending"
    reference: str | None = None
    message: str | None = None
    """The operator's own words, passed on to the user."""
    facts: dict[str, str] = {}
    """What the operator adds about a service with no rows, by column: a taxi's `phone`."""


class Reply(Struct, frozen=True, kw_only=True):
    response: str
    entities: list[Entity]
    lookups: list[Lookup]
    actions: list[Action]
    confidence: float
    fallback: bool
    kb_version: str
    explanation: dict[str, Any] | None = None
