"""Numbers, times and days: the one canonical text of each, in links, cells and details."""

import re
from datetime import date, time, timedelta

from graphtalk.seq2seq.schema import Column
from graphtalk.text.details import find_details
from graphtalk.text.english import WEEKDAYS
from graphtalk.text.numbers import CARDINALS
from graphtalk.text.phrases import WEEKDAY_NUMBERS
from graphtalk.text.times import TimeReading, read_time
from graphtalk.text.tokens import squash, words

Links = dict[str, str]
"""What a mention may stand for, by type: {"area": "Old Town"}, {"time": "17:30"}."""

_NUMBER = re.compile(r"[0-9]{1,3}(?:,[0-9]{3}){1,3}(?:\.[0-9]{1,6})?|[0-9]{1,12}(?:\.[0-9]{1,6})?")
_CLOCK = re.compile(r"([0-9]{1,2})([:.])([0-5][0-9])(?::00)?")
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "free"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")
_SCANNED = {"number": Column("", "number"), "time": Column("", "time"), "weekday": Column("", "weekday")}


def number(word: str) -> float | None:
    if word in CARDINALS:
        return CARDINALS[word]
    return float(word.replace(",", "")) if _NUMBER.fullmatch(word) else None


def canonical(column: Column, cell: str) -> str | None:
    """The key that `cell` is indexed under. None where it is not a value of the column's kind."""
    if column.kind == "flag":
        return _FLAGS.get(cell.lower())
    if column.kind == "weekday":
        weekday = WEEKDAY_NUMBERS.get(cell.lower().rstrip("."))
        return None if weekday is None else WEEKDAYS[weekday]
    if column.kind == "time":
        return _cell_time(cell)
    if column.kind == "number":
        return next((number_text(value) for word in words(cell) if (value := number(word)) is not None), None)
    return squash(cell) or None


def magnitude(key: str) -> float:
    """Where a canonical number or time stands among others."""
    hours, colon, minutes = key.partition(":")
    return int(hours) * 60 + int(minutes) if colon else float(key)


def resolve(column: Column, link_type: str, links: Links, today: date) -> str | None:
    """The value that a mention gives to `column`, or None if it cannot give one."""
    if column.kind == "time":
        return _clock_time(links, column.earliest_hour)
    if column.kind == "date" and "date" not in links and "weekday" in links:
        return _coming(links["weekday"], today).isoformat()
    return links.get(link_type)


def day_links(day: date) -> Links:
    return {"weekday": WEEKDAYS[day.weekday()], "date": day.isoformat()}


def links_of(link_type: str, value: str) -> Links:
    """The links that a cell or a stored value would have if the user had said it."""
    if link_type == "date":
        return day_links(date.fromisoformat(value))
    key = canonical(_SCANNED[link_type], value) if link_type in _SCANNED else value
    return {link_type: key} if key else {}


def number_text(value: float) -> str:
    return str(int(value)) if value == int(value) else str(value)


def time_text(phrase: str, reading: TimeReading | None) -> str | None:
    """The hour has two digits only where the half of the day is clear. "Midnight" ends a day, as in a timetable."""
    if reading is None or reading.time is None:
        return None
    if reading.time == time(0) and re.search("midnight|24", phrase.lower()):
        return "24:00"
    return f"{reading.time.hour:0{1 if reading.bare else 2}}:{reading.time.minute:02}"


def _cell_time(cell: str) -> str | None:
    """The time that a cell begins with. A timetable's last trains may arrive at 24:35."""
    if clock := re.fullmatch(r"([01]?[0-9]|2[0-4]):([0-5][0-9])(?::00)?", cell):
        return f"{int(clock[1]):02}:{clock[2]}"
    phrases = [cell[: span.end] for span in find_details(cell, date.today()) if span.kind == "time" and not span.start]
    found = time_text(phrases[0], read_time(phrases[0])) if phrases else None
    return found.zfill(5) if found else None


def _coming(weekday: str, first: date) -> date:
    return first + timedelta((WEEKDAYS.index(weekday) - first.weekday()) % 7)


def _clock_time(links: Links, earliest_hour: int) -> str | None:
    said = links.get("time")
    if said is None:
        digits = links.get("number", "")
        said = f"{digits}:00" if len(digits) <= 2 else f"{digits[:-2]}:{digits[-2:]}"
    parts = _CLOCK.fullmatch(said)
    if not parts or int(parts[1]) > 24:
        return None
    afternoon = len(parts[1]) == 1 and 0 < int(parts[1]) < earliest_hour
    return f"{int(parts[1]) + 12 * afternoon:02}:{parts[3]}"
