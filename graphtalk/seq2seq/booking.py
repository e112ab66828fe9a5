"""When a booking may be made. The model proposes one; nothing runs unless the user has asked for it in full."""

from datetime import date

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq.schema import TableSchema
from graphtalk.seq2seq.state import Scene
from graphtalk.seq2seq.values import canonical
from graphtalk.text.english import WEEKDAYS


def requested(scene: Scene) -> Action | None:
    """The booking that the user has just asked for in full, whether or not it has been made already."""
    table, topic, index = scene.table, scene.topic, scene.index
    if not (table and table.details and scene.events & {"reserve", "detail"}) or scene.missing_details():
        return None
    details: dict[str, str | int] = {
        column.name: int(value) if column.kind == "number" and value.isdecimal() else value
        for column in table.details
        if (value := topic.details.get(column.name))
    }
    if topic.day and _needs_date(scene, table, date.fromisoformat(topic.day)):
        details["date"] = topic.day
    if not index:
        return Action(table=table.name, row=None, item=None, details=details)
    row = scene.row()
    # A row that the user has not heard of is booked only on their express word.
    ordered = "reserve" in scene.events and topic.conditions and not scene.missing_wants() and not scene.time_is_open()
    if not row or "another" in scene.events or not (topic.focus or ordered or "named" in scene.events):
        return None
    return Action(table=table.name, row=row.position, item=index.originals[row.position], details=details)


def _needs_date(scene: Scene, table: TableSchema, day: date) -> bool:
    """Whether a booking that takes no date would be for another day: a taxi today, or a train within the week."""
    if any(column.kind == "date" or column.name == "date" for column in table.details):
        return False
    weekdays = [column for column in table.columns if column.kind == "weekday"]
    if not weekdays:
        return day > scene.today and any(column.kind == "time" for column in table.details)
    row = scene.row()
    runs_on = canonical(weekdays[0], row.cells.get(weekdays[0].name, "")) if row else None
    return (day - scene.today).days >= 7 and runs_on == WEEKDAYS[day.weekday()]


def is_repeat(scene: Scene, action: Action) -> bool:
    """Whether `action` has been done, or may have been, so that doing it again would book twice."""
    last = scene.topic.booking
    if not last or last.status in ("refused", "failed") or last.details != action.details:
        return False
    return is_in_hand(scene)


def is_in_hand(scene: Scene) -> bool:
    """Whether the last booking is of the row that is being talked about."""
    last, row, index = scene.topic.booking, scene.row(), scene.index
    if not (last and last.item and index):
        return last is not None
    header = index.headers[index.schema.key or ""]
    if not row or last.item.get(header) != index.originals[row.position].get(header):
        return False
    return last.row == row.position or index.locate(index.cells(last.item)) == row.position


def due(scene: Scene) -> Action | None:
    """The booking to make now. A mere change of details does not add a second booking to one that stands."""
    action, last = None if scene.actions else requested(scene), scene.topic.booking
    if not action or is_repeat(scene, action):
        return None
    stands = last and last.status in ("confirmed", "unknown") and is_in_hand(scene)
    return None if stands and "reserve" not in scene.events else action
