"""Begins a change or a cancellation, of the booking that the user means."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Draft, Subject
from graphtalk.dialogue.booking_acts import Note, Recital, Remark, Stands, Unsupported
from graphtalk.dialogue.booking_calendar import row_of
from graphtalk.dialogue.booking_details import describes
from graphtalk.dialogue.booking_editor import DraftEditor, subject_of
from graphtalk.dialogue.commands import (
    Cancel,
    Change,
    Current,
    Given,
    Named,
    Ordinal,
    RowRef,
)
from graphtalk.dialogue.reply import ActionType
from graphtalk.kb.catalog import Catalog
from graphtalk.text.tokens import squash


def change(editor: DraftEditor, command: Change) -> None:
    draft, meant = editor.bookings.draft, _meant(editor, command)
    other = _named_row(editor, command)
    if draft and draft.type != "cancel" and _is_about(editor, draft, command, meant):
        moved = other and other.table == draft.subject.table
        editor.edit(replace(draft, subject=other) if other and moved else draft, command.details)
        if not command.details and not moved:
            editor.hear(revising=True)
    elif not meant and other and not command.details:  # "Switch it to Jade Terrace."
        same_table = [booking for booking in editor.bookings.standing if booking.subject.table == other.table]
        amend(editor, "change", same_table if len(same_table) == 1 else [], (), other)
    else:
        amend(editor, "change", meant, command.details)


def cancel(editor: DraftEditor, command: Cancel) -> None:
    draft, meant = editor.bookings.draft, _meant(editor, command)
    other = _named_row(editor, command)
    is_draft = draft and draft.type in ("book", "check") and (other is None or other == draft.subject)
    if draft and is_draft and _is_about(editor, draft, command, meant):
        editor.bookings = editor.bookings.holding(None)
        editor.hear(advanced=False, dropped=True)
        editor.acts.append(Note(Remark.NOT_BOOKED))
    else:
        amend(editor, "cancel", meant, ())


def amend(
    editor: DraftEditor,
    kind: ActionType,
    meant: Sequence[Booking],
    details: Sequence[Given],
    subject: Subject | None = None,
) -> None:
    """Begins a change or a cancellation of the one booking that is meant, or asks which."""
    if not meant:
        editor.acts.append(Note(Remark.NOT_FOUND))
        editor.acts += [Recital(editor.bookings.standing)] if editor.bookings.standing else []
        return
    booking = meant[0]
    if kind not in editor.situation.action_types or (
        kind == "change" and booking.subject.table not in editor.catalog.tables
    ):
        editor.acts.append(Unsupported(kind))
        editor.acts += [Stands(booking)] if len(meant) == 1 else []
    elif len(meant) > 1:
        editor.displace(Draft(kind, Subject(booking.subject.table), waiting=tuple(details)))
        editor.bookings = replace(editor.bookings, candidates=tuple(each.id for each in meant))
        editor.hear(advanced=True)
    else:
        editor.displace(Draft(kind, subject or booking.subject, booking.details, booking.id))
        editor.bookings = replace(editor.bookings, recent=booking.id)
        assert editor.bookings.draft
        editor.edit(editor.bookings.draft, details)


def _is_about(editor: DraftEditor, draft: Draft, command: Change | Cancel, meant: Sequence[Booking]) -> bool:
    """Whether a change or a cancellation is of the draft, and not of a booking that has been made."""
    if draft.type == "change":
        return editor.bookings.is_open and draft.booking_id in [booking.id for booking in meant]
    if not meant:
        return True
    now = editor.situation.now
    described = any(describes(text, booking, editor.catalog, now) for text in command.old for booking in meant)
    if described or not editor.bookings.is_open or not isinstance(command.row, Current):
        return False
    return command.table == draft.subject.table or all(booking.subject.table != command.table for booking in meant)


def _meant(editor: DraftEditor, command: Change | Cancel) -> list[Booking]:
    bookings, draft = editor.bookings, editor.bookings.draft
    among = editor.candidates() or bookings.standing
    meant = _narrowed(among, command.table, command.row, command.old, editor.catalog, editor.situation.now)
    in_hand = [booking for booking in meant if draft and bookings.is_open and booking.id == draft.booking_id]
    return in_hand or meant


def _named_row(editor: DraftEditor, command: Change | Cancel) -> Subject | None:
    table = editor.catalog.tables.get(command.table)
    named = command.row.rows if isinstance(command.row, Named) else ()
    return subject_of(table, named[0]) if table and len(named) == 1 else None


def _narrowed(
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
