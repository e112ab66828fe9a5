"""Carries out a message's commands. It is pure: an action that is due is one of the acts."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from graphtalk.dialogue import booking_policy, searching, summaries, telling
from graphtalk.dialogue.acts import (
    Act,
    AskColumn,
    AskRow,
    FaqAnswer,
    Remark,
    UnheldQuestion,
    UnheldWish,
    UnknownName,
)
from graphtalk.dialogue.booking_answers import asks_for_advice, leaves_the_choice
from graphtalk.dialogue.booking_references import spell_out
from graphtalk.dialogue.commands import (
    Aggregate,
    Agree,
    Availability,
    Book,
    Cancel,
    Change,
    Chat,
    ChatKind,
    Check,
    Command,
    Contrast,
    Count,
    Current,
    Decline,
    Faq,
    Find,
    Give,
    Given,
    Handoff,
    Hesitate,
    More,
    Named,
    Recall,
    Reset,
    RowRef,
    Search,
    Tell,
    Unknown,
    Values,
)
from graphtalk.dialogue.comparatives import among_listed
from graphtalk.dialogue.context import Phase
from graphtalk.dialogue.references import ask_which, locate, resolve
from graphtalk.dialogue.refining import applicable
from graphtalk.dialogue.reply import Action
from graphtalk.dialogue.room import Room
from graphtalk.dialogue.sharing import with_same_conditions, with_shared_cells
from graphtalk.dialogue.situation import Situation
from graphtalk.dialogue.state import Deferred, Relaxation, State
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.query.filters import Compare

__all__ = ["Situation", "settle", "step"]

MOST_FAILURES = 3
"""Turns in a row that cannot be answered, before a person is called."""

_CHAT = {
    ChatKind.GREET: Remark.GREETING,
    ChatKind.THANKS: Remark.THANKS,
    ChatKind.BYE: Remark.GOODBYE,
    ChatKind.HELP: Remark.HELP,
}
_PLEASANTRIES = (Remark.GREETING, Remark.THANKS, Remark.PROMPT, Remark.DECLINED, Remark.TAKE_YOUR_TIME)

Step = tuple[State, list[Act]]


def step(state: State, commands: Sequence[Command], catalog: Catalog, situation: Situation) -> Step:
    commands = spell_out(state, commands, catalog, situation.text)
    commands = booking_policy.check_commands(state.bookings, commands, catalog, situation)
    commands = [among_listed(state, command, catalog, situation.text) for command in commands]
    turn = _Turn(state, commands, catalog, situation)
    state = replace(state, pending=None, bookings=booking_policy.start_turn(state.bookings, commands))
    acts: list[Act] = []
    for command in commands or [Unknown()]:
        if picked := booking_policy.pick(state.bookings, command, catalog, situation):
            state = replace(state, bookings=picked)
        else:
            state, told = turn.carry_out(state, command)
            acts += [act for act in told if act not in acts]
    acts = [act for act in acts if act not in _PLEASANTRIES] or acts[-1:]
    state, acts = _count_failures(state, acts)
    quiet = state.pending is not None or any(map(_takes_the_floor, acts))
    bookings, told_of_bookings = booking_policy.end_turn(state.bookings, commands, catalog, situation, quiet=quiet)
    if told_of_bookings:
        acts = [act for act in acts if act not in _PLEASANTRIES]
    return replace(state, bookings=bookings), [*acts, *told_of_bookings] or [Remark.PROMPT]


def settle(state: State, action: Action, catalog: Catalog, situation: Situation) -> Step:
    """Takes in an action's outcome. The acts replace the turn's `Run`."""
    bookings, acts = booking_policy.settle(state.bookings, action, catalog, situation)
    return replace(state, bookings=bookings), [*acts]


def _takes_the_floor(act: Act) -> bool:
    """Whether a booking in hand should not be brought up after this."""
    return isinstance(act, AskColumn) or act in (Remark.HANDOFF, Remark.HANDOFF_AFTER_FAILURES, Remark.GOODBYE)


def _is_failure(act: Act) -> bool:
    return isinstance(act, UnheldQuestion | UnheldWish | UnknownName) or act in (Remark.FALLBACK, Remark.NO_ANSWER)


def _count_failures(state: State, acts: list[Act]) -> Step:
    if not acts or not all(map(_is_failure, acts)):
        return replace(state, failures=0), acts
    if state.failures + 1 < MOST_FAILURES:
        return replace(state, failures=state.failures + 1), acts
    return replace(state, failures=0), [*acts, Remark.HANDOFF_AFTER_FAILURES]


class _Turn:
    """What holds for all the commands of one message."""

    def __init__(self, before: State, commands: Sequence[Command], catalog: Catalog, situation: Situation) -> None:
        self.catalog, self.situation, self.commands = catalog, situation, commands
        self.pending = before.pending if before.pending and before.pending.table in catalog.tables else None
        about_rows = Find | Values | Aggregate | Tell | Check | Contrast | More
        self.room = Room.shared_by(
            sum(isinstance(command, about_rows) for command in commands), before.bookings.is_open
        )

    def carry_out(self, state: State, command: Command) -> Step:
        match command:
            case Find() | Count() | Values() | Aggregate() | Tell() | Check() | Contrast():
                index = self.catalog.tables[command.table]
                if index.schema.key is None:
                    return self._ask_about_service(state, command, index)
                return self._resume(state, command, index) or self._look_up(state, command, index)
            case More():
                current = self._current_table(state)
                return searching.more(state, current, self.room) if current else (state, [Remark.PROMPT])
            case Reset():
                alone = len(self.commands) == 1
                return State(bookings=booking_policy.reset(state.bookings)), [Remark.STARTED_OVER] if alone else []
            case Faq(entry, unsure):
                return state, [Remark.NO_ANSWER if entry is None else FaqAnswer(entry, unsure)]
            case Book() | Availability():
                return self._book(state, command)
            case Change() | Cancel():
                return self._amend(state, command)
            case Agree() | Decline() | Hesitate():
                return self._answer(state, command)
            case Give() if isinstance(self.pending, Deferred) and self.pending.request in ("book", "availability"):
                return self._keep_details(state, command, self.pending)
            case Give() | Recall():
                return self._to_booking_in_hand(state, command)
            case Handoff():
                return state, [Remark.HANDOFF]
            case Chat(kind):
                return state, [_CHAT[kind]]
            case Unknown():
                return state, [Remark.FALLBACK if len(self.commands) <= 1 else Remark.NO_ANSWER]

    def _look_up(
        self, state: State, command: Find | Count | Values | Aggregate | Tell | Check | Contrast, index: TableIndex
    ) -> Step:
        if isinstance(command, Find | Count | Values | Aggregate):
            search = with_shared_cells(state, command.search, index, self.catalog, self.situation.now.date())
            if not isinstance(search, Search):
                return state, [search]
            if problem := searching.unresolved_anchor(index, state.topic(command.table), search):
                return state, [problem]
            command = replace(command, search=with_same_conditions(state, search, index, self.situation.text))
        match command:
            case Find(table) if (
                isinstance(self.pending, Relaxation)
                and (table, command.search) == (self.pending.table, Search())
                and asks_for_advice(self.situation.text)
            ):
                return searching.take_up(state, self.pending, index, self.room)
            case Find(columns=columns, listing=False, limit=None) if (
                columns and command.search == Search() and state.topic(command.table).focus
            ):
                return telling.tell(state, Tell(command.table, (Current(),), columns), index, self.room)
            case Find():
                return searching.find(state, command, index, self.room)
            case Count():
                return summaries.count(state, command, index)
            case Values():
                return summaries.values(state, command, index, self.room)
            case Aggregate():
                return summaries.aggregate(state, command, index, self.room)
            case Tell():
                return telling.tell(state, command, index, self.room)
            case Check():
                return telling.check(state, command, index, self.room)
            case Contrast():
                return telling.contrast(state, command, index, self.room)

    def _current_table(self, state: State) -> TableIndex | None:
        """The table being talked about, or the only one."""
        tables = [index for index in self.catalog.tables.values() if index.schema.key is not None]
        known = [index for index in tables if index.schema.name == state.table] or tables
        return known[0] if len(known) == 1 else None

    def _ask_about_service(self, state: State, command: Command, index: TableIndex) -> Step:
        """A service with no rows can only be booked."""
        table = index.schema.name
        if isinstance(command, Find):
            conditions = [each for each in command.search.filters if isinstance(each, Compare)]
            details = tuple(Given(each.column, str(each.value)) for each in conditions)
            return self._to_booking(state, Book(table, Current(), details), index, None)
        if any(booking.subject.table == table for booking in state.bookings.standing):
            return self._to_booking(state, Recall(), index, None)
        return state, [UnheldQuestion(table, ())]

    def _resume(self, state: State, command: Command, index: TableIndex) -> Step | None:
        """Goes on with the request that was waiting, if the command only says which row is meant."""
        waiting = self.pending
        if not isinstance(waiting, Deferred) or waiting.table != index.schema.name:
            return None
        match command:
            case Tell(rows=(reference,), columns=(), unheld=False):
                if isinstance(reference, Current) and len(waiting.candidates) == 1:
                    return self._take_up(state, waiting)
                return self.carry_out(state, self._request(waiting, reference, index))
            case Find(columns=()) if waiting.request == "book" and state.phase is Phase.NARROWING:
                return self._book(state, Book(waiting.table, Current(), search=command.search))
            case Find(columns=(), listing=False) if len(waiting.candidates) > 1 and command.search != Search():
                found, acts = searching.find(state, command, index, self.room)
                focus = found.topic(waiting.table).focus
                if len(focus) == 1 and focus[0] in waiting.candidates and self.situation.confirm:
                    return self.carry_out(found, self._request(waiting, Current(), index))
                return found, acts
        return None

    def _request(self, waiting: Deferred, row: RowRef, index: TableIndex) -> Command:
        self.pending = None
        columns = tuple(column for column in waiting.columns if index.schema.column(column))
        match waiting.request:
            case "tell":
                return Tell(waiting.table, (row,), columns)
            case "check":
                return Check(waiting.table, row, applicable(index.schema, waiting.filters), columns)
            case "book":
                return Book(waiting.table, row)
            case "availability":
                return Availability(waiting.table, row)

    def _take_up(self, state: State, offer: Relaxation | Deferred) -> Step:
        index = self.catalog.tables[offer.table]
        if isinstance(offer, Relaxation):
            return searching.take_up(state, offer, index, self.room)
        rows = locate(index, offer.candidates)
        if len(rows) != 1:
            return telling.defer(state, index, [ask_which(index, rows)], offer)
        return self.carry_out(state, self._request(offer, Named(index.name(rows[0]), rows), index))

    def _answer(self, state: State, command: Agree | Decline | Hesitate) -> Step:
        """A yes, a no or a "let me think" answers whatever the last reply asked."""
        if self.pending is None:
            if state.bookings.is_open or len(self.commands) == 1:
                state, acts = self._to_booking_in_hand(state, command)
                if acts or state.bookings.is_open:
                    return state, acts
        elif isinstance(command, Agree) and not any(map(_chooses_for_itself, self.commands)):
            return self._take_up(state, self.pending)
        match command:
            case Agree():
                return state, [Remark.PROMPT]
            case Decline():
                return state, [Remark.DECLINED]
            case Hesitate():
                return replace(state, pending=self.pending), [Remark.TAKE_YOUR_TIME]

    def _book(self, state: State, command: Book | Availability) -> Step:
        """Finds the one row that is meant, and hands it to the booking. With several, it asks which."""
        index = self.catalog.tables[command.table]
        if index.schema.key is None or not index.schema.bookable:
            found_anyway: list[Act] = []
            if index.schema.key and isinstance(command, Book) and command.search.filters:
                state, found_anyway = searching.find(state, Find(command.table, command.search), index, self.room)
            elif isinstance(command.row, Named) and len(command.row.rows) == 1:
                state = telling.talk_about(state, index, command.row.rows, ())
            state, refusal = self._to_booking(state, command, index, None)
            return state, found_anyway + refusal
        request: Literal["book", "availability"] = "book" if isinstance(command, Book) else "availability"
        waiting, acts = Deferred(command.table, request), list[Act]()
        if isinstance(command, Book) and isinstance(command.row, Current) and _describes_row(command.search):
            state, acts = searching.find(state, Find(command.table, command.search), index, self.room)
            if state.phase is not Phase.SHOWN:
                return replace(self._remember(state, command.details, waiting), pending=state.pending or waiting), acts
        found = resolve(index, state.topic(command.table), command.row)
        if isinstance(found, tuple) and isinstance(command.row, Current) and leaves_the_choice(self.situation.text):
            found = found[:1]
        if isinstance(found, tuple) and len(found) == 1:
            state, told = self._to_booking(telling.talk_about(state, index, found, ()), command, index, found[0])
            return state, acts + told
        if found == AskRow(command.table):
            return self._to_booking(state, command, index, None)
        problem = ask_which(index, found) if isinstance(found, tuple) else found
        state, told = telling.defer(self._remember(state, command.details, waiting), index, [problem], waiting)
        return state, [*acts, AskRow(command.table)] if acts else told

    def _keep_details(self, state: State, command: Give, waiting: Deferred) -> Step:
        """Details that come while the row is still in question."""
        if state.bookings.heard.requested or len(self.commands) > 1:
            return self._to_booking_in_hand(state, command)
        index = self.catalog.tables[waiting.table]
        question = ask_which(index, locate(index, waiting.candidates))
        return telling.defer(self._remember(state, command.details, waiting), index, [question], waiting)

    def _amend(self, state: State, command: Change | Cancel) -> Step:
        index = self.catalog.tables[command.table]
        found = resolve(index, state.topic(command.table), command.row) if index.schema.key else ()
        if isinstance(found, UnknownName):
            return state, [replace(found, similar=())]
        rows = found if isinstance(found, tuple) else ()
        booked = [booking.subject.item for booking in state.bookings.standing]
        if len(rows) > 1:
            rows = tuple(row for row in rows if index.rows[row] in booked)
        return self._to_booking(state, command, index, rows[0] if len(rows) == 1 else None)

    def _remember(self, state: State, details: Sequence[Given], waiting: Deferred) -> State:
        return replace(state, bookings=booking_policy.remember(state.bookings, details, self.situation, waiting.table))

    def _to_booking_in_hand(self, state: State, command: booking_policy.BookingCommand) -> Step:
        index = self._current_table(state)
        rows = locate(index, state.topic(index.schema.name).focus) if index else ()
        return self._to_booking(state, command, index, rows[0] if len(rows) == 1 else None)

    def _to_booking(
        self, state: State, command: booking_policy.BookingCommand, index: TableIndex | None, row: int | None
    ) -> Step:
        bookings, acts = booking_policy.step(state.bookings, command, index, row, self.catalog, self.situation)
        return replace(state, bookings=bookings), [*acts]


def _describes_row(search: Search) -> bool:
    return replace(search, unheld=()) != Search()


def _chooses_for_itself(command: Command) -> bool:
    """Whether the command overrides what was offered, as in "OK, but forget the brand"."""
    match command:
        case Find() | Count() | Values() | Aggregate() | Contrast() | Reset():
            return True
        case Tell():
            return any(isinstance(row, Named) for row in command.rows)
        case Check() | Book() | Availability():
            return isinstance(command.row, Named)
    return False
