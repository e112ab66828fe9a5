"""Delexicalises a response: each value becomes the tag that would have put it there."""

import unicodedata
from collections.abc import Sequence

from graphtalk.kb import Row
from graphtalk.seq2seq.linking import Unit
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.symbols import FULL_STOPS, Symbol
from graphtalk.text.english import NEGATIONS
from graphtalk.text.tokens import squash

_JOINERS = frozenset({",", "or", "and"})


def sentences(units: Sequence[Unit]) -> list[list[Unit]]:
    found: list[list[Unit]] = [[]]
    for unit in units:
        found[-1].append(unit)
        if unit.word in FULL_STOPS:
            found.append([])
    return [sentence for sentence in found if sentence]


def tag(text: str, units: Sequence[Unit], table: TableSchema, rows: dict[str, Row]) -> list[Symbol]:
    """Word by word, as it was said, right or wrong. `rows` are by squashed name."""
    symbols: list[Symbol] = []
    for sentence in sentences(units):
        tagged: list[Symbol] = []
        row: Row | None = None
        for unit in sentence:
            column = next((c for c in table.columns if c.kind == "text" and table.link_type(c) in unit.links), None)
            if column is None:
                tagged += [Symbol("text", word) for word in _as_spelt(unit, text)]
                continue
            value = unit.links[table.link_type(column)]
            row = rows.get(squash(value), {}) if column.name == table.key else row
            tagged.append(Symbol("cell" if _is_cell(column, value, row) else "want", column.name, value))
        words = {symbol.name for symbol in tagged if symbol.kind == "text"}
        if words & NEGATIONS:
            tagged.insert(0, Symbol("nomore" if words & {"other", "more", "else"} else "none"))
        symbols += _with_lists(tagged)
    return symbols


def _as_spelt(unit: Unit, text: str) -> list[str]:
    """In lower case, with the accents that linking drops."""
    spelt = unicodedata.normalize("NFC", text[unit.start : unit.end].lower())
    return (spelt if spelt.isalpha() else unit.word).split()


def _is_cell(column: Column, value: str, row: Row | None) -> bool:
    return not column.searched or (row is not None and row.get(column.name, value) == value)


def _with_lists(symbols: list[Symbol]) -> list[Symbol]:
    """Three or more values of one column in a row are a list of that column."""
    for start, first in enumerate(symbols):
        end, count = start, 0
        for position in range(start, len(symbols)):
            if first.kind == "want" and symbols[position][:2] == first[:2]:
                end, count = position + 1, count + 1
            elif symbols[position].name not in _JOINERS:
                break
        if count >= 3:
            return [*symbols[:start], Symbol("list", first.name), *symbols[end:]]
    return symbols
