"""`--map Contact=phone`: gives columns the names that a model knows."""

from collections.abc import Iterable, Mapping

from graphtalk.errors import InputError
from graphtalk.kb.tables import Table
from graphtalk.text.tokens import squash


def parse_renames(pairs: Iterable[str] | None) -> dict[str, str]:
    """["Contact=phone"] gives {"Contact": "phone"}."""
    renames: dict[str, str] = {}
    for pair in pairs or ():
        old, _, new = (part.strip() for part in pair.rpartition("="))
        if not old or not new:
            raise InputError(f'--map "{pair}" is not YOUR_COLUMN=NEW_NAME. Write it as in --map Contact=phone.')
        if renames.setdefault(old, new) != new:
            raise InputError(f'--map renames "{old}" to both "{renames[old]}" and "{new}". Keep one.')
    return renames


def rename_columns(tables: Mapping[str, Table], renames: Mapping[str, str], source: str) -> dict[str, Table]:
    """Rename in every table that has the column, whatever its case or spacing."""
    columns = list(dict.fromkeys(column for table in tables.values() for column in table.columns))
    keys = set(map(_key, columns))
    for old in renames:
        if _key(old) not in keys:
            raise InputError(f'{source} has no "{old}" column to rename (it has {", ".join(columns)}). Correct --map.')
    by_key = {_key(old): new for old, new in renames.items()}
    return {name: _rename(table, by_key, f'{source}, table "{name}"') for name, table in tables.items()}


def _rename(table: Table, by_key: Mapping[str, str], source: str) -> Table:
    changed = {column: by_key[_key(column)] for column in table.columns if _key(column) in by_key}
    if not changed:
        return table
    names = {column: changed.get(column, column) for column in table.columns}
    for old, new in changed.items():
        for other, name in names.items():
            if other != old and _key(name) == _key(new):
                raise InputError(f'{source}: "{old}" and "{other}" would both be "{new}". Give one another name.')
    return Table(list(names.values()), [{names[column]: cell for column, cell in row.items()} for row in table.rows])


def _key(column: str) -> str:
    return squash(column) or column
