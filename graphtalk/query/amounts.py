"""Reads the user's words for a quantity, in a column's unit: "20 quid", "1.5k", "an hour and a half"."""

import re

import numpy as np

from graphtalk.kb.index import ColumnIndex
from graphtalk.kb.quantities import CURRENCIES, Quantity, convert, dimension, find_unit, read_elapsed, read_quantity
from graphtalk.kb.scales import price_height
from graphtalk.query.filters import Compare, Op
from graphtalk.query.values import plain_number, value_range
from graphtalk.text.numbers import read_number, read_ordinal
from graphtalk.text.tokens import fold

_PIECES = re.compile(r"\d+/\d+|(?:(?<![\w.])-)?(?:\d+(?:[.,]\d+)*|\.\d+)(?:st|nd|rd|th)?|[a-z]+2?|[£$€¥₹%\"']")
_RANGE = re.compile(r"(?:between (.+?) and |(?:from )?(.+?)(?: to |(?<=[\dk]) ?[-–] ?(?=[£$€]?\d)))(.+)")
_SLANG = {"fiver": 5, "tenner": 10, "free": 0, "no": 0, "none": 0, "nothing": 0, "ground": 0, "studio": 0}
_SLANG |= {"single": 1, "once": 1, "twice": 2}
_SPOKEN = {"fortnight": ["2", "weeks"], "decade": ["10", "years"]}
_MOST_WORDS = 12


def read_amount(column: ColumnIndex, op: Op, text: str) -> list[Compare]:
    name, plain = column.column.name, fold(text)
    if (place := column.place(text)) is not None:
        number = column.parse(text)
        return [
            Compare(name, op, float(number) if number is not None and np.isfinite(number) else column.values[place])
        ]
    if plain in ("unlimited", "lifetime"):
        return [Compare(name, op, plain)]
    if decade := _decade(column, plain):
        if op in (Op.IS, Op.ABOUT):
            return [Compare(name, Op.IS, value_range(decade, decade + 9))]
        return [Compare(name, op, float(decade if op in (Op.MIN, Op.BELOW) else decade + 9))]
    if found := _RANGE.fullmatch(plain):
        # "1 to 2 hours" and "10-15k" write the unit once.
        first, tail = found[1] or found[2], re.sub(r"^\W*[\d.,]+|^\S+", "", found[3])
        high = _amount(column, found[3])
        lows = (_amount(column, first + tail) if first[-1].isdigit() else None, _amount(column, first))
        if high is not None and (fitting := [low for low in lows if low is not None and low <= high]):
            if op in (Op.IS, Op.ABOUT):
                return [Compare(name, Op.IS, value_range(plain_number(fitting[0]), plain_number(high)))]
            return [Compare(name, op, fitting[0] if op in (Op.MIN, Op.ABOVE) else high)]
    if " or " in plain:
        return []
    number = _amount(column, plain)
    if number is None:
        return _price_band(column, plain)
    return [Compare(name, op, value) for value in (_rounded_to(column, number) if op is Op.IS else [number])]


def _decade(column: ColumnIndex, text: str) -> int | None:
    """Among years, the first of "the 90s", "1990s" or "the nineties"."""
    found = re.fullmatch(r"(?:in )?(?:the )?'?(?:(\d0|\d{3}0)'?s|([a-z]+t)ies)", text)
    if not found or not column.span or column.span[0] < 1000 or not (start := read_number(found[1] or found[2] + "y")):
        return None
    latest = int(column.span[1])
    return int(start) if start > 100 else latest - (latest - int(start)) % 100


def _rounded_to(column: ColumnIndex, number: float) -> list[float]:
    """Some sizes are said roughly: half a terabyte for 512 GB, and 13 inches for 13.3."""
    numbers = column.numbers
    if (numbers == number).any() or column.column.unit not in ("in", "GB"):
        return [number]
    near = np.floor(numbers) == number if column.column.unit == "in" else abs(numbers - number) <= number * 0.03
    return list(np.unique(numbers[near])[:5].tolist()) or [number]


def _amount(column: ColumnIndex, text: str) -> float | None:
    unit = column.column.unit
    if (elapsed := read_elapsed(text, unit)) is not None:
        return elapsed
    words = [
        part
        for word in _PIECES.findall(re.sub(r"(?<=\d) ?([,.]) (?=\d)", r"\1", text))
        for part in _SPOKEN.get(word, [word])
    ]
    if len(words) > _MOST_WORDS:
        return None
    signs = [word for word in words if word in CURRENCIES]
    words = [word for word in words if word not in CURRENCIES]
    if not (found := _first_number(words, unit)):
        return None
    number, rest = found
    said, rest = _take_unit(rest, unit)
    if not said or not unit or signs:
        return None if signs and find_unit(unit) and dimension(unit) not in CURRENCIES else number
    if rest[:3] == ["and", "a", "half"]:
        number, rest = number + 0.5, []
    if (
        dimension(said) in CURRENCIES and unit in CURRENCIES
    ):  # there is no rate of exchange, and the reply says the unit
        return convert(Quantity(number, said), dimension(said))
    total = convert(Quantity(number, said), unit)
    if total is not None and (smaller := _first_number(rest, unit)):  # "2 hours 30", "5 ft 11 in"
        part = _take_unit(smaller[1], unit)[0] or {"h": "min", "ft": "in"}.get(said, "")
        if part and rest[0] not in ("a", "an", "per"):
            total += convert(Quantity(smaller[0], part), unit) or 0
    return total


def _first_number(words: list[str], unit: str) -> tuple[float, list[str]] | None:
    """The first and longest run of words that is a number, and the words after it."""
    for start, word in enumerate(words):
        said = _take_unit(words[start:], unit)[0]
        one = words[start - 1 : start] in (["a"], ["an"]) or (start == 0 and words[1:2] in ([], ["and"]))
        if said and one and dimension(said) == dimension(unit) and not word.endswith("s"):  # "an hour"
            return 1.0, words[start:]
        for end in range(len(words), start, -1):
            if {"m", "m2"}.intersection(words[start:end]) and unit not in CURRENCIES and find_unit(unit):
                continue
            if (number := read_number(" ".join(words[start:end]))) is not None:
                rest = words[end:]
                if number < 1 and rest[:1] == ["of"]:
                    rest = rest[1:]
                return number, rest[1:] if number < 1 and rest[:1] in (["a"], ["an"]) else rest
        if word in _SLANG:
            return float(_SLANG[word]), words[start + 1 :]
        if re.fullmatch(r"\d+(?:st|nd|rd|th)", word) and (quantity := read_quantity(word)):
            return quantity.value, words[start + 1 :]
        if word.endswith(("st", "nd", "rd", "th")) and (place := read_ordinal(word)) is not None and place >= 0:
            return place + 1.0, words[start + 1 :]
    return None


def _take_unit(words: list[str], unit: str) -> tuple[str, list[str]]:
    """The unit that the words begin with, as a column in `unit` would take it, and the words after it."""
    meant = {("mass", "pound"): "lb", ("mass", "pounds"): "lb", ("time", "m"): "min"}
    meant |= {("bandwidth", word): "Mbps" for word in ("mb", "meg", "megs")}
    meant |= {("bandwidth", word): "Gbps" for word in ("gb", "gig", "gigs")}
    for size in (2, 1):
        word = " ".join(words[:size])
        if len(words) >= size and (found := find_unit(meant.get((dimension(unit), word), word))):
            stray = word in ("in", "s", "'", "d", "t") and found.dimension != dimension(unit)
            return ("", words) if stray or not find_unit(unit) else (found.symbol, words[size:])
    return "", words


def _price_band(column: ColumnIndex, text: str) -> list[Compare]:
    """Among prices, "cheap" is the lowest third and "expensive" the highest."""
    height = price_height(text)
    prices = column.numbers[np.isfinite(column.numbers)]
    priced = column.column.unit in CURRENCIES or re.search("price|cost|fee|fare|rent", column.column.label)
    if not height or not priced or not len(prices):
        return []
    name = column.column.name
    low, high = np.quantile(prices, (1 / 3, 2 / 3), method="nearest").tolist()
    if height == 2:
        return [Compare(name, Op.IS, value_range(plain_number(low), plain_number(high)))]
    return [Compare(name, Op.MAX, low) if height == 1 else Compare(name, Op.MIN, high)]
