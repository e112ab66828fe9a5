"""Links transcripts to the tables, and follows which row each exchange is about."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from graphtalk.kb import Row
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.linking import Linker, Unit
from graphtalk.seq2seq.schema import Column, Kind, TableSchema
from graphtalk.seq2seq.values import canonical
from graphtalk.text.english import EVERYDAY_WORDS
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import fold, squash, words
from graphtalk_model.corpora.dialogue import FIRST_DAY
from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.labelling.transcripts.headers import is_akin, telling_words
from graphtalk_model.training.lessons.lexicon import common_words
from graphtalk_model.training.lessons.tagging import sentences

_MOST_SURVEYED = 300
_MOST_NAMESAKES = 50
LARGEST_COUNT = 20
"""A larger number is an amount, such as a price."""


@dataclass(frozen=True)
class Message:
    text: str
    units: Sequence[Unit]

    @cached_property
    def lower(self) -> str:
        return fold(self.text)

    @cached_property
    def plain_words(self) -> list[str]:
        """By unit, its word, or nothing for a mention."""
        return ["" if unit.links else unit.word for unit in self.units]

    def sentences(self) -> list["Message"]:
        parts = []
        for units in sentences(self.units):
            start = units[0].start
            moved = [unit._replace(start=unit.start - start, end=unit.end - start) for unit in units]
            parts.append(Message(self.text[start : units[-1].end], moved))
        return parts

    def questions(self) -> list["Message"]:
        return [part for part in self.sentences() if part.text.endswith("?")]

    def word(self, at: int) -> str:
        return self.units[at].word if 0 <= at < len(self.units) else ""

    def before(self, at: int) -> str:
        return fold(self.text[: self.units[at].start])

    def following(self, at: int) -> tuple[str, str]:
        """The next word and the next two, as what a number counts may stand there: "2-bedroom", "2 bed rooms"."""
        at += 1 + (self.word(at + 1) == "-")
        return self.word(at), f"{self.word(at)} {self.word(at + 1)}"

    def mentions(self, link_type: str) -> Iterator[tuple[int, str]]:
        return ((at, unit.links[link_type]) for at, unit in enumerate(self.units) if link_type in unit.links)

    def is_whole(self, at: int, value: str) -> bool:
        """Whether a mention spells its value out, and is not a shortening that may be an ordinary word."""
        return squash(self.units[at].word).removeprefix("the") == squash(value).removeprefix("the")

    def naming(self, column: Column) -> int | None:
        """Where the message calls a column by one of its labels; for a flag, by any form of their words."""
        plain = self.plain_words
        for at, word in enumerate(plain):
            if any(plain[at : at + len(label)] == label for label in _labels_from(word, column)):
                return at
        return None

    def counted(self, at: int, columns: Iterable[Column]) -> Column | None:
        """The column that is named beside a number: "two baths", "a rating of 4"."""
        lead = re.sub(r" (?:of|is|be|at least|at most|under|over|above|below)\b|\W+$", "", self.before(at))
        numbers = [column for column in columns if column.kind == "number"]
        after = (column for column in numbers if not set(self.following(at)).isdisjoint(column.labels))
        return next(after, None) or next((column for column in numbers if lead.endswith(column.labels)), None)


@dataclass
class Exchange:
    """A user's message, and the reply. `prompt` is what the assistant said before."""

    prompt: Message
    user: Message
    reply: Message
    table: TableSchema
    held: Row | None = None
    """The row in hand when the user spoke."""
    offered: Row | None = None
    """The row that the reply turns to, if it does."""
    coming: Row | None = None
    """The next row of this table to be offered, in this reply or a later one."""
    told: list[str] = field(default_factory=list)
    """The columns that the reply gives of the row then in hand, less its name."""

    @property
    def row(self) -> Row | None:
        return self.offered or self.held


Chat = list[Exchange]
SILENCE = Message("", ())


class Reader:
    def __init__(self, catalog: Catalog, transcripts: Sequence[Transcript]) -> None:
        self.catalog = catalog
        linker = Linker(catalog.schema, catalog.tables, every_column=True)
        texts = [text for transcript in transcripts[:_MOST_SURVEYED] for _, text in transcript.messages]
        lexicon = Lexicon(common_words(texts, linker))
        lexicon.known = None  # no typo is mended into a value
        self._link = lru_cache(maxsize=1 << 16)(lambda text: linker.link(text, lexicon, FIRST_DAY))

    def message(self, text: str) -> Message:
        units = self._link(text)
        return Message(text, [self._trusted(unit) if unit.links else unit for unit in units])

    def read(self, transcript: Transcript) -> Chat:
        messages = [SILENCE, *(self.message(text) for _, text in transcript.messages), SILENCE]
        chat: Chat = []
        table, held = None, None
        for at in range(1, len(messages) - 1, 2):
            exchange = Exchange(messages[at - 1], messages[at], messages[at + 1], table or self._first(messages), held)
            if found := self._named(exchange, messages[1 : at + 1 : 2]):
                exchange.table, exchange.offered = found
                exchange.held = held if exchange.table is table else None
                table, held = found
            exchange.told = _told(exchange.reply, exchange.table, exchange.row) if exchange.row else []
            chat.append(exchange)
        _look_ahead(chat)
        return chat

    def _trusted(self, unit: Unit) -> Unit:
        """One word of a longer value, such as the "Perfect" of "Perfect Cuts", is a link only for a searched column."""
        if " " in unit.word:
            return unit
        doubtful = {
            link_type
            for table in self.catalog.schema.tables
            for column in table.columns
            if column.kind == "text" and (link_type := table.link_type(column)) in unit.links
            if unit.word in EVERYDAY_WORDS or (not column.searched and squash(unit.links[link_type]) != unit.word)
        }
        return unit._replace(links={name: value for name, value in unit.links.items() if name not in doubtful})

    def _first(self, messages: Sequence[Message]) -> TableSchema:
        """The table that a dialogue speaks of most."""
        types = [name.partition(".")[0] for message in messages for unit in message.units for name in unit.links]
        return max(self.catalog.schema.tables, key=lambda table: types.count(table.name))

    def _named(self, exchange: Exchange, said: Sequence[Message]) -> tuple[TableSchema, Row] | None:
        """The row that the reply, or else the user, turns to. A repeated name is resolved on the cells beside it."""
        mentions = [(message, at) for message in (exchange.reply, exchange.user) for at in range(len(message.units))]
        for message, position in mentions:
            unit = message.units[position]
            for index in self.catalog.tables.values() if unit.links else ():
                table, key = index.schema, index.schema.key or ""
                name = unit.links.get(f"{table.name}.{key}")
                if name and (message.is_whole(position, name) or " " in unit.word):
                    rows = [index.rows[at] for at in index.find(((key, "is", name),))[:_MOST_NAMESAKES]]
                    best = max(rows, key=lambda row: _fit(row, table, exchange, said), default=None)
                    return None if best is None or best is exchange.held else (table, best)
        return None


def has_value(column: Column, row: Row | None, value: str) -> bool:
    return bool(
        row and column.name in row and _canonical(column.kind, row[column.name]) == _canonical(column.kind, value)
    )


@lru_cache(maxsize=1 << 16)
def _canonical(kind: Kind, value: str) -> str | None:
    return canonical(Column("", kind), value)


@lru_cache(maxsize=1 << 16)
def _labels_from(word: str, column: Column) -> list[list[str]]:
    """The ways to name a column that begin with `word`."""
    if column.kind == "flag" and any(is_akin(word, stem) for stem in telling_words(column)):
        return [[word]]
    return [label for label in map(words, column.labels) if label[:1] == [word]]


def _fit(row: Row, table: TableSchema, exchange: Exchange, said: Sequence[Message]) -> tuple[int, bool, int]:
    stated = [len(_cells_in(message, table, row)) for message in (exchange.reply, *said[-3:])]
    return stated[0], row is exchange.held, sum(stated[1:])


def _cells_in(message: Message, table: TableSchema, row: Row) -> list[str]:
    found = []
    for column in table.columns:
        for at, value in message.mentions(table.link_type(column)):
            if has_value(column, row, value) and (column.kind != "number" or _gives(message, at, table, column)):
                found.append(column.name)
                break
    return found


def _gives(message: Message, at: int, table: TableSchema, column: Column) -> bool:
    """A small whole number may count anything, so its column must be named."""
    if counted := message.counted(at, table.columns + table.details):
        return counted is column
    value = message.units[at].links["number"]
    return float(value) > LARGEST_COUNT or "." in message.units[at].word or message.naming(column) is not None


def _told(reply: Message, table: TableSchema, row: Row) -> list[str]:
    cells = _cells_in(reply, table, row)
    flags = [column.name for column in table.columns if column.kind == "flag" and reply.naming(column) is not None]
    return [name for name in cells + flags if name != table.key]


def _look_ahead(chat: Chat) -> None:
    """Give each exchange the row that it leads to. A user who brings up that row's table has left the last one."""
    for end, offer in enumerate(chat):
        if offer.offered:
            start = next((at + 1 for at in range(end - 1, -1, -1) if chat[at].offered), 0)
            has_turned = False
            for exchange in chat[start : end + 1]:
                has_turned = has_turned or not exchange.held or _brings_up(exchange.user, offer.table)
                if has_turned and exchange.table is not offer.table:
                    exchange.table, exchange.held, exchange.told = offer.table, None, []
                exchange.coming = offer.offered if exchange.table is offer.table else None


def _brings_up(message: Message, table: TableSchema) -> bool:
    return any(is_akin(word, label) for word in message.plain_words for label in table.labels)
