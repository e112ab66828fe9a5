"""What a session remembers: text, links, parses and copies of rows. No tensors, so it outlives a model."""

import msgspec
from msgspec import Struct, structs

from graphtalk.dialogue.reply import Action
from graphtalk.dialogue.stored import Graph, decode_memory, rows_graph
from graphtalk.kb import Row
from graphtalk.seq2seq.index import Condition
from graphtalk.seq2seq.values import Links

FORMAT = 1


class Utterance(Struct, array_like=True):
    by_user: bool
    words: list[str]
    links: dict[int, Links]
    """By position, for the words that are mentions."""
    heads: list[int] | None = None
    """The dependency parse, once it has been needed."""


class Held(Struct, frozen=True, array_like=True):
    """A copy of a row, and its position in the KB of `Memory.kb_version`; -1 if it has left the table."""

    position: int
    cells: Row


class Topic(Struct, omit_defaults=True):
    """Where the conversation stands on one table."""

    key: str | None = None
    """The column that names its rows."""
    wants: dict[str, dict[str, str]] = {}
    """By column, the value for `is`, `min`, `max` or `like`, or an empty one for `any`."""
    conditions: tuple[Condition, ...] = ()
    """The last lookup."""
    matches: int | None = None
    focus: Held | None = None
    """The row last named."""
    earlier: list[Held] = []
    """Rows named before it, the latest first."""
    passed: list[int] = []
    """Positions already offered from the last lookup."""
    asks: list[str] = []
    """Columns that were asked about and not yet told."""
    details: dict[str, str] = {}
    booking: Action | None = None
    is_collecting: bool = False
    """A booking has been begun, and neither made nor given up."""
    set_aside: str | None = None
    """The name of the row that was being booked when the user asked about another."""
    day: str | None = None
    """The date last named, for a table whose bookings take none."""


class Memory(Struct):
    format: int = FORMAT
    kb_version: str = ""
    utterances: list[Utterance] = []
    topics: dict[str, Topic] = {}
    active: str | None = None
    heard: Links = {}
    """The user's latest value of each type, where no lookup has yet taken it up."""
    proposal: Action | None = None
    """The booking that the last response read back."""
    needs_yes: bool = False
    """The user has hesitated or refused, so details alone no longer book."""
    is_cancelling: bool = False
    """The last message asked to change or cancel, so details that follow describe that booking."""

    def to_bytes(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Memory":
        return decode_memory(data, _DECODER, FORMAT)

    def copy(self) -> "Memory":
        """A copy that a turn may change. It replaces a topic's fields, and never changes them in place."""
        topics = {name: structs.replace(topic) for name, topic in self.topics.items()}
        utterances = [said if said.heads else structs.replace(said) for said in self.utterances]
        return structs.replace(self, utterances=utterances, topics=topics, heard=dict(self.heard))

    def graph(self) -> Graph:
        """Of the rows that were discussed."""
        return rows_graph(
            (table, topic.key, [held.cells for held in (topic.focus, *topic.earlier) if held])
            for table, topic in self.topics.items()
        )


_DECODER = msgspec.json.Decoder(Memory)
