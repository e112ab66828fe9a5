"""The edits to the draft that commands are made of."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.booking import Booking, Bookings, Doubt, Draft, Stage, Subject
from graphtalk.dialogue.booking_acts import BookingAct
from graphtalk.dialogue.booking_calendar import Calendar, row_of
from graphtalk.dialogue.booking_details import fill
from graphtalk.dialogue.booking_slots import date_in, slot_for
from graphtalk.dialogue.commands import Given
from graphtalk.dialogue.reply import Details
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import DetailKind

MOST_QUEUED = 4
_SECOND_THOUGHT = re.compile(r"\b(?:no,? wait|sorry|actually|i meant?|make (?:it|that))\b", re.IGNORECASE)
_MEAL = re.compile(r"\b(?<!and )(?<!& )(?<!with )(breakfast|brunch|lunch|dinner|supper)\b", re.IGNORECASE)


def subject_of(table: TableIndex, row: int | None) -> Subject:
    row = 0 if row is None and len(table.rows) == 1 else row
    name = table.schema.name
    return Subject(name) if row is None or table.schema.key is None else Subject(name, table.rows[row], table.name(row))


class DraftEditor:
    """Holds the bookings while one command is carried out, and collects what there is to say."""

    def __init__(self, bookings: Bookings, catalog: Catalog, situation: Situation) -> None:
        self.bookings = bookings
        self.acts: list[BookingAct] = []
        self.catalog, self.situation = catalog, situation

    def begin(self, draft: Draft, details: Sequence[Given]) -> None:
        """A booking of the same row that waits its turn is taken up, with its details."""
        queue = self.bookings.queue
        if draft.type == "book" and (waiting := next((each for each in queue if each.subject == draft.subject), None)):
            self.bookings = replace(self.bookings, queue=tuple(each for each in queue if each is not waiting))
            draft = replace(waiting, requested=draft.requested)
        self.displace(draft)
        self.bookings = replace(self.bookings, recent=None)
        self.edit(self.hinted(draft), details)

    def displace(self, draft: Draft) -> None:
        """Takes this draft in hand. A booking that the user still wants waits its turn."""
        old = self.bookings.draft
        waits = old and old.type == "book" and not old.declined and self.bookings.stage is not Stage.INVITED
        if old and waits and not self.bookings.heard.declined:
            self.bookings = replace(self.bookings, queue=(old, *self.bookings.queue)[:MOST_QUEUED])
        self.bookings = self.bookings.holding(draft)
        self.hear(doubts=())

    def enqueue(self, draft: Draft) -> None:
        self.bookings = replace(self.bookings, queue=(*self.bookings.queue, draft)[:MOST_QUEUED])

    def edit(self, draft: Draft, details: Sequence[Given]) -> None:
        before, (draft, doubts) = draft.details, self.filled(draft, details)
        changed = {name: value for name, value in draft.details.items() if before.get(name) != value}
        offered = [option for option in self.bookings.options if changed and changed.items() <= option.items()]
        if len(offered) == 1:  # "8:30" takes the alternative that has it, with its date.
            draft = replace(draft, details=draft.details | offered[0])
        self.bookings = replace(self.bookings, draft=replace(draft, declined=False), options=(), browsing=False)
        self._doubt(doubts, draft)
        self.hear(advanced=True, revising=False, detailed=self.bookings.heard.detailed or bool(details))

    def filled(self, draft: Draft, details: Sequence[Given]) -> tuple[Draft, list[Doubt]]:
        if not details or draft.subject.table not in self.catalog.tables:
            return draft, []
        if _SECOND_THOUGHT.search(self.situation.text):
            details = list({given.detail: given for given in details}.values())
        if meal := _MEAL.search(self.situation.text):
            draft = replace(draft, day_part=meal[1].lower())
        return fill(draft, details, self.catalog, self.situation.now, self.bookings.standing)

    def hinted(self, draft: Draft) -> Draft:
        """With the details that were given before it. A date from an earlier search yields to the row's own."""
        hints = [hint for hint in self.bookings.hints if hint.table in (None, draft.subject.table)]
        self.bookings = replace(self.bookings, hints=tuple(hint for hint in self.bookings.hints if hint not in hints))
        for hint in hints:
            draft, doubts = fill(draft, hint.details, self.catalog, hint.said_at, self.bookings.standing)
            self._doubt(doubts, draft)
        table = self.catalog.tables[draft.subject.table]
        slot, calendar = slot_for(table.schema, DetailKind.DATE), Calendar(table, row_of(draft.subject, table))
        is_fixed = calendar.only_date(self.situation.now) is not None
        if hints and slot and is_fixed and not calendar.allows(date_in(draft.details, table.schema), None):
            return replace(draft, assumed=(slot.name,))
        return draft

    def hear(self, **notes: object) -> None:
        self.bookings = replace(self.bookings, heard=replace(self.bookings.heard, **notes))

    def choose_option(self, option: Details) -> None:
        draft = self.bookings.draft
        assert draft
        unclear = tuple(name for name in draft.unclear if name not in option)
        assumed = tuple(name for name in draft.assumed if name not in option)
        self.edit(replace(draft, details=draft.details | option, unclear=unclear, assumed=assumed), ())

    def candidates(self) -> list[Booking]:
        return [booking for booking in self.bookings.standing if booking.id in self.bookings.candidates]

    def _doubt(self, doubts: Sequence[Doubt], draft: Draft) -> None:
        """Notes new doubts, and forgets those about details that have since been given."""
        settled = {*draft.details, *(doubt.detail for doubt in doubts)}
        self.hear(doubts=(*(doubt for doubt in self.bookings.heard.doubts if doubt.detail not in settled), *doubts))
