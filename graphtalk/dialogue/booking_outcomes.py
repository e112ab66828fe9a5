"""What follows from an action's outcome."""

from msgspec.structs import replace

from graphtalk.dialogue.booking import Bookings, Draft, Stage, Subject
from graphtalk.dialogue.booking_acts import AskChange, AskOption, BookingAct, Invite, Outcome, Stands
from graphtalk.dialogue.booking_prompts import take_next
from graphtalk.dialogue.booking_slots import TEXT_KINDS, normalized, slots_of
from graphtalk.dialogue.reply import Action, Details
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog

MOST_OPTIONS = 5


def settle(
    bookings: Bookings, action: Action, catalog: Catalog, situation: Situation
) -> tuple[Bookings, list[BookingAct]]:
    """Tells the outcome of the action that `end_turn` ran, and goes on to whatever comes next. It runs nothing."""
    draft = bookings.draft or Draft(action.type, Subject(action.table, action.item), action.details)
    before = bookings.find(action.booking_id)
    bookings = replace(bookings.record(action, draft.subject).holding(None), settled=True)
    acts: list[BookingAct] = [Outcome(action, draft.subject, before)]
    if before and action.status in ("refused", "failed"):
        acts.append(Stands(before))
    again = replace(draft, type="book", requested=False) if draft.type == "check" else draft
    if action.status == "refused" and (options := _options(action, catalog)):
        bookings = replace(bookings, draft=again, stage=Stage.REVISING, options=options)
        return bookings, [*acts, AskOption(action.table, options)]
    if action.status == "refused" and action.type == "book":
        return replace(bookings, draft=again, stage=Stage.REVISING), [*acts, AskChange()]
    wanted = (action.type, action.status) in (("book", "failed"), ("check", "confirmed"))
    if wanted and (action.type == "book" or not bookings.queue):
        bookings = replace(bookings, draft=replace(again, requested=False), stage=Stage.INVITED)
        return bookings, [*acts, Invite(draft.subject)]
    if action.type == "check" and not bookings.queue:  # "And on Saturday?" asks again.
        return replace(bookings, draft=replace(draft, declined=True)), acts
    bookings, following = take_next(bookings, catalog, situation)
    return bookings, acts + following


def _options(action: Action, catalog: Catalog) -> tuple[Details, ...]:
    """The operator's alternatives that are valid, each with every detail in which any of them differs."""
    index = catalog.tables.get(action.table)
    if not index or action.type == "cancel":
        return ()
    slots = [slot for slot in slots_of(index.schema) if slot.kind not in TEXT_KINDS]
    whole: list[Details] = []
    for alternative in action.alternatives:
        read = {slot.name: normalized(slot, alternative[slot.name]) for slot in slots if slot.name in alternative}
        valid = {name: value for name, value in read.items() if value is not None}
        if valid == read and action.details | valid not in (action.details, *whole) and len(whole) < MOST_OPTIONS:
            whole.append(action.details | valid)
    differing = [slot.name for slot in slots if any(d.get(slot.name) != action.details.get(slot.name) for d in whole)]
    return tuple({name: details[name] for name in differing if name in details} for details in whole)
