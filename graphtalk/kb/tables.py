"""Tables as they were read: every cell is text, spelt as its owner wrote it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

Row = dict[str, str]
"""Cells by column. An empty cell is absent."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Row]


@dataclass(frozen=True, eq=False)
class KnowledgeBase:
    """Named tables. Treat one as immutable: indexes are cached by its `version`."""

    tables: Mapping[str, Table]
    notes: tuple[str, ...] = ()
    """What was left out in reading, for `graphtalk kb check`."""

    @cached_property
    def version(self) -> str:
        """A digest of the contents, the same on every replica and in every file format."""
        rows = {name: table.rows for name, table in self.tables.items()}
        return hashlib.sha256(msgspec.json.encode(rows, order="sorted")).hexdigest()[:12]
