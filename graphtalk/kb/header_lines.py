"""Finds the header among a sheet's first lines, where titles, notes and a second line of header may stand too."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import median_low

Line = tuple[int, list[str]]
"""The number of a line in its file, and its cells."""

_MOST_NOTES = 12
_COMMON_HEADERS = (
    "address amount area brand category city code color colour cost country date day department description duration "
    "email id item location model name notes phone postcode price product quantity rating role size sku status stock "
    "telephone time title town type website"
)
_COMMON = frozenset(_COMMON_HEADERS.split())
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\W*\d[\W\d]*")
_YEAR = re.compile(r"(19|20)\d\d")


def locate_header(sample: Sequence[Line]) -> int:
    """The position in `sample` of the header, or of its first line."""
    at = next(index for index in range(len(sample)) if not _is_title(sample[index], sample[index + 1 :]))
    if at:
        above, below = sample[at - 1][1], sample[at + 1 :]
        # A header that leaves many columns unnamed is as narrow as a title.
        if _is_names(above) and (reads_as_row(sample[at][1], below) or join_header(above, sample[at][1], below)):
            return at - 1
    later = range(at + 1, min(at + _MOST_NOTES, len(sample) - 1))
    return next((index for index in later if _outranks(sample, index, at)), at)


def join_header(upper: list[str], lower: list[str], below: Sequence[Line]) -> list[str] | None:
    """ "Price" over "single" and "double" gives "Price single" and "Price double". None if `lower` is no such line."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    named = [(top, bottom) for top, bottom in pairs if top or bottom]
    spans = any(all(left) and not right[0] and right[1] for left, right in pairwise(pairs))
    # The first column has one name, on either line. A row would have a value under it.
    if not below or not spans or all(named[0]) or any(map(_NUMBER.fullmatch, lower)) or reads_as_row(lower, below):
        return None
    if not named[0][0] and not (common_names(lower) or words_over_numbers(lower, below)):
        return None
    header, group = [], ""
    for top, bottom in pairs:
        group = (top or group) if bottom else ""
        header.append(f"{group} {bottom}".strip() or top)
    return header


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell]


def column(lines: Sequence[Line], position: int) -> list[str]:
    return [cells[position] for _, cells in lines if position < len(cells) and cells[position]]


def may_be_header(cells: Sequence[str]) -> bool:
    """Whether a line has several cells that all differ, and no number."""
    words = filled(cells)
    return len(set(words)) == len(words) > 1 and not any(map(_NUMBER.fullmatch, words))


def common_names(cells: Sequence[str]) -> int:
    """How many cells are words that tables often have for a header."""
    return len(_COMMON.intersection(map(str.casefold, cells)))


def words_over_numbers(cells: Sequence[str], rows: Sequence[Line]) -> int:
    """How many cells have no digit, in a column where every one of `rows` has."""
    columns = (column(rows, position) for position, cell in enumerate(cells) if cell and not _DIGIT.search(cell))
    return sum(bool(values) and all(map(_DIGIT.search, values)) for values in columns)


def reads_as_row(cells: Sequence[str], below: Sequence[Line]) -> bool:
    """Whether a line has no mark of a header, and a cell like those under it."""
    if common_names(cells) or words_over_numbers(cells, below):
        return False
    return any(
        _DIGIT.sub("0", cell) in {_DIGIT.sub("0", value) for value in column(below, position)}
        for position, cell in enumerate(cells)
        if cell and not _YEAR.fullmatch(cell)
    )


def _is_title(line: Line, below: Sequence[Line]) -> bool:
    """A title is narrower than the table, and either far narrower, set apart, or a "Label:" with its value."""
    if not below:
        return False
    number, cells = line
    words = filled(cells)
    widths = [sum(map(bool, cells)) for _, cells in below]
    if len(words) == 1:
        return max(widths) > 1
    # A header may have an empty first cell, over the row numbers, in a file with an empty line after every line.
    set_apart = (below[0][0] > number + 1 and bool(cells[0])) or words[0].endswith(":")
    return len(words) < widths[0] and (set_apart or 2 * len(words) <= median_low(widths))


def _is_names(cells: Sequence[str]) -> bool:
    words = filled(cells)
    is_note = len(words) < 2 or words[0].endswith(":") or any(map(_DIGIT.search, words))
    return not is_note and (common_names(words) > 0 or len(set(words)) < len(words))


def _outranks(sample: Sequence[Line], index: int, first: int) -> bool:
    """Whether the line at `index` is the header, and the one at `first` only a wide note above it."""
    cells, rival, rows = sample[index][1], sample[first][1], sample[index + 1 :]
    width, rival_width = len(filled(cells)), len(filled(rival))
    if not may_be_header(cells) or width < rival_width or reads_as_row(cells, rows):
        return False
    if width == rival_width:
        # A full line with full rows under it is a table of its own, whatever follows.
        has_rows = any(len(filled(between)) >= width for _, between in sample[first + 1 : index])
        return not has_rows and common_names(cells) > 1 and not common_names(rival)
    marks, rival_marks = (common_names(line) + words_over_numbers(line, rows) for line in (cells, rival))
    has_rows = sum(len(filled(between)) >= rival_width for _, between in sample[first + 1 : index]) > 1
    return marks > rival_marks and common_names(rival) < 2 and not has_rows and not join_header(rival, cells, rows)
