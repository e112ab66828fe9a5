"""What both engines do with a session's memory: check its format, and draw its rows as a graph."""

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from graphtalk.errors import ConflictError
from graphtalk.kb import Row

T = TypeVar("T")
Graph = dict[str, list[dict[str, Any]]]


def decode_memory(data: bytes, decoder: msgspec.json.Decoder[T], newest: int) -> T:
    """Raises ConflictError for a `format` above `newest`, whether or not the memory still has the decoder's shape."""
    try:
        memory = decoder.decode(data)
    except msgspec.ValidationError:
        _check_format(msgspec.json.decode(data).get("format", newest), newest)
        raise
    _check_format(getattr(memory, "format", newest), newest)
    return memory


def rows_graph(tables: Iterable[tuple[str, str | None, Iterable[Row]]]) -> Graph:
    """From each table's name, key column and rows: each row's name, joined to its cells."""
    nodes, edges = [], []
    for table, key, rows in tables:
        for number, cells in enumerate(rows):
            row = f"{table}/{number}"
            nodes.append({"id": row, "label": cells.get(key or "", table), "table": table, "column": key})
            for column, cell in cells.items():
                if column != key:
                    nodes.append({"id": f"{row}/{column}", "label": cell, "table": table, "column": column})
                    edges.append({"source": row, "target": f"{row}/{column}", "label": column})
    return {"nodes": nodes, "edges": edges}


def _check_format(found: int, newest: int) -> None:
    if found > newest:
        raise ConflictError(f"This session has format {found}, and this graphtalk reads up to {newest}. Upgrade it.")
