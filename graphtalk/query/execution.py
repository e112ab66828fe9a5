"""Runs a search. A filter is judged once for each distinct cell, and the verdicts are spread over rows by numpy."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from graphtalk.kb.cell_values import read_clock, split_items
from graphtalk.kb.hours import DAY, EVERY_DAY, read_days
from graphtalk.kb.index import ColumnIndex, TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.kb.spellings import spelling_key, stem, terms
from graphtalk.query.filters import AnyOf, Compare, Filter, Not, Op, Order
from graphtalk.query.values import RANGE, bounds, plain_number
from graphtalk.text.times import read_day_part

Mask = NDArray[np.bool_]
_BOUNDS = (Op.MIN, Op.MAX, Op.ABOVE, Op.BELOW)


class Rows(Sequence[int]):
    """Row numbers, left in their array until they are read."""

    def __init__(self, numbers: NDArray[np.intp]) -> None:
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, place: int) -> int: ...
    @overload
    def __getitem__(self, place: slice) -> list[int]: ...
    def __getitem__(self, place: int | slice) -> int | list[int]:
        return list(self.numbers[place].tolist()) if isinstance(place, slice) else int(self.numbers[place])

    def __iter__(self) -> Iterator[int]:
        for start in range(0, len(self), 256):
            yield from self[start : start + 256]

    def __contains__(self, row: object) -> bool:
        return bool((self.numbers == row).any())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"Rows({self.numbers!r})"


class _Verdict(NamedTuple):
    """An empty cell is in neither."""

    yes: Mask
    no: Mask


def run(index: TableIndex, filters: Sequence[Filter], order: Order | None = None) -> Sequence[int]:
    """The rows that meet every filter: by `order`, else from the best ranked down, else as the table has them."""
    matches = np.ones(len(index.rows), dtype=bool)
    for condition in filters:
        matches &= _select(index, condition, True, slice(None))
    if order is None or order.column not in index.columns:
        order = Order(index.schema.rank_by, descending=True) if index.schema.rank_by else None
    if order is None:
        return Rows(np.flatnonzero(matches))
    ranking = index.columns[order.column].ranking(order.descending)
    return Rows(ranking.compress(matches.take(ranking)) if filters else ranking)


def holds(index: TableIndex, row: int, condition: Filter) -> bool | None:
    """None where the cell is empty, or cannot be compared."""
    for answer in (True, False):
        if _select(index, condition, answer, slice(row, row + 1))[0]:
            return answer
    return None


def as_where(index: TableIndex, filters: Sequence[Filter]) -> dict[str, str | dict[str, Any]]:
    """The filters as a lookup reports them, in lower case. Values that one column must all hold go under `all`."""
    parts: dict[str, dict[str, Any]] = {}
    for condition in filters:
        inner = condition.inner if isinstance(condition, Not) else condition
        for compare in inner.options if isinstance(inner, AnyOf) else (inner,):
            found, described = parts.setdefault(compare.column, {}), _describe(index, compare)
            if condition is compare and isinstance(described, dict):
                found.update(described)
            else:
                group = "not" if isinstance(condition, Not) else "all" if condition is compare else "any"
                found.setdefault(group, []).append(described)
    return {
        column: found["all"][0] if list(found) == ["all"] and len(found["all"]) == 1 else found
        for column, found in parts.items()
    }


def _describe(index: TableIndex, compare: Compare) -> str | dict[str, Any]:
    value, column = compare.value, index.columns.get(compare.column)
    if compare.op is Op.FILLED:
        return {"filled": True}
    if not isinstance(value, str):
        number = int(value) if float(value).is_integer() else value
        return plain_number(value) if compare.op is Op.IS else {compare.op.value: number}
    if column and RANGE in value and (ends := bounds(column, value)):
        return dict(
            zip(("min", "max"), ends if column.column.kind is Kind.QUANTITY else value.split(RANGE), strict=False)
        )
    return value.lower() if compare.op is Op.IS else {compare.op.value: value.lower()}


def _select(index: TableIndex, condition: Filter, answer: bool, rows: slice) -> Mask:
    """Among `rows`, those for which the filter gives this answer."""
    match condition:
        case Not(inner):
            return _select(index, inner, not answer, rows)
        case AnyOf(options):
            masks = [_select(index, option, answer, rows) for option in options]
            return np.asarray(np.any(masks, axis=0) if answer else np.all(masks, axis=0))
        case Compare(name):
            if name not in index.columns:  # the search is older than this version of the table
                return np.zeros(len(range(len(index.rows))[rows]), dtype=bool)
            column = index.columns[name]
            verdict = _judge(column, condition)
            return (verdict.yes if answer else verdict.no).take(column.codes[rows])


def _judge(column: ColumnIndex, compare: Compare) -> _Verdict:
    """By code."""
    kind, op, value = column.column.kind, compare.op, compare.value
    text = value if isinstance(value, str) else plain_number(value)
    if kind is Kind.FLAG and op is Op.FILLED:
        return _Verdict(column.numbers == 1, column.numbers == 0)
    if op is Op.FILLED:
        return _verdict(column.filled & (column.numbers != 0) if kind is Kind.QUANTITY else column.filled)
    if op is Op.CONTAINS:
        return _verdict(column.holding(_containing(column, text)))
    if kind is Kind.HOURS and (verdict := _judge_hours(column, op, text)):
        return verdict
    worded = kind in (Kind.TEXT, Kind.LIST, Kind.CONTACT, Kind.HOURS, Kind.SCALE)
    if (not worded or op in _BOUNDS) and (ends := bounds(column, value)):
        yes = _compare(column, op, *ends)
        return _Verdict(yes, ~yes & ~np.isnan(column.numbers))
    if kind is Kind.LIST and len(items := split_items(text)) > 1:
        return _verdict(np.all([_judge(column, Compare(compare.column, op, item)).yes for item in items], axis=0))
    place = column.place(text)
    return _verdict(column.holding(column.spellings.whole.get(spelling_key(text), []) if place is None else [place]))


def _verdict(yes: Mask) -> _Verdict:
    no = ~yes
    no[-1] = False
    return _Verdict(yes, no)


def _containing(column: ColumnIndex, text: str) -> Sequence[int]:
    """Whole words, or if no value has them, letters anywhere in one."""
    found = terms(text)
    if places := column.spellings.holding([stem(term) for term in found]):
        return places
    return [place for place, value in enumerate(column.values) if text.lower() in value.lower()]


def _compare(column: ColumnIndex, op: Op, low: float, high: float) -> Mask:
    """A cell that is a range meets whatever a part of it meets."""
    numbers, uppers = column.numbers, column.uppers
    match op:
        case Op.MIN:
            return uppers >= low
        case Op.MAX:
            return numbers <= high
        case Op.ABOVE:
            return uppers > high
        case Op.BELOW:
            return numbers < low
        case _:
            slack = _slack(column, low) if op is Op.ABOUT else 0
            return (uppers >= low - slack) & (numbers <= high + slack)


def _slack(column: ColumnIndex, number: float) -> float:
    """How far "about" reaches."""
    match column.column.kind:
        case Kind.TIME:
            return 60
        case Kind.DATE:
            return 7
        case Kind.QUANTITY if column.span and np.isfinite(number):
            return min(abs(number) * 0.15, (column.span[1] - column.span[0]) / 4 or np.inf)
        case _:
            return 0


def _judge_hours(column: ColumnIndex, op: Op, value: str) -> _Verdict | None:
    """`value` is a day, a time or a part of the day, or a day and one of those. "Every day" needs all seven."""
    first, _, rest = value.lower().replace("every day", "daily").partition(" ")
    days = read_days(first)
    when = rest if days else value.lower()
    codes, day, start, end = column.periods.T
    if not when:
        fits = np.ones(len(codes), dtype=bool)
    elif when == "all day":
        fits = end - start >= DAY - 1
    elif (minute := read_clock(when)) is not None:
        fits = _open_at(op, minute, start, end)
    elif part := read_day_part(when):
        fits = (start <= part[1].hour * 60 + part[1].minute) & (end > part[0].hour * 60 + part[0].minute)
    else:
        return None
    by_day = np.zeros((len(column.cells) + 1, 8), dtype=bool)  # the last day is "closed"
    by_day[codes[fits], day[fits]] = True
    wanted = by_day[:, days or EVERY_DAY]
    yes = np.asarray(wanted.all(axis=1) if days == EVERY_DAY else wanted.any(axis=1))
    no = np.zeros_like(yes)
    no[codes] = True
    return _Verdict(yes, no & ~yes)


def _open_at(op: Op, minute: int, start: NDArray[np.intp], end: NDArray[np.intp]) -> Mask:
    """The small hours belong to the night before, as well as to their own day."""
    late = minute + DAY if minute < 5 * 60 else minute
    always = end - start >= DAY
    match op:
        case Op.MIN:
            return (end >= late) | always
        case Op.ABOVE:
            return (end > late) | always
        case Op.MAX:
            return start <= minute
        case Op.BELOW:
            return start < minute
        case _:
            return ((start <= minute) & (minute < end)) | ((start <= late) & (late < end))
