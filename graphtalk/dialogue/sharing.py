"""Turns "in the same area as the hotel" into a condition on the area that the hotel has."""

import re
from datetime import date

from msgspec.structs import replace

from graphtalk.dialogue.acts import Act, Inform
from graphtalk.dialogue.commands import Search, Shared
from graphtalk.dialogue.references import ask_which, resolve
from graphtalk.dialogue.refining import refine
from graphtalk.dialogue.state import State
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Column, Kind
from graphtalk.query.conditions import read_condition
from graphtalk.query.filters import Compare, Filter, Op
from graphtalk.text.english import WEEKDAYS

_SAME_CONDITIONS = re.compile(
    r"(?i)\b(?:with|meets?|meeting|fits?|match(?:es)?|using) (?:all )?(?:of )?(?:the same|my|those|these|that) "
    r"(?:\w+ )?(?:criteria|requirements|specifications|conditions)\b"
)


def with_shared_cells(state: State, search: Search, index: TableIndex, catalog: Catalog, today: date) -> Search | Act:
    """The search with each shared cell as a filter, or else what to say instead."""
    filters: list[Filter] = []
    for shared in search.shared:
        cell = _cell(state, shared, index, catalog)
        if cell is None:
            search = replace(search, unheld=tuple(dict.fromkeys((*search.unheld, shared.text))))
        elif isinstance(cell, Compare):
            filters.append(read_condition(index, shared.column, Op.IS, str(cell.value), today, catalog.config) or cell)
        else:
            return cell
    return replace(search, filters=(*search.filters, *filters), shared=())


def _cell(state: State, shared: Shared, index: TableIndex, catalog: Catalog) -> Compare | Act | None:
    """None where there is no such cell to point at."""
    column = index.columns[shared.column].column
    source = catalog.tables.get(shared.table or "") or _last_discussed(state, column, catalog)
    if source is None or not (own := _counterpart(column, source)):
        return _booked_day(state, shared, column) or _searched_for(state, shared, column, catalog)
    topic = state.topic(source.schema.name)
    if not topic.focus and not topic.listed:  # An empty search has come since the row was named.
        topic = replace(topic, focus=topic.shown[-1:])
    rows = resolve(source, topic, shared.row)
    if not isinstance(rows, tuple):
        return rows
    cells = {source.rows[row].get(own) for row in rows}
    if len(cells) > 1:
        return ask_which(source, rows)
    cell = cells.pop()
    return Compare(column.name, Op.IS, cell) if cell else Inform(source.schema.name, rows, (own,))


def _last_discussed(state: State, column: Column, catalog: Catalog) -> TableIndex | None:
    names = [name for name in (state.table, *reversed(state.topics)) if name and state.topic(name).focus]
    tables = (catalog.tables[name] for name in names if name in catalog.tables)
    return next((index for index in tables if _counterpart(column, index)), None)


def _counterpart(column: Column, index: TableIndex) -> str | None:
    """The table's column that holds the same thing."""
    names = {name.lower() for name in (column.name, column.label)}
    return next((other.name for other in index.schema.columns if names & {other.name.lower(), other.label}), None)


def _searched_for(state: State, shared: Shared, column: Column, catalog: Catalog) -> Compare | None:
    """With no row to point at, "the same area" is the one that was just searched for."""
    index = catalog.tables.get(state.table or "")
    if not index or shared.table is not None or not (own := _counterpart(column, index)):
        return None
    topic = state.topic(index.schema.name)
    stated = (each for each in (topic.failed or topic.query).filters if isinstance(each, Compare))
    return next((each for each in stated if (each.column, each.op) == (own, Op.IS)), None)


def with_same_conditions(state: State, search: Search, index: TableIndex, text: str) -> Search:
    """ "With the same criteria" keeps the conditions of a search that has just found nothing."""
    failed = state.topic(index.schema.name).failed
    if not failed or not _SAME_CONDITIONS.search(text):
        return search
    return replace(search, filters=refine(index.schema, failed.filters, search.filters, search.dropped))


def _booked_day(state: State, shared: Shared, column: Column) -> Compare | None:
    """ "A train on the same day": a booking's date stands in for a column that its table lacks."""
    for booking in reversed(state.bookings.standing):
        day = booking.details.get("date")
        if day and shared.table in (None, booking.subject.table) and column.kind in (Kind.HOURS, Kind.DATE):
            weekday = WEEKDAYS[date.fromisoformat(str(day)).weekday()].title()
            return Compare(column.name, Op.IS, weekday if column.kind is Kind.HOURS else str(day))
    return None
