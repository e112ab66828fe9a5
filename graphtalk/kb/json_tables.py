"""Tables from JSON: a list of objects, one object a line, or an object that holds such lists by name."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from graphtalk.errors import InputError
from graphtalk.kb.budget import LEAST_ROW, Budget
from graphtalk.kb.cells import build_table, tidy
from graphtalk.kb.json_text import json_values
from graphtalk.kb.tables import Table

_MAX_DEPTH = 20
_MAX_PREFIX = 300


def json_tables(text: str, source: str, budget: Budget) -> dict[str | None, Table]:
    """The tables by key, or under None where the file is one table. Empty if it is JSON of another shape."""
    # A document is parsed whole, so its values are counted first.
    budget.check(sum(map(text.count, "{[,")) * LEAST_ROW // 4)
    values = json_values(text, source)
    first = list(islice(values, 2))
    if len(first) != 1:
        return {None: _table(((f"line {line}", value) for line, value in chain(first, values)), source, budget)}
    document = first[0][1]
    if isinstance(document, list):
        return {None: _table(_numbered(document), source, budget)} if _holds_rows(document) else {}
    if not isinstance(document, dict):
        return {}
    if lists := {key: value for key, value in document.items() if isinstance(value, list) and _holds_rows(value)}:
        return {tidy(key): _table(_numbered(rows), f'{source}, key "{key}"', budget) for key, rows in lists.items()}
    return {None: _table([("line 1", document)], source, budget)} if _holds_rows([document]) else {}


def _holds_rows(items: list[Any]) -> bool:
    """A row has a plain cell of its own. MultiWOZ's taxi file, which only lists colours and makes, has none."""
    objects = (item for item in items if isinstance(item, dict))
    return any(not isinstance(value, list | dict) for item in objects for value in item.values())


def _numbered(items: list[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"item {number}", item) for number, item in enumerate(items, 1))


def _table(items: Iterable[tuple[str, Any]], source: str, budget: Budget) -> Table:
    columns: dict[str, str] = {}  # by folded name, since objects do not always agree on a key's case
    by_key: dict[str, str] = {}
    records = []
    for place, item in items:
        if item is None:
            continue
        if not isinstance(item, dict):
            raise InputError(f'{source}, {place}: a row must be an object, as in {{"name": "Lantern House"}}.')
        record: dict[str, str] = {}
        for key, text in _cells(item, "", 0, f"{source}, {place}"):
            if key not in by_key:
                budget.spend_on_row(len(key))
                name = tidy(key) or "column"
                by_key[key] = columns.setdefault(name.casefold(), name)
            if text and record.setdefault(by_key[key], text) != text:
                raise InputError(f'{source}, {place}: "{by_key[key]}" has two values. Keep one.')
        budget.spend_on_row(sum(map(len, chain(record, record.values()))))
        records.append(record.items())
    return build_table(list(columns.values()), records, source)


def _cells(item: dict[str, Any], prefix: str, depth: int, place: str) -> Iterator[tuple[str, str]]:
    """{"price": {"single": 50}} gives the column "price single"."""
    if depth > _MAX_DEPTH or len(prefix) > _MAX_PREFIX:
        raise InputError(f"{place}: the row is nested too deeply. Flatten it.")
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key} ", depth + 1, place)
        else:
            yield prefix + key, _text(value, depth, place)


def _text(value: Any, depth: int, place: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return ""
    if depth > _MAX_DEPTH:
        raise InputError(f"{place}: the row is nested too deeply. Flatten it.")
    separator, parts = (" ", value.values()) if isinstance(value, dict) else (", ", value)
    return separator.join(filter(None, (_text(part, depth + 1, place) for part in parts)))
