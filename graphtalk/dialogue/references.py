"""Which rows a message means by a name, a place in a list, or "it"."""

from collections.abc import Iterable, Sequence

from graphtalk.dialogue.acts import AskRow, Remark, UnknownName
from graphtalk.dialogue.commands import Current, Named, Ordinal, RowRef
from graphtalk.dialogue.refining import applicable
from graphtalk.dialogue.room import MOST_ROWS, differing
from graphtalk.dialogue.state import Topic
from graphtalk.kb import Row
from graphtalk.kb.index import TableIndex
from graphtalk.query.execution import holds

MOST_SUGGESTED = 3
MOST_NAMESAKES = 200

Unresolved = AskRow | UnknownName | Remark


def locate(index: TableIndex, copies: Iterable[Row]) -> tuple[int, ...]:
    """Where stored rows are now. Those that have been removed are left out."""
    return tuple(dict.fromkeys(row for cells in copies if (row := index.locate(cells)) is not None))


def resolve(index: TableIndex, topic: Topic, reference: RowRef) -> tuple[int, ...] | Unresolved:
    """One row or more, or else what to say instead."""
    table = index.schema.name
    match reference:
        case Named(rows=()):
            return UnknownName(table, reference.text, reference.similar[:MOST_SUGGESTED])
        case Named():
            return _among_namesakes(index, topic, reference.rows)
        case Ordinal(place):
            for rows in (topic.listed, topic.shown):
                if -len(rows) <= place < len(rows):
                    return locate(index, [rows[place]]) or Remark.ROW_GONE
            return ask_which(index, locate(index, topic.listed or topic.shown))
        case Current():
            if topic.focus:
                return locate(index, topic.focus) or Remark.ROW_GONE
            return (0,) if len(index.rows) == 1 else AskRow(table)


def _among_namesakes(index: TableIndex, topic: Topic, rows: Sequence[int]) -> tuple[int, ...]:
    """Of rows that share a name, those being talked about, or else those that fit the search."""
    rows = rows[:MOST_NAMESAKES]
    if len(rows) == 1:
        return tuple(rows)
    for copies in (topic.focus, topic.listed):
        if known := tuple(row for row in rows if index.rows[row] in copies):
            return known
    filters = applicable(index.schema, topic.query.filters)
    return tuple(row for row in rows if all(holds(index, row, condition) for condition in filters)) or tuple(rows)


def ask_which(index: TableIndex, rows: Sequence[int]) -> AskRow:
    rows = tuple(rows[:MOST_ROWS])
    return AskRow(index.schema.name, rows, distinguishing(index, rows))


def distinguishing(index: TableIndex, rows: Sequence[int]) -> tuple[str, ...]:
    """A column that tells the rows apart, where their names do not."""
    if len({index.name(row) for row in rows}) == len(rows):
        return ()
    columns = sorted(differing(index, rows), key=lambda name: -len({index.rows[row].get(name) for row in rows}))
    return tuple(columns[:1])
