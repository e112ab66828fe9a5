"""Infers a schema: the part that each column plays is read from how the transcripts use its values."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Row
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk_model.corpora.transcript_files import Transcript
from graphtalk_model.labelling.transcripts import names
from graphtalk_model.labelling.transcripts.aliases import mine_aliases
from graphtalk_model.labelling.transcripts.bookings import details_named, infer_details
from graphtalk_model.labelling.transcripts.corrections import Corrections, TableCorrections
from graphtalk_model.labelling.transcripts.headers import columns_of, identifier, named, spelt_out
from graphtalk_model.labelling.transcripts.reading import Chat, Reader
from graphtalk_model.labelling.transcripts.wants import wants_in

_MOST_KNOWN = 500
_SEARCHED_SHARE = 0.02
_NEEDED_SHARE = 0.9


def infer_schema(
    kb: KnowledgeBase, transcripts: Sequence[Transcript], corrections: Corrections, *, is_english: bool
) -> Schema:
    """Each step links the transcripts again with what the steps before it have found."""

    def read(tables: Sequence[TableSchema], aliases: dict[str, tuple[str, ...]]) -> list[Chat]:
        reader = Reader(Catalog(Schema(tuple(tables), aliases=aliases), kb), transcripts)
        return [reader.read(transcript) for transcript in transcripts]

    aliases = {value: tuple(found) for value, found in corrections.aliases.items()}
    tables = _keyed_tables(kb, transcripts, corrections)
    chats = read(tables, aliases)
    tables = [replace(table, labels=names.table_labels(table, chats)) for table in tables]
    tables = [names.with_units(table, chats) for table in tables]
    chats = read(tables, aliases)
    tables = [_relabelled(names.with_asked_names(table, chats), corrections.table(table.name)) for table in tables]
    tables = [_with_details(table, chats, corrections.table(table.name)) if is_english else table for table in tables]
    tables = [_with_searched(table, chats, corrections.table(table.name)) for table in tables]
    chats = read(tables, aliases)
    known: dict[str, tuple[str, ...]] = {}
    for index in Catalog(Schema(tuple(tables)), kb).tables.values():
        for column in (column for column in index.schema.columns if column.searched and column.kind == "text"):
            values = sorted({row[column.name] for row in index.rows if column.name in row})
            known |= {index.schema.link_type(column): tuple(values)} if len(values) <= _MOST_KNOWN else {}
            for value, found in mine_aliases(index.schema, column, chats).items():
                aliases[value] = (*aliases.get(value, ()), *found)
    chats = read(tables, aliases)
    return Schema(tuple(_with_needed(table, chats, corrections.table(table.name)) for table in tables), known, aliases)


def _keyed_tables(kb: KnowledgeBase, transcripts: Sequence[Transcript], corrections: Corrections) -> list[TableSchema]:
    """The tables whose rows the assistant names."""
    tables = []
    for source, content in kb.tables.items():
        name = identifier(source)
        given = corrections.table(name)
        columns = [
            named(
                Column(column.name, "text" if column.name == given.key else given.kinds.get(column.name, column.kind))
            )
            for column in columns_of(content)
            if column.name not in given.ignored
        ]
        texts = [column for column in columns if column.kind == "text"]
        if name and texts:
            table = TableSchema(name, texts[0].name, tuple(columns))
            catalog = Catalog(Schema((table,)), KnowledgeBase({name: content}))
            key = _key(table, catalog.tables[name].rows, Reader(catalog, transcripts), transcripts, given)
            rank_by = _check(given.rank_by, [c for c in columns if c.kind == "number"], "rank_by", "number")
            columns.sort(key=lambda column: column.name != key)
            tables += [TableSchema(name, key, tuple(columns), rank_by=rank_by)] if key else []
    if not tables:
        raise InputError(
            f"The assistant's messages name no row of {', '.join(kb.tables)}, so there is nothing to learn from. "
            "Check that the transcripts and the table belong together, and that the speakers are not swapped."
        )
    return tables


def _key(
    table: TableSchema, rows: Sequence[Row], reader: Reader, transcripts: Sequence[Transcript], given: TableCorrections
) -> str | None:
    """The column with many values that the assistant brings up most, before the user has."""
    texts = [column for column in table.columns if column.kind == "text"]
    introduced: Counter[str] = Counter()
    for transcript in transcripts:
        first: dict[tuple[str, str], str] = {}
        for role, text in transcript.messages:
            message = reader.message(text)
            for column in texts:
                for at, value in message.mentions(table.link_type(column)):
                    if message.is_whole(at, value):
                        first.setdefault((column.name, value), role)
        introduced.update({name for (name, _), role in first.items() if role == "assistant"})
    cells = {column.name: {row[column.name] for row in rows if column.name in row} for column in texts}

    def merit(column: Column) -> float:
        values = cells[column.name]
        is_called_so = not {"name", "title"}.isdisjoint(spelt_out(column.name))
        wordy = sum(not any(map(str.isdigit, value)) for value in values) / len(values)
        return introduced[column.name] * len(values) * (1 + wordy) * (1 + 3 * is_called_so)

    best = max(texts, key=merit)
    return _check(given.key, texts, "key", "text") or (
        best.name if introduced[best.name] >= names.FEWEST_USES else None
    )


def _check(name: str | None, columns: Sequence[Column], field: str, kind: str) -> str | None:
    if name and all(column.name != name for column in columns):
        choices = ", ".join(column.name for column in columns) or "there is none"
        raise InputError(f'The schema file gives "{name}" for {field}, which takes a {kind} column in use: {choices}.')
    return name


def _relabelled(table: TableSchema, given: TableCorrections) -> TableSchema:
    columns = [
        replace(
            column,
            labels=tuple(dict.fromkeys([*map(str.lower, given.labels.get(column.name, ())), *column.labels])),
            says=given.says.get(column.name, column.says) if column.kind == "flag" else None,
        )
        for column in table.columns
    ]
    return replace(table, columns=tuple(columns), labels=tuple(map(str.lower, given.called)) or table.labels)


def _with_details(table: TableSchema, chats: Sequence[Chat], given: TableCorrections) -> TableSchema:
    found = infer_details(table, chats)
    if given.booking is not None:
        inferred = {column.name: column for column in found}
        found = tuple(inferred.get(column.name, column) for column in details_named(given.booking, table))
    return replace(table, details=found)


def _with_searched(table: TableSchema, chats: Sequence[Chat], given: TableCorrections) -> TableSchema:
    """Flags, and the columns whose values users give and the next row then has."""
    others = [column for column in table.columns if column.name != table.key]
    met = Counter(name for chat in chats for name in _met(table, chat, until_offer=False))
    fewest = max(min(2, 1 + len(chats) // 10), _SEARCHED_SHARE * len(chats))
    chosen = {c.name for c in others if c.kind == "flag" or (met[c.name] >= fewest and c.kind != "time")}
    if given.searched is not None:
        chosen = set(given.searched)
    chosen.update(given.needed or ())
    for name in sorted(chosen):
        _check(name, others, "searched or needed", "non-naming")
    return replace(table, columns=tuple(replace(column, searched=column.name in chosen) for column in table.columns))


def _with_needed(table: TableSchema, chats: Sequence[Chat], given: TableCorrections) -> TableSchema:
    """The columns without which the assistant hardly ever offers a row."""
    searches = [found for chat in chats if (found := _met(table, chat, until_offer=True))]
    met = Counter(name for found in searches for name in found)
    usual = [name for name, count in met.items() if count >= max(names.FEWEST_USES, _NEEDED_SHARE * len(searches))]
    needed = usual if given.needed is None else given.needed
    columns = [replace(c, needed=c.name) if c.searched and c.name in needed else c for c in table.columns]
    return replace(table, columns=tuple(columns))


def _met(table: TableSchema, chat: Chat, *, until_offer: bool) -> set[str]:
    met: set[str] = set()
    for exchange in names.exchanges([chat], table):
        met.update(want.column.name for want in wants_in(exchange, table) if want.is_met)
        if until_offer and exchange.offered:
            break
    return met - {table.key or ""}
