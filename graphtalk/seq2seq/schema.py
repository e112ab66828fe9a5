"""What a model knows about its tables: the part that each column plays, and what a booking needs."""

from typing import Literal

from msgspec import Struct

Kind = Literal["text", "number", "flag", "time", "weekday", "date", "place"]
"""A `flag` is a yes/no column. A `place` takes the name of any row, or the user's own words."""


class Column(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A column of a table, or a detail of a booking."""

    name: str
    kind: Kind = "text"
    searched: bool = False
    """Users narrow a lookup by it."""
    needed: str = ""
    """Must be known before a row is offered, or for a detail, before booking. Columns
    that share this label are alternatives: one of them is enough."""
    labels: tuple[str, ...] = ()
    """What people call it, the assistant's own wording first."""
    shares: str = ""
    """Columns that share this label take each other's values, as a departure and a destination do."""
    earliest_hour: int = 0
    """A bare hour before this one ("at 7") means the afternoon or evening."""
    says: tuple[str, str] | None = None
    """What a flag says of a row for yes and for no, where "has" will not do: "is furnished", "is not furnished"."""

    @property
    def label(self) -> str:
        return self.labels[0] if self.labels else self.name


class TableSchema(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    key: str | None
    """The column that names a row. None for a service with no rows, such as a taxi."""
    columns: tuple[Column, ...]
    details: tuple[Column, ...] = ()
    """What a booking needs. Empty where there is nothing to book."""
    rank_by: str | None = None
    """Rows are offered from the highest value of this column down."""
    labels: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.labels[0] if self.labels else self.name

    def slot(self, name: str) -> Column | None:
        """The column or booking detail of this name."""
        for column in self.columns + self.details:
            if column.name == name:
                return column
        return None

    def link_type(self, column: Column) -> str:
        """The type under which the linker marks this column's values."""
        if column.kind in ("text", "flag"):
            return column.shares or f"{self.name}.{column.name}"
        return column.kind


class Schema(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tables: tuple[TableSchema, ...]
    known_values: dict[str, tuple[str, ...]] = {}
    """By link type, values met in training. They are recognised even where a table lacks them."""
    aliases: dict[str, tuple[str, ...]] = {}
    """By value, other ways to say it: "cheap" -> "inexpensive"."""

    def table(self, name: str) -> TableSchema | None:
        for table in self.tables:
            if table.name == name:
                return table
        return None
