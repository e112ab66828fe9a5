"""The bookings of a conversation: the one in hand, those that wait their turn, and those that have been made."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from graphtalk.dialogue.commands import Given
from graphtalk.dialogue.context import Phase
from graphtalk.dialogue.reply import Action, ActionType, Details
from graphtalk.kb import Row


class Subject(Struct, frozen=True, omit_defaults=True):
    """What is booked. A row is kept as a copy, so that it outlives a change to its table."""

    table: str
    item: Row | None = None
    """None for a service with no rows, and until a row is chosen."""
    name: str = ""


class Booking(Struct, frozen=True, omit_defaults=True):
    """A booking that was confirmed, or may have been."""

    id: str
    """That of its `book` action."""
    subject: Subject
    details: Details
    reference: str | None = None
    cancelled: bool = False
    uncertain: bool = False
    """The last action on it ended as `unknown`."""


class Draft(Struct, frozen=True, omit_defaults=True):
    """An action that is being put together."""

    type: ActionType
    subject: Subject
    details: Details = {}
    booking_id: str | None = None
    """The booking to change or cancel."""
    until: str | None = None
    """The day of leaving, while neither the first day nor the number of nights is known."""
    day_part: str | None = None
    """Words such as "evening", which settle the half of the day for a bare hour."""
    unclear: tuple[str, ...] = ()
    """Details that were questioned, and so are not assumed."""
    assumed: tuple[str, ...] = ()
    """Details that follow from the row or the clock, and that the user did not give."""
    waiting: tuple[Given, ...] = ()
    """The details of a change, until it is known which booking they are for."""
    requested: bool = False
    """The user asked for this booking, and has not drawn back since."""
    declined: bool = False

    def asks_the_same_as(self, other: "Draft | None") -> bool:
        fields = ("type", "subject", "details", "booking_id")
        return other is not None and all(getattr(self, field) == getattr(other, field) for field in fields)


class Stage(StrEnum):
    """What the last reply left open about the draft."""

    COLLECTING = "collecting"
    """It asked for a detail, or for the row."""
    PROPOSED = "proposed"
    """It read the draft back. Only in this stage is a yes consent."""
    INVITED = "invited"
    """It asked whether the user wants to book at all. A yes starts the booking."""
    CHOOSING = "choosing"
    """It asked which of `Bookings.candidates` to change or cancel."""
    REVISING = "revising"
    """The user or the operator said no, and it asked what to change."""
    PAUSED = "paused"
    """It did not mention the draft, which is kept for later."""
    PENDING = "pending"
    """The action is being run."""


class Problem(StrEnum):
    """Why a detail was not kept."""

    UNREADABLE = "unreadable"
    VAGUE = "vague"
    PAST = "past"
    IMPOSSIBLE = "impossible"
    WEEKDAY = "weekday"
    """The weekday is at odds with the date beside it."""
    ORDER = "order"
    """Either the day or the month may come first."""
    CLOSED = "closed"
    """It is outside the row's opening hours."""
    OTHER_DAY = "other_day"
    """The row has a date or a weekday of its own."""
    TOO_MANY = "too_many"
    TOO_EARLY = "too_early"
    """The day of leaving is not after the first day."""
    SAME_PLACE = "same_place"
    NOT_TAKEN = "not_taken"
    """The table's bookings have no such detail."""


class Doubt(Struct, frozen=True):
    detail: str
    problem: Problem
    value: str | int = ""
    """The value that was not kept, where it could be read."""
    options: tuple[str, ...] = ()
    """Dates that may have been meant."""
    column: str | None = None
    """The row's cell that rules the value out."""


class Hint(Struct, frozen=True):
    """Details as they were said, before it was known what they are for."""

    details: tuple[Given, ...]
    said_at: datetime
    table: str | None = None
    """The table that was being searched, if one was."""


class Heard(Struct, frozen=True, omit_defaults=True):
    """What the message being handled has done so far. It is empty between turns."""

    proposal: Draft | None = None
    """What the last reply read back."""
    searching: bool = False
    """The message holds a search, so its details are not about the draft."""
    only_details: bool = False
    """It holds nothing but details, and perhaps a yes."""
    agreed: bool = False
    declined: bool = False
    hesitated: bool = False
    requested: bool = False
    """It asked for a booking, so a second one waits its turn."""
    detailed: bool = False
    """It gave details."""
    advanced: bool = False
    """It was about the draft, which so needs its next question or its read-back."""
    revising: bool = False
    """It wants something changed, and does not say what."""
    invited: bool = False
    dropped: bool = False
    doubts: tuple[Doubt, ...] = ()


class Bookings(Struct, frozen=True, omit_defaults=True):
    draft: Draft | None = None
    stage: Stage = Stage.PAUSED
    asked: str | None = None
    """The `DetailKind`, or the column of a service with no rows, that the last reply asked for."""
    options: tuple[Details, ...] = ()
    """Details that the last reply offered a choice of."""
    candidates: tuple[str, ...] = ()
    """The ids of the bookings that it offered a choice of."""
    reminders: int = 0
    """How many replies in a row have come back to the draft without an answer."""
    browsing: bool = False
    """The user has searched since the draft was last spoken of, so "it" is no longer the draft's row."""
    queue: tuple[Draft, ...] = ()
    hints: tuple[Hint, ...] = ()
    made: tuple[Booking, ...] = ()
    recent: str | None = None
    """The id of the booking that is being talked about."""
    settled: bool = False
    """The last reply told an action's outcome."""
    heard: Heard = Heard()

    @property
    def standing(self) -> tuple[Booking, ...]:
        return tuple(booking for booking in self.made if not booking.cancelled)

    @property
    def has_booking(self) -> bool:
        return bool(self.standing)

    @property
    def is_open(self) -> bool:
        """Whether the last reply asked something about the draft, so that a yes or a no is about it."""
        return self.draft is not None and self.stage is not Stage.PAUSED

    @property
    def table(self) -> str | None:
        """The table of the draft that is being talked about, or of the booking that has just been settled."""
        if self.draft and self.is_open:
            return self.draft.subject.table
        booking = self.find(self.recent)
        return booking.subject.table if booking and self.settled else None

    def find(self, booking_id: str | None) -> Booking | None:
        return next((booking for booking in self.made if booking.id == booking_id), None)

    def phase(self) -> Phase | None:
        """None where the last reply left nothing open about a booking."""
        if not self.is_open:
            return Phase.BOOKED if self.settled else None
        return Phase.PROPOSED if self.stage in (Stage.PROPOSED, Stage.INVITED) else Phase.COLLECTING

    def holding(self, draft: Draft | None) -> "Bookings":
        """With this draft in hand, and nothing left open about the one before."""
        return replace(self, draft=draft, stage=Stage.PAUSED, asked=None, options=(), candidates=(), reminders=0)

    def record(self, action: Action, subject: Subject) -> "Bookings":
        """With the effect that a settled action has on what is booked."""
        if action.type == "check" or action.status not in ("confirmed", "unknown"):
            return self
        uncertain = action.status == "unknown"
        if action.type == "book":
            booking = Booking(action.id, subject, action.details, action.reference, uncertain=uncertain)
            others = tuple(other for other in self.made if other.id != action.id)
            return replace(self, made=(*others, booking), recent=booking.id)
        if not (before := self.find(action.booking_id)):
            return self
        if uncertain:
            after = replace(before, uncertain=True)
        elif action.type == "cancel":
            after = replace(before, cancelled=True, uncertain=False)
        else:
            after = Booking(before.id, subject, action.details, action.reference or before.reference)
        made = tuple(after if booking is before else booking for booking in self.made)
        return replace(self, made=made, recent=None if after.cancelled else after.id)
