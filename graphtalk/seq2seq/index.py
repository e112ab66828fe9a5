"""One table, indexed so that a lookup costs about the same on a hundred rows or a hundred thousand."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from graphtalk.kb import Row
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.values import canonical, magnitude

Positions = NDArray[np.int32]
Condition = tuple[str, str, str]
"""A column, `is`, `min` or `max`, and a value."""


class _ColumnIndex:
    def __init__(self, column: Column, rows: Sequence[Row]) -> None:
        cells = [row.get(column.name, "") for row in rows]
        self.column = column
        self.code_of: dict[str, int] = {}
        self.spellings = [""]  # by code; 0 is an empty cell
        by_cell = {"": 0}
        for cell in dict.fromkeys(filter(None, cells)):
            key = canonical(column, cell)
            by_cell[cell] = 0 if key is None else self.code_of.setdefault(key, len(self.spellings))
            if by_cell[cell] == len(self.spellings):
                self.spellings.append(cell)
        self.codes = np.array([by_cell[cell] for cell in cells], np.int32)
        ordered = column.kind in ("number", "time")
        self.magnitudes = np.array([np.nan, *map(magnitude, self.code_of)])[self.codes] if ordered else None

    def post(self, order: Positions) -> None:
        """Group the rows by value, each group in `order`."""
        self._grouped = order[np.argsort(self.codes[order], kind="stable")]
        self._starts = np.searchsorted(self.codes[self._grouped], np.arange(len(self.spellings) + 1))

    def code(self, value: str) -> int:
        return self.code_of.get(canonical(self.column, value) or "", -1)

    def rows_with(self, code: int) -> Positions:
        return self._grouped[self._starts[code] : self._starts[code + 1]] if code > 0 else self._grouped[:0]


class TableIndex:
    """`rows` are keyed by the schema's column names; `originals` are the same rows as their owner wrote them."""

    def __init__(self, schema: TableSchema, source: str, headers: Mapping[str, str], originals: Sequence[Row]) -> None:
        self.schema = schema
        self.source = source
        self.headers = dict(headers)
        self.originals = originals
        same = list(headers) == list(headers.values()) and all(row.keys() <= headers.keys() for row in originals)
        self.rows = originals if same else [self.cells(row) for row in originals]
        self._columns = {
            column.name: _ColumnIndex(column, self.rows)
            for column in schema.columns
            if column.name in headers and (column.searched or column.name == schema.key)
        }
        self._order = self._default_order()
        for index in self._columns.values():
            index.post(self._order)
        self.find = lru_cache(maxsize=256)(self._find)

    def cells(self, original: Row) -> Row:
        return {name: original[header] for name, header in self.headers.items() if header in original}

    def _find(self, conditions: tuple[Condition, ...]) -> Positions:
        """The rows that meet every condition, best first: nearest to a limit that was given, or else by rank."""
        if any(name not in self._columns for name, _, _ in conditions):
            return self._order[:0]
        equal = [(self._columns[name], self._columns[name].code(value)) for name, op, value in conditions if op == "is"]
        equal.sort(key=lambda pair: len(pair[0].rows_with(pair[1])))
        found = equal[0][0].rows_with(equal[0][1]) if equal else self._order
        for index, code in equal[1:]:
            found = found[index.codes[found] == code]
        for name, op, value in sorted(conditions, key=lambda condition: condition[1]):
            magnitudes = self._columns[name].magnitudes
            if op != "is" and magnitudes is not None:
                distance = (magnitudes[found] - magnitude(value)) * (1 if op == "min" else -1)
                within = distance >= 0
                found = found[within]
                if self._columns[name].column.kind == "time":
                    found = found[np.argsort(distance[within], kind="stable")]
        return found

    def values(self, column: str, positions: Positions) -> list[str]:
        """The distinct values that those rows have in a searched column."""
        if column not in self._columns:
            return []
        index = self._columns[column]
        return [index.spellings[code] for code in np.flatnonzero(np.bincount(index.codes[positions])) if code]

    def spelling(self, column: str, value: str) -> str:
        """`value` as the table writes it, if the table has it."""
        code = self._columns[column].code(value) if column in self._columns else -1
        return self._columns[column].spellings[code] if code > 0 else value

    def locate(self, cells: Row) -> int | None:
        """Where a row from another version of the table is now: the one of its name that has changed least."""
        key = self.schema.key or ""
        namesakes = [int(position) for position in self.find(((key, "is", cells.get(key, "")),))]
        if not namesakes:
            return None
        return max(namesakes, key=lambda position: len(self.rows[position].items() & cells.items()))

    def _default_order(self) -> Positions:
        # A row with no name cannot be offered.
        named = np.flatnonzero(self._columns[self.schema.key or ""].codes).astype(np.int32)
        if self.schema.rank_by in self.headers:
            ranks = _ColumnIndex(Column(self.schema.rank_by, "number"), self.rows).magnitudes
            assert ranks is not None
            return named[np.argsort(-ranks[named], kind="stable")]
        for index in self._columns.values():
            if index.column.kind == "time" and index.magnitudes is not None:
                return named[np.argsort(index.magnitudes[named], kind="stable")]
        return named
