"""The days that English speakers name without a date, where the name means one day in every country."""

import re
from datetime import date, timedelta

_FIXED = {
    "christmas eve": (12, 24),
    "christmas": (12, 25),
    "boxing": (12, 26),
    "new years eve": (12, 31),
    "nye": (12, 31),
    "hogmanay": (12, 31),
    "new years": (1, 1),
    "burns night": (1, 25),
    "valentines": (2, 14),
    "patricks": (3, 17),
    "halloween": (10, 31),
    "bonfire night": (11, 5),
}
_AFTER_EASTER = {"good friday": -2, "easter saturday": -1, "easter": 0, "easter sunday": 0, "easter monday": 1}

HOLIDAY_WORDS = frozenset(" ".join([*_FIXED, *_AFTER_EASTER, "st saint year's valentine's patrick's"]).split())


def holiday(name: str, year: int) -> date | None:
    """`name` is normalised: "new year's eve", "st patricks day"."""
    key = re.sub(r"^(?:st|saint) | day$|'", "", name)
    key = re.sub(r"\byear\b", "years", key) if name != "new year" else key
    if key in _FIXED and name not in ("boxing", "patricks", "patrick's"):
        return date(year, *_FIXED[key])
    return _easter(year) + timedelta(_AFTER_EASTER[key]) if key in _AFTER_EASTER else None


def _easter(year: int) -> date:
    """Western Easter Sunday, by the anonymous Gregorian algorithm."""
    golden, (century, rest) = year % 19, divmod(year, 100)
    moon = (19 * golden + century - century // 4 - (century - (century + 8) // 25 + 1) // 3 + 15) % 30
    to_sunday = (32 + 2 * (century % 4) + 2 * (rest // 4) - moon - rest % 4) % 7
    return date(year, 3, 22) + timedelta(moon + to_sunday - 7 * ((golden + 11 * moon + 22 * to_sunday) // 451))
