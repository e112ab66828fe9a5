"""Reads one cell as a yes or no, a time, a date or a list."""

import re
from datetime import date

from graphtalk.text.phrases import MONTH_NUMBERS

NO_YEAR = 1904
"""The year of a date that is written without one. It is a leap year."""

_FLAGS = {
    **dict.fromkeys(("y", "yes", "true", "t", "1", "✓", "✔", "✅", "x", "available", "included", "allowed"), True),
    **dict.fromkeys(("n", "no", "false", "f", "0", "✗", "✘", "❌", "none", "unavailable"), False),
    **dict.fromkeys(("not available", "not included", "not allowed"), False),
}
_NOTHING = frozenset(
    ("none", "no", "n", "nil", "nothing", "na", "n / a", "false", "not available", "tbc", "tba", "tbd")
)
_QUALIFIED_FLAG = re.compile(r"(yes|no)(?: ?[,(;:]| -)")
_TIME = re.compile(r"(\d{1,2})(?: ?([:.h]) ?(\d\d)(?::\d\d)?)? ?(?:([ap])\.? ?m\.?)?")
_ISO = re.compile(r"(\d{4}) ?[-/.] ?(\d\d?) ?[-/.] ?(\d\d?)(?:[ t]\d\d?:\d\d.*)?")
_NUMERIC = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?: \d\d?:\d\d.*)?")
_WORDED = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ?,? )?"
    r"(?:(\d\d?)(?:st|nd|rd|th)?(?: of)?[ /-]+)?([a-z]{3,9})\.?(?:[ -]+(\d\d?)(?:st|nd|rd|th)?\b)?(?:[ ,/-]+(\d{4}))?"
)
_SEPARATOR = re.compile(r"[;|]|,(?!\d{3}\b)| / |(?<=[^\W\d]{3})/(?=[^\W\d]{3})")


def read_flag(cell: str) -> bool | None:
    text = cell.lower()
    qualified = _QUALIFIED_FLAG.match(text)
    return _FLAGS.get(qualified[1] if qualified else text)


def is_nothing(cell: str) -> bool:
    """Whether the cell only says that there is none."""
    return cell.lower() in _NOTHING


def read_clock(cell: str) -> int | None:
    """Minutes from midnight, of "19:30", "7.30pm" or "7 pm"."""
    text = cell.lower()
    if text in ("noon", "midday", "midnight"):
        return 0 if text == "midnight" else 720
    found = _TIME.fullmatch(text)
    if not found or not (found[4] or found[2] == ":"):
        return None
    hour, minute = int(found[1]), int(found[3] or 0)
    return minutes_at(hour, minute, found[4]) if hour <= 24 and minute < 60 else None


def minutes_at(hour: int, minute: int, half: str | None) -> int:
    """From midnight. `half` is the "a" or "p" of a twelve-hour clock."""
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    return hour * 60 + minute


def read_day(cell: str, day_first: bool = True) -> date | None:
    """A month with no day gives its first. `day_first` settles 03/04/2027, and yields to 03/24/2027."""
    if len(cell) > 40:
        return None
    text = cell.lower()
    if found := _ISO.fullmatch(text):
        year, month, day = map(int, found.groups())
    elif found := _NUMERIC.fullmatch(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        if month > 12 or (not day_first and day <= 12):
            day, month = month, day
        if year < 100:
            year += 2000 if year < 60 else 1900
    elif (found := _WORDED.fullmatch(text)) and found[2] in MONTH_NUMBERS and (found[1] or found[3] or found[4]):
        day, month, year = int(found[1] or found[3] or 1), MONTH_NUMBERS[found[2]], int(found[4] or NO_YEAR)
        if found[1] and found[3]:  # 14-Feb-27
            year = int(found[3]) + (2000 if int(found[3]) < 60 else 1900)
    else:
        return None
    try:
        return date(year, month, day)
    except ValueError:
        return None


def shows_day_first(cell: str) -> bool | None:
    """Whether a date in figures puts its day first, where only one order is possible."""
    found = _NUMERIC.fullmatch(cell)
    if not found or (int(found[1]) > 12) == (int(found[3]) > 12):
        return None
    return int(found[1]) > 12


def split_items(cell: str) -> list[str]:
    """The values of "Pizza, Italian"."""
    return [item for part in _SEPARATOR.split(cell) if (item := part.strip())]
