"""A booking as a phrase: "Kintsugi for 4 people on Friday 1 January at 19:30"."""

from datetime import date, datetime

from graphtalk.dialogue.booking import Subject
from graphtalk.dialogue.booking_calendar import Calendar, row_of
from graphtalk.dialogue.booking_slots import TEXT_KINDS, Slot, as_date, slot_for, slots_of
from graphtalk.dialogue.reply import Details
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.schema import DetailKind
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Source, Text, Value, concat, join
from graphtalk.text.english import MONTHS, WEEKDAYS

PLACES = {"departure": "from", "destination": "to"}
_OBVIOUS_DAYS = 183
_SAID_IN_ORDER = (None, DetailKind.PEOPLE, DetailKind.NIGHTS, DetailKind.DATE, DetailKind.TIME, *TEXT_KINDS)


def show_date(day: date, today: date) -> str:
    """With the weekday, and with the year unless the date is in this one or the next six months."""
    text = f"{WEEKDAYS[day.weekday()].title()} {day.day} {MONTHS[day.month - 1].title()}"
    is_obvious = day.year == today.year or 0 <= (day - today).days <= _OBVIOUS_DAYS
    return text if is_obvious else f"{text} {day.year}"


class Phrases:
    def __init__(self, wording: Wording, catalog: Catalog, now: datetime) -> None:
        self._wording, self._catalog, self._today = wording, catalog, now.date()

    def booking(self, subject: Subject, details: Details) -> Text:
        return join([self.subject(subject), self._occasion(subject), self.details(subject.table, details)])

    def subject(self, subject: Subject) -> Text:
        index = self._catalog.tables.get(subject.table)
        label = index.schema.label if index else subject.table
        if not subject.item:
            return self._wording.phrase("booking_service", label=label)
        row, key = (row_of(subject, index), index.schema.key) if index else (None, None)
        name = Value(index.name(row) if index and row is not None else subject.name, "kb", subject.table, key, row)
        is_code = " " not in name.text and any(map(str.isdigit, name.text))
        return self._wording.phrase("booking_coded_row", label=label, name=name) if is_code else concat(name)

    def cell(self, subject: Subject, column: str | None) -> Text:
        index = self._catalog.tables.get(subject.table)
        row = row_of(subject, index) if index else None
        text = index.rows[row].get(column or "") if index and row is not None else None
        return concat(Value(text, "kb", subject.table, column, row)) if text else ()

    def _occasion(self, subject: Subject) -> Text:
        """What the row itself fixes: a train's stations and time, or the day of a class."""
        index = self._catalog.tables.get(subject.table)
        if not index or not subject.item:
            return ()
        calendar, phrase = Calendar(index, row_of(subject, index)), self._wording.phrase
        ends = [(word, self.cell(subject, column)) for column, word in PLACES.items()]
        parts = [phrase(f"booking_{word}", place=cell) for word, cell in ends if all(cell for _, cell in ends)]
        if calendar.column and not calendar.has_times and not slot_for(index.schema, DetailKind.DATE):
            parts.append(phrase("booking_date", date=self.cell(subject, calendar.column)))
        if calendar.time_column and not slot_for(index.schema, DetailKind.TIME):
            parts.append(phrase("booking_time", time=self.cell(subject, calendar.time_column)))
        return join(parts)

    def details(self, table: str, details: Details, source: Source = "user") -> Text:
        index = self._catalog.tables.get(table)
        known = {slot.name: slot for slot in slots_of(index.schema)} if index else {}
        slots = [known.get(name) or Slot(name, _kind_named(name), name) for name in details if details[name] != ""]
        is_stay = any(slot.kind is DetailKind.NIGHTS for slot in known.values())
        text: Text = ()
        for slot in sorted(slots, key=lambda slot: _SAID_IN_ORDER.index(slot.kind)):
            part = self._detail(slot, self.value(table, slot, details[slot.name], source), is_stay)
            text = join([text, part], ", " if slot.kind in TEXT_KINDS else " ")
        return text

    def value(self, table: str, slot: Slot, value: str | int, source: Source = "user") -> Value:
        day = as_date(value) if slot.kind is DetailKind.DATE else None
        return Value(show_date(day, self._today) if day else str(value), source, table, slot.name)

    def _detail(self, slot: Slot, value: Value, is_stay: bool) -> Text:
        phrase = self._wording.phrase
        match slot.kind:
            case DetailKind.PEOPLE:
                return phrase("booking_person" if value.text == "1" else "booking_people", count=value)
            case DetailKind.NIGHTS:
                return phrase("booking_night" if value.text == "1" else "booking_nights", count=value)
            case DetailKind.DATE:
                return phrase("booking_first_night" if is_stay else "booking_date", date=value)
            case DetailKind.TIME:
                return phrase("booking_arrival" if slot.name == "arriveBy" else "booking_time", time=value)
            case None if slot.name in PLACES:
                return phrase(f"booking_{PLACES[slot.name]}", place=value)
            case None:
                return phrase("booking_other_detail", label=slot.name, value=value)
            case kind:
                return phrase(f"booking_{kind}", **{kind.value: value})


def _kind_named(name: str) -> DetailKind | None:
    """For a detail that the table's bookings no longer take."""
    return next((kind for kind in DetailKind if kind == name), None)
