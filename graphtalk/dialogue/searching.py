"""Finding rows: a new search or a refinement, the rows beyond one that was shown, and more of the same."""

import zlib
from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from graphtalk.dialogue.acts import (
    Act,
    AskColumn,
    Best,
    Inform,
    NoData,
    NoMatch,
    NoMore,
    Offer,
    Remark,
    Searched,
    UnheldWish,
    UnknownName,
)
from graphtalk.dialogue.commands import Find, Search
from graphtalk.dialogue.context import Phase
from graphtalk.dialogue.ordering import as_array, beyond, by_hours, count_ties, ordered, rank
from graphtalk.dialogue.references import Unresolved, distinguishing, locate, resolve
from graphtalk.dialogue.refining import LOWER_BOUNDS, UPPER_BOUNDS, applicable, refine, relax
from graphtalk.dialogue.room import MOST_ROWS, Room, highlights, timetable_columns
from graphtalk.dialogue.state import Query, Relaxation, State, Topic
from graphtalk.kb import Row
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.query.execution import holds
from graphtalk.query.filters import Compare, Filter, Op, Order, column_of

FEW = 3
"""Rows named where the user asked neither for a list nor for the best."""
MOST_OPTIONS = 6


class Matches:
    """The rows that a query finds. Only those at the front are ever read."""

    def __init__(self, index: TableIndex, query: Query) -> None:
        self.index = index
        filters = applicable(index.schema, query.filters)
        order = query.order if query.order and index.schema.column(query.order.column) else None
        self.order = order or _timetable_order(index, filters)
        self.rows = ordered(index, filters, self.order)
        self.excluded = {
            row for row in locate(index, query.excluded) if all(holds(index, row, condition) for condition in filters)
        }
        self.count = len(self.rows) - len(self.excluded)
        self.implied = _implied(index, filters, self.rows)
        self.searched = Searched(index.schema.name, filters + self.implied, self.count, self.order, bool(self.excluded))

    def first(self, count: int, offered: Sequence[int] = ()) -> list[int]:
        """`offered` holds the checksums of rows to pass over."""
        front = self.rows[: count + len(offered) + len(self.excluded)]
        fresh = [row for row in front if not offered or checksum(self.index.rows[row]) not in offered]
        return [row for row in fresh if row not in self.excluded][:count]


def _implied(index: TableIndex, filters: Sequence[Filter], rows: Sequence[int]) -> tuple[Filter, ...]:
    """Where every train from a station runs to one place, that place is told, and not asked for."""
    stated = set(map(column_of, filters))
    places = [it.name for it in index.schema.columns if it.needed and it.kind in (Kind.TEXT, Kind.PLACE)]
    if stated.isdisjoint(places):
        return ()
    found = {name: np.unique(index.columns[name].codes[as_array(rows)]) for name in places if name not in stated}
    only = {name: int(codes[0]) for name, codes in found.items() if len(codes) == 1 and codes[0] >= 0}
    return tuple(Compare(name, Op.IS, index.columns[name].cells[code]) for name, code in only.items())


def checksum(row: Row) -> int:
    return zlib.crc32(msgspec.json.encode(row, order="sorted"))


def _time_bound(index: TableIndex, filters: Sequence[Filter]) -> Compare | None:
    times = timetable_columns(index.schema)
    bounds = [each for each in filters if isinstance(each, Compare) and each.op in LOWER_BOUNDS + UPPER_BOUNDS]
    return next((bound for bound in bounds if bound.column in times), None)


def _timetable_order(index: TableIndex, filters: Sequence[Filter]) -> Order | None:
    """A timetable is read from the time that the user gave, or else from the start of the day."""
    if bound := _time_bound(index, filters):
        return Order(bound.column, descending=bound.op in UPPER_BOUNDS)
    times = timetable_columns(index.schema)
    return Order(times[0], descending=False) if times else None


def find(state: State, command: Find, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    table, search = command.table, command.search
    topic = state.topic(table)
    acts: list[Act] = []
    if search.unheld:
        stated = replace(search, unheld=()) != Search()
        acts.append(UnheldWish(table, search.unheld, searched_anyway=stated))
        if not stated:
            return state.with_topic(table, topic, Phase.NO_MATCH), acts
        room = replace(room, words=room.words * 3 // 4)
    bound = None
    if search.relative:
        search, bound = made_absolute(index, topic, search, search.relative)
    query = merge(index, topic, search)
    matches = Matches(index, query)
    if not matches.count and command.columns and search.filters:
        query = merge(index, Topic(), search)
        matches = Matches(index, query)
    columns = _not_implied(index, command.columns, query.filters)
    if not columns and state.table == table and state.phase in (Phase.NARROWING, Phase.NO_MATCH):
        columns = topic.columns
    if not matches.count:
        state, told = no_match(state, index, query, matches, search.filters, columns, firm=[bound] if bound else [])
        return state, acts + told
    if not query.order and (needed := _needed(index, replace(query, filters=query.filters + matches.implied))):
        topic = replace(topic, query=query, failed=None, columns=columns, offered=(), focus=(), listed=())
        question = AskColumn(matches.searched, needed, _options(matches, needed[0]))
        return state.with_topic(table, topic, Phase.NARROWING, needed[0]), [*acts, question]
    if bound is None and query.filters != topic.query.filters:
        topic = replace(topic, shown=())
    topic = replace(topic, query=query, columns=columns, offered=())
    best = search.order is not None and bound is None and (command.limit or (1 + command.listing)) == 1
    state, told = _offer_best(state, topic, matches, room) if best else _offer(state, topic, matches, command, room)
    return state, acts + told


def _not_implied(index: TableIndex, columns: Sequence[str], filters: Sequence[Filter]) -> tuple[str, ...]:
    """Without the yes/no cells that the reply gives by saying what it searched for."""
    fixed = {each.column for each in filters if isinstance(each, Compare) and each.op is Op.IS}
    return tuple(name for name in columns if name not in fixed or index.columns[name].column.kind is not Kind.FLAG)


def merge(index: TableIndex, topic: Topic, search: Search) -> Query:
    """The message's search, with the earlier conditions that still hold.

    Those of a search that has just failed hold only if the message mends it, or changes one of its conditions.
    """

    def onto(base: Query) -> Query:
        stated = {column_of(condition) for condition in search.filters}
        inherited = base.order if base.order and base.order.column not in (*search.dropped, *stated) else None
        excluded = [index.rows[row] for name in search.excluded for row in name.rows[:MOST_ROWS]]
        return Query(
            refine(index.schema, base.filters, search.filters, search.dropped),
            search.order or inherited,
            (*base.excluded, *(row for row in excluded if row not in base.excluded))[-2 * MOST_ROWS :],
            tuple(dict.fromkeys((*base.waived, *search.dropped))),
        )

    if topic.failed:
        mended = onto(topic.failed)
        if not set(topic.failed.filters) <= set(mended.filters) or Matches(index, mended).count:
            return mended
    return onto(topic.query)


def _anchor(index: TableIndex, topic: Topic, search: Search) -> tuple[int, ...] | Unresolved:
    """The rows that a relative order starts from."""
    if search.anchor is not None:
        return resolve(index, topic, search.anchor)
    return tuple(row for name in search.excluded for row in name.rows[:MOST_ROWS]) or locate(index, topic.focus)


def unresolved_anchor(index: TableIndex, topic: Topic, search: Search) -> Act | None:
    """What to say instead, where the row to compare with is not known, or has nothing to be compared by."""
    if search.relative is None or search.anchor is None:
        return None
    rows = _anchor(index, topic, search)
    if not isinstance(rows, tuple):
        return replace(rows, similar=()) if isinstance(rows, UnknownName) else rows
    if all(rank(index, row, search.relative) is None for row in rows):
        return Inform(index.schema.name, rows[:MOST_ROWS], (search.relative.column,))
    return None


def made_absolute(index: TableIndex, topic: Topic, search: Search, direction: Order) -> tuple[Search, Compare | None]:
    """Turns "cheaper" into a bound, with the nearest rows first. With nothing to compare with, it is an order."""
    rows = _anchor(index, topic, search)
    ranks = {row: rank(index, row, direction) for row in (rows if isinstance(rows, tuple) else ())}
    ranked = [(value, row) for row, value in ranks.items() if value is not None]
    stated = any(column_of(condition) == direction.column for condition in search.filters)
    bound = beyond(index, min(ranked)[1], direction) if ranked and not stated else None
    if bound is None:
        return replace(search, order=search.order or direction), None
    nearest = direction if by_hours(index, direction) else Order(direction.column, not direction.descending)
    dropped = (*search.dropped, direction.column)
    if search.anchor is not None:  # as in `talk_about`, naming a row that the search rules out ends that search
        filters = applicable(index.schema, topic.query.filters)
        if not all(holds(index, min(ranked)[1], each) for each in filters if column_of(each) != direction.column):
            dropped += tuple(map(column_of, filters))
    return replace(search, filters=(*search.filters, bound), order=search.order or nearest, dropped=dropped), bound


def _needed(index: TableIndex, query: Query) -> tuple[str, ...]:
    """The first group of needed columns that has no condition. Times are shown, so they are not asked for."""
    known = {*map(column_of, query.filters), *query.waived}
    if index.schema.key in known:
        return ()
    for group in dict.fromkeys(column.needed for column in index.schema.columns if column.needed):
        columns = [column for column in index.schema.columns if column.needed == group]
        if not any(column.name in known or column.kind is Kind.TIME for column in columns):
            return tuple(column.name for column in columns)
    return ()


def _options(matches: Matches, name: str) -> tuple[str, ...]:
    column = matches.index.columns[name]
    codes = [code for code in np.unique(column.codes[as_array(matches.rows)]).tolist() if code >= 0]
    return tuple(column.cells[code] for code in codes) if 1 < len(codes) <= MOST_OPTIONS else ()


def no_match(
    state: State,
    index: TableIndex,
    query: Query,
    matches: Matches,
    new: Sequence[Filter],
    columns: tuple[str, ...] = (),
    firm: Sequence[Filter] = (),
) -> tuple[State, list[Act]]:
    table = index.schema.name
    give_up = relax(index, query.filters, new, firm)
    wider = replace(query, filters=tuple(condition for condition in query.filters if condition not in give_up))
    if len(give_up) == 1 and isinstance(bound := give_up[0], Compare) and bound.op in LOWER_BOUNDS + UPPER_BOUNDS:
        wider = replace(wider, order=wider.order or Order(bound.column, descending=bound.op in LOWER_BOUNDS))
    would_match = Matches(index, wider).count if give_up else 0
    topic = state.topic(table)
    # A firm bound came from "cheaper", and means nothing once the customer turns to other rows.
    topic = replace(topic, failed=None if firm else query, columns=columns, focus=topic.focus if firm else ())
    pending = Relaxation(table, wider, columns) if would_match else None
    state = replace(state.with_topic(table, topic, Phase.NO_MATCH), pending=pending)
    return state, [NoMatch(matches.searched, give_up if would_match else (), would_match)]


def take_up(state: State, offer: Relaxation, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    """Runs the wider search that an empty one offered."""
    topic = replace(state.topic(offer.table), query=offer.query, failed=None, shown=())
    return find(state.with_topic(offer.table, topic), Find(offer.table, Search(), offer.columns), index, room)


def _offer(state: State, topic: Topic, matches: Matches, command: Find, room: Room) -> tuple[State, list[Act]]:
    if command.limit or command.listing or topic.columns:
        wanted = page = min(command.limit or MOST_ROWS, MOST_ROWS)
    else:
        nearest = command.search.relative or _time_bound(matches.index, topic.query.filters)
        wanted, page = 1 if nearest and timetable_columns(matches.index.schema) else FEW, 1
    return _page(state, replace(topic, page=page), matches, matches.first(wanted), room)


def _page(state: State, topic: Topic, matches: Matches, rows: Sequence[int], room: Room) -> tuple[State, list[Act]]:
    index, searched = matches.index, matches.searched
    schema, room = index.schema, room.after_search(searched.filters)
    asked = [name for name in topic.columns if name != schema.key and schema.column(name)]
    columns = room.fit_columns(index, rows[:1], asked)
    beside = () if topic.columns else highlights(index, searched.filters, searched.order)
    if not topic.columns:
        beside = tuple(dict.fromkeys((*beside, *distinguishing(index, rows))))
    named = room.fit_rows(index, rows, columns or beside)
    remaining = max(matches.count - len(topic.offered) - len(named), 0)
    offer = Offer(searched, named, columns, beside, remaining, continued=bool(topic.offered))
    cut = [Remark.CUT_SHORT] if len(columns) < len(asked) else []
    return _offered(state, topic, index, named), [offer, *cut]


def _offer_best(state: State, topic: Topic, matches: Matches, room: Room) -> tuple[State, list[Act]]:
    index, order = matches.index, matches.order
    assert order is not None
    front = matches.first(FEW)
    if order.column not in index.rows[front[0]]:
        return state, [NoData(matches.searched, order.column)]
    if rank(index, front[0], order) is None:
        return _page(state, replace(topic, page=FEW), matches, front, room)
    room = room.after_search(matches.searched.filters)
    ties = count_ties(index, matches.rows, front[0], order, matches.excluded)
    columns = tuple(name for name in topic.columns if name not in (index.schema.key, order.column))
    if not topic.columns:
        columns = tuple(name for name in timetable_columns(index.schema) if name != order.column)
    columns = room.fit_columns(index, front[:1], columns)
    rows = room.fit_rows(index, front[: ties + 1] if ties < FEW else front[:1], (order.column, *columns))
    best = Best(matches.searched, order, rows, ties, columns)
    return _offered(state, replace(topic, page=1), index, rows), [best]


def _offered(state: State, topic: Topic, index: TableIndex, rows: Sequence[int]) -> State:
    copies = [index.rows[row] for row in rows]
    offered = (*topic.offered, *map(checksum, copies))
    topic = replace(topic, key=index.schema.key, failed=None, offered=offered, listed=(), told=())
    return state.with_topic(index.schema.name, topic.naming(copies))


def more(state: State, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    table = index.schema.name
    topic = state.topic(table)
    matches = Matches(index, topic.query)
    if not topic.offered and topic.focus:
        seen = [
            row for row in locate(index, topic.focus) if all(holds(index, row, f) for f in matches.searched.filters)
        ]
        topic = replace(topic, offered=tuple(checksum(index.rows[row]) for row in seen))
    if not matches.count:
        return no_match(state, index, topic.query, matches, ())
    if rows := matches.first(topic.page, topic.offered):
        return _page(state, topic, matches, rows, room)
    return state.with_topic(table, replace(topic, failed=None)), [NoMore(matches.searched)]
