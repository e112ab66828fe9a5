"""What a user means, apart from how it is put."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from graphtalk_model.evaluation.closed_loop.world import Constraints

Intent = Literal[
    "find",  # opens a search
    "also_find",  # opens a later one
    "inform",  # adds constraints or booking details
    "change",
    "any",  # has no preference
    "recommend",
    "another",
    "choose",  # one of several rows offered
    "first",  # of several rows with one name
    "ask",
    "book",
    "reference",
    "yes",
    "no",
    "bye",
]

ErrorKind = Literal["value", "flag", "count", "none", "booking", "reference", "invented"]

CARRIED = "@"
"""Ends a slot's name where its value is a table, whose offered row is meant: "near the hotel"."""


@dataclass(frozen=True)
class Act:
    intent: Intent
    table: str
    slots: dict[str, str] = field(default_factory=dict)
    """The value is empty for a column that is only named, as in a question."""


@dataclass(frozen=True)
class Wishes:
    """All that a user has asked of one table so far, and has not taken back."""

    table: str
    constraints: Constraints = field(default_factory=dict)
    rejected: frozenset[int] = frozenset()
    questions: tuple[str, ...] = ()
    details: Constraints | None = None
    """None until the user asks to book."""


@dataclass(frozen=True)
class Message:
    text: str
    wishes: Wishes
    asked: tuple[str, ...] = ()
    """The columns that this message asks about."""


@dataclass(frozen=True)
class FactError:
    kind: ErrorKind
    detail: str


@dataclass
class Reading:
    """What a response says about the user's table. All but `errors` is what a person could take from the text."""

    offers: list[frozenset[int]] = field(default_factory=list)
    """For each row spoken of, the rows that it may be: names repeat."""
    told: dict[int, set[str]] = field(default_factory=dict)
    """By row, the columns whose value was given, rightly or not."""
    mismatched: set[str] = field(default_factory=set)
    """Columns for which it states something other than what the user asked for."""
    asked: set[str] = field(default_factory=set)
    nothing_matches: bool = False
    strayed: bool = False
    """It names a row of another table."""
    asks_which: bool = False
    """It asks which of several rows with one name is meant."""
    offers_booking: bool = False
    booked: bool = False
    reference: bool = False
    trouble: bool = False
    """It says that the booking was not made, or may not have been."""
    fallback: bool = False
    errors: list[FactError] = field(default_factory=list)


class User(Protocol):
    gave_up: str | None
    """Why the user left early."""
    repeats: int
    """How often the user had to say something again."""

    def speak(self, response: str | None, reading: Reading) -> Message | None:
        """The next message, or None when the conversation is over. `response` is None at the start."""
