"""Applies a configuration's `[tables.NAME]` sections where no `Catalog` does: to uploads, and for format 1."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.kb import town
from graphtalk.kb.config import COLUMN_KEYS, Config, KeyPath, TableConfig
from graphtalk.kb.tables import KnowledgeBase, Table
from graphtalk.text.tokens import squash


def narrow_config(config: Config, kb: KnowledgeBase) -> tuple[Config, dict[KeyPath, InputError]]:
    """As much of `config` as fits tables that it may not have been written for, and why each other part does not."""
    pairs = {name: (source, names) for name, source, names in _pairs(config, kb)}
    sections: dict[str, TableConfig] = {}
    firsts: dict[str, str] = {}
    misfits: dict[KeyPath, InputError] = {}
    for name, given in config.tables.items():
        path = ("tables", name)
        if name in pairs:
            source, names = pairs[name]
            fitting = _fitting(given, kb.tables[source].columns, names, config, misfits)
            if (first := firsts.setdefault(source, name)) != name:
                misfits[path] = config.error(path, f'the table "{source}" is set twice. Keep one section.')
                fitting = replace(sections[first], ignored=sections[first].ignored + fitting.ignored)
            sections[first] = _fitting(fitting, kb.tables[source].columns, names, config, misfits)
        elif name == town.TAXI.name and town.match_tables(kb.tables):
            sections[name] = given
        elif squash(name) not in config.elsewhere:
            misfits[path] = config.unknown(path, "there is no table", name, kb.tables)
    # Whatever values it names may be in other knowledge bases.
    return replace(config, tables=sections, elsewhere=frozenset(map(squash, config.aliases))), misfits


def ignored_columns(config: Config, kb: KnowledgeBase) -> dict[str, tuple[str, ...]]:
    """By a table's name in `kb`, the headers that a narrowed configuration ignores."""
    return {
        source: config.tables[name].resolve(kb.tables[source].columns, names, config).ignored
        for name, source, names in _pairs(config, kb)
    }


def also_ignoring(config: Config, kb: KnowledgeBase, headers: Mapping[str, Sequence[str]]) -> Config:
    """With more ignored columns, which are given by a table's name in `kb`. It is still to be narrowed."""
    sections, names = dict(config.tables), {source: name for name, source, _ in _pairs(config, kb)}
    for source, more in headers.items():
        if more:
            name = names.get(source, source)
            section = sections.get(name, TableConfig(name=name))
            sections[name] = replace(section, ignored=(*section.ignored, *more))
    return replace(config, tables=sections)


def without_ignored(kb: KnowledgeBase, config: Config) -> KnowledgeBase:
    """Raises InputError where the configuration names a table or a column that is not there."""
    pairs = list(_pairs(config, kb))
    for name in config.tables.keys() - {name for name, _, _ in pairs}:
        if squash(name) not in {*config.elsewhere, town.TAXI.name}:
            raise config.unknown(("tables", name), "there is no table", name, kb.tables)
    changed = {}
    for name, source, names in pairs:
        table = kb.tables[source]
        if ignored := config.tables[name].resolve(table.columns, names, config).ignored:
            rows = [{header: cell for header, cell in row.items() if header not in ignored} for row in table.rows]
            changed[source] = Table([header for header in table.columns if header not in ignored], rows)
    return KnowledgeBase({**kb.tables, **changed}, kb.notes) if changed else kb


def _fitting(
    given: TableConfig,
    headers: Sequence[str],
    names: Mapping[str, str],
    config: Config,
    misfits: dict[KeyPath, InputError],
) -> TableConfig:
    """The section without the entries that do not fit these columns, which are added to `misfits`."""
    with contextlib.suppress(InputError):
        given.resolve(headers, names, config)
        return given
    kept: dict[str, Any] = {}

    def fits(key: str, column: str, entry: object) -> bool:
        alone: dict[str, Any] = {"ignored": kept.get("ignored", ()), key: entry}
        try:
            TableConfig(name=given.name, **alone).resolve(headers, names, config)
        except InputError as error:
            misfits["tables", given.name, key, column] = error
            return False
        return True

    for key in COLUMN_KEYS:
        match getattr(given, key):
            case str(column):
                kept[key] = column if fits(key, column, column) else None
            case tuple(columns):
                kept[key] = tuple(column for column in columns if fits(key, column, (column,)))
            case dict(entries):
                kept[key] = {column: value for column, value in entries.items() if fits(key, column, {column: value})}
    return replace(given, **kept)


def _pairs(config: Config, kb: KnowledgeBase) -> Iterator[tuple[str, str, Mapping[str, str]]]:
    """Each section that has a table: its name, the table's, and other names for the table's headers."""
    known = town.match_tables(kb.tables) if config.tables else {}
    sources = {match.schema.name: source for source, match in known.items()}
    sources |= {squash(source): source for source in kb.tables} | {source: source for source in kb.tables}
    for name in config.tables:
        if source := sources.get(name) or sources.get(squash(name)):
            yield name, source, known[source].names if source in known else {}
