"""What a turn gives back."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

from graphtalk.errors import InputError
from graphtalk.kb import Row

Where = dict[str, str | dict[str, Any]]
"""By column, a value or a condition: a range of `min`, `max`, `above` and `below`, or a list under `not` or `any`."""

Details = dict[str, str | int]

ActionType = Literal["book", "change", "cancel", "check"]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)

Status = Literal["pending", "confirmed", "refused", "failed", "unknown"]


def allowed_action_types(named: Iterable[str] | None, *, has_handler: bool) -> frozenset[str]:
    """`book`, and those that are named, since a handler that was written for bookings would take any action for one.

    With no handler a booking can be changed and cancelled, but there is nobody to answer a check.
    """
    if named is None:
        named = () if has_handler else ("change", "cancel")
    types = frozenset(name.strip() for name in (named.split(",") if isinstance(named, str) else named))
    if unknown := sorted(types.difference(ACTION_TYPES)):
        raise InputError(f'"{unknown[0]}" is not a type of action. Choose from {", ".join(ACTION_TYPES)}.')
    return types | {"book"}


class Entity(Struct, frozen=True):
    """A value in the response, and where it came from."""

    text: str
    start: int
    end: int
    source: Literal["kb", "user", "count", "action"]
    table: str | None
    column: str | None
    row: Annotated[int | None, Meta(description="From 0, in the KB of `kb_version`.")]


class Lookup(Struct, frozen=True, omit_defaults=True):
    table: str
    where: Annotated[Where, Meta(description="By column, a value, or a condition such as `min`, `not` or `any`.")]
    matches: int
    order: Annotated[dict[str, str] | None, Meta(description="The `column` and `direction` of a sort.")] = None


class Action(Struct, frozen=True, kw_only=True):
    """A booking, or a request about one. The engine fills in what is wanted; whoever runs it, ids and outcome."""

    id: str = ""
    type: ActionType = "book"
    session_id: str = ""
    table: str
    row: int | None
    item: Row | None
    details: Details
    status: Status = "pending"
    reference: str | None = None
    message: str | None = None
    """The operator's own words, passed on to the user."""
    facts: dict[str, str] = {}
    """What the operator adds about a service with no rows, by column: a taxi's `phone`."""
    booking_id: Annotated[str | None, Meta(description="For a change or a cancellation, the booking's `id`.")] = None
    alternatives: Annotated[list[Details], Meta(description="The `details` that a refusal offers instead.")] = []

    @property
    def is_open(self) -> bool:
        """Whether its outcome is still to be learnt."""
        return self.status in ("pending", "unknown")

    def asks_for(self, other: "Action") -> bool:
        """Whether the two ask for the same thing, whatever their ids and outcomes."""
        return all(getattr(self, field) == getattr(other, field) for field in ("type", "table", "item", "details"))


class Reply(Struct, frozen=True, kw_only=True):
    response: str
    entities: list[Entity]
    lookups: list[Lookup]
    actions: list[Action]
    confidence: float
    fallback: Annotated[bool, Meta(description="The assistant did not understand.")]
    kb_version: str
    explanation: dict[str, Any] | None = None
    handoff: Annotated[bool, Meta(description="A person should take over.")] = False
    proposal: Annotated[Action | None, Meta(description="The action that was read back, and awaits a yes.")] = None
    suggestions: Annotated[list[str], Meta(description="Replies to offer as buttons.")] = []
    unanswered: Annotated[bool, Meta(description="The tables lack something that was asked for.")] = False


class Answer(Reply, frozen=True, kw_only=True):
    """A reply, with its place in a session."""

    session_id: str
    turn: int
