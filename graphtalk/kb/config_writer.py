"""Writes what was inferred as a `graphtalk.toml` that an owner can correct."""

import json
import re
from collections.abc import Iterator, Mapping

from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import KINDS, TableConfig
from graphtalk.kb.index import TableIndex
from graphtalk.kb.schema import DetailKind, Kind

_TOP = f"""\
# How graphtalk understands these tables. Change what is wrong. Whatever you delete is inferred again.
# `graphtalk kb check` shows the result. The kinds of column are
# {", ".join(name for name, kind in KINDS.items() if name == kind)}.
"""


def write_config(catalog: Catalog) -> str:
    """With all that the catalog's own configuration says. It loads back to the catalog's schemas."""
    config = catalog.config
    parts = [
        _TOP,
        _setting("confirm", config.confirm, True, "read a booking back, and wait for a yes"),
        _setting("day_first", config.day_first, True, "03/04 is the 3rd of April") + "\n",
    ]
    faqs = dict.fromkeys(entry.table for entry in catalog.faqs if entry.row is not None)
    parts += [f"# {_key(name)} is a FAQ, and needs no settings.\n" for name in faqs]
    for name, source in catalog.sources.items():
        parts += _table(source, catalog.tables[name], catalog.settings.get(source, TableConfig()))
    for source, given in catalog.settings.items():
        if source not in catalog.sources.values():
            section = f"tables.{_key(source)}"
            entries = {"ignored": given.ignored or None, "booking": given.booking}
            parts += _section(section, "", {key: value for key, value in entries.items() if value is not None})
            parts += [*_section(f"{section}.wording", "", given.wording), ""]
    parts.append("[aliases]  # a value in a table, and other ways to say it")
    parts += _entries(config.aliases) or ['# "New York" = ["NYC", "the Big Apple"]']
    parts.append("\n[wording]  # any template, by name")
    parts += _entries(config.wording) or ['# greeting = "Hello, how can I help?"']
    for entry in config.faq:
        parts += ["\n[[faq]]", *_entries({"question": entry.question, "answer": entry.answer})]
    if not config.faq:
        parts.append('\n# [[faq]]\n# question = "Do you deliver?"\n# answer = "Yes, within five miles."')
    return "\n".join([*parts, ""])


def _table(source: str, index: TableIndex, given: TableConfig) -> Iterator[str]:
    schema, section = index.schema, f"tables.{_key(source)}"
    yield f"[{section}]"
    yield f"key = {_value(schema.key)}  # the column that names a row"
    yield f"label = {_value(schema.label)}  # what one row is called"
    yield f'rank_by = {_value(schema.rank_by or "")}  # rows are offered from its highest value down; "" for as listed'
    yield f"ignored = {_value(list(dict.fromkeys(given.ignored)))}  # columns that are never searched or told"
    details = [detail.name for detail in schema.details] if schema.bookable else given.booking
    yield _setting("booking", details, ["date", "time", "name", "phone"], f"any of {', '.join(DetailKind)}")
    yield _setting("most_people", given.most_people, schema.most_people, "a larger party gets a question")
    lists = {"called": given.called or None, "needed": given.needed, "searched": given.searched}
    yield from _entries({key: value for key, value in lists.items() if value is not None})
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
    if flags := [column for column in columns if column.kind is Kind.FLAG or column.says]:
        yield f"\n[{section}.says]  # what a yes and a no say of a row"
        example = f"# {_key(flags[0].name)} = {_value([f'has {flags[0].label}', f'has no {flags[0].label}'])}"
        yield from _entries({column.name: column.says for column in flags if column.says}) or [example]
    yield from _section(f"{section}.wording", "templates for this table alone", given.wording)
    yield ""


def _setting(key: str, value: object, example: object, comment: str) -> str:
    """A setting that has no value is a comment."""
    return f"# {key} = {_value(example)}  # {comment}" if value is None else f"{key} = {_value(value)}  # {comment}"


def _entries(entries: Mapping[str, object]) -> list[str]:
    return [f"{_key(key)} = {_value(value)}" for key, value in entries.items()]


def _section(name: str, comment: str, entries: Mapping[str, object]) -> Iterator[str]:
    if entries:
        yield f"\n[{name}]{comment and f'  # {comment}'}"
        yield from _entries(entries)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: object) -> str:
    """JSON's strings and arrays are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
