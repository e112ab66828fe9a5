"""The values that a pointer can choose between, and where each one stands."""

from collections.abc import Iterator
from typing import NamedTuple

from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.memory import Held
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.values import Links, links_of, resolve
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk.text.spelling import Lexicon

WORDS, NODES, KNOWN = range(3)
"""The three stretches of the pointer's output."""

Place = tuple[int, int]
"""A stretch, and a position in it."""

_FILLERS = 0.15  # this share of the common words, the commonest, is never taken for a value that the table lacks
_PREPOSITIONS = frozenset({"from", "to", "at", "is", "for", "leaving", "departing"})


class Option(NamedTuple):
    """One way to fill a symbol. Its probability is the sum over its places."""

    value: str = ""
    places: tuple[Place, ...] = ()
    row: Held | None = None


class Pointer:
    def __init__(self, features: Features, lexicon: Lexicon, known: list[tuple[str, str]]) -> None:
        self._features = features
        self._lexicon = lexicon
        self._known = known

    def options(self, table: TableSchema, column: Column, *, said_by_user: bool = False) -> list[Option]:
        """Every value of the column's type in the words, the KB graph and the known values."""
        found: dict[str, Option] = {}
        for value, place, row in self._candidates(table, column, said_by_user):
            key = value.lower()
            earlier = found.get(key, Option(value))
            found[key] = Option(earlier.value, (*earlier.places, place), earlier.row or row)
        return list(found.values())

    def _candidates(
        self, table: TableSchema, column: Column, said_by_user: bool
    ) -> Iterator[tuple[str, Place, Held | None]]:
        features, state = self._features, self._features.state
        types = [table.link_type(column)]
        if column.kind == "place":
            tables = state.catalog.schema.tables
            types = [f"{other.name}.{other.key}" for other in tables if not any(c.needed for c in other.columns)]
            types += [c.shares for other in tables for c in other.columns if c.shares and other.slot(column.name) is c]

        def read(links: Links) -> str | None:
            return next(filter(None, (resolve(column, link_type, links, state.today) for link_type in types)), None)

        query = features.utterances[0].words if not state.settings.restates else []
        for position, by_user, links in features.mentions():
            is_refused = 0 < position < len(query) and query[position - 1] == "not" and column.kind == "text"
            if (by_user or not said_by_user) and not is_refused and (value := read(links)):
                yield value, (WORDS, position), None
        for position, node in enumerate(features.nodes):
            if node.value and not (said_by_user and node.row):
                links = links_of(node.link_type, node.value)
                # A bare number can be an hour only where the user has just said it.
                if not (column.kind == "time" and node.link_type == "number") and (value := read(links)):
                    yield value, (NODES, position), node.row if node.table == table.name else None
        for position, (link_type, value) in enumerate(() if said_by_user else self._known):
            if link_type in types:
                yield value, (KNOWN, position), None
        if column.kind in ("text", "place") and not state.settings.restates:
            yield from self._own_words(column, types, whole_run=column.kind == "place" or column.name == table.key)

    def _own_words(self, column: Column, types: list[str], *, whole_run: bool) -> Iterator[tuple[str, Place, None]]:
        """Words that the table does not have, so that "sushi" finds nothing and is not just ignored."""
        query, typed = self._features.utterances[0], self._features.state.typed
        tables = {table.name for table in self._features.state.catalog.schema.tables}
        free = [
            word.replace(" ", "").isalnum()
            and word not in FUNCTION_WORDS
            and word not in tables
            and not query.links.get(at, {}).keys() & types
            for at, word in enumerate(query.words)
        ]
        rare = [
            free[at] and (word not in self._lexicon.common or (whole_run and at > 0 and not typed[at].islower()))
            for at, word in enumerate(query.words)
        ]
        for at in range(len(free)):
            if free[at] and (whole_run or at not in query.links):
                first, last = at, at + 1
                while first > max(0, at - 3) and rare[first - 1] and (whole_run or first - 1 not in query.links):
                    first -= 1
                while last < min(len(free), at + 4) and rare[last] and (whole_run or last not in query.links):
                    last += 1
                rank = self._lexicon.common.get(query.words[at], len(self._lexicon.common))
                is_filler = rank < _FILLERS * len(self._lexicon.common) and last - first == 1
                is_placed = len(free) < 5 or not _PREPOSITIONS.isdisjoint(query.words[max(0, first - 3) : first])
                if is_placed if column.kind == "place" else not is_filler:
                    yield " ".join(typed[first:last])[:80], (WORDS, at), None
