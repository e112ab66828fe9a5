"""How a comparison's value is written, and shown to a person."""

import calendar
import re
from datetime import date

import numpy as np

from graphtalk.kb.cell_values import NO_YEAR
from graphtalk.kb.index import ColumnIndex, TableIndex
from graphtalk.kb.quantities import CURRENCIES, ELAPSED
from graphtalk.kb.schema import Kind
from graphtalk.query.filters import Compare, Op
from graphtalk.text.english import MONTHS

RANGE = ".."
_WORDED = re.compile(r"[A-Za-z ]+|\d+(?:st|nd|rd|th)")
_PLURAL_UNITS = ("days", "nights", "weeks", "months", "years", "miles", "acres")


def value_range(low: object, high: object) -> str:
    return str(low) if low == high else f"{low}{RANGE}{high}"


def bounds(column: ColumnIndex, value: str | float) -> tuple[float, float] | None:
    """The value's ends on the scale of `column.numbers`. None for an odd cell's text, such as "POA"."""
    if not isinstance(value, str):
        return value, value
    low, _, high = value.partition(RANGE)
    first, last = column.parse(low), column.parse(high or low)
    return None if first is None or last is None else (first, last)


def show_value(index: TableIndex, compare: Compare) -> str:
    """The value as a sentence has it: "£20", "1.5 kg", "19:30", "8 January 2027", "February 2027"."""
    column, value = index.columns.get(compare.column), compare.value
    if column is None or column.column.kind not in (Kind.QUANTITY, Kind.DATE, Kind.TIME):
        return value if isinstance(value, str) else plain_number(value)
    if not (ends := bounds(column, value)) or (isinstance(value, str) and not value[-1:].isdigit()):
        return str(value)
    match column.column.kind:
        case Kind.QUANTITY if cell := _written_otherwise(column, compare.op, *ends):
            return cell
        case Kind.QUANTITY:
            return " to ".join(_show_quantity(column, end) for end in dict.fromkeys(ends))
        case Kind.DATE:
            return _show_dates(date.fromordinal(int(ends[0])), date.fromordinal(int(ends[1])))
        case _:
            return str(value).replace(RANGE, " to ")


def plain_number(number: float, grouping: str = "") -> str:
    return f"{number:{grouping}.4f}".rstrip("0").rstrip(".")


def _written_otherwise(column: ColumnIndex, op: Op, low: float, high: float) -> str | None:
    """The cell with this value, if it is no plain amount: "1:30", and for an exact value "Ground" or "2nd"."""
    codes = np.flatnonzero((column.numbers == low) & (low == high))
    cell = column.cells[codes[0]] if len(codes) else ""
    return cell if ELAPSED.fullmatch(cell) or (op is Op.IS and _WORDED.fullmatch(cell)) else None


def _show_quantity(column: ColumnIndex, number: float) -> str:
    unit = column.column.unit
    if number == float("inf"):
        return "unlimited"
    if unit in CURRENCIES:
        return f"{'-' if number < 0 else ''}{unit}{abs(number):,.2f}".removesuffix(".00")
    if not unit:  # years and codes are not grouped
        return plain_number(number, "," if any("," in cell for cell in column.cells[:20]) else "")
    if unit == "GB" and number >= 1000:
        number, unit = number / 1000, "TB"
    elif unit == "min" and number >= 120 and number % 30 == 0:
        number, unit = number / 60, "h"
    elif unit == "h" and number < 1:
        number, unit = round(number * 60, 1), "min"
    unit = {"in": "inch" if number == 1 else "inches"}.get(unit, unit)
    if number == 1 and unit in _PLURAL_UNITS:
        unit = unit[:-1]
    return f"{plain_number(round(number, 2) or number, ',')}{'' if unit == '%' else ' '}{unit}"


def _show_dates(first: date, last: date) -> str:
    if first.year == last.year and (first.month, first.day, last.month, last.day) == (1, 1, 12, 31):
        return str(first.year)
    if first == last.replace(day=1) and last.day == calendar.monthrange(last.year, last.month)[1]:
        return _show_date(first).removeprefix("1 ")
    return " to ".join(map(_show_date, dict.fromkeys((first, last))))


def _show_date(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()}{'' if day.year == NO_YEAR else f' {day.year}'}"
