"""A command in plain words, for `explain`. It is for the operator, so it uses the columns' own names."""

from collections.abc import Iterable, Sequence

from graphtalk.dialogue import commands as c
from graphtalk.query.filters import AnyOf, Compare, Filter, Not, Op, Order

_OPS = {
    Op.IS: "is",
    Op.MIN: "is at least",
    Op.MAX: "is at most",
    Op.ABOVE: "is above",
    Op.BELOW: "is below",
    Op.ABOUT: "is about",
    Op.CONTAINS: "contains",
    Op.FILLED: "is filled in",
}
_CHAT = {
    c.ChatKind.GREET: "greet",
    c.ChatKind.THANKS: "say thanks",
    c.ChatKind.BYE: "say goodbye",
    c.ChatKind.HELP: "ask what the assistant can do",
}
_UNHELD = "something that no column holds"


def describe(command: c.Command) -> str:
    match command:
        case c.Find(table, search, columns, listing, limit):
            verb = _words("list" if listing else "find", limit and f"{limit} of", table)
            return _clauses(_searching(verb, search), columns and f"telling {_and(columns)}")
        case c.Count(table, search):
            return _searching(f"count {table}", search)
        case c.Values(table, search, columns):
            return _searching(f"list the values of {_and(columns)} in {table}", search)
        case c.Aggregate(table, search, columns, statistic):
            return _searching(f"give the {statistic} of {_and(columns)} in {table}", search)
        case c.Tell(table, rows, columns, unheld):
            asked = [*columns, _UNHELD] if unheld else columns
            return _words(f"tell {_and(asked)} of" if asked else "describe", _rows(rows, table))
        case c.Check(table, row, filters, columns, unheld):
            asked = [*columns, _UNHELD] if unheld else columns
            whether = f"check whether {_and(map(_condition, filters))} for {_rows([row], table)}"
            return _clauses(whether, asked and f"telling {_and(asked)}")
        case c.Contrast(table, rows, columns, order):
            return _clauses(_words("compare", _rows(rows, table), columns and f"by {_and(columns)}"), _order(order))
        case c.Book(table, row, details, search):
            return _clauses(_searching(f"book {_rows([row], table)}", search), _details(details))
        case c.Give(details):
            return f"give {_details(details)}"
        case c.Availability(table, row, details):
            return _clauses(f"ask whether {_rows([row], table)} is available", _details(details))
        case c.Change(table, row, details, old):
            return _clauses(f"change the booking of {_rows([row], table)}", _old(old), _details(details))
        case c.Cancel(table, row, old):
            return _clauses(f"cancel the booking of {_rows([row], table)}", _old(old))
        case c.Faq(entry):
            return "ask a question that no FAQ answers" if entry is None else f"ask FAQ number {entry + 1}"
        case c.Chat(kind):
            return _CHAT[kind]
        case c.More():
            return "show more"
        case c.Reset():
            return "start again"
        case c.Recall():
            return "ask what has been booked"
        case c.Agree():
            return "agree"
        case c.Decline():
            return "decline"
        case c.Hesitate():
            return "hesitate"
        case c.Handoff():
            return "ask for a person"
        case c.Unknown():
            return "not understood"


def _words(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part)


def _clauses(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)


def _and(parts: Iterable[str]) -> str:
    return " and ".join(parts)


def _quoted(texts: Iterable[str]) -> str:
    return _and(f'"{text}"' for text in texts)


def _condition(condition: Filter) -> str:
    match condition:
        case Compare(column, op, value):
            return _words(column, _OPS[op], value if isinstance(value, str) else f"{value:.12g}")
        case AnyOf(options):
            return "(" + " or ".join(map(_condition, options)) + ")"
        case Not(inner):
            return f"not {_condition(inner)}" if isinstance(inner, AnyOf) else f"not ({_condition(inner)})"


def _order(order: Order | None) -> str:
    return f"{'highest' if order.descending else 'lowest'} {order.column} first" if order else ""


def _searching(start: str, search: c.Search) -> str:
    relative = search.relative
    return _clauses(
        _words(start, search.filters and f"where {_and(map(_condition, search.filters))}"),
        _order(search.order),
        relative
        and f"with a {'higher' if relative.descending else 'lower'} {relative.column}"
        + (f" than {_row(search.anchor)}" if search.anchor else ""),
        *(f"with the {each.column} of {_rows([each.row], each.table or 'the last table')}" for each in search.shared),
        search.dropped and f"whatever the {_and(search.dropped)}",
        search.excluded and f"other than {_quoted(name.text for name in search.excluded)}",
        search.unheld and f"though no column holds {_quoted(search.unheld)}",
    )


def _rows(rows: Sequence[c.RowRef], table: str) -> str:
    return f"{_and(map(_row, rows or [c.Current()]))} in {table}"


def _row(row: c.RowRef) -> str:
    match row:
        case c.Named(text, rows):
            return f'"{text}"' if rows else f'"{text}" (not listed)'
        case c.Ordinal(place):
            return "the last row shown" if place == -1 else f"row {place + 1 if place >= 0 else place} of those shown"
        case c.Current():
            return "the current row"


def _details(details: Sequence[c.Given]) -> str:
    return _and(f'{given.detail} "{given.text}"' for given in details)


def _old(old: Sequence[str]) -> str:
    return f"the one for {_quoted(old)}" if old else ""
