"""Reads times of day, delays and parts of the day."""

import re
from dataclasses import dataclass
from datetime import date as Date
from datetime import datetime, timedelta
from datetime import time as Time
from typing import Literal

from graphtalk.text.dates import date_of
from graphtalk.text.english import word_set
from graphtalk.text.phrases import normalize

DayPart = tuple[Time, Time]
"""The first minute and the last."""


@dataclass(frozen=True)
class TimeReading:
    time: Time | None
    doubt: Literal["impossible", "vague"] | None = None
    bare: bool = False
    """Nothing said which half of the day is meant, so `time` rests on `earliest_hour`."""
    date: Date | None = None
    """The day that a delay ends on, or that the phrase names as well."""


_IMPOSSIBLE, _VAGUE = TimeReading(None, "impossible"), TimeReading(None, "vague")
_MIDNIGHT = Time(23, 59)
_DAY_PARTS = {
    name: part
    for names, part in {
        "morning": (Time(6), Time(11, 59)),
        "early morning": (Time(5), Time(9)),
        "mid morning,late morning": (Time(10), Time(11, 59)),
        "early,1st thing": (Time(5), Time(10)),
        "breakfast": (Time(6), Time(11)),
        "brunch": (Time(9), Time(14)),
        "lunch": (Time(11), Time(15)),
        "afternoon": (Time(12), Time(17, 59)),
        "early afternoon": (Time(12), Time(15)),
        "mid afternoon": (Time(14), Time(16)),
        "late afternoon,tea": (Time(15), Time(18)),
        "day": (Time(8), Time(18)),
        "evening,tonight,dinner,supper,after work": (Time(17), _MIDNIGHT),
        "early evening": (Time(17), Time(19)),
        "night": (Time(18), _MIDNIGHT),
        "late,late evening,late night,late at night,late tonight": (Time(21), _MIDNIGHT),
    }.items()
    for name in names.split(",")
}
_SMALL_HOURS = {_DAY_PARTS[name] for name in ("morning", "early morning", "night", "late")}
"""The parts of the day in which an hour before 6 is a.m., however near its p.m. is."""
_PART = re.compile(
    r"(?:\b(?:in the|at|for|this) )?\b(?P<part>(?:(?:early|mid|late) )?(?:morning|afternoon|evening|night|tonight)"
    r"|breakfast|brunch|lunch|dinner|supper)(?: ?time)?\b"
)
_NO_PART = re.compile(r"^\W*(?:morning|afternoon|evening) *[,!.]|\b(?:good|\d+|one|a|per|last|and) (?!tonight)\w+")
_HEDGES = re.compile(
    r"^(?:(?:on|at|for|by|from|about|around|round|say|like|maybe|sometime|exactly|~) )+"
    r"|(?: (?:sharp|please|or so|on the dot|at|for|on|around|about))+$| ish\b| ,"
)
_CLOCK = re.compile(
    r"(?:(?P<hour>\d\d?)(?:(?:[:.]| h | - | : | oh | o | )(?P<minute>\d\d|(?<=[oh] )\d)(?::\d\d)?)?"
    r"|(?P<digits>\d{3,4})|(?P<hundreds>\d\d?) hundred)"
    r"(?P<military> h| hours)?(?: oclock)?(?: (?P<half>[ap]m|(?<=\d )[ap]|noon|midday|midnight))?"
)
_SHIFT = re.compile(
    r"(?:a )?(?P<amount>half|quarter|\d\d?|an hours|half an hours)(?P<unit> minutes| hours)? "
    r"(?:(?P<way>past|after|to|before|until|of) )?(?P<clock>.+)"
)
_DELAY = re.compile(r"(?:in|after|within) (?:about |around )?(.+?)(?: time| from now)?|(.+) (?:from now|later|time)")
_DURATION = re.compile(
    r"(?:(?P<hours>\d\d?(?:\.\d\d?)?|an?|a couple(?: of)?)(?P<half> and a half)? (?:hours|h)(?P<more> and a half)?)?"
    r"(?:(?:^| | and )(?P<minutes>\d{1,3}|a couple(?: of)?)(?: minutes|(?<=[hs] \d\d)))?"
)
_SPOKEN_DURATIONS = {"half": 30, "quarter": 15, "3 quarters": 45}
_NOW = ("now", "right now", "right away", "straight away", "immediately", "asap", "as soon as possible")
_LOOSE = re.compile(r"(?:any|some) ?time|whenever|soon|later|earlier|in (?:a few|some) (?:hours|minutes)|in a bit")
_SEVERAL = re.compile(r"between (.+) and (.+)|(.+?) (?:or|to|until|-) (.+)|(?:after|before) (.+)")
ZONES = word_set("utc gmt bst cet cest est edt cst cdt mst mdt pst pdt ist aest et pt eastern pacific")


def read_time(
    text: str, earliest_hour: int = 0, now: datetime | None = None, part: DayPart | None = None
) -> TimeReading | None:
    """The time that the whole of `text` names.

    With no am or pm, the half of the day is the one nearest to a part of the day, in `text` or else `part`. Failing
    that, an hour before `earliest_hour` is in the afternoon. A delay needs `now`.
    """
    return time_of(normalize(text), earliest_hour, now, part)


def time_of(
    phrase: str, earliest_hour: int = 0, now: datetime | None = None, part: DayPart | None = None
) -> TimeReading | None:
    """As `read_time`, for a phrase that is already normalised."""
    phrase = _HEDGES.sub("", phrase).replace("mid night", "midnight")
    if (delay := _delay(phrase)) is not None:
        then = now + timedelta(minutes=delay) if now else None
        return TimeReading(Time(then.hour, then.minute), date=then.date()) if then else _VAGUE
    if _LOOSE.fullmatch(phrase) or _day_part(phrase):
        return _VAGUE
    named = _PART.search(phrase)
    part = _day_part(named["part"]) or part if named else part
    rest = _HEDGES.sub("", " ".join(_PART.sub(" ", phrase).split()))
    if reading := _time(rest, earliest_hour, part):
        today = named and named[0].startswith(("this", "tonight"))
        return TimeReading(reading.time, reading.doubt, reading.bare, now.date()) if now and today else reading
    if several := _SEVERAL.fullmatch(rest):
        sides = [_time(_HEDGES.sub("", side), 0, None) for side in several.groups() if side]
        if all(sides):
            return _VAGUE
    return _with_day(rest, earliest_hour, now, part, named is not None)


def read_day_part(text: str) -> DayPart | None:
    """The hours that the whole of `text` names: "morning", "evenings", "lunchtime", "tonight", "late"."""
    return _day_part(normalize(text))


def find_day_part(text: str) -> DayPart | None:
    """The one part of the day that a message mentions, as in "breakfast on Monday at 8:30". Greetings are not one."""
    plain = _NO_PART.sub("", text.lower())
    parts = {_day_part(found["part"]) for found in _PART.finditer(plain)} - {None}
    mornings = {part[0] < Time(11) for part in parts if part}
    return min(part for part in parts if part) if len(mornings) == 1 else None


def _day_part(phrase: str) -> DayPart | None:
    name = re.sub(r"^(?:(?:in|at|for|on|during|around|the|this|an?) )+| ?times?$|s$|(?<=ly|te) in the", "", phrase)
    return _DAY_PARTS.get(name)


def _delay(phrase: str) -> int | None:
    """In minutes."""
    if phrase in _NOW:
        return 0
    found = _DELAY.fullmatch(phrase)
    if not found:
        return None
    length = found[1] or found[2]
    parts = _DURATION.fullmatch(length)
    if not parts:
        return _SPOKEN_DURATIONS.get(re.sub(r"^(?:a )?(.+?)(?: of)?(?: an)? hours$|.+", r"\1", length))
    hours, minutes = (
        0 if not said else 2 if "couple" in said else 1 if said.isalpha() else float(said)
        for said in (parts["hours"], parts["minutes"])
    )
    return round(60 * hours + minutes + 30 * bool(parts["half"] or parts["more"]))


def _with_day(
    phrase: str, earliest_hour: int, now: datetime | None, part: DayPart | None, has_part: bool
) -> TimeReading | None:
    """A time with a day before or after it: "tomorrow at 9"."""
    words, today = phrase.split(), now.date() if now else Date(2000, 1, 1)
    if not re.search(r"day\b|tomorrow", phrase):
        return None
    for cut in range(1, len(words)):
        head, tail = " ".join(words[:cut]), " ".join(words[cut:])
        for clock, day in ((head, tail), (tail, head)):
            reading = _time(_HEDGES.sub("", clock), earliest_hour, part)
            if reading and (dated := date_of(day, today)):
                return TimeReading(reading.time, reading.doubt, reading.bare, dated.date if now else None)
    return _VAGUE if has_part and date_of(phrase, today) else None


def _time(phrase: str, earliest_hour: int, part: DayPart | None) -> TimeReading | None:
    clock, _, zone = phrase.removesuffix(" time").rpartition(" ")
    if zone in ZONES:
        # The business's own zone is not known here, so a time in another is asked for again.
        return _VAGUE if _time(clock, earliest_hour, part) else None
    shift, phrase = (0, phrase) if _CLOCK.fullmatch(phrase) else _shift(phrase)
    found = _CLOCK.fullmatch({"noon": "12 pm", "midday": "12 pm", "midnight": "12 am"}.get(phrase, phrase))
    if not found:
        return None
    said = found["hour"] or found["hundreds"] or found["digits"][:-2]
    hour, minute = int(said), int(found["minute"] or (found["digits"] or "0")[-2:])
    if " - " in phrase and minute not in (15, 30, 45):
        return None
    half = {None: None, "am": 0, "a": 0, "midnight": 0}.get(found["half"], 12)
    if hour > 24 or minute > 59 or (hour == 24 and minute) or (half == 0 and hour > 12):
        return _IMPOSSIBLE
    if half is not None:
        return TimeReading(_on_dial((hour % 12 + half) * 60 + minute + shift))
    minutes = hour * 60 + minute + shift
    if hour > 12 or said.startswith("0") or found["military"]:
        return TimeReading(_on_dial(minutes))
    morning = minutes % 720
    if part and hour < 6 and part in _SMALL_HOURS:
        return TimeReading(_on_dial(morning))
    if part:
        return TimeReading(_on_dial(min(morning, morning + 720, key=lambda each: _distance(each, part))))
    return TimeReading(_on_dial(morning + 720 * (morning < 60 * max(earliest_hour, 1))), bare=True)


def _shift(phrase: str) -> tuple[int, str]:
    """The minutes that "quarter to" or "half" adds, and the rest of the phrase."""
    found = _SHIFT.fullmatch(phrase.replace("half an hours", "30 minutes").replace("an hours", "1 hours"))
    if not found or (not found["way"] and found["amount"] != "half"):
        return 0, phrase
    amount = {"half": 30, "quarter": 15}.get(found["amount"]) or int(found["amount"])
    backwards = found["way"] in ("to", "before", "until", "of")
    is_range = backwards and found["amount"].isdecimal() and not found["unit"] and amount not in (5, 10, 20, 25)
    if is_range or amount > 59 or (found["way"] == "of" and found["amount"] != "quarter"):
        return 0, phrase
    return amount * (60 if found["unit"] == " hours" else 1) * (-1 if backwards else 1), found["clock"]


def _on_dial(minutes: int) -> Time:
    return Time(*divmod(minutes % 1440, 60))


def _distance(minutes: int, part: DayPart) -> int:
    """How far a time lies outside a part of the day, going round the clock, so that 1 at night is 01:00."""
    first, last = (edge.hour * 60 + edge.minute for edge in part)
    return 0 if first <= minutes <= last else min((first - minutes) % 1440, (minutes - last) % 1440)
