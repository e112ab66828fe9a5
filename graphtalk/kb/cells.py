"""Builds a table from raw cells, so that the same data gives the same table in every format."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import compress

from graphtalk.errors import InputError, TooLargeError
from graphtalk.kb.budget import Budget
from graphtalk.kb.decoding import MAX_BYTES
from graphtalk.kb.notation import respellings
from graphtalk.kb.row_lines import table_rows
from graphtalk.kb.sheets import MAX_COLUMNS, Sheet
from graphtalk.kb.tables import Table

_MAX_HEADER = 300
_ABSENT = {"", "?", "??", "???", "-", "--", "–", "—", "N/A", "n/a", "N/a", "null", "NULL", "NaN", "nan", "\\N"}
_ABSENT |= {"unknown", "Unknown", "UNKNOWN", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# Two ways to stop a spreadsheet from eating a leading zero: ="0163" and '0163.
_GUARDED = re.compile(r"""="([^"]*)"|'([+\d][\d ()./-]{3,})""")


def tidy(text: str) -> str:
    """`text` on one line, with single spaces, composed accents and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    elif "  " not in text:
        return text.strip()
    return " ".join(text.split())


def table_from_sheet(sheet: Sheet, budget: Budget) -> Table:
    columns = [tidy(name) or f"column {position}" for position, name in enumerate(sheet.header, 1)]
    sizes = list(map(len, columns))
    lines = []
    for line in sheet.lines:
        budget.spend_on_row(sum(map(len, line[1])) + sum(compress(sizes, line[1])))
        lines.append(line)
    records = (zip(columns, cells, strict=False) for _, cells in table_rows(sheet, lines))
    table = build_table(columns, records, sheet.source)
    unnamed = [column for column, name in zip(columns, sheet.header, strict=True) if not name]
    unused = set(unnamed).difference(*table.rows) if unnamed else set()
    # The first column often has none, as it holds row numbers.
    if used := [column for column in unnamed if column not in unused and column != columns[0]]:
        sheet.notes.append(
            f'{sheet.source}, line {sheet.header_line}: the header has no name for "{used[0]}". Give it one, or '
            "delete that line if it is not the header."
        )
    return Table([column for column in columns if column not in unused], table.rows)


def build_table(columns: Sequence[str], records: Iterable[Iterable[tuple[str, str]]], source: str) -> Table:
    """`records` holds a row's (column, text) pairs. Rows with nothing in them are left out."""
    _check_columns(columns, source)
    cleaned = {column: _Cleaned() for column in columns}
    every_row = ({column: cell for column, text in record if (cell := cleaned[column][text])} for record in records)
    rows = list(filter(None, every_row))
    # Stored and hashed, every row spells out its headers, which a CSV has only once.
    if len(rows) * sum(map(len, columns)) > MAX_BYTES and sum(len("".join(row)) for row in rows) > MAX_BYTES:
        raise TooLargeError(f"{source} is too large with its headers on every row. Shorten them, or leave out rows.")
    values = {column: set(cells.values()) - {""} for column, cells in cleaned.items()}
    for column, changes in respellings(values).items():
        for row in rows:
            if (cell := row.get(column, "")) in changes:
                row[column] = changes[cell]
    return Table(list(columns), rows)


class _Cleaned(dict[str, str]):
    """Most of a column's values repeat, and so are cleaned and stored once."""

    def __missing__(self, text: str) -> str:
        cell = tidy(text.replace("_x000D_", " "))  # a workbook's carriage return, which exports carry along
        if cell[:1] in "='" and (guarded := _GUARDED.fullmatch(cell)):
            cell = (guarded[1] or guarded[2] or "").strip()
        cell = self[text] = "" if cell in _ABSENT else cell
        return cell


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
