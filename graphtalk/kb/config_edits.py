"""Changes the text of a `graphtalk.toml`, and keeps its comments and layout. The result is still to be checked."""

import contextlib
import re
import tomllib
from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.exceptions import ConvertError, TOMLKitError

from graphtalk.errors import InputError
from graphtalk.kb.catalog import Catalog
from graphtalk.text.tokens import squash


def patch_config(text: str, patch: Mapping[str, Any]) -> str:
    """Applies a JSON merge patch (RFC 7396). A table's name may be in any case and spacing."""
    old = tomllib.loads(text)
    if isinstance(tables := patch.get("tables"), dict):
        patch = {**patch, "tables": {_spelt(name, old.get("tables", {})): part for name, part in tables.items()}}
    try:
        return _rewrite(text, _patched(old, patch))
    except (ConvertError, RecursionError):
        raise InputError("The patch has null in a list, or is nested too deeply. TOML can hold neither.") from None


def add_alias(text: str, value: str, alias: str) -> str:
    aliases = tomllib.loads(text).get("aliases", {})
    value = next((known for known in aliases if known.casefold() == value.casefold()), value)
    return patch_config(text, {"aliases": {value: _distinct([*aliases.get(value, ()), alias])}})


def add_label(text: str, catalog: Catalog, table: str, column: str, label: str) -> str:
    """The assistant goes on calling the column what it did."""
    sections = {catalog.section(name): name for name in catalog.sources}
    table = _spelt(table, [*sections, *catalog.sources])
    if (name := sections.get(table, table)) not in catalog.sources:
        raise InputError(f'There is no table "{table}". Use one of: {", ".join(sections)}.')
    columns = catalog.columns(name)
    headers = {each.name: header for header, each in columns.items()} | {header: header for header in columns}
    if (header := headers.get(_spelt(column, headers))) is None:
        raise InputError(f'{table} has no column "{column}", or ignores it. Use one of: {", ".join(columns)}.')
    known = columns[header]
    given = tomllib.loads(text).get("tables", {}).get(catalog.section(name), {}).get("labels", {})
    key = known.name if known.name in given and header not in given else header
    labels = _distinct([known.label, *known.labels, label])
    return patch_config(text, {"tables": {catalog.section(name): {"labels": {key: labels}}}})


def add_faq(text: str, question: str, answer: str) -> str:
    """A question that is already there gets the new answer."""
    entries = tomllib.loads(text).get("faq", [])
    others = [entry for entry in entries if entry["question"].casefold() != question.casefold()]
    return patch_config(text, {"faq": [*others, {"question": question, "answer": answer}]})


def rebase_config(text: str, old_base: str, new_base: str) -> str:
    """A three-way merge: `text`, with whatever has changed between the two bases."""
    if old_base == new_base:
        return text
    return _rewrite(text, _merged(tomllib.loads(text), tomllib.loads(old_base), tomllib.loads(new_base)))


def _patched(target: Any, patch: Any) -> Any:
    if not isinstance(patch, Mapping):
        return patch
    target = target if isinstance(target, dict) else {}
    changed = {key: _patched(target.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in (target | changed).items() if value is not None}


def _merged(ours: Any, old: Any, new: Any, path: tuple[str, ...] = ()) -> Any:
    """None stands for a key that is absent."""
    if old == new:
        return ours
    if ours == old:
        return new
    if isinstance(ours, dict):
        old, new = old or {}, new or {}
        parts = {key: _merged(ours.get(key), old.get(key), new.get(key), (*path, key)) for key in ours | new}
        return {key: part for key, part in parts.items() if part is not None}
    if isinstance(ours, list) and (path[0] in ("faq", "aliases") or path[2:3] in (("ignored",), ("labels",))):
        old, new = old or [], new or []
        kept = [item for item in ours if item in new or item not in old]
        return kept + [item for item in new if item not in old and item not in kept]
    return new


def _rewrite(text: str, wanted: Mapping[str, Any]) -> str:
    """tomlkit can misplace a table that is added among dotted keys. The file is then laid out anew."""
    with contextlib.suppress(TOMLKitError, tomllib.TOMLDecodeError):
        document = tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n")
        _update(document, tomllib.loads(text), wanted)
        if tomllib.loads(edited := tomlkit.dumps(document)) == wanted:
            return edited
    comments = re.findall(r"(?m)^[ \t]*(#.*\n?)", f"{text}\n")
    return "".join(comments) + tomlkit.dumps(wanted)


def _update(table: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    for key, value in new.items():
        before = old.get(key)
        if isinstance(before, dict) and isinstance(value, dict):
            _update(table[key], before, value)
        elif isinstance(before, list) and isinstance(value, list) and before and value[: len(before)] == before:
            table[key].extend(value[len(before) :])
        elif before != value or type(before) is not type(value):
            table[key] = value
    for key in old.keys() - new.keys():
        del table[key]


def _spelt(name: str, known: Iterable[str]) -> str:
    names = list(known)
    return name if name in names else next((each for each in names if squash(each) == squash(name) != ""), name)


def _distinct(phrases: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for phrase in phrases:
        first.setdefault(phrase.casefold(), phrase)
    return list(first.values())
