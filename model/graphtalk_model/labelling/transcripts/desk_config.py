"""Writes what the transcripts show as a `graphtalk.toml`, under whatever the owner's own file says."""

from collections.abc import MutableMapping
from typing import Any

import tomlkit

from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import Config
from graphtalk.text.tokens import squash
from graphtalk_model.labelling.transcripts import bookings, names
from graphtalk_model.labelling.transcripts.corrections import Sheet, cells_of, sheets_of
from graphtalk_model.labelling.transcripts.headers import columns_of
from graphtalk_model.labelling.transcripts.study import Study

_TOP = "# What `graphtalk train` learnt from the transcripts. Change what is wrong: it takes no new training.\n\n"


def own_config(study: Study, config: Config) -> str:
    """The owner's file, less what it says of tables that are in other files."""
    document = tomlkit.parse(config.text.removeprefix("\ufeff"))
    if config.elsewhere:
        cells = cells_of(study.kb)
        for name in (name for name in config.tables if squash(name) in config.elsewhere):
            del _section(document, "tables")[name]
        for value in (value for value in config.aliases if squash(value) not in cells):
            del _section(document, "aliases")[value]
    return tomlkit.dumps(document)


def learnt_config(study: Study, config: Config) -> str:
    document = tomlkit.parse(own_config(study, config))
    sheets = sheets_of(Catalog(study.kb, config), study.kb)
    for name, index in study.reader.catalog.tables.items():
        sheet = sheets[index.source]
        section = _section(_section(document, "tables"), sheet.given.name or index.source)
        for key, value in _settings(study, name, sheet).items():
            section.setdefault(key, value)
        for header, labels in _labels(study, name, sheet).items():
            _section(section, "labels")[header] = labels
        for column in index.schema.columns:
            header = index.headers[column.name]
            if column.says and column.says[0].startswith("is ") and header not in sheet.given.says:
                _section(section, "says")[header] = list(column.says)
    for value, found in study.schema.aliases.items():
        spelt = next((other for other in config.aliases if squash(other) == squash(value)), value)
        given = config.aliases.get(spelt, ())
        if new := [alias for alias in found if alias not in given]:
            _section(document, "aliases")[spelt] = [*given, *new]
    return _TOP + tomlkit.dumps(document).removeprefix(_TOP)


def _section(holder: MutableMapping[str, Any], name: str) -> MutableMapping[str, Any]:
    if name not in holder:
        holder[name] = {}
    section: MutableMapping[str, Any] = holder[name]
    return section


def _settings(study: Study, name: str, sheet: Sheet) -> dict[str, object]:
    """Only what the transcripts bear out. `desk` infers the rest from the table."""
    index = study.reader.catalog.tables[name]
    table = index.schema
    settings: dict[str, object] = {"key": index.headers[table.key or ""]}
    if not sheet.given.label and table.labels != names.table_labels(table, []):
        settings["called"] = list(table.labels)
    if needed := [index.headers[column.name] for column in table.columns if column.needed]:
        settings["needed"] = needed
    if table.details:
        details = [column.name.removeprefix("booking_") for column in table.details]
        settings["booking"] = details + bookings.contact_details(table, study.chats("train"))
    return settings


def _labels(study: Study, name: str, sheet: Sheet) -> dict[str, list[str]]:
    """By header, the label that `desk` says, and then what else customers call the column."""
    index = study.reader.catalog.tables[name]
    from_header = {column.name: column.labels for column in columns_of(study.kb.tables[index.source])}
    found = {}
    for column in index.schema.columns:
        header = index.headers[column.name]
        known = [sheet.columns[header].label, *sheet.columns[header].labels]
        learnt = [label for label in column.labels if label not in (*known, *from_header[column.name])]
        if learnt and header not in sheet.given.labels:
            found[header] = known + learnt
    return found
