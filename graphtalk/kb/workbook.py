"""Reads the visible sheets of an xlsx workbook, with each cell as the spreadsheet shows it."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from graphtalk.errors import GraphtalkError, InputError, TooLargeError
from graphtalk.kb.cell_formats import shown
from graphtalk.kb.decoding import MAX_BYTES, check_size
from graphtalk.kb.sheets import SAMPLE, Line, Sheet, find_header

_MAX_CELLS = 10_000_000
_MAX_LINES = 2**20  # Excel's own limit


def is_workbook(data: bytes) -> bool:
    """True of the older binary format too, so that it is refused by name."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(data: bytes, source: str) -> list[Sheet]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            grids = _read_grids(data, source)
    except GraphtalkError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"{source} cannot be read as an xlsx workbook ({error}). If it is xls, ods or protected by a password, "
            "save it as xlsx or CSV."
        ) from error
    sheets = (find_header(name, f'{source}, sheet "{name}"', lines) for name, lines in grids.items())
    return [sheet for sheet in sheets if sheet]


def _read_grids(data: bytes, source: str) -> dict[str, list[Line]]:
    # zipfile never unpacks more than an entry declares, so the declared sizes are a true bound.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(entry.file_size for entry in archive.infolist()), f"{source}, unpacked,")

    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    grids: dict[str, list[Line]] = {}
    cells = characters = 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        lines = grids[sheet.title] = []
        for number, texts in _lines(sheet):
            # Gaps and shared strings let a small file stand for a huge grid.
            cells += len(texts) + 1
            characters += sum(map(len, texts))
            if cells > _MAX_CELLS or characters > MAX_BYTES or number > _MAX_LINES:
                raise TooLargeError(
                    f"{source} has more than {_MAX_CELLS:,} cells or {MAX_BYTES // 2**20} MiB of text, the limits. "
                    "Delete the rows and columns that are not used."
                )
            if any(texts):
                lines.append((number, texts))
        width = max((len(texts) for _, texts in lines), default=0)
        for _, texts in lines[:SAMPLE]:  # a header is as wide as its sheet, so a column with no name is no fault
            texts.extend([""] * (width - len(texts)))
    return grids


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some writers declare the wrong ones
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, ["" if cell.value is None else shown(cell.value, cell.number_format) for cell in row]
