"""Numbers, times and days: finds them in words, and gives each one canonical text."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from graphtalk.seq2seq.schema import Column
from graphtalk.text.english import COMPANIONS, FUNCTION_WORDS, MONTHS, NUMBER_PHRASES, NUMBERS, WEEKDAYS
from graphtalk.text.tokens import squash, words

Links = dict[str, str]
"""What a mention may stand for, by type: {"area": "Old Town"}, {"time": "17:30"}."""

Found = tuple[int, Links]
"""How many words a value takes, and its links."""

_NUMBER = re.compile(r"[0-9]{1,3}(?:,[0-9]{3}){1,3}(?:\.[0-9]{1,6})?|[0-9]{1,12}(?:\.[0-9]{1,6})?")
_CLOCK = re.compile(r"([0-9]{1,2})([:.])([0-5][0-9])(?::00)?")
_DAYS = {day[:length]: day for day in WEEKDAYS for length in (3, 4, 5, 9) if day[:length] not in ("wedne", "frid")}
_MONTHS = {month[:length]: number for number, month in enumerate(MONTHS, 1) for length in (3, 9)} | {"sept": 9}
_ORDINALS = ("st", "nd", "rd", "th")
_NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "24:00"}
_NAMED_DAYS = {"today": 0, "tonight": 0, "tomorrow": 1}
_HALVES: dict[tuple[str, ...], int] = {
    **{(word,): 0 for word in ("am", "a.m", "a.m.")},
    **{(word,): 12 for word in ("pm", "p.m", "p.m.")},
    ("in", "the", "morning"): 0,
    ("in", "the", "afternoon"): 12,
    ("in", "the", "evening"): 12,
    ("in", "the", "night"): 12,
    ("at", "night"): 12,
}
_FRACTIONS = {("half", "past"): 30, ("quarter", "past"): 15, ("quarter", "to"): -15}
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "free"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")
_SCANNED = {"number": Column("", "number"), "time": Column("", "time"), "weekday": Column("", "weekday")}
_STARTS = {*NUMBERS, *_DAYS, *_MONTHS, *_NAMED_TIMES, *_NAMED_DAYS, "me", "my", "next", "day", "half", "quarter"}
_STARTS |= {phrase[0] for phrase in NUMBER_PHRASES} | {"morning", "afternoon", "evening"}


def scan(text: Sequence[str], start: int, today: date) -> Found | None:
    """The value that begins at `text[start]`, if one does."""
    if text[start] not in _STARTS and not text[start][0].isdigit():
        return None
    ahead = (*text[start : start + 7], "", "", "", "", "", "")
    return _day(ahead, today) or _time(ahead) or _count(ahead)


def number(word: str) -> float | None:
    if word in NUMBERS:
        return NUMBERS[word]
    return float(word.replace(",", "")) if _NUMBER.fullmatch(word) else None


def canonical(column: Column, cell: str) -> str | None:
    """The key that `cell` is indexed under. None where it is not a value of the column's kind."""
    if column.kind == "flag":
        return _FLAGS.get(cell.lower())
    if column.kind == "weekday":
        return _DAYS.get(cell.lower().rstrip("."))
    if column.kind == "time":
        found = _time((*words(cell), "", "", "", "", "", ""))
        return found[1]["time"].zfill(5) if found else None
    if column.kind == "number":
        return next((_plain(value) for word in words(cell) if (value := number(word)) is not None), None)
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


def _plain(value: float) -> str:
    return str(int(value)) if value == int(value) else str(value)


def _coming(weekday: str, first: date) -> date:
    return first + timedelta((WEEKDAYS.index(weekday) - first.weekday()) % 7)


def _clock_time(links: Links, earliest_hour: int) -> str | None:
    time = links.get("time")
    if time is None:
        digits = links.get("number", "")
        time = f"{digits}:00" if len(digits) <= 2 else f"{digits[:-2]}:{digits[-2:]}"
    parts = _CLOCK.fullmatch(time)
    if not parts or int(parts[1]) > 24:
        return None
    # The scanner pads an hour to two digits only where the speaker made the half of the day clear.
    afternoon = len(parts[1]) == 1 and 0 < int(parts[1]) < earliest_hour
    return f"{int(parts[1]) + 12 * afternoon:02}:{parts[3]}"


def _time(ahead: tuple[str, ...]) -> Found | None:
    if ahead[0] in _NAMED_TIMES:
        return 1, {"time": _NAMED_TIMES[ahead[0]]}
    if ("in", "the", ahead[0]) in _HALVES and ahead[1][:1].isdigit() and _counts_nothing(ahead[2]):
        turned = _time((ahead[1], "in", "the", ahead[0], "", "", ""))
        return (2, turned[1]) if turned else None
    shift = _FRACTIONS.get((ahead[0], ahead[1]), 0)
    length = 3 if shift else 1
    if clock := _CLOCK.fullmatch(ahead[length - 1]):
        hour, minute, certain = int(clock[1]), int(clock[3]), clock[2] == ":"
    elif (whole := number(ahead[length - 1])) is not None and int(whole) == whole:
        hour, minute = divmod(int(whole), 100) if whole >= 100 else (int(whole), 0)
        certain = bool(shift)
    else:
        return None
    for oclock in (("o", "'", "clock"), ("o", "’", "clock"), ("o", '"', "clock"), ("oclock",), ("o", "clock")):
        if ahead[length : length + len(oclock)] == oclock:
            length, certain = length + len(oclock), True
    padded = ahead[0].startswith("0")
    for phrase, half in _HALVES.items():
        if ahead[length : length + len(phrase)] == phrase:
            length, certain, padded = length + len(phrase), True, True
            hour = hour % 12 + half if hour <= 12 else hour
            break
    if not certain or hour > 24 or minute > 59:
        return None
    hour, minute = divmod(max(0, hour * 60 + minute + shift), 60)
    return length, {"time": f"{hour:0{1 + padded}}:{minute:02}"}


def _count(ahead: tuple[str, ...]) -> Found | None:
    if ahead[0] in ("me", "myself") and ahead[1] in ("and", "plus"):
        skipped = ahead[2] in ("my", "a")
        others = 1 if ahead[2 + skipped] in COMPANIONS else number(ahead[2 + skipped])
        if others is not None:
            return 3 + skipped, {"number": _plain(others + 1)}
    if ahead[0] == "my" and ahead[1] in COMPANIONS and ahead[2] == "and" and ahead[3] in ("i", "me", "myself"):
        return 4, {"number": "2"}
    for length in (3, 2, 1):
        if ahead[:length] in NUMBER_PHRASES:
            return length, {"number": str(NUMBER_PHRASES[ahead[:length]])}
    value = number(ahead[0])
    return None if value is None else (1, {"number": _plain(value)})


def _day(ahead: tuple[str, ...], today: date) -> Found | None:
    if ahead[0] in _NAMED_DAYS:
        return 1, day_links(today + timedelta(_NAMED_DAYS[ahead[0]]))
    if ahead[:3] == ("day", "after", "tomorrow"):
        return 3, day_links(today + timedelta(2))
    if ahead[0] == "next" and ahead[1] in _DAYS:
        return 2, day_links(_coming(_DAYS[ahead[1]], today + timedelta(1)))
    if ahead[0] not in _DAYS:
        return _date(ahead, today) or _day_of_month(ahead, today)
    if ahead[1:3] == ("next", "week"):
        return 3, day_links(_coming(_DAYS[ahead[0]], today + timedelta(7 - today.weekday())))
    skipped = 1 + (ahead[1] in (",", "the"))
    dated = _date(ahead[skipped:], today)
    return (skipped + dated[0], dated[1]) if dated else (1, {"weekday": _DAYS[ahead[0]]})


def _day_of_month(ahead: tuple[str, ...], today: date) -> Found | None:
    """ "The 9th" is the next one to come."""
    if not (ahead[0].isdecimal() and ahead[1] in _ORDINALS and _counts_nothing(ahead[2])):
        return None
    which = ahead[3] if ahead[2] == "of" and ahead[4] == "month" else ""
    if ahead[2] == "of" and not which:
        return None
    first = (today.replace(day=28) + timedelta(4)).replace(day=1) if which == "next" else today
    days = (first + timedelta(offset) for offset in range(62))
    return next(((5 if which else 2, day_links(day)) for day in days if day.day == int(ahead[0])), None)


def _counts_nothing(following: str) -> bool:
    """Whether a number before this word stands alone, unlike those of "2nd floor" and "good evening 2 rooms"."""
    return not following.isalpha() or (following != "one" and following in FUNCTION_WORDS | {"instead", "works"})


def _date(ahead: tuple[str, ...], today: date) -> Found | None:
    if ahead[1] == ahead[3] == "-" and len(ahead[0]) == 4:
        length, year, month, day = 5, ahead[0], ahead[2], ahead[4]
    else:
        if ahead[0] in _MONTHS:
            length, month, day = 2 + (ahead[2] in _ORDINALS), str(_MONTHS[ahead[0]]), ahead[1]
        else:
            at = 1 + (ahead[1] in _ORDINALS)
            at += ahead[at] == "of"
            length, month, day = at + 1, str(_MONTHS.get(ahead[at], "")), ahead[0]
        year = ahead[length] if re.fullmatch("20[2-9][0-9]", ahead[length]) else ""
        length += bool(year)
    if not (month.isdecimal() and day.isdecimal()):
        return None
    try:
        found = date(int(year or today.year), int(month), int(day))
        return length, day_links(found if year or found >= today else found.replace(year=today.year + 1))
    except (ValueError, OverflowError):
        return None
