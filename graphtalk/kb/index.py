"""A table with its cells parsed, held as arrays so that a search never loops over rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from graphtalk.kb.cell_values import is_nothing, read_clock, read_day, read_flag, shows_day_first, split_items
from graphtalk.kb.config import Config
from graphtalk.kb.hours import DAY, is_open, read_hours
from graphtalk.kb.quantities import convert, read_elapsed, read_quantity, upper_end
from graphtalk.kb.schema import Column, Kind, TableSchema
from graphtalk.kb.spellings import Spellings
from graphtalk.kb.tables import Row
from graphtalk.text.tokens import fold

_DAWN = 5 * 60
_ALREADY = frozenset(("now", "immediately", "immediate", "available now", "asap"))


class ColumnIndex:
    """Each distinct cell is parsed once. A cell's code is its place in `cells`, and an empty one's is -1."""

    def __init__(self, column: Column, rows: Sequence[Row], counts: Mapping[str, int], config: Config) -> None:
        self.column = column
        self.cells = sorted(counts, key=counts.__getitem__, reverse=True)
        self._rows, self._counts = rows, counts
        self._rankings: dict[bool, NDArray[np.intp]] = {}
        self._day_first, self._aliases = config.day_first, config.aliases

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        """By row."""
        code, name = {cell: code for code, cell in enumerate(self.cells)}, self.column.name
        return np.array([code.get(row.get(name, ""), -1) for row in self._rows], dtype=np.intp)

    @cached_property
    def holders(self) -> dict[str, list[int]]:
        """By value, commonest first, the codes of the cells that hold it. Letter case makes no difference."""
        spellings: dict[str, str] = {}
        holders: dict[str, list[int]] = {}
        for code, cell in enumerate(self.cells):
            for value in split_items(cell) if self.column.kind is Kind.LIST else (cell,):
                holders.setdefault(spellings.setdefault(value.lower(), value), []).append(code)
        if self.column.kind is not Kind.LIST:
            return holders
        totals = Counter({item: sum(self._counts[self.cells[c]] for c in codes) for item, codes in holders.items()})
        return {item: holders[item] for item, _ in totals.most_common()}

    @cached_property
    def values(self) -> Sequence[str]:
        return list(self.holders)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.values, self._aliases)

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """By code, NaN where there is none: a quantity, a level's height, minutes, a date's ordinal, or 1 for yes."""
        return np.array([*map(self.parse, self.cells), None], dtype=np.float64)

    @cached_property
    def uppers(self) -> NDArray[np.float64]:
        """As `numbers`, with the upper end of a range such as "5-8". Among ranges, "12+" has no end."""
        if self.column.kind is not Kind.QUANTITY:
            return self.numbers
        ranged = (code for code, cell in enumerate(self.cells) if "-" in cell or "–" in cell or "to" in cell)
        ends = {code: self.parse(end) for code in ranged if (end := upper_end(self.cells[code]))}
        uppers = self.numbers.copy()
        if ends:
            ends |= {code: np.inf for code, cell in enumerate(self.cells) if "+" in cell[1:]}
            uppers[list(ends)] = np.array(list(ends.values()), dtype=np.float64)
        return np.where(uppers > self.numbers, uppers, self.numbers)

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The lowest and the highest of `numbers`."""
        finite = self.numbers[np.isfinite(self.numbers)]
        return (float(finite.min()), float(finite.max())) if len(finite) else None

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """By code, whether the cell holds more than a word for nothing."""
        return np.array([*(not is_nothing(cell) for cell in self.cells), False])

    @cached_property
    def periods(self) -> NDArray[np.intp]:
        """(period, 4): a cell's code, a day, a start and an end. A cell that says "closed" has one on day -1."""
        found = [
            (code, *period)
            for code, cell in enumerate(self.cells)
            if (hours := () if is_nothing(cell) else read_hours(cell)) is not None
            for period in hours or [(-1, 0, 0)]
        ]
        return np.array(found, dtype=np.intp).reshape(-1, 4)

    def holding(self, values: Sequence[int]) -> NDArray[np.bool_]:
        """By code, whether the cell holds any of these places in `values`."""
        places, codes = self._pairs
        wanted, found = np.zeros(len(self.values), dtype=bool), np.zeros(len(self.cells) + 1, dtype=bool)
        wanted[np.asarray(values, dtype=np.intp)] = True
        found[codes[wanted[places]]] = True
        return found

    def place(self, value: str) -> int | None:
        """Where a value is in `values`, whatever its case."""
        return self._places.get(value.lower())

    def cell_spelt(self, text: str) -> str | None:
        """The cell of a list that has just these several items, in this order."""
        items = split_items(text.lower())
        if len(items) < 2 or (place := self.place(items[0])) is None:
            return None
        cells = (self.cells[code] for code in self.holders[self.values[place]])
        return next((cell for cell in cells if split_items(cell.lower()) == items), None)

    def prepare(self) -> None:
        """Builds what is otherwise built when a search first needs it."""
        _ = self.codes, self.filled, self._places, self._pairs, self.spellings.vocabulary
        if self.column.kind is Kind.HOURS:
            _ = self.periods
        elif self.column.kind in (Kind.QUANTITY, Kind.SCALE, Kind.TIME, Kind.DATE):
            _ = self.uppers, self.span, self.ranking(True), self.ranking(False)

    def ranking(self, descending: bool) -> NDArray[np.intp]:
        """Every row, in the order of this column, with ties in the table's order and empty cells last."""
        if descending not in self._rankings:
            keys = self.numbers
            if np.isnan(keys).sum() * 2 > len(keys) and self.column.kind in (Kind.TEXT, Kind.LIST, Kind.CONTACT):
                alphabetical = sorted(range(len(self.cells)), key=lambda code: fold(self.cells[code]))
                keys = np.append(np.argsort(alphabetical), np.nan)
            self._rankings[descending] = np.argsort((-keys if descending else keys)[self.codes], kind="stable")
        return self._rankings[descending]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {value.lower(): place for place, value in enumerate(self.values)}

    @cached_property
    def _pairs(self) -> NDArray[np.intp]:
        pairs = [(place, code) for place, codes in enumerate(self.holders.values()) for code in codes]
        return np.array(pairs, dtype=np.intp).reshape(-1, 2).T.copy()

    @cached_property
    def _runs_late(self) -> bool:
        """Whether the small hours end the day, as they do among closing times."""
        times = [minutes for minutes in map(read_clock, self.cells) if minutes is not None and minutes >= _DAWN]
        return bool(times) and min(times) >= DAY // 2

    @cached_property
    def day_first(self) -> bool:
        """The order that the cells show, else the configured one, else the day first."""
        shown = Counter(order for order in map(shows_day_first, self.cells) if order is not None)
        return shown.most_common(1)[0][0] if shown else self._day_first is not False

    def parse(self, cell: str) -> float | None:
        match self.column.kind:
            case Kind.QUANTITY | Kind.TEXT:
                quantity = read_quantity(cell)
                if not quantity:
                    return read_elapsed(cell, self.column.unit)
                return convert(quantity, self.column.unit) if self.column.unit else quantity.value
            case Kind.SCALE:
                levels = [level.lower() for level in self.column.levels]
                return levels.index(cell.lower()) if cell.lower() in levels else None
            case Kind.TIME:
                minutes = read_clock(cell)
                return minutes + DAY if minutes is not None and minutes < _DAWN and self._runs_late else minutes
            case Kind.DATE:
                day = read_day(cell, self.day_first)
                return day.toordinal() if day else 1 if cell.lower() in _ALREADY else None
            case Kind.FLAG:
                return read_flag(cell)
            case _:
                return None


class TableIndex:
    def __init__(
        self,
        schema: TableSchema,
        rows: Sequence[Row],
        counts: Mapping[str, Mapping[str, int]] | None = None,
        config: Config | None = None,
    ) -> None:
        """`counts` is what `count_cells` gives, where the caller already has it."""
        self.schema = schema
        self.rows = rows
        counts = counts or {column.name: count_cells(rows, column.name) for column in schema.columns}
        self.columns = {
            column.name: ColumnIndex(column, rows, counts[column.name], config or Config()) for column in schema.columns
        }

    def prepare(self) -> None:
        """On a large table this takes seconds, which no turn should spend."""
        _ = self._by_key
        for column in self.columns.values():
            column.prepare()

    def name(self, row: int) -> str:
        """The row's key, or where that is empty, its first cell."""
        cells = self.rows[row]
        return cells.get(self.schema.key or "") or next(iter(cells.values()), self.schema.label)

    def locate(self, cells: Row) -> int | None:
        """Where a stored copy of a row is now: the row with its key that is most like it."""
        key = self.schema.key or ""
        namesakes = self._by_key.get(cells.get(key, ""), [])
        if len(namesakes) == 1 and key in cells:
            return namesakes[0]
        if not namesakes:
            return None
        rows = np.array(namesakes)
        agreement = np.zeros(len(rows), dtype=np.intp)
        for name, column in self.columns.items():
            agreement += column.codes[rows] == self._codes[name].get(cells.get(name, ""), -2 if name in cells else -1)
        best = int(agreement.argmax())
        return namesakes[best] if key in cells or agreement[best] == len(self.columns) else None

    def rows_with(self, column: str, values: Sequence[int]) -> list[int]:
        """The rows that hold any of these places in the column's values."""
        index = self.columns[column]
        return list(np.flatnonzero(index.holding(values)[index.codes]).tolist())

    def values(self, column: str) -> Sequence[str]:
        """The distinct cells, or a list's items, commonest first."""
        return self.columns[column].values

    def number(self, row: int, column: str) -> float | None:
        """What the cell is ordered by."""
        index = self.columns[column]
        number = float(index.numbers[index.codes[row]])
        return None if np.isnan(number) else number

    def flag(self, row: int, column: str) -> bool | None:
        return read_flag(self.rows[row].get(column, ""))

    def is_open(self, row: int, column: str, when: datetime) -> bool | None:
        hours = read_hours(self.rows[row].get(column, ""))
        return None if hours is None else is_open(hours, when.weekday(), when.hour * 60 + when.minute)

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, row in enumerate(self.rows):
            found.setdefault(row.get(self.schema.key or "", ""), []).append(number)
        return found

    @cached_property
    def _codes(self) -> dict[str, dict[str, int]]:
        return {name: {cell: code for code, cell in enumerate(index.cells)} for name, index in self.columns.items()}


def count_cells(rows: Sequence[Row], column: str) -> Counter[str]:
    return Counter([cell for row in rows if (cell := row.get(column))])
