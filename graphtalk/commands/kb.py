"""`graphtalk kb check`: what was read from a knowledge base, and how it fits a model."""

import argparse
import json
import sys
from collections.abc import Iterator

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table, load_kb, parse_renames
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.index import TableIndex
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.values import canonical

_KINDS = {"number": "a number", "flag": "yes or no", "time": "a time", "weekday": "a weekday"}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="check")
    check = actions.add_parser("check", help="show what was read, and how it fits a model")
    check.add_argument("path", metavar="PATH", help="a file, or a folder of files")
    check.add_argument("--model", metavar="M", help="a shipped assistant or a model's folder, to fit the tables to")
    check.add_argument("--map", action="append", metavar="COLUMN=NAME", help="rename a column; may be repeated")
    check.add_argument("--json", action="store_true", help="print every table as it was read, and no report")


def run(args: argparse.Namespace) -> None:
    kb = load_kb(args.path, parse_renames(args.map))
    if not args.json:
        _show(_reading(kb))
    catalog = Catalog(_schema(args.model), kb) if args.model else None
    if args.json:
        print(json.dumps({name: table.rows for name, table in kb.tables.items()}))
    elif catalog:
        _show(_fit(catalog, kb, args.model))


def _schema(model: str) -> Schema:
    bundle = Bundle.open(model)
    if bundle.manifest.kind != "assistant":
        raise InputError(f'"{model}" is a {bundle.manifest.kind}. Give --model an assistant.')
    return bundle.read_json("schema.json", Schema)


def _show(lines: Iterator[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a terminal may lack a table's letters
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _reading(kb: KnowledgeBase) -> Iterator[str]:
    for name, table in kb.tables.items():
        yield f"{name}: {_count(len(table.rows), 'row')}"
        yield from _columns(table)
        yield ""
    yield from kb.notes
    yield f"Version {kb.version}"


def _columns(table: Table) -> Iterator[str]:
    width = max(map(len, table.columns), default=0)
    for column in table.columns:
        cells = [row[column] for row in table.rows if column in row]
        values = list(dict.fromkeys(cells))
        empty = f", {len(table.rows) - len(cells):,} empty" if len(cells) < len(table.rows) else ""
        examples = " | ".join(value if len(value) <= 30 else f"{value[:27]}..." for value in values[:3])
        yield f"  {column:{width}}  {_count(len(values), 'value') + empty:22}  {examples}".rstrip()


def _fit(catalog: Catalog, kb: KnowledgeBase, model: str) -> Iterator[str]:
    yield f"\nIt fits {model}."
    for name, index in catalog.tables.items():
        used = (header if header == column else f"{header} as {column}" for column, header in index.headers.items())
        yield f"{index.source}{'' if index.source == name else f' as {name}'}: {', '.join(used)}"
        yield from (f"  {gap}" for gap in _gaps(index, kb.tables[index.source]))
    sources = {index.source for index in catalog.tables.values()}
    if unused := [name for name in kb.tables if name not in sources]:
        yield f"Tables that the model does not know: {', '.join(unused)}"
    if absent := [table.name for table in catalog.schema.tables if table.key and table.name not in catalog.tables]:
        yield f"Tables that it knows, and that are not here: {', '.join(absent)}"


def _gaps(index: TableIndex, table: Table) -> Iterator[str]:
    """What the assistant will not be able to find or say."""
    missing = [column.name for column in index.schema.columns if column.name not in index.headers]
    unused = [header for header in table.columns if header not in index.headers.values()]
    if missing:
        yield f"Missing: {', '.join(missing)}"
    if unused:
        yield f"Not used: {', '.join(unused)}" + (
            ". If one is a missing column, name it with --map." if missing else ""
        )
    for column in index.schema.columns:
        if column.name == index.schema.key and (nameless := sum(column.name not in row for row in index.rows)):
            yield f"{_count(nameless, 'row')} with no {column.name} will never be offered."
        if column.kind in _KINDS and (column.searched or column.name == index.schema.rank_by):
            values = dict.fromkeys(row[column.name] for row in index.rows if column.name in row)
            if odd := [value for value in values if canonical(column, value) is None]:
                yield (
                    f"{index.headers[column.name]} has {_count(len(odd), 'value')} that cannot be read as "
                    f'{_KINDS[column.kind]}, such as "{odd[0][:40]}".'
                )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
