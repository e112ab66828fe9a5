"""How tables and columns are talked about. All of it is optional: the schema's labels give plain defaults.

In a pattern, `$` is the value and `(a|b|)` is a choice. The assistant uses a field's first pattern, which has none.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text.english import plural

Patterns = Sequence[str]

_CHOICE = re.compile(r"\(([^()]*)\)")


@dataclass(frozen=True)
class ColumnWording:
    names: Patterns = ()
    """What the column is called: "phone number"."""
    before: Patterns = ()
    """A value in front of the noun: "$ star"."""
    after: Patterns = ()
    """A value behind it: "in the $"."""
    at_least: Patterns = ()
    at_most: Patterns = ()
    is_noun: bool = False
    """A value can stand for the noun: "a museum"."""
    affirmed: Patterns = ()
    """A flag behind the noun, where "with" will not do: "that allows pets"."""
    denied: Patterns = ()
    wishes: Patterns = ()
    """Whole sentences that give a value."""
    questions: Patterns = ()
    """Whole sentences that ask for the cell."""
    indifference: Patterns = ()
    """Ways to drop it that do not use its name: "anywhere"."""
    same: Patterns = ()
    """Ways to take its value from another table, whose noun is `@`: "near the @"."""
    strangers: Sequence[str] = ()
    """Values that no table in training has."""
    prompt: str = ""
    """How the assistant asks for it."""
    statement: str = ""
    """How the assistant tells it of a row, which is `@`: "@ is in the $"."""


@dataclass(frozen=True)
class TableWording:
    nouns: Patterns = ()
    """They take an article: "restaurant", "place to eat"."""
    openings: Patterns = ()
    """Whole sentences that bring the table up."""
    bookings: Patterns = ()
    """What is booked: "a table"."""
    appointment: str = ""
    """What the assistant says that it books at a row, where that is not the row itself: "a visit"."""
    offer: Patterns = ()
    """Ways to offer a row, with columns in brackets, for where a noun phrase would not do."""
    columns: dict[str, ColumnWording] = field(default_factory=dict)


@dataclass(frozen=True)
class Wording:
    tables: dict[str, TableWording] = field(default_factory=dict)
    off_topic: Sequence[str] = ()
    on_topic: Sequence[str] = ()
    """Words of the domain. A written digression with no other word, such as "I need a haircut", is none here."""

    def table(self, table: TableSchema) -> TableWording:
        given = self.tables.get(table.name, TableWording())
        columns = {c.name: _with_defaults(c, given.columns.get(c.name)) for c in table.columns + table.details}
        return replace(given, nouns=given.nouns or (table.label,), bookings=given.bookings or ("it",), columns=columns)


def expand(patterns: Patterns, rng: random.Random) -> str:
    """One of `patterns`, with its choices made. Longer patterns hold more wordings, and are chosen more often."""
    text = rng.choices(patterns, [(1 + pattern.count("|")) ** 0.5 for pattern in patterns])[0]
    while "(" in text:
        text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
    return " ".join(text.split())


def plural_noun(noun: str) -> str:
    head, to, rest = noun.partition(" to ")
    return plural(head) + to + rest


def _with_defaults(column: Column, given: ColumnWording | None) -> ColumnWording:
    given = given or ColumnWording()
    label = column.label.lower()
    ordered = column.searched and column.kind in ("number", "time")
    return replace(
        given,
        names=given.names or (label,),
        after=given.after or ("with $" if column.kind == "flag" else f"with {label} $",),
        at_least=given.at_least or ((f"with {label} at least $",) if ordered else ()),
        at_most=given.at_most or ((f"with {label} at most $",) if ordered else ()),
        prompt=given.prompt or f"what {label} would you like",
        statement=given.statement or f"the {label} for @ is $",
    )
