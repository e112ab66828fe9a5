"""What the models were never taught to say: a read-back, a question about a detail, and why nothing was booked."""

from collections.abc import Sequence
from datetime import date

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq.details import Doubt, kind_of
from graphtalk.seq2seq.memory import Held
from graphtalk.seq2seq.rendering import Piece, Quote, list_of, spoken
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.details import Kind

NOT_BOOKED = "all right , i have made no new booking . is there anything else i can help you with ?"
NOT_KNOWN = "sorry , i do not know that . i have made no new booking ."
UNCLEAR = "i have not booked it yet ."
EARLIER_STANDS = "your earlier booking still stands ."
ONE_AT_A_TIME = "i take one booking at a time , so please ask for the other one afterwards ."

_PROBLEMS = {
    "past": "that {} has passed .",
    "impossible": "there is no such {} .",
    "weekday": "that date falls on another day of the week .",
    "order": "",
    "vague": "",
}
_QUESTIONS = {
    "date": "which day would you like ?",
    "until": "what is the last day ?",
    "time": "what time would you like ?",
    "nights": "how many nights will you stay ?",
    "people": "how many people is it for ?",
}
_CANNOT_CHANGE = "sorry , i cannot change or cancel a booking , so nothing has changed . please ask a member of staff ."
_ONE_TIME = "i need one exact time , by the local clock ."
_DAY = Column("date", "date")
_DAYS_WITHOUT_YEAR = 180


def read_back(action: Action, table: TableSchema, row: Held | None, today: date) -> list[Piece]:
    pieces: list[Piece] = ["shall", "i", "book"]
    if row and table.key:
        pieces.append(_cell(table, table.key, row))
        is_timetable = any(column.kind in ("time", "weekday") for column in table.columns)
        shown = [c for c in table.columns if is_timetable and c.searched and c.name in row.cells]
        for column in shown:
            pieces += ["(" if column is shown[0] else ",", *column.label.split(), _cell(table, column.name, row)]
        pieces += [")"] if shown else []
    else:
        pieces += ["a", *table.label.split()]
    for name, value in action.details.items():
        column = table.slot(name) or _DAY
        quote = _quote(table, column, str(value), today)
        if column.kind == "number":
            pieces += ["for", quote, column.label.removeprefix("number of ")]
        else:
            pieces += [*_preposition(table, column).split(), quote]
    return [*pieces, "?"]


def cannot_change(booking: Action | None) -> list[Piece]:
    """With the reference that the staff will ask for."""
    pieces: list[Piece] = [*_CANNOT_CHANGE.split()]
    if booking and booking.status == "confirmed" and booking.reference:
        reference = Quote(booking.reference, "action", booking.table, None, None, "reference")
        pieces += ["your", "reference", "is", reference, "."]
    return pieces


def question(doubt: Doubt, table: TableSchema, today: date) -> list[Piece]:
    pieces: list[Piece] = [*_PROBLEMS[doubt.problem].format("time" if doubt.kind == "time" else "day").split()]
    if doubt[:2] == ("time", "vague"):
        pieces += _ONE_TIME.split()
    if doubt.options:
        options = [_quote(table, _DAY, day.isoformat(), today) for day in doubt.options]
        return [*pieces, "do", "you", "mean", *list_of(options), "?"]
    return [*pieces, *_QUESTIONS[doubt.kind].split()]


def asking_only(kind: Kind, pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Cut a closing question that asks for `kind` and goes on to ask for more."""
    *asked, mark = _QUESTIONS[kind].split()
    for start in range(len(pieces)):
        if list(pieces[start : start + len(asked) + 1]) == [*asked, ","] and pieces[-1] == mark:
            return [*pieces[:start], *asked, mark]
    return pieces


def _preposition(table: TableSchema, column: Column) -> str:
    kind = kind_of(column)
    if kind == "date":
        return "from" if any(kind_of(other) in ("nights", "until") for other in table.details) else "on"
    if kind == "time" and column.label == "time":
        return "at"
    return {"until": "until", "departure": "from", "destination": "to"}.get(kind or column.name, f"with {column.label}")


def _cell(table: TableSchema, name: str, row: Held) -> Quote:
    column = table.slot(name)
    assert column is not None
    return Quote(row.cells[name], "kb", table.name, name, row.position, table.link_type(column))


def _quote(table: TableSchema, column: Column, value: str, today: date) -> Quote:
    text = spoken(column, value)
    if column.kind == "date" and (date.fromisoformat(value) - today).days > _DAYS_WITHOUT_YEAR:
        text += f" {value[:4]}"
    return Quote(text, "user", table.name, column.name, None, table.link_type(column), value)
