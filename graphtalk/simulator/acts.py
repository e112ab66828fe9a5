"""Reads the dialogue acts of a delexicalised sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from graphtalk.seq2seq.schema import Column, Schema
from graphtalk.simulator import phrases
from graphtalk.simulator.vocabulary import COUNT, REFERENCE, USER, Tokens, is_placeholder, placeholder
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk.text.tokens import words

Slot = tuple[str, str]
"""A table and one of its slots."""


class Act(NamedTuple):
    kind: str
    """With a slot: say (its placeholder), ask, any (no preference), and with or without (a yes/no column).
    With none: a key of `phrases.GENERAL`, or one of the three below."""
    slot: str = ""


OTHER = Act("other")
"""Nothing was recognised."""
UNTRACKED = Act("untracked")
"""It claims or wants something that no placeholder holds."""
MISPLACED = Act("misplaced")
"""A value stands where the words call for another column's, or another table's."""
_NEGATIVE = frozenset({"any", "without", "indifferent", "decline", "no", "done"})
"""The kinds of act that account for a "not"."""


class Reading(NamedTuple):
    table: str | None
    """What the sentence is about."""
    acts: frozenset[Act]


class ActReader:
    def __init__(self, schema: Schema) -> None:
        self.tables = {table.name: table for table in schema.tables}
        self.slots: dict[str, Slot] = {}
        """By placeholder."""
        self._names: dict[Slot, re.Pattern[str]] = {}
        self._titles = {t.name: _naming(t.name, *t.labels) for t in schema.tables}
        for table in schema.tables:
            slots = table.columns + table.details
            self._names |= {(table.name, slot.name): _naming(slot.name, *slot.labels) for slot in slots}
            names = [*(slot.name for slot in slots), COUNT, REFERENCE]
            self.slots |= {placeholder(table.name, name): (table.name, name) for name in names}
        self.read = lru_cache(maxsize=50_000)(self._read)

    def _read(self, role: int, sentence: Tokens, topic: str | None, on_a_row: bool) -> Reading:
        """`on_a_row`: a row of `topic` has been named, so that a question may be about it."""
        text = " ".join("_" if is_placeholder(token) else token for token in sentence)
        values = [self.slots[token] for token in sentence if token in self.slots]
        owners = list(dict.fromkeys(table for table, _ in values))
        named = [table for table, title in self._titles.items() if title.search(text)]
        # "A taxi to the hotel" is about the taxi.
        services = [name for name in (*owners, *named) if not self.tables[name].key]
        stays = topic in named or (topic and not self.tables[topic].key and phrases.REFERS_BACK.search(text))
        table = next(iter(services or owners or ([] if stays else named)), topic)
        acts = {Act(kind) for kind, pattern in phrases.GENERAL[role].items() if pattern.search(text)}
        acts -= {Act(weaker) for kind, weaker in phrases.OVERRIDES if Act(kind) in acts}
        said = {slot for owner, slot in values if owner == table}
        acts |= {Act("say", slot) for slot in said}
        if table:
            acts |= set(self._named_slots(role, text, table, said, on_a_row and table == topic))
            if self._misplaces(sentence, table) or (len(owners) > 1 and not services):
                acts.add(MISPLACED)
        if self.vague_times(sentence):
            acts.add(UNTRACKED)
        if (
            len({*owners, *named}) > 1
            or (named and table not in named)
            or sentence.count(table or "") > 1
            or len(set(values)) != text.split().count("_")
            or phrases.UNTRACKED[role].search(text)
            or any("_" in clause and phrases.DOUBT.search(clause) for clause in phrases.CLAUSE_END.split(text))
            or any(first == second for first, second in pairwise(sentence))
        ):
            acts.add(UNTRACKED)
        if role == USER and phrases.NEGATION.search(text) and _NEGATIVE.isdisjoint(act.kind for act in acts):
            acts.add(UNTRACKED)  # "Yes, I'm not sure"
        key = self.tables[table].key if table else None
        if role != USER and key and key not in said and not on_a_row and phrases.ONE_FOUND.search(text):
            acts.add(UNTRACKED)  # it claims a row, and names none
        if role == USER and named and phrases.SEEKING.search(text):
            acts.add(Act("seek"))
        return Reading(table, frozenset(acts or {OTHER}))

    def vague_times(self, sentence: Tokens) -> list[int]:
        """Where a service's time stands with no word for which end of the ride it is."""
        plain = ["_" if is_placeholder(token) else token for token in sentence]
        return [
            at
            for at, (table, slot) in enumerate(self.slots.get(token, ("", "")) for token in sentence)
            if table and not self.tables[table].key and phrases.is_vague(" ".join(plain[:at]), slot)
        ]

    def _named_slots(self, role: int, text: str, name: str, said: set[str], on_a_row: bool) -> Iterator[Act]:
        """The acts on slots that are spoken of in words."""
        table, asking = self.tables[name], bool(phrases.ASKING[role].search(text))
        if role == USER and phrases.REFERENCE.search(text):
            yield Act("ask", REFERENCE)
        elif phrases.REFERENCE.search(text) and REFERENCE not in said:
            yield UNTRACKED
        if phrases.STAYING.search(text) and not table.slot("nights"):
            yield UNTRACKED
        for slot in table.columns + table.details:
            if len(self._names[name, slot.name].findall(text)) > 1 and slot.name not in said:
                yield UNTRACKED
            if slot.name in said:
                continue
            found = self._mention(name, slot.name, text)
            question = phrases.QUESTIONS.get(slot.kind) or phrases.QUESTIONS.get(slot.needed or "")
            sought = question.search(text) if question else found
            if role != USER and asking and sought and phrases.ENQUIRY.search(text, 0, sought.end()):
                yield Act("ask", slot.name) if slot.searched or slot.needed else UNTRACKED
            elif found is None or slot in table.details:
                continue
            elif slot.kind == "flag":
                kind = (
                    "ask" if role == USER and on_a_row and phrases.ABOUT_A_ROW.search(text) else _polarity(text, found)
                )
                yield Act(kind, slot.name) if kind else UNTRACKED
            elif role == USER and phrases.INDIFFERENT.search(_clause(text, found)):
                yield Act("any", slot.name)
            elif role == USER and (asking or not slot.searched) and not phrases.NEGATION.search(_clause(text, found)):
                if not (said - {table.key} and slot.searched):
                    yield Act("ask", slot.name)
            elif slot.name != table.key and not (
                slot.needed or slot.kind == "time" or said & _kin(table.columns, slot)
            ):
                yield UNTRACKED

    def _mention(self, table: str, slot: str, text: str) -> re.Match[str] | None:
        """Where the slot is named, unless that is within another's longer name: "type" in "car type"."""
        for found in self._names[table, slot].finditer(text):
            rivals = (m for (t, _), name in self._names.items() if t == table for m in name.finditer(text))
            if not any(m.start() <= found.start() and found.end() <= m.end() and m[0] != found[0] for m in rivals):
                return found
        return None

    def _misplaces(self, sentence: Tokens, name: str) -> bool:
        table = self.tables[name]
        plain = ["_" if is_placeholder(token) else token for token in sentence]
        for at, token in enumerate(sentence):
            owner, own = self.slots.get(token, ("", ""))
            if owner != name:
                continue
            before, after = " ".join(plain[:at]), " ".join(plain[at + 1 :])
            slot = table.slot(own) or Column(name=own)
            if not phrases.fits(before, slot, after, key=own == table.key):
                return True
            # "The address of [hotel.name] is …" must go on with the address.
            labels = {other: self._mention(name, other, before) for t, other in self._names if t == name}
            labels[REFERENCE] = phrases.REFERENCE.search(before)
            subjects = {other for other, m in labels.items() if m and phrases.COPULA.fullmatch(before, m.end())}
            if after.startswith("is the "):  # "[train.price] is the travel time"
                rest = after.removeprefix("is the ")
                subjects |= {other for (t, other), label in self._names.items() if t == name and label.match(rest)}
            if subjects and own not in subjects and own not in (table.key, COUNT):
                return True
        return False


def _naming(*labels: str) -> re.Pattern[str]:
    names = {" ".join(words(label.replace("_", " "))) for label in labels if label not in FUNCTION_WORDS} - {""}
    patterns = [re.escape(name) + "s?" for name in sorted(names, key=lambda name: (-len(name), name))]
    patterns = [phrases.ALSO_CALLED[name] for name in sorted(names & phrases.ALSO_CALLED.keys())] + patterns
    return re.compile(rf"\b(?:{'|'.join(patterns) or '(?!)'})\b")


def _kin(columns: tuple[Column, ...], slot: Column) -> set[str]:
    """The columns that share a label with `slot`."""
    return {column.name for column in columns if set(column.labels) & set(slot.labels)}


def _clause(text: str, found: re.Match[str]) -> str:
    return phrases.CLAUSE_END.split(text[: found.start()])[-1] + phrases.CLAUSE_END.split(text[found.start() :])[0]


def _polarity(text: str, found: re.Match[str]) -> str:
    """What is said of a yes/no column: with, without, any, or nothing where that is unclear."""
    clause, before = _clause(text, found), phrases.CLAUSE_END.split(text[: found.start()])[-1]
    if phrases.INDIFFERENT.search(clause) or phrases.UNNEEDED.search(clause):
        return "any"
    if len(phrases.DENIAL.findall(clause)) > 1:  # "I don't want parking without wifi"
        return ""
    if denial := phrases.DENIAL.search(before):
        # "No parking and wifi" can be read either way.
        return "" if " and " in before[denial.start() :] else "without"
    return "" if phrases.NEGATION.search(clause) and not phrases.DENIAL.search(clause) else "with"
