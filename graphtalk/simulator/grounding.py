"""Gives goals their values: for each, one row that meets it, and whatever the user left to be chosen."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from graphtalk.errors import InputError
from graphtalk.kb import Row
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.index import Condition, TableIndex
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.values import canonical, magnitude, resolve
from graphtalk.simulator.goals import Goal
from graphtalk.simulator.spec import Spec
from graphtalk.simulator.vocabulary import REFERENCE, placeholder
from graphtalk.text.dates import read_date
from graphtalk.text.english import WEEKDAYS
from graphtalk.text.numbers import read_number
from graphtalk.text.times import read_time
from graphtalk.text.tokens import squash

T = TypeVar("T")

ROWS_TRIED = 200
JOURNEY = 30
"""The minutes that a service takes between two places."""
MOST = 365
"""People or nights."""
_EXAMPLES = {
    "number": f"a whole number from 1 to {MOST}",
    "time": 'a time such as "19:30"',
    "date": 'a day such as "Friday"',
}
_LATEST = re.compile(r"arriv|\bend|until|clos|latest")
_REFERENCE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


@dataclass(frozen=True)
class GroundedGoal:
    """One goal of a dialogue, with every value settled."""

    goal: Goal
    table: TableSchema
    facts: Row
    """What the assistant knows: the row's cells, and a booking's reference."""
    index: TableIndex | None
    conditions: Mapping[str, Condition]
    """By column, what the goal asks of a row."""
    referenced: bool = True
    """The model gives a booking's reference."""
    stops: Mapping[str, str] = field(default_factory=dict)
    """By a service's slot, the goal whose row was chosen for it."""
    day: str | None = None
    """When a service is wanted. The model has no slot for it, so it is said with the time."""

    def day_with(self, slot: str) -> str | None:
        """The day, if it is said with this slot."""
        times = (each.name for each in self.table.details if each.kind == "time" and each.name in self.goal.inform)
        return self.day if self.day and slot == next(times, None) else None

    @cached_property
    def namesake(self) -> str | None:
        """The column in which the table's own name is one value among others, as "hotel" is a type."""
        kinds = [column.name for column in self.table.columns if column.searched and column.kind == "text"]
        return next(
            (kind for kind in kinds if self.index and len(self.index.find(((kind, "is", self.table.name),)))), None
        )

    def is_booked(self, slot: str, wish: str, booked: str | int | None) -> bool:
        """Whether a booking's detail is what the user asked for."""
        column = self.table.slot(slot)
        if column is None or booked is None:
            return False
        if column.kind == "date":  # "Friday" depends on the assistant's clock
            day = date.fromisoformat(str(booked))
            return wish.lower() not in WEEKDAYS or WEEKDAYS[day.weekday()] == wish.lower()
        return _read_detail(column, wish) == _read_detail(column, str(booked))

    @property
    def answers(self) -> tuple[str, ...]:
        """The slots that the assistant owes. A service tells all that it knows, asked or not."""
        if self.table.key is None:
            return tuple(column.name for column in self.table.columns)
        return self.goal.request + (REFERENCE,) * self.goal.book


def ground(
    goals: Sequence[Goal], catalog: Catalog, spec: Spec, generator: np.random.Generator
) -> dict[str, GroundedGoal]:
    """By domain, in the goals' order. Raises InputError where the KB cannot meet a goal."""
    tables = {table.name: table for table in spec.schema.tables}
    grounder = _Grounder(catalog, spec, generator)
    # A service comes last, since it may run between the places of the other goals.
    for goal in sorted(goals, key=lambda goal: tables[goal.domain].key is None):
        table = tables[goal.domain]
        _check_details(goal, table)
        grounder.grounded[goal.domain] = (grounder.in_table if table.key else grounder.as_service)(goal, table)
    return {goal.domain: grounder.grounded[goal.domain] for goal in goals}


def is_place(table: TableSchema) -> bool:
    """Whether its rows can be gone to, and are known by name. What keeps to a timetable is no place."""
    return table.key is not None and all(column.kind != "time" for column in table.columns)


class _Grounder:
    def __init__(self, catalog: Catalog, spec: Spec, generator: np.random.Generator) -> None:
        self.grounded: dict[str, GroundedGoal] = {}
        self._catalog, self._spec, self._generator = catalog, spec, generator

    def in_table(self, goal: Goal, table: TableSchema) -> GroundedGoal:
        index = self._catalog.tables.get(table.name)
        if index is None:
            known = ", ".join(self._catalog.tables)
            raise InputError(
                f"The knowledge base has no {table.name} table (it has {known}). Add one, or drop the goal."
            )
        by_name = table.key in goal.inform
        inform = _with_needed(goal.inform, (() if by_name else table.columns) + (table.details if goal.book else ()))
        columns = [column for column in table.columns if column.name in inform]
        conditions = {c.name: self._condition(table, c, value) for c in columns if (value := inform[c.name])}
        row = self._row(index, conditions, [*(column.name for column in columns), *goal.request])
        for column in columns:
            value = inform[column.name] or _wish(column, row[column.name])
            conditions.setdefault(column.name, self._condition(table, column, value))
            inform[column.name] = conditions[column.name][2] if column.kind == "flag" else value
        inform |= {d.name: inform[d.name] or self._sample(table, d) for d in table.details if d.name in inform}
        facts = row | ({REFERENCE: self._reference()} if goal.book else {})
        return GroundedGoal(
            Goal(goal.domain, inform, goal.request, goal.book),
            table,
            facts,
            index,
            conditions,
            placeholder(table.name, REFERENCE) in self._spec.tokens,
        )

    def as_service(self, goal: Goal, table: TableSchema) -> GroundedGoal:
        inform = _with_needed(goal.inform, table.details)
        for detail in table.details:
            if detail.name in inform and not inform[detail.name]:
                taken = list(inform.values())
                inform[detail.name] = (
                    self._place(table, detail, taken) if detail.kind == "place" else self._sample(table, detail)
                )
        rows = {other.facts.get(other.table.key or ""): name for name, other in self.grounded.items()}
        chosen = [slot for slot in table.details if slot.name in inform and not goal.inform.get(slot.name)]
        places = [slot.name for slot in chosen if slot.kind == "place"]
        # It ends at the place where the user has a booking, and in time for that.
        booked = {row: time for row, name in rows.items() if (time := _booked_time(self.grounded[name]))}
        inform |= dict(zip(places, sorted((inform[slot] for slot in places), key=booked.__contains__), strict=True))
        times = [slot for slot in table.details if slot.kind == "time" and slot.name in inform]
        if all(slot in chosen for slot in times) and times:
            due = booked.get(inform[places[-1]]) if places else None
            due = due or (magnitude(inform[times[-1].name] or "0") if len(times) > 1 else None)
            inform |= {slot.name: _clock(due - JOURNEY * (not _is_latest(slot))) for slot in times if due}
        stops = {slot: rows[inform[slot]] for slot in places if inform[slot] in rows}
        facts = {
            column.name: self._lookalike(column) or self._sample(table, column, "unknown") for column in table.columns
        }
        return GroundedGoal(
            Goal(goal.domain, inform, goal.request, goal.book),
            table,
            facts | {REFERENCE: self._reference()},
            None,
            {},
            stops=stops,
        )

    def _condition(self, table: TableSchema, column: Column, value: str) -> Condition:
        """The linker reads the value, so "center" and "5 pm" find what the assistant would find."""
        index = self._catalog.tables[table.name]
        if column.kind == "flag":
            return column.name, "is", canonical(column, value) or value
        if column.kind != "time" and len(index.find(((column.name, "is", value),))):
            return column.name, "is", value
        units = self._catalog.linker.link(value)
        read = resolve(column, table.link_type(column), units[0].links, date.today()) if len(units) == 1 else None
        if column.kind == "time" and read:
            return column.name, "max" if _is_latest(column) else "min", read
        return column.name, "is", read or value

    def _row(self, index: TableIndex, conditions: Mapping[str, Condition], wanted: Sequence[str]) -> Row:
        name = index.schema.name
        positions = index.find(tuple(conditions.values()))
        if not len(positions):
            wishes = ", ".join(f"{column} {value!r}" for column, _, value in conditions.values())
            raise InputError(f"No {name} in the knowledge base has {wishes or 'a name'}. Change a value, or give null.")
        if any(operator != "is" for _, operator, _ in conditions.values()):
            positions = positions[: 1 + len(positions) // 20]  # those nearest to the time that was asked for
        for position in self._generator.choice(positions, min(len(positions), ROWS_TRIED), replace=False):
            row = {
                slot: cell for slot, cell in index.rows[position].items() if _is_known(index.schema.slot(slot), cell)
            }
            if row.keys() >= set(wanted):
                return row
        missing = next(slot for slot in wanted if slot not in row)
        raise InputError(f'No {name} that meets the goal has a "{missing}". Fill that column in, or drop the slot.')

    def _sample(self, table: TableSchema, slot: Column, default: str = "") -> str:
        samples = self._spec.samples.get(placeholder(table.name, slot.name), [])
        samples = [value for value in samples if slot.kind != "time" or value >= f"{slot.earliest_hour:02}"] or samples
        if not (samples or default):
            raise InputError(f'The model knows no values for the {slot.name} of a {table.name}. Give one in "inform".')
        value = self._pick(samples or [default])
        return value.capitalize() if slot.kind in ("date", "weekday") else value

    def _place(self, table: TableSchema, slot: Column, taken: Sequence[str | None]) -> str:
        """A row of another goal, or else any row."""
        names = [other.facts[other.table.key or ""] for other in self.grounded.values() if is_place(other.table)]
        indexes = [index for index in self._catalog.tables.values() if is_place(index.schema) and index.rows]
        for index in [self._pick(indexes) for _ in range(8)] if indexes else ():
            names.append(self._pick(index.rows).get(index.schema.key or "", ""))
        return next((name for name in names if name and name not in taken), None) or self._sample(table, slot)

    def _lookalike(self, column: Column) -> str | None:
        """A number like those that other tables have in a column of this name, such as a local phone number."""
        for index in self._catalog.tables.values():
            cell = self._pick(index.rows).get(column.name, "") if index.rows else ""
            if len(cell) > 6 and cell[-3:].isdigit():
                return f"{cell[:-3]}{self._generator.integers(1000):03}"
        return None

    def _reference(self) -> str:
        return "".join(self._pick(_REFERENCE_LETTERS) for _ in range(8))

    def _pick(self, options: Sequence[T]) -> T:
        return options[int(self._generator.integers(len(options)))]


def _read_detail(slot: Column, value: str) -> object:
    """What the value means, or None if it cannot be one of this slot."""
    if slot.kind == "number":
        number = read_number(value)
        return number if number is not None and number.is_integer() and 0 < number <= MOST else None
    if slot.kind == "time":
        return (clock := read_time(value, slot.earliest_hour)) and clock.time
    if slot.kind in ("date", "weekday"):
        return (day := read_date(value, date.today(), day_first=True)) and day.date
    return squash(value) or None


def same_value(slot: Column, first: str, second: str) -> bool:
    return (_read_detail(slot, first) or first) == (_read_detail(slot, second) or second)


def _check_details(goal: Goal, table: TableSchema) -> None:
    given = [(slot, value) for slot in table.details if (value := goal.inform.get(slot.name))]
    for slot, value in given:
        if _read_detail(slot, value) is None:
            example = _EXAMPLES.get(slot.kind, "some words")
            raise InputError(f"The {table.name}'s {slot.name} cannot be {value!r}. Give {example}, or null.")
    for (first, one), (second, other) in pairwise(given):
        if first.kind == second.kind == "place" and same_value(first, one, other):
            raise InputError(f"The {table.name}'s {first.name} and {second.name} are both {one!r}. Change one.")
        if first.kind == second.kind == "time" and str(_read_detail(first, one)) >= str(_read_detail(second, other)):
            raise InputError(
                f"The {table.name}'s {first.name} ({one}) is not before its {second.name} ({other}). Change one."
            )


def _with_needed(inform: Mapping[str, str | None], slots: Sequence[Column]) -> dict[str, str | None]:
    """Add what the assistant cannot do without: one slot of each group of alternatives."""
    complete = dict(inform)
    for slot in slots:
        if slot.needed and not any(other.needed == slot.needed and other.name in complete for other in slots):
            complete[slot.name] = None
    return complete


def _is_latest(column: Column) -> bool:
    return bool(_LATEST.search(" ".join((column.name, *column.labels)).lower()))


def _is_known(column: Column | None, cell: str) -> bool:
    return column is not None and canonical(column, cell) is not None


def _wish(column: Column, cell: str) -> str:
    """What a user would ask for to get this cell. Nobody asks for a train after 07:46."""
    if column.kind != "time":
        return cell
    quarters = magnitude(canonical(column, cell) or "0") / 15
    return _clock(15 * int(np.ceil(quarters) if _is_latest(column) else quarters))


def _booked_time(grounded: GroundedGoal) -> float | None:
    """In minutes of the day."""
    for slot in grounded.table.details:
        if slot.kind == "time" and (time := _read_detail(slot, grounded.goal.inform.get(slot.name) or "")):
            return magnitude(f"{time:%H:%M}")
    return None


def _clock(minutes: float) -> str:
    return "{:02}:{:02}".format(*divmod(max(int(minutes), 0), 60))
