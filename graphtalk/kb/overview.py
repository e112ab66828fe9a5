"""How each table and column was understood, for an owner to look over."""

from dataclasses import dataclass

from graphtalk.kb.catalog import Catalog
from graphtalk.kb.schema import Column, Kind
from graphtalk.kb.sections import ignored_columns
from graphtalk.kb.tables import KnowledgeBase, Table

_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 80
_SCANNED_ROWS = 200


@dataclass
class ColumnOverview:
    header: str
    kind: str
    unit: str
    levels: list[str]
    labels: list[str]
    """The assistant says the first."""
    ignored: bool
    examples: list[str]
    """None of a column that is ignored."""


@dataclass
class TableOverview:
    name: str
    """As in `[tables.NAME]`."""
    label: str
    rows: int
    key: str | None
    is_faq: bool
    booking: list[str]
    columns: list[ColumnOverview]


def overview(kb: KnowledgeBase, catalog: Catalog) -> list[TableOverview]:
    names = {source: name for name, source in catalog.sources.items()}
    ignored = ignored_columns(catalog.config, kb)
    tables = []
    for source, table in kb.tables.items():
        hidden = ignored.get(source, ())
        schema = catalog.tables[names[source]].schema if source in names else None
        columns = catalog.columns(names[source]) if schema else {}
        tables.append(
            TableOverview(
                name=catalog.section(names.get(source, source)),
                label=schema.label if schema else source,
                rows=len(table.rows),
                key=next((header for header, each in columns.items() if schema and each.name == schema.key), None),
                is_faq=schema is None and not set(table.columns).issubset(hidden),
                booking=[detail.name for detail in schema.details] if schema and schema.bookable else [],
                columns=[_column(table, header, columns.get(header), header in hidden) for header in table.columns],
            )
        )
    return tables


def _column(table: Table, header: str, column: Column | None, ignored: bool) -> ColumnOverview:
    column = column or Column(name=header, kind=Kind.TEXT, label=header)
    cells = (
        [] if ignored else [row[header][:_EXAMPLE_CHARACTERS] for row in table.rows[:_SCANNED_ROWS] if header in row]
    )
    examples = list(dict.fromkeys(cells))[:_EXAMPLES]
    labels = [column.label, *column.labels]
    return ColumnOverview(header, column.kind.value, column.unit, list(column.levels), labels, ignored, examples)
