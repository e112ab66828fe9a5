"""What a conversation remembers: text and copies of rows, so that it outlives a change of tables or of model."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from graphtalk.dialogue.booking import Bookings
from graphtalk.dialogue.context import Context, Phase
from graphtalk.dialogue.stored import Graph, decode_memory, rows_graph
from graphtalk.kb import Row
from graphtalk.query.filters import Filter, Order, column_of

FORMAT = 1
MOST_REMEMBERED = 30
"""Rows of one table that can be counted through."""


class Query(Struct, frozen=True, omit_defaults=True):
    """A search, with the earlier conditions that still hold."""

    filters: tuple[Filter, ...] = ()
    order: Order | None = None
    excluded: tuple[Row, ...] = ()
    waived: tuple[str, ...] = ()
    """Columns that the user doesn't care about, and is not asked for."""


class Topic(Struct, frozen=True, omit_defaults=True):
    """What has been said about one table."""

    key: str | None = None
    query: Query = Query()
    """The last search that found something."""
    failed: Query | None = None
    """The search just made, if it found nothing. The next message may mend it."""
    columns: tuple[str, ...] = ()
    """The cells that the search asked for."""
    page: int = 1
    """How many rows "more" brings."""
    offered: tuple[int, ...] = ()
    """Checksums of the rows that the search has offered."""
    shown: tuple[Row, ...] = ()
    """The rows named since the conditions changed, in the order first named."""
    listed: tuple[Row, ...] = ()
    """The latest list of several rows, while the talk is of them."""
    focus: tuple[Row, ...] = ()
    """The rows being talked about."""
    told: tuple[str, ...] = ()
    """The cells just asked for, which "and that one?" asks for again."""

    def naming(self, rows: Sequence[Row]) -> "Topic":
        """After a reply that names `rows`."""
        shown = (*self.shown, *(row for row in rows if row not in self.shown))[:MOST_REMEMBERED]
        listed = tuple(rows) if len(rows) > 1 else ()
        return replace(self, shown=shown, listed=listed, focus=tuple(rows))


class Relaxation(Struct, frozen=True, tag=True):
    """A wider search, which a yes runs."""

    table: str
    query: Query
    columns: tuple[str, ...] = ()


class Deferred(Struct, frozen=True, tag=True):
    """A request that waits to learn which row is meant."""

    table: str
    request: Literal["tell", "check", "book", "availability"]
    candidates: tuple[Row, ...] = ()
    columns: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()


class State(Struct, frozen=True, kw_only=True):
    engine: Literal["desk"] = "desk"
    format: int = FORMAT
    table: str | None = None
    topics: dict[str, Topic] = {}
    phase: Phase = Phase.START
    """Of the search. A booking in hand has its own."""
    asked: str | None = None
    pending: Relaxation | Deferred | None = None
    """What the last reply asked about. It lasts for one turn."""
    failures: int = 0
    """Turns in a row that could not be answered."""
    bookings: Bookings = Bookings()

    def topic(self, table: str) -> Topic:
        return self.topics.get(table, Topic())

    def with_topic(self, table: str, topic: Topic, phase: Phase = Phase.SHOWN, asked: str | None = None) -> "State":
        return replace(self, table=table, topics={**self.topics, table: topic}, phase=phase, asked=asked)

    def context(self) -> Context:
        phase, table, asked = self.phase, self.table, self.asked
        if self.pending is None and phase is not Phase.NARROWING and (booking := self.bookings.phase()):
            phase, table, asked = booking, self.bookings.table or table, self.bookings.asked
        topic = self.topic(table or "")
        filtered = tuple(dict.fromkeys(map(column_of, (topic.failed or topic.query).filters)))
        return Context(phase=phase, table=table, filtered=filtered, asked=asked, has_booking=self.bookings.has_booking)

    def graph(self) -> Graph:
        """Of the rows that were discussed."""
        return rows_graph(
            (table, topic.key, (*topic.shown, *(row for row in topic.focus if row not in topic.shown)))
            for table, topic in self.topics.items()
        )

    def to_bytes(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "State":
        return decode_memory(data, _DECODER, FORMAT)


_DECODER = msgspec.json.Decoder(State)
