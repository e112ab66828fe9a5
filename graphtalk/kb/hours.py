"""Reads opening hours and days of the week: "Mon-Fri 9:00-17:00, Sat 10am-2pm", "Wed-Fri", "24/7"."""

import re
from typing import NamedTuple

from graphtalk.kb.cell_values import minutes_at
from graphtalk.text.english import WEEKDAYS

DAY = 24 * 60
EVERY_DAY = tuple(range(7))


class Period(NamedTuple):
    """Minutes from the midnight that begins `day`, Monday being 0. The end of a late night is beyond `DAY`."""

    day: int
    start: int
    end: int


Hours = tuple[Period, ...]

_DAYS: dict[str, tuple[int, ...]] = {
    **{name[:length]: (day,) for day, name in enumerate(WEEKDAYS) for length in (2, 3, 4, 5, 9)},
    **{name + "s": (day,) for day, name in enumerate(WEEKDAYS)},
    "weds": (2,),
    **dict.fromkeys(("weekday", "weekdays", "weeknight", "weeknights", "midweek"), (0, 1, 2, 3, 4)),
    **dict.fromkeys(("weekend", "weekends"), (5, 6)),
    **dict.fromkeys(("daily", "everyday"), EVERY_DAY),
}
_CLOCK = r"(?:(\d{1,2})(?:[:.h]?(\d\d))?(?::00)? ?(?:([ap])\.?m?\b\.?)?)"
_TOKEN = re.compile(rf"{_CLOCK} ?- ?{_CLOCK}|[a-z]+|[-;,|]|\d")
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"24 ?[/x] ?7|always open", "daily 0:00-24:00"),
        (r"\b24 ?(?:hours|hrs?|h)\b|all day", "0:00-24:00"),
        (r"every day|(?:7|seven) days(?: a week)?|all week", "daily"),
        (r"[–—]|\b(?:to|till?|until|through|thru)\b", "-"),
        (r"\bm ?- ?f\b", "mon-fri"),
        (r"(?:12 ?)?\b(?:noon|midday)\b", "12pm"),
        (r"(?:12 ?)?\bmidnight\b|\blate\b", "12am"),
    )
)
_FILLERS = frozenset(("open", "and", "from", "on", "only", "every"))
_CLOSED = frozenset(("closed", "except", "not", "shut"))


def read_days(word: str) -> tuple[int, ...]:
    """The days that one lower-case word stands for: "thu", "thursdays", "weekend"."""
    return _DAYS.get(word, ())


def read_hours(cell: str) -> Hours | None:
    """Days with no times are whole days, and times with no days hold every day. "Closed" has no periods."""
    if len(cell) > 400:
        return None
    text = cell.lower()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    groups = [_Group()]
    previous, times_first = "", False
    for found in _TOKEN.finditer(text):
        token, group = found[0], groups[-1]
        if found[1]:
            if not (span := _span(found)):
                return None
            if group.closed or (times_first and group.days):
                groups.append(group := _Group())
            times_first = times_first or not previous
            group.spans.append(span)
        elif days := read_days(token):
            if previous == "-" and group.days and not (group.spans and not times_first):
                days = tuple((group.days[-1] + step) % 7 for step in range(1, (days[-1] - group.days[-1]) % 7 + 1))
            elif (group.spans and not times_first) or group.ended:
                groups.append(group := _Group())
            group.days += days
        elif token in _CLOSED:
            if group.days and not group.spans and token == "closed" and previous not in ",;|":
                group.closed = group.ended = True
            else:
                groups.append(_Group(closed=True))
        elif token in _FILLERS:
            continue
        elif token not in "-;,|":
            return None
        previous = token
    if not any(group.days or group.spans or group.closed for group in groups):
        return None
    return _periods(groups)


def is_open(hours: Hours, day: int, minute: int) -> bool:
    return any(
        (period.day == day and period.start <= minute < period.end)
        or ((period.day + 1) % 7 == day and minute + DAY < period.end)
        for period in hours
    )


def has_times(hours: Hours) -> bool:
    return any(period.end - period.start != DAY for period in hours)


class _Group:
    """Days, and the times that go with them."""

    def __init__(self, closed: bool = False) -> None:
        self.days: list[int] = []
        self.spans: list[tuple[int, int]] = []
        self.closed = closed
        self.ended = False


def _periods(groups: list[_Group]) -> Hours:
    closed = {day for group in groups if group.closed for day in group.days}
    opened = [group for group in groups if not group.closed and (group.days or group.spans)]
    if closed and not opened:
        opened = [_Group()]
    return tuple(
        Period(day, *span)
        for group in opened
        for day in group.days or EVERY_DAY
        if day not in closed
        for span in group.spans or [(0, DAY)]
    )


def _span(found: re.Match[str]) -> tuple[int, int] | None:
    first, second = int(found[1]), int(found[4])
    if max(first, second) > 24 or max(int(found[2] or 0), int(found[5] or 0)) > 59:
        return None
    start, end = minutes_at(first, int(found[2] or 0), found[3]), minutes_at(second, int(found[5] or 0), found[6])
    if (
        not found[3]
        and found[6]
        and first < 12
        and start + 720 < (end if end > start else end + DAY)
        and found[6] == "p"
    ):
        start += 720  # 5-10pm
    if end <= start and not found[6] and start < end + 720 and first <= 12 and not found[4].startswith("0"):
        end += 720  # 9-5
    return start, end if end > start else end + DAY
