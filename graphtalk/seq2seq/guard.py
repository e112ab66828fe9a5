"""Stands between the model and a booking while serving, and lets through only what the user has asked for."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise

from msgspec import Struct

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq import wording
from graphtalk.seq2seq.booking import due, is_in_hand
from graphtalk.seq2seq.details import DetailCheck, Doubt, is_ruled_out, kind_of
from graphtalk.seq2seq.intent import (
    Intent,
    books_it,
    calls_off,
    has_change_verb,
    has_word_against,
    intent_of,
    is_correction,
    is_no,
    is_routine,
    is_willing,
    is_yes,
)
from graphtalk.seq2seq.linking import Unit
from graphtalk.seq2seq.memory import Topic
from graphtalk.seq2seq.names import find_stranger
from graphtalk.seq2seq.rendering import Piece
from graphtalk.seq2seq.schema import TableSchema
from graphtalk.seq2seq.state import TurnState
from graphtalk.seq2seq.symbols import Request, Symbol
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import words

_RESERVE = Symbol("reserve")
_NEW_CLAUSE = re.compile(r"[.;] | (?:and|plus|then|also) (?=(?:also |then )?(?:an?|the|book|reserve|i|we)\b)", re.I)
_SECOND_CHOICE = re.compile(
    r"\bif (?:not,|(?:it|that|the booking)(?:(?: is|['’]s) (?:not |un)available| fails| does(?: not|n['’]?t) work))"
    r".*?(?:[.?!] |$)",
    re.I,
)
_ASKED_ABOUT = re.compile(r"\b(?:info|information|details) (?:on|about) (?:the )?$", re.I)


class Say(Struct, frozen=True):
    """Ends the turn with these words, in place of the model's."""

    pieces: Sequence[Piece]
    proposal: Action | None = None
    handoff: bool = False


class Guard:
    """For one turn. Its methods are called in their order here, and change the state."""

    def __init__(
        self,
        state: TurnState,
        text: str,
        units: Sequence[Unit],
        lexicon: Lexicon,
        *,
        now: datetime,
        confirm: bool,
        day_first: bool | None,
    ) -> None:
        self._state, self._text, self._units, self._lexicon = state, text, units, lexicon
        self._now, self._confirm, self._day_first = now, confirm, day_first
        self._books = any(table.details for table in state.catalog.schema.tables)
        self._intent = intent_of(text) if self._books else Intent.PLAIN
        self._has_values = any(unit.links or unit.detail for unit in units)
        memory = state.memory
        self._proposal, memory.proposal = memory.proposal, None
        self._was_cancelling, memory.is_cancelling = memory.is_cancelling, False
        self._is_willing = self._intent is Intent.PLAIN and is_willing(text) and not has_word_against(text)
        if self._intent is Intent.REQUEST:
            memory.needs_yes = False

    def before_model(self) -> Say | Action | None:
        """Deal with an answer to a read-back, a cancellation or a change, none of which the model knows."""
        state, topic = self._state, self._state.topic
        is_open = bool(topic.is_collecting or self._proposal)
        if self._proposal and is_yes(self._text):
            state.run(Request(self._proposal.table, (_RESERVE,)))
            action = due(state)
            if action is None:
                return self._withdraw()
            # The table may have changed since the read-back.
            return self._if_past(action) or (action if action.asks_for(self._proposal) else self._read_back(action))
        is_about_another = self._has_values or _stands(topic) or not is_open
        if (self._intent is Intent.CANCEL and is_about_another) or (self._intent is Intent.CHANGE and not is_open):
            return self._hand_over()
        is_declined = self._proposal and not self._has_values and self._intent is Intent.PLAIN and is_no(self._text)
        return self._withdraw() if is_declined or self._intent is Intent.CANCEL else None

    def without_request(self, *, is_understood: bool) -> Say | Request | None:
        """For a message in which the model found no request. It may still give a detail that was asked for."""
        state, table = self._state, self._state.table
        if self._intent is Intent.REFUSAL and (state.topic.is_collecting or not is_understood):
            return self._withdraw()
        if table and state.topic.is_collecting and self._intent is not Intent.QUESTION:
            check = self._check(table)
            is_whole = check.read_answer()
            if not is_whole:
                check.read({})
            if check.values or check.doubt:
                state.memory.needs_yes |= not (
                    is_whole or is_understood or self._is_routine(table, Request(table.name))
                )
                return Request(table.name)
        if self._proposal and not is_understood:
            state.run(Request(self._proposal.table, (_RESERVE,)))
            action = due(state)
            return self._read_back(action, wording.UNCLEAR) if action else None
        return None

    def run(self, request: Request) -> Say | None:
        """Carry out as much of a request as the message bears out."""
        state, table = self._state, self._state.catalog.schema.table(request.table)
        assert table is not None
        topic = state.memory.topics.get(table.name, Topic())
        if not (topic.details or topic.is_collecting) and (self._is_willing or table.name != state.memory.active):
            state.memory.needs_yes = False  # the hesitation was not about this booking
        names = {column.name for column in table.details}
        pointed = {edit.name: edit.value for edit in request.edits if edit.kind == "is" and edit.name in names}
        others = tuple(e for e in request.edits if e != _RESERVE and not (e.kind == "is" and e.name in names))
        is_answer = topic.is_collecting and not others and self._intent is not Intent.QUESTION
        if not (others or topic.is_collecting) and (answered := self._answered_instead_of(table)):
            return self.run(Request(answered.name))
        if not table.details:
            state.run(request)
            return None
        check = self._check(table)
        if not (pointed or _RESERVE in request.edits or is_answer):
            return self._run_search(table, request, check)
        unwanted = {value for unit in self._units if is_ruled_out(self._text, unit) for value in unit.links.values()}
        if any(edit.name == table.key and edit.value in unwanted for edit in others):
            return self._withdraw()
        if self._is_no_booking(others):
            return self._run_without_booking(table, others)
        is_repeated = self._was_cancelling and self._has_values and self._intent is not Intent.REQUEST
        if _stands(topic):
            is_change = is_correction(self._text) or bool(check.ruled_out)
        else:
            is_change = not topic.details and has_change_verb(self._text)
        if is_repeated or (
            is_change and not topic.is_collecting and (_stands(topic) or self._intent is not Intent.REQUEST)
        ):
            return self._hand_over()
        if self._intent is Intent.PLAIN and not topic.is_collecting:
            state.memory.needs_yes |= not self._is_routine(table, request)
        elif self._intent is Intent.PLAIN and not table.key:
            state.memory.needs_yes |= calls_off(self._text)
        state.memory.needs_yes |= any(edit.kind == "is" and edit.value in unwanted for edit in others)
        state.memory.needs_yes |= self._names_only_others(table, others)
        if not (is_answer and check.read_answer()):
            check.read(pointed)
        return self._run_booking(table, others, check, reserves=_RESERVE in request.edits)

    def before_booking(self, action: Action) -> Say | None:
        if said := self._if_past(action):
            return said
        return self._read_back(action) if self._confirm or self._state.memory.needs_yes else None

    def reword(self, pieces: Sequence[Piece]) -> Sequence[Piece]:
        """The response, less a question that has been answered, and with word of a request that was not taken up."""
        missing = self._state.missing_details()
        if len(missing) == 1 and (kind := kind_of(missing[0])):
            pieces = wording.asking_only(kind, pieces)
        is_dropped = len(self._by_table().keys() - {done.name for done in self._state.passes}) == 1
        if is_dropped and self._intent is Intent.REQUEST and self._state.topic.details:
            return [*wording.ONE_AT_A_TIME.split(), *pieces]
        return pieces

    def _answered_instead_of(self, table: TableSchema) -> TableSchema | None:
        """After a side question, the table whose unfinished booking takes this message's details, if `table` cannot."""
        kinds = {unit.detail.kind for unit in self._units if unit.detail}
        if self._intent is not Intent.PLAIN or kinds <= set(map(kind_of, table.details)):
            return None
        topics, tables = self._state.memory.topics, self._state.catalog.schema.tables
        unfinished = (other for other in tables if other.name in topics and topics[other.name].is_collecting)
        return next((other for other in unfinished if kinds <= set(map(kind_of, other.details))), None)

    def _run_search(self, table: TableSchema, request: Request, check: DetailCheck) -> Say | None:
        topic = self._state.memory.topics.setdefault(table.name, Topic(table.key))
        wishes = [edit for edit in request.edits if edit.kind != "ask"]
        names_only = all(edit.name == table.key for edit in wishes)
        is_aside = topic.is_collecting and names_only and len(wishes) < len(request.edits)
        if wishes:
            in_hand = topic.focus.cells.get(table.key or "") if topic.focus else None
            topic.set_aside = topic.set_aside or in_hand if is_aside else None
        self._state.run(request)
        if not table.key and not _stands(topic) and (self._is_willing or self._intent is Intent.REQUEST):
            topic.is_collecting = True  # with no rows to search, wanting one is asking for one
        if any(column.kind == "weekday" for column in table.columns):
            check.read_day()
            self._keep_day(check)
        return (
            self._withdraw()
            if self._intent is Intent.REFUSAL and wishes == list(request.edits) and names_only
            else None
        )

    def _is_routine(self, table: TableSchema, request: Request) -> bool:
        """No list of refusals is complete, so a booking that was never asked for by name must be willing or plain."""
        labels = (label for each in self._state.catalog.schema.tables for label in (each.name, *each.labels))
        searched = (
            label for column in table.columns if column.kind == "flag" for label in (column.name, *column.labels)
        )
        own = set(words(" ".join([*labels, *searched, *(edit.value for edit in request.edits)])))
        rest = (unit.word for unit in self._units if not (unit.links or unit.detail or unit.word in own))
        return self._is_willing or (is_routine(rest) and not has_word_against(self._text))

    def _names_only_others(self, table: TableSchema, edits: Sequence[Symbol]) -> bool:
        """Whether the message names a row of another table and none of this, so the model may have mistaken it."""
        keys = {f"{each.name}.{each.key}" for each in self._state.catalog.schema.tables}
        used = {edit.value for edit in edits}
        units = (unit for unit in self._clause(table) if not _ASKED_ABOUT.search(self._text[: unit.start]))
        named = (keys & unit.links.keys() for unit in units if used.isdisjoint(unit.links.values()))
        others = [found for found in named if found and f"{table.name}.{table.key}" not in found]
        return bool(table.key and others) and not any(edit.name == table.key for edit in edits)

    def _is_no_booking(self, others: Sequence[Symbol]) -> bool:
        if self._intent is Intent.UNSURE and not self._state.topic.is_collecting:
            return any(edit.kind == "ask" for edit in others)
        is_bare_no = self._intent is not Intent.REQUEST and not self._has_values and is_no(self._text)
        return self._intent in (Intent.QUESTION, Intent.REFUSAL) or (is_bare_no and not others)

    def _run_without_booking(self, table: TableSchema, others: tuple[Symbol, ...]) -> Say | None:
        self._state.run(Request(table.name, others))
        is_question = self._intent in (Intent.QUESTION, Intent.UNSURE)
        said = None if is_question else self._withdraw()
        self._state.memory.needs_yes = True
        if any(edit.kind == "ask" for edit in others) and table.key:
            return None
        return said or (None if table.key and others else Say(wording.NOT_KNOWN.split()))

    def _run_booking(
        self, table: TableSchema, others: tuple[Symbol, ...], check: DetailCheck, *, reserves: bool
    ) -> Say | None:
        state, memory = self._state, self._state.memory
        stranger = find_stranger(self._text, self._clause(table), table, self._lexicon) if table.key else None
        if stranger and stranger.is_certain and table.key:
            others = (Symbol("is", table.key, stranger.text), *(edit for edit in others if edit.kind == "also"))
        topic = memory.topics.setdefault(table.name, Topic(table.key))
        topic.details = {name: value for name, value in topic.details.items() if name not in check.cleared}
        if table.key and topic.set_aside and topic.focus and topic.set_aside != topic.focus.cells.get(table.key):
            # Two rows are in the air, so whichever is taken is read back.
            memory.needs_yes |= not others
            if not others and self._intent is not Intent.REQUEST:
                others = (Symbol("is", table.key, topic.set_aside),)
        topic.set_aside = None
        given = [Symbol("is", name, value) for name, value in check.values.items()]
        if not given and not reserves and state.missing(table.details, topic.details):
            reserves = topic.is_collecting  # so that the model asks again for what is missing
        state.run(Request(table.name, (*others, *[_RESERVE] * reserves, *given)))
        # "Book it for 7pm", of the row that is booked, may well be a change.
        memory.needs_yes |= bool(given) and _stands(topic) and books_it(self._text) and is_in_hand(state)
        topic.is_collecting = not _stands(topic) or bool(state.missing_details()) or due(state) is not None
        self._keep_day(check)
        self._unlink(check.ruled_out)
        is_unsure = self._intent in (Intent.UNSURE, Intent.CHANGE) or (stranger and not stranger.is_certain)
        memory.needs_yes |= bool(is_unsure or check.is_ambiguous)
        if not check.doubt:
            return None
        self._keep_named_row()
        memory.needs_yes |= not any(kind_of(column) == check.doubt.kind for column in table.details)
        return Say(wording.question(check.doubt, table, state.today))

    def _check(self, table: TableSchema) -> DetailCheck:
        state = self._state
        schema = state.catalog.schema
        units = _first_choices(self._text, self._clause(table))
        return DetailCheck(self._text, units, table, schema, state.memory, self._now, self._day_first)

    def _clause(self, table: TableSchema) -> Sequence[Unit]:
        return self._by_table().get(table.name, self._units)

    def _by_table(self) -> dict[str, list[Unit]]:
        """The words that are about each table. Empty unless the message gives details for two."""
        starts = [0, *(found.end() for found in _NEW_CLAUSE.finditer(self._text)), len(self._text)]
        keys = {f"{other.name}.{other.key}": other.name for other in self._state.catalog.schema.tables}
        by_table: dict[str, list[Unit]] = {}
        owner = ""
        for start, end in pairwise(starts):
            units = [unit for unit in self._units if start <= unit.start < end]
            named = (keys.get(kind, kind) for unit in units for kind in (*unit.links, unit.word))
            owner = next((name for name in named if name in keys.values()), owner)
            by_table.setdefault(owner, []).extend(units)
        detailed = {name: units for name, units in by_table.items() if name and any(unit.detail for unit in units)}
        return detailed if len(detailed) > 1 else {}

    def _keep_named_row(self) -> None:
        """Before a question about a detail, so that its answer completes the booking."""
        if "named" in self._state.events and (row := self._state.row()):
            self._state.name(row)

    def _keep_day(self, check: DetailCheck) -> None:
        if check.day or check.doubt:
            self._state.topic.day = check.day.isoformat() if check.day else None

    def _unlink(self, units: Sequence[Unit]) -> None:
        """So that a later turn cannot take up what this one ruled out."""
        query, ruled_out = self._state.memory.utterances[-1], {unit.word[:40] for unit in units}
        query.links = {at: links for at, links in query.links.items() if query.words[at] not in ruled_out}

    def _if_past(self, action: Action) -> Say | None:
        state, table = self._state, self._state.table
        assert table is not None
        given = {kind_of(column): column.name for column in table.details if column.name in action.details}
        if "date" not in given:
            return None
        day = date.fromisoformat(str(action.details[given["date"]]))
        is_over = "time" in given and str(action.details[given["time"]]) < f"{self._now:%H:%M}"
        if day > state.today or (day == state.today and not is_over):
            return None
        self._keep_named_row()
        doubt = Doubt("date" if day < state.today else "time", "past")
        state.topic.details = {name: value for name, value in state.topic.details.items() if name != given[doubt.kind]}
        return Say(wording.question(doubt, table, state.today))

    def _read_back(self, action: Action, preface: str = "") -> Say:
        state, table, row = self._state, self._state.table, self._state.row()
        assert table is not None
        if row:
            state.name(row)
        state.memory.proposal, state.memory.needs_yes = action, True
        opening = f"{preface} {wording.EARLIER_STANDS if _stands(state.topic) else ''}".split()
        return Say([*opening, *wording.read_back(action, table, row, state.today)], proposal=action)

    def _withdraw(self) -> Say:
        self._state.memory.needs_yes = True
        if self._state.memory.active:
            self._state.topic.is_collecting = False
        return Say(wording.NOT_BOOKED.split())

    def _hand_over(self) -> Say:
        self._withdraw()
        self._state.memory.is_cancelling = True
        return Say(wording.cannot_change(self._state.topic.booking), handoff=True)


def _first_choices(text: str, units: Sequence[Unit]) -> Sequence[Unit]:
    """Leaves out the second time of "at 6pm. If that is not available, 7pm"."""
    found = _SECOND_CHOICE.search(text)
    if not found:
        return units
    given = {unit.detail.kind for unit in units if unit.detail and unit.start < found.start()}
    return [u for u in units if not (u.detail and u.detail.kind in given and found.start() <= u.start < found.end())]


def _stands(topic: Topic) -> bool:
    return topic.booking is not None and topic.booking.status in ("confirmed", "unknown")
