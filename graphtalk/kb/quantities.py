"""Reads numbers with units, as cells and headers write them, and converts between units."""

import re
from typing import NamedTuple

from graphtalk.text.tokens import fold


class Quantity(NamedTuple):
    value: float
    unit: str = ""
    """A known unit's symbol, the cell's own word for another, or nothing."""


class Unit(NamedTuple):
    symbol: str
    dimension: str
    size: float


CURRENCIES = ("£", "$", "€", "¥", "₹")
_UNITS = (
    ("£", "£", 1, "gbp pound pounds quid sterling"),
    ("p", "£", 0.01, "pence"),
    ("$", "$", 1, "usd aud cad nzd us$ a$ dollar dollars buck bucks"),
    ("¢", "$", 0.01, "cent cents"),
    ("€", "€", 1, "eur euro euros"),
    ("¥", "¥", 1, "jpy yen yuan"),
    ("₹", "₹", 1, "inr rs rupee rupees"),
    ("%", "share", 1, "percent pct"),
    ("mg", "mass", 0.001, "milligrams"),
    ("g", "mass", 1, "gram grams gramme grammes gr"),
    ("kg", "mass", 1000, "kgs kilo kilos kilogram kilograms"),
    ("t", "mass", 1e6, "tonne tonnes ton tons"),
    ("oz", "mass", 28.3495, "ounce ounces"),
    ("lb", "mass", 453.592, "lbs"),
    ("mm", "length", 0.001, "millimetre millimetres millimeter millimeters"),
    ("cm", "length", 0.01, "cms centimetre centimetres centimeter centimeters"),
    ("m", "length", 1, "metre metres meter meters"),
    ("km", "length", 1000, "kms kilometre kilometres kilometer kilometers"),
    ("in", "length", 0.0254, "inch inches \" ” ''"),
    ("ft", "length", 0.3048, "foot feet '"),
    ("yd", "length", 0.9144, "yds yard yards"),
    ("miles", "length", 1609.344, "mi mile"),
    ("m²", "area", 1, "m2 sqm squaremetre squaremetres squaremeter squaremeters sqmetres sqmeters"),
    ("sq ft", "area", 0.092903, "sqft ft2 squarefoot squarefeet sqfeet"),
    ("acres", "area", 4046.86, "ac acre"),
    ("ha", "area", 1e4, "hectare hectares"),
    ("km²", "area", 1e6, "km2 sqkm"),
    ("ml", "volume", 1, "millilitres milliliters"),
    ("cl", "volume", 10, "centilitres"),
    ("l", "volume", 1000, "ltr litre litres liter liters"),
    ("MB", "data", 0.001, "megabyte megabytes meg megs"),
    ("GB", "data", 1, "gbs gig gigs gigabyte gigabytes"),
    ("TB", "data", 1000, "terabyte terabytes tera"),
    ("Mbps", "bandwidth", 1, "mbit megabit megabits"),
    ("Gbps", "bandwidth", 1000, "gbit gigabit gigabits"),
    ("s", "time", 1 / 60, "sec secs second seconds"),
    ("min", "time", 1, "mins minute minutes"),
    ("h", "time", 60, "hr hrs hour hours"),
    ("days", "time", 1440, "d day"),
    ("nights", "time", 1440, "night nts"),
    ("weeks", "time", 10080, "wk wks week"),
    ("months", "time", 43800, "mo mos mth mths month"),
    ("years", "time", 525600, "y yr yrs year"),
    ("W", "power", 1, "watt watts"),
    ("kW", "power", 1000, "kilowatt kilowatts"),
    ("mph", "speed", 1.609344, ""),
    ("km/h", "speed", 1, "kph kmh"),
    ("kcal", "energy", 1, "cal cals calorie calories"),
    ("dB", "loudness", 1, "decibel decibels"),
    ("rpm", "spin", 1, ""),
    ("°C", "celsius", 1, "celsius"),
    ("°F", "fahrenheit", 1, "fahrenheit"),
)
_BY_WORD = {
    word: Unit(symbol, dimension, size)
    for symbol, dimension, size, others in _UNITS
    for word in (fold(symbol).replace(" ", ""), *others.split())
}
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9}
_WORDED = {
    **dict.fromkeys(("free", "free entry", "no charge", "nil", "zero", "ground", "ground floor", "studio"), 0.0),
    **dict.fromkeys(("basement", "lower ground"), -1.0),
    **dict.fromkeys(("unlimited", "unltd", "lifetime"), float("inf")),
}
_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+"
_QUANTITY = re.compile(
    rf"""(?:(?:from|approx\.?|about|up\ to|c\.|[~<>≈+])\ ?)?
    (?P<sign>[-−]\ ?)? (?:(?P<currency>(?:us|a|c|nz)?[£$€¥₹]|usd|gbp|eur|aud|cad|inr|rs\.?)\ ?)?
    (?P<number>{_NUMBER}) (?P<upper>\ ?(?:-|–|to)\ ?[£$€]?(?:{_NUMBER}))? (?:\ ?(?:st|nd|rd|th)\b|\+)?
    \ ?(?P<tail>[^\d,;:()\-–](?:[^\d,;:()]|(?<=[mt])2){{0,24}})? (?:\ ?\([^()]*\))?""",
    re.VERBOSE,
)
ELAPSED = re.compile(r"(\d{1,3}):([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:\.\d+)?))?")
_PART = re.compile(r"""(\d+(?:\.\d+)?) ?([a-z]+|['"])?(?: ?,| and)? ?""")
_RATE = re.compile(r"/| per | an? | each$| pp$")
_OUT_OF = re.compile(r" ?(?:/|out of) ?(?:5|10|100)$")


def find_unit(text: str) -> Unit | None:
    return _BY_WORD.get(fold(text).replace(" ", "").replace(".", ""))


def dimension(unit: str) -> str:
    """Units that share one can be converted. An unknown unit has its own."""
    known = find_unit(unit)
    return known.dimension if known else unit.removesuffix("s")


def convert(quantity: Quantity, unit: str) -> float | None:
    """The value in `unit`, or None if the two measure different things. A bare number is taken to be in `unit`."""
    if not quantity.unit or quantity.unit == unit:
        return quantity.value
    source, target = find_unit(quantity.unit), find_unit(unit)
    if source and target and source.dimension == target.dimension:
        return round(quantity.value * source.size / target.size, 6)
    return quantity.value if dimension(quantity.unit) == dimension(unit) else None


def read_quantity(cell: str) -> Quantity | None:
    """Reads "£1,095", "1 TB", "4h 35m", "2nd" and "free". A range gives its lower end."""
    if len(cell) > 60:
        return None
    if cell.isascii() and cell.isdigit():
        return Quantity(float(cell))
    text = _OUT_OF.sub("", fold(cell).replace(" , ", ", "))
    if text in _WORDED:
        return Quantity(_WORDED[text])
    if text and not text.strip("★☆"):
        return Quantity(text.count("★"))
    found = _QUANTITY.fullmatch(text)
    if not found:
        return _read_compound(text)
    value = float(found["number"].replace(",", "")) * (-1 if found["sign"] else 1)
    tail, currency = (found["tail"] or "").strip(" ."), found["currency"]
    first, _, rest = tail.partition(" ")
    if first in _MULTIPLES or (currency and first == "m"):
        value, tail = value * _MULTIPLES.get(first, 1e6), rest
    if currency:
        known = find_unit(currency) or find_unit(currency[-1])
    else:
        known = find_unit(tail) or find_unit(_RATE.split(tail)[0]) or find_unit(first)
    if found["upper"] and not (known or tail) and (" " in found["upper"] or _upper(found) <= value):
        return None  # a score
    return Quantity(value, known.symbol if known else tail)


def read_elapsed(cell: str, unit: str) -> float | None:
    """ "1:30" is 1.5 in a column of hours or of minutes. "1:30:00" is an hour and a half in either."""
    found = ELAPSED.fullmatch(cell)
    if not found or unit not in ("h", "min"):
        return None
    value = int(found[1]) + float(found[2]) / 60 + float(found[3] or 0) / 3600
    return convert(Quantity(round(value, 6), "h" if found[3] else unit), unit)


def upper_end(cell: str) -> str | None:
    """A range as the cell would be with only its upper end: "8 years" for "5-8 years"."""
    found = _QUANTITY.fullmatch(text := fold(cell)) if len(cell) <= 60 else None
    if not found or not found["upper"]:
        return None
    return f"{text[: found.start('number')]}{_upper(found):f}{text[found.end('upper') :]}"


def _upper(found: re.Match[str]) -> float:
    return float(re.sub(r"[^\d.]", "", found["upper"]))


def _read_compound(text: str) -> Quantity | None:
    """Reads "4h 35m" or "5 ft 11 in", in the smaller unit."""
    parts = _PART.findall(text)
    if len(parts) < 2 or _PART.sub("", text) or not (first := find_unit(parts[0][1])):
        return None
    total, unit = 0.0, first
    for number, word in parts:
        found = find_unit("min" if first.dimension == "time" and word in ("m", "") else word)
        if not found or found.dimension != first.dimension:
            return None
        total, unit = total + float(number) * found.size, found
    return Quantity(round(total / unit.size, 6), unit.symbol)
