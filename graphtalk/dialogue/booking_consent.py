"""Checks the reader's commands against the message's own words, so that one misreading cannot book.

A yes counts if the reader found one and the words hold nothing against it, or if the words can only be a yes.
"""

import re
from collections.abc import Sequence

from graphtalk.dialogue.booking import Bookings, Draft, Stage
from graphtalk.dialogue.booking_answers import (
    Reservation,
    is_plain_yes,
    only_acknowledges,
    opens_with_yes,
    refuses_to_book,
    reservation_in,
)
from graphtalk.dialogue.booking_details import describes, details_in, fill
from graphtalk.dialogue.booking_repairs import repair
from graphtalk.dialogue.commands import (
    Agree,
    Book,
    Cancel,
    Change,
    Chat,
    Command,
    Decline,
    Faq,
    Give,
    Given,
    Hesitate,
    Unknown,
)
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog
from graphtalk.text.english import NUMBERS
from graphtalk.text.tokens import words

_IN_PLACE_OF_YES: dict[Reservation, Command] = {
    Reservation.MAYBE: Hesitate(),
    Reservation.NO: Decline(),
    Reservation.QUESTION: Unknown(),
    Reservation.CORRECTION: Decline(),
}


def check_commands(
    bookings: Bookings, commands: Sequence[Command], catalog: Catalog, situation: Situation
) -> Sequence[Command]:
    """The commands to carry out."""
    text, draft = situation.text, bookings.draft
    if not text:
        return commands
    commands = repair(bookings, commands, catalog, situation)
    if any(isinstance(command, Book) for command in commands) and refuses_to_book(text):
        return [Decline() if isinstance(command, Book) else command for command in commands]
    if not draft or not (bookings.stage in (Stage.PROPOSED, Stage.INVITED) or len(bookings.options) == 1):
        return commands
    text = _without_own_words(text, draft)
    follows_side_question = bookings.stage is Stage.PROPOSED and bookings.reminders > 0
    if follows_side_question and only_acknowledges(text, draft.type):
        return [Give(()) if command == Agree() else command for command in commands]
    if is_plain_yes(text, draft.type):
        return [Agree()]
    if bookings.stage is not Stage.PROPOSED:
        return commands
    return _check_answer(bookings, draft, commands, text, catalog, situation)


def _check_answer(
    bookings: Bookings, draft: Draft, commands: Sequence[Command], text: str, catalog: Catalog, situation: Situation
) -> Sequence[Command]:
    """For an answer to a read-back that is more than a plain yes."""
    others = [command for command in commands if command != Agree()]
    is_agreed, reservation = len(others) < len(commands), reservation_in(text, draft.type)
    if reservation in (Reservation.NO, Reservation.MAYBE) and all(map(_says_nothing, others)):
        return [_IN_PLACE_OF_YES[reservation]]
    if not is_agreed and not (opens_with_yes(text) and all(_repeats(command, draft) for command in commands)):
        return commands
    details, rest = details_in(text, situation.now)
    if details and not _are_as_proposed(details, bookings, draft, catalog, situation):
        return others or [Unknown() if draft.type == "cancel" else Give(details)]
    if reservation or _has_other_number(rest, draft) or _names_other_row(text, draft, catalog):
        return others or [_IN_PLACE_OF_YES[reservation] if reservation else Unknown()]
    return [Agree(), *others]


def _are_as_proposed(
    details: Sequence[Given], bookings: Bookings, draft: Draft, catalog: Catalog, situation: Situation
) -> bool:
    if draft.type == "cancel" or draft.subject.table not in catalog.tables:
        booking = bookings.find(draft.booking_id)
        return booking is not None and all(describes(given.text, booking, catalog, situation.now) for given in details)
    filled, doubts = fill(draft, details, catalog, situation.now)
    return not doubts and filled.details == draft.details


def _says_nothing(command: Command) -> bool:
    return isinstance(command, Chat) or command in (Unknown(), Faq(None), Give(()))


def _repeats(command: Command, draft: Draft) -> bool:
    """Whether the command may only say again what was read back."""
    match command:
        case Give(details):
            return bool(details) and draft.type != "cancel"
        case Book(table):
            return draft.type == "book" and table == draft.subject.table
        case Change(details=details):
            return draft.type == "change" and bool(details)
        case Cancel():
            return draft.type == "cancel"
    return False


def _without_own_words(text: str, draft: Draft) -> str:
    """The name of "The Last Stop", or a note of "no nuts", is no refusal when it is said again."""
    for own in (draft.subject.name, *draft.details.values()):
        if isinstance(own, str) and " " in own:
            text = re.sub(rf"(?<!\w){re.escape(own)}(?!\w)", "it", text, flags=re.IGNORECASE)
    return text


def _has_other_number(text: str, draft: Draft) -> bool:
    """ "Yes, 5" is no yes to a table for 4. "One" is more often a pronoun."""
    counts = {value for value in draft.details.values() if isinstance(value, int)}
    said = [word for word in words(text) if word != "one" and word not in words(draft.subject.name)]
    numbers = [NUMBERS.get(word, word) for word in said if word in NUMBERS or word[0].isdecimal()]
    return not {str(number) for number in numbers} <= {str(count) for count in counts}


def _names_other_row(text: str, draft: Draft, catalog: Catalog) -> bool:
    own = (draft.subject.name, *draft.details.values())
    return any(
        link.quality != "partial" and link.column == catalog.tables[link.table].schema.key and link.value not in own
        for link in catalog.linker.link(words(text))
    )
