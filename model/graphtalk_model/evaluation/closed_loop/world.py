"""The truth that goals are drawn from and answers are checked against: a KB's rows, by schema column."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache

from graphtalk.kb import Row
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk_model.evaluation.closed_loop.wording import canonical, direction, names_of

NOW = datetime(2027, 1, 5, 8, 0, tzinfo=UTC)
"""The assistant's clock. It is fixed so that a seed gives one result, and early so that no time of today has passed."""

Constraints = Mapping[str, str]
"""By column, a value. For a time it is a bound: no later for an arrival, otherwise no earlier."""


def satisfies(column: Column, cell: str | None, wanted: str) -> bool:
    """Both values are canonical."""
    if cell is None or column.kind != "time":
        return cell == wanted
    return cell <= wanted if direction(column) == "to" else cell >= wanted


def is_on_side(cell: str | None, time: str, side: str) -> bool:
    """Whether a cell is `time` or "later" or "earlier", or is strictly "after" or "before" it."""
    if cell is None or cell == time:
        return cell is not None and side in ("later", "earlier")
    return (cell > time) == (side in ("later", "after"))


class Facts:
    """One table. A service such as a taxi has no rows."""

    def __init__(self, schema: TableSchema, rows: Sequence[Row]) -> None:
        self.schema = schema
        self.rows = rows
        self.slots = {column.name: column for column in schema.details + schema.columns}
        once = cache(canonical)
        self.cells = [{name: once(cell) for name, cell in row.items()} for row in rows]
        self._index: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for position, row in enumerate(self.cells):
            for name, cell in row.items():
                self._index[name][cell].add(position)
        self.columns = [column for column in schema.columns if column.name in self._index]
        self.searched = [column for column in self.columns if column.searched and column.name != schema.key]

    @property
    def name(self) -> str:
        return self.schema.name

    @property
    def is_timetable(self) -> bool:
        """Its rows are journeys, which people know by their times and not by their names."""
        return any(direction(column) for column in self.searched)

    def matching(self, constraints: Constraints) -> frozenset[int]:
        wanted = {name: canonical(value) for name, value in constraints.items()}
        bounds = {name: wanted.pop(name) for name in constraints if self.slots[name].kind == "time"}
        sets = sorted((self._index[name].get(value, set()) for name, value in wanted.items()), key=len)
        rows = sets[0].intersection(*sets[1:]) if sets else range(len(self.rows))
        return frozenset(
            row
            for row in rows
            if all(satisfies(self.slots[name], self.cells[row].get(name), bound) for name, bound in bounds.items())
        )

    def values(self, column: str) -> list[str]:
        """A column's distinct values, spelt as in the table."""
        return [self.rows[min(rows)][column] for rows in self._index[column].values()]

    def has(self, column: Column, value: str) -> bool:
        return canonical(value) in self._index[column.name]

    def is_own_name(self, value: str) -> bool:
        """Whether a value is just what the table is called, as the type "hotel" is in a table of hotels."""
        return canonical(value) in names_of(self.schema)


class World:
    def __init__(self, schema: Schema, rows: Mapping[str, Sequence[Row]]) -> None:
        """`rows` is by schema table, and each row by schema column."""
        self.schema = schema
        self.tables = {
            table.name: Facts(table, rows.get(table.name, ()))
            for table in schema.tables
            if table.key is None or rows.get(table.name)
        }
