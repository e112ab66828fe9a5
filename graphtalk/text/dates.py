"""Reads days and periods. A day that is given without its year or month is the next one to come."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date as Date
from datetime import timedelta
from difflib import get_close_matches
from typing import Literal

from graphtalk.text.english import MONTHS, WEEKDAYS
from graphtalk.text.holidays import holiday
from graphtalk.text.phrases import MONTH_NUMBERS, WEEKDAY_NUMBERS, normalize

Period = tuple[Date, Date]
"""The first day and the last."""


@dataclass(frozen=True)
class DateReading:
    date: Date | None
    """None where there is a doubt, unless the doubt is only that the day is past."""
    doubt: Literal["past", "impossible", "weekday", "order", "vague"] | None = None
    options: tuple[Date, ...] = ()
    """The days that may have been meant."""


_IMPOSSIBLE, _VAGUE = DateReading(None, "impossible"), DateReading(None, "vague")

_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAY_NUMBERS)})"
_MONTH = f"(?P<month>{'|'.join(MONTH_NUMBERS)})"
_DAY = r"(?P<day>\d\d?)(?: ?(?:st|nd|rd|th))?"
_YEAR = r"(?: (?:of |in |- |/ )?(?P<year>(?:1[6-9]|2[01])\d\d|(?:this|next|last) year))?"
_WHICH_MONTH = r"(?P<which>this|next|last|the) month"
_COUNT = r"(?:\d{1,3}|an?|a couple(?: of)?)"
_LENGTH = rf"{_COUNT} (?:more )?(?:day|week|fortnight|month|year)s?"
_LENGTHS = rf"(?:about |around |exactly )?(?P<length>{_LENGTH}(?: (?:and )?{_LENGTH})?)"
_PART = r"(?:(?:early|late) )?(?:morning|afternoon|evening|night|lunchtime|lunch|dinner|breakfast)"
_CLOCK = r"(?:(?:at )?(?:\d[\d:.]* [ap]m|\d\d?:\d\d|noon|midday)|at \d[\d.]*)"

_LEAD = re.compile(r"^(?:(?:on|at|for|from|starting|beginning|arriving|until|to|by|in the|the|of) )+")
_TIME_OF_DAY = re.compile(rf"^(?:{_CLOCK}|(?:the )?{_PART} of) | (?:(?:in the |at |for )?{_PART}|{_CLOCK})(?= |$)")
_TODAY = re.compile(
    rf"(?:later |earlier )?(?:today|tonight|this {_PART})|(?:right )?now"
    r"|in (?:about )?(?:half an|an?|\d\d?|a few|a couple of) (?:hours|minutes)(?: and a half)?"
    r"|\w+ (?:hours|minutes) from now"
)
_NAMED = {"tomorrow": 1, "yesterday": -1, "last night": -1}
_IN = re.compile(rf"(?:in|after) {_LENGTHS}(?: time| from now| from today)?")
_FROM = re.compile(rf"(?:in )?{_LENGTHS} (?:(?P<way>from|after|on|before|ago|later|time)(?: |$))?(?P<origin>.*)")
_NEIGHBOUR = re.compile(r"(?P<unit>day|night(?= after| before)|week) (?P<way>after|before|on|from) (?P<origin>.+)")
_WEEKDAY_BESIDE = re.compile(rf"{_WEEKDAY} (?P<way>after|before) (?P<origin>.+)")
_WEEKS_AHEAD = re.compile(
    rf"{_WEEKDAY} (?:in )?(?P<length>{_COUNT} (?:week|fortnight)s?)(?: time| from (?:now|today))?"
)
_SPOKEN_YEAR = re.compile(r"(?<=[a-z] )(?:2 thousand (?:and )?(\d\d)|20 (2[1-9]))$")
_WEEKDAY_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:(?P<which>this|next|last|coming|this coming|past|this past|previous) )?{_WEEKDAY}",
        rf"{_WEEKDAY} (?P<which>next|coming|last|after next|week|fortnight)",
        rf"{_WEEKDAY} (?:of )?(?:the )?(?P<week>(?:this|next|last) week(?:end)?|week after next)",
        rf"(?P<week>(?:this|next|last) week(?:end)?|week after next) (?:on )?{_WEEKDAY}",
        rf"(?P<count>\d\d?) {_WEEKDAY}s from (?:now|today)",
    )
]
_IN_MONTH = re.compile(
    rf"(?P<place>[1-5](?:st|nd|rd|th)|last) (?:{_WEEKDAY}|day) (?:of|in) (?:{_MONTH}{_YEAR}|{_WHICH_MONTH})"
)
_BESIDE_WEEKDAY = [
    re.compile(rf"(?:this |next |coming )?{_WEEKDAY} (?:- )?(?:on )?(?:the )?(?P<rest>.+)"),
    re.compile(rf"(?P<rest>.+?) (?:on )?(?:a )?{_WEEKDAY}"),
]
_CALENDAR_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:this |next )?{_DAY} (?:day of |of |- |/ )?{_MONTH}{_YEAR}",
        rf"{_DAY} [-/] {_MONTH} [-/] (?P<year>\d\d)",
        rf"(?:this |next )?{_MONTH} (?:the |- |/ )?{_DAY}{_YEAR}",
        rf"(?P<year>\d{{4}}) (?:[-/] )?{_MONTH} (?:[-/] )?{_DAY}",
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"{_DAY}(?: (?:day of |of )?{_WHICH_MONTH})?",
        rf"{_WHICH_MONTH} (?:on )?(?:the )?{_DAY}",
    )
]
_NUMERIC = re.compile(rf"(\d\d?)(?:[-/.]| [-/] )(\d\d?)(?:[-/.](?P<short>\d\d|\d{{4}}))?{_YEAR}")
_HOLIDAY = re.compile(rf"(?:this |next )?(?P<name>[a-z' ]+?){_YEAR}")
_LOOSE = re.compile(
    r"(?:in )?(?:a few|several|some) (?:days|weeks|months)(?: time| from now)?|soon|(?:any|some) ?(?:day|time)|whenever"
    r"|(?:a )?week(?:day|end)s?|midweek|(?:early|mid|late|later|sometime|(?:end|start|beginning|middle) of) (?P<of>.+)"
)
_PERIOD = re.compile(r"(?:(?P<which>this|next|last|coming|this coming) )?(?P<unit>week|weekend|month|year)")
_NAMED_MONTH = re.compile(rf"(?:(?P<which>this|next|last) )?{_MONTH}{_YEAR}")
_RUN = re.compile(r"(?P<way>next|coming|last|past) (?P<length>\d{1,3} (?:day|week|month|year)s?|fortnight)")
_RANGE = re.compile(r"(?:between (.+) and (.+))|(.+?) (?:to|until|through|-) (.+)")
_STEPS = {"next": 1, "last": -1}


def read_date(text: str, today: Date, day_first: bool | None = None) -> DateReading | None:
    """The day that the whole of `text` names. `day_first` says whether 03/04 is in April; None leaves it in doubt."""
    phrase = normalize(text)
    return date_of(phrase, today, day_first) or date_of(re.sub("[a-z]{6,}", _respelt, phrase), today, day_first)


def _respelt(word: re.Match[str]) -> str:
    names = (name for name in (*WEEKDAYS, *MONTHS, "tomorrow") if name[0] == word[0][0] and name[-1] == word[0][-1])
    return next(iter(get_close_matches(word[0], list(names), n=1, cutoff=0.82)), word[0])


def date_of(phrase: str, today: Date, day_first: bool | None = None) -> DateReading | None:
    """As `read_date`, for a phrase that is already normalised."""
    phrase = _trim(phrase)
    reading = _day(phrase, today, day_first)
    if reading is None:
        return _VAGUE if _is_vague(phrase, today, day_first) else None
    return DateReading(reading.date, "past") if reading.date and reading.date < today else reading


def read_date_range(text: str, today: Date, day_first: bool | None = None) -> Period | None:
    """The days that `text` covers: "February", "next week", "from the 3rd to the 6th", or a single day."""
    phrase = _trim(normalize(text))
    reading = _day(phrase, today, day_first)
    if reading and reading.date:
        return reading.date, reading.date
    return _period(phrase, today) or _between(phrase, today, day_first, periods=True)


def read_stay(text: str, today: Date, day_first: bool | None = None) -> Period | None:
    """Check-in and check-out, where `text` names both days: "Monday to Thursday", "10-14 January"."""
    return _between(_trim(normalize(text)), today, day_first, periods=False)


def read_last_day(text: str, first: Date, today: Date, day_first: bool | None = None) -> DateReading | None:
    """The end of a stay that begins on `first`. "Monday" and "the 3rd" are the next after it; "tomorrow" is not."""
    return _last_day(_trim(normalize(text)), first, today, day_first)


def _trim(phrase: str) -> str:
    phrase = _LEAD.sub("", phrase.replace(" ,", "").removesuffix(" please"))
    if (year := _SPOKEN_YEAR.search(phrase)) and re.search(r"\d", phrase[: year.start()]):
        phrase = f"{phrase[: year.start()]}20{year[1] or year[2]}"
    return phrase if _TODAY.fullmatch(phrase) or phrase in _NAMED else _LEAD.sub("", _drop_time_of_day(phrase))


def _drop_time_of_day(phrase: str) -> str:
    phrase = re.sub(rf"\bthis {_PART}", "today", phrase)
    return phrase if phrase.endswith(("burns night", "bonfire night")) else _TIME_OF_DAY.sub("", phrase)


def _day(phrase: str, today: Date, day_first: bool | None) -> DateReading | None:
    day = _relative(phrase, today) or _weekday(phrase, today) or _holiday(phrase, today)
    if day:
        return DateReading(day)
    return (
        _calendar(phrase, today, day_first)
        or _beside_weekday(phrase, today, day_first)
        or _place_in_month(phrase, today)
        or _offset(phrase, today, day_first)
        or _weekday_beside(phrase, today, day_first)
        or _weeks_ahead(phrase, today)
    )


def _relative(phrase: str, today: Date) -> Date | None:
    if _TODAY.fullmatch(phrase):
        return today
    if phrase in _NAMED:
        return today + timedelta(_NAMED[phrase])
    if phrase in ("today week", "tomorrow week"):
        return today + timedelta(7 + phrase.startswith("tomorrow"))
    found = _IN.fullmatch(phrase)
    return _moved(today, found["length"], 1) if found else None


def _offset(phrase: str, today: Date, day_first: bool | None) -> DateReading | None:
    """ "A week on Friday", "the day after tomorrow", "3 days ago"."""
    if found := _NEIGHBOUR.fullmatch(phrase):
        length = "1 week" if found["unit"] == "week" else "1 day"
    elif found := _FROM.fullmatch(phrase):
        length = found["length"]
    else:
        return None
    if bool(found["origin"]) == (found["way"] in ("ago", "later", "time")):
        return None
    if found["way"] in (None, "on") and not re.search("week|fortnight", length):
        return None  # "in 3 days on Friday" names one day twice
    origin = _day(_LEAD.sub("", found["origin"] or "today"), today, day_first)
    if origin is None or origin.date is None:
        return origin
    return DateReading(_moved(origin.date, length, -1 if found["way"] in ("before", "ago") else 1))


def _weekday_beside(phrase: str, today: Date, day_first: bool | None) -> DateReading | None:
    """ "The Saturday after Easter"."""
    found = _WEEKDAY_BESIDE.fullmatch(phrase)
    # "Friday after 6" is a day and a time.
    if not found or not re.search("[a-z/]", found["origin"]):
        return None
    origin = _day(_LEAD.sub("", found["origin"]), today, day_first)
    if origin is None or origin.date is None:
        return origin
    first = origin.date + timedelta(1 if found["way"] == "after" else -7)
    return DateReading(_coming(WEEKDAY_NUMBERS[found["weekday"]], first))


def _weeks_ahead(phrase: str, today: Date) -> DateReading | None:
    """ "Monday in two weeks" counts from this week's Monday or from the next, which differ once Monday has gone."""
    found = _WEEKS_AHEAD.fullmatch(phrase)
    if not found:
        return None
    weekday = WEEKDAY_NUMBERS[found["weekday"]]
    origins = today + timedelta(weekday - today.weekday()), _coming(weekday, today)
    early, late = (_moved(origin, found["length"], 1) for origin in origins)
    return DateReading(early) if early == late else DateReading(None, "vague", (early, late))


def _moved(day: Date, lengths: str, sign: int) -> Date:
    for said, unit in re.findall(rf"({_COUNT}) (?:more )?(day|week|fortnight|month|year)", lengths):
        count = sign * (int(said) if said.isdecimal() else 2 if "couple" in said else 1)
        if unit in ("month", "year"):
            first, last = _month(day, count * (12 if unit == "year" else 1))
            day = first.replace(day=min(day.day, last.day))
        else:
            day += timedelta(count * {"day": 1, "week": 7, "fortnight": 14}[unit])
    return day


def _month(day: Date, later: int = 0) -> Period:
    year, month = divmod(day.year * 12 + day.month - 1 + later, 12)
    year = min(max(year, 100), 9000)
    return Date(year, month + 1, 1), Date(year, month + 1, monthrange(year, month + 1)[1])


def _coming(weekday: int, first: Date) -> Date:
    return first + timedelta((weekday - first.weekday()) % 7)


def _weekday(phrase: str, today: Date) -> Date | None:
    found = next((found.groupdict() for form in _WEEKDAY_FORMS if (found := form.fullmatch(phrase))), None)
    if found is None:
        return None
    weekday = WEEKDAY_NUMBERS[found["weekday"]]
    if week := found.get("week"):
        later = 2 if week == "week after next" else _STEPS.get(week.split()[0], 0)
        return today + timedelta(7 * later + weekday - today.weekday())
    following = _coming(weekday, today + timedelta(1))
    if count := found.get("count"):
        return following + timedelta(weeks=int(count) - 1)
    match found["which"]:
        case None | "this":
            return _coming(weekday, today)
        case "last" | "past" | "this past" | "previous":
            return _coming(weekday, today - timedelta(7))
        case "after next":
            return following + timedelta(7)
        case "week" | "fortnight" as length:
            return _moved(_coming(weekday, today), f"1 {length}", 1)
    return following


def _holiday(phrase: str, today: Date) -> Date | None:
    found = _HOLIDAY.fullmatch(phrase)
    day = holiday(found["name"], _year(found["year"], today) or today.year) if found else None
    if found and day and day < today and not found["year"]:
        return holiday(found["name"], today.year + 1)
    return day


def _year(said: str | None, today: Date) -> int | None:
    if not said:
        return None
    if not said.isdecimal():
        return today.year + _STEPS.get(said.split()[0], 0)
    if len(said) == 4:
        return int(said)
    return 2000 + int(said) - 100 * (2000 + int(said) > today.year + 30)


def _next_date(day: int, month: int | None, year: int | None, today: Date) -> Date | None:
    if month is None:
        months = [(first.year, first.month) for first, _ in (_month(today, later) for later in range(3))]
    else:
        months = [(year, month)] if year is not None else [(today.year + later, month) for later in range(2)]
    days = [Date(y, m, day) for y, m in months if 100 <= y <= 9000 and 1 <= m <= 12 and 1 <= day <= monthrange(y, m)[1]]
    return next((found for found in days if year or found >= today), None)


def _calendar(phrase: str, today: Date, day_first: bool | None) -> DateReading | None:
    if numeric := _NUMERIC.fullmatch(phrase):
        first, second, year = int(numeric[1]), int(numeric[2]), _year(numeric["short"] or numeric["year"], today)
        orders = (_next_date(first, second, year, today), _next_date(second, first, year, today))
        days = tuple(dict.fromkeys(day for day in orders if day))
        if len(days) == 2 and day_first is None:
            return DateReading(None, "order", days)
        if not days:
            return _IMPOSSIBLE if "/" in phrase or year else None
        return DateReading(days[0 if day_first else -1])
    found = next((found.groupdict() for form in _CALENDAR_FORMS if (found := form.fullmatch(phrase))), None)
    if found is None:
        return None
    month, year = None, _year(found.get("year"), today)
    if said := found.get("month"):
        month = MONTH_NUMBERS.get(said) or int(said)
    elif found["which"] not in (None, "the"):
        start, _ = _month(today, _STEPS.get(found["which"], 0))
        month, year = start.month, start.year
    day = _next_date(int(found["day"]), month, year, today)
    return DateReading(day) if day else _IMPOSSIBLE


def _beside_weekday(phrase: str, today: Date, day_first: bool | None) -> DateReading | None:
    """ "Friday the 9th". The weekday checks the date, and settles the order of "Sat 1/9"."""
    for form in _BESIDE_WEEKDAY:
        found = form.fullmatch(phrase)
        if not found:
            continue
        named = today + timedelta(found["rest"] == "tomorrow") if found["rest"] in ("today", "tomorrow") else None
        reading = DateReading(named) if named else _calendar(found["rest"], today, day_first)
        if reading is None:
            continue
        days = (reading.date,) if reading.date else reading.options
        weekday = WEEKDAY_NUMBERS[found["weekday"]]
        agreeing = [day for day in days if day.weekday() == weekday]
        if not days or len(agreeing) > 1:
            return reading
        if agreeing:
            return DateReading(agreeing[0])
        nearest = _coming(weekday, max(today, days[0] - timedelta(3)))
        return DateReading(None, "weekday", days if len(days) > 1 else (days[0], nearest))
    return None


def _place_in_month(phrase: str, today: Date) -> DateReading | None:
    """ "The first Monday of September", "the last day of next month"."""
    found = _IN_MONTH.fullmatch(phrase)
    if not found:
        return None
    year = _year(found["year"], today)
    if found["month"]:
        years = [year] if year else [today.year, today.year + 1]
        months = [_month(Date(each, MONTH_NUMBERS[found["month"]], 1)) for each in years]
    else:
        months = [_month(today, _STEPS.get(found["which"], 0))]
    for first, last in months:
        days = [first + timedelta(offset) for offset in range(last.day)]
        days = [day for day in days if not found["weekday"] or day.weekday() == WEEKDAY_NUMBERS[found["weekday"]]]
        place = len(days) if found["place"] == "last" else int(found["place"][0])
        if place <= len(days) and (days[place - 1] >= today or first == months[-1][0]):
            return DateReading(days[place - 1])
    return _IMPOSSIBLE


def _is_vague(phrase: str, today: Date, day_first: bool | None) -> bool:
    if loose := _LOOSE.fullmatch(phrase):
        return not loose["of"] or _period(_LEAD.sub("", loose["of"]), today) is not None
    either = phrase.split(" or ")
    if len(either) > 1:
        return all(_day(_trim(each), today, day_first) for each in either)
    return bool(_period(phrase, today) or _between(phrase, today, day_first, periods=False))


def _period(phrase: str, today: Date) -> Period | None:
    phrase = re.sub(r"^(?:(?:in|during|within|over|the) )+", "", phrase)
    if re.fullmatch(r"(?:1\d|2[01])\d\d", phrase):
        return Date(int(phrase), 1, 1), Date(int(phrase), 12, 31)
    if found := _NAMED_MONTH.fullmatch(phrase):
        month = MONTH_NUMBERS[found["month"]]
        later = {"next": month <= today.month, "last": -(month >= today.month)}.get(found["which"], month < today.month)
        return _month(Date(_year(found["year"], today) or today.year + later, month, 1))
    if found := _RUN.fullmatch(phrase):
        length = "1 fortnight" if found["length"] == "fortnight" else found["length"]
        other = _moved(today, length, 1 if found["way"] in ("next", "coming") else -1)
        return min(today, other), max(today, other)
    found = _PERIOD.fullmatch(phrase.removesuffix(" after next"))
    if not found:
        return None
    later = 2 if phrase.endswith(" after next") else _STEPS.get(found["which"], 0)
    monday = today + timedelta(7 * later - today.weekday())
    match found["unit"]:
        case "month":
            return _month(today, later)
        case "year":
            return Date(today.year + later, 1, 1), Date(today.year + later, 12, 31)
    return monday + timedelta(5 * (found["unit"] == "weekend")), monday + timedelta(6)


def _last_day(phrase: str, first: Date, today: Date, day_first: bool | None) -> DateReading | None:
    from_today = re.search(r"\b(?:today|tomorrow|now|next|this|in)\b", phrase)
    reading = _day(phrase, today if from_today else first + timedelta(1), day_first)
    return DateReading(reading.date, "past") if reading and reading.date and reading.date <= first else reading


def _between(phrase: str, today: Date, day_first: bool | None, periods: bool) -> Period | None:
    found = _RANGE.fullmatch(phrase)
    if not found:
        return None
    opening, closing = (_trim(side) for side in found.groups() if side)
    if periods and (start := _period(opening, today)) and (end := _period(closing, start[0])):
        return (start[0], end[1]) if start[0] <= end[1] else None
    bare = re.fullmatch(_DAY, opening)
    if bare and not re.fullmatch(rf"{_DAY}|{_WEEKDAY}", closing):
        # "10-14 January" gives the month only once, at its end.
        last = _day(closing, today, day_first)
        if not last or not last.date:
            return None
        month, _ = _month(last.date, -(int(bare["day"]) > last.date.day))
        first = _next_date(int(bare["day"]), month.month, month.year, today)
        return (first, last.date) if first else None
    dated = _day(closing, today, day_first) if re.search(r"[ /]\d{4}$", closing) else None
    dated = dated if "/" in opening or MONTH_NUMBERS.keys() & opening.split() else None
    # A year at the end holds for both days, so the first is looked for in the twelve months before the last.
    reading = _day(opening, dated.date - timedelta(364) if dated and dated.date else today, day_first)
    if not reading or not reading.date:
        return None
    last = _last_day(closing, reading.date, today, day_first)
    return (reading.date, last.date) if last and last.date and not last.doubt else None
