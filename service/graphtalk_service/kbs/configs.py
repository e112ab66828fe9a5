"""How a KB's own configuration, the server's and the tables of the day come together."""

from typing import NamedTuple

from msgspec.structs import replace

from graphtalk.engine import read_config
from graphtalk.errors import InputError, TooLargeError
from graphtalk.kb import KnowledgeBase
from graphtalk.kb.config import Config, KeyPath, parse_config
from graphtalk.kb.config_edits import patch_config, rebase_config
from graphtalk.kb.sections import also_ignoring, ignored_columns, narrow_config
from graphtalk.text.tokens import squash
from graphtalk_service.stores.records import KbHeader, StoredConfig

CONFIG_BYTES = 256 * 2**10


class InForce(NamedTuple):
    config: Config
    """As much as fits the tables. Its `text` is whole."""
    misfits: dict[KeyPath, InputError]
    notes: list[str]


def config_in_force(kb: KnowledgeBase, server: Config, own: StoredConfig | None) -> InForce:
    servers, misfits = narrow_config(server, kb)
    if own is None or own.text is None:
        # The server's sections for other tables are meant for other KBs.
        return InForce(servers, misfits, [f"Left out: {error}" for path, error in misfits.items() if len(path) > 2])
    whole = replace(parse_config(rebase_config(own.text, own.base, server.text)), elsewhere=server.elsewhere)
    config, misfits = narrow_config(whole, kb)
    notes = [f"Left out: {error}" for path, error in misfits.items() if len(path) > 2 or path[1] not in server.tables]
    # A table that has been renamed must not show what it hid.
    strays = [given for name, given in whole.tables.items() if name not in config.tables and name not in server.tables]
    stray_columns = {squash(column) or column for given in strays for column in given.ignored}
    hidden, by_server, more = ignored_columns(config, kb), ignored_columns(servers, kb), {}
    for source, table in kb.tables.items():
        shown = [header for header in table.columns if header not in hidden.get(source, ())]
        more[source] = [h for h in shown if h in by_server.get(source, ()) or (squash(h) or h) in stray_columns]
        for header in more[source]:
            who = "the server's configuration" if header in by_server.get(source, ()) else "another table's section"
            notes.append(f"{source}: {header} stays ignored, since {who} ignores it.")
    return InForce(narrow_config(also_ignoring(config, kb, more), kb)[0], misfits, notes)


def checked(text: str, server: Config) -> StoredConfig:
    """Raises for whatever is wrong with it under any tables."""
    try:
        check_size(text.encode())
    except UnicodeEncodeError:
        raise InputError("The body holds half of a surrogate pair. Send plain text.") from None
    read_config(parse_config(text), None)
    return StoredConfig(text, server.text)


def check_size(data: bytes) -> None:
    if len(data) > CONFIG_BYTES:
        raise TooLargeError(
            f"The configuration would be over its limit of {CONFIG_BYTES >> 10} KiB. Move its FAQ entries to a sheet."
        )


def inherited(shared: StoredConfig, kb: KnowledgeBase) -> StoredConfig:
    """A shared KB's configuration, for a session's tables: without its FAQ and its other tables."""
    assert shared.text is not None
    absent = [path[1] for path in narrow_config(parse_config(shared.text), kb)[1] if len(path) == 2]
    return StoredConfig(patch_config(shared.text, {"faq": None, "tables": dict.fromkeys(absent)}), shared.base)


def check_not_renamed(config: Config, before: KbHeader, kb: KnowledgeBase) -> None:
    """Refuses tables that have lost an ignored column and gained another, which may be the same one."""
    old = {squash(header) for table in before.tables.values() for header in table.columns}
    new = {squash(header): header for table in kb.tables.values() for header in table.columns}
    ignored = [column for given in parse_config(config.text).tables.values() for column in given.ignored]
    gone = [column for column in ignored if squash(column) in old.difference(new)]
    if gone and (added := [header for key, header in new.items() if key not in old]):
        raise InputError(
            f'The ignored column "{gone[0]}" has gone, and "{added[0]}" is new. If it was renamed, rename it back. '
            f'If not, upload the tables once without "{added[0]}", and then with it.'
        )
