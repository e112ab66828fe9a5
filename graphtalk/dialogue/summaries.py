"""Questions about many rows at once: how many, which values, and their average, total or extremes."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from graphtalk.dialogue.acts import Act, Extremes, Figure, NoData, Tally, UnheldWish, ValueList
from graphtalk.dialogue.commands import Aggregate, Count, Find, Search, Statistic, Values
from graphtalk.dialogue.context import Phase
from graphtalk.dialogue.ordering import as_array
from graphtalk.dialogue.refining import comparisons
from graphtalk.dialogue.room import MOST_ROWS, Room
from graphtalk.dialogue.searching import Matches, find, made_absolute, merge, no_match
from graphtalk.dialogue.state import Query, State, Topic
from graphtalk.kb.cell_values import split_items
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.query.filters import Compare, Filter, Not, Op, Order, column_of

MOST_VALUES = 15
MOST_SCANNED = 500
"""Matches that are read for their values. A longer search's values are given as examples."""


def _scope(index: TableIndex, topic: Topic, search: Search, about: Sequence[str] = ()) -> Query:
    """A question with conditions of its own stands alone. One with none is about the search in force."""
    if search.relative:
        search, bound = made_absolute(index, topic, search, search.relative)
        if bound:
            return merge(index, topic, search)
    if search.filters:
        return merge(index, Topic(), search)
    query = merge(index, replace(topic, failed=None), replace(search, dropped=(*search.dropped, *about)))
    return replace(query, waived=topic.query.waived)


def _unheld(table: str, search: Search) -> list[Act]:
    return [UnheldWish(table, search.unheld, searched_anyway=True)] if search.unheld else []


def _adopt(state: State, table: str, query: Query) -> State:
    """Makes the question's conditions the search in force, so that "list them" follows on."""
    topic = state.topic(table)
    if query.filters != topic.query.filters:
        topic = replace(topic, query=query, columns=(), offered=(), page=MOST_ROWS, focus=(), shown=(), listed=())
    return state.with_topic(table, replace(topic, failed=None), Phase.SHOWN if topic.shown else Phase.START)


def count(state: State, command: Count, index: TableIndex) -> tuple[State, list[Act]]:
    table, search, topic = command.table, command.search, state.topic(command.table)
    if search.unheld and not search.filters:
        return state, [UnheldWish(table, search.unheld, searched_anyway=False)]
    query = _scope(index, topic, search)
    matches = Matches(index, query)
    if not matches.count:
        state, acts = no_match(state, index, query, matches, search.filters)
        return state, _unheld(table, search) + acts
    tally = Tally(matches.searched, total=len(index.rows) if query.filters and not search.filters else None)
    if search.filters and not search.relative:
        narrowed = Matches(index, merge(index, replace(topic, failed=None), search))
        if 0 < narrowed.count < matches.count:
            tally = replace(tally, narrowed=narrowed.searched)
    return _adopt(state, table, query), [*_unheld(table, search), tally]


def values(state: State, command: Values, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    table, search = command.table, command.search
    columns = [column for column in command.columns if column != index.schema.key][:3]
    if len(columns) < len(command.columns[:3]) or not columns:
        return find(state, Find(table, search, command.columns, listing=True), index, room)
    if search.order and search.order.column in columns:  # "what is the highest price?"
        return find(state, Find(table, search, command.columns), index, room)
    if all(_is_fixed(index, column, search) for column in columns):  # "what reds do you have?"
        return find(state, Find(table, search, listing=True), index, room)
    others = [each for each in search.filters if _is_exception(index, each, columns)]
    search = replace(search, filters=tuple(each for each in search.filters if each not in others))
    left_out = {compare.value for each in others for compare in comparisons(each)}
    if all(index.columns[column].column.kind is Kind.FLAG for column in columns):  # "yes or no" would say nothing
        wanted = tuple(Compare(column, Op.IS, "yes") for column in columns[:1])
        return find(state, Find(table, replace(search, filters=search.filters + wanted), listing=True), index, room)
    query = _scope(index, state.topic(table), search, columns)
    matches = Matches(index, query)
    if not matches.count:
        state, acts = no_match(state, index, query, matches, search.filters)
        return state, _unheld(table, search) + acts
    acts = _unheld(table, search)
    words = replace(room, words=room.words // len(columns)).after_search(query.filters).words
    for column in columns:
        found, complete = _distinct(matches, column)
        found = [value for value in found if value not in left_out]
        told: list[str] = []
        for value in found[:MOST_VALUES]:
            if told and len(" ".join([*told, value]).split()) > words:
                break
            told.append(value)
        listing = ValueList(matches.searched, column, tuple(told), complete and len(told) == len(found))
        acts.append(listing if told else NoData(matches.searched, column))
    if state.phase is Phase.NARROWING and state.table == table and not search.filters:
        return state, acts
    return _adopt(state, table, query), acts


def _is_fixed(index: TableIndex, column: str, search: Search) -> bool:
    is_single = index.columns[column].column.kind in (Kind.TEXT, Kind.SCALE)
    return is_single and any(
        isinstance(each, Compare) and each.column == column and each.op is Op.IS for each in search.filters
    )


def _is_exception(index: TableIndex, condition: Filter, columns: Sequence[str]) -> bool:
    """ "Which languages, apart from English?" leaves out a value, and not the rows that have it."""
    name = column_of(condition)
    return isinstance(condition, Not) and name in columns and index.columns[name].column.kind is Kind.LIST


def _distinct(matches: Matches, name: str) -> tuple[Sequence[str], bool]:
    """The column's values among the matches, and whether those are all of them."""
    index, column = matches.index, matches.index.columns[name]
    found, complete = index.values(name), True
    if matches.count < len(index.rows):
        cells = dict.fromkeys(cell for row in matches.first(MOST_SCANNED) if (cell := index.rows[row].get(name)))
        items = [item for cell in cells for item in (split_items(cell) if column.column.kind is Kind.LIST else [cell])]
        found = list({item.lower(): item for item in items}.values())
        complete = matches.count <= MOST_SCANNED
    if len(found) <= MOST_VALUES and all(column.parse(value) is not None for value in found):
        found = sorted(found, key=lambda value: column.parse(value) or 0)
    return found, complete


def aggregate(state: State, command: Aggregate, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    table, search = command.table, command.search
    if not command.columns:
        return count(state, Count(table, search), index)
    query = _scope(index, state.topic(table), search)
    matches = Matches(index, query)
    if matches.count == 1:
        return find(
            _adopt(state, table, query), Find(table, Search(unheld=search.unheld), command.columns), index, room
        )
    if not matches.count:
        state, acts = no_match(state, index, query, matches, search.filters)
        return state, _unheld(table, search) + acts
    acts = _unheld(table, search)
    for name in command.columns[: max(room.rows // 2, 1)]:
        acts.append(_summarize(matches, query, name, command.statistic))
    return _adopt(state, table, query), acts


def _summarize(matches: Matches, query: Query, name: str, statistic: Statistic) -> Act:
    index, column = matches.index, matches.index.columns[name]
    if statistic is Statistic.EXTREMES or column.column.kind is not Kind.QUANTITY:
        lowest, highest = (
            Matches(index, replace(query, order=Order(name, down))).first(1)[0] for down in (False, True)
        )
        if index.number(lowest, name) is None:
            return NoData(matches.searched, name)
        return Extremes(matches.searched, name, lowest, highest)
    rows = as_array(matches.rows)
    numbers = column.numbers[column.codes[rows[~np.isin(rows, list(matches.excluded))]]]
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return NoData(matches.searched, name)
    value = numbers.mean() if statistic is Statistic.AVERAGE else numbers.sum()
    return Figure(matches.searched, name, statistic, float(value))
