"""The one dialogue type that every reader yields. Nothing after the readers knows which corpus it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, NamedTuple

from graphtalk.dialogue.reply import Status
from graphtalk.kb import KnowledgeBase, Row
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.symbols import Request

FIRST_DAY = date(2027, 1, 4)
"""The day on which every dialogue is taken to have happened."""

Move = Literal["", "greet", "thank", "decline", "leave", "unclear"]
"""What a message with no request does. `desk` learns nothing from an unclear one."""


class Turn(NamedTuple):
    user: str
    requests: Sequence[Request] = ()
    assistant: str | None = None
    rows: Sequence[Sequence[Row]] | None = None
    """For each request, the rows that the corpus recorded. None where the KB is to be asked."""
    move: Move = ""
    outcome: Status | None = None
    """What becomes of a booking, if this turn makes one."""
    reference: str | None = None


Dialogue = Sequence[Turn]


@dataclass(frozen=True)
class Corpus:
    schema: Schema
    kb: KnowledgeBase
    credit: str
    read: Callable[[str], list[Dialogue]]
    """The dialogues of train, dev or test."""
    config: dict[str, Any] = field(default_factory=dict)
    """Fields of the model's configuration that suit this corpus."""
    carried: KnowledgeBase | None = None
    """The tables that the bundle carries."""
