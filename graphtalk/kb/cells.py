"""Builds a table from raw cells, so that the same data gives the same table in every format."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from graphtalk.errors import InputError, TooLargeError
from graphtalk.kb.decoding import MAX_BYTES
from graphtalk.kb.sheets import MAX_COLUMNS, Sheet
from graphtalk.kb.tables import Row, Table

_MAX_HEADER = 300
_ABSENT = {"", "?", "??", "???", "-", "--", "–", "—", "N/A", "n/a", "N/a", "null", "NULL", "NaN", "nan", "\\N"}
_ABSENT |= {"unknown", "Unknown", "UNKNOWN", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
_FLAGS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# Two ways to stop a spreadsheet from eating a leading zero: ="0163" and '0163.
_GUARDED = re.compile(r"""="([^"]*)"|'([+\d][\d ()./-]{3,})""")


def tidy(text: str) -> str:
    """`text` on one line, with single spaces, composed accents and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def table_from_sheet(sheet: Sheet) -> Table:
    columns = [tidy(name) or f"column {position}" for position, name in enumerate(sheet.header, 1)]
    table = build_table(columns, (zip(columns, cells, strict=False) for _, cells in sheet.lines), sheet.source)
    unnamed = [column for column, name in zip(columns, sheet.header, strict=True) if not name]
    unused = set(unnamed).difference(*table.rows) if unnamed else set()
    return Table([column for column in columns if column not in unused], table.rows)


def build_table(columns: Sequence[str], records: Iterable[Iterable[tuple[str, str]]], source: str) -> Table:
    """`records` holds a row's (column, text) pairs. Rows with nothing in them are left out."""
    _check_columns(columns, source)
    cells: dict[str, str] = {}  # most values repeat, and so are cleaned and stored once
    rows: list[Row] = []
    for record in records:
        row = {}
        for column, text in record:
            cell = cells.get(text)
            if cell is None:
                cell = cells[text] = _clean(text)
            if cell:
                row[column] = cell
        if row:
            rows.append(row)
    # Stored and hashed, every row spells out its headers, which a CSV has only once.
    if len(rows) * sum(map(len, columns)) > MAX_BYTES and sum(len("".join(row)) for row in rows) > MAX_BYTES:
        raise TooLargeError(f"{source} is too large with its headers on every row. Shorten them, or leave out rows.")
    _unify_flags(columns, rows)
    return Table(list(columns), rows)


def _clean(text: str) -> str:
    text = tidy(text)
    if text.startswith(("=", "'")) and (guarded := _GUARDED.fullmatch(text)):
        text = (guarded[1] or guarded[2] or "").strip()
    return "" if text in _ABSENT else text


def _check_columns(columns: Sequence[str], source: str) -> None:
    if len(columns) > MAX_COLUMNS:
        raise TooLargeError(f"{source} has more than {MAX_COLUMNS:,} columns. Leave out those that are not used.")
    seen = set()
    for column in columns:
        if len(column) > _MAX_HEADER:
            raise InputError(f'{source}: "{column[:40]}…" is too long for a header. Put the column names first.')
        if column.casefold() in seen:
            raise InputError(
                f'{source}: the header has "{column}" twice. Rename one, or add a header if there is none.'
            )
        seen.add(column.casefold())


def _unify_flags(columns: Sequence[str], rows: list[Row]) -> None:
    flags = set(columns)
    for row in rows:
        flags.difference_update(
            [column for column, cell in row.items() if column in flags and cell.lower() not in _FLAGS]
        )
    for row in rows if flags else ():
        for column in flags.intersection(row):
            row[column] = _FLAGS[row[column].lower()]
