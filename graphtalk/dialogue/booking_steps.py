"""What each command does to the draft. Nothing here runs an action or reads one back."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Bookings, Doubt, Draft, Hint, Stage, Subject
from graphtalk.dialogue.booking_acts import BookingAct, Invite, NotBookable, Note, Recital, Remark, Stands, Unsupported
from graphtalk.dialogue.booking_calendar import Calendar, row_of
from graphtalk.dialogue.booking_choices import bookings_meant, is_named, place_chosen, place_in_time
from graphtalk.dialogue.booking_details import describes, fill
from graphtalk.dialogue.booking_slots import date_in, slot_for
from graphtalk.dialogue.commands import (
    Agree,
    Availability,
    Book,
    Cancel,
    Change,
    Command,
    Current,
    Decline,
    Find,
    Give,
    Given,
    Hesitate,
    Named,
    Recall,
    Search,
    Tell,
)
from graphtalk.dialogue.reply import ActionType, Details
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import DetailKind
from graphtalk.text.numbers import read_ordinal

BookingCommand = Book | Give | Availability | Change | Cancel | Recall | Agree | Decline | Hesitate
Step = tuple[Bookings, list[BookingAct]]

MOST_HINTS = 8
MOST_QUEUED = 4
_IN_TIME = re.compile(r"(?:the )?(?:(later|latest)|earlier|earliest|sooner|soonest)(?: [a-z]+)?", re.IGNORECASE)
_BY_PLACE = re.compile(r"(?:the )?([a-z]+)(?: one| option| slot)?", re.IGNORECASE)


def step(
    bookings: Bookings,
    command: BookingCommand,
    table: TableIndex | None,
    row: int | None,
    catalog: Catalog,
    situation: Situation,
) -> Step:
    """`table` and `row` are what the command's row resolves to, or for `Give`, those being talked about."""
    editor = _Editor(bookings, catalog, situation)
    match command:
        case Book() if table:
            editor.book(command, table, row)
        case Availability() if table:
            editor.ask_availability(command, table, row)
        case Give(details):
            editor.give(details, table, row)
        case Change():
            editor.change(command)
        case Cancel():
            editor.cancel(command)
        case Recall():
            editor.recall()
        case Agree():
            editor.agree(table, row)
        case Decline() | Hesitate():
            editor.draw_back(command)
    return editor.bookings, editor.acts


def pick(bookings: Bookings, command: Command, catalog: Catalog, situation: Situation) -> Bookings | None:
    """The bookings after a command that answers "which one?". None if it is no such answer, and is still to be done."""
    editor = _Editor(bookings, catalog, situation)
    return editor.bookings if bookings.is_open and editor.pick(command) else None


def remember(bookings: Bookings, details: Sequence[Given], situation: Situation, table: str | None = None) -> Bookings:
    """Keeps details for the booking that follows, of `table` or of any."""
    if not details:
        return bookings
    return replace(bookings, hints=(*bookings.hints, Hint(tuple(details), situation.now, table))[-MOST_HINTS:])


def subject_of(table: TableIndex, row: int | None) -> Subject:
    row = 0 if row is None and len(table.rows) == 1 else row
    name = table.schema.name
    return Subject(name) if row is None or table.schema.key is None else Subject(name, table.rows[row], table.name(row))


class _Editor:
    def __init__(self, bookings: Bookings, catalog: Catalog, situation: Situation) -> None:
        self.bookings = bookings
        self.acts: list[BookingAct] = []
        self._catalog, self._situation = catalog, situation

    def book(self, command: Book, table: TableIndex, row: int | None) -> None:
        if not table.schema.bookable:
            self.acts.append(NotBookable(table.schema.name))
            return
        subject, draft, heard = subject_of(table, row), self.bookings.draft, self.bookings.heard
        recent = self.bookings.find(self.bookings.recent)
        if draft and self._continues(draft, command, subject):
            draft = draft if self._keeps_row(draft, command, subject) else replace(draft, subject=subject)
            draft = replace(draft, type="book") if draft.type == "check" else draft
            self._edit(replace(self._hinted(draft), requested=True), command.details)
        elif draft and (heard.requested or (heard.agreed and heard.proposal)):
            self._enqueue(self._filled(Draft("book", subject, requested=True), command.details)[0])
        elif recent and recent.subject == subject and subject.item and not command.details:
            self.acts.append(Stands(recent))
        else:
            self._begin(Draft("book", subject, requested=True), command.details)
        self._hear(requested=True)

    def _continues(self, draft: Draft, command: Book, subject: Subject) -> bool:
        """Whether the request corrects or repeats the draft, and is not for a second booking."""
        if draft.subject.table != subject.table or draft.type == "cancel" or self.bookings.heard.requested:
            return False
        if draft.type == "change":
            is_same = self._keeps_row(draft, command, subject) or draft.subject == subject
            return self.bookings.is_open and draft.booking_id is not None and is_same
        return True

    def _keeps_row(self, draft: Draft, command: Book | Availability, subject: Subject) -> bool:
        """A side question about another row does not move the booking. A search, or a plain "book that one", does."""
        if draft.subject.item is None or not isinstance(command.row, Current):
            return False
        searched = self.bookings.browsing or (isinstance(command, Book) and command.search != Search())
        return not searched and (subject.item is None or bool(command.details) or self.bookings.heard.agreed)

    def ask_availability(self, command: Availability, table: TableIndex, row: int | None) -> None:
        subject, draft = subject_of(table, row), self.bookings.draft
        in_hand = draft is not None and self.bookings.is_open and draft.subject.table == subject.table
        if not table.schema.bookable:
            self.acts.append(NotBookable(subject.table))
        elif (
            draft
            and in_hand
            and draft.type != "cancel"
            and (draft.subject in (subject, Subject(subject.table)) or self._keeps_row(draft, command, subject))
        ):
            draft = draft if draft.subject.item else replace(draft, subject=subject)
            can_check = "check" in self._situation.action_types
            if draft.type == "book" and self.bookings.stage is Stage.INVITED and can_check:
                draft = replace(draft, type="check")
            self._edit(replace(draft, requested=False), command.details)
        elif "check" in self._situation.action_types:
            self._begin(Draft("check", subject), command.details)
        else:
            self.acts.append(Unsupported("check"))
            if not self.bookings.is_open or self.bookings.stage is Stage.INVITED:
                self._invite(subject, command.details)

    def give(self, details: Sequence[Given], table: TableIndex | None, row: int | None) -> None:
        bookings, draft = self.bookings, self.bookings.draft
        recent = bookings.find(bookings.recent)
        if bookings.heard.searching:
            self.bookings = remember(bookings, details, self._situation, table.schema.name if table else None)
        elif draft and draft.type == "cancel":
            if booking := bookings.find(draft.booking_id):  # "No, make it 8 instead."
                self._amend("change", [booking], details)
        elif draft and draft.type == "change" and draft.booking_id is None:
            self._amend("change", self._candidates(), (*draft.waiting, *details))
        elif draft and not (bookings.browsing and self._has_moved_on(draft, details, table, row)):
            self._edit(draft, details)
        elif recent:
            self._amend("change", [recent], details)
        elif table and table.schema.bookable and row is not None:
            if draft and draft.type in ("book", "check") and draft.subject.table == table.schema.name:
                self._edit(replace(draft, subject=subject_of(table, row)), details)
            else:
                self._invite(subject_of(table, row), details)
        else:
            self.bookings = remember(bookings, details, self._situation)
            self.acts.append(Note(Remark.NOTED))

    def _has_moved_on(self, draft: Draft, details: Sequence[Given], table: TableIndex | None, row: int | None) -> bool:
        """After a search, details are for what it found, unless they are just what the draft lacks."""
        index = self._catalog.tables.get(draft.subject.table)
        if not index or draft.declined or (index is table and draft.subject.item is None):
            return row is not None or draft.declined
        slots = [slot_for(index.schema, given.detail, draft.details) for given in details]
        is_lacking = all(slot and slot.name not in draft.details for slot in slots)
        return not is_lacking and table is not None and table.schema.bookable

    def _invite(self, subject: Subject, details: Sequence[Given]) -> None:
        """Details beside a question, as in "what would it cost for two?", are no request."""
        self._begin(Draft("book", subject), details)
        if not self.bookings.heard.only_details and not self.bookings.heard.doubts:
            self.bookings = replace(self.bookings, stage=Stage.INVITED)
            self._hear(advanced=False, invited=True)
            self.acts.append(Invite(subject))

    def change(self, command: Change) -> None:
        draft, meant = self.bookings.draft, self._meant(command)
        other = self._named_row(command)
        if draft and draft.type != "cancel" and self._is_about(draft, command, meant):
            moved = other and other.table == draft.subject.table
            self._edit(replace(draft, subject=other) if other and moved else draft, command.details)
            if not command.details and not moved:
                self._hear(revising=True)
        elif not meant and other and not command.details:  # "Switch it to Jade Terrace."
            same_table = [booking for booking in self.bookings.standing if booking.subject.table == other.table]
            self._amend("change", same_table if len(same_table) == 1 else [], (), other)
        else:
            self._amend("change", meant, command.details)

    def cancel(self, command: Cancel) -> None:
        draft, meant = self.bookings.draft, self._meant(command)
        other = self._named_row(command)
        is_draft = draft and draft.type in ("book", "check") and (other is None or other == draft.subject)
        if draft and is_draft and self._is_about(draft, command, meant):
            self.bookings = self.bookings.holding(None)
            self._hear(advanced=False, dropped=True)
            self.acts.append(Note(Remark.NOT_BOOKED))
        else:
            self._amend("cancel", meant, ())

    def _is_about(self, draft: Draft, command: Change | Cancel, meant: Sequence[Booking]) -> bool:
        """Whether a change or a cancellation is of the draft, and not of a booking that has been made."""
        if draft.type == "change":
            return self.bookings.is_open and draft.booking_id in [booking.id for booking in meant]
        if not meant:
            return True
        now = self._situation.now
        described = any(describes(text, booking, self._catalog, now) for text in command.old for booking in meant)
        if described or not self.bookings.is_open or not isinstance(command.row, Current):
            return False
        return command.table == draft.subject.table or all(booking.subject.table != command.table for booking in meant)

    def _meant(self, command: Change | Cancel) -> list[Booking]:
        bookings, draft = self.bookings, self.bookings.draft
        among = self._candidates() or bookings.standing
        meant = bookings_meant(among, command.table, command.row, command.old, self._catalog, self._situation.now)
        in_hand = [booking for booking in meant if draft and bookings.is_open and booking.id == draft.booking_id]
        return in_hand or meant

    def _candidates(self) -> list[Booking]:
        return [booking for booking in self.bookings.standing if booking.id in self.bookings.candidates]

    def _named_row(self, command: Change | Cancel) -> Subject | None:
        table = self._catalog.tables.get(command.table)
        named = command.row.rows if isinstance(command.row, Named) else ()
        return subject_of(table, named[0]) if table and len(named) == 1 else None

    def _amend(
        self, kind: ActionType, meant: Sequence[Booking], details: Sequence[Given], subject: Subject | None = None
    ) -> None:
        """Begins a change or a cancellation of the one booking that is meant, or asks which."""
        if not meant:
            self.acts.append(Note(Remark.NOT_FOUND))
            self.acts += [Recital(self.bookings.standing)] if self.bookings.standing else []
            return
        booking = meant[0]
        if kind not in self._situation.action_types or (kind == "change" and not self._is_served(booking)):
            self.acts.append(Unsupported(kind))
            self.acts += [Stands(booking)] if len(meant) == 1 else []
        elif len(meant) > 1:
            self._displace(Draft(kind, Subject(booking.subject.table), waiting=tuple(details)))
            self.bookings = replace(self.bookings, candidates=tuple(each.id for each in meant))
            self._hear(advanced=True)
        else:
            self._displace(Draft(kind, subject or booking.subject, booking.details, booking.id))
            self.bookings = replace(self.bookings, recent=booking.id)
            assert self.bookings.draft
            self._edit(self.bookings.draft, details)

    def _is_served(self, booking: Booking) -> bool:
        return booking.subject.table in self._catalog.tables

    def recall(self) -> None:
        standing = self.bookings.standing
        self.acts.append(Recital(standing) if standing else Note(Remark.NONE_MADE))
        if len(standing) == 1 and not self.bookings.draft:
            self.bookings = replace(self.bookings, recent=standing[0].id)

    def agree(self, table: TableIndex | None, row: int | None) -> None:
        bookings, draft = self.bookings, self.bookings.draft
        self._hear(agreed=True)
        if not draft or draft.declined:
            return
        if bookings.stage is Stage.PAUSED and bookings.browsing:
            if table and row is not None and draft.subject == Subject(table.schema.name):  # The search found its row.
                self._edit(replace(draft, subject=subject_of(table, row), requested=False), ())
        elif len(bookings.options) == 1:
            self._choose_option(bookings.options[0])
        elif bookings.stage is Stage.REVISING:
            self._hear(advanced=True, revising=True)
        else:
            self._hear(advanced=True)

    def draw_back(self, command: Decline | Hesitate) -> None:
        """`end_turn` says what follows, since a correction may come next in the message."""
        draft = self.bookings.draft
        table = self._catalog.tables.get(draft.subject.table) if draft else None
        note = slot_for(table.schema, DetailKind.NOTE) if table and self.bookings.asked == DetailKind.NOTE else None
        if draft and note and isinstance(command, Decline):
            self._edit(draft, [Given(note.name, "none")])
        elif isinstance(command, Decline):
            self._hear(declined=True)
        else:
            self._hear(hesitated=True)

    def pick(self, command: Command) -> bool:
        draft, options, candidates = self.bookings.draft, self.bookings.options, self._candidates()
        assert draft
        if candidates:
            chosen = self._pick_booking(command, candidates)
            if chosen:
                given = command.details if isinstance(command, Change) else ()
                kind: ActionType = "cancel" if isinstance(command, Cancel) else draft.type
                kind = "change" if isinstance(command, Change) else kind
                self._amend(kind, chosen, (*draft.waiting, *given) if kind == "change" else ())
            return bool(chosen)
        if options and not isinstance(command, Cancel):
            place = self._place(command, [(draft.subject.table, option) for option in options])
            if place is not None:
                self._choose_option(options[place])
            return place is not None
        match command:
            case Tell(table, (Named(rows=(row,)),), (), False) if draft.subject == Subject(table):
                self._edit(replace(draft, subject=subject_of(self._catalog.tables[table], row)), ())
                return True
        return False

    def _pick_booking(self, command: Command, candidates: Sequence[Booking]) -> list[Booking]:
        place = self._place(command, [(booking.subject.table, booking.details) for booking in candidates])
        if place is not None:
            return [candidates[place]]
        catalog, now = self._catalog, self._situation.now
        match command:
            case Tell(table, (Named() as name,), ()) | Book(table, Named() as name, ()):
                return [booking for booking in candidates if is_named(booking, table, name, catalog)]
            case Give(details):
                return [each for each in candidates if all(describes(d.text, each, catalog, now) for d in details)]
            case Find(table, search) if search == Search():
                return [booking for booking in candidates if booking.subject.table == table]
        return []

    def _place(self, command: Command, choices: Sequence[tuple[str, Details]]) -> int | None:
        """The reader may take "the later one" for a row, a search or a time."""
        match command:
            case Give((Given(_, text),)) | Book(details=(Given(_, text),)):
                if found := _IN_TIME.fullmatch(text):
                    return place_in_time(choices, bool(found[1]), self._catalog)
                place = read_ordinal(found[1]) if (found := _BY_PLACE.fullmatch(text)) else None
                if place is not None and -len(choices) <= place < len(choices):
                    return place % len(choices)
        return place_chosen(command, choices, self._catalog)

    def _choose_option(self, option: Details) -> None:
        draft = self.bookings.draft
        assert draft
        unclear = tuple(name for name in draft.unclear if name not in option)
        assumed = tuple(name for name in draft.assumed if name not in option)
        self._edit(replace(draft, details=draft.details | option, unclear=unclear, assumed=assumed), ())

    def _begin(self, draft: Draft, details: Sequence[Given]) -> None:
        self._displace(draft)
        self.bookings = replace(self.bookings, recent=None)
        self._edit(self._hinted(draft), details)

    def _displace(self, draft: Draft) -> None:
        """Takes this draft in hand. A booking that the user still wants waits its turn."""
        old = self.bookings.draft
        waits = old and old.type == "book" and not old.declined and self.bookings.stage is not Stage.INVITED
        if old and waits and not self.bookings.heard.declined:
            self.bookings = replace(self.bookings, queue=(old, *self.bookings.queue)[:MOST_QUEUED])
        self.bookings = self.bookings.holding(draft)
        self._hear(doubts=())

    def _enqueue(self, draft: Draft) -> None:
        self.bookings = replace(self.bookings, queue=(*self.bookings.queue, draft)[:MOST_QUEUED])

    def _hinted(self, draft: Draft) -> Draft:
        """With the details that were given before it. A date from an earlier search yields to the row's own."""
        hints = [hint for hint in self.bookings.hints if hint.table in (None, draft.subject.table)]
        self.bookings = replace(self.bookings, hints=tuple(hint for hint in self.bookings.hints if hint not in hints))
        for hint in hints:
            draft, doubts = fill(draft, hint.details, self._catalog, hint.said_at, self.bookings.standing)
            self._doubt(doubts, draft)
        table = self._catalog.tables[draft.subject.table]
        slot, calendar = slot_for(table.schema, DetailKind.DATE), Calendar(table, row_of(draft.subject, table))
        is_fixed = calendar.only_date(self._situation.now) is not None
        if hints and slot and is_fixed and not calendar.allows(date_in(draft.details, table.schema), None):
            return replace(draft, assumed=(slot.name,))
        return draft

    def _edit(self, draft: Draft, details: Sequence[Given]) -> None:
        before, (draft, doubts) = draft.details, self._filled(draft, details)
        changed = {name: value for name, value in draft.details.items() if before.get(name) != value}
        offered = [option for option in self.bookings.options if changed and changed.items() <= option.items()]
        if len(offered) == 1:  # "8:30" takes the alternative that has it, with its date.
            draft = replace(draft, details=draft.details | offered[0])
        self.bookings = replace(self.bookings, draft=replace(draft, declined=False), options=(), browsing=False)
        self._doubt(doubts, draft)
        self._hear(advanced=True, revising=False, detailed=self.bookings.heard.detailed or bool(details))

    def _filled(self, draft: Draft, details: Sequence[Given]) -> tuple[Draft, list[Doubt]]:
        if not details or draft.subject.table not in self._catalog.tables:
            return draft, []
        return fill(draft, details, self._catalog, self._situation.now, self.bookings.standing)

    def _doubt(self, doubts: Sequence[Doubt], draft: Draft) -> None:
        """Notes new doubts, and forgets those about details that have since been given."""
        settled = {*draft.details, *(doubt.detail for doubt in doubts)}
        self._hear(doubts=(*(doubt for doubt in self.bookings.heard.doubts if doubt.detail not in settled), *doubts))

    def _hear(self, **notes: object) -> None:
        self.bookings = replace(self.bookings, heard=replace(self.bookings.heard, **notes))
