"""Reads the user's words for a time, a date or a day of the week, as a column's cells make likely."""

import calendar
import re
from datetime import date, datetime, time
from itertools import chain

import numpy as np

from graphtalk.kb.cell_values import NO_YEAR, read_clock, read_day
from graphtalk.kb.hours import DAY, EVERY_DAY, read_days, read_hours
from graphtalk.kb.index import ColumnIndex
from graphtalk.kb.spellings import Vocabulary, stem
from graphtalk.query.filters import Compare, Op
from graphtalk.query.values import value_range
from graphtalk.text.dates import read_date, read_date_range
from graphtalk.text.english import MONTHS, WEEKDAYS
from graphtalk.text.times import read_day_part, read_time
from graphtalk.text.tokens import fold

_NOW = re.compile(r"(?:right |straight )?(?:now|away)|immediately|asap|at the moment|currently")
_BETWEEN = re.compile(r"(?:between (.+?) and |(?:from )?(.+?)(?: to | till? | until | ?[-–] ?))(.+)")
_DAY_FILLERS = re.compile(r"\b(?:on|at|in|the|a|an|this|next|every|open|and|or|during|for)\b|[,&/]|'s")
_UNTIL = re.compile(r"\b(?:until|till?|up to) ")
_BARE = re.compile(r"(?:(?:by|before|after|from|on|at) )?\d+")
_FULL_NAMES = {
    stem(word): word for word in (*WEEKDAYS, *MONTHS, "weekend", "weekday", "tomorrow", "evening", "morning")
}
_SPELLER = Vocabulary(_FULL_NAMES)


def read_times(column: ColumnIndex, op: Op, text: str, today: date) -> list[Compare]:
    text = _mended(text)
    if (minutes := _minutes(text, column.span, today)) is not None:
        return [Compare(column.column.name, op, _clock(minutes))]
    if part := read_day_part(text):
        first, last = (_clock(end.hour * 60 + end.minute) for end in part)
        if op is Op.IS and last == "23:59" and column.span and column.span[1] >= DAY:
            return [Compare(column.column.name, Op.MIN, first)]
        # A part of the day is bounded loosely: "after lunch" is not only after its last minute.
        return [_within(column, Op.MIN if op is Op.ABOVE and last == "23:59" else op, first, last)]
    if found := _BETWEEN.fullmatch(text):
        start, end = (_minutes(side, column.span, today) for side in (found[1] or found[2], found[3]))
        if start is not None and end is not None:
            return [_within(column, op, _clock(start), _clock(end + 720 if end < start < end + 720 else end))]
    return []


def read_dates(column: ColumnIndex, op: Op, text: str, today: date, day_first: bool | None) -> list[Compare]:
    """A month with no year is the next such, unless the column's dates are all in the past."""
    text, today = _mended(text), date(today.year, today.month, today.day)
    if _NOW.fullmatch(text):
        return [Compare(column.column.name, Op.MAX if op is Op.IS else op, today.isoformat())]
    day_first = column.day_first if day_first is None else day_first
    last = date.fromordinal(int(column.span[1])) if column.span else today
    undated = any(month[:3] in text for month in MONTHS) and not re.search(r"\d{4}|next|last|this", text)
    ends = _written(text, day_first) or read_date_range(text, today, day_first)
    if not ends:
        return []
    if last.year == NO_YEAR or (undated and (last < today or ends[0].year == NO_YEAR)):
        year = _likeliest_year(column, ends, today) if last.year != NO_YEAR else NO_YEAR
        ends = _in_year(ends[0], year), _in_year(ends[1], year + ends[1].year - ends[0].year)
    if op is Op.IS and ends[0] == ends[1] and re.search(r"(?:available|ready|valid) from$", column.column.label):
        op = Op.MAX  # what is available from an earlier day is available on this one
    return [_within(column, op, ends[0].isoformat(), ends[1].isoformat())]


def read_opening(column: ColumnIndex, op: Op, text: str, today: date, day_first: bool | None) -> list[Compare]:
    """Days, a time, or both. A time is left out where the cells name only days."""
    name, text = column.column.name, _mended(text)
    _, _, starts, ends = column.periods[column.periods[:, 1] >= 0].T
    timed = bool(((ends - starts) != DAY).any())
    if re.fullmatch(r"24 ?[/x -] ?7|(?:a?round the clock)", text):
        return [Compare(name, Op.IS, "every day all day")]
    if _NOW.fullmatch(text):
        now = f" {today:%H:%M}" if isinstance(today, datetime) and timed else ""
        return [Compare(name, Op.IS, WEEKDAYS[today.weekday()].title() + now)]
    if timed and _UNTIL.search(text) and not read_hours(text):
        op, text = Op.MIN, _UNTIL.sub("", text)
    days, rest = _take_days(text, today, day_first)
    if timed and (sided := re.search(r"\b(after|past|before) ", rest)):
        op, rest = (
            Op.BELOW if sided[1] == "before" else Op.ABOVE,
            "evening" if rest == "after work" else rest[sided.end() :],
        )
    when = ""
    if rest and timed:
        span = (5.0 * 60 if op in (Op.MAX, Op.BELOW) else float(np.median(starts)), float(ends.max()))
        if (minutes := _minutes(rest, span, today, evening=op in (Op.MIN, Op.ABOVE))) is not None:
            when = _clock(minutes)
        elif rest == "late" and (usual := int(np.median(ends))) < ends.max():  # later than most
            op, when = Op.ABOVE, _clock(usual)
        elif rest == "early" and (usual := int(np.median(starts))) > starts.min():
            op, when = Op.BELOW, _clock(usual)
        elif re.fullmatch(r"all day|24 ?(?:hours|hrs|h)", rest):
            when = "all day"
        elif read_day_part(rest):
            when = re.sub(r"s$", "", " ".join(_DAY_FILLERS.sub(" ", rest).split()))
        else:
            return []
    op = op if when[:1].isdigit() and op is not Op.ABOUT else Op.IS
    names = ["every day"] if days == list(EVERY_DAY) else [WEEKDAYS[day].title() for day in days]
    return [Compare(name, op, value) for day in names or [""] if (value := f"{day} {when}".strip())]


def _take_days(text: str, today: date, day_first: bool | None) -> tuple[list[int], str]:
    """The days of the week that the words name, and the words that are left."""
    if not re.search(r"\d(?! days)", text) and (hours := read_hours(text)):
        return list(dict.fromkeys(period.day for period in hours)), "all day" if "all day" in text else ""
    text = re.sub(r"during the week|in the week|week days?", "weekdays", text).replace("tonight", "today evening")
    words = re.sub(r"\bthis (?=morning|afternoon|evening)", "today ", text).replace("every day", "daily").split()
    named = {word: days for word in words if len(word) > 2 and (days := read_days(word.strip(",.").removesuffix("'s")))}
    if named:
        rest = " ".join(word for word in words if word not in named)
        distinct = list(dict.fromkeys(day for found in named.values() for day in found))
        return distinct, " ".join(_DAY_FILLERS.sub(" ", rest).split())
    today = date(today.year, today.month, today.day)
    for size in range(min(len(words), 6), 0, -1):
        for part, others in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            phrase = " ".join(part)
            if (
                not _BARE.fullmatch(phrase)
                and not read_time(phrase)
                and (reading := read_date(phrase, today, day_first))
                and reading.date
            ):
                return [reading.date.weekday()], " ".join(others)
    return [], text


def _minutes(text: str, span: tuple[float, float] | None, today: date, evening: bool = False) -> int | None:
    """A bare hour is in the half of the day that the column's times are in; if both, 7 to 11 are the morning's."""
    reading = read_time(text, 0, today if isinstance(today, datetime) else None)
    if not reading or reading.time is None:
        return read_clock(text)
    minutes = _of_day(reading.time)
    if not reading.bare or minutes >= 720 or text.startswith("0") or not span:
        return minutes
    early, late = (max(span[0] - option, option - span[1], 0) for option in (minutes, minutes + 720))
    if minutes < 300 and span[1] >= minutes + DAY:  # "open at 1" among late bars is still 13:00, unless none is open
        early = 0 if late else 1
    return minutes + 720 if late < early or (late == early and (minutes < 7 * 60 or evening)) else minutes


def _written(text: str, day_first: bool) -> tuple[date, date] | None:
    """A date as a cell would have it. A month with no day is left for `read_date_range`."""
    day = None if re.fullmatch(r"[a-z]+\W*\d{4}", text) else read_day(text, day_first)
    return (day, day) if day else None


def _likeliest_year(column: ColumnIndex, ends: tuple[date, date], today: date) -> int:
    """The first year from this one on, or else the latest before it, in which a cell falls on those days."""
    last = date.fromordinal(int(column.span[1])).year if column.span else today.year
    coming = range(today.year, min(last, today.year + 5) + 1)
    for year in chain(coming, range(min(last, today.year), max(last - 30, 1), -1)):
        low, high = (_in_year(end, year).toordinal() for end in ends)
        if ((column.numbers >= low) & (column.numbers <= high)).any():
            return year
    return last if last < today.year else today.year + int(_in_year(ends[1], today.year) < today)


def _in_year(day: date, year: int) -> date:
    length = calendar.monthrange(year, day.month)[1]
    return date(year, day.month, min(day.day, length))


def _within(column: ColumnIndex, op: Op, first: str, last: str) -> Compare:
    if op in (Op.IS, Op.ABOUT):
        return Compare(column.column.name, op if first == last else Op.IS, value_range(first, last))
    return Compare(column.column.name, op, first if op in (Op.MIN, Op.BELOW) else last)


def _mended(text: str) -> str:
    return re.sub(r"[a-z]{6,}", lambda word: _FULL_NAMES.get(_SPELLER.mend(word[0]), word[0]), fold(text).strip(" ?!"))


def _of_day(clock: time) -> int:
    return clock.hour * 60 + clock.minute


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"
