"""Where a row stands in an order, and the rows that lie beyond it."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from graphtalk.kb.hours import DAY
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.query.execution import Rows, run
from graphtalk.query.filters import Compare, Filter, Op, Order


def by_hours(index: TableIndex, order: Order) -> bool:
    return index.columns[order.column].column.kind is Kind.HOURS


def _hours_ranks(index: TableIndex, order: Order) -> NDArray[np.float64]:
    """By cell code. Opening hours go by the latest closing when descending, and else by the earliest opening."""
    column = index.columns[order.column]
    codes, day, start, end = column.periods.T
    timed = (day >= 0) & ((end - start < DAY) | (end - start < DAY).any())
    ranks = np.full(len(column.cells) + 1, np.nan)
    np.fmin.at(ranks, codes[timed], (-end if order.descending else start)[timed])
    return ranks


def as_array(rows: Sequence[int]) -> NDArray[np.intp]:
    return rows.numbers if isinstance(rows, Rows) else np.array(rows, dtype=np.intp)


def ordered(index: TableIndex, filters: Sequence[Filter], order: Order | None) -> Sequence[int]:
    """As `run`, which has no order for opening hours."""
    if order is None or not by_hours(index, order):
        return run(index, filters, order)
    rows = as_array(run(index, filters))
    return Rows(rows[np.argsort(_hours_ranks(index, order)[index.columns[order.column].codes[rows]], kind="stable")])


def rank(index: TableIndex, row: int, order: Order) -> float | None:
    """Lower for a row that comes sooner. None where its cell has no place in an order."""
    if by_hours(index, order):
        minutes = float(_hours_ranks(index, order)[index.columns[order.column].codes[row]])
        return None if np.isnan(minutes) else minutes
    number = index.number(row, order.column)
    return -number if number is not None and order.descending else number


def beyond(index: TableIndex, row: int, order: Order) -> Compare | None:
    """The condition that the rows which come sooner than this one meet."""
    place = rank(index, row, order)
    if place is None:
        return None
    number = -place if order.descending else place
    value: str | float
    match index.columns[order.column].column.kind:
        case Kind.QUANTITY | Kind.TEXT:
            value = number
        case Kind.SCALE:
            value = index.rows[row][order.column]
        case Kind.DATE:
            value = date.fromordinal(int(number)).isoformat()
        case Kind.TIME | Kind.HOURS:
            value = "{:02}:{:02}".format(*divmod(int(number) % DAY, 60))
        case _:
            return None
    return Compare(order.column, Op.ABOVE if order.descending else Op.BELOW, value)


def count_ties(index: TableIndex, rows: Sequence[int], first: int, order: Order, excluded: Collection[int]) -> int:
    """How many other rows stand level with `first`, which leads those of `rows` that are not excluded."""
    level, start = rank(index, first, order), rows.index(first)
    end = bisect_left(rows, True, start, key=lambda row: rank(index, row, order) != level)
    passed = rows[:start]
    return end - start - 1 - sum(row not in passed and rank(index, row, order) == level for row in excluded)
