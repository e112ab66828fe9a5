"""The tables that the `town` model knows. Tables like them keep its names, and book as they do under it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from graphtalk.kb.schema import Column, Detail, DetailKind, Kind, TableSchema
from graphtalk.kb.tables import Table
from graphtalk.text.english import plural
from graphtalk.text.tokens import squash


def _column(name: str, label: str, *labels: str, kind: Kind = Kind.TEXT, needed: str = "") -> Column:
    return Column(name=name, kind=kind, label=label, labels=labels, needed=needed)


_NAME = _column("name", "name")
_AREA = _column("area", "area", "location", "district", "neighbourhood")
_PRICE_RANGE = _column("pricerange", "price range", "price", "budget")
_TYPE = _column("type", "type", "category", "kind")
_CONTACTS = (
    _column("phone", "phone number", "telephone", "telephone number", "tel", "contact number"),
    _column("address", "address", "street address", "street"),
    _column("postcode", "postcode", "postal code", "zip code", "zip"),
)
_PEOPLE = Detail(name="people", kind=DetailKind.PEOPLE)
_DATE = Detail(name="date", kind=DetailKind.DATE)

# The kinds of these tables' columns are inferred from their cells, like any others'.
TABLES = (
    TableSchema(
        name="restaurant",
        label="restaurant",
        plural="restaurants",
        key="name",
        columns=(
            _NAME,
            _column("food", "food type", "cuisine", "type of food"),
            _AREA,
            _PRICE_RANGE,
            *_CONTACTS,
            _column("rating", "rating", "score"),
        ),
        bookable=True,
        details=(_PEOPLE, _DATE, Detail(name="time", kind=DetailKind.TIME, earliest_hour=10)),
        rank_by="rating",
    ),
    TableSchema(
        name="hotel",
        label="hotel",
        plural="hotels",
        labels=("accommodation", "lodging"),
        key="name",
        columns=(
            _NAME,
            _AREA,
            _PRICE_RANGE,
            _TYPE,
            _column("stars", "star rating", "star"),
            _column("parking", "parking", "free parking", "car park"),
            _column("internet", "internet", "wifi", "free wifi"),
            *_CONTACTS,
        ),
        bookable=True,
        details=(_PEOPLE, _DATE, Detail(name="nights", kind=DetailKind.NIGHTS)),
    ),
    TableSchema(
        name="attraction",
        label="attraction",
        plural="attractions",
        labels=("sight",),
        key="name",
        columns=(
            _NAME,
            _TYPE,
            _AREA,
            _column("entrance fee", "entrance fee", "admission", "entry fee", "fee", "price"),
            *_CONTACTS,
        ),
    ),
    TableSchema(
        name="train",
        label="train",
        plural="trains",
        labels=("timetable",),
        key="trainID",
        columns=(
            _column("trainID", "train ID", "train number", "id"),
            _column("departure", "departure", "from", "origin", needed="departure"),
            _column("destination", "destination", "to", needed="destination"),
            _column("day", "day", "weekday", needed="day"),
            _column("leaveAt", "departure time", "leaves", "departs"),
            _column("arriveBy", "arrival time", "arrives", "arrival"),
            _column("price", "price", "fare", "cost"),
            _column("duration", "travel time", "journey time"),
        ),
        bookable=True,
        details=(_PEOPLE, _DATE),
    ),
)
TAXI = TableSchema(
    name="taxi",
    label="taxi",
    plural="taxis",
    labels=("cab",),
    key=None,
    columns=(
        _column("departure", "departure", "from", kind=Kind.PLACE, needed="departure"),
        _column("destination", "destination", "to", kind=Kind.PLACE, needed="destination"),
        _column("leaveAt", "departure time", kind=Kind.TIME, needed="time"),
        _column("arriveBy", "arrival time", kind=Kind.TIME, needed="time"),
    ),
    bookable=True,
    details=(_DATE,),
)


class Match(NamedTuple):
    schema: TableSchema
    names: dict[str, str]
    """By header, the name that `town` has for its column."""


def match_tables(tables: Mapping[str, Table]) -> dict[str, Match]:
    """By name, the tables that are named as one of `TABLES`, or else have exactly its columns."""
    matches: dict[str, Match] = {}
    for schema in TABLES:
        nouns = [squash(form) for noun in (schema.name, *schema.labels) for form in (noun, plural(noun))]
        columns = {squash(column.name) for column in schema.columns}
        required = {column.name for column in schema.columns if column.needed or column.name == schema.key}
        labels = {column.name: (column.label, *column.labels) for column in schema.columns}
        named = [source for noun in nouns for source in tables if squash(source) == noun]
        shaped = [
            source
            for source, table in tables.items()
            if set(map(squash, table.columns)) in (columns, columns - {schema.rank_by})
        ]
        for source in (*sorted(named, key=schema.name.__ne__), *shaped):
            headers = tables[source].columns
            found = match_headers(schema.name, schema.key, labels, headers)
            names = {header: name for name, header in found.items() if header == name or name not in headers}
            fits = required <= set(names.values())
            # A timetable of classes is no table of trains.
            if source not in matches and (fits or squash(source) in nouns[:2]):
                matches[source] = Match(schema, names if fits else {})
                break
    return matches


def match_headers(
    table: str, key: str | None, labels: Mapping[str, Sequence[str]], headers: Sequence[str]
) -> dict[str, str]:
    """By each column of `labels`, the header that means it: its own name in any spelling, or else one of its labels."""
    free = {squash(header): header for header in reversed(headers)}
    found = {column: free.pop(squash(column)) for column in labels if squash(column) in free}
    for column, called in labels.items():
        for name in map(squash, (*called, *((table, f"{table} name") if column == key else ()))):
            if column not in found and name in free:
                found[column] = free.pop(name)
    return found
