"""Gives yes/no cells and continental numbers one spelling. A single cell cannot tell, so whole columns decide."""

import re
from collections.abc import Mapping, Set

_FLAGS = {"yes": "yes", "y": "yes", "true": "yes", "no": "no", "n": "no", "false": "no"}
# One group of thousands at most before a whole number's end, since 612.345.678 is a phone number.
_CONTINENTAL = re.compile(r"-?(?:\d+(?:,\d+)?|[1-9]\d{0,2}(?:[. ]\d{3}|(?:[. ]\d{3})+,\d+))")
_DECIMAL_COMMA = re.compile(r".*,(?!\d{3}$)\d+")  # 2,800 could be either
_TO_POINT = str.maketrans(",", ".", ". ")


def respellings(values: Mapping[str, Set[str]]) -> dict[str, dict[str, str]]:
    """From each column's distinct cells, those to replace, by column."""
    changes = {column: _flags(cells) for column, cells in values.items()}
    continental = {column: cells for column, cells in values.items() if all(map(_CONTINENTAL.fullmatch, cells))}
    if any(_DECIMAL_COMMA.fullmatch(cell) for cells in continental.values() for cell in cells):
        changes |= {column: _with_points(cells) for column, cells in continental.items()}
    return {column: change for column, change in changes.items() if change}


def _flags(cells: Set[str]) -> dict[str, str]:
    flags = {cell: _FLAGS[cell.lower()] for cell in cells if len(cell) < 6 and cell.lower() in _FLAGS}
    # Beside "on request", Y and N are still yes and no. Beside S, E and W, N is not.
    mostly = len(set(flags.values())) == 2 and 2 * len(flags) >= len(cells)
    return {cell: flag for cell, flag in flags.items() if cell != flag} if mostly or len(flags) == len(cells) else {}


def _with_points(cells: Set[str]) -> dict[str, str]:
    if any("," in cell for cell in cells) and not any(map(_DECIMAL_COMMA.fullmatch, cells)):
        return {}
    return {cell: cell.translate(_TO_POINT) for cell in cells if not cell.isdigit()}
