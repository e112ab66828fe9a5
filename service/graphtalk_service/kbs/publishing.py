"""A configuration for use away from where it is stored: as a file, or under a shared KB's name."""

import tomllib
from typing import Any

import tomlkit

from graphtalk.errors import InputError
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import parse_config
from graphtalk.kb.config_edits import patch_config, rebase_config
from graphtalk.kb.sections import ignored_columns, narrow_config, without_ignored
from graphtalk.text.tokens import squash
from graphtalk_service.kbs.configs import config_in_force
from graphtalk_service.kbs.indexed import IndexedKb


def without_misfits(text: str, found: IndexedKb, catalog: Catalog) -> str:
    """Less the tables, columns and values that these tables lack. Only a stored configuration may name them."""
    config, misfits = narrow_config(parse_config(text), found.kb)
    tables: dict[str, Any] = {}
    for _, name, *entry in misfits:
        if not entry:
            tables[name] = None
        elif name in config.tables:
            key, column = entry
            section, fitting = tables.setdefault(name, {}), getattr(config.tables[name], key)
            if isinstance(fitting, dict):
                section.setdefault(key, {})[column] = None
            else:
                section[key] = list(fitting) if isinstance(fitting, tuple) else None
    shown = without_ignored(found.kb, found.config)
    aliases: dict[str, None] = {}
    for value in config.aliases:
        try:
            catalog.check_aliases(shown, [value])
        except InputError:
            aliases[value] = None
    return patch_config(text, {key: part for key, part in (("tables", tables), ("aliases", aliases)) if part})


def laid_over(text: str, own: IndexedKb, catalog: Catalog, shared: IndexedKb) -> str:
    """The configuration of `own`, over that of the shared KB which its tables are about to replace."""
    ours, theirs = tomllib.loads(text), tomllib.loads(shared.config.text)
    spellings = {squash(name): name for name in theirs.get("tables", {})}
    sections = {spellings.get(squash(name), name): section for name, section in ours.get("tables", {}).items()}
    # What the shared KB would hide of these tables stays hidden, even where a sheet has been renamed.
    hidden = ignored_columns(config_in_force(own.kb, shared.server_config, shared.own).config, own.kb)
    dropped: dict[str, Any] = dict.fromkeys(spellings.values())
    for source in own.kb.tables:
        name = spellings.get(squash(catalog.section(source)), catalog.section(source))
        dropped.pop(name, None)
        if headers := hidden.get(source):
            section = sections.setdefault(name, {})
            section["ignored"] = list(dict.fromkeys([*section.get("ignored", ()), *headers]))
        # The merge would join two lists of labels, and the assistant says the first.
        if labels := sections.get(name, {}).get("labels"):
            dropped[name] = {"labels": dict.fromkeys(labels)}
    base = patch_config(shared.config.text, {"tables": dropped} if dropped else {})
    merged = rebase_config(base, "", tomlkit.dumps(ours | {"tables": sections}))
    # The console cannot set these, so a session has them only from `default`.
    return patch_config(merged, {key: theirs[key] for key in ("confirm", "day_first", "wording") if key in theirs})
