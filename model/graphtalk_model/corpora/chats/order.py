"""Puts each chat's messages in order, since exports often have the newest first."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from dateutil import parser

from graphtalk_model.corpora.chats.fields import get_field
from graphtalk_model.corpora.chats.messages import Record, warn

_DAY = 86400
_NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?\s*(?:[ap]\.?m\.?)?", re.I)
_REMEDY = "Write the times as in 2027-01-08 09:30, or number the messages in a turn column."


def in_order(chats: Sequence[list[Record]], *, sort: bool) -> list[list[Record]]:
    """By turn number, or else by time. Without `sort`, a chat is at most turned round, as a list has an order."""
    stamps = [[_stamp(record) for record in chat] for chat in chats]
    readings = _day_first([stamp for chat in stamps for stamp in chat])
    doubts: dict[str, str] = {}
    keys = [_positions(chat) or _times(chat, own, readings, doubts) for chat, own in zip(chats, stamps, strict=True)]
    directions = list(map(_direction, keys))
    is_newest_first = directions.count(-1) > directions.count(1)
    ordered = []
    for chat, own, direction in zip(chats, keys, directions, strict=True):
        known = [key for key in own if key is not None]
        if is_newest_first and len(known) < 2 <= len(chat):
            doubts.setdefault("none", f"{chat[0].place}: the file has the newest first, but this chat has no times.")
        # Messages of the same minute are the wrong way round too.
        elif (direction < 0 and (sort or is_newest_first)) or (is_newest_first and len(set(known)) == 1):
            chat, known = chat[::-1], known[::-1]
        if sort and len(known) == len(chat) and not _has_only_dates(chat[0]):
            chat = [chat[at] for at in sorted(range(len(chat)), key=known.__getitem__)]
        ordered.append(chat)
    for doubt in doubts.values():
        warn(f"{doubt} Its messages may be out of order. {_REMEDY}")
    return ordered


def _direction(keys: Sequence[float | None]) -> int:
    """1 where they only rise, -1 where they only fall, and otherwise 0."""
    steps = {1 if a < b else -1 for a, b in pairwise(key for key in keys if key is not None) if a != b}
    return sum(steps)


def _positions(chat: list[Record]) -> list[float | None]:
    numbers = [_number(get_field(record.fields, "position")) for record in chat]
    return [] if None in numbers or len(set(numbers)) < 2 else numbers


def _stamp(record: Record) -> str:
    date, time = (str(get_field(record.fields, field) or "").strip() for field in ("date", "time"))
    return f"{date} {time}".strip() if not time or _CLOCK.fullmatch(time) else time


def _has_only_dates(record: Record) -> bool:
    """A column of bare dates may be about something else, such as the day that is booked."""
    return not any(get_field(record.fields, field) for field in ("time", "position")) and ":" not in _stamp(record)


def _day_first(stamps: Sequence[str]) -> list[bool]:
    """The ways in which the whole file's dates can be read."""
    dates = [found for stamp in stamps if (found := _NUMERIC_DATE.search(stamp))]
    ways = [way for way, month in ((False, 1), (True, 2)) if all(int(date[month]) <= 12 for date in dates)]
    return ways if dates and ways else [False]


def _times(chat: list[Record], stamps: list[str], readings: list[bool], doubts: dict[str, str]) -> list[float | None]:
    options = [[_seconds(stamp, day_first) for stamp in stamps] for day_first in readings]
    times = min(options, key=_span)
    for record, stamp, time in zip(chat, stamps, times, strict=True):
        if stamp and time is None:
            doubts.setdefault("unread", f'{record.place}: the time "{stamp[:40]}" cannot be read in this chat.')
    if None in times:
        return times
    if len({tuple(sorted(range(len(chat)), key=lambda at: option[at] or 0)) for option in options}) > 1:
        doubts.setdefault("day", f"{chat[0].place}: this chat's dates may have the day or the month first.")
    return _past_midnight([time or 0 for time in times]) if all(map(_CLOCK.fullmatch, stamps)) else times


def _span(times: Sequence[float | None]) -> float:
    known = [time for time in times if time is not None]
    return max(known, default=0) - min(known, default=0)


def _past_midnight(times: list[float]) -> list[float | None]:
    """Times with no date, each on the day that brings it nearest to the first."""
    return [(time - times[0] + _DAY / 2) % _DAY for time in times]


def _number(value: object) -> float | None:
    with suppress(ValueError):
        if isinstance(value, str) and math.isfinite(number := float(value.replace(",", "."))):
            return number
    return None


def _seconds(stamp: str, day_first: bool) -> float | None:
    if (number := _number(stamp)) is not None:
        return number
    try:
        time = datetime.fromisoformat(stamp)
    except ValueError:
        if not re.search(r"\d:\d\d|\d{4}", stamp) and not _NUMERIC_DATE.search(stamp):  # it would take "2h" for 02:00
            return None
        try:
            time = parser.parse(
                stamp,
                default=datetime(2000, 1, 1),
                dayfirst=day_first and bool(_NUMERIC_DATE.search(stamp)),
                tzinfos=lambda _, offset: offset or 0,
            )
            time.utcoffset()  # raises for an offset of a day or more
        except (ValueError, OverflowError):
            return None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
