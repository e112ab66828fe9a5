"""When a row can be booked: its opening hours, or a date, weekday or time of its own."""

from datetime import date, datetime, time, timedelta

from graphtalk.dialogue.booking import Subject
from graphtalk.kb.hours import DAY, Hours, has_times, is_open, read_hours
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind
from graphtalk.text.tokens import words

# A column is the row's own date or time only if its label says no more than this. "Available from" is neither.
_OCCASION_WORDS = frozenset(
    """
    date dates day days weekday when time start starts starting begins departs departure leaves on at of the
    event show showing performance screening concert class course session workshop tour trip sailing match
    """.split()  # noqa: SIM905
)
_NOT_OPENING_WORDS = frozenset(("closed", "closing", "off", "happy", "delivery", "collection", "takeaway", "market"))


def row_of(subject: Subject, index: TableIndex) -> int | None:
    return index.locate(subject.item) if subject.item else None


class Calendar:
    """With no row, or a row that says nothing of days and hours, any time will do."""

    def __init__(self, index: TableIndex, row: int | None) -> None:
        self.column: str | None = None
        """The cell that limits it."""
        self.time_column: str | None = None
        self.own_date: date | None = None
        self.own_time: time | None = None
        self.hours: Hours | None = None
        if row is not None:
            for column in index.schema.columns:
                self._read(index, row, column)

    def _read(self, index: TableIndex, row: int, column: Column) -> None:
        label = set(words(column.label))
        is_own = label <= _OCCASION_WORDS
        if column.kind in (Kind.DATE, Kind.TIME):
            number = index.number(row, column.name) if is_own else None
            if number is not None and column.kind is Kind.DATE and not self.own_date:
                self.own_date, self.column = date.fromordinal(int(number)), column.name
            elif number is not None and column.kind is Kind.TIME and not self.own_time:
                self.own_time, self.time_column = time(*divmod(int(number) % DAY, 60)), column.name
        elif column.kind is Kind.HOURS and not label & _NOT_OPENING_WORDS:
            hours = read_hours(index.rows[row].get(column.name, ""))
            if hours is not None:
                self.hours = (*(self.hours or ()), *hours)
                self.column = self.column or column.name

    @property
    def has_times(self) -> bool:
        return not self.own_date and self.hours is not None and has_times(self.hours)

    def allows(self, day: date | None, clock: time | None) -> bool:
        """Either may be unknown."""
        if self.own_date:
            return day in (None, self.own_date)
        if self.hours is None:
            return True
        weekdays = [day.weekday()] if day else range(7)
        if clock is None:
            return any(period.day in weekdays for period in self.hours)
        return any(is_open(self.hours, weekday, clock.hour * 60 + clock.minute) for weekday in weekdays)

    def only_date(self, now: datetime) -> date | None:
        """The row's own date, or the next time that its one weekday comes round."""
        if self.own_date or self.has_times:
            return self.own_date
        weekdays = {period.day for period in self.hours or ()}
        if len(weekdays) != 1:
            return None
        day = now.date() + timedelta((weekdays.pop() - now.weekday()) % 7)
        return day + timedelta(7) if has_passed(day, self.own_time, now) else day


def has_passed(day: date, clock: time | None, now: datetime) -> bool:
    """The current minute has not."""
    return (day, clock or time.max) < (now.date(), time(now.hour, now.minute))
