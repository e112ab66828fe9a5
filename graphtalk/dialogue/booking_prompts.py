"""What to say next about the draft: a question, or the read-back."""

from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Bookings, Doubt, Draft, Stage, Subject
from graphtalk.dialogue.booking_acts import (
    AskBooking,
    AskChange,
    AskDetails,
    AskOption,
    AskRow,
    BookingAct,
    Note,
    Question,
    ReadBack,
    Remark,
    Stands,
    Unsupported,
)
from graphtalk.dialogue.booking_calendar import row_of
from graphtalk.dialogue.booking_checks import check, complete
from graphtalk.dialogue.booking_slots import missing_slots
from graphtalk.dialogue.reply import Action, Details
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog

Prompt = tuple[Bookings, list[BookingAct]]
MOST_QUESTIONS = 2


def prompt(bookings: Bookings, catalog: Catalog, situation: Situation, doubts: Sequence[Doubt] = ()) -> Prompt:
    """Checks the draft against the tables and the clock as they are now. If nothing is lacking, it is read back."""
    draft, before = bookings.draft, bookings.find(bookings.draft.booking_id if bookings.draft else None)
    assert draft
    bookings = replace(bookings, asked=None, browsing=False)
    if draft.type not in situation.action_types:
        return bookings.holding(None), [Unsupported(draft.type)]
    if bookings.candidates:
        among = tuple(booking for booking in bookings.standing if booking.id in bookings.candidates)
        return replace(bookings, stage=Stage.CHOOSING), [AskBooking(draft.type, among)]
    if bookings.options and bookings.stage is Stage.REVISING:
        return bookings, [AskOption(draft.subject.table, bookings.options)]
    if draft.type == "cancel":
        return _read_back(bookings, draft, before, catalog)
    index = catalog.tables.get(draft.subject.table)
    if not index or not index.schema.bookable:
        return bookings.holding(None), [Note(Remark.ROW_GONE)]
    acts: list[BookingAct] = []
    if draft.subject.item and row_of(draft.subject, index) is None and draft.type != "change":
        draft, acts = replace(draft, subject=Subject(draft.subject.table)), [Note(Remark.ROW_GONE)]
    draft, faults = check(complete(draft, index, situation, bookings.made), index, situation.now, before)
    doubts = [*doubts, *faults][:MOST_QUESTIONS]
    acts += [Question(draft.subject, doubt) for doubt in doubts]
    bookings = replace(bookings, draft=draft, stage=Stage.COLLECTING, options=())
    missing = missing_slots(draft, index.schema)
    if doubt := next((doubt for doubt in doubts if doubt.options), None):
        options: tuple[Details, ...] = tuple({doubt.detail: option} for option in doubt.options)
        return replace(bookings, options=options, asked="date"), [*acts, AskOption(draft.subject.table, options)]
    if index.schema.key and not draft.subject.item and not doubts:
        return bookings, [*acts, AskRow(draft.subject.table)]
    if missing:
        names = [slot.name for slot in missing if slot.name in draft.unclear] or [slot.name for slot in missing]
        return replace(bookings, asked=missing[0].asked_as), [*acts, AskDetails(draft, tuple(names))]
    if index.schema.key and not draft.subject.item:
        return bookings, [*acts, AskRow(draft.subject.table)]
    bookings, last = _conclude(bookings, draft, before, catalog)
    return bookings, acts + last


def take_next(bookings: Bookings, catalog: Catalog, situation: Situation) -> Prompt:
    """Goes on to the booking that waits its turn, if one does."""
    if not bookings.queue:
        return bookings, []
    bookings = replace(bookings.holding(bookings.queue[0]), queue=bookings.queue[1:], recent=None)
    bookings, acts = prompt(bookings, catalog, situation)
    return bookings, [Note(Remark.NEXT), *acts]


def _conclude(bookings: Bookings, draft: Draft, before: Booking | None, catalog: Catalog) -> Prompt:
    """For a draft that lacks nothing. What is booked already is not booked again."""
    alike = [booking for booking in bookings.standing if _is_same_row(booking.subject, draft.subject, catalog)]
    twin = next((booking for booking in alike if booking.details == _details(draft)), None)
    if twin and draft.type == "book":
        return replace(bookings.holding(None), recent=twin.id), [Stands(twin)]
    if twin and before and twin.id == before.id:
        if bookings.heard.detailed:
            return bookings.holding(None), [Stands(before)]
        return replace(bookings, stage=Stage.REVISING), [AskChange(before)]
    bookings, acts = _read_back(bookings, draft, before, catalog)
    if alike and draft.type == "book" and draft.subject.item:
        acts.insert(0, Note(Remark.ADDITIONAL))
    return bookings, acts


def _read_back(bookings: Bookings, draft: Draft, before: Booking | None, catalog: Catalog) -> Prompt:
    index = catalog.tables.get(draft.subject.table)
    row = row_of(draft.subject, index) if index else None
    action = Action(
        type=draft.type,
        table=draft.subject.table,
        row=row,
        item=index.rows[row] if index and row is not None else draft.subject.item,
        details=_details(draft),
        booking_id=draft.booking_id,
    )
    return replace(bookings, stage=Stage.PROPOSED), [ReadBack(action, draft.subject, before)]


def _details(draft: Draft) -> Details:
    """A note that the user did not want to leave is empty, and is not sent."""
    return {name: value for name, value in draft.details.items() if value != ""}


def _is_same_row(one: Subject, other: Subject, catalog: Catalog) -> bool:
    index = catalog.tables.get(one.table)
    if one == other or not index or (one.table, one.name) != (other.table, other.name):
        return one == other
    return row_of(one, index) == row_of(other, index)
