"""Finds the names, values, numbers and dates in a response, from its text alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from graphtalk.text.english import MONTHS, WEEKDAYS, plural
from graphtalk.text.tokens import Token, tokenize, words
from graphtalk_model.evaluation.closed_loop.wording import canonical, clock, names_of, number
from graphtalk_model.evaluation.closed_loop.world import World

Kind = Literal["name", "value", "plural", "flag", "number", "time", "weekday", "date", "code"]

_MONTH = "|".join(MONTHS)
_DATE = re.compile(
    rf"(?:\d{{4}}-(\d\d)-(\d\d)|(\d\d?)(?:st|nd|rd|th)? (?:of )?({_MONTH})|({_MONTH}) (\d\d?)(?:st|nd|rd|th)?)"
    r"(?:,? \d{4})?\b(?!:)",
    re.IGNORECASE,
)
_TIME = re.compile(r"\d\d?(?::\d\d)? ?[ap](?:m\b|\.m\.)|\d\d?:\d\d", re.IGNORECASE)
# Before these, a lower-case name such as "ask" is a verb, and a value such as "free" an adjective.
_NOT_BEFORE_A_VALUE = frozenset({"can", "may", "please", "feel", "could", "you"})


@dataclass(frozen=True)
class Mention:
    kind: Kind
    text: str
    value: str
    """Canonical. For a date, "MM-DD"."""
    columns: frozenset[str] = frozenset()
    """The columns, of any table, that hold this value."""
    tables: tuple[str, ...] = ()
    """For a name, the tables that have such a row."""


Piece = str | Mention
"""A response is a sequence of these: lower-case words, and mentions."""


@dataclass
class _Entry:
    value: str
    kind: Kind
    columns: set[str] = field(default_factory=set)
    tables: list[str] = field(default_factory=list)


class Lexicon:
    def __init__(self, world: World) -> None:
        self._entries: dict[tuple[str, ...], _Entry] = {}
        self._by_kind: dict[str, set[str]] = defaultdict(set)
        tables = world.tables.values()
        for facts in tables:
            for name in facts.values(facts.schema.key or ""):
                for form in (name, re.sub(r"(?i)^the (?=\S+ \S)", "", name)):
                    self._add(form, name, "name").tables.append(facts.name)
            for column in facts.slots.values():
                self._by_kind[column.kind].add(column.name)
        for facts in tables:
            for column in facts.columns:
                if column.kind == "flag":
                    for label in names_of(column):
                        for form in (label, f"free {label}"):
                            self._add(form, "yes", "flag").columns.add(column.name)
                elif column.kind not in ("time", "weekday") and column.name != facts.schema.key:
                    known = world.schema.known_values.get(facts.schema.link_type(column), ())
                    for value in (*facts.values(column.name), *known):
                        if not facts.is_own_name(value):
                            self._add_value(value, column.name, column.searched, world.schema.aliases)
        self._longest: dict[str, int] = defaultdict(int)
        for key in self._entries:
            self._longest[key[0]] = max(self._longest[key[0]], len(key))

    def _add_value(self, value: str, column: str, searched: bool, aliases: Mapping[str, Sequence[str]]) -> None:
        self._add(value, value, "number" if number(value) else "value").columns.add(column)
        if searched and not number(value):
            for form in (value + "ly", *aliases.get(value, ())):
                self._add(form, value, "value").columns.add(column)
            self._add(plural(value), value, "plural").columns.add(column)

    def _add(self, form: str, value: str, kind: Kind) -> _Entry:
        entry = _Entry(canonical(value), kind)
        key = tuple(words(form))
        return self._entries.setdefault(key, entry) if key else entry

    def read(self, text: str, extra: Mapping[str, str]) -> list[Piece]:
        """`extra` gives the column of each value that only this conversation knows, such as a reference."""
        local = {tuple(words(value)): _Entry(canonical(value), "value", {column}) for value, column in extra.items()}
        return list(self._pieces(text, tokenize(text), local))

    def _pieces(self, text: str, tokens: list[Token], local: dict[tuple[str, ...], _Entry]) -> Iterator[Piece]:
        spelt = tuple(token.word for token in tokens)
        position = 0
        while position < len(tokens):
            start = tokens[position].start
            length, mention = max(
                self._listed(text, tokens, spelt, position, local),
                self._patterned(text, tokens, position),
                key=lambda found: found[0],
            )
            if mention and length == 1 and text[start].islower() and spelt[position - 1] in _NOT_BEFORE_A_VALUE:
                mention = None
            yield mention or spelt[position]
            position += max(length, 1)

    def _listed(
        self,
        text: str,
        tokens: list[Token],
        spelt: tuple[str, ...],
        position: int,
        local: dict[tuple[str, ...], _Entry],
    ) -> tuple[int, Mention | None]:
        longest = max([self._longest.get(spelt[position], 0), *map(len, local)])
        for length in range(min(longest, len(spelt) - position), 0, -1):
            key = spelt[position : position + length]
            if entry := local.get(key) or self._entries.get(key):
                found = text[tokens[position].start : tokens[position + length - 1].end]
                return length, Mention(entry.kind, found, entry.value, frozenset(entry.columns), tuple(entry.tables))
        return 0, None

    def _patterned(self, text: str, tokens: list[Token], position: int) -> tuple[int, Mention | None]:
        word, start, end = tokens[position]
        kind: Kind
        if found := _DATE.match(text, start):
            month = int(found[1]) if found[1] else MONTHS.index((found[4] or found[5]).lower()) + 1
            kind, value, end = "date", f"{month:02}-{int(found[2] or found[3] or found[6]):02}", found.end()
        elif found := _TIME.match(text, start):
            kind, value, end = "time", clock(found[0]) or found[0], found.end()
        elif word in WEEKDAYS:
            kind, value = "weekday", word
        elif quantity := number(word):
            kind, value = "number", quantity
        elif re.search(r"\d", word) or (len(word) > 5 and text[start:end].isupper()):
            kind, value = "code", word
        else:
            return 0, None
        length = sum(token.start < end for token in tokens[position:])
        return length, Mention(kind, text[start:end], value, frozenset(self._by_kind[kind]))
