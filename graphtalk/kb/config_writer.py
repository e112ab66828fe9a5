"""Writes what was inferred as a `graphtalk.toml` that an owner can correct."""

import json
import re
from collections.abc import Iterator, Mapping

from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import KINDS
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import DetailKind, Kind

_TOP = f"""\
# How graphtalk understands these tables. Change what is wrong. Whatever you delete is inferred again.
# `graphtalk kb check` shows the result. The kinds of column are
# {", ".join(name for name, kind in KINDS.items() if name == kind)}.

# confirm = true     # read a booking back, and wait for a yes
# day_first = true   # 03/04 is the 3rd of April
"""
_BOTTOM = """\
[aliases]  # a value in a table, and other ways to say it
# "New York" = ["NYC", "the Big Apple"]

[wording]  # any template, by name
# greeting = "Hello, how can I help?"
"""


def write_config(catalog: Catalog) -> str:
    """It loads back to the catalog's schemas."""
    faqs = [
        f"# {_key(name)} is a FAQ, and needs no settings.\n" for name in dict.fromkeys(e.table for e in catalog.faqs)
    ]
    tables = ["\n".join(_table(source, catalog.tables[name])) for name, source in catalog.sources.items()]
    return "\n".join([_TOP, *faqs, *tables, _BOTTOM])


def _table(source: str, index: TableIndex) -> Iterator[str]:
    schema, section = index.schema, f"tables.{_key(source)}"
    yield f"[{section}]"
    yield f"key = {_value(schema.key)}  # the column that names a row"
    yield f"label = {_value(schema.label)}  # what one row is called"
    yield f'rank_by = {_value(schema.rank_by or "")}  # rows are offered from its highest value down; "" for as listed'
    yield "ignored = []  # columns that are never searched or told"
    details = [detail.name for detail in schema.details] or ["date", "time", "name", "phone"]
    yield f"{'' if schema.bookable else '# '}booking = {_value(details)}  # any of {', '.join(DetailKind)}"
    yield f"# most_people = {schema.most_people}  # a larger party gets a question"
    columns = schema.columns
    yield from _section(f"{section}.kinds", "", {column.name: column.kind.value for column in columns})
    yield from _section(
        f"{section}.labels",
        "what people call a column; the assistant says the first",
        {column.name: [column.label, *column.labels] for column in columns},
    )
    yield from _section(
        f"{section}.units",
        "of a number that is written without one",
        {column.name: column.unit for column in columns if column.kind is Kind.QUANTITY and column.unit},
    )
    yield from _section(
        f"{section}.levels",
        "from the lowest to the highest",
        {column.name: column.levels for column in columns if column.levels},
    )
    if flags := [column for column in columns if column.kind is Kind.FLAG]:
        yield f"\n[{section}.says]  # what a yes and a no say of a row"
        yield f"# {_key(flags[0].name)} = {_value([f'has {flags[0].label}', f'has no {flags[0].label}'])}"
    yield ""


def _section(name: str, comment: str, entries: Mapping[str, object]) -> Iterator[str]:
    if entries:
        yield f"\n[{name}]{comment and f'  # {comment}'}"
        yield from (f"{_key(key)} = {_value(value)}" for key, value in entries.items())


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: object) -> str:
    """JSON's strings and arrays are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
