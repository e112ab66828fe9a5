"""Details that are given by how they differ from the one before: "two more", "an hour later", "same time"."""

import re
from datetime import timedelta

from graphtalk.kb.schema import DetailKind
from graphtalk.text.numbers import read_number

_LEAD = r"(?:(?:for|at|on|by|and|just|about) )*"
_SAME = re.compile(rf"{_LEAD}(?:the |that )?same(?: [a-z]+){{0,3}}")
_COUNT = r"(?P<count>[0-9]+|(?:a )?couple(?: of)?|[a-z]+)"
_NOUN = r"(?P<noun> [a-z]+)?"
_COUNT_CHANGES = tuple(
    (re.compile(_LEAD + pattern), sign)
    for pattern, sign in (
        (rf"(?:add |an )?{_COUNT}{_NOUN} (?:more|extra|additional|longer)(?: [a-z]+| of us)?", 1),
        (rf"(?:another|an extra|an additional|extra|add|plus|\+) ?(?:{_COUNT}\b)?{_NOUN}", 1),
        (rf"{_COUNT}{_NOUN} (?:fewer|less|shorter)(?: [a-z]+| of us)?", -1),
        (rf"(?:minus|remove|drop) {_COUNT}{_NOUN}", -1),
    )
)
_SHIFT = re.compile(
    rf"{_LEAD}(?:(?P<before>back|forward|later|earlier) (?:by )?)?(?P<count>.*?) ?"
    r"(?P<unit>min(?:ute)?|h(?:ou)?r|day|night|week|fortnight)s?(?P<half> and a half)?"
    r"(?: (?P<after>later|earlier|sooner|after|before|back|forward))?"
)
_MINUTES = {"min": 1, "minute": 1, "hr": 60, "hour": 60, "day": 1440, "night": 1440, "week": 10080, "fortnight": 20160}
_AMOUNTS = {"": 1, "a": 1, "an": 1, "the": 1, "half an": 0.5, "a half": 0.5, "half": 0.5}
_AMOUNTS |= {"quarter of an": 0.25, "a quarter of an": 0.25}
_MOST_MINUTES = 366 * 1440


def is_same(text: str) -> bool:
    return bool(_SAME.fullmatch(_plain(text)))


def read_count_change(text: str, kind: DetailKind) -> int | None:
    """How many people or nights to add: "an extra night" is 1, and "two fewer" is -2."""
    text = _plain(text)
    for pattern, sign in _COUNT_CHANGES:
        if not (found := pattern.fullmatch(text)):
            continue
        count = _amount(found["count"] or "")
        if count is None and not found["noun"] and found.end("count") == len(text) and not text.endswith("s"):
            count = 1  # "another night"
        if count is not None and count == int(count):
            return sign * int(count) * (7 if kind is DetailKind.NIGHTS and "week" in text else 1)
    return None


def read_shift(text: str) -> timedelta | None:
    """How far to move a date or a time: "half an hour earlier", "the day after", "back a week"."""
    found = _SHIFT.fullmatch(_plain(text))
    direction = found and (found["after"] or found["before"])
    if not found or not direction or (count := _amount(found["count"])) is None:
        return None
    minutes = (count + (0.5 if found["half"] else 0)) * _MINUTES[found["unit"]]
    if not 0 < minutes <= _MOST_MINUTES:
        return None
    return timedelta(minutes=minutes if direction in ("later", "after", "back") else -minutes)


def _amount(text: str) -> float | None:
    return _AMOUNTS[text] if text in _AMOUNTS else read_number(text.removesuffix(" of"))


def _plain(text: str) -> str:
    return " ".join(text[:80].lower().split()).strip(".,!?")
