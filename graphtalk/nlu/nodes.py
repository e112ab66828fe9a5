"""The KB graph's nodes: one for each table, and one for each column. They are built once for each version of a KB."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind
from graphtalk.nlu.vectors import DIMENSIONS, Floats, Meanings, typical, unit
from graphtalk.text.tokens import words

_CATEGORY_WORDS = 150
_SAMPLE_WORDS = 24
"""Where cells are names, numbers or contacts, a few show what they are like."""
_WORDS_IN_ALL = 6000
"""Of cells, in a KB. Each takes a millisecond or two to encode, so a very wide one gives each column fewer."""
_SAMPLE_ROWS = 200
_CURRENCIES = frozenset("£$€¥₹")


@dataclass(frozen=True, eq=False)
class Node:
    table: str
    column: str | None
    """None for the table's own node."""
    symbols: tuple[str, ...]
    """Its features, from `graph.SYMBOLS`."""
    header: Floats
    """(dim,): what its label means."""
    cells: Floats
    """(dim,): what its cells are like."""
    header_stems: frozenset[str]
    header_words: Floats
    """(word, dim), never empty."""
    cell_words: Floats
    """(word, dim), never empty."""
    unit: str = ""
    bounds: tuple[float, float] | None = None
    """The logarithms of the least and the greatest quantity in it."""

    @cached_property
    def is_table(self) -> bool:
        return "table" in self.symbols


def catalog_nodes(catalog: Catalog, meanings: Meanings) -> list[Node]:
    """Each table's node, and then its columns'."""
    share = _WORDS_IN_ALL // max(sum(len(index.schema.columns) for index in catalog.tables.values()), 1)
    return [node for index in catalog.tables.values() for node in _table_nodes(index, meanings, share)]


def _table_nodes(index: TableIndex, meanings: Meanings, most_words: int) -> list[Node]:
    schema = index.schema
    columns = [_column_node(index, column, meanings, most_words) for column in schema.columns]
    names = _words([schema.label, schema.plural, *schema.labels])
    blank = np.zeros((1, DIMENSIONS), np.float32)
    own = Node(
        schema.name,
        None,
        ("table", "has rows" if schema.key else "service"),
        header=meanings.of([schema.label])[0],
        cells=unit(np.sum([blank[0], *(node.header for node in columns)], axis=0)),
        header_stems=frozenset(map(stem, names)),
        header_words=meanings.of_words(names) if names else blank,
        cell_words=blank,
    )
    return [own, *columns]


def stem(word: str) -> str:
    """Enough of a word for "rated" to meet "rating", and "cities" "city"."""
    for ending in ("ies", "ing", "ed", "es", "er", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word.removesuffix(ending)
    return word


def magnitude(number: float) -> float:
    return math.log1p(abs(number))


def _column_node(index: TableIndex, column: Column, meanings: Meanings, most_words: int) -> Node:
    values = index.values(column.name)
    is_key = column.name == index.schema.key
    is_category = column.kind in (Kind.TEXT, Kind.LIST, Kind.SCALE) and not is_key
    most = min(_CATEGORY_WORDS if is_category else _SAMPLE_WORDS, most_words)
    in_cells = list(dict.fromkeys(map(typical, _words([value[:80] for value in values[:most]]))))[:most]
    in_header = _words([column.label, column.name.replace("_", " "), *column.labels])
    blank = np.zeros((1, DIMENSIONS), np.float32)
    cell_words = meanings.of(in_cells) if in_cells else blank
    symbols = [f"kind {column.kind}", "key" if is_key else "repeats" if len(values) < len(index.rows) else "distinct"]
    if column.unit:
        symbols.append("money" if column.unit in _CURRENCIES else "unit")
    return Node(
        index.schema.name,
        column.name,
        tuple(symbols),
        header=meanings.of([column.label])[0],
        cells=unit(cell_words[:_SAMPLE_WORDS].mean(axis=0)),
        header_stems=frozenset(stem(word) for word in in_header if word.isalnum()),
        header_words=meanings.of_words(in_header) if in_header else blank,
        cell_words=cell_words,
        unit=stem(column.unit.lower()),
        bounds=_bounds(index, column) if column.kind is Kind.QUANTITY else None,
    )


def _words(texts: Sequence[str]) -> list[str]:
    found = (word for text in texts for word in words(text) if word[0].isalnum() or word in _CURRENCIES or word == "%")
    return list(dict.fromkeys(found))


def _bounds(index: TableIndex, column: Column) -> tuple[float, float] | None:
    rows = range(0, len(index.rows), len(index.rows) // _SAMPLE_ROWS + 1)
    sizes = [magnitude(number) for row in rows if (number := index.number(row, column.name)) is not None]
    return (min(sizes), max(sizes)) if sizes else None
