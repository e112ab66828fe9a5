"""What a tag stands for in the response, once its value has been chosen."""

from graphtalk.seq2seq.pointing import Option
from graphtalk.seq2seq.rendering import Piece, Quote, list_of, spoken
from graphtalk.seq2seq.schema import TableSchema
from graphtalk.seq2seq.symbols import MARKERS, Symbol


def fill(table: TableSchema, symbol: Symbol, option: Option) -> tuple[Piece, ...]:
    kind, value = symbol.kind, option.value
    column = table.slot(symbol.name)
    if kind in MARKERS:
        return ()
    if column is None:
        return (Quote(value, "count" if kind == "count" else "action", table.name, None, None, kind),)
    if column.kind == "flag" and column.says:
        return tuple(column.says[value != "yes"].split())
    if column.kind == "flag":
        lead = {"has": ("has",), "lacks": ("does", "not", "have")}.get(kind, () if value == "yes" else ("no",))
        return (*lead, *column.label.split())
    link_type = table.link_type(column)
    if kind == "list":
        return list_of([Quote(v, "kb", table.name, column.name, None, link_type) for v in value.split("\n")])
    if kind != "cell":
        return (Quote(spoken(column, value), "user", table.name, column.name, None, link_type, value),)
    position = option.row.position if option.row else None
    return (Quote(value, "kb" if table.key else "action", table.name, column.name, position, link_type),)
