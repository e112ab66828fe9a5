"""How much a reply may say, and which cells are worth saying."""

import re
from collections.abc import Sequence

from msgspec import Struct

from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind, TableSchema
from graphtalk.query.filters import AnyOf, Compare, Filter, Op, Order, column_of

MOST_ROWS = 5
MOST_WORDS = 85
"""A reply may have 100. The rest are a margin, since words are estimated before the sentences are made."""
WORDS_OF_A_SEARCH, WORDS_OF_A_CONDITION, WORDS_OF_A_REMINDER = 8, 5, 30
WORDS_OF_A_CLAUSE = 2
LONG_CELL = 12
CODE = re.compile(r"[A-Z]{1,4}[-/]?\d{2,}[A-Z]?")
CURRENCIES = frozenset("£$€¥₹₩₽₺₪฿")


class Room(Struct, frozen=True):
    rows: int = MOST_ROWS
    words: int = MOST_WORDS

    @classmethod
    def shared_by(cls, commands: int, reminder: bool) -> "Room":
        """`reminder`: the reply will end by coming back to a booking."""
        commands = max(commands, 1)
        return cls(max(MOST_ROWS // commands, 1), (MOST_WORDS - WORDS_OF_A_REMINDER * reminder) // commands)

    def after_search(self, filters: Sequence[Filter]) -> "Room":
        """What is left once the reply has said what it searched for."""
        return Room(self.rows, self.words - WORDS_OF_A_SEARCH - WORDS_OF_A_CONDITION * len(filters))

    def fit_rows(self, index: TableIndex, rows: Sequence[int], columns: Sequence[str]) -> tuple[int, ...]:
        """The first of `rows` that can be named with these cells, and at least one."""
        fitted: list[int] = []
        spent = 0
        for row in rows[: self.rows]:
            spent += len(index.name(row).split()) + 2 + sum(_cost(index, row, column) for column in columns)
            if fitted and spent > self.words:
                break
            fitted.append(row)
        return tuple(fitted)

    def fit_columns(self, index: TableIndex, rows: Sequence[int], columns: Sequence[str]) -> tuple[str, ...]:
        """Those of `columns` that can be told of all these rows, and at least one."""
        fitted: list[str] = []
        spent = sum(len(index.name(row).split()) + 2 for row in rows)
        for column in columns:
            cost = sum(_cost(index, row, column) for row in rows) + WORDS_OF_A_CLAUSE
            if not fitted or spent + cost <= self.words:
                fitted.append(column)
                spent += cost
        return tuple(fitted)


def _cost(index: TableIndex, row: int, name: str) -> int:
    column = index.schema.column(name)
    return (
        len(index.rows[row].get(name, "is not listed").split())
        + len(column.label.split() if column else ())
        + bool(column and column.unit)
    )


def is_price(column: Column) -> bool:
    return column.kind is Kind.QUANTITY and not CURRENCIES.isdisjoint(column.unit)


def timetable_columns(schema: TableSchema) -> tuple[str, ...]:
    """A timetable's times. It is a table with times in which some columns are needed before a row is offered."""
    if not any(column.needed for column in schema.columns):
        return ()
    return tuple(column.name for column in schema.columns if column.kind is Kind.TIME)[:2]


def highlights(index: TableIndex, filters: Sequence[Filter], order: Order | None) -> tuple[str, ...]:
    """The cells to give beside each name: those that the search leaves open, or else the price."""
    schema = index.schema

    def has_times(column: Column) -> bool:
        return column.kind is Kind.HOURS and any(map(str.isdigit, index.values(column.name)[0]))

    open_ended = [order.column] if order else []
    for condition in filters:
        column = schema.column(column_of(condition))
        ranged = isinstance(condition, Compare) and condition.op is not Op.IS
        if column and (ranged or isinstance(condition, AnyOf) or has_times(column)):
            open_ended.append(column.name)
    fixed = {each.column for each in filters if isinstance(each, Compare) and each.op is Op.IS}
    prices = [column.name for column in schema.columns if is_price(column)][:1]
    chosen = dict.fromkeys([*timetable_columns(schema), *open_ended] or [name for name in prices if name not in fixed])
    return tuple(name for name in chosen if name != schema.key)[:3]


def describing(index: TableIndex, row: int) -> list[str]:
    """The row's cells that make a description, the most telling first."""
    cells, schema = index.rows[row], index.schema

    def rank(column: Column) -> int:
        if column.kind in (Kind.CONTACT, Kind.FLAG) or len(cells[column.name].split()) > LONG_CELL:
            return 2
        if column.kind is Kind.TEXT and CODE.fullmatch(cells[column.name]):
            return 2
        return 0 if is_price(column) or column.name == schema.rank_by else 1

    filled = [column for column in schema.columns if column.name in cells and column.name != schema.key]
    return [column.name for column in sorted(filled, key=rank)]


def differing(index: TableIndex, rows: Sequence[int]) -> list[str]:
    """The columns in which the rows differ."""
    columns = dict.fromkeys(column for row in rows for column in describing(index, row))
    return [column for column in columns if len({index.rows[row].get(column) for row in rows}) > 1]
