"""Turns the user's words for a value into a filter on a column's parsed values."""

import re
from datetime import date

from graphtalk.kb.config import Config
from graphtalk.kb.index import ColumnIndex, TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.kb.spellings import spelling_key
from graphtalk.query.amounts import read_amount
from graphtalk.query.filters import AnyOf, Compare, Filter, Not, Op
from graphtalk.query.moments import read_dates, read_opening, read_times
from graphtalk.query.values import show_value
from graphtalk.query.wordings import read_level, read_wording, read_yes_no

__all__ = ["read_condition", "show_value"]

_LEADING = {
    Op.BELOW: "under|below|less than|fewer than|cheaper than|before|earlier than|<",
    Op.ABOVE: "over|above|more than|after|later than|past|>",
    Op.MAX: "at most|up to|no more than|max|maximum|within|by",
    Op.MIN: "at least|no less than|minimum|since",
    Op.ABOUT: "about|around|roughly|approximately|~",
}
_TRAILING = {
    Op.MIN: r"\+|plus|or (?:more|over|above|better|higher|later|newer)|and (?:up|over|above)|onwards?|upwards",
    Op.MAX: "or (?:less|fewer|under|below|lower|earlier|older)|and (?:under|below)|max|tops",
    Op.ABOUT: "-?ish|or so",
}
_COMPARATORS = [
    *((op, re.compile(rf"(?i)(?:{words})(?:(?<=\W)|\b) ?(.+)")) for op, words in _LEADING.items()),
    *((op, re.compile(rf"(?i)(.+?)(?: |(?<=\d))(?:{words})")) for op, words in _TRAILING.items()),
]
_NEGATION = re.compile(r"(?i)(?:not|non|nothing)[ -](?:too |very |that )?(.+)")
_ALTERNATIVES = re.compile(r"(?i),? or |, | ?/ ?")
_ORDERED = (Kind.QUANTITY, Kind.SCALE, Kind.TIME, Kind.DATE, Kind.HOURS)
_MOST_CHARACTERS = 300


def read_condition(index: TableIndex, column: str, op: Op, text: str, today: date, config: Config) -> Filter | None:
    """None if the words spell no value of the column. Give a `datetime` for `today` to have "now" understood."""
    cells = index.columns.get(column)
    if cells is None or index.schema.key is None or cells.column.kind is Kind.PLACE:
        return None
    text = " ".join(text[:_MOST_CHARACTERS].split())
    if cells.column.kind is Kind.FLAG:
        return Compare(column, Op.IS, "yes" if op is Op.FILLED else read_yes_no(cells, text))
    if op is Op.FILLED:
        return Compare(column, op)
    if not text:
        return None
    if cells.column.kind in _ORDERED and cells.place(text) is None:
        for stated, pattern in _COMPARATORS:
            if (found := pattern.fullmatch(text)) and not re.fullmatch(r"(?i)after work", text):
                options = _read(index, cells, stated if op is Op.IS else op, found[1], today, config)
                if options:
                    return _either(options)
    if options := _read(index, cells, op, text, today, config):
        return _either(options)
    if (negated := _NEGATION.fullmatch(text)) and (options := _read(index, cells, op, negated[1], today, config)):
        return Not(_either(options))
    parts = [_read(index, cells, op, part, today, config) for part in _ALTERNATIVES.split(text) if part != text]
    return _either([option for part in parts for option in part]) if parts and all(parts) else None


def _read(index: TableIndex, column: ColumnIndex, op: Op, text: str, today: date, config: Config) -> list[Compare]:
    """Comparisons of which any will do."""
    kind = column.column.kind
    if kind not in _ORDERED or (op is Op.CONTAINS and kind is Kind.QUANTITY):
        if op in (Op.IS, Op.CONTAINS, Op.ABOUT):
            return read_wording(index, column, op, text)
        return read_amount(column, op, text) if column.span else []
    op = Op.IS if op is Op.CONTAINS else op
    match kind:
        case Kind.QUANTITY:
            found = read_amount(column, op, text)
        case Kind.SCALE:
            found = read_level(column, op, text)
        case Kind.TIME:
            found = read_times(column, op, text, today)
        case Kind.DATE:
            found = read_dates(column, op, text, today, config.day_first)
        case _:
            found = read_opening(column, op, text, today, config.day_first)
    # An odd cell, such as "NV" among years, or an alias.
    return found or [Compare(column.column.name, op, cell) for cell in column.spellings.spelt(spelling_key(text))[:1]]


def _either(options: list[Compare]) -> Compare | AnyOf:
    distinct = tuple(dict.fromkeys(options))
    return distinct[0] if len(distinct) == 1 else AnyOf(distinct)
