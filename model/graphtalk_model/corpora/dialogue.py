"""The one dialogue type that every reader yields. Nothing after the readers knows which corpus it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from graphtalk.dialogue.reply import Status
from graphtalk.kb import KnowledgeBase, Row
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.symbols import Request
from graphtalk_model.corpora.wording import Wording

Move = Literal["", "greet", "help", "thank", "decline", "leave", "off-topic", "unclear"]
"""What a message with no request does. Nothing is learnt from an unclear one, though its requests are run."""


class Turn(NamedTuple):
    user: str
    requests: Sequence[Request] = ()
    assistant: str | None = None
    rows: Sequence[Sequence[Row]] | None = None
    """For each request, the rows that the corpus recorded. None where the KB is to be asked."""
    move: Move = ""
    outcome: Status = "confirmed"
    """What becomes of a booking, if this turn makes one."""
    stands_alone: bool = False
    """Its requests follow from its own words, and so would hold in another dialogue."""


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
    wording: Wording | None = None
    """Given where requests are labelled. Responses are then repaired to say what is true, and not imitated."""
    carried: KnowledgeBase | None = None
    """The tables that the bundle carries."""
