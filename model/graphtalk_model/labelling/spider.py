"""Spider and its synonym rewrite: the questions whose query reads one table, with plain conditions."""

import json
import re
import sqlite3
import tarfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from graphtalk.dialogue.context import Context
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk_model.corpora.files import read_text
from graphtalk_model.labelling.example import Example, Span, find_number, find_span

_MOST_ROWS = 60
_QUERY = re.compile(
    r"select (distinct )?(.+?) from (\w+)(?: where (.+?))?(?: order by (\w+)( desc| asc)?(?: limit (\d+))?)? ?;?"
)
_SELECTED = re.compile(r"(?:(count|avg|sum|min|max) ?\( ?(distinct )?)?(\w+|\*) ?\)?")
_CONDITION = re.compile(r"""(\w+) ?(>=|<=|!=|=|>|<|not like|like) ?(?:["']%?([^"'%]+)%?["']|(-?[\d.]+))""")
_ROLES = {
    "=": Role.IS,
    "like": Role.IS,
    "!=": Role.NOT,
    "not like": Role.NOT,
    ">=": Role.MIN,
    "<=": Role.MAX,
    ">": Role.ABOVE,
    "<": Role.BELOW,
}
_INTENTS = {"count": Intent.COUNT, "avg": Intent.AVERAGE, "sum": Intent.TOTAL, "max min": Intent.EXTREMES}


def examples(data: Path) -> Iterator[Example]:
    tables = _tables(data / "spider/databases.tar.xz")
    for question in json.loads(read_text(data / "spider/spider_train.json.gz")):
        sql = " ".join(question["query"].lower().split())
        query = _QUERY.fullmatch(sql)
        if query and sql.count("select") == 1 and (kb := tables.get((question["db_id"], query[3]))):
            for text in dict.fromkeys([question["SpiderQuestion"], question["SpiderSynQuestion"]]):
                if example := _example(text.strip(), query, kb):
                    yield replace(example, source=question["db_id"])


def _tables(file: Path) -> dict[tuple[str, str], KnowledgeBase]:
    tables = {}
    with tarfile.open(file) as archive, TemporaryDirectory() as scratch:
        copy = Path(scratch) / "copy.sqlite"
        for member in archive:
            if member.name.endswith(".sqlite") and (stored := archive.extractfile(member)):
                copy.write_bytes(stored.read())
                with closing(sqlite3.connect(copy)) as database:
                    database.text_factory = lambda raw: raw.decode(errors="replace")
                    for (name,) in database.execute("select name from sqlite_master where type = 'table'").fetchall():
                        cursor = database.execute(f'select * from "{name}" limit {_MOST_ROWS}')
                        header = [column[0] for column in cursor.description]
                        rows = [
                            {key: str(cell) for key, cell in zip(header, row, strict=True) if cell not in (None, "")}
                            for row in cursor
                        ]
                        if rows:
                            tables[Path(member.name).stem, name.lower()] = KnowledgeBase({name: Table(header, rows)})
    return tables


def _example(text: str, query: re.Match[str], kb: KnowledgeBase) -> Example | None:
    distinct, selection, _, where, order, direction, limit = query.groups()
    [(table, cells)] = kb.tables.items()
    headers = {header.lower(): header for header in cells.columns}
    parts = [_SELECTED.fullmatch(part.strip()) for part in selection.split(",")]
    selected = [part for part in parts if part and (part[3] == "*" or part[3] in headers)]
    spans = _spans(text, where, headers) if where else []
    if len(selected) < len(parts) or spans is None or (order and order not in headers):
        return None
    asked = tuple(dict.fromkeys(headers[part[3]] for part in selected if part[3] != "*"))
    functions = " ".join(sorted({part[1] or "" for part in selected}))
    marks = {headers[order]: Mark.HIGHEST if direction == " desc" else Mark.LOWEST} if order else {}
    also: tuple[Intent, ...] = ()
    if functions == "count" and selected[0][2]:
        intent = Intent.VALUES
    elif functions in _INTENTS:
        intent, asked = _INTENTS[functions], () if functions == "count" else asked
    elif functions in ("min", "max") and len(asked) == 1:
        intent, marks = Intent.FIND, {asked[0]: Mark.LOWEST if functions == "min" else Mark.HIGHEST}
    elif functions:
        return None
    elif limit == "1":
        intent = Intent.FIND
    elif limit and (place := find_number(text, limit, spans)):
        intent, spans = Intent.LIST, [*spans, Span(*place, Role.LIMIT)]
    elif distinct and len(asked) == 1:
        intent, also = Intent.VALUES, (Intent.LIST,)
    else:
        intent, also = Intent.LIST, () if order else (Intent.FIND, Intent.TELL) if spans else (Intent.VALUES,)
    return Example(text, intent, kb, table, Context(), tuple(spans), asked, marks, also=also)


def _spans(text: str, where: str, headers: dict[str, str]) -> list[Span] | None:
    where = re.sub(r"(\w+) between (\S+) and (\S+)", r"\1 >= \2 and \1 <= \3", where)
    spans: list[Span] = []
    for part in re.split(r" and | or ", where):
        condition = _CONDITION.fullmatch(part.strip())
        if not condition or condition[1] not in headers:
            return None
        value = condition[3] or condition[4]
        place = find_span(text, value, spans) or find_span(text, f"{value}s", spans) or find_number(text, value, spans)
        if place is None:
            return None
        spans.append(Span(*place, _ROLES[condition[2]], headers[condition[1]]))
    return None if " or " in where and len({span.column for span in spans}) > 1 else spans
