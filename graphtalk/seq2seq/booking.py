"""When a booking may be made. The model proposes one; nothing runs unless the user has asked for it in full."""

from datetime import date

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq.schema import TableSchema
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.values import canonical
from graphtalk.text.english import WEEKDAYS


def requested(state: TurnState) -> Action | None:
    """The booking that the user has just asked for in full, whether or not it has been made already."""
    table, topic, index = state.table, state.topic, state.index
    if not (table and table.details and state.events & {"reserve", "detail"}) or state.missing_details():
        return None
    details: dict[str, str | int] = {
        column.name: int(value) if column.kind == "number" and value.isdecimal() else value
        for column in table.details
        if (value := topic.details.get(column.name))
    }
    if topic.day and _needs_date(state, table, date.fromisoformat(topic.day)):
        details["date"] = topic.day
    if not index:
        return Action(table=table.name, row=None, item=None, details=details)
    row = state.row()
    # A row that the user has not heard of is booked only on their express word.
    ordered = "reserve" in state.events and topic.conditions and not state.missing_wants() and not state.time_is_open()
    if not row or "another" in state.events or not (topic.focus or ordered or "named" in state.events):
        return None
    return Action(table=table.name, row=row.position, item=index.originals[row.position], details=details)


def _needs_date(state: TurnState, table: TableSchema, day: date) -> bool:
    """Whether a booking that takes no date would be for another day: a taxi today, or a train within the week."""
    if any(column.kind == "date" or column.name == "date" for column in table.details):
        return False
    weekdays = [column for column in table.columns if column.kind == "weekday"]
    if not weekdays:
        return day > state.today and any(column.kind == "time" for column in table.details)
    row = state.row()
    runs_on = canonical(weekdays[0], row.cells.get(weekdays[0].name, "")) if row else None
    return (day - state.today).days >= 7 and runs_on == WEEKDAYS[day.weekday()]


def is_repeat(state: TurnState, action: Action) -> bool:
    """Whether `action` has been done, or may have been, so that doing it again would book twice."""
    last = state.topic.booking
    if not last or last.status in ("refused", "failed") or last.details != action.details:
        return False
    return is_in_hand(state)


def is_in_hand(state: TurnState) -> bool:
    """Whether the last booking is of the row that is being talked about."""
    last, row, index = state.topic.booking, state.row(), state.index
    if not (last and last.item and index):
        return last is not None
    header = index.headers[index.schema.key or ""]
    if not row or last.item.get(header) != index.originals[row.position].get(header):
        return False
    return last.row == row.position or index.locate(index.cells(last.item)) == row.position


def due(state: TurnState) -> Action | None:
    """The booking to make now. A mere change of details does not add a second booking to one that stands."""
    action, last = None if state.actions else requested(state), state.topic.booking
    if not action or is_repeat(state, action):
        return None
    stands = last and last.status in ("confirmed", "unknown") and is_in_hand(state)
    return None if stands and "reserve" not in state.events else action
