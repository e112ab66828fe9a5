"""Reads what a delexicalised sentence mentions: tables, values, columns by name, and yes/no facts."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from graphtalk.seq2seq.schema import Schema
from graphtalk.simulator.vocabulary import COUNT, REFERENCE, Tokens, placeholder
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk.text.tokens import words

Slot = tuple[str, str]
"""A table and one of its slots."""

NEGATIONS = frozenset({"no", "not", "n't", "dont", "doesnt", "without", "neither", "nor", "none", "never", "lacks"})
_CLAUSE_ENDS = frozenset({",", ";", "but", "however", "although", "though"})
_SETBACK = re.compile(
    r"\b(sorry|unfortunately|unable|unsuccessful|apolog\w+|afraid|none|nothing|unavailable|fully booked)\b"
    r"|\b(there (are|is|'s|were)|i have|i found|we have) no\b|^no (?!,|problem|worries)\S+ \S+"
    r"|\b(not|n't|cannot) (\S+ ){0,3}(any|able|available|successful|find|finding|showing|see|seeing)\b"
)


class Mentions(NamedTuple):
    tables: tuple[str, ...]
    """In order, by name or by a placeholder."""
    values: tuple[Slot, ...]
    columns: tuple[tuple[frozenset[Slot], bool], ...]
    """For each column's name in the sentence, the slots that it may mean, and False if it is negated."""
    question: bool
    setback: bool
    """It says that nothing matches, or that something failed."""


class Reader:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.slots: dict[str, Slot] = {}
        """By placeholder."""
        self.keys = {(table.name, table.key) for table in schema.tables if table.key}
        self.services = {table.name for table in schema.tables if not table.key}
        self.flags: set[Slot] = set()
        self._tables: dict[Tokens, str] = {}
        self._columns: dict[Tokens, set[Slot]] = {}
        for table in schema.tables:
            names = [slot.name for slot in table.columns + table.details] + [COUNT, REFERENCE]
            self.slots |= {placeholder(table.name, name): (table.name, name) for name in names}
            self._tables |= dict.fromkeys(spellings(table.name, *table.labels), table.name)
            for column in table.columns:
                if column.kind == "flag":
                    self.flags.add((table.name, column.name))
                for label in spellings(*(name for name in (column.name, *column.labels) if name not in FUNCTION_WORDS)):
                    self._columns.setdefault(label, set()).add((table.name, column.name))
        self._longest = max(map(len, [*self._tables, *self._columns]))
        self.read = lru_cache(maxsize=20_000)(self._read)

    def _read(self, sentence: Tokens) -> Mentions:
        tables, values, columns = [], [], []
        at = 0
        while at < len(sentence):
            phrase = self._label_at(sentence, at)
            if slot := self.slots.get(sentence[at]):
                values.append(slot)
                tables.append(slot[0])
            elif phrase in self._tables:
                tables.append(self._tables[phrase])
            elif phrase:
                columns.append((frozenset(self._columns[phrase]), not _negated(sentence, at, at + len(phrase))))
            at += len(phrase) or 1
        setback = bool(_SETBACK.search(" ".join(sentence)))
        return Mentions(tuple(tables), tuple(values), tuple(columns), sentence[-1] == "?", setback)

    def mislabels(self, sentence: Tokens) -> bool:
        """Whether a value is given under another column's name: "the address is [hotel.phone]"."""
        for at in range(len(sentence)):
            phrase = self._label_at(sentence, at)
            verb, value = (*sentence[at + len(phrase) :], "", "")[:2]
            if sentence[at : at + 3] == ("reference", "number", "is"):
                return any(self.slots[t][1] != REFERENCE for t in sentence[at + 3 : at + 4] if t in self.slots)
            if phrase in self._columns and verb in ("is", ":") and value in self.slots:
                wider = {slot for label, slots in self._columns.items() if phrase[-1] in label for slot in slots}
                if self.slots[value] not in wider and self.slots[value][1] != REFERENCE:
                    return True
        return False

    def _label_at(self, sentence: Tokens, at: int) -> Tokens:
        for length in range(min(self._longest, len(sentence) - at), 0, -1):
            phrase = sentence[at : at + length]
            if phrase in self._tables or phrase in self._columns:
                return phrase
        return ()


def spellings(*labels: str) -> Iterator[Tokens]:
    """Each label's words, in the singular and the plural."""
    for label in labels:
        if phrase := tuple(words(label.replace("_", " "))):
            yield phrase
            yield (*phrase[:-1], phrase[-1] + "s")


def _negated(sentence: Tokens, start: int, end: int) -> bool:
    for word in reversed(sentence[:start]):
        if word in _CLAUSE_ENDS:
            break
        if word in NEGATIONS:
            return True
    return sentence[end : end + 2] in {(verb, "not") for verb in ("is", "are")} | {("is", "n't"), ("does", "n't")}
