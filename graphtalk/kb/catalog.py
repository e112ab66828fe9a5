"""A knowledge base as the `desk` engine understands it: schemas, indexes, FAQ entries and a linker."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from graphtalk.kb import town
from graphtalk.kb.config import Config, TableConfig
from graphtalk.kb.index import TableIndex
from graphtalk.kb.linker import Linker
from graphtalk.kb.schema import Column
from graphtalk.kb.schemas import gaps, index_table
from graphtalk.kb.spellings import spelling_key
from graphtalk.kb.tables import KnowledgeBase, Table
from graphtalk.text.tokens import squash

_LARGE = 2000
"""Rows from which building an index on first use would hold up a turn."""


class FaqEntry(NamedTuple):
    table: str
    row: int | None
    """None for an entry of the configuration."""
    question: str
    answer: str
    question_column: str
    answer_column: str


class Catalog:
    """Immutable, and slow to build on a large table: keep one for each `kb.version` and `config.digest`."""

    def __init__(self, kb: KnowledgeBase, config: Config | None = None) -> None:
        """Raises `InputError` where the configuration names a table, a column or a value that is not there."""
        self.version = kb.version
        self.config = config or Config()
        self.tables: dict[str, TableIndex] = {}
        self.faqs: list[FaqEntry] = []
        self.sources: dict[str, str] = {}
        """By the name of a table with rows, its name in the knowledge base."""
        self.ignored: dict[str, tuple[str, ...]] = {}
        """By the name of a table with rows, the headers that were left out."""
        known = town.match_tables(kb.tables)
        self._names = {source: match.names for source, match in known.items()}
        self.settings = settings = self._pair_settings(kb, known)
        """By a table's name in the knowledge base, its section of the configuration."""
        for source, table in kb.tables.items():
            given = settings.get(source, TableConfig()).resolve(
                table.columns, known[source].names if source in known else {}, self.config
            )
            if entries := _faq_entries(source, table, given):
                self.faqs += entries
            elif set(table.columns).difference(given.ignored):
                index = index_table(source, table, known.get(source), given, self.config)
                self.tables[index.schema.name] = index
                self.sources[index.schema.name] = source
                self.ignored[index.schema.name] = given.ignored
        if known and "taxi" not in map(squash, self.tables) and (taxi := _taxi(settings.get("taxi"))):
            self.tables["taxi"] = taxi
        self._add_faqs()
        if not self.config.elsewhere:
            self.check_aliases(kb, self.config.aliases)
        self.linker = Linker(self.tables)
        for index in self.tables.values():
            if len(index.rows) >= _LARGE:
                index.prepare()

    @cached_property
    def notes(self) -> list[str]:
        """What the owner might not expect, such as cells that cannot be read as their column's kind."""
        return [note for index in self.tables.values() for note in gaps(index)]

    def section(self, table: str) -> str:
        """What follows "tables." in the header of a table's section, which it may not have yet."""
        source = self.sources.get(table, table)
        return self.settings[source].name if source in self.settings else source

    def columns(self, table: str) -> dict[str, Column]:
        """By header, without those that are ignored."""
        headers = {name: header for header, name in self._names.get(self.sources[table], {}).items()}
        return {headers.get(column.name, column.name): column for column in self.tables[table].schema.columns}

    def wording(self, table: str | None) -> dict[str, str]:
        """The templates that are replaced for a table, or with None for all."""
        section = self.settings.get(self.sources.get(table, table)) if table else None
        return self.config.wording | section.wording if section else self.config.wording

    def _add_faqs(self) -> None:
        """An entry of the configuration takes the place of an earlier one with the same question."""
        given = {entry.question.casefold(): entry for entry in self.config.faq}
        table = self.faqs[0].table if self.faqs else "faq"
        self.faqs = [entry for entry in self.faqs if entry.question.casefold() not in given]
        self.faqs += [FaqEntry(table, None, it.question, it.answer, "question", "answer") for it in given.values()]

    def _pair_settings(self, kb: KnowledgeBase, known: dict[str, town.Match]) -> dict[str, TableConfig]:
        """By a table's name in the knowledge base, what the configuration says of it."""
        sources = {"taxi": "taxi"} if known else {}
        sources |= {match.schema.name: source for source, match in known.items()}
        sources |= {squash(source): source for source in kb.tables} | {source: source for source in kb.tables}
        settings: dict[str, TableConfig] = {}
        for name, given in self.config.tables.items():
            source = sources.get(name) or sources.get(squash(name))
            if source in settings:
                raise self.config.error(("tables", name), f'the table "{source}" is set twice. Keep one section.')
            if source is not None:
                settings[source] = given
            elif squash(name) not in self.config.elsewhere:
                raise self.config.unknown(("tables", name), "there is no table", name, kb.tables)
        return settings

    def check_aliases(self, kb: KnowledgeBase, values: Iterable[str]) -> None:
        """Raises `InputError` for a value that no table has."""
        columns = [column for index in self.tables.values() for column in index.columns.values()]
        for value in values:
            key = spelling_key(value)
            cells = (cell for table in kb.tables.values() for row in table.rows for cell in row.values())
            if not any(key in column.spellings.whole for column in columns) and squash(value) not in map(squash, cells):
                raise self.config.error(
                    ("aliases", value), f'no table has the value "{value}". Write "value in the table" = ["alias"].'
                )


def _faq_entries(source: str, table: Table, given: TableConfig) -> list[FaqEntry]:
    headers = {squash(header).removesuffix("s"): header for header in table.columns if header not in given.ignored}
    question, answer = headers.get("question") or headers.get("q"), headers.get("answer") or headers.get("a")
    if not question or not answer:
        return []
    return [
        FaqEntry(source, number, row[question], row[answer], question, answer)
        for number, row in enumerate(table.rows)
        if question in row and answer in row
    ]


def _taxi(given: TableConfig | None) -> TableIndex | None:
    """`booking = []` under `[tables.taxi]` leaves the service out."""
    return None if given and given.booking == () else TableIndex(town.TAXI, [])
