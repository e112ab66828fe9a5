"""The conditions and the order of a search. A search is the conjunction of its filters."""

from enum import StrEnum

from msgspec import Struct


class Op(StrEnum):
    IS = "is"
    MIN = "min"
    MAX = "max"
    ABOVE = "above"
    BELOW = "below"
    ABOUT = "about"
    CONTAINS = "contains"
    """The cell holds these words, among others."""
    FILLED = "filled"
    """The cell holds something, other than a word for nothing. It takes no value."""


class Compare(Struct, frozen=True, tag=True):
    column: str
    op: Op
    value: str | float = ""
    """By the column's kind: a cell or a level as the table spells it; an item of a list, or several that it must all
    hold; "yes" or "no"; a number in the column's unit; "19:30"; or "2027-01-08". A number, a time or a date may be a
    range that includes its ends: "17:00..23:59". Opening hours take a day, a time or both: "Sunday", "19:30",
    "Sunday evening". There the day may be "every day", which needs all seven, and the time "all day"."""


class AnyOf(Struct, frozen=True, tag=True):
    options: tuple[Compare, ...]


class Not(Struct, frozen=True, tag=True):
    inner: Compare | AnyOf


Filter = Compare | AnyOf | Not


class Order(Struct, frozen=True):
    column: str
    descending: bool


def column_of(condition: Filter) -> str:
    """The column that a filter is on, or the first of them."""
    match condition:
        case Compare():
            return condition.column
        case AnyOf():
            return condition.options[0].column
        case Not():
            return column_of(condition.inner)
