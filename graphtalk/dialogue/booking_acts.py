"""What a reply says or does about bookings. `nlg.booking_wording` puts these into words."""

from enum import StrEnum

from msgspec import Struct

from graphtalk.dialogue.booking import Booking, Doubt, Draft, Subject
from graphtalk.dialogue.reply import Action, ActionType, Details


class Run(Struct, frozen=True):
    """An action that is due. The acts of `settle` replace it."""

    action: Action


class ReadBack(Struct, frozen=True):
    """Says the whole action, and asks for a yes. `action` is the reply's `proposal`."""

    action: Action
    subject: Subject
    before: Booking | None = None
    """The booking that it would change or cancel."""


class Outcome(Struct, frozen=True):
    action: Action
    subject: Subject
    before: Booking | None = None


class AskDetails(Struct, frozen=True):
    draft: Draft
    missing: tuple[str, ...]
    """The first is the one that a bare answer fills."""


class AskRow(Struct, frozen=True):
    table: str


class AskBooking(Struct, frozen=True):
    """Asks which booking to change or cancel."""

    type: ActionType
    bookings: tuple[Booking, ...]


class AskChange(Struct, frozen=True):
    """Asks what should be different."""

    booking: Booking | None = None


class AskOption(Struct, frozen=True):
    table: str
    options: tuple[Details, ...]


class Question(Struct, frozen=True):
    """Says why a detail was not kept."""

    subject: Subject
    doubt: Doubt


class Invite(Struct, frozen=True):
    """Asks whether the user wants to book."""

    subject: Subject


class Recital(Struct, frozen=True):
    """Tells the bookings that stand."""

    bookings: tuple[Booking, ...]


class Stands(Struct, frozen=True):
    """Says that a booking is as it was."""

    booking: Booking


class Unsupported(Struct, frozen=True):
    """Whoever runs actions does not take this type, so a person must. It sets `handoff`."""

    type: ActionType


class NotBookable(Struct, frozen=True):
    table: str


class Remark(StrEnum):
    """Each is the name of a template with no fields."""

    NOTED = "booking_noted"
    NOT_BOOKED = "booking_not_made"
    NOT_YET = "booking_not_yet"
    """The talk moves on from a read-back that got no answer."""
    WAITING = "booking_waiting"
    NONE_MADE = "booking_none"
    NOT_FOUND = "booking_not_found"
    """There is no such booking in this conversation. It sets `handoff`."""
    ROW_GONE = "booking_row_gone"
    ADDITIONAL = "booking_additional"
    NEXT = "booking_next"
    ALL_RIGHT = "booking_all_right"


class Note(Struct, frozen=True):
    remark: Remark


BookingAct = (
    Run
    | ReadBack
    | Outcome
    | AskDetails
    | AskRow
    | AskBooking
    | AskChange
    | AskOption
    | Question
    | Invite
    | Recital
    | Stands
    | Unsupported
    | NotBookable
    | Note
)
