"""Reads the visible sheets of an xlsx workbook, with each cell as the spreadsheet shows it."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from graphtalk.errors import GraphtalkError, InputError, TooLargeError
from graphtalk.kb.budget import LEAST_ROW, Budget
from graphtalk.kb.cell_formats import shown
from graphtalk.kb.decoding import MAX_BYTES, check_size
from graphtalk.kb.header_lines import Line, filled
from graphtalk.kb.sheet_layout import Layout, read_layout, scan_xml
from graphtalk.kb.sheets import SAMPLE, Sheet, find_header, name_lines

_MAX_CELLS = 10_000_000
_MAX_LINES = 2**20  # Excel's own limit
_MARKUP = 4
"""A workbook's XML may be this many times the size of its tables."""
# What XML cannot hold is stored as _x000D_. Other codes are left alone: openpyxl has already dropped the mark that
# tells them from a product code such as A_x1234_.
_ESCAPES = re.compile(r"(?:_x(?:00[01][0-9A-F]|0020|005F|D[89A-F][0-9A-F]{2})_)+", re.IGNORECASE)


@dataclass
class _Grid:
    name: str
    layout: Layout
    lines: dict[int, list[str]] = field(default_factory=dict)
    unstyled: list[int] = field(default_factory=list)
    """The lines that have a number whose style the workbook lacks."""


def is_workbook(data: bytes) -> bool:
    """True of the older binary format too, so that it is refused by name."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(data: bytes, source: str, limit: int | None = None, *, skip_hidden: bool = False) -> list[Sheet]:
    """`limit` is that of a `Budget`. `skip_hidden` leaves out hidden rows and columns."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            grids = _read_grids(data, source, limit)
    except GraphtalkError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"{source} cannot be read as an xlsx workbook ({error}). If it is damaged, xls, ods or protected by a "
            "password, open it in a spreadsheet and save it as xlsx or CSV."
        ) from error
    sheets = (_sheet(grid, f'{source}, sheet "{grid.name}"', skip_hidden) for grid in grids)
    return [sheet for sheet in sheets if sheet]


class _Archive(zipfile.ZipFile):
    """Charges for each part that openpyxl parses whole, such as the styles, before it does."""

    def __init__(self, data: bytes, budget: Budget) -> None:
        super().__init__(io.BytesIO(data))
        self.budget = budget

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        with self.open(name) as xml:
            scan_xml(xml, self.budget)
        return super().read(name)


def _visible_sheets(data: bytes, source: str, limit: int) -> Iterator[tuple[Any, Layout]]:
    """The steps of `openpyxl.load_workbook` that cells need, each after its cost is known to be within `limit`."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.styles.stylesheet import apply_stylesheet
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet
    from openpyxl.xml.constants import SHARED_STRINGS

    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.archive = archive = _Archive(data, Budget(source, limit))
    # zipfile never unpacks more than an entry declares, so the declared sizes are a true bound.
    unpacked = sum(entry.file_size for entry in archive.infolist())
    check_size(unpacked, f"{source}, unpacked,", min(_MARKUP * limit, MAX_BYTES))
    reader.read_manifest()
    if strings := reader.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
        with archive.open(strings.PartName[1:]) as xml:
            scan_xml(xml, Budget(source, limit), "si")
    reader.read_strings()
    reader.read_workbook()
    apply_stylesheet(archive, reader.wb)
    for sheet, relation in reader.parser.find_sheets():
        if sheet.state == "visible" and "chartsheet" not in relation.Type:
            with archive.open(relation.target) as xml:
                layout = read_layout(xml, archive.budget)
            yield ReadOnlyWorksheet(reader.wb, sheet.name, relation.target, reader.shared_strings), layout


def _read_grids(data: bytes, source: str, limit: int | None) -> list[_Grid]:
    grids = []
    rows = Budget(source, limit)
    cells = characters = 0
    for sheet, layout in _visible_sheets(data, source, limit or MAX_BYTES):
        grid = _Grid(sheet.title, layout)
        for number, texts in _lines(sheet, grid.unstyled):
            # Gaps and shared strings let a small file stand for a huge grid.
            size = sum(map(len, texts))
            cells += len(texts) + 1
            characters += size
            _check_grid(source, cells, characters, number)
            if size:
                rows.spend(max(size + len(texts), LEAST_ROW))
                grid.lines[number] = texts
        width, height = max(map(len, grid.lines.values()), default=0), max(grid.lines, default=0)
        merged = sum(min(len(m.rows), height) * min(len(m.columns), width) for m in grid.layout.merges)
        _check_grid(source, cells := cells + merged)
        rows.spend(merged)
        grids.append(grid)
    return grids


def _check_grid(source: str, cells: int, characters: int = 0, line: int = 0) -> None:
    if cells > _MAX_CELLS or characters > MAX_BYTES or line > _MAX_LINES:
        raise TooLargeError(
            f"{source} has more than {_MAX_CELLS:,} cells or {MAX_BYTES // 2**20} MiB of text, the limits. "
            "Delete the rows and columns that are not used."
        )


def _lines(sheet: Any, unstyled: list[int]) -> Iterator[Line]:
    def text(cell: Any, number: int) -> str:
        if cell.value is None:
            return ""
        if isinstance(cell.value, str):
            return _ESCAPES.sub(_unescape, cell.value) if "_x" in cell.value else cell.value
        try:
            number_format = cell.number_format
        except IndexError:
            number_format = None
            if unstyled[-1:] != [number]:
                unstyled.append(number)
        return shown(cell.value, number_format)

    sheet.reset_dimensions()  # some writers declare the wrong ones
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [text(cell, number) for cell in row]


def _unescape(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_xX]", "", escapes[0])).decode("utf-16-be", "replace")


def _sheet(grid: _Grid, source: str, skip_hidden: bool) -> Sheet | None:
    layout = grid.layout if skip_hidden else Layout(grid.layout.merges)
    width = max(map(len, grid.lines.values()), default=0)
    lines = [(number, cells) for number, cells in grid.lines.items() if number not in layout.hidden_rows]
    columns = {at for _, cells in lines for at, cell in enumerate(cells) if cell} if layout.hidden_columns else set()
    if hidden := columns & layout.hidden_columns:
        lines = [(number, ["" if at in hidden else cell for at, cell in enumerate(cells)]) for number, cells in lines]
    for _, cells in lines[:SAMPLE]:  # a header is as wide as its sheet, so a column with no name is no fault
        cells.extend([""] * (width - len(cells)))
    if not (sheet := find_header(grid.name, source, lines)):
        return None

    def note(numbers: list[int], remark: str) -> None:
        if numbers:
            sheet.notes.append(f"{source}, {name_lines(numbers)}: {remark}")

    note(sorted(layout.hidden_rows & grid.lines.keys()), "hidden, and left out. Unhide what should be read.")
    note(sorted(layout.folded_rows & grid.lines.keys()), "filtered out or in a collapsed group, and read all the same.")
    note(grid.unstyled, "a number's style is missing from the workbook, so it was read plain. Check any dates.")
    if hidden:
        from openpyxl.utils import get_column_letter

        letters = ", ".join(get_column_letter(at + 1) for at in sorted(hidden))
        sheet.notes.append(f"{source}, column {letters[:80]}: hidden, and left out. Unhide what should be read.")
    return replace(sheet, lines=_fill_merges(sheet, grid, hidden)) if layout.merges else sheet


def _fill_merges(sheet: Sheet, grid: _Grid, hidden: set[int]) -> Iterator[Line]:
    """A merged cell's value goes to every cell that it covers, unless it is a heading alone on its line."""
    lines = dict(sheet.lines)
    numbers = list(lines)
    named = sum(map(bool, sheet.header))
    for rows, columns in grid.layout.merges:
        first = grid.lines.get(rows.start, [])
        if rows.start <= sheet.header_line or not (value := "".join(first[columns.start : columns.start + 1]).strip()):
            continue
        if len(columns) > 1 and len(filled(first)) == 1:
            if 2 * len(columns) > named and (banner := lines.pop(rows.start, None)):
                sheet.note((rows.start, banner), "is merged across the table like a heading, and was left out.")
            continue
        covered = [at for at in columns[: max(len(sheet.header) - columns.start, 0)] if at not in hidden]
        for number in numbers[bisect_left(numbers, rows.start) : bisect_left(numbers, rows.stop)]:
            cells = lines.get(number, [])
            for at in covered:
                cells.extend([""] * (at + 1 - len(cells)))
                cells[at] = value
    yield from lines.items()
