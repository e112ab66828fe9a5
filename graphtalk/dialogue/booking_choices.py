"""Works out which booking, or which of the details on offer, the user means."""

from collections.abc import Sequence
from datetime import datetime

from graphtalk.dialogue.booking import Booking
from graphtalk.dialogue.booking_calendar import row_of
from graphtalk.dialogue.booking_details import describes
from graphtalk.dialogue.booking_slots import date_in, time_in
from graphtalk.dialogue.commands import Book, Cancel, Change, Command, Find, Named, Ordinal, RowRef, Tell
from graphtalk.dialogue.reply import Details
from graphtalk.kb.catalog import Catalog
from graphtalk.text.tokens import squash


def bookings_meant(
    bookings: Sequence[Booking], table: str, row: RowRef, words: Sequence[str], catalog: Catalog, now: datetime
) -> list[Booking]:
    """A name or a place rules bookings out. The table and the words narrow them, unless that would leave none."""
    match row:
        case Named():
            bookings = [booking for booking in bookings if is_named(booking, table, row, catalog)]
        case Ordinal(place):
            return [bookings[place]] if -len(bookings) <= place < len(bookings) else []
    for text in words:
        bookings = [booking for booking in bookings if describes(text, booking, catalog, now)] or bookings
    return [booking for booking in bookings if booking.subject.table == table] or list(bookings)


def is_named(booking: Booking, table: str, name: Named, catalog: Catalog) -> bool:
    if squash(name.text) in (squash(booking.subject.name), squash(booking.reference or "")):
        return True
    index = catalog.tables.get(table)
    return index is not None and booking.subject.table == table and row_of(booking.subject, index) in name.rows


def place_chosen(command: Command, choices: Sequence[tuple[str, Details]], catalog: Catalog) -> int | None:
    """Which of the choices, each a table and details, is "the second" or "the later one"."""
    match command:
        case Tell(rows=(Ordinal(place),), columns=()) | Book(row=Ordinal(place)):
            pass
        case Change(row=Ordinal(place)) | Cancel(row=Ordinal(place)):
            pass
        case Find(search=search) if (order := search.relative or search.order) and not search.filters:
            index = catalog.tables.get(command.table)
            column = index.schema.column(order.column) if index else None
            if column and column.kind not in ("time", "date", "hours"):
                return None  # "A cheaper one" is a search.
            return place_in_time(choices, order.descending, catalog)
        case _:
            return None
    return place % len(choices) if -len(choices) <= place < len(choices) else None


def place_in_time(choices: Sequence[tuple[str, Details]], latest: bool, catalog: Catalog) -> int:
    def when(place: int) -> tuple[str, str]:
        table, details = choices[place]
        if not (index := catalog.tables.get(table)):
            return "", ""
        return str(date_in(details, index.schema)), str(time_in(details, index.schema))

    return (max if latest else min)(range(len(choices)), key=when)
