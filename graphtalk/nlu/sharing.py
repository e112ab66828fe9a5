"""Finds conditions that point at another row's cell: "in the same area as the hotel", "near Heron Court"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from graphtalk.dialogue import commands as c
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.schema import TableSchema
from graphtalk.nlu.decoding import Decision
from graphtalk.nlu.labels import Intent
from graphtalk.nlu.topics import tables_of_kinds
from graphtalk.text.english import singular

_OPENING = re.compile(r"(?i)\b(?:(same) |(?:near(?: to)?|close(?: by)? to|next to|not far from) |(nearby|close by)\b)")
_OTHER = re.compile(r"(?i)\b(?:another|others?|else|different|more|cheaper)\b")
_THE_NOUN = re.compile(r"(?:the|that) ([a-z]+)(?=[.,?!]|$| (?:and|please|that|with)\b)")
_CAPITALISED = re.compile(r"[A-Z][\w'’]+(?: [A-Z][\w'’]+)+")
_WORD = re.compile(r"[\w'’&-]+")
_PLACES = ("area", "neighbourhood", "neighborhood", "district", "location", "part of town", "side of town", "town")
_DETERMINERS = ("the", "my", "our", "that", "this")
_SEARCHES = (Intent.FIND, Intent.LIST, Intent.COUNT, Intent.VALUES)
_LONGEST = 5
"""Words in a label or a name."""


class Sharing(NamedTuple):
    """One such phrase, before it is known which table is searched."""

    start: int
    text: str
    nouns: tuple[str, ...]
    """What the columns are called."""
    table: str | None
    row: c.RowRef

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def find_sharing(text: str, catalog: Catalog) -> list[Sharing]:
    return [found for opening in _OPENING.finditer(text) if (found := _phrase(text, opening, catalog))]


def searched_table(text: str, decision: Decision, phrases: Sequence[Sharing], catalog: Catalog) -> str | None:
    """Where a search has such phrases, the table whose name or type its other words spell, or else the network's."""
    if not phrases or not _is_search(decision):
        return None
    rest = text
    for phrase in reversed(phrases):
        rest = rest[: phrase.start] + rest[phrase.end :]
    words = {singular(word.lower()) for word in _WORD.findall(rest)}
    named = [name for name, index in catalog.tables.items() if words & {index.schema.label, *index.schema.labels}]
    named = named or list(tables_of_kinds(rest, catalog))
    if len(named) == 1:
        return named[0]
    # What is near "the restaurant" is seldom one, unless the message says "another".
    is_source = any(it.table == decision.table and it.row == c.Current() for it in phrases)
    return (
        decision.next_table or decision.table if is_source and not named and not _OTHER.search(rest) else decision.table
    )


def shared_cells(decision: Decision, phrases: Sequence[Sharing], catalog: Catalog) -> tuple[Decision, list[c.Shared]]:
    """The conditions, and the decision less what it made of their words. Only a search has any."""
    if decision.table is None or not _is_search(decision):
        return decision, []
    schema, shared = catalog.tables[decision.table].schema, []
    for phrase in phrases if schema.key else ():
        if columns := [column for noun in phrase.nouns if (column := _column(schema, noun))]:
            shared += [c.Shared(column, phrase.table, phrase.row, phrase.text) for column in columns]
            decision = replace(
                decision,
                intent=Intent.FIND if decision.intent is Intent.TELL else decision.intent,
                mentions=tuple(it for it in decision.mentions if it.end <= phrase.start or phrase.end <= it.start),
                marks={name: mark for name, mark in decision.marks.items() if name not in columns},
                asked=tuple(name for name in decision.asked if name not in columns),
            )
    return decision, shared


def with_shared(command: c.Command, shared: Sequence[c.Shared]) -> c.Command:
    if shared and isinstance(command, c.Find | c.Count | c.Values):
        return structs.replace(command, search=structs.replace(command.search, shared=tuple(shared)))
    return command


def _is_search(decision: Decision) -> bool:
    """The name in "a hotel near Kintsugi" can make it look like a request to describe that row."""
    return decision.intent in _SEARCHES or (decision.intent is Intent.TELL and not decision.asked)


def _phrase(text: str, opening: re.Match[str], catalog: Catalog) -> Sharing | None:
    if opening[2]:
        return Sharing(opening.start(), opening[0], ("area",), None, c.Current())
    if not opening[1]:
        source = _source(text, opening.end(), catalog)
        return source and Sharing(opening.start(), text[opening.start() : source[0]], ("area",), *source[1:])
    nouns, at, end = [], opening.end(), 0
    schemas = [index.schema for index in catalog.tables.values()]
    while noun := next((run for run in _runs(text, at) if any(_column(each, run[0]) for each in schemas)), None):
        nouns.append(noun[0])
        end = noun[1]
        if not (more := re.match(r"(?i),? and (?:in |on )?(?:the )?(?:same )?", text[end:])):
            break
        at = end + more.end()
    if not nouns:
        return None
    source = _source(text, end + 4, catalog) if text[end : end + 4].lower() in (" as ", " of ") else None
    end, table, row = source or (end, None, c.Current())
    return Sharing(opening.start(), text[opening.start() : end], tuple(nouns), table, row)


def _source(text: str, at: int, catalog: Catalog) -> tuple[int, str | None, c.RowRef] | None:
    """Where the words for a row end, its table and the row: "the hotel", "Heron Court", "there"."""
    for words, end in _runs(text, at):
        first, _, rest = words.partition(" ")
        if words in ("there", "it"):
            return end, None, c.Current()
        for name, index in catalog.tables.items():
            if index.schema.key is None:
                continue
            if first in _DETERMINERS and rest in (index.schema.label, *index.schema.labels):
                return end, name, c.Current()
            key = index.columns[index.schema.key]
            places = [place for said in (words, words.removeprefix("the ")) if (place := key.place(said)) is not None]
            if places:
                return end, name, c.Named(text[at:end], tuple(index.rows_with(key.column.name, places)))
    return _loose_source(text, at, catalog)


def _loose_source(text: str, at: int, catalog: Catalog) -> tuple[int, str | None, c.RowRef] | None:
    """A row by its type, "the museum", or by capitalised words that only its name has, "All Saints"."""
    if noun := _THE_NOUN.match(text, at):
        tables = tables_of_kinds(noun[1], catalog)
        return (noun.end(), tables.pop(), c.Current()) if len(tables) == 1 else None
    if not (name := _CAPITALISED.match(text, at)):
        return None
    rows = [(table, row) for table in catalog.tables for row in catalog.linker.rows_named(table, name[0])[0]]
    return (name.end(), rows[0][0], c.Named(name[0], (rows[0][1],))) if len(rows) == 1 else None


def _runs(text: str, at: int) -> Iterator[tuple[str, int]]:
    """The runs of words that begin at `at`, in lower case and the longest first, each with its end."""
    ends = [word.end() for word in _WORD.finditer(text, at)][:_LONGEST]
    return ((text[at:end].lower(), end) for end in reversed(ends))


def _column(schema: TableSchema, noun: str) -> str | None:
    nouns = _PLACES if noun in _PLACES else (noun,)
    for each in nouns:
        for column in schema.columns:
            if column.name != schema.key and each in map(str.lower, (column.name, column.label, *column.labels)):
                return column.name
    return None
