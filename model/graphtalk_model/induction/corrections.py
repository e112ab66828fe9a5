"""The optional TOML file that corrects an inferred schema. Whatever it leaves out is still inferred."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.decoding import decode, read_file
from graphtalk.text.tokens import squash
from graphtalk_model.induction.headers import identifier

# Wordings go into patterns and symbols, where brackets, bars and the like have a meaning.
Words = Annotated[str, Meta(pattern=r"^\w[\w '-]*$")]


class TableCorrections(Struct, frozen=True, forbid_unknown_fields=True):
    key: str | None = None
    called: list[Words] = []
    searched: list[str] | None = None
    needed: list[str] | None = None
    ignored: list[str] = []
    rank_by: str | None = None
    booking: list[Annotated[str, Meta(pattern=r"^[a-z_]+$")]] | None = None
    kinds: dict[str, Literal["text", "number", "flag"]] = {}
    labels: dict[str, list[Words]] = {}
    says: dict[str, tuple[Words, Words]] = {}


class Corrections(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    tables: dict[str, TableCorrections] = {}
    aliases: dict[str, list[str]] = {}

    def table(self, name: str) -> TableCorrections:
        return self.tables.get(name, TableCorrections())


def read_corrections(path: Path, kb: KnowledgeBase) -> Corrections:
    """Tables and columns are named as the schema names them, and values spelt as the tables spell them."""
    try:
        given = msgspec.convert(tomllib.loads(decode(read_file(path), str(path))), Corrections)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        fields = ", ".join(TableCorrections.__struct_fields__)
        raise InputError(f"{path}: {error}. It has [aliases], and [tables.NAME] with any of {fields}.") from error
    tables = {}
    for name, table in given.tables.items():
        source = _match(name, kb.tables, f"{path}: there is no table")
        tables[identifier(source)] = _resolved(table, kb.tables[source].columns, f"{path}: {source} has no column")
    cells = {squash(cell): cell for table in kb.tables.values() for row in table.rows for cell in row.values()}
    for value in given.aliases:
        if squash(value) not in cells:
            raise InputError(f'{path}: no table has the value "{value}". Write "value in the table" = ["alias"].')
    return Corrections(tables=tables, aliases={cells[squash(value)]: found for value, found in given.aliases.items()})


def _resolved(table: TableCorrections, headers: Iterable[str], complaint: str) -> TableCorrections:
    def column(name: str) -> str:
        return identifier(_match(name, headers, complaint))

    return msgspec.structs.replace(
        table,
        key=table.key and column(table.key),
        searched=table.searched and list(map(column, table.searched)),
        needed=table.needed and list(map(column, table.needed)),
        ignored=list(map(column, table.ignored)),
        rank_by=table.rank_by and column(table.rank_by),
        kinds={column(name): kind for name, kind in table.kinds.items()},
        labels={column(name): labels for name, labels in table.labels.items()},
        says={column(name): says for name, says in table.says.items()},
    )


def _match(name: str, names: Iterable[str], complaint: str) -> str:
    for candidate in names:
        if squash(candidate) == squash(name):
            return candidate
    raise InputError(f'{complaint} "{name}". Use one of: {", ".join(names)}.')
