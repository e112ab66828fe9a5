"""Derives each turn's request from the user's words and from what the assistant did next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphtalk.seq2seq.schema import Column
from graphtalk.seq2seq.state import REFERENCE
from graphtalk.seq2seq.symbols import Request, Symbol
from graphtalk.seq2seq.values import resolve
from graphtalk_model.corpora.dialogue import FIRST_DAY, Move, Turn
from graphtalk_model.labelling.transcripts import bookings, cues
from graphtalk_model.labelling.transcripts.reading import Chat, Exchange, has_value
from graphtalk_model.labelling.transcripts.wants import Want, sentence_at, wants_in


class Labelled(NamedTuple):
    exchange: Exchange
    turn: Turn
    given: Sequence[Want]
    """The values and booking details that the user gave, and where."""


def label(chat: Chat) -> list[Labelled]:
    labelled: list[Labelled] = []
    for at, exchange in enumerate(chat):
        is_new = not any(r.table == exchange.table.name for earlier in labelled for r in earlier.turn.requests)
        labelled.append(_Labeller(exchange, chat[at + 1 :], is_new).labelled())
    return labelled


class _Labeller:
    def __init__(self, exchange: Exchange, later: Chat, is_new: bool) -> None:
        self._exchange = exchange
        self._later = later
        self._is_new = is_new
        self._table = exchange.table
        self._user = exchange.user
        self._text = exchange.user.lower
        questions = exchange.prompt.questions()
        self._is_proposed = bool(self._table.details) and any(map(bookings.speaks_of_booking, questions))
        self._is_doubtful = False

    def labelled(self) -> Labelled:
        exchange = self._exchange
        wants = [w for w in wants_in(exchange, self._table) if w.column.searched or w.column.name == self._table.key]
        asked = [want.column.name for want in wants if self._is_question(want)]
        given = [want for want in wants if want.column.name not in asked and not self._is_in_hand(want)]
        self._is_doubtful = bool(exchange.offered) and any(not want.is_met and want.op != "any" for want in given)
        searches = bool(given)
        given += self._details({want.at for want in wants})
        edits = [Symbol(want.op, want.column.name, want.value) for want in given]
        edits += [Symbol("ask", name) for name in dict.fromkeys([*asked, *self._questions(given)])]
        edits += self._indifference(edits) + self._browsing(edits, searches) + self._reserving(edits, searches)
        explained = {want.at for want in [*wants, *given]}
        numbers = {at for at, value in self._user.mentions("number") if self._user.word(at) != "one" and len(value) < 5}
        self._is_doubtful |= not numbers <= explained or self._names_a_stranger()
        opens = self._is_new and not cues.GREET.match(self._text)
        move: Move = "unclear" if self._is_doubtful else "" if edits or opens else self._small_talk()
        requests = [Request(self._table.name, tuple(edits))] if edits or opens else []
        turn = Turn(self._user.text, requests, exchange.reply.text or None, None, move)
        return Labelled(exchange, turn, given)

    def _names_a_stranger(self) -> bool:
        """Whether the user speaks of a place or a row that the table does not have."""
        user = self._user
        return any(
            word.isalpha() and len(word) > 1 and user.text[user.units[at].start].isupper()
            for at, word in enumerate(user.plain_words)
            if user.word(at - 1) in ("at", "in", "called", "named", "the") and word not in self._table.labels
        )

    def _is_question(self, want: Want) -> bool:
        exchange = self._exchange
        if not exchange.held or exchange.offered or want.column.name == self._table.key:
            return False
        is_about_it = cues.ABOUT_IT.search(sentence_at(self._user, want.at).lower)
        return bool(is_about_it) or (want.column.kind == "flag" and want.column.name in exchange.told)

    def _is_in_hand(self, want: Want) -> bool:
        return want.column.name == self._table.key and has_value(want.column, self._exchange.held, want.value)

    def _details(self, taken: set[int]) -> Iterator[Want]:
        user, details = self._user, self._table.details
        dates = [column for column in details if column.kind == "date"]
        found: dict[Column, int] = {}
        is_booking = self._exchange.held or bookings.speaks_of_booking(user)
        for at in bookings.days(user) if dates and is_booking else ():
            is_end = cues.ENDING.search(user.before(at)) or cues.ENDING.search(self._exchange.prompt.lower.rstrip("?"))
            found[dates[-1] if is_end or dates[0] in found else dates[0]] = at
        for at, unit in enumerate(user.units):
            if "time" in unit.links:
                found |= {column: at for column in details if column.kind == "time"}
            elif "number" in unit.links and at not in taken:
                if (counted := user.counted(at, details)) is not None:
                    found[counted] = at
                elif (stated := self._stated_later(at)) is not None:
                    found[stated] = at
        for column, at in found.items():
            if value := resolve(column, column.kind, user.units[at].links, FIRST_DAY):
                yield Want(column, "is", value, at, is_met=True)

    def _stated_later(self, at: int) -> Column | None:
        """The detail that a bare number gives: one that the assistant has asked for, or goes on to repeat."""
        user, prompt = self._user, self._exchange.prompt
        if user.word(at + 1) in ("st", "nd", "rd", "th") or (user.word(at) == "one" and user.word(at - 1) != "for"):
            return None
        replies = [exchange.reply for exchange in (self._exchange, *self._later)]
        for column in sorted(self._table.details, key=lambda column: column.kind != "time"):
            value = resolve(column, column.kind, user.units[at].links, FIRST_DAY)
            repeats = (
                resolve(column, column.kind, reply.units[place].links, FIRST_DAY) == value
                for reply in replies
                for place, _ in reply.mentions(column.kind)
                if column.kind == "time" or reply.counted(place, self._table.details) in (column, None)
            )
            is_asked = prompt.naming(column) is not None and prompt.text.endswith("?") and column.kind == "number"
            if value and (is_asked or any(repeats) or (column.name, user.word(at - 1)) == ("people", "for")):
                return column
        return None

    def _questions(self, given: Sequence[Want]) -> list[str]:
        """The cells that the reply gives of a row in hand, and those that the user asks for by name."""
        exchange, table = self._exchange, self._table
        valued = {want.column.name for want in given}
        asking = [part for part in self._user.sentences() if cues.QUESTION.search(part.lower)]
        named = [
            column.name
            for column in table.columns
            if not column.searched and column.name != table.key and (exchange.row or not self._is_new)
            if any(part.naming(column) is not None for part in asking)
        ]
        is_chat = not asking and any(cue.search(self._text) for cue in (cues.APPROVE, cues.THANK, cues.YES, cues.BOOK))
        is_answer = exchange.held and not exchange.offered
        restates = bookings.states_details(exchange) or bookings.verdict(exchange.reply)
        told = [
            column.name
            for column in table.columns
            if is_answer and column.name in exchange.told
            if not (is_chat or (column.searched and restates)) or self._user.naming(column) is not None
        ]
        named += [REFERENCE] if table.details and any("reference" in part.lower for part in asking) else []
        return [name for name in [*told, *named] if name not in valued]

    def _indifference(self, edits: Sequence[Symbol]) -> list[Symbol]:
        parts = [part for part in self._user.sentences() if cues.INDIFFERENT.search(part.lower)]
        if not parts or cues.NOT_NOW.search(self._text) or not self._exchange.coming:
            return []
        edited = {edit.name for edit in edits}
        free = [column for column in self._table.columns if column.searched and column.name not in edited]
        named = [column for column in free if any(part.naming(column) is not None for part in parts)]
        asked = [column for column in free if self._exchange.prompt.naming(column) is not None]
        return [Symbol("any", column.name) for column in named or asked]

    def _browsing(self, edits: Sequence[Symbol], searches: bool) -> list[Symbol]:
        exchange = self._exchange
        if not exchange.offered or any(edit.name == self._table.key for edit in edits):
            return []
        if not exchange.held:
            return [Symbol("suggest")] if not edits and not self._is_new else []
        is_said = bool(cues.ANOTHER.search(self._text))
        self._is_doubtful |= not is_said and not searches and bool(edits or cues.YES.match(self._text))
        return [Symbol("another")] if is_said or not searches else []

    def _reserving(self, edits: Sequence[Symbol], searches: bool) -> list[Symbol]:
        exchange, text = self._exchange, self._text
        if not self._table.details or cues.NOT_NOW.search(text) or (not edits and cues.LEAVE.search(text)):
            return []
        reply = exchange.reply
        asks_details = any(reply.naming(column) is not None for column in self._table.details) or "when" in reply.lower
        goes_on = (asks_details and "?" in reply.text) or bookings.states_details(exchange) or bookings.verdict(reply)
        if goes_on and (cues.BOOK.search(text) or (exchange.held and cues.VISIT.search(text))):
            return [Symbol("reserve")]
        is_open = not (searches or exchange.offered or cues.NO.match(text)) and exchange.held
        agrees = cues.YES.match(text) or cues.APPROVE.search(text)
        # This assistant's offers end by proposing a booking, so an approval that led to that proposal accepts it.
        approves = not edits and bookings.speaks_of_booking(reply) and not cues.THANK.search(text)
        if is_open and ((goes_on and (agrees or (self._is_proposed and not edits))) or (agrees and approves)):
            return [Symbol("reserve")]
        return []

    def _small_talk(self) -> Move:
        text = self._text
        if cues.GREET.match(text):
            return "greet"
        if cues.LEAVE.search(text) or (cues.NO.match(text) and not self._later):
            return "leave"
        if cues.NO.match(text) or (self._is_proposed and cues.NOT_NOW.search(text)):
            return "decline"
        if "?" not in text and (cues.THANK.search(text) or (cues.APPROVE.search(text) and not self._is_proposed)):
            return "thank"
        return "unclear" if self._later else "leave"
