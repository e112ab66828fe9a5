"""Questions about particular rows: their cells, a yes or a no, and comparisons."""

from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.acts import Act, AskRow, Describe, Inform, Ranking, Remark, UnheldQuestion, UnknownName, Verdict
from graphtalk.dialogue.commands import Check, Contrast, Current, Find, RowRef, Search, Tell
from graphtalk.dialogue.context import Phase
from graphtalk.dialogue.ordering import rank
from graphtalk.dialogue.references import Unresolved, ask_which, distinguishing, locate, resolve
from graphtalk.dialogue.refining import applicable, comparisons
from graphtalk.dialogue.room import Room, describing, differing, timetable_columns
from graphtalk.dialogue.searching import find
from graphtalk.dialogue.state import Deferred, Query, State
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import Kind
from graphtalk.query.execution import holds
from graphtalk.query.filters import Order

MOST_DESCRIBED = 10
"""Cells in the description of a row."""


def tell(state: State, command: Tell, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    table, key = command.table, index.schema.key
    rows, problems = _resolve_all(state, index, command.rows)
    acts: list[Act] = []
    if rows:
        columns = tuple(column for column in command.columns if column != key)
        again = [column for column in state.topic(table).told if index.schema.column(column)]
        if len(rows) > room.rows and len(command.rows) <= 1:
            problems, rows = [ask_which(index, rows)], ()
        elif columns:
            columns = tuple(dict.fromkeys([*distinguishing(index, rows), *room.fit_columns(index, rows[:1], columns)]))
            wanted, rows = len(rows), room.fit_rows(index, rows, columns)
            acts.append(Inform(table, rows, columns))
            if len(rows) < wanted or not set(command.columns) <= {*columns, key}:
                acts.append(Remark.CUT_SHORT)
        elif not command.unheld:
            rows = rows[: room.rows]
            acts += _describe(index, rows, again, room)
        if rows and command.unheld:
            acts.append(UnheldQuestion(table, rows[: room.rows], partly=bool(columns)))
        state = talk_about(state, index, rows[: room.rows], columns or again)
    elif command.unheld and not command.columns and isinstance(problems[0], AskRow):
        return state, [UnheldQuestion(table, ())]
    state, questions = defer(state, index, problems, Deferred(table, "tell", columns=command.columns))
    return state, acts + questions


def _describe(index: TableIndex, rows: Sequence[int], first: Sequence[str], room: Room) -> list[Act]:
    each = Room(1, room.words // len(rows))
    acts: list[Act] = []
    for row in rows:
        lead = [column for column in (*first, *distinguishing(index, rows)) if column in index.rows[row]]
        columns = list(dict.fromkeys([*lead, *timetable_columns(index.schema), *describing(index, row)]))
        filled = [column for column in columns if column in index.rows[row]]
        acts.append(Describe(index.schema.name, row, each.fit_columns(index, [row], filled[:MOST_DESCRIBED])))
    return acts


def check(state: State, command: Check, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    table = command.table
    if not command.filters:
        return tell(state, Tell(table, (command.row,), command.columns, command.unheld), index, room)
    rows, problems = _resolve_all(state, index, (command.row,))
    if not rows:
        if isinstance(command.row, Current) and isinstance(problems[0], AskRow):
            return find(state, Find(table, Search(filters=command.filters), command.columns), index, room)
        return defer(state, index, problems, Deferred(table, "check", columns=command.columns, filters=command.filters))
    tested = tuple(dict.fromkeys(each.column for condition in command.filters for each in comparisons(condition)))
    beside = tuple(column for column in command.columns if column not in tested and column != index.schema.key)
    rows = room.fit_rows(index, rows, tested + beside)
    results = {row: [holds(index, row, condition) for condition in command.filters] for row in rows}
    yes = tuple(row for row in rows if all(results[row]))
    no = tuple(row for row in rows if not all(result is None or result for result in results[row]))
    acts: list[Act] = [Verdict(table, yes, no, tested)] if yes or no else []
    if unknown := tuple(row for row in rows if row not in yes + no):
        acts.append(Inform(table, unknown, tested))
    if beside:
        acts.append(Inform(table, rows, beside))
    if command.unheld:
        acts.append(UnheldQuestion(table, rows, partly=True))
    return talk_about(state, index, yes + no + unknown, tested + beside), acts


def contrast(state: State, command: Contrast, index: TableIndex, room: Room) -> tuple[State, list[Act]]:
    table, order = command.table, command.order
    rows, problems = _resolve_all(state, index, command.rows)
    if problems:
        return defer(state, index, problems, Deferred(table, "tell", columns=command.columns))
    if len(rows) == 1:
        topic = state.topic(table)
        others = [row for row in locate(index, topic.focus) if row not in rows]
        others = others or [row for row in locate(index, topic.listed or topic.shown[-2:]) if row not in rows]
        is_object = command.yes_no and len(others) == 1  # "is it cheaper than the Grand?"
        rows = (*others, *rows) if is_object and command.rows != (Current(),) else (*rows, *others)
    if len(rows) == 1 and order:
        return find(talk_about(state, index, rows, ()), Find(table, Search(relative=order)), index, room)
    if len(rows) == 1:
        return tell(state, Tell(table, command.rows, command.columns), index, room)
    columns = tuple(column for column in command.columns if column != index.schema.key)
    rows = rows[: max(room.rows, 2)]
    acts: list[Act] = []
    if order and (ranking := _rank(index, rows, order, command.yes_no and len(rows) == 2)):
        acts.append(ranking)
        rows, columns = ranking.rows, tuple(column for column in columns if column != order.column)
    elif order:
        columns = tuple(dict.fromkeys((order.column, *columns)))
    elif not columns:
        telling = [name for name in differing(index, rows) if index.columns[name].column.kind is not Kind.CONTACT]
        columns = tuple(telling or describing(index, rows[0]))
    if columns:
        acts.append(Inform(table, rows, room.fit_columns(index, rows, columns)))
    state = talk_about(state, index, rows, ())
    if acts and isinstance(acts[0], Ranking) and not acts[0].tied:
        state = state.with_topic(table, replace(state.topic(table), focus=(index.rows[rows[0]],)))
    return state, acts or _describe(index, rows, (), room)


def _rank(index: TableIndex, rows: Sequence[int], order: Order, yes_no: bool) -> Ranking | None:
    """None unless every row has a value to be ordered by."""
    values = {row: value for row in rows if (value := rank(index, row, order)) is not None}
    if len(values) < len(rows):
        return None
    ranked = tuple(sorted(rows, key=values.__getitem__))
    tied = values[ranked[0]] == values[ranked[1]]
    return Ranking(index.schema.name, ranked, order, tied, (ranked[0] == rows[0] and not tied) if yes_no else None)


def _resolve_all(
    state: State, index: TableIndex, references: Sequence[RowRef]
) -> tuple[tuple[int, ...], list[Unresolved]]:
    rows: list[int] = []
    problems: list[Unresolved] = []
    for reference in references or (Current(),):
        found = resolve(index, state.topic(index.schema.name), reference)
        if isinstance(found, tuple):
            rows += found
        elif found not in problems:
            problems.append(found)
    return tuple(dict.fromkeys(rows)), problems


def talk_about(state: State, index: TableIndex, rows: Sequence[int], told: Sequence[str]) -> State:
    """Turning to a row that the search in force rules out ends that search."""
    if not rows:
        return state
    topic = state.topic(index.schema.name)
    copies = [index.rows[row] for row in rows]
    filters = applicable(index.schema, topic.query.filters)
    if not any(all(holds(index, row, condition) for condition in filters) for row in rows):
        topic = replace(topic, query=Query(), columns=(), offered=())
    listed = topic.listed if all(row in topic.listed for row in copies) else None
    topic = replace(topic.naming(copies), key=index.schema.key, failed=None, told=tuple(told))
    return state.with_topic(index.schema.name, replace(topic, listed=listed) if listed else topic)


def defer(
    state: State, index: TableIndex, problems: Sequence[Unresolved], request: Deferred
) -> tuple[State, list[Act]]:
    """Says the first problem, and keeps the request for when the row is known."""
    if not problems:
        return state, []
    problem, topic = problems[0], state.topic(index.schema.name)
    candidates: tuple[int, ...] = ()
    match problem:
        case AskRow():
            candidates = problem.candidates
        case UnknownName():
            candidates = problem.similar
            topic = replace(topic, focus=())
    copies = tuple(index.rows[row] for row in candidates)
    if len(copies) > 1:
        topic = replace(topic, listed=copies)
    state = state.with_topic(index.schema.name, topic, Phase.SHOWN if topic.shown or copies else Phase.START)
    return replace(state, pending=replace(request, candidates=copies)), [problem]
