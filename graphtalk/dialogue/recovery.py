"""Corrects the bookings of a replayed transcript or a stored session by what is known to have happened."""

from msgspec.structs import replace

from graphtalk.dialogue.booking import Bookings, Subject
from graphtalk.dialogue.reply import Action
from graphtalk.kb.catalog import Catalog

_UNRECORDED = "unrecorded:"


def withdraw(bookings: Bookings) -> Bookings:
    """Keep only what has been booked, so that a yes does nothing."""
    return Bookings(made=bookings.made, recent=bookings.recent)


def adopt(bookings: Bookings, action: Action, catalog: Catalog) -> Bookings:
    """Take in an action that has run, although the replay did not arrive at it."""
    recorded = bookings.record(action, _subject(action, catalog))
    if recorded is bookings:
        return withdraw(bookings)
    return Bookings(made=recorded.made, recent=recorded.recent, settled=True)


def amend(bookings: Bookings, action: Action, catalog: Catalog) -> Bookings:
    """Take in the outcome of an action that had ended as `unknown`. What is being talked about stays as it is."""
    doubted = bookings.find(action.booking_id or action.id)
    if doubted is None or not doubted.uncertain:
        return bookings
    if action.status == "confirmed":
        return replace(bookings, made=bookings.record(action, _subject(action, catalog)).made)
    if action.type == "book":
        return replace(bookings, made=tuple(booking for booking in bookings.made if booking is not doubted))
    stands = replace(doubted, uncertain=False)
    return replace(bookings, made=tuple(stands if booking is doubted else booking for booking in bookings.made))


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
