"""Finds the edits that a MultiWOZ user turn makes to one table.

The belief states are often late or wrong, so a value counts only where the user's own words give it. The corpus
has no labels for questions and bookings; those come from `multiwoz_cues`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.linking import Unit
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.state import REFERENCE
from graphtalk.seq2seq.symbols import Symbol
from graphtalk.seq2seq.values import resolve
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import squash
from graphtalk_model.corpora import multiwoz_cues as cues
from graphtalk_model.corpora.multiwoz_files import DONT_CARE
from graphtalk_model.corpora.multiwoz_schema import column_name
from graphtalk_model.training.lessons.coaching import FIRST_DAY

SENTENCE = re.compile(r"(?<=[.?!])\s+")
_CLAUSE = re.compile(r"[.?!;]|,? but |, (?=i |it |as long|just )| as long as ")

Slots = dict[tuple[str, str], str]


class Mentions:
    def __init__(self, catalog: Catalog, lexicon: Lexicon) -> None:
        self._catalog = catalog
        self._lexicon = lexicon
        self.link = lru_cache(maxsize=16)(self._link)
        self._readings: dict[tuple[str, str, str], str | None] = {}

    def _link(self, text: str) -> list[Unit]:
        return self._catalog.linker.link(text, self._lexicon, FIRST_DAY)

    def values(self, table: TableSchema, column: Column, unit: Unit) -> str | None:
        types = [table.link_type(column)]
        if column.kind == "place":
            types = [*(f"{other.name}.{other.key}" for other in self._catalog.schema.tables), "station"]
        return next(filter(None, (resolve(column, link_type, unit.links, FIRST_DAY) for link_type in types)), None)

    def read_label(self, table: TableSchema, column: Column, label: str) -> str | None:
        """A belief's or a goal's value, as the linker would give it."""
        key = table.name, column.name, label
        if key not in self._readings:
            found = (
                self.values(table, column, unit) for unit in self._catalog.linker.link(label.title(), today=FIRST_DAY)
            )
            self._readings[key] = next(filter(None, found), None)
        return self._readings[key]


class Reading:
    """The edits of one user turn."""

    def __init__(
        self, mentions: Mentions, goal: dict[str, Any], changed: Slots, beliefs: Sequence[Slots], wizard: str
    ) -> None:
        self.goal = goal
        self.changed = changed
        self.is_doubtful = False
        self.uses_context = False
        self._mentions = mentions
        self._beliefs = beliefs
        self._question = " ".join(sentence for sentence in SENTENCE.split(wizard) if sentence.endswith("?"))

    def gives_value(self, table: TableSchema, units: Sequence[Unit]) -> bool:
        return any(
            self._mentioned(table, column, units)
            for column in table.columns + table.details
            if (table.name, column.name) in self.changed and column.kind != "flag"
        )

    def edits(self, table: TableSchema, said: str, *, is_continuing: bool) -> list[Symbol]:
        text, units = said.lower(), self._mentions.link(said)
        edits: list[Symbol] = []
        for column in table.columns + table.details:
            if column.kind == "flag":
                edits += self._flag(table, column, text)
            elif column.searched or column.name == table.key or column in table.details:
                edits += self._value(table, column, text, units, edits)
        given = {edit.name for edit in edits}
        edits += self._indifference(table, text, given, is_continuing)
        edits += self._questions(table, text, {edit.name for edit in edits})
        is_agreeing = is_continuing and cues.YES.match(text)
        is_narrowing = any((slot := table.slot(edit.name)) and slot.searched and edit.kind != "ask" for edit in edits)
        if table.details and table.key and not cues.NOT_BOOK.search(text) and (given or not cues.LEAVE.search(text)):
            if cues.BOOK.search(text):
                edits.append(Symbol("reserve"))
            elif is_agreeing and cues.BOOK.search(self._question) and not is_narrowing:
                is_clear = " or " not in self._question and (len(edits) == 0 or given or text.startswith("yes"))
                edits += [Symbol("reserve")] if is_clear else []
                self.uses_context = True
        if table.key and is_continuing and table.key not in given:
            if cues.ANOTHER.search(text) and not is_narrowing and not re.search(r"another (day|time|question)", text):
                edits.append(Symbol("another"))
            elif (
                not edits
                and (cues.SUGGEST.search(text) or cues.INDIFFERENT.search(text))
                and not cues.THANK.search(text)
            ):
                edits.append(Symbol("suggest"))
        return edits

    def _goal_values(self, table: TableSchema, column: Column) -> list[str]:
        parts = (self.goal.get(table.name, {}).get(name, {}) for name in ("info", "fail_info", "book", "fail_book"))
        return [v for part in parts for slot, v in part.items() if column_name(table.name, slot) == column.name]

    def _labels(self, table: TableSchema, column: Column) -> list[str]:
        """The values that the user may mean, likeliest first."""
        slot = table.name, column.name
        goal = self._goal_values(table, column)
        labels = [self.changed.get(slot), *goal, *(belief.get(slot) for belief in self._beliefs)]
        rivals = [
            c
            for c in table.columns + table.details
            if c is not column and table.link_type(c) == table.link_type(column)
        ]
        if column.kind != "number":  # beliefs often swap the two ends of a journey, which the goal never does
            taken = {value for rival in rivals for value in self._goal_values(table, rival)} - set(goal)
            labels = [label for label in labels if label not in taken]
        read = (self._mentions.read_label(table, column, label) for label in labels if label and label != DONT_CARE)
        return list(dict.fromkeys(filter(None, read)))

    def _mentioned(self, table: TableSchema, column: Column, units: Sequence[Unit]) -> tuple[int, str] | None:
        found = [
            (at, value)
            for at, unit in enumerate(units)
            if unit.links and (value := self._mentions.values(table, column, unit))
        ]
        if column.name == table.key:
            return found[-1] if found else None
        if column.name in cues.ENDS:  # users do not always keep to their goals, so their own words decide
            ends = {at: _end_of_journey(units, at, is_time=column.kind == "time") for at, _ in found}
            found = [(at, value) for at, value in found if ends[at] in (None, cues.ENDS[column.name])]
            for at, value in found:
                if ends[at] and "number" not in units[at].links:
                    return at, value
        for label in self._labels(table, column) if found else ():
            for at, value in found:
                is_time = column.kind == "time" and (value[3:], int(value[:2]) % 12) == (label[3:], int(label[:2]) % 12)
                if (is_time or squash(value) == squash(label)) and self._is_meant(table, column, units, at):
                    return at, value
        is_plain = column.kind == "text" and not column.needed
        return next((pair for pair in found if is_plain and not _is_negated(units, pair[0])), None)

    def _is_meant(self, table: TableSchema, column: Column, units: Sequence[Unit], at: int) -> bool:
        """Whether a number counts what this column does."""
        if "number" not in units[at].links:
            return units[at].word != "today" or (table.name, column.name) in self.changed
        after = " ".join(unit.word for unit in units[at + 1 : at + 3] if unit.word != "-")
        counted = next((name for name, cue in cues.COUNTED.items() if cue.match(after)), None)
        if counted or column.kind != "number":
            return counted == column.name or (not counted and units[at].word != "one")
        before = {unit.word for unit in units[max(0, at - 4) : at]}
        if column.name == "stars":
            return bool(before & {"star", "stars", "rating", "rated"})
        is_new = (table.name, column.name) in self.changed
        is_party = column.name == "people" and (units[at - 1].word in ("for", "of") or not units[at].word.isalnum())
        return is_party or (is_new and (units[at].word != "one" or len(units) < 6) and not before & {"star", "rating"})

    def _value(
        self, table: TableSchema, column: Column, text: str, units: Sequence[Unit], earlier: Sequence[Symbol]
    ) -> Iterator[Symbol]:
        op = {"leaveAt": "min", "arriveBy": "max"}.get(column.name, "is") if column.searched else "is"
        found = self._mentioned(table, column, units)
        if (table.name, column.name) == ("hotel", "type"):
            yield from self._hotel_type(found, text, units, earlier)
        elif found and column.searched and column.kind == "text" and self._is_about_it(text, units[found[0]].start):
            yield Symbol("ask", column.name)
        elif found:
            before = {unit.word for unit in units[max(0, found[0] - 2) : found[0]]}
            is_back_reference = (
                column.name == "type" and before & {"the", "that", "this"} and (table.name, "type") not in self.changed
            )
            if not is_back_reference:
                yield Symbol(op, column.name, found[1])
        elif column.name == "food" and any(unit.word == self.changed.get((table.name, "food")) for unit in units):
            yield Symbol(op, column.name, self.changed[table.name, "food"])
        elif column.name != table.key and (labels := self._labels(table, column)):
            is_new = (table.name, column.name) in self.changed
            same = cues.SAME.get(column.name)
            is_carried = same and same.search(text) and not (column.kind == "time" and table.key)
            is_place = column.kind == "place" and is_new and cues.PLACES.search(text)
            is_agreed = (
                is_new and cues.YES.match(text) and labels[0].lower() in self._question and not cues.BOOK.search(text)
            )
            if (is_carried and (is_new or self._goal_values(table, column))) or is_place or is_agreed:
                self.uses_context = True
                yield Symbol(op, column.name, labels[0])
            elif column.kind == "place" and (is_new or cues.PLACES.search(text)):
                self.is_doubtful = True

    def _hotel_type(
        self, found: tuple[int, str] | None, text: str, units: Sequence[Unit], earlier: Sequence[Symbol]
    ) -> Iterator[Symbol]:
        """ "A hotel" is mostly said of any place to stay, whatever the beliefs make of it."""
        if any(edit.name == "name" for edit in earlier) or (cues.NAMES["type"].search(text) and " or " in text):
            return
        for wanted in ("guesthouse", "hotel"):
            for at, unit in enumerate(units):
                before = [unit.word for unit in units[max(0, at - 5) : at]]
                determiner = next(
                    (w for w in reversed(before) if w in ("a", "an", "any", "the", "that", "this", "my")), "a"
                )
                if unit.links.get("hotel.type") != wanted or determiner not in ("a", "an", "any"):
                    continue
                if wanted == "guesthouse" and not {"not", "than", "instead", "opposed"} & set(before[-3:]):
                    yield Symbol("ask", "type") if self._is_about_it(text, unit.start) else Symbol("is", "type", wanted)
                    return
                if (wanted == "hotel" and before[-1:] != ["of"]) or (
                    wanted == "hotel" and found and found[1] == wanted
                ):
                    yield Symbol("is" if cues.STRICTLY.search(text) else "like", "type", wanted)
                    return

    def _is_about_it(self, text: str, position: int) -> bool:
        start = max(text.rfind(stop, 0, position) for stop in ".?!") + 1
        return bool(cues.ABOUT_IT.search(text[start:position].strip() + " "))

    def _flag(self, table: TableSchema, column: Column, text: str) -> Iterator[Symbol]:
        found = cues.NAMES[column.name].search(text)
        if not found:
            return
        clause = next(part for part in _CLAUSE.split(text) if found[0] in part)
        is_asked = column.name in self.goal.get(table.name, {}).get("reqt", ())
        if cues.NEEDLESS.search(clause) or cues.INDIFFERENT.search(clause):
            yield Symbol("any", column.name)
        elif self._is_about_it(text, found.end()) or (is_asked and re.search(r"\b(if|whether|does|do|is)\b", clause)):
            yield Symbol("ask", column.name)
        elif "no" in self._goal_values(table, column):
            self.is_doubtful = True
        else:
            yield Symbol("yes", column.name)

    def _indifference(self, table: TableSchema, text: str, given: set[str], is_continuing: bool) -> Iterator[Symbol]:
        clauses = " ".join(clause for clause in _CLAUSE.split(text) if cues.INDIFFERENT.search(clause))
        free = [c for c in table.columns if c.searched and not c.needed and c.name not in given and c.kind != "flag"]
        names = [c for c in free if cues.NAMES[c.name].search(clauses)]
        if clauses and not names and is_continuing and not any(cue.search(clauses) for cue in cues.NAMES.values()):
            names = [
                c
                for c in free
                if cues.NAMES[c.name].search(self._question) or (c.name == "leaveAt" and "leav" in self._question)
            ]
            self.uses_context |= bool(names)
        yield from (Symbol("any", column.name) for column in names if not self._goal_values(table, column))

    def _questions(self, table: TableSchema, text: str, given: set[str]) -> Iterator[Symbol]:
        wanted = [
            clause
            for clause in _CLAUSE.split(text)
            if not (cues.NEEDLESS.search(clause) or cues.INDIFFERENT.search(clause))
        ]
        asking = " . ".join(clause for clause in wanted if not re.match(r"\W*thanks?( you)? for", clause))
        requested = {column_name(table.name, slot) for slot in self.goal.get(table.name, {}).get("reqt", ())}
        for column in table.columns:
            cue = cues.NAMES.get(column.name)
            if cue and column.name not in given and column.kind != "flag" and (found := cue.search(asking)):
                is_question = re.search(
                    r"\b(what|what's|which|how|tell me)\b( \w+){0,3} $", asking[: found.start()]
                ) or found[0].startswith(("how", "when"))
                if (
                    column.name in requested
                    or (not column.searched and column.name != "car")
                    or (is_question and column.name != "type")
                ):
                    yield Symbol("ask", column.name)
        if table.details and cues.REFERENCE.search(asking):
            yield Symbol("ask", REFERENCE)


def _end_of_journey(units: Sequence[Unit], at: int, *, is_time: bool) -> str | None:
    """Whether the words before a place or a time tie it to the start or to the end."""
    before = " ".join(unit.word for unit in units[max(0, at - 9) : at])
    found = (cues.TIME_END if is_time else cues.PLACE_END).search(before)
    return found.lastgroup if found else None


def _is_negated(units: Sequence[Unit], at: int) -> bool:
    return any(
        unit.word in ("not", "n't", "no", "than", "instead", "besides", "or") for unit in units[max(0, at - 4) : at]
    )
