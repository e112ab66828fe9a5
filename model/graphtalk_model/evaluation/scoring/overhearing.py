"""Brings `desk`'s state in line with a response that it did not write, and that the user heard in place of its own."""

import re

from msgspec.structs import replace

from graphtalk.dialogue.booking import Bookings, Draft, Heard, Stage
from graphtalk.dialogue.booking_editor import DraftEditor, subject_of
from graphtalk.dialogue.commands import Named
from graphtalk.dialogue.context import Phase
from graphtalk.dialogue.references import locate, resolve
from graphtalk.dialogue.situation import Situation
from graphtalk.dialogue.state import Relaxation, State, Topic
from graphtalk.kb import Row
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.index import TableIndex
from graphtalk.kb.linker import Link
from graphtalk.kb.schema import Kind
from graphtalk.query.execution import holds, run
from graphtalk.query.filters import Compare, Op
from graphtalk.text.english import outcome_told
from graphtalk.text.tokens import words
from graphtalk_model.evaluation.scoring.multiwoz import NOW
from graphtalk_model.labelling.multiwoz import left_open

_OFFER = re.compile(r"(?i)\b(would you|shall i|should i|can i|may i|want me|do you)\b[^.?!]*\b(book|reserv)")
_REFUSAL = re.compile(
    r"(?i)\b(sorry|unfortunately|apologi[sz]e|afraid|booked (up|solid)|fully booked|unavailable|shorter stay"
    r"|(different|another) (day|time))\b|(\bnot|n't) available"
)


def overhear(before: State, state: State, response: str, catalog: Catalog) -> State:
    """`before` is the state that the user's message met, and `state` what `desk` made of the message.

    A row that the response names becomes the row in hand. The conditions of a search stay as they are. What `desk`
    proposed was not heard, so a yes does not take it up.
    """
    pending = None if isinstance(state.pending, Relaxation) else state.pending
    state = _with_question(replace(state, pending=pending, bookings=_as_told(state.bookings, response)), response)
    said = words(response)
    links = catalog.linker.link(said)
    links = sorted(link for link in links if not any(_is_inside(link, other) for other in links))
    for table, index in catalog.tables.items():
        topic, own = state.topic(table), [link for link in links if link.table == table]
        names = [name for link in own if (name := _name(link, said, table == state.table, index, catalog))]
        rows = _rows_named(names, index, topic) or (_rows_timed(own, index, topic) if table == state.table else [])
        if rows := rows or _still_in_hand(before.topic(table), topic, index):
            state = _naming(state, index, rows)
    return _with_invitation(state, response, catalog)


def _is_inside(link: Link, other: Link) -> bool:
    return other.start <= link.start and link.end <= other.end and link.end - link.start < other.end - other.start


def _as_told(bookings: Bookings, response: str) -> Bookings:
    """A booking that the response turns down, or still asks about, is a draft again."""
    if bookings.stage in (Stage.PROPOSED, Stage.INVITED):
        return bookings.holding(bookings.draft)
    booking, (status, reference) = bookings.find(bookings.recent), outcome_told(response)
    if not booking or not bookings.settled or reference:
        return bookings
    asked = left_open(response, booking.subject.table)[1]
    if status == "refused" or _REFUSAL.search(response):
        stage, asked = Stage.REVISING, None
    elif asked and status != "confirmed":
        stage = Stage.COLLECTING
    else:
        return bookings
    draft = Draft("book", booking.subject, booking.details, requested=True)
    return Bookings(draft, stage, asked, made=tuple(other for other in bookings.made if other is not booking))


def _with_question(state: State, response: str) -> State:
    """Where both ask for something, a bare answer is to the response's question."""
    context = state.context()
    phase, asked = left_open(response, context.table)
    if asked is None or context.asked is None or phase is not context.phase:
        return state
    if phase is Phase.NARROWING:
        return replace(state, asked=asked)
    return replace(state, bookings=replace(state.bookings, asked=asked))


def _with_invitation(state: State, response: str, catalog: Catalog) -> State:
    """An offer to book the row in hand, or a question about its booking, stands as `desk`'s own invitation does."""
    index, bookings = catalog.tables.get(state.table or ""), state.bookings
    rows = locate(index, state.topic(index.schema.name).focus) if index and index.schema.bookable else ()
    is_offered = _OFFER.search(response) or left_open(response, state.table)[0] is Phase.COLLECTING
    is_under_way = bookings.draft is not None and (bookings.draft.requested or bookings.draft.details)
    if not index or len(rows) != 1 or not is_offered or is_under_way:
        return state
    if any(booking.subject.table == state.table for booking in bookings.standing):
        return state
    editor = DraftEditor(bookings, catalog, Situation(NOW))
    draft = editor.hinted(Draft("book", subject_of(index, rows[0])))
    return replace(
        state, bookings=replace(editor.bookings.holding(draft), stage=Stage.INVITED, browsing=False, heard=Heard())
    )


def _name(link: Link, said: list[str], is_in_hand: bool, index: TableIndex, catalog: Catalog) -> Named | None:
    """In the table being talked about, two words or more of one row's name are enough."""
    is_partial = link.quality == "partial"
    if link.column != index.schema.key or (is_partial and not (is_in_hand and link.end - link.start > 1)):
        return None
    text = " ".join(said[link.start : link.end]) if is_partial else link.value
    rows, _ = catalog.linker.rows_named(link.table, text)
    return None if is_partial and len(rows) != 1 else Named(text, tuple(rows))


def _rows_named(names: list[Named], index: TableIndex, topic: Topic) -> list[Row]:
    found = (resolve(index, topic, name) for name in names)
    return [index.rows[row] for row in dict.fromkeys(rows[0] for rows in found if isinstance(rows, tuple))]


def _rows_timed(links: list[Link], index: TableIndex, topic: Topic) -> list[Row]:
    """A train is also named by its time, if only one that meets the search has it."""
    bounds = {each.value for each in topic.query.filters if isinstance(each, Compare)}
    for link in links:
        if index.columns[link.column].column.kind is Kind.TIME and link.value not in bounds:
            rows = run(index, [*topic.query.filters, Compare(link.column, Op.IS, link.value)])
            if len(rows) == 1:
                return [index.rows[rows[0]]]
    return []


def _still_in_hand(before: Topic, topic: Topic, index: TableIndex) -> list[Row]:
    """A list that the user did not hear does not displace a row that meets the search."""
    if len(before.focus) != 1 or len(topic.focus) < 2:
        return []
    rows = locate(index, before.focus)
    return [index.rows[row] for row in rows if all(holds(index, row, each) for each in topic.query.filters)]


def _naming(state: State, index: TableIndex, rows: list[Row]) -> State:
    """Of several rows, the one that was already in hand stays so, or else the first."""
    table = index.schema.name
    topic = state.topic(table)
    focus = topic.focus if len(topic.focus) == 1 and topic.focus[0] in rows else (rows[0],)
    topic = replace(topic.naming(rows), key=index.schema.key, focus=focus)
    if state.table not in (None, table):
        return replace(state, topics={**state.topics, table: topic})
    return replace(state.with_topic(table, topic, Phase.SHOWN), pending=None)
