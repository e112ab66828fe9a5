"""A knowledge base fitted to a model's schema: which table and header plays which part, with the indexes."""

import copy
from collections.abc import Sequence

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Row, Table
from graphtalk.kb.town import match_headers
from graphtalk.seq2seq.index import TableIndex
from graphtalk.seq2seq.linking import Linker
from graphtalk.seq2seq.schema import Schema, TableSchema
from graphtalk.text.english import plural
from graphtalk.text.tokens import squash


class Catalog:
    """Immutable, and slow to build on a large table: keep one for each schema and `kb.version`."""

    def __init__(self, schema: Schema, kb: KnowledgeBase) -> None:
        self.schema = schema
        self.version = kb.version
        self.tables = {
            table.name: _index(table, source, kb.tables[source]) for table, source in _pair_tables(schema, kb)
        }
        self.linker = Linker(schema, self.tables)
        self.notes = [
            f'{index.source} has no "{column.name}" column, so the assistant will say that it does not know it.'
            for index in self.tables.values()
            for column in index.schema.columns
            if column.name not in index.headers and column.name != index.schema.rank_by
        ]

    def with_rows(self, table: str, rows: Sequence[Row], version: str) -> "Catalog":
        """The same linker over other rows, such as those that a corpus recorded for one lookup."""
        other = copy.copy(self)
        old = self.tables[table]
        other.tables = {**self.tables, table: TableIndex(old.schema, old.source, old.headers, rows)}
        other.version = version
        return other


def _headers(table: TableSchema, headers: Sequence[str]) -> dict[str, str]:
    return match_headers(table.name, table.key, {column.name: column.labels for column in table.columns}, headers)


def _pair_tables(schema: Schema, kb: KnowledgeBase) -> list[tuple[TableSchema, str]]:
    wanted = [table for table in schema.tables if table.key]
    sources = {squash(name): name for name in kb.tables}
    pairs = []
    for table in wanted:
        names = [squash(form) for name in (table.name, *table.labels) for form in (name, plural(name))]
        if source := next((sources.pop(name) for name in names if name in sources), None):
            pairs.append((table, source))
    if not pairs and len(kb.tables) == 1:
        [(source, lone)] = kb.tables.items()
        fits = [len(_headers(table, lone.columns)) for table in wanted]
        if fits.count(max(fits)) == 1:
            pairs.append((wanted[fits.index(max(fits))], source))
    if not pairs:
        raise InputError(
            f"The knowledge base has no table that this model knows (it has {', '.join(kb.tables) or 'none'}). "
            f"Name a file, sheet or key after one of: {', '.join(table.name for table in wanted)}."
        )
    return pairs


def _index(table: TableSchema, source: str, found: Table) -> TableIndex:
    headers = _headers(table, found.columns)
    searched = [column.name for column in table.columns if column.searched]
    required = [column.name for column in table.columns if column.needed or column.name == table.key]
    if not headers.keys() & searched:
        required += searched[:1]
    for name in required:
        if name not in headers:
            spare = next((header for header in found.columns if header not in headers.values()), "HEADER")
            raise InputError(
                f'{source} has no "{name}" column (it has {", ".join(found.columns)}). '
                f"Rename one, or pass --map {spare}={name}."
            )
    return TableIndex(table, source, headers, found.rows)
