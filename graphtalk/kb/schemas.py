"""Builds a table's schema and index: inferred, with `town`'s names where it is one of those, then as configured."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from graphtalk.kb import town
from graphtalk.kb.config import KINDS, Config, TableConfig
from graphtalk.kb.headers import row_labels
from graphtalk.kb.hours import has_times, read_hours
from graphtalk.kb.index import TableIndex, count_cells
from graphtalk.kb.inference import Counts, infer_column
from graphtalk.kb.keys import choose_key, choose_rank
from graphtalk.kb.quantities import find_unit
from graphtalk.kb.schema import Column, Detail, DetailKind, Kind, TableSchema
from graphtalk.kb.tables import Table
from graphtalk.text.english import counted, plural
from graphtalk.text.tokens import squash

_EARLIEST_HOUR = 8
_PARSED = {
    Kind.FLAG: "yes or no",
    Kind.QUANTITY: "a number",
    Kind.SCALE: "one of its levels",
    Kind.TIME: "a time",
    Kind.DATE: "a date",
}


def index_table(source: str, table: Table, known: town.Match | None, given: TableConfig, config: Config) -> TableIndex:
    """`given` has been resolved against the table's headers."""
    names = {
        header: known.names.get(header, header) if known else header
        for header in table.columns
        if header not in given.ignored
    }
    rows = table.rows
    if given.ignored or any(header != name for header, name in names.items()):
        rows = [{names[header]: cell for header, cell in row.items() if header in names} for row in rows]
    counts = {name: count_cells(rows, name) for name in names.values()}
    columns = tuple(_column(header, counts[name], known, given) for header, name in names.items())

    if given.key:
        key: str | None = names[given.key]
    elif known and known.names and known.schema.key in counts:
        key = known.schema.key
    else:
        key = choose_key(source, columns, counts, len(rows))
    if given.rank_by is not None:
        rank_by = names.get(given.rank_by)
    else:  # `town` offers hotels as they are listed, whatever their stars
        rank_by = choose_rank([column for column in columns if not (known and column.name == "stars")])

    label, many = row_labels(source, key)
    schema = known.schema if known else TableSchema(name=source, label=label, plural=many, key=key, columns=())
    schema = replace(
        schema, key=key, columns=columns, rank_by=rank_by, most_people=given.most_people or schema.most_people
    )
    if called := tuple(dict.fromkeys(filter(None, (given.label, *given.called)))):
        many = schema.plural if called[0] == schema.label else plural(called[0])
        schema = replace(schema, label=called[0], plural=many, labels=called[1:] or schema.labels)
    if given.booking is not None:
        usual = {detail.name: detail for detail in schema.details}
        details = [usual.get(name) or _detail(name, columns, counts) for name in given.booking]
        schema = replace(schema, bookable=bool(details), details=tuple(dict.fromkeys(details)))
    return TableIndex(schema, rows, counts, config)


def gaps(index: TableIndex) -> Iterator[str]:
    """What the owner might not expect of a table."""
    schema = index.schema
    for name, column in index.columns.items():
        if name == schema.key and (nameless := int((column.codes < 0).sum())):
            yield f"{schema.name}: {name} is empty in {nameless:,} of the rows, which are called by their first cell."
        if column.column.kind in _PARSED and len(odd := np.flatnonzero(np.isnan(column.numbers[:-1]))):
            yield (
                f"{schema.name}: {name} has {counted(len(odd), 'value')} that cannot be read as "
                f'{_PARSED[column.column.kind]}, such as "{column.cells[odd[0]][:40]}".'
            )
    for detail in schema.details:
        if detail.name != detail.kind.value:
            yield (
                f'{schema.name}: the booking detail "{detail.name}" is taken for a count. '
                f"The others are {', '.join(DetailKind)}."
            )


def _column(header: str, counts: Counts, known: town.Match | None, given: TableConfig) -> Column:
    implied = Kind.SCALE if header in given.levels else Kind.QUANTITY if given.units.get(header) else None
    column = infer_column(header, counts, KINDS[given.kinds[header]] if header in given.kinds else implied)
    if known and (model := known.schema.column(known.names.get(header, ""))):
        # A header of the owner's own is the better label: "Neighborhood" for `area`.
        label = model.label if squash(header) == squash(model.name) else column.label
        labels = tuple(other for other in (model.label, *model.labels) if other != label)
        column = replace(column, name=model.name, label=label, labels=labels, needed=model.needed)
    if labels := given.labels.get(header, ()):
        column = replace(column, label=labels[0], labels=labels[1:])
    if given.needed is not None:
        column = replace(column, needed=column.name if header in given.needed else "")
    if header in given.units:
        unit = find_unit(given.units[header])
        column = replace(column, unit=unit.symbol if unit else given.units[header])
    return replace(column, levels=given.levels.get(header, column.levels), says=given.says.get(header))


def _detail(name: str, columns: Sequence[Column], counts: Mapping[str, Counts]) -> Detail:
    """As for `train --schema`, a word that is not a kind of detail is a count. A last day is a number of nights."""
    name = "nights" if name == "end_date" else name
    kind = DetailKind(name) if name in tuple(DetailKind) else DetailKind.PEOPLE
    return Detail(name=name, kind=kind, earliest_hour=_opening_hour(columns, counts) if kind is DetailKind.TIME else 0)


def _opening_hour(columns: Sequence[Column], counts: Mapping[str, Counts]) -> int:
    """The earliest hour at which a row is open, so that "at 7" is in the evening where none is in the morning."""
    cells = (cell for column in columns if column.kind is Kind.HOURS for cell in counts[column.name])
    starts = [period.start for hours in map(read_hours, cells) if hours and has_times(hours) for period in hours]
    return min(max(min(starts) // 60, 6), 11) if starts else _EARLIEST_HOUR
