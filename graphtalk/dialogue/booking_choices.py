"""Takes the answer to "which one?": a booking, a row, or one of the details on offer."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Bookings, Subject
from graphtalk.dialogue.booking_amendments import amend, is_named
from graphtalk.dialogue.booking_details import describes
from graphtalk.dialogue.booking_editor import DraftEditor, subject_of
from graphtalk.dialogue.booking_slots import date_in, time_in
from graphtalk.dialogue.commands import (
    Book,
    Cancel,
    Change,
    Command,
    Find,
    Give,
    Given,
    Named,
    Ordinal,
    Search,
    Tell,
)
from graphtalk.dialogue.reply import ActionType, Details
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog
from graphtalk.text.numbers import read_ordinal

_IN_TIME = re.compile(r"(?:the )?(?:(later|latest)|earlier|earliest|sooner|soonest)(?: [a-z]+)?", re.IGNORECASE)
_BY_PLACE = re.compile(r"(?:the )?([a-z]+)(?: one| option| slot)?", re.IGNORECASE)


def pick(bookings: Bookings, command: Command, catalog: Catalog, situation: Situation) -> Bookings | None:
    """The bookings after a command that answers "which one?". None if it is no such answer, and is still to be done."""
    editor = DraftEditor(bookings, catalog, situation)
    return editor.bookings if bookings.is_open and _pick(editor, command) else None


def _pick(editor: DraftEditor, command: Command) -> bool:
    draft, options, candidates = editor.bookings.draft, editor.bookings.options, editor.candidates()
    assert draft
    if candidates:
        chosen = _pick_booking(editor, command, candidates)
        if chosen:
            given = command.details if isinstance(command, Change) else ()
            kind: ActionType = "cancel" if isinstance(command, Cancel) else draft.type
            kind = "change" if isinstance(command, Change) else kind
            amend(editor, kind, chosen, (*draft.waiting, *given) if kind == "change" else ())
        return bool(chosen)
    if options and not isinstance(command, Cancel):
        place = _place(editor, command, [(draft.subject.table, option) for option in options])
        if place is not None:
            editor.choose_option(options[place])
        return place is not None
    match command:
        case Tell(table, (Named(rows=(row,)),), (), False) if draft.subject == Subject(table):
            editor.edit(replace(draft, subject=subject_of(editor.catalog.tables[table], row)), ())
            return True
    return False


def _pick_booking(editor: DraftEditor, command: Command, candidates: Sequence[Booking]) -> list[Booking]:
    place = _place(editor, command, [(booking.subject.table, booking.details) for booking in candidates])
    if place is not None:
        return [candidates[place]]
    catalog, now = editor.catalog, editor.situation.now
    match command:
        case Tell(table, (Named() as name,), ()) | Book(table, Named() as name, ()):
            return [booking for booking in candidates if is_named(booking, table, name, catalog)]
        case Give(details):
            return [each for each in candidates if all(describes(d.text, each, catalog, now) for d in details)]
        case Find(table, search) if search == Search():
            return [booking for booking in candidates if booking.subject.table == table]
    return []


def _place(editor: DraftEditor, command: Command, choices: Sequence[tuple[str, Details]]) -> int | None:
    """The reader may take "the later one" for a row, a search or a time."""
    match command:
        case Give((Given(_, text),)) | Book(details=(Given(_, text),)):
            if found := _IN_TIME.fullmatch(text):
                return _place_in_time(choices, bool(found[1]), editor.catalog)
            place = read_ordinal(found[1]) if (found := _BY_PLACE.fullmatch(text)) else None
            if place is not None and -len(choices) <= place < len(choices):
                return place % len(choices)
    return _place_chosen(command, choices, editor.catalog)


def _place_chosen(command: Command, choices: Sequence[tuple[str, Details]], catalog: Catalog) -> int | None:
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
            return _place_in_time(choices, order.descending, catalog)
        case _:
            return None
    return place % len(choices) if -len(choices) <= place < len(choices) else None


def _place_in_time(choices: Sequence[tuple[str, Details]], latest: bool, catalog: Catalog) -> int:
    def when(place: int) -> tuple[str, str]:
        table, details = choices[place]
        if not (index := catalog.tables.get(table)):
            return "", ""
        return str(date_in(details, index.schema)), str(time_in(details, index.schema))

    return (max if latest else min)(range(len(choices)), key=when)
