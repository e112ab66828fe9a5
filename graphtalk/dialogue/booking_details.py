"""Reads the details of a booking from the user's words. What is not wholly understood is not kept."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Doubt, Draft, Problem
from graphtalk.dialogue.booking_adjustments import is_same, read_count_change, read_shift
from graphtalk.dialogue.booking_calendar import Calendar, has_passed, row_of
from graphtalk.dialogue.booking_slots import Slot, as_date, as_time, date_in, normalized, slot_for, slots_of, time_in
from graphtalk.dialogue.commands import Given
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.hours import read_days
from graphtalk.kb.schema import DetailKind
from graphtalk.text.dates import DateReading, read_date, read_date_range
from graphtalk.text.details import find_details
from graphtalk.text.numbers import read_number
from graphtalk.text.party import read_nights, read_party
from graphtalk.text.spelling import Lexicon
from graphtalk.text.times import read_day_part, read_time
from graphtalk.text.tokens import squash, words

UNTIL = "until"
_TODAY = re.compile(r"\b(tonight|today|this (morning|afternoon|evening|lunchtime))\b", re.IGNORECASE)
_DAY_OF_MONTH = re.compile(r"(on |for |from )?(the )?[0-9]{1,2}(st|nd|rd|th)?", re.IGNORECASE)
_LEAVING = re.compile(r"^(until|till?|to|through|leaving|check(ing)?[ -]?out)\b( on\b)?", re.IGNORECASE)
_TWO_ENDS = re.compile(r"[-–]|\b(to|until|till?|through|thru|between)\b", re.IGNORECASE)
_JOINING_WORDS = frozenset(("at", "on", "for", "from", "to", "until", "and", ",", "-"))
_NO_NOTE = frozenset(("no", "none", "nope", "nothing", "na", "nothanks", "nonote", "nonotes"))
_COUNTED = Lexicon(("people", "person", "guests", "adults", "tickets", "nights"))
_FIRST_WAKING_HOUR, _LATE_HOUR = 6, 22

Value = str | int | Doubt


def fill(
    draft: Draft, details: Sequence[Given], catalog: Catalog, now: datetime, made: Sequence[Booking] = ()
) -> tuple[Draft, list[Doubt]]:
    """The draft with these details, and a doubt for each that could not be read, whose older value is cleared.

    `made` are the bookings that "the hotel" or "same day" may refer to.
    """
    form = _Form(draft, catalog, now, made)
    form.fill(details)
    return form.draft, list(form.doubts.values())


def details_in(text: str, now: datetime) -> tuple[tuple[Given, ...], str]:
    """The details that the parser alone finds in `text`, and the rest of it."""
    spans, rest = find_details(text, now.date()), text
    for span in reversed(spans):
        rest = f"{rest[: span.start]} {rest[span.end :]}"
    return tuple(Given(span.kind, text[span.start : span.end]) for span in spans), rest


def describes(text: str, booking: Booking, catalog: Catalog, now: datetime) -> bool:
    """Whether words such as "7pm", "Friday" or a reference fit this booking."""
    if squash(text) in {squash(str(value)) for value in (booking.reference or "", *booking.details.values()) if value}:
        return True
    if not (index := catalog.tables.get(booking.subject.table)):
        return False
    day, clock = date_in(booking.details, index.schema), time_in(booking.details, index.schema)
    if day and (weekdays := _weekdays(text)):
        return day.weekday() in weekdays
    period = read_date_range(text, now.date(), catalog.config.day_first)
    if day and period and period[0] <= day <= period[1]:
        return True
    reading, part = read_time(text), read_day_part(text)
    if clock and reading and (reading.time == clock or (reading.bare and reading.time == _other_half(clock))):
        return True
    if clock and part and part[0] <= clock <= part[1]:
        return True
    if read_party(text) == booking.details.get("people", 0):
        return True
    spans = [given.text for given in details_in(text, now)[0]]
    return bool(spans) and text not in spans and all(describes(span, booking, catalog, now) for span in spans)


class _Form:
    """One message's details, applied to a draft. Dates come first, since times and nights depend on them."""

    def __init__(self, draft: Draft, catalog: Catalog, now: datetime, made: Sequence[Booking]) -> None:
        index = catalog.tables[draft.subject.table]
        self.draft = draft
        self.doubts: dict[str, Doubt] = {}
        self._before = draft.details
        self._schema, self._calendar = index.schema, Calendar(index, row_of(draft.subject, index))
        self._catalog, self._now, self._made = catalog, now, made
        self._is_stay = slot_for(index.schema, DetailKind.NIGHTS) is not None
        self._given: set[str] = set()
        self._said: dict[str, Given] = {}
        self._day_part: str | None = None

    def fill(self, details: Sequence[Given]) -> None:
        details = [part for given in details for part in self._split(given)]
        for given in details:
            if self._kind(given) in (DetailKind.DATE, DetailKind.TIME):
                self._day_part = next((word for word in words(given.text) if read_day_part(word)), self._day_part)
        if self._day_part:
            self.draft = replace(self.draft, day_part=self._day_part)
        for given in sorted(details, key=lambda given: (self._kind(given) != DetailKind.DATE, given.detail == UNTIL)):
            self._take(given)
        self._complete_stay()

    def _kind(self, given: Given) -> DetailKind | None:
        slot = slot_for(self._schema, given.detail)
        return slot.kind if slot else None

    def _split(self, given: Given) -> list[Given]:
        """A span that holds several details, "Friday at 8", gives each. A day or a time is no place."""
        slot = slot_for(self._schema, given.detail)
        if slot and slot.kind is None:
            parts, rest = details_in(given.text, self._now)
            return list(parts) if parts and set(words(rest)) <= _JOINING_WORDS else [given]
        if self._kind(given) not in (DetailKind.DATE, DetailKind.TIME, DetailKind.NIGHTS):
            return [given]
        if given.detail != DetailKind.TIME and _LEAVING.match(given.text) and self._is_stay:
            return [Given(UNTIL, given.text)]
        parts, rest = details_in(given.text, self._now)
        is_day = self._kind(given) is DetailKind.TIME and len(parts) == 1 and bool(_weekdays(given.text))
        if (len(parts) < 2 and not is_day) or not set(words(rest)) <= _JOINING_WORDS:
            return [given]
        return [Given(given.detail, part.text) if part.detail == self._kind(given) else part for part in parts]

    def _take(self, given: Given) -> None:
        slot = slot_for(self._schema, given.detail, self.draft.details)
        if given.detail == UNTIL:
            self._take_leaving_day(given.text)
        elif slot and _conflict(slot, self._said.setdefault(slot.name, given).text, given.text):
            self._given.discard(slot.name)  # Two parties or two places: neither is chosen for the user.
            self._put(slot, Doubt(slot.name, Problem.VAGUE))
        elif slot:
            self._put(slot, self._read(slot, given.text))
        elif given.detail == DetailKind.NOTE:
            self.doubts[given.detail] = Doubt(given.detail, Problem.NOT_TAKEN)
        elif given.detail == DetailKind.TIME:
            self._take_date_of_time(given.text, None)

    def _put(self, slot: Slot, value: Value) -> None:
        if isinstance(value, Doubt) and value.problem is Problem.VAGUE and slot.name in self._given:
            return  # "for breakfast at 8:30"
        rivals = {other.name for other in slots_of(self._schema) if other.group == slot.group} - self._given
        details = {name: old for name, old in self.draft.details.items() if name not in rivals | {slot.name}}
        unclear = tuple(name for name in self.draft.unclear if name not in rivals | {slot.name})
        if isinstance(value, Doubt):
            self.doubts[slot.name], unclear = value, (*unclear, slot.name)
        else:
            details[slot.name] = value
            self.doubts.pop(slot.name, None)
            self._given.add(slot.name)
        assumed = tuple(name for name in self.draft.assumed if name != slot.name)
        self.draft = replace(self.draft, details=details, unclear=unclear, assumed=assumed)

    def _read(self, slot: Slot, text: str) -> Value:
        value: Value | None
        if slot.kind is not DetailKind.NOTE and is_same(text):
            earlier = (self._before, *(booking.details for booking in reversed(self._made)))
            value = next((details[slot.name] for details in earlier if slot.name in details), None)
        elif slot.kind in (DetailKind.PEOPLE, DetailKind.NIGHTS):
            value = self._read_count(slot, text)
        elif slot.kind is DetailKind.DATE:
            value = self._read_date(slot, text)
        elif slot.kind is DetailKind.TIME:
            value = self._read_time(slot, text)
        elif slot.kind is None:
            value = self._read_place(slot, text)
        elif slot.kind is DetailKind.NOTE and squash(text) in _NO_NOTE:
            value = ""
        else:
            value = normalized(slot, text.strip(" ,.!?") if slot.kind is not DetailKind.NOTE else text)
        return Doubt(slot.name, Problem.UNREADABLE) if value is None else value

    def _read_count(self, slot: Slot, text: str) -> int | None:
        assert slot.kind
        old, change = self._before.get(slot.name), read_count_change(text, slot.kind)
        if change is not None and isinstance(old, int):
            return old + change
        read = read_party if slot.kind is DetailKind.PEOPLE else read_nights
        return count if (count := read(text)) is not None else read(" ".join(_COUNTED.mend(words(text), (), ())))

    def _read_date(self, slot: Slot, text: str) -> Value | None:
        today, old = self._now.date(), as_date(self._before.get(slot.name))
        if old and (shift := read_shift(text)) and not shift.seconds:
            return (old + shift).isoformat()
        own = self._calendar.only_date(self._now)
        if own and _weekdays(text) == (own.weekday(),) and not (old and old.weekday() == own.weekday()):
            return own.isoformat()  # Once Tuesday's train has left, "Tuesday" is next week's.
        # A correction to "the 9th" or "Wednesday" stays near the date that it corrects.
        if old and _DAY_OF_MONTH.fullmatch(text):
            today = max(today, old - timedelta(15))
        elif old and len(_weekdays(text)) == 1 and old > today + timedelta(7):
            today = old - timedelta(old.weekday())
        day_first = self._catalog.config.day_first
        period = read_date_range(text, today, day_first) if self._is_stay and _TWO_ENDS.search(text) else None
        if period and period[0] < period[1]:
            self._leave_on(period[1], period[0])
            return period[0].isoformat()
        reading = read_date(text, today, day_first)
        return _date_value(slot.name, reading) if reading else None

    def _take_leaving_day(self, text: str) -> None:
        if not (nights := slot_for(self._schema, DetailKind.NIGHTS)):
            return
        text, day_first = _LEAVING.sub("", text).strip(), self._catalog.config.day_first
        first, reading = date_in(self.draft.details, self._schema), read_date(text, self._now.date(), day_first)
        if first and reading and reading.date and reading.date <= first:
            # "Until Thursday" and "until the 14th" count from the first day, and "until tomorrow" does not.
            later = read_date(text, first + timedelta(1), day_first)
            if later and later.date and (_weekdays(text) or later.date.day == reading.date.day):
                reading = later if (later.date - first).days <= 31 else reading
        if reading and reading.date and not reading.doubt:
            self._leave_on(reading.date, first)
        else:
            self._put(nights, Doubt(nights.name, Problem.UNREADABLE))

    def _leave_on(self, last: date, first: date | None) -> None:
        nights = slot_for(self._schema, DetailKind.NIGHTS)
        if first and nights:
            self._put(nights, (last - first).days if last > first else Doubt(nights.name, Problem.TOO_EARLY))
        else:
            self.draft = replace(self.draft, until=last.isoformat())

    def _complete_stay(self) -> None:
        """The day of leaving gives the nights from the first day, or the first day from the nights."""
        last, first = as_date(self.draft.until), date_in(self.draft.details, self._schema)
        day, nights = slot_for(self._schema, DetailKind.DATE), slot_for(self._schema, DetailKind.NIGHTS)
        count = self.draft.details.get(nights.name) if nights else None
        if last and first:
            self._leave_on(last, first)
        elif last and day and day.name not in self.doubts and isinstance(count, int) and count < last.toordinal():
            self._put(day, (last - timedelta(count)).isoformat())
        else:
            return
        self.draft = replace(self.draft, until=None)

    def _read_time(self, slot: Slot, text: str) -> Value | None:
        old, day = as_time(self._before.get(slot.name)), date_in(self.draft.details, self._schema)
        if old and (shift := read_shift(text)):
            moved = datetime.combine(day or self._now.date(), old) + shift
            if day and moved.date() != day:
                self._take_date_of_time("", moved.date())
            return f"{moved:%H:%M}"
        part = self._day_part or (None if old else self.draft.day_part)
        reading = read_time(text, slot.earliest_hour, self._now, read_day_part(part) if part else None)
        self._take_date_of_time(text, reading.date if reading else None)
        if not reading:
            return None
        if reading.doubt or reading.time is None:
            return Doubt(slot.name, Problem(reading.doubt or Problem.VAGUE))
        clock = self._choose_half(reading.time, old) if reading.bare else reading.time
        is_today = date_in(self.draft.details, self._schema) == self._now.date()
        if is_today and clock.hour < _FIRST_WAKING_HOUR and (clock == time(0) or self.draft.day_part == "tonight"):
            self._take_date_of_time("", self._now.date() + timedelta(1))  # The small hours of tonight are tomorrow's.
        return f"{clock:%H:%M}"

    def _take_date_of_time(self, text: str, day: date | None) -> None:
        """ "In two hours" and "at 8 tonight" give the date too."""
        slot = slot_for(self._schema, DetailKind.DATE)
        if slot and not day and _TODAY.search(text) and slot.name not in self._given:
            day = self._now.date()
        if slot and day:
            self._put(slot, day.isoformat())

    def _choose_half(self, usual: time, old: time | None) -> time:
        """A bare hour keeps the half of the day of the time that it corrects, unless that is closed or has passed."""
        halves = [usual, _other_half(usual)]
        if old:
            halves.sort(key=lambda half: (half.hour < 12) != (old.hour < 12))
            kept, nearest = halves[0], min(halves, key=lambda half: abs(_minutes(half) - _minutes(old)))
            if kept.hour < _FIRST_WAKING_HOUR <= old.hour or (kept.hour >= _LATE_HOUR and kept != nearest):
                halves.reverse()
        day = date_in(self.draft.details, self._schema)
        if self._schema.key is None:
            day = day or self._now.date()
        possible = (
            half
            for half in halves
            if self._calendar.allows(day, half) and not (day and has_passed(day, half, self._now))
        )
        return next(possible, halves[0])

    def _read_place(self, slot: Slot, text: str) -> Value | None:
        """A row's name as its table spells it, else the user's own words."""
        text = text.strip(" ,.!?")
        spelt = _without_article(text)
        if spelt in ("there", "here"):
            subjects = [booking.subject for booking in self._made]
            venues = [each.name for each in subjects if each.item and slot.name not in each.item]  # and no train
            return venues[-1] if venues and spelt == "there" else Doubt(slot.name, Problem.VAGUE)
        for name, index in self._catalog.tables.items():
            if index.schema.key is None:
                continue
            for row in self._catalog.linker.rows_named(name, text)[0]:
                if _without_article(index.name(row)) == spelt:
                    return index.name(row)
            if spelt == squash(index.schema.label):
                booked = [booking.subject.name for booking in self._made if booking.subject.table == name]
                if not index.schema.column(slot.name):  # "the train" is no place
                    return booked[-1] if booked else Doubt(slot.name, Problem.VAGUE)
        return normalized(slot, text)


def _conflict(slot: Slot, one: str, other: str) -> bool:
    """ "My friend and I" agrees with "two". "2 adults" does not with "2 kids", since they may add up."""
    if slot.kind is not DetailKind.PEOPLE or one == other:
        return slot.kind is None and one != other
    are_groups = all(len(said := words(text)) == 2 and read_number(said[0]) for text in (one, other))
    return are_groups or read_party(one) != read_party(other)


def _date_value(detail: str, reading: DateReading) -> Value:
    day = reading.date.isoformat() if reading.date else ""
    if reading.doubt or not day:
        options = tuple(option.isoformat() for option in reading.options)
        return Doubt(detail, Problem(reading.doubt or Problem.VAGUE), day, options)
    return day


def _weekdays(text: str) -> tuple[int, ...]:
    """The days meant by text that names a weekday and no more."""
    rest = [word for word in words(text) if word not in ("on", "for", "from", "the")]
    return read_days(rest[0]) if len(rest) == 1 else ()


def _without_article(text: str) -> str:
    return squash(re.sub(r"^(the|my|our) ", "", text, flags=re.IGNORECASE))


def _other_half(clock: time) -> time:
    return clock.replace(hour=(clock.hour + 12) % 24)


def _minutes(clock: time) -> int:
    return clock.hour * 60 + clock.minute
