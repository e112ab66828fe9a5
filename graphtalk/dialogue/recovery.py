"""Corrects the bookings of a replayed transcript by what is known to have happened."""

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Bookings, Subject
from graphtalk.dialogue.reply import Action
from graphtalk.kb.catalog import Catalog

_UNRECORDED = "unrecorded:"


def withdraw(bookings: Bookings) -> Bookings:
    """Keep only what has been booked, so that a yes does nothing."""
    return Bookings(made=bookings.made, recent=bookings.recent)


def adopt(bookings: Bookings, action: Action, catalog: Catalog) -> Bookings:
    """Take in an action that has run, although the replay did not arrive at it."""
    made = {booking.id: booking for booking in bookings.made}
    subject = _subject(action, catalog)
    match action.type, action.status, made.get(action.booking_id or ""):
        case "book", "confirmed" | "unknown", _:
            after = Booking(action.id, subject, action.details, action.reference, uncertain=action.status == "unknown")
        case "change", "confirmed", Booking() as before:
            reference = action.reference or before.reference
            after = replace(before, subject=subject, details=action.details, reference=reference, uncertain=False)
        case "cancel", "confirmed", Booking() as before:
            after = replace(before, cancelled=True, uncertain=False)
        case "change" | "cancel", "unknown", Booking() as before:
            after = replace(before, uncertain=True)
        case _:
            return withdraw(bookings)
    return Bookings(made=tuple((made | {after.id: after}).values()), recent=after.id, settled=True)


def stand_in_id(bookings: Bookings) -> str:
    """For a booking that is known only from a reply's words."""
    return f"{_UNRECORDED}{len(bookings.made)}"


def usable_types(bookings: Bookings, action_types: frozenset[str]) -> frozenset[str]:
    """A change or a cancellation needs the booking's true id."""
    if any(booking.id.startswith(_UNRECORDED) for booking in bookings.standing):
        return action_types - {"change", "cancel"}
    return action_types


def _subject(action: Action, catalog: Catalog) -> Subject:
    table = catalog.tables.get(action.table)
    key = table.schema.key if table else None
    return Subject(action.table, action.item, (action.item or {}).get(key or "", ""))
