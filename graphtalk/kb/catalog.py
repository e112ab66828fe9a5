"""A knowledge base as the `desk` engine understands it: schemas, indexes, FAQ entries and a linker."""

from typing import NamedTuple

from msgspec.structs import replace

from graphtalk.kb import town
from graphtalk.kb.config import Config
from graphtalk.kb.headers import row_labels
from graphtalk.kb.index import TableIndex, count_cells
from graphtalk.kb.inference import infer_column
from graphtalk.kb.keys import choose_key, choose_rank
from graphtalk.kb.linker import Linker
from graphtalk.kb.schema import TableSchema
from graphtalk.kb.tables import KnowledgeBase, Table
from graphtalk.text.tokens import squash


class FaqEntry(NamedTuple):
    table: str
    row: int
    question: str
    answer: str
    question_column: str
    answer_column: str


class Catalog:
    """Immutable, and slow to build on a large table: keep one for each `kb.version` and `config.digest`."""

    def __init__(self, kb: KnowledgeBase, config: Config | None = None) -> None:
        self.version = kb.version
        self.config = config or Config()
        self.notes: list[str] = []
        self.tables: dict[str, TableIndex] = {}
        self.faqs: list[FaqEntry] = []
        like_town = False
        for name, table in kb.tables.items():
            headers = {squash(header).removesuffix("s"): header for header in table.columns}
            if "question" in headers and "answer" in headers:
                question, answer = headers["question"], headers["answer"]
                self.faqs += [
                    FaqEntry(name, number, row[question], row[answer], question, answer)
                    for number, row in enumerate(table.rows)
                    if question in row and answer in row
                ]
            elif table.columns:
                known = town.match_table(name, table.columns)
                if known and known[0].name != name and (known[0].name in self.tables or known[0].name in kb.tables):
                    known = None
                like_town |= known is not None
                index = _index(name, table, known, self.config)
                self.tables[index.schema.name] = index
        if like_town and "taxi" not in self.tables:
            self.tables["taxi"] = TableIndex(town.TAXI, [])
        self.linker = Linker(self.tables)


def _index(name: str, table: Table, known: tuple[TableSchema, dict[str, str]] | None, config: Config) -> TableIndex:
    names = known[1] if known else {}
    rows = table.rows
    if any(old != new for old, new in names.items()):
        rows = [{names.get(header, header): cell for header, cell in row.items()} for row in rows]
    counts = {names.get(header, header): count_cells(rows, names.get(header, header)) for header in table.columns}
    columns = []
    for header in table.columns:
        column = infer_column(header, counts[names.get(header, header)])
        if known and (model := known[0].column(names.get(header, ""))):
            column = replace(column, name=model.name, label=model.label, labels=model.labels, needed=model.needed)
        columns.append(column)
    key = known[0].key if known and known[0].key in counts else choose_key(name, columns, counts, len(rows))
    label, plural = row_labels(name, key)
    schema = known[0] if known else TableSchema(name=name, label=label, plural=plural, key=key, columns=())
    rank_by = choose_rank([column for column in columns if not (known and column.name == "stars")])
    return TableIndex(replace(schema, key=key, columns=tuple(columns), rank_by=rank_by), rows, counts, config)
