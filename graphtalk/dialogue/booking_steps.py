"""What each command does to the draft. Nothing here runs an action or reads one back."""

from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.dialogue.booking import Bookings, Draft, Hint, Stage, Subject
from graphtalk.dialogue.booking_acts import BookingAct, Invite, NotBookable, Note, Recital, Remark, Stands, Unsupported
from graphtalk.dialogue.booking_amendments import amend, cancel, change
from graphtalk.dialogue.booking_answers import replaces
from graphtalk.dialogue.booking_editor import DraftEditor, subject_of
from graphtalk.dialogue.booking_slots import slot_for
from graphtalk.dialogue.commands import (
    Agree,
    Availability,
    Book,
    Cancel,
    Change,
    Current,
    Decline,
    Give,
    Given,
    Hesitate,
    Recall,
    Search,
)
from graphtalk.dialogue.situation import Situation
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import DetailKind

BookingCommand = Book | Give | Availability | Change | Cancel | Recall | Agree | Decline | Hesitate
Step = tuple[Bookings, list[BookingAct]]

MOST_HINTS = 8


def step(
    bookings: Bookings,
    command: BookingCommand,
    table: TableIndex | None,
    row: int | None,
    catalog: Catalog,
    situation: Situation,
) -> Step:
    """`table` and `row` are what the command's row resolves to, or for `Give`, those being talked about."""
    editor = DraftEditor(bookings, catalog, situation)
    match command:
        case Book() if table:
            _book(editor, command, table, row)
        case Availability() if table:
            _ask_availability(editor, command, table, row)
        case Give(details):
            _give(editor, details, table, row)
        case Change():
            change(editor, command)
        case Cancel():
            cancel(editor, command)
        case Recall():
            _recall(editor)
        case Agree():
            _agree(editor, table, row)
        case Decline() | Hesitate():
            _draw_back(editor, command)
    return editor.bookings, editor.acts


def remember(bookings: Bookings, details: Sequence[Given], situation: Situation, table: str | None = None) -> Bookings:
    """Keeps details for the booking that follows, of `table` or of any."""
    if not details:
        return bookings
    return replace(bookings, hints=(*bookings.hints, Hint(tuple(details), situation.now, table))[-MOST_HINTS:])


def _book(editor: DraftEditor, command: Book, table: TableIndex, row: int | None) -> None:
    if not table.schema.bookable:
        editor.acts.append(NotBookable(table.schema.name))
        return
    subject, draft, heard = subject_of(table, row), editor.bookings.draft, editor.bookings.heard
    recent = editor.bookings.find(editor.bookings.recent)
    if draft and _continues(editor, draft, command, subject):
        draft = draft if _keeps_row(editor, draft, command, subject) else replace(draft, subject=subject)
        draft = replace(draft, type="book") if draft.type == "check" else draft
        editor.edit(replace(editor.hinted(draft), requested=True), command.details)
    elif draft and (heard.requested or (heard.agreed and heard.proposal)):
        editor.enqueue(editor.filled(Draft("book", subject, requested=True), command.details)[0])
    elif recent and recent.subject.table == subject.table and replaces(editor.situation.text):
        amend(editor, "change", [recent], command.details, None if isinstance(command.row, Current) else subject)
    elif recent and recent.subject == subject and subject.item and not command.details:
        editor.acts.append(Stands(recent))
    else:
        editor.begin(Draft("book", subject, requested=True), command.details)
    editor.hear(requested=True)


def _continues(editor: DraftEditor, draft: Draft, command: Book, subject: Subject) -> bool:
    """Whether the request corrects or repeats the draft, and is not for a second booking."""
    if draft.subject.table != subject.table or draft.type == "cancel" or editor.bookings.heard.requested:
        return False
    if draft.type == "change":
        is_same = _keeps_row(editor, draft, command, subject) or draft.subject == subject
        return editor.bookings.is_open and draft.booking_id is not None and is_same
    return True


def _keeps_row(editor: DraftEditor, draft: Draft, command: Book | Availability, subject: Subject) -> bool:
    """A side question about another row does not move the booking. A search, or a plain "book that one", does."""
    if draft.subject.item is None or not isinstance(command.row, Current):
        return False
    searched = editor.bookings.browsing or (isinstance(command, Book) and command.search != Search())
    return not searched and (subject.item is None or bool(command.details) or editor.bookings.heard.agreed)


def _ask_availability(editor: DraftEditor, command: Availability, table: TableIndex, row: int | None) -> None:
    subject, draft = subject_of(table, row), editor.bookings.draft
    in_hand = draft is not None and editor.bookings.is_open and draft.subject.table == subject.table
    if not table.schema.bookable:
        editor.acts.append(NotBookable(subject.table))
    elif (
        draft
        and in_hand
        and draft.type != "cancel"
        and (draft.subject in (subject, Subject(subject.table)) or _keeps_row(editor, draft, command, subject))
    ):
        draft = draft if draft.subject.item else replace(draft, subject=subject)
        can_check = "check" in editor.situation.action_types
        if draft.type == "book" and editor.bookings.stage is Stage.INVITED and can_check:
            draft = replace(draft, type="check")
        editor.edit(replace(draft, requested=False), command.details)
    elif "check" in editor.situation.action_types:
        editor.begin(Draft("check", subject), command.details)
    else:
        editor.acts.append(Unsupported("check"))
        if not editor.bookings.is_open or editor.bookings.stage is Stage.INVITED:
            _invite(editor, subject, command.details)


def _give(editor: DraftEditor, details: Sequence[Given], table: TableIndex | None, row: int | None) -> None:
    bookings, draft = editor.bookings, editor.bookings.draft
    recent = bookings.find(bookings.recent)
    if bookings.heard.searching:
        editor.bookings = remember(bookings, details, editor.situation, table.schema.name if table else None)
    elif draft and not details and bookings.is_open:  # The open question is asked again.
        editor.hear(advanced=True, revising=bookings.stage is Stage.REVISING)
    elif draft and draft.type == "cancel":
        if booking := bookings.find(draft.booking_id):  # "No, make it 8 instead."
            amend(editor, "change", [booking], details)
    elif draft and draft.type == "change" and draft.booking_id is None:
        amend(editor, "change", editor.candidates(), (*draft.waiting, *details))
    elif draft and not (bookings.browsing and _has_moved_on(editor, draft, details, table, row)):
        editor.edit(draft, details)
    elif recent:
        amend(editor, "change", [recent], details)
    elif table and table.schema.bookable and row is not None:
        if draft and draft.type in ("book", "check") and draft.subject.table == table.schema.name:
            editor.edit(replace(draft, subject=subject_of(table, row)), details)
        else:
            _invite(editor, subject_of(table, row), details)
    else:
        editor.bookings = remember(bookings, details, editor.situation)
        editor.acts.append(Note(Remark.NOTED))


def _has_moved_on(
    editor: DraftEditor, draft: Draft, details: Sequence[Given], table: TableIndex | None, row: int | None
) -> bool:
    """After a search, details are for what it found, unless they are just what the draft lacks."""
    index = editor.catalog.tables.get(draft.subject.table)
    if not index or draft.declined or (index is table and draft.subject.item is None):
        return row is not None or draft.declined
    slots = [slot_for(index.schema, given.detail, draft.details) for given in details]
    is_lacking = all(slot and slot.name not in draft.details for slot in slots)
    return not is_lacking and table is not None and table.schema.bookable


def _invite(editor: DraftEditor, subject: Subject, details: Sequence[Given]) -> None:
    """Details beside a question, as in "what would it cost for two?", are no request."""
    editor.begin(Draft("book", subject), details)
    if not editor.bookings.heard.only_details and not editor.bookings.heard.doubts:
        editor.bookings = replace(editor.bookings, stage=Stage.INVITED)
        editor.hear(advanced=False, invited=True)
        editor.acts.append(Invite(subject))


def _recall(editor: DraftEditor) -> None:
    standing = editor.bookings.standing
    editor.acts.append(Recital(standing) if standing else Note(Remark.NONE_MADE))
    if len(standing) == 1 and not editor.bookings.draft:
        editor.bookings = replace(editor.bookings, recent=standing[0].id)


def _agree(editor: DraftEditor, table: TableIndex | None, row: int | None) -> None:
    bookings, draft = editor.bookings, editor.bookings.draft
    editor.hear(agreed=True)
    if not draft or draft.declined:
        return
    if bookings.stage is Stage.PAUSED and bookings.browsing:
        if table and row is not None and draft.subject == Subject(table.schema.name):  # The search found its row.
            editor.edit(replace(draft, subject=subject_of(table, row), requested=False), ())
    elif len(bookings.options) == 1:
        editor.choose_option(bookings.options[0])
    elif bookings.stage is Stage.REVISING:
        editor.hear(advanced=True, revising=True)
    else:
        editor.hear(advanced=True)


def _draw_back(editor: DraftEditor, command: Decline | Hesitate) -> None:
    """`end_turn` says what follows, since a correction may come next in the message."""
    draft = editor.bookings.draft
    table = editor.catalog.tables.get(draft.subject.table) if draft else None
    note = slot_for(table.schema, DetailKind.NOTE) if table and editor.bookings.asked == DetailKind.NOTE else None
    if draft and note and isinstance(command, Decline):
        editor.edit(draft, [Given(note.name, "none")])
    elif isinstance(command, Decline):
        editor.hear(declined=True)
    else:
        editor.hear(hesitated=True)
