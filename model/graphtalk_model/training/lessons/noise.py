"""Variety that a corpus lacks: careless typing, and tables with other words, other gaps and other yes/no cells."""

import random
import re
from string import ascii_lowercase

from graphtalk.kb import KnowledgeBase, Row, Table
from graphtalk.seq2seq.catalog import Catalog, match_headers
from graphtalk.seq2seq.schema import Schema, TableSchema
from graphtalk_model.corpora.wording import TableWording, Wording

_VARIANTS = 16
_PUNCTUATION = re.compile(r"[.,!?]+(?!\d)")
_LONG_WORD = re.compile(r"\b[a-z]{4,}\b")


def as_typed(text: str, rng: random.Random) -> str:
    typed = _PUNCTUATION.sub(" ", text) if rng.random() < 0.3 else text
    if rng.random() < 0.1:
        typed = typed.replace("'", "")
    if rng.random() < 0.08 and (found := list(_LONG_WORD.finditer(typed))):
        word = rng.choice(found)
        at = rng.randrange(word.start() + 1, word.end() - 1)
        slips = (typed[at + 1], typed[at + 1] + typed[at], rng.choice(ascii_lowercase) + typed[at + 1])
        typed = typed[:at] + rng.choice(slips) + typed[at + 2 :]
    return typed if typed.strip() else text


def varied_catalogs(schema: Schema, kb: KnowledgeBase, wording: Wording) -> list[Catalog]:
    rng = random.Random(0)
    catalogs = []
    for number in range(_VARIANTS):
        tables = [table for table in schema.tables if table.name in kb.tables]
        if number % 4 == 3 and len(tables) > 1:
            tables = [table for at, table in enumerate(tables) if at != number // 4 % len(tables)]
        varied = {table.name: _varied(table, kb.tables[table.name], wording.table(table), rng) for table in tables}
        catalogs.append(Catalog(schema, KnowledgeBase(varied)))
    return catalogs


def _varied(schema: TableSchema, table: Table, wording: TableWording, rng: random.Random) -> Table:
    headers = match_headers(schema, table.columns)
    optional = [column for column in schema.columns if not column.needed and column.name != schema.key]
    absent = rng.choice(optional).name if len(optional) > 2 and rng.random() < 0.2 else None
    blanks, kept = rng.choice((0, 0, 0.03, 0.12)), rng.choice((1, 1, 0.5, 0.2))
    names = [column.name for column in schema.columns if column.name != absent]
    renamed = [c for c in schema.columns if c.searched and wording.columns[c.name].strangers and rng.random() < 0.5]
    new_words: dict[str, str] = {}
    rows: list[Row] = []
    for original in table.rows:
        row = {name: original[header] for name, header in headers.items() if header in original and name != absent}
        for column in (column for column in renamed if column.name in row):
            old, strangers = row[column.name], wording.columns[column.name].strangers
            if column.needed:  # a journey's two ends must stay apart
                unused = [word for word in strangers if word not in new_words.values()]
                row[column.name] = new_words.setdefault(old, unused[0] if len(unused) > 3 else old)
            elif rng.random() < 0.6:
                row[column.name] = rng.choice(strangers[:5])
        for column in optional:
            if column.kind == "flag" and column.name in row:
                row[column.name] = rng.choice(("yes", "yes", "no"))
            elif column.name == schema.rank_by and column.name != absent:
                row.setdefault(column.name, str(rng.randint(1, 5)))
            if rng.random() < blanks:
                row.pop(column.name, None)
        if rng.random() < kept or not rows:
            rows.append(row)
    return Table(names, rows)
