"""`graphtalk kb check` shows how a knowledge base is understood, and `kb init` writes that as a configuration."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table, load_kb, parse_renames
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import FILE_NAME, config_path, find_config, load_config
from graphtalk.kb.config_writer import write_config
from graphtalk.kb.schema import Column, Kind, TableSchema
from graphtalk.nlg.wording import check_wording
from graphtalk.runtime.bundle import Bundle
from graphtalk.seq2seq.catalog import Catalog as FittedCatalog
from graphtalk.seq2seq.index import TableIndex
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.values import canonical
from graphtalk.text.english import counted

_KINDS = {"number": "a number", "flag": "yes or no", "time": "a time", "weekday": "a weekday"}
_MEANINGS = {
    Kind.TEXT: "text",
    Kind.LIST: "a list of values",
    Kind.FLAG: "yes or no",
    Kind.QUANTITY: "a quantity",
    Kind.SCALE: "a scale",
    Kind.TIME: "a time",
    Kind.DATE: "a date",
    Kind.HOURS: "days or opening hours",
    Kind.CONTACT: "a contact",
    Kind.PLACE: "a place",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="check | init")
    check = actions.add_parser("check", help="show what was read, and how each column was understood")
    init = actions.add_parser("init", help=f"write what was understood as {FILE_NAME}, to be corrected")
    for action in (check, init):
        action.add_argument("path", metavar="PATH", help="a file, or a folder of files")
        action.add_argument("--map", action="append", metavar="COLUMN=NAME", help="rename a column; may be repeated")
    check.add_argument("--model", metavar="M", default="desk", help="a shipped assistant or a model's folder (desk)")
    check.add_argument("--config", metavar="FILE", help=f"the configuration, in place of the folder's {FILE_NAME}")
    check.add_argument("--json", action="store_true", help="print every table as it was read, and no report")


def run(args: argparse.Namespace) -> None:
    kb = load_kb(args.path, parse_renames(args.map))
    if args.action == "init":
        _init(kb, args.path)
        return
    if not args.json:
        _show(_reading(kb))
    schema = _format_1_schema(args.model)
    fitted = FittedCatalog(schema, kb) if schema else None
    if args.json:
        print(json.dumps({name: table.rows for name, table in kb.tables.items()}))
    elif fitted:
        _show(_fit(fitted, kb, args.model))
    else:
        config = load_config(args.config) if args.config else find_config(args.path)
        check_wording(config)
        _show(_understanding(Catalog(kb, config)))


def _init(kb: KnowledgeBase, kb_path: str) -> None:
    path, text = config_path(kb_path), write_config(Catalog(kb))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(
            f"{path} already exists, and was left as it is. Move it away to have a new one written."
        ) from None
    _show(iter([f"Wrote {path}. Correct what is wrong in it, and see the result with `graphtalk kb check`."]))


def _format_1_schema(model: str) -> Schema | None:
    """None for a model that takes any table."""
    if model == "desk":
        return None
    bundle = Bundle.open(model)
    if bundle.manifest.kind != "assistant":
        raise InputError(f'"{model}" is a {bundle.manifest.kind}. Give --model an assistant.')
    return bundle.read_json("schema.json", Schema) if bundle.manifest.format == 1 else None


def _show(lines: Iterator[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a terminal may lack a table's letters
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _reading(kb: KnowledgeBase) -> Iterator[str]:
    for name, table in kb.tables.items():
        yield f"{name}: {counted(len(table.rows), 'row')}"
        yield from _columns(table)
        yield ""
    yield from (note for note in kb.notes if f"{FILE_NAME} holds no table" not in note)
    yield f"Version {kb.version}"


def _columns(table: Table) -> Iterator[str]:
    width = max(map(len, table.columns), default=0)
    for column in table.columns:
        cells = [row[column] for row in table.rows if column in row]
        values = list(dict.fromkeys(cells))
        empty = f", {len(table.rows) - len(cells):,} empty" if len(cells) < len(table.rows) else ""
        examples = " | ".join(value if len(value) <= 30 else f"{value[:27]}..." for value in values[:3])
        yield f"  {column:{width}}  {counted(len(values), 'value') + empty:22}  {examples}".rstrip()


def _understanding(catalog: Catalog) -> Iterator[str]:
    for name, index in catalog.tables.items():
        schema, source = index.schema, catalog.sources.get(name, name)
        yield f"\n{source}{'' if source == name else f' as {name}'}: {_purpose(schema)}"
        width = max(len(column.name) for column in schema.columns)
        yield from (f"  {column.name:{width}}  {_meaning(column)}" for column in schema.columns)
        if ignored := catalog.ignored.get(name):
            yield f"  Ignored: {', '.join(ignored)}"
    for table, count in Counter(entry.table for entry in catalog.faqs).items():
        yield f"\n{table}: a FAQ, with {counted(count, 'answer')}"
    yield ""
    yield from catalog.notes
    if catalog.config.text:
        yield f"Configured by {catalog.config.source}."
    else:
        yield f"To correct any of this, run `graphtalk kb init`, and edit the {FILE_NAME} that it writes."


def _purpose(schema: TableSchema) -> str:
    parts = [f"{schema.plural}, named by {schema.key}" if schema.key else "a service with no rows"]
    if schema.rank_by:
        parts.append(f"offered from the highest {schema.rank_by} down")
    details = ", ".join(detail.name for detail in schema.details)
    return "; ".join([*parts, f"booked with {details}" if schema.bookable else "not booked"])


def _meaning(column: Column) -> str:
    meaning = _MEANINGS[column.kind]
    if column.unit:
        meaning += f" in {column.unit}"
    if column.levels:
        meaning += f" ({' < '.join(column.levels)})"
    if column.label.lower() != column.name.lower():
        meaning += f', called "{column.label}"'
    return meaning + (", asked for first" if column.needed else "")


def _fit(catalog: FittedCatalog, kb: KnowledgeBase, model: str) -> Iterator[str]:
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
            yield f"{counted(nameless, 'row')} with no {column.name} will never be offered."
        if column.kind in _KINDS and (column.searched or column.name == index.schema.rank_by):
            values = dict.fromkeys(row[column.name] for row in index.rows if column.name in row)
            if odd := [value for value in values if canonical(column, value) is None]:
                yield (
                    f"{index.headers[column.name]} has {counted(len(odd), 'value')} that cannot be read as "
                    f'{_KINDS[column.kind]}, such as "{odd[0][:40]}".'
                )
