"""Puts the acts about bookings into words."""

from collections.abc import Sequence
from datetime import datetime

from graphtalk.dialogue.booking import Booking, Doubt, Draft, Problem, Subject
from graphtalk.dialogue.booking_acts import (
    AskBooking,
    AskChange,
    AskDetails,
    AskOption,
    AskRow,
    BookingAct,
    Invite,
    NotBookable,
    Note,
    Outcome,
    Question,
    ReadBack,
    Recital,
    Remark,
    Run,
    Stands,
    Unsupported,
)
from graphtalk.dialogue.booking_checks import MOST_NIGHTS
from graphtalk.dialogue.booking_slots import TEXT_KINDS, Slot, slot_for
from graphtalk.dialogue.reply import Action, Details
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.schema import DetailKind
from graphtalk.nlg.booking_phrases import PLACES, Phrases
from graphtalk.nlg.templates import Wording
from graphtalk.nlg.text import Text, Value, capitalize, concat, join, plain

MOST_LISTED = 4


def say(act: BookingAct, wording: Wording, catalog: Catalog, now: datetime) -> Text:
    return _Speaker(wording, catalog, now).say(act)


def suggestions(act: BookingAct, wording: Wording, catalog: Catalog, now: datetime) -> list[str]:
    """Replies to offer as buttons."""
    phrases = Phrases(wording, catalog, now)
    match act:
        case ReadBack() | Invite() | AskOption(options=(_,)):
            return [plain(wording.say("booking_yes")), plain(wording.say("booking_no"))]
        case AskOption(table, options):
            return [plain(capitalize(phrases.details(table, option))) for option in options]
        case AskBooking(_, bookings):
            names = [booking.subject.name for booking in bookings[:MOST_LISTED]]
            return names if all(names) and len(set(names)) == len(names) else []
        case _:
            return []


def table_of(act: BookingAct) -> str | None:
    """None for an act about no booking, or about several."""
    match act:
        case ReadBack(subject=subject) | Outcome(subject=subject) | Question(subject) | Invite(subject):
            return subject.table
        case AskDetails(held, _):
            return held.subject.table
        case AskChange(Booking() as booking) | Stands(booking):
            return booking.subject.table
        case AskRow(table) | AskOption(table, _) | NotBookable(table):
            return table
        case AskBooking(_, bookings) | Recital(bookings) if len({each.subject.table for each in bookings}) == 1:
            return bookings[0].subject.table
        case _:
            return None


def hands_off(act: BookingAct) -> bool:
    """Whether a person must take over: nothing here can do what is asked, or say whether it was done."""
    match act:
        case Unsupported() | Note(Remark.NOT_FOUND):
            return True
        case Outcome(action):
            return (action.status == "unknown" and action.type != "check") or (
                action.type == "cancel" and action.status != "confirmed"
            )
        case Question(_, doubt):
            return doubt.problem is Problem.TOO_MANY
        case _:
            return False


class _Speaker:
    def __init__(self, wording: Wording, catalog: Catalog, now: datetime) -> None:
        self._wording, self._catalog = wording, catalog
        self._phrases = Phrases(wording, catalog, now)

    def say(self, act: BookingAct) -> Text:
        say, phrases = self._wording.say, self._phrases
        match act:
            case Run():
                return ()
            case ReadBack(action, subject, before):
                return self._read_back(action, subject, before)
            case Outcome(action, subject):
                return self._outcome(action, subject)
            case AskDetails(draft, missing):
                return self._ask(draft, missing)
            case AskRow(table):
                return say("booking_ask_row", label=self._catalog.tables[table].schema.label)
            case AskBooking(kind, bookings):
                listed = [self._brief(booking) for booking in bookings[:MOST_LISTED]]
                return say(f"booking_ask_which_{kind}", bookings=self._wording.series(listed, "or"))
            case AskChange(booking):
                return (
                    say("booking_ask_change_of", booking=self._brief(booking)) if booking else say("booking_ask_change")
                )
            case AskOption(table, options):
                offered = [phrases.details(table, option, "action") for option in options]
                if len(offered) == 1:
                    return say("booking_ask_option", option=offered[0])
                return say("booking_ask_options", options=self._wording.series(offered, "or"))
            case Question(subject, doubt):
                return self._question(subject, doubt)
            case Invite(subject):
                return say("booking_invite", subject=phrases.subject(subject))
            case Recital(bookings):
                return self._recital(bookings)
            case Stands(booking):
                return say("booking_stands", booking=self._standing(booking))
            case Unsupported(kind):
                return say(f"booking_{kind}_unsupported")
            case NotBookable(table):
                return say("booking_not_bookable", plural=self._catalog.tables[table].schema.plural)
            case Note(remark):
                return say(remark.value)

    def _read_back(self, action: Action, subject: Subject, before: Booking | None) -> Text:
        booking = self._phrases.booking(subject, action.details)
        if action.type == "change" and before:
            return self._wording.say("booking_read_back_change", before=self._brief(before), booking=booking)
        return self._wording.say(
            "booking_read_back_cancel" if action.type == "cancel" else "booking_read_back", booking=booking
        )

    def _outcome(self, action: Action, subject: Subject) -> Text:
        say = self._wording.say
        status = "failed" if (action.type, action.status) == ("check", "unknown") else action.status
        booking = self._phrases.booking(subject, self._without_text(action.table, action.details))
        sentences = [say(f"booking_{action.type}_{status}", booking=booking)]
        if action.status == "confirmed" and action.type in ("book", "change"):
            if action.reference:
                sentences.append(
                    say("booking_reference", reference=_from_operator(action, action.reference, "reference"))
                )
            sentences += [
                say("booking_fact", label=label, value=_from_operator(action, value, label))
                for label, value in action.facts.items()
            ]
        if action.message:
            stop = "" if action.message.rstrip().endswith((".", "!", "?")) else "."
            sentences.append(
                self._wording.phrase(
                    "booking_message", message=concat(_from_operator(action, action.message, "message"), stop)
                )
            )
        return join(sentences)

    def _ask(self, draft: Draft, missing: Sequence[str]) -> Text:
        """Says what is in hand and asks for the first detail, naming any others that are needed."""
        say, table = self._wording.say, draft.subject.table
        slots = [self._slot(table, name) for name in missing]
        question = say(f"booking_ask_{_topic(slots[0])}", label=slots[0].name)
        if draft.type != "book" or draft.unclear:
            return question
        needed = [self._need(slot) for slot in slots if slot.kind is not DetailKind.NOTE]
        given = {name: value for name, value in draft.details.items() if name not in draft.assumed}
        booking = self._phrases.booking(draft.subject, self._without_text(table, given))
        if len(needed) < 2:
            return join([say("booking_in_hand", booking=booking), question])
        return join([say("booking_ask", subject=booking, details=self._wording.series(needed)), question])

    def _question(self, subject: Subject, doubt: Doubt) -> Text:
        say, phrases = self._wording.say, self._phrases
        slot = self._slot(subject.table, doubt.detail)
        match doubt.problem:
            case Problem.UNREADABLE if slot.kind in (DetailKind.PHONE, DetailKind.EMAIL):
                return say("booking_invalid", detail=self._need(slot))
            case Problem.PAST if not doubt.value:
                return say("booking_past_date")
            case Problem.PAST:
                return say("booking_past", value=phrases.value(subject.table, slot, doubt.value))
            case Problem.CLOSED | Problem.OTHER_DAY:
                when, cell = (
                    phrases.details(subject.table, {slot.name: doubt.value}),
                    phrases.cell(subject, doubt.column),
                )
                return say(
                    f"booking_{doubt.problem}", subject=phrases.subject(subject), when=when, hours=cell, days=cell
                )
            case Problem.TOO_MANY if slot.kind is DetailKind.NIGHTS:
                return say("booking_too_many_nights", most=str(MOST_NIGHTS))
            case Problem.TOO_MANY:
                return say("booking_too_many_people", most=str(self._catalog.tables[subject.table].schema.most_people))
            case problem:
                return say(f"booking_{problem}", detail=self._need(slot))

    def _recital(self, bookings: Sequence[Booking]) -> Text:
        listed = self._wording.series(self._standing(booking) for booking in bookings[-MOST_LISTED:])
        if len(bookings) > MOST_LISTED:
            return self._wording.say(
                "booking_recital_latest", count=Value(str(len(bookings)), "count"), bookings=listed
            )
        return self._wording.say("booking_recital", bookings=listed)

    def _standing(self, booking: Booking) -> Text:
        if booking.uncertain:
            return self._wording.phrase("booking_uncertain", booking=self._brief(booking))
        if not booking.reference:
            return self._brief(booking)
        reference = Value(booking.reference, "action", booking.subject.table, "reference")
        return self._wording.phrase("booking_with_reference", booking=self._brief(booking), reference=reference)

    def _brief(self, booking: Booking) -> Text:
        return self._phrases.booking(booking.subject, self._without_text(booking.subject.table, booking.details))

    def _without_text(self, table: str, details: Details) -> Details:
        """Contact details and the note are said only in the read-back."""
        return {name: value for name, value in details.items() if self._slot(table, name).kind not in TEXT_KINDS}

    def _need(self, slot: Slot) -> Text:
        topic = "other" if slot.kind is DetailKind.NOTE else _topic(slot)
        return self._wording.phrase(f"booking_need_{topic}", label=slot.name)

    def _slot(self, table: str, name: str) -> Slot:
        index = self._catalog.tables.get(table)
        return (slot_for(index.schema, name) if index else None) or Slot(name, None, name)


def _topic(slot: Slot) -> str:
    return slot.kind.value if slot.kind else PLACES.get(slot.name, "other")


def _from_operator(action: Action, text: str, column: str) -> Value:
    return Value(text, "action", action.table, column)
