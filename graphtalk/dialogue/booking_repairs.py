"""Mends a reading where the booking in hand shows what was meant."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.booking import Bookings, Stage
from graphtalk.dialogue.booking_answers import Reservation, replaces, reservation_in
from graphtalk.dialogue.booking_details import details_in
from graphtalk.dialogue.booking_slots import slot_for
from graphtalk.dialogue.commands import Book, Change, Command, Faq, Find, Give, Given, Named, Recall, Tell, Unknown
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.schema import DetailKind, Kind
from graphtalk.query.filters import column_of
from graphtalk.text.english import word_set
from graphtalk.text.tokens import words

_BESIDE_DETAILS = word_set(
    "ok okay yes yeah then please thanks on at for the is fine it say about , . ! "
    "i we will be arrive arriving start starting from"
)
_CHOICE = re.compile(
    r"(?:(?:ok|okay|yes|i|we|'ll|will|take|go|with|for|,) )*"
    r"((?:the )?(?:later|latest|earlier|earliest|first|second|third|last))"
    r"(?: one| time| slot)?(?: please| then| [,.!])*"
)
_LEAD = re.compile(r"^(?:from|to|at|under|it'?s) ", re.IGNORECASE)
_REFERENCE = re.compile(r"(?i)\b(?:reference|confirmation|booking|reservation) (?:number|code)\b")
_CONTACT = re.compile(r"(?i)phone|contact|address|post ?code|e-?mail")
_LONGEST_NAME = 6
_WHEN = (DetailKind.DATE, DetailKind.TIME)


def repair(
    bookings: Bookings, commands: Sequence[Command], catalog: Catalog, situation: Situation
) -> Sequence[Command]:
    text, draft = situation.text, bookings.draft
    if (bookings.options or bookings.candidates) and (choice := _CHOICE.fullmatch(" ".join(words(text)))):
        return [Give((Given(DetailKind.TIME, choice[1]),))]
    commands = _without_number_for_reference(bookings, commands, catalog, situation)
    match commands:
        case [Change(details=(), old=()) as request]:
            details, _ = details_in(text, situation.now)
            return [replace(request, details=tuple(d for d in details if f" to {d.text}" in text))]
        case [Tell(columns=()) | Unknown()] if bookings.asked and _is_name_or_place(bookings, text, catalog):
            return [Give((Given(bookings.asked, _LEAD.sub("", text)),))]
        case [Book() as request] if _searches_by_hours(request, catalog):
            details, _ = details_in(text, situation.now)
            return [replace(request, details=tuple(d for d in details if d.detail in _WHEN) + request.details)]
        case [Find() | Unknown() | Faq(None), *_] if draft and bookings.stage is Stage.COLLECTING and bookings.asked:
            details, rest = details_in(text, situation.now)
            if details and _BESIDE_DETAILS.issuperset(words(rest)):
                return [Give(details)]
            is_statement = reservation_in(text, "book", (Reservation.QUESTION, Reservation.MAYBE)) is None
            if bookings.asked == DetailKind.NOTE and is_statement:
                return [Give((Given(DetailKind.NOTE, text),))]
        case [Tell(table, (Named() as row,), (), False)] if draft and bookings.is_open and replaces(text):
            if table == draft.subject.table and draft.type == "book":  # "Sorry, I meant the Grand."
                return [Book(table, row)]
    return _with_date_of_travel(commands, catalog, situation)


def _without_number_for_reference(
    bookings: Bookings, commands: Sequence[Command], catalog: Catalog, situation: Situation
) -> Sequence[Command]:
    """A booking's "reference number" is no row's phone number."""
    if not _REFERENCE.search(situation.text) or _CONTACT.search(situation.text):
        return commands
    others = [command for command in commands if not _tells_only_contacts(command, catalog)]
    details, _ = details_in(situation.text, situation.now)
    if others or not commands:
        return others
    return [Give(details)] if details and bookings.is_open else [Recall()] if bookings.has_booking else commands


def _tells_only_contacts(command: Command, catalog: Catalog) -> bool:
    if not isinstance(command, Tell) or not (schema := catalog.tables[command.table].schema).bookable:
        return False
    columns = map(schema.column, command.columns)
    return all(column and column.kind is Kind.CONTACT for column in columns)


def _with_date_of_travel(commands: Sequence[Command], catalog: Catalog, situation: Situation) -> Sequence[Command]:
    """A train's date and a taxi's are assumed where none is given, so one that was missed would not be asked for."""
    request = commands[0] if len(commands) == 1 else None
    if not isinstance(request, Find | Book):
        return commands
    schema = catalog.tables[request.table].schema
    if not schema.bookable or not any(column.needed for column in schema.columns):
        return commands
    dates = tuple(given for given in details_in(situation.text, situation.now)[0] if given.detail == DetailKind.DATE)
    if len(dates) != 1:
        return commands
    if isinstance(request, Find):
        return [request, Give(dates)]
    is_given = any(given.detail == DetailKind.DATE for given in request.details)
    return commands if is_given else [replace(request, details=request.details + dates)]


def _is_name_or_place(bookings: Bookings, text: str, catalog: Catalog) -> bool:
    """Whether one was asked for, and the message is a few words that raise nothing else."""
    index = catalog.tables.get(bookings.table or "")
    slot = slot_for(index.schema, bookings.asked or "") if index else None
    is_asked = slot is not None and slot.kind in (None, DetailKind.NAME)
    return is_asked and len(words(text)) <= _LONGEST_NAME and reservation_in(text, "book") is None


def _searches_by_hours(request: Book, catalog: Catalog) -> bool:
    """Whether the day or the time that is wanted was taken only as a condition on opening hours."""
    schema = catalog.tables[request.table].schema
    columns = (schema.column(column_of(condition)) for condition in request.search.filters)
    is_given = any(given.detail in _WHEN for given in request.details)
    return not is_given and any(column and column.kind is Kind.HOURS for column in columns)
