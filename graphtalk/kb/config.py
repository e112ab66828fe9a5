"""`graphtalk.toml`: what an owner says about their tables. Whatever it leaves out is inferred."""

import hashlib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.kb.decoding import decode, read_file
from graphtalk.kb.schema import Kind
from graphtalk.text.tokens import squash

FILE_NAME = "graphtalk.toml"
KINDS = {kind.value: kind for kind in Kind if kind is not Kind.PLACE} | {"number": Kind.QUANTITY}

KeyPath = tuple[str, ...]
Words = Annotated[str, Meta(pattern=r"\S", max_length=1000)]
COLUMN_KEYS = ("ignored", "key", "rank_by", "needed", "searched", "kinds", "labels", "levels", "units", "says")
"""The keys of a section that name columns."""

_EXAMPLES = {
    "format": "1",
    "confirm": "true",
    "day_first": "true",
    "tables": '{ doctors = { key = "Name" } }',
    "aliases": '{ "New York" = ["NYC"] }',
    "wording": '{ greeting = "Hello!" }',
    "faq": '[{ question = "Do you deliver?", answer = "Yes." }], with at most 1,000 and 5,000 characters',
    "key": '"Name"',
    "label": '"doctor"',
    "called": '["doctor", "physician"]',
    "ignored": '["Salary"]',
    "needed": '["Area"]',
    "searched": '["Area"]',
    "rank_by": '"Rating"',
    "booking": '["date", "time", "name", "phone"]',
    "most_people": "12",
    "kinds": '{ Size = "quantity" }',
    "labels": '{ Ext = ["extension", "desk phone"] }',
    "levels": '{ Tier = ["basic", "plus", "pro"] }',
    "units": '{ Price = "£" }',
    "says": '{ Furnished = ["is furnished", "is not furnished"] }',
}
_KEY = r"""(?:"[^"]*"|'[^']*'|[\w-]+)"""
_LINE = re.compile(rf"\s*(\[?)\s*({_KEY}(?:\s*\.\s*{_KEY})*)\s*[\]=]")


class FaqConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[[faq]]` entry."""

    question: Words
    answer: Annotated[str, Meta(pattern=r"\S", max_length=5000)]


class TableConfig(Struct, frozen=True, kw_only=True):
    """A `[tables.NAME]` section. docs/tables.md describes the keys."""

    name: str = ""
    """As the section has it. It is not a key."""
    key: str | None = None
    label: Words | None = None
    called: tuple[Words, ...] = ()
    ignored: tuple[str, ...] = ()
    needed: tuple[str, ...] | None = None
    searched: tuple[str, ...] | None = None
    """For `train --schema`. `desk` searches every column."""
    rank_by: str | None = None
    booking: tuple[Annotated[str, Meta(pattern=r"^[a-z_]+$")], ...] | None = None
    most_people: Annotated[int, Meta(ge=1)] | None = None
    kinds: dict[str, str] = {}
    labels: dict[str, tuple[Words, ...]] = {}
    levels: dict[str, Annotated[tuple[Words, ...], Meta(min_length=1)]] = {}
    units: dict[str, str] = {}
    says: dict[str, tuple[Words, Words]] = {}
    wording: dict[str, str] = {}

    def resolve(self, headers: Sequence[str], names: Mapping[str, str], config: "Config") -> "TableConfig":
        """The same, with each column spelt as its header. `names` are other names for headers."""
        if not self.name:
            return self
        spellings = {squash(name): header for header, name in names.items()}
        spellings |= {squash(header): header for header in headers} | {header: header for header in headers}

        def header(field: str, name: str) -> str:
            found = spellings.get(name) or (squash(name) and spellings.get(squash(name)))
            if not found:
                raise config.unknown(("tables", self.name, field, name), f"{self.name} has no column", name, headers)
            return found

        changes: dict[str, Any] = {}
        for field in COLUMN_KEYS:
            match getattr(self, field):
                case str(name) if name or field == "key":
                    changes[field] = header(field, name)
                case tuple(listed):
                    changes[field] = tuple(header(field, name) for name in listed)
                case dict(by_column):
                    changes[field] = {header(field, name): value for name, value in by_column.items()}
        for field, used in (
            ("key", [changes.get("key")]),
            ("rank_by", [changes.get("rank_by")]),
            ("needed", changes.get("needed", ())),
        ):
            if both := set(changes["ignored"]).intersection(used):
                raise config.error(
                    ("tables", self.name, field),
                    f'"{min(both)}" is ignored, so it cannot be under {field}. Keep one of the two.',
                )
        return replace(self, **changes)


class Config(Struct, frozen=True, kw_only=True):
    confirm: bool | None = None
    day_first: bool | None = None
    tables: dict[str, TableConfig] = {}
    aliases: dict[str, tuple[Words, ...]] = {}
    """By a value in a table, other ways to say it."""
    wording: dict[str, str] = {}
    faq: tuple[FaqConfig, ...] = ()
    digest: str = ""
    """Of what the file says, whatever its comments and layout. Empty where it says nothing."""
    source: str = FILE_NAME
    text: str = ""
    elsewhere: frozenset[str] = frozenset()
    """The squashed names of tables that it sets, and that are in other files of a folder from which one was loaded."""

    def error(self, path: KeyPath, message: str) -> InputError:
        """An error that names the file, and the line on which the key at `path` is set."""
        line = _find_line(self.text, path)
        return InputError(f"{self.source}{f', line {line}' if line else ''}: {message}")

    def templates(self) -> Iterator[tuple[KeyPath, str, str]]:
        """Each template that is replaced, for all tables or for one: its key, its name and its text."""
        yield from ((("wording", name), name, text) for name, text in self.wording.items())
        for table, section in self.tables.items():
            yield from ((("tables", table, "wording", name), name, text) for name, text in section.wording.items())

    def unknown(self, path: KeyPath, complaint: str, name: str, choices: Iterable[str]) -> InputError:
        listed = list(choices)
        near = get_close_matches(name, listed, 1)
        guess = f'Did you mean "{near[0]}"? ' if near else ""
        return self.error(path, f'{complaint} "{name}". {guess}Use one of: {", ".join(listed)}.')


_TOP_TYPES = {"format": Literal[1], "tables": dict[str, dict[str, Any]]} | {
    field: hint
    for field, hint in get_type_hints(Config, include_extras=True).items()
    if field in ("confirm", "day_first", "aliases", "wording", "faq")
}
_TABLE_TYPES = {
    field: hint for field, hint in get_type_hints(TableConfig, include_extras=True).items() if field != "name"
}


def parse_config(text: str, source: str = FILE_NAME) -> Config:
    """Checks the keys and their types. `Catalog` checks the names of tables and columns."""
    try:
        given = tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(
            f"{source}, line {line[1] if line else len(text.splitlines())}: {str(error).partition(' (at ')[0]}. "
            'Write each setting once, as key = "text", key = true or key = ["a", "list"], and quote a key with spaces.'
        ) from error
    except RecursionError as error:
        raise InputError(f"{source} nests its brackets too deeply. No setting needs more than two.") from error
    config = Config(source=source, text=text)
    fields = _checked(given, _TOP_TYPES, (), config)
    fields.pop("format", None)
    tables = {}
    for name, section in fields.pop("tables", {}).items():
        table = tables[name] = TableConfig(
            name=name or '""', **_checked(section, _TABLE_TYPES, ("tables", name), config)
        )
        for column, kind in table.kinds.items():
            if kind not in KINDS:
                raise config.unknown(("tables", name, "kinds", column), "there is no kind", kind, KINDS)
    digest = hashlib.sha256(msgspec.json.encode(given, order="sorted")).hexdigest()[:12] if given else ""
    return replace(config, tables=tables, digest=digest, **fields)


def load_config(path: str | Path) -> Config:
    return parse_config(decode(read_file(Path(path)), str(path)), str(path))


def config_path(kb_path: str | Path) -> Path:
    """Where a knowledge base's configuration is kept: in its folder, or beside its one file."""
    path = Path(kb_path)
    return (path if path.is_dir() else path.parent) / FILE_NAME


def find_config(kb_path: str | Path) -> Config:
    """The configuration in the knowledge base's folder, or an empty one."""
    path = config_path(kb_path)
    if not path.is_file():
        return Config()
    config = load_config(path)
    if Path(kb_path).is_dir():
        return config
    others = {squash(file.name.partition(".")[0].removesuffix("_db")) for file in path.parent.iterdir()}
    return replace(
        config, elsewhere=frozenset(others.intersection(map(squash, config.tables))) - {squash(Path(kb_path).stem)}
    )


def _checked(given: Mapping[str, Any], types: Mapping[str, Any], path: KeyPath, config: Config) -> dict[str, Any]:
    fields = {}
    for key, value in given.items():
        if key not in types:
            if path and key in _TOP_TYPES:
                raise config.error(
                    (*path, key), f'"{key}" is not set for one table. Move it above the first [section].'
                )
            if not path and key in _TABLE_TYPES:
                raise config.error((key,), f'"{key}" is set for one table. Move it under that table\'s [tables.NAME].')
            raise config.unknown((*path, key), "there is no setting", key, types)
        # An entry is checked alone, so that the error has its line.
        for inner, part in (((name,), {name: v}) for name, v in value.items()) if isinstance(value, dict) else ():
            _convert(part, types[key], (*path, key), inner, config)
        if key == "faq" and isinstance(value, list):
            _check_faq(value, config)
        fields[key] = _convert(value, types[key], (*path, key), (), config)
    return fields


def _check_faq(entries: Sequence[object], config: Config) -> None:
    """An error has the line of its entry's `[[faq]]`."""
    lines = [n for n, line in enumerate(config.text.split("\n"), 1) if re.match(r"\s*\[\[\s*faq\s*]]", line)]
    for line, entry in zip(lines, entries, strict=False):
        try:
            msgspec.convert(entry, FaqConfig)
        except msgspec.ValidationError:
            raise InputError(
                f'{config.source}, line {line}: this [[faq]] has the wrong form. Give it question = "text" and '
                'answer = "text", of at most 1,000 and 5,000 characters, and nothing else.'
            ) from None


def _convert(value: object, hint: Any, path: KeyPath, inner: KeyPath, config: Config) -> Any:
    try:
        return msgspec.convert(value, hint)
    except msgspec.ValidationError as error:
        key = path[-1]
        raise config.error(
            path + inner, f"{'.'.join((key, *inner))} has the wrong form. Write it as in {key} = {_EXAMPLES[key]}."
        ) from error


def _find_line(text: str, path: KeyPath) -> int | None:
    """The first line that sets the longest beginning of `path`, or the line of that value which has the next part."""
    section: KeyPath = ()
    best, depth, inside = None, 0, False
    for number, line in enumerate(text.splitlines(), 1):
        if found := _LINE.match(line):
            keys = tuple(key.strip("\"'") for key in re.findall(_KEY, found[2]))
            if found[1]:
                section, keys = keys, ()
            full = section + keys
            shared = next(
                (at for at, (a, b) in enumerate(zip(full, path, strict=False)) if a != b), min(len(full), len(path))
            )
            if inside := shared > depth:
                best, depth = number, shared
        if inside and depth < len(path) and not line.lstrip().startswith("#") and f'"{path[-1]}"' in line:
            best, inside = number, False
    return best
