"""What `graphtalk.toml` corrects in an inferred schema. Whatever it leaves out is still inferred."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from graphtalk.dialogue.booking_slots import TEXT_KINDS
from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config, TableConfig
from graphtalk.kb.schema import Column, TableSchema
from graphtalk.text.tokens import squash
from graphtalk_model.labelling.transcripts.headers import identifier

ColumnKind = Literal["text", "number", "flag"]

# Wordings go into patterns and symbols, where brackets, bars and the like have a meaning.
_WORDS = re.compile(r"\w[\w '-]*")
# Times, dates and hours are absent: they are left to be inferred.
_KINDS: dict[str, ColumnKind] = {"number": "number", "quantity": "number", "flag": "flag", "text": "text"}
_KINDS |= {"list": "text", "scale": "text", "contact": "text"}


class TableCorrections(Struct, frozen=True):
    key: str | None = None
    called: list[str] = []
    searched: list[str] | None = None
    needed: list[str] | None = None
    ignored: list[str] = []
    rank_by: str | None = None
    booking: list[str] | None = None
    kinds: dict[str, ColumnKind] = {}
    labels: dict[str, list[str]] = {}
    says: dict[str, tuple[str, str]] = {}


class Corrections(Struct, frozen=True):
    tables: dict[str, TableCorrections] = {}
    aliases: dict[str, list[str]] = {}

    def table(self, name: str) -> TableCorrections:
        return self.tables.get(name, TableCorrections())

    def wordings(self) -> list[str]:
        """What the owner calls values, tables and columns."""
        lists = [names for table in self.tables.values() for names in (table.called, *table.labels.values())]
        return [name for names in (*self.aliases.values(), *lists) for name in names]


class Sheet(NamedTuple):
    """A table as `desk` has it."""

    schema: TableSchema
    columns: dict[str, Column]
    """By header, less those that are ignored."""
    given: TableConfig


def sheets_of(catalog: Catalog, kb: KnowledgeBase) -> dict[str, Sheet]:
    """By the table's name in the knowledge base. A FAQ is none."""
    sheets, config = {}, catalog.config
    for name, source in catalog.sources.items():
        schema, headers = catalog.tables[name].schema, kb.tables[source].columns
        columns = catalog.columns(name)
        sections = (table for title, table in config.tables.items() if squash(title) in (squash(source), squash(name)))
        given = replace(next(sections, TableConfig()), ignored=catalog.ignored[name])
        names = {header: column.name for header, column in columns.items()}
        sheets[source] = Sheet(schema, columns, given.resolve(headers, names, config))
    return sheets


def desk_corrections(catalog: Catalog, kb: KnowledgeBase, *, keeps_keys: bool) -> Corrections:
    """From a configuration that `desk` has accepted. With `keeps_keys`, rows are named as `desk` names them."""
    tables = {}
    for source, (schema, columns, given) in sheets_of(catalog, kb).items():
        key = next((h for h, column in columns.items() if column.name == schema.key and identifier(h)), None)
        given = replace(given, key=key if keeps_keys else given.key, rank_by=None)
        tables[identifier(source)] = _resolved(given, kb.tables[source].columns, f"{source} has no column")
    cells = cells_of(kb)
    aliases = catalog.config.aliases.items()
    return Corrections(tables, {cells[key]: list(found) for value, found in aliases if (key := squash(value)) in cells})


def read_corrections(given: Config, kb: KnowledgeBase) -> Corrections:
    """Tables and columns are named as the schema names them, and values spelt as the tables spell them."""
    tables, path = {}, given.source
    for name, table in given.tables.items():
        _check_words(table, given)
        source = _match(name, kb.tables, f"{path}: there is no table")
        tables[identifier(source)] = _resolved(table, kb.tables[source].columns, f"{path}: {source} has no column")
    cells = cells_of(kb)
    for value in given.aliases:
        if squash(value) not in cells:
            raise InputError(f'{path}: no table has the value "{value}". Write "value in the table" = ["alias"].')
    return Corrections(
        tables=tables, aliases={cells[squash(value)]: list(found) for value, found in given.aliases.items()}
    )


def cells_of(kb: KnowledgeBase) -> dict[str, str]:
    return {squash(cell): cell for table in kb.tables.values() for row in table.rows for cell in row.values()}


def _resolved(table: TableConfig, headers: Iterable[str], complaint: str) -> TableCorrections:
    """Without the settings that only `desk` can use."""

    def column(name: str) -> str:
        return identifier(_match(name, headers, complaint))

    def columns(names: Iterable[str] | None) -> list[str] | None:
        return None if names is None else list(map(column, names))

    return TableCorrections(
        key=table.key and column(table.key),
        called=list(dict.fromkeys(filter(None, (table.label, *table.called)))),
        searched=columns(table.searched),
        needed=columns(table.needed),
        ignored=list(map(column, table.ignored)),
        rank_by=column(table.rank_by) if table.rank_by else None,
        booking=None if table.booking is None else [name for name in table.booking if name not in TEXT_KINDS],
        kinds={column(name): _KINDS[kind] for name, kind in table.kinds.items() if kind in _KINDS},
        labels={column(name): list(labels) for name, labels in table.labels.items()},
        says={column(name): says for name, says in table.says.items()},
    )


def _check_words(table: TableConfig, config: Config) -> None:
    wordings = {
        "label": [table.label] if table.label else [],
        "called": table.called,
        "labels": [label for labels in table.labels.values() for label in labels],
        "says": [said for says in table.says.values() for said in says],
    }
    for key, texts in wordings.items():
        if odd := next((text for text in texts if not _WORDS.fullmatch(text)), None):
            raise config.error(
                ("tables", table.name, key, odd),
                f'{key} has "{odd}", which cannot be trained on. Use only letters, digits, spaces, - and \'.',
            )


def _match(name: str, names: Iterable[str], complaint: str) -> str:
    for candidate in names:
        if squash(candidate) == squash(name):
            return candidate
    raise InputError(f'{complaint} "{name}". Use one of: {", ".join(names)}.')
