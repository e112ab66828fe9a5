"""Finds a table's prices and durations in text, which the linker knows only as the table spells them."""

from collections.abc import Sequence

from graphtalk.kb.quantities import CURRENCIES, find_unit, read_quantity
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.values import Links, number

MONEY = frozenset({"pounds", "pound", "gbp", "dollars", "usd", "euros"})
"""Words that spelling correction has to leave alone."""


class Quantities:
    def __init__(self, catalog: Catalog) -> None:
        self._amounts: dict[tuple[str, str], tuple[str, set[float]]] = {}
        """By table and unit, the column and its amounts."""
        self._free: dict[str, str] = {}
        for name, index in catalog.tables.items():
            for column in index.schema.columns:
                if column.kind != "text" or column.searched or column.name == index.schema.key:
                    continue
                for cell in {row.get(column.name, "") for row in index.rows}:
                    if cell.lower() == "free":
                        self._free[name] = column.name
                    elif (quantity := read_quantity(cell)) and (unit := _unit("", quantity.unit)):
                        self._amounts.setdefault((name, unit), (column.name, set()))[1].add(quantity.value)

    def find(self, table: str, words: Sequence[str], at: int, links: Links) -> tuple[int, str | None] | None:
        """How many words a quantity at `at` takes, and its column: None for a sum that is no cell, such as a total."""
        before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
        if words[at] == "free":
            return (1, self._free[table]) if table in self._free and before != "feel" else None
        digits, _, joined = words[at].partition(" ")
        amount = number(digits)
        if amount is None or "time" in links:
            return None
        unit = _unit(before, joined or after)
        known = unit == "money" or (table, unit) in self._amounts
        if not known and "." not in digits:
            return None
        column, amounts = self._amounts.get((table, unit if known else "money"), (None, set()))
        length = 1 + (known and not joined and _unit("", after) == unit)
        if amount in amounts and not (unit == "money" and "total" in words[:at]):
            return length, column
        return (length, None) if unit == "money" or not known else None


def _unit(before: str, after: str) -> str:
    """Of a number between these two words. Every currency is "money"."""
    symbol = known.symbol if (known := find_unit(after)) else after.removesuffix("s")
    return "money" if before in CURRENCIES or symbol in CURRENCIES else symbol
