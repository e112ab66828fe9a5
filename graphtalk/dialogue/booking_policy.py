"""The life of a booking, and the rule of consent. The dialogue policy calls these on every turn:

    commands = check_commands(bookings, commands, catalog, situation)
    bookings = start_turn(bookings, commands)
    for command in commands:
        if picked := pick(bookings, command, catalog, situation):   # it answered "which one?", and is used up
            bookings = picked
        elif isinstance(command, BookingCommand):
            bookings, acts = step(bookings, command, table, row, catalog, situation)
    bookings, acts = end_turn(bookings, commands, catalog, situation)

`step` only edits the draft. The next question, the read-back, the reminder after a side question and `Run` all come
from `end_turn`, once the whole message is known, so "yes, but on Wednesday" books nothing.
"""

from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from graphtalk.dialogue.booking import Bookings, Draft, Heard, Stage
from graphtalk.dialogue.booking_acts import AskChange, BookingAct, Note, ReadBack, Remark, Run, Stands
from graphtalk.dialogue.booking_answers import is_plain_request, says_to_book
from graphtalk.dialogue.booking_choices import pick
from graphtalk.dialogue.booking_consent import check_commands
from graphtalk.dialogue.booking_outcomes import settle
from graphtalk.dialogue.booking_prompts import prompt, take_next
from graphtalk.dialogue.booking_steps import BookingCommand, Step, remember, step
from graphtalk.dialogue.commands import (
    Agree,
    Book,
    Cancel,
    Change,
    Chat,
    ChatKind,
    Command,
    Decline,
    Find,
    Give,
    Handoff,
    Hesitate,
    More,
)
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog

__all__ = ["BookingCommand", "check_commands", "end_turn", "pick", "remember", "reset", "settle", "start_turn", "step"]

MOST_REMINDERS = 3


def start_turn(bookings: Bookings, commands: Sequence[Command]) -> Bookings:
    proposal = bookings.draft if bookings.stage is Stage.PROPOSED else None
    if bookings.is_open and commands and isinstance(commands[0], Give):  # "For four. I also need a train."
        own = takewhile(lambda it: not isinstance(it, Find) or it.table == bookings.table, commands)
        commands = list(own) if not any(isinstance(it, Give) for it in commands[1:]) else commands
    searching = any(isinstance(command, Find | More) for command in commands)
    only_details = all(isinstance(command, Give | Agree) for command in commands)
    return replace(bookings, heard=Heard(proposal, searching, only_details), settled=False)


def reset(bookings: Bookings) -> Bookings:
    """Drops the drafts, and keeps what has been booked."""
    return Bookings(made=bookings.made, heard=Heard(searching=bookings.heard.searching))


def end_turn(
    bookings: Bookings, commands: Sequence[Command], catalog: Catalog, situation: Situation, *, quiet: bool = False
) -> Step:
    """`quiet` says that the reply asks a question of its own, so a draft that the message left alone is paused."""
    heard, draft = bookings.heard, bookings.draft
    acts: list[BookingAct] = []
    doubted = heard.requested and any(isinstance(command, Decline | Hesitate) for command in commands)
    if heard.advanced and not situation.confirm:
        doubted |= not is_plain_request(situation.text)
        # A bare yes asks for the booking, and waits for a detail or a read-back. "Yes, book it" does not wait.
        is_told = heard.detailed or says_to_book(situation.text)
        if draft and bookings.stage is Stage.INVITED and (heard.detailed or heard.agreed) and heard.only_details:
            draft = replace(draft, requested=True)  # "Would you like to book it?" "For four, on Friday."
            bookings = replace(bookings, draft=draft, heard=replace(heard, requested=is_told))
    if draft and (heard.declined or heard.hesitated or doubted):
        draft = replace(draft, requested=False)
        bookings = replace(bookings, draft=draft)
    if draft and (heard.declined or heard.hesitated) and not _was_corrected(bookings):
        bookings, acts = _draw_back(bookings, draft, catalog, situation, quiet or heard.searching)
    elif draft and heard.revising and not bookings.options:
        bookings, acts = replace(bookings, stage=Stage.REVISING), [AskChange(bookings.find(draft.booking_id))]
    elif draft and heard.advanced:
        bookings, acts = _advance(replace(bookings, reminders=0), commands, catalog, situation, quiet)
    elif draft and not heard.invited:
        bookings, acts = _remind(bookings, commands, catalog, situation, quiet)
    elif not draft and heard.dropped and not quiet:
        bookings, acts = take_next(bookings, catalog, situation)
    if heard.searching and not (heard.advanced and bookings.is_open):
        bookings = replace(bookings, browsing=bookings.draft is not None, recent=None)
    if heard.agreed and draft and not acts and len(commands) == 1:
        acts = [Note(Remark.ALL_RIGHT)]
    return replace(bookings, heard=Heard()), acts


def _advance(
    bookings: Bookings, commands: Sequence[Command], catalog: Catalog, situation: Situation, quiet: bool
) -> Step:
    """The only place where an action is run."""
    heard = bookings.heard
    bookings, acts = prompt(bookings, catalog, situation, heard.doubts)
    draft, last = bookings.draft, acts[-1]
    if draft and isinstance(last, ReadBack):
        # The question of a search in another table does not hold the booking up.
        is_held_up = quiet and not any(isinstance(command, Find) for command in commands)
        is_plain = not heard.doubts and not is_held_up and all(_leaves_consent(command, draft) for command in commands)
        agreed = heard.agreed and draft.asks_the_same_as(heard.proposal)
        # Once it has been read back, a booking needs a yes, even where none is configured.
        completed = (heard.requested or heard.detailed) and heard.proposal is None
        at_once = not situation.confirm and draft.type == "book" and draft.requested and completed
        if draft.type == "check" or (is_plain and (agreed or at_once)):
            return replace(bookings, stage=Stage.PENDING), [Run(last.action)]
    return bookings, acts


def _leaves_consent(command: Command, draft: Draft) -> bool:
    """Whether a yes or a request still holds beside this command. A doubt, a question or a new search voids it."""
    match command:
        case Find(table):
            return table != draft.subject.table
        case Cancel():
            return draft.type == "cancel"
        case Change():
            return draft.type == "change"
        case Book() | Give():
            return draft.type != "cancel"
        case _:
            return isinstance(command, Agree | Chat)


def _was_corrected(bookings: Bookings) -> bool:
    """Whether a no or a maybe came with something new, as in "no, at 8", which is then read back."""
    heard, draft = bookings.heard, bookings.draft
    is_new = heard.detailed or heard.requested or not (draft and draft.asks_the_same_as(heard.proposal))
    return heard.advanced and not heard.hesitated and ((is_new and not heard.agreed) or heard.detailed)


def _draw_back(bookings: Bookings, draft: Draft, catalog: Catalog, situation: Situation, quiet: bool) -> Step:
    """A maybe keeps the draft. A no to a read-back keeps it for a correction, and any other no drops it."""
    was_open, before = bookings.is_open or bookings.heard.advanced, bookings.find(draft.booking_id)
    if not was_open:
        return bookings, []
    if not bookings.heard.declined:
        return _paused(bookings), [Note(Remark.WAITING)]
    if draft.type in ("change", "cancel"):
        bookings = bookings.holding(None)
        acts: list[BookingAct] = [Stands(before) if before else Note(Remark.ALL_RIGHT)]
    elif bookings.stage is Stage.PROPOSED and not bookings.queue:
        bookings = bookings.holding(replace(draft, declined=True))
        if quiet:
            return bookings, []
        return replace(bookings, stage=Stage.REVISING), [Note(Remark.NOT_BOOKED), AskChange()]
    else:
        bookings, acts = bookings.holding(None), [Note(Remark.NOT_BOOKED)]
    bookings, following = (bookings, []) if quiet else take_next(bookings, catalog, situation)
    return bookings, acts + following


def _remind(
    bookings: Bookings, commands: Sequence[Command], catalog: Catalog, situation: Situation, quiet: bool
) -> Step:
    """After a side question, the open question is asked again. So a yes always follows its read-back."""
    leaving = any(isinstance(command, Handoff) or command == Chat(ChatKind.BYE) for command in commands)
    waiting = bookings.stage in (Stage.COLLECTING, Stage.PROPOSED, Stage.CHOOSING) or bookings.options
    if not waiting or quiet or leaving or bookings.heard.searching or bookings.reminders >= MOST_REMINDERS:
        is_unanswered = bookings.stage is Stage.PROPOSED and (leaving or not quiet)
        return _paused(bookings), [Note(Remark.NOT_YET)] if is_unanswered else []
    return prompt(replace(bookings, reminders=bookings.reminders + 1), catalog, situation)


def _paused(bookings: Bookings) -> Bookings:
    """An invitation that was not taken up, or a change of no booking in particular, is not pursued."""
    draft = bookings.draft
    if not draft or (draft.type in ("change", "cancel") and bookings.stage is not Stage.PROPOSED and not draft.unclear):
        return bookings.holding(None)
    unwanted = bookings.stage in (Stage.INVITED, Stage.REVISING)
    return bookings.holding(replace(draft, declined=True) if unwanted else draft)
