"""What the reader is told of a conversation. It holds no wording, so any corpus's system acts can stand in for ours."""

from enum import StrEnum

from msgspec import Struct


class Phase(StrEnum):
    """What the last reply left open."""

    START = "start"
    """No row has been named."""
    SHOWN = "shown"
    NO_MATCH = "no_match"
    NARROWING = "narrowing"
    """It asked for a column's value."""
    COLLECTING = "collecting"
    """A booking lacks details."""
    PROPOSED = "proposed"
    """A booking, a change or a cancellation was read back."""
    BOOKED = "booked"
    """A booking has just been settled."""


class Context(Struct, frozen=True, kw_only=True):
    phase: Phase = Phase.START
    table: str | None = None
    """The table being talked about."""
    filtered: tuple[str, ...] = ()
    """Its columns that have a condition in force."""
    asked: str | None = None
    """The column, or the `DetailKind`, that the last reply asked for."""
    has_booking: bool = False
    """A booking stands."""
