"""A first pass over a workbook's XML: what it will cost to read, and the layout that openpyxl's stream passes over."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from xml.parsers import expat

from graphtalk.kb.budget import LEAST_ROW, Budget
from graphtalk.kb.sheets import MAX_COLUMNS

_TRUE = ("1", "true")
_STREAMED_COST = LEAST_ROW // 8
_KEPT_COST = 2 * LEAST_ROW
_MOST_IN_RECORD = 2**17  # eight elements for each of Excel's columns
_CHUNK = 2**19  # far longer than a tag or a cell


class Merge(NamedTuple):
    rows: range
    """Numbered from 1, as lines are."""
    columns: range
    """Positions in a line's cells."""


@dataclass
class Layout:
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    folded_rows: set[int] = field(default_factory=set)
    """Out of view only for now: in a collapsed group, or behind a filter."""
    hidden_columns: set[int] = field(default_factory=set)


def scan_xml(
    xml: IO[bytes], budget: Budget, record: str = "", visit: Callable[[str, dict[str, str]], None] | None = None
) -> None:
    """Charge `budget` for every element. openpyxl holds one `record` element at a time, and all others at once."""
    inside = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal inside
        if inside:
            inside += 1
            if inside > _MOST_IN_RECORD:
                raise ValueError("a row is longer than a spreadsheet's")
            return
        name = tag.rpartition(":")[2]
        if name == record:
            inside = 1
        else:
            budget.spend(_KEPT_COST)
        if visit:
            visit(name, attributes)

    def end(tag: str) -> None:
        nonlocal inside
        if inside and tag.endswith(record):
            budget.spend((inside + 1) * _STREAMED_COST)
            inside = 0

    def refuse_doctype(*_: object) -> None:
        raise ValueError("its XML declares a DOCTYPE")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = refuse_doctype
    while chunk := xml.read(_CHUNK):
        if len(chunk) == _CHUNK and b"<" not in chunk:
            raise ValueError("a cell is longer than a spreadsheet's")
        budget.spend(len(chunk) // 8)  # many sheets may point at one part
        parser.Parse(chunk)
    parser.Parse(b"", True)


def read_layout(xml: IO[bytes], budget: Budget) -> Layout:
    from openpyxl.utils import range_boundaries

    layout = Layout()
    row = 0
    filtered = range(0)

    def bounds(reference: str) -> Merge:
        left, top, right, bottom = range_boundaries(reference)
        return Merge(range(top or 1, (bottom or 2**20) + 1), range((left or 1) - 1, right or MAX_COLUMNS))

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, filtered
        match tag:
            case "row":
                row = int(float(attributes.get("r", row + 1)))
                if attributes.get("hidden") in _TRUE:
                    is_grouped = attributes.get("outlineLevel", "0") != "0"
                    (layout.folded_rows if is_grouped else layout.hidden_rows).add(row)
            case "col" if attributes.get("hidden") in _TRUE and attributes.get("outlineLevel", "0") == "0":
                columns = range(max(int(attributes["min"]) - 1, 0), min(int(attributes["max"]), MAX_COLUMNS))
                budget.spend(len(columns))
                layout.hidden_columns.update(columns)
            case "mergeCell":
                layout.merges.append(bounds(attributes["ref"]))
            case "autoFilter" if "ref" in attributes:
                filtered = bounds(attributes["ref"]).rows
            case "filterColumn" if filtered:
                budget.spend(len(layout.hidden_rows))
                behind = {number for number in layout.hidden_rows if number in filtered}
                layout.folded_rows |= behind
                layout.hidden_rows -= behind
                filtered = range(0)

    scan_xml(xml, budget, "row", visit)
    return layout
