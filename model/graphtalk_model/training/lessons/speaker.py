"""Writes the response that a state calls for, as a training target. It does not run when a model is served.

A transcript's own response is often wrong about the table, or about a state that the model will not be in. This
says what is true, in the corpus's recurring sentences where there are any, and from the schema's wording otherwise.
"""

import random
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from graphtalk.seq2seq.booking import is_in_hand, is_repeat, requested
from graphtalk.seq2seq.features import cell
from graphtalk.seq2seq.memory import Held
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.seq2seq.state import REFERENCE, TurnState
from graphtalk.seq2seq.symbols import Symbol
from graphtalk.text.tokens import words
from graphtalk_model.corpora.dialogue import Move
from graphtalk_model.corpora.wording import Wording, plural_noun
from graphtalk_model.training.lessons.sentence_bank import SentenceBank, columns_in

_TAG = re.compile(r"(<[^>]+>)")
_WANT_TAGS = {"is": "want", "min": "from", "max": "upto"}
_SETBACKS = {
    "refused": "<refused> i'm sorry, that booking is not available.",
    "failed": "<failed> i'm sorry, the booking could not be made because of a technical problem.",
    "unknown": "<unknown> i'm sorry, i could not find out whether the booking went through. "
    "please check before booking again.",
}


class Speech(NamedTuple):
    symbols: list[Symbol]
    question: str = ""
    """What it ends by asking: book, more, else, retry, preferences or slots."""
    slots: tuple[str, ...] = ()


class Speaker:
    def __init__(self, schema: Schema, wording: Wording, bank: SentenceBank) -> None:
        self._wordings = {table.name: wording.table(table) for table in schema.tables}
        self._bank = bank

    def small_talk(self, move: Move, rng: random.Random) -> Speech:
        if move == "leave":
            farewell = self._bank.choose("", "farewell", rng) or _parse("goodbye!")
            return Speech([*_parse("happy to help."), *farewell])
        if move in ("greet", "help"):
            greeting = "hello! " if move == "greet" else "i can look things up for you. "
            return Speech([*_parse(f"{greeting}what are you looking for?")])
        return self._anything_else(_parse("you're welcome." if move == "thank" else "okay."), rng)

    def report(self, state: TurnState, rng: random.Random, *, is_last: bool) -> Speech:
        """What there is to say after a request. Only a turn's last response ends with a question."""
        table = state.table
        assert table is not None
        noun = self._wordings[table.name].nouns[0]
        if "unavailable" in state.events:
            said = [*_parse(f"<unavailable> i'm sorry, i have no information about {plural_noun(noun)}.")]
            return self._anything_else(said, rng) if is_last else Speech(said)
        if table.key and not state.row():
            return Speech([*_parse(self._nothing(state, table))], "preferences")
        if table.key and (slots := self._slots_to_ask(state, table)):
            return self._ask_first(state, table, slots)
        if (action := requested(state)) and not state.actions and not is_repeat(state, action):
            return self._second_booking(state, table, rng)
        said = self._booking(state, table) or self._offer(state, table, rng)
        said += self._answers(state, table, said, rng)
        if not is_last and said:
            return Speech(said)
        return self._follow_up(state, table, said, rng)

    def _nothing(self, state: TurnState, table: TableSchema) -> str:
        topic, noun = state.topic, self._wordings[table.name].nouns[0]
        if topic.matches:
            return f"i'm sorry, i have shown you every {noun} that i have. would you like to try something else?"
        if any(name == table.key for name, _, _ in topic.conditions):
            return f"<none> i'm sorry, i can't find a {noun} called <want:{table.key}>. would you like something else?"
        tags = {(name, op): f"<{_WANT_TAGS[op]}:{name}>" for name, op, _ in topic.conditions}
        return f"<none> i'm sorry, there is no {self._describe(table, tags)}. would you like to try something else?"

    def _describe(self, table: TableSchema, tags: dict[tuple[str, str], str]) -> str:
        """A noun phrase, from tags by column and condition."""
        wording = self._wordings[table.name]
        before, noun = [], wording.nouns[0]
        after: list[str] = []
        for (name, op), tag in tags.items():
            column = wording.columns[name]
            if op == "is" and column.is_noun:
                noun = tag
            elif op == "is" and column.before and column.before[0]:
                before.append(column.before[0].replace("$", tag))
            else:
                patterns = {"is": column.after, "min": column.at_least, "max": column.at_most}[op]
                phrase = patterns[0].replace("$", tag)
                repeats = after and after[-1].startswith(("with ", "and ")) and phrase.startswith("with ")
                after.append(phrase.replace("with", "and", 1) if repeats else phrase)
        return " ".join([*reversed(before), noun, *after])

    def _slots_to_ask(self, state: TurnState, table: TableSchema) -> list[Column]:
        topic = state.topic
        if state.missing_wants() and (not topic.focus or "changed" in state.events):
            return state.missing_wants()
        if topic.wants or topic.focus or topic.asks or topic.matches == 1 or state.events & {"suggest", "another"}:
            return []
        return [column for column in table.columns if column.searched and column.kind == "text"][:3]

    def _ask_first(self, state: TurnState, table: TableSchema, slots: Sequence[Column]) -> Speech:
        wording = self._wordings[table.name]
        if state.missing_wants():
            return self._prompt([], table, slots)
        names = _listed([wording.columns[column.name].names[0] for column in slots], "or")
        text = f"i have <count> {plural_noun(wording.nouns[0])}. what {names} would you like?"
        return Speech([*_parse(text)], "preferences", tuple(column.name for column in slots))

    def _prompt(self, said: Sequence[Symbol], table: TableSchema, slots: Sequence[Column]) -> Speech:
        prompts = list(dict.fromkeys(self._wordings[table.name].columns[column.name].prompt for column in slots))
        question = ", and ".join([", ".join(prompts[:-1]), prompts[-1]]) if len(prompts) > 1 else prompts[0]
        return Speech([*said, *_parse(f"{question}?")], "slots", tuple(column.name for column in slots))

    def _booking(self, state: TurnState, table: TableSchema) -> list[Symbol]:
        booking, is_new = state.topic.booking, "outcome" in state.events
        action = requested(state)
        if not booking or not (is_new or (action and is_repeat(state, action))):
            return []
        message = " <message>." if is_new and booking.message else ""
        if booking.status != "confirmed":
            return [*_parse(_SETBACKS[booking.status] + message)]
        columns = self._wordings[table.name].columns
        details = " ".join(columns[name].after[0].replace("$", f"<detail:{name}>") for name in booking.details)
        text = f"<confirmed> i have {'' if is_new else 'already '}booked {self._booked(table)} {details}."
        text += " your reference is <reference>." if booking.reference else ""
        text += " your earlier booking still stands." if "second" in state.events else ""
        return [*_parse(text + message)]

    def _booked(self, table: TableSchema) -> str:
        wording = self._wordings[table.name]
        if not table.key:
            return f"a {wording.nouns[0]}"
        return f"{wording.appointment} at <cell:{table.key}>" if wording.appointment else f"<cell:{table.key}>"

    def _second_booking(self, state: TurnState, table: TableSchema, rng: random.Random) -> Speech:
        booking = state.topic.booking
        assert booking is not None
        what = self._booked(table)
        text = f"<confirmed> {what} is already booked" + (", with reference <reference>." if booking.reference else ".")
        said = [*_parse(text if booking.status == "confirmed" else _SETBACKS[booking.status])]
        said += self._answers(state, table, said, rng)
        return Speech([*said, *_parse("shall i book again with the new details?")], "book")

    def _offer(self, state: TurnState, table: TableSchema, rng: random.Random) -> list[Symbol]:
        topic, row, key = state.topic, state.row(), table.key
        if not (row and key):
            return []
        wording = self._wordings[table.name]
        if "exhausted" in state.events:
            return [*_parse(f"<nomore> i'm sorry, there is no other {wording.nouns[0]} that matches your request.")]
        is_busy = topic.asks or state.events & {"reserve", "detail"}
        if topic.focus and (is_busy and "narrowed" not in state.events):
            return []
        if "named" in state.events and topic.asks and topic.asks != [REFERENCE]:
            return []
        described = [c.name for c in table.columns if c.searched and c.kind != "flag" and c.name in row.cells]
        wanted = {name for name, _, _ in topic.conditions if name in described}
        own = (pattern.replace("[", "<cell:").replace("]", ">") for pattern in wording.offer)
        fitting = next((found for found in map(_parse, own) if columns_in(found) <= row.cells.keys()), None)
        if "named" not in state.events and not wording.offer:
            fitting = self._bank.choose(
                table.name, "offer", rng, lambda told: wanted < told <= row.cells.keys() and len(told) > 2
            )
        tags = {(name, "is"): f"<cell:{name}>" for name in described}
        said = [*(fitting or _parse(f"<cell:{key}> is a {self._describe(table, tags)}."))]
        flags = [name for name, _, _ in topic.conditions if name not in topic.asks and _flag_tag(table, row, name)]
        if flags:
            said += _parse(f"it {_listed([_flag_tag(table, row, name) for name in flags], 'and')}.")
        return said

    def _answers(
        self, state: TurnState, table: TableSchema, said: Sequence[Symbol], rng: random.Random
    ) -> list[Symbol]:
        topic, row, booking = state.topic, state.row(), state.topic.booking
        is_booked = bool(booking and booking.status == "confirmed" and is_in_hand(state))
        facts = booking.facts if booking and is_booked and not table.key else {}
        told = columns_in(tuple(said))
        asked = {*topic.asks, *(facts if "outcome" in state.events else ())} - told if table.key or is_booked else set()
        columns = [column for column in table.columns if column.name in asked]
        known = [c for c in columns if (cell(table, row, c.name) if row else facts.get(c.name))]
        subject = f"<cell:{table.key}>" if table.key and table.key not in told else ""
        wording = self._wordings[table.name]
        answers: list[Symbol] = []
        if table.key in asked and len(known) == 1:
            answers += _parse(f"it is {subject}.")
        elif known:
            names = frozenset(column.name for column in known) | ({table.key} if subject and table.key else set())
            banked = self._bank.choose(table.name, "tell", rng, lambda tags: tags == names) if table.key else None
            clauses: list[str] = []
            for column in (column for column in known if column.name != table.key):
                pattern = wording.columns[column.name].statement
                if row and column.kind == "flag":
                    pattern = f"@ {_flag_tag(table, row, column.name)}"
                if clauses or not subject:
                    pattern = re.sub(r" (for|of) @", "", pattern).replace("@", "it")
                clauses.append(pattern.replace("@", subject).replace("$", f"<cell:{column.name}>"))
            answers += banked or _parse(f"{_listed(clauses, 'and')}.")
        if unknown := [wording.columns[column.name].names[0] for column in columns if column not in known]:
            what = f"the {unknown[0]}" if len(unknown) == 1 else "the rest of that" if known else "that"
            whose = f" for {subject}" if subject and not known else ""
            answers += _parse(f"<unlisted> i'm sorry, i have no information on {what}{whose}.")
        if REFERENCE in topic.asks and is_booked and booking and booking.reference and Symbol(REFERENCE) not in said:
            whose = f" for <cell:{table.key}>" if table.key else ""
            answers += _parse(f"your reference{whose} is <reference>.")
        return answers

    def _follow_up(self, state: TurnState, table: TableSchema, said: list[Symbol], rng: random.Random) -> Speech:
        topic, events = state.topic, state.events
        status = topic.booking.status if topic.booking and is_in_hand(state) else None
        if "outcome" in events and status in ("refused", "failed"):
            text = "would you like to change anything?" if status == "refused" else "shall i try again?"
            return Speech([*said, *_parse(text)], "retry" if status == "failed" else "preferences")
        if "exhausted" in events:
            return Speech([*said, *_parse("would you like to try something else?")], "preferences")
        wants_booking = bool(events & {"reserve", "detail"}) or (REFERENCE in topic.asks and status != "confirmed")
        has_heard = topic.focus or "named" in events
        if state.missing_details() and (not table.key or (wants_booking and has_heard)):
            return self._prompt(said, table, state.missing_details())
        is_offer = Symbol("cell", table.key or "") in said and (not topic.focus or not topic.asks)
        if is_offer and state.time_is_open() and (topic.matches or 0) > 1 and "narrowed" in events and not status:
            return self._prompt(said, table, [c for c in table.columns if c.kind == "time" and c.searched])
        if table.details and status not in ("confirmed", "unknown") and (wants_booking or is_offer or not said):
            if table.key and not said:
                return Speech([*_parse(f"would you like me to book {self._booked(table)}?")], "book")
            question = self._bank.choose(table.name, "propose", rng) if table.key else None
            what = self._wordings[table.name].appointment or "it"
            return Speech([*said, *(question or _parse(f"would you like me to book {what}?"))], "book")
        if is_offer and not table.details and not topic.asks:
            return Speech([*said, *_parse("would you like more information?")], "more")
        return self._anything_else(said, rng)

    def _anything_else(self, said: Sequence[Symbol], rng: random.Random) -> Speech:
        question = self._bank.choose("", "else", rng) or _parse("is there anything else?")
        return Speech([*said, *question], "else")


@lru_cache(maxsize=4096)
def _parse(text: str) -> tuple[Symbol, ...]:
    parts = _TAG.split(text)
    return tuple(
        symbol
        for part in parts
        for symbol in ([Symbol.parse(part)] if _TAG.match(part) else [Symbol("text", word) for word in words(part)])
    )


def _listed(items: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]


def _flag_tag(table: TableSchema, row: Held, name: str) -> str:
    column = table.slot(name)
    value = cell(table, row, name) if column and column.kind == "flag" else None
    return {"yes": f"<has:{name}>", "no": f"<lacks:{name}>"}.get(value or "", "")
