"""Applies a configuration's `[tables.NAME]` sections where no `Catalog` does: to uploads, and for format 1."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.kb import town
from graphtalk.kb.config import Config, TableConfig
from graphtalk.kb.tables import KnowledgeBase, Table
from graphtalk.text.tokens import squash


def narrow_config(config: Config, kb: KnowledgeBase) -> tuple[Config, list[str]]:
    """As much of `config` as fits tables that it was not written for, and a note for each section that does not.

    Such a section still hides its ignored columns.
    """
    sections, notes = dict(config.tables), []
    for name, source, names in _pairs(config, kb):
        given, headers = sections[name], kb.tables[source].columns
        try:
            given.resolve(headers, names, config)
        except InputError as error:
            present = set(map(squash, [*headers, *names.values()]))
            sections[name] = TableConfig(name=name, ignored=tuple(c for c in given.ignored if squash(c) in present))
            notes.append(f"Of [tables.{name}], only `ignored` applies to {source}. {error}")
    # Whatever tables and values it names may be in other knowledge bases.
    elsewhere = frozenset(map(squash, [*config.tables, *config.aliases]))
    return replace(config, tables=sections, elsewhere=elsewhere), notes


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


def _pairs(config: Config, kb: KnowledgeBase) -> Iterator[tuple[str, str, Mapping[str, str]]]:
    """Each section that has a table: its name, the table's, and other names for the table's headers."""
    known = town.match_tables(kb.tables) if config.tables else {}
    sources = {match.schema.name: source for source, match in known.items()}
    sources |= {squash(source): source for source in kb.tables} | {source: source for source in kb.tables}
    for name in config.tables:
        if source := sources.get(name) or sources.get(squash(name)):
            yield name, source, known[source].names if source in known else {}
