"""Completes a draft with what need not be asked, and takes out the details that cannot be booked."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Doubt, Draft, Problem
from graphtalk.dialogue.booking_calendar import Calendar, has_passed, row_of
from graphtalk.dialogue.booking_slots import (
    CONTACT_KINDS,
    TEXT_KINDS,
    as_date,
    date_in,
    normalized,
    slot_for,
    slots_of,
    time_in,
)
from graphtalk.dialogue.reply import Details
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import DetailKind, TableSchema
from graphtalk.text.tokens import squash

MOST_NIGHTS = 365


def complete(draft: Draft, index: TableIndex, situation: Situation, made: Sequence[Booking]) -> Draft:
    """Adds contact details from the metadata or an earlier booking, and a date that follows from the row or clock."""
    schema, now = index.schema, situation.now
    details = {name: value for name, value in draft.details.items() if name not in draft.assumed}
    for slot in slots_of(schema) if draft.type == "book" else ():
        if slot.kind in TEXT_KINDS and slot.name not in (*details, *draft.unclear):
            earlier = [booking.details.get(slot.name) for booking in reversed(made) if slot.kind in CONTACT_KINDS]
            known = (normalized(slot, value) for value in (situation.metadata.get(slot.name), *earlier))
            if value := next(filter(None, known), None):
                details[slot.name] = value
    assumed: tuple[str, ...] = ()
    date_slot = slot_for(schema, DetailKind.DATE)
    if date_slot and date_slot.name not in (*details, *draft.unclear):
        day = Calendar(index, row_of(draft.subject, index)).only_date(now)
        if schema.key is None:
            day = now.date() + timedelta(1 if has_passed(now.date(), time_in(details, schema), now) else 0)
            day = _day_of_visit(details, made, now) or day
        if day:
            details[date_slot.name], assumed = day.isoformat(), (date_slot.name,)
    ordered = {slot.name: details[slot.name] for slot in slots_of(schema) if slot.name in details}
    return replace(draft, details=ordered, assumed=assumed)


def _day_of_visit(details: Details, made: Sequence[Booking], now: datetime) -> date | None:
    """A ride to or from a place where a time is booked is on that day."""
    visits = [each for each in made if not each.cancelled and each.subject.name in details.values()]
    days = [as_date(visit.details.get("date")) for visit in visits if "time" in visit.details]
    return min((day for day in days if day and day > now.date()), default=None)


def check(draft: Draft, index: TableIndex, now: datetime, before: Booking | None) -> tuple[Draft, list[Doubt]]:
    """The draft without the details that are in doubt. What a change leaves as it was `before` is not questioned."""
    calendar = Calendar(index, row_of(draft.subject, index))
    doubts = list(_count_doubts(draft.details, index.schema)) + list(_place_doubts(draft.details, index.schema))
    booked = before.details if before and before.subject == draft.subject else {}
    when = (date_in(draft.details, index.schema), time_in(draft.details, index.schema))
    if when != (date_in(booked, index.schema), time_in(booked, index.schema)):
        doubts += _time_doubts(draft.details, index.schema, calendar, now)
    doubted = [doubt.detail for doubt in doubts]
    details = {name: value for name, value in draft.details.items() if name not in doubted}
    assumed = tuple(name for name in draft.assumed if name not in doubted)
    return replace(draft, details=details, unclear=(*draft.unclear, *doubted), assumed=assumed), doubts


def _count_doubts(details: Details, schema: TableSchema) -> Iterator[Doubt]:
    for kind, most in ((DetailKind.PEOPLE, schema.most_people), (DetailKind.NIGHTS, MOST_NIGHTS)):
        slot = slot_for(schema, kind)
        if slot and isinstance(count := details.get(slot.name), int) and not 1 <= count <= most:
            yield Doubt(slot.name, Problem.TOO_MANY if count > most else Problem.IMPOSSIBLE, count)


def _place_doubts(details: Details, schema: TableSchema) -> Iterator[Doubt]:
    places = [slot.name for slot in slots_of(schema) if slot.kind is None and slot.name in details]
    if len({squash(str(details[name])) for name in places}) < len(places):
        yield Doubt(places[-1], Problem.SAME_PLACE, details[places[-1]])


def _time_doubts(details: Details, schema: TableSchema, calendar: Calendar, now: datetime) -> Iterator[Doubt]:
    day, clock = date_in(details, schema), time_in(details, schema)
    date_slot, time_slot = slot_for(schema, DetailKind.DATE), slot_for(schema, DetailKind.TIME, details)
    if date_slot and day:
        if has_passed(day, None if time_slot else calendar.own_time, now):
            yield Doubt(date_slot.name, Problem.PAST, day.isoformat())
            day = None
        elif not calendar.allows(day, None) and not (clock and calendar.allows(day, clock)):
            problem = Problem.CLOSED if calendar.has_times else Problem.OTHER_DAY
            yield Doubt(date_slot.name, problem, day.isoformat(), column=calendar.column)
            day = None
    if time_slot and clock:
        if day and has_passed(day, clock, now):
            yield Doubt(time_slot.name, Problem.PAST, details[time_slot.name])
        elif not calendar.allows(day, clock):
            yield Doubt(time_slot.name, Problem.CLOSED, details[time_slot.name], column=calendar.column)
