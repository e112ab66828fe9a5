"""A labelled message. Every corpus is mapped to this once, in its reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from graphtalk.dialogue.context import Context
from graphtalk.kb import KnowledgeBase
from graphtalk.nlu.labels import Intent, Mark, Role


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    """Character offsets in the text."""
    role: Role
    column: str | None = None
    """For a condition, its column. None is a wish that no column holds."""
    value: str | None = None
    """The cell that it means, where the words are not the cell's."""


@dataclass(frozen=True)
class Example:
    """Tables and columns have the names that `Catalog(kb)` gives them."""

    text: str
    intent: Intent
    kb: KnowledgeBase | None = None
    """None for talk that fits any table, which training pairs with one at random. Share one among its examples."""
    table: str | None = None
    """The table that the message is about, if it is about one."""
    context: Context | None = None
    """None for a message that may be said at any time."""
    spans: tuple[Span, ...] = ()
    asked: tuple[str | None, ...] = ()
    """Columns whose cells are asked for. None is something that no column holds."""
    marks: Mapping[str, Mark] = field(default_factory=dict)
    has_spans: bool = True
    """False where the corpus labels only the intent, so that the rest teaches nothing."""
    also: tuple[Intent, ...] = ()
    """Other intents that would be right, where the corpus does not tell them apart."""
