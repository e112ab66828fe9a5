"""Replays customers' real turns, and holds each answer to the one that the staff gave.

After each turn the assistant is told which row the staff named, since that is what the customer goes on from. No label
is used: the staff's reply is linked to the table, and the assistant's is read from its entities and actions.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from msgspec.structs import replace

from graphtalk.desk import Desk, DeskTurn
from graphtalk.dialogue.booking import Stage
from graphtalk.dialogue.context import Phase
from graphtalk.dialogue.messages import UserMessage
from graphtalk.dialogue.reply import allowed_action_types
from graphtalk.dialogue.state import State
from graphtalk.kb import Row
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config
from graphtalk.seq2seq.values import canonical
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk.text.tokens import MAX_CHARACTERS, words
from graphtalk_model.evaluation.closed_loop.world import NOW
from graphtalk_model.evaluation.scoring.overhearing import overhear
from graphtalk_model.labelling.transcripts import bookings, cues
from graphtalk_model.labelling.transcripts.corrections import Sheet, sheets_of
from graphtalk_model.labelling.transcripts.reading import Chat, Exchange, has_value
from graphtalk_model.labelling.transcripts.study import Study
from graphtalk_model.labelling.transcripts.wants import Want, wants_in

_SUPERLATIVE = cues.cue(
    r"(?:near|clos|cheap|short|quick|fast|low|high|larg|bigg|small|earli|lat)est|the (?:least|most)"
)
_COURTESIES = (cues.THANK, cues.LEAVE, cues.APPROVE, cues.NOT_NOW)
_NEGATION = re.compile(r"\b(?:no|none|nothing|not|unable)\b|n't\b")
_APOLOGY = cues.cue(r"sorry|unfortunately|afraid|apolog\w+")
_REQUEST = re.compile(r"\?|\b(?:please|show|give|find|send|tell)\b")


class Answer(StrEnum):
    """What the staff did with a turn."""

    ROW = "offered a row"
    CELLS = "told a cell"
    BOOKING = "took a booking further"
    QUESTION = "asked what was wanted"
    OTHER = "said something else"
    COURTESY = "returned a courtesy"


@dataclass(frozen=True)
class Replayed:
    customer: str
    staff: str
    response: str
    answer: Answer
    is_useful: bool
    wrong: Sequence[str]
    """What the response says or does against the staff's reply."""


def replay(desk: Desk, config: Config, study: Study, split: str) -> list[Replayed]:
    """Every turn of the split that has a word in it and got a reply."""
    catalog = desk.fit(study.kb, config)
    sheets = sheets_of(catalog, study.kb)
    chats = map(study.reader.read, study.transcripts[split])
    return [turn for chat in chats for turn in _replay_chat(desk, catalog, sheets, study, chat)]


def _replay_chat(
    desk: Desk, catalog: Catalog, sheets: dict[str, Sheet], study: Study, chat: Chat
) -> Iterator[Replayed]:
    state, types = State(), allowed_action_types(None, has_handler=False)
    for at, exchange in enumerate(chat):
        text = exchange.user.text[:MAX_CHARACTERS]
        if not words(text) or not exchange.reply.text:
            continue
        turn = desk.start(UserMessage(text, NOW, action_types=types), state.to_bytes(), catalog)
        desk.advance([turn])
        if turn.action:
            status = bookings.verdict(exchange.reply) or "confirmed"
            turn.settle(replace(turn.action, id=str(at), status=status, reference="REPLAY"))
            desk.advance([turn])
        index = study.reader.catalog.tables[exchange.table.name]
        judged = _Judged(chat[: at + 1], turn, sheets[index.source], index.rows, index.headers)
        yield judged.result()
        before, state = state, judged.with_the_staffs_row()
        if judged.answer is not Answer.BOOKING:
            state = overhear(before, state, exchange.reply.text, catalog)


def answer_to(chat: Chat) -> Answer:
    """What the staff did with the last of these exchanges."""
    exchange = chat[-1]
    user, reply = exchange.user, exchange.reply
    if exchange.row:
        goes_on = bookings.verdict(reply) or bookings.states_details(exchange) or bookings.asked_detail(exchange)
        if goes_on and any(bookings.speaks_of_booking(said) for e in chat for said in (e.user, e.prompt)):
            return Answer.BOOKING
    elif cues.BOOK.search(user.lower) and "?" in reply.text and not _denies(exchange):
        return Answer.BOOKING
    if exchange.offered:
        return Answer.ROW
    if exchange.told:
        return Answer.CELLS
    asks = _REQUEST.search(user.lower) or (exchange.coming and wants_in(exchange, exchange.table))
    is_polite = any(cue.search(user.lower) for cue in _COURTESIES)
    if not asks and (is_polite or cues.GREET.match(user.lower) or cues.NO.match(user.lower)):
        return Answer.COURTESY
    return Answer.QUESTION if exchange.coming and "?" in reply.text and not _denies(exchange) else Answer.OTHER


def _denies(exchange: Exchange) -> bool:
    """Of a row in hand, a plain "no" may tell a cell."""
    reply = exchange.reply.lower
    return bool(_NEGATION.search(reply) and (not exchange.held or _APOLOGY.search(reply)))


class _Judged:
    def __init__(self, chat: Chat, turn: DeskTurn, sheet: Sheet, rows: Sequence[Row], headers: dict[str, str]) -> None:
        """`chat` ends with this turn. `rows` and `headers` are by the study's names for the columns."""
        assert turn.reply is not None
        self.answer = answer_to(chat)
        self._chat, self._exchange = chat, chat[-1]
        self._turn, self._reply = turn, turn.reply
        self._table, self._rows = sheet.schema.name, rows
        self._names = {name: sheet.columns[header].name for name, header in headers.items()}
        self._wrong: list[str] = []
        quoted = [entity for entity in self._reply.entities if entity.table == self._table and entity.row is not None]
        self._quoted = [(entity.column, rows[entity.row or 0]) for entity in quoted if entity.source == "kb"]
        self._named = [row for column, row in self._quoted if column == sheet.schema.key]

    def result(self) -> Replayed:
        exchange, reply = self._exchange, self._reply
        checks: dict[Answer, Callable[[], bool]] = {
            Answer.ROW: self._offers_as_well,
            Answer.CELLS: lambda: self._tells(self._unknown(exchange.told) or exchange.told),
            Answer.BOOKING: self._books_as_well,
            Answer.QUESTION: lambda: self._turn.state.phase is Phase.NARROWING or self._offers_what_was_asked(),
            Answer.OTHER: self._says_the_same,
            Answer.COURTESY: lambda: not (reply.lookups or reply.proposal or reply.handoff),
        }
        is_useful = checks[self.answer]()
        if self.answer is not Answer.BOOKING and any(action.type == "book" for action in reply.actions):
            self._wrong.append("it booked, and the staff did not")
        is_useful = is_useful and not reply.fallback and not self._wrong
        return Replayed(exchange.user.text, exchange.reply.text, reply.response, self.answer, is_useful, self._wrong)

    def with_the_staffs_row(self) -> State:
        state, offered = self._turn.state, self._exchange.offered
        if offered is None:
            return state
        index = self._turn.catalog.tables[self._table]
        row = index.rows[next(at for at, other in enumerate(self._rows) if other is offered)]
        topic = replace(state.topic(self._table).naming([row]), key=index.schema.key)
        return replace(state.with_topic(self._table, topic), pending=None)

    def _wishes(self, row: Row) -> list[Want]:
        """The values that the customer has typed, and that the staff's row has."""
        table = self._exchange.table
        latest = {want.column.name: want for e in self._chat if e.table is table for want in wants_in(e, table)}
        return [want for want in latest.values() if want.is_met and _meets(row, want)]

    def _unknown(self, names: Sequence[str]) -> list[str]:
        """Staff repeat what the customer has asked for, which the assistant need not."""
        known = {want.column.name for want in self._wishes(self._exchange.row or {})}
        return [name for name in names if name not in known]

    def _offers_as_well(self) -> bool:
        exchange = self._exchange
        assert exchange.offered is not None
        if self._reply.lookups and not self._reply.lookups[-1].matches and not self._named:
            self._wrong.append("it found nothing, and the staff offered a row")
        if not self._offers_what_was_asked():
            return False
        others = [row for row in self._named if row is not exchange.held]
        since = self._chat[max((at + 1 for at, e in enumerate(self._chat[:-1]) if e.offered), default=0) :]
        is_one_of_many = self._wishes(exchange.offered) and not any(_SUPERLATIVE.search(e.user.lower) for e in since)
        asked = [c.name for c in exchange.table.columns if c.name in exchange.told and not c.searched]
        asked = [name for name in asked if (column := exchange.table.slot(name)) and exchange.user.naming(column)]
        has_cells = {self._names[name] for name in asked} <= {column for column, _ in self._quoted}
        return has_cells and (any(row is exchange.offered for row in others) or bool(others and is_one_of_many))

    def _offers_what_was_asked(self) -> bool:
        wishes = self._wishes(self._exchange.coming or {})
        for want in wishes if self._reply.lookups else ():
            if row := next((row for row in self._named if not _meets(row, want)), None):
                name, cell = row.get(self._exchange.table.key or ""), row.get(want.column.name, "not known")
                self._wrong.append(f"it offered {name}, whose {want.column.label} is {cell}")
        return bool(self._named)

    def _tells(self, names: Sequence[str]) -> bool:
        held, topic = self._exchange.row or {}, self._turn.state.topic(self._table)
        told = 0
        for name in names:
            cells = [row.get(name) for column, row in self._quoted if column == self._names[name]]
            if not cells and (column := self._exchange.table.slot(name)) and column.kind == "flag":
                is_told = self._names[name] in topic.told or self._reply.response.startswith(("Yes", "No"))
                cells = [row.get(name) for row in self._named if is_told]
            if cells and held.get(name) not in cells:
                self._wrong.append(f"it gave {cells[0]}, and the staff gave {held.get(name)}")
            told += bool(cells)
        return told == len(names)

    def _books_as_well(self) -> bool:
        exchange, reply, state = self._exchange, self._reply, self._turn.state
        action = reply.proposal or next(iter(reply.actions), None)
        verdict = bookings.verdict(exchange.reply)
        if not exchange.row:
            return state.bookings.is_open or state.pending is not None or state.phase is Phase.NARROWING
        if action and action.row is not None and action.table == self._table and verdict != "refused":
            key, times = exchange.table.key or "", [time for _, time in exchange.reply.mentions("time")]
            if (name := self._rows[action.row].get(key)) != exchange.row.get(key):
                self._wrong.append(f"its booking is of {name}")
            time = str(action.details.get("time", ""))
            if time and times and all(_on_the_dial(time) != _on_the_dial(other) for other in times):
                self._wrong.append(f"its booking is at {time}")
        if "?" in exchange.user.text and not self._tells(self._unknown(exchange.told)):
            return False
        if verdict or bookings.states_details(exchange):
            return action is not None or (verdict == "confirmed" and state.bookings.has_booking)
        return state.bookings.is_open and state.bookings.stage is not Stage.INVITED

    def _says_the_same(self) -> bool:
        """That nothing matches, or an entry of the FAQ in much the staff's words."""
        if self._reply.lookups:
            return _denies(self._exchange) and not self._reply.lookups[-1].matches
        answers = [entry.answer for entry in self._turn.catalog.faqs if entry.answer in self._reply.response]
        said = {word for answer in answers for word in words(answer) if word.isalnum()} - FUNCTION_WORDS
        return 2 * len(said.intersection(words(self._exchange.reply.text))) > len(said)


def _meets(row: Row, want: Want) -> bool:
    if want.op in ("min", "max"):
        cell = canonical(want.column, row.get(want.column.name, ""))
        return bool(cell) and (float(cell or 0) - float(want.value)) * (1 if want.op == "min" else -1) >= 0
    return has_value(want.column, row, want.value or want.op)


def _on_the_dial(time: str) -> tuple[int, str]:
    """Staff write "at 3:30" for the afternoon."""
    hour, _, minutes = time.partition(":")
    return int(hour) % 12, minutes[:2]
