"""A table from `subject relation object` lines, as DSTC2 and dialog bAbI give theirs: one row for each subject."""

import io
import re
from collections.abc import Iterable
from itertools import islice

from graphtalk.errors import InputError
from graphtalk.kb.budget import LEAST_ROW, Budget
from graphtalk.kb.cells import build_table, tidy
from graphtalk.kb.sheets import DELIMITERS, SAMPLE, Sheet
from graphtalk.kb.tables import Table

SUBJECT = "name"
_NUMBERED = re.compile(r"\d+\s+(\S+\s+R_\S+\s.*)")  # bAbI puts a line number first

Triple = tuple[int, list[str]]


def is_triples(text: str) -> bool:
    """Whether plain text is triples rather than a delimited table with a header."""
    lines = list(islice(filter(None, map(str.strip, text[:100_000].split("\n"))), SAMPLE))
    triples = [_split(line) for line in lines]
    if not triples or len(triples[0]) != 3:
        return False
    relation = triples[0][1]
    undelimited = sum(not set(DELIMITERS) & set(line) for line in lines)
    recurs = all(len(triple) == 3 for triple in triples) and any(triple[1] == relation for triple in triples[1:])
    return relation.startswith("R_") or 2 * undelimited > len(lines) or (recurs and lines[0].count("\t") == 2)


def has_triples_header(sheet: Sheet) -> bool:
    header = [name.lower() for name in sheet.header if name]
    return header in (["subject", "relation", "object"], ["subject", "predicate", "object"])


def triples_from_text(text: str, source: str, budget: Budget) -> Table:
    lines = ((number, line.strip()) for number, line in enumerate(io.StringIO(text), 1))
    return table_from_triples(((number, _split(line)) for number, line in lines if line), source, budget)


def table_from_triples(triples: Iterable[Triple], source: str, budget: Budget) -> Table:
    columns = {SUBJECT: SUBJECT}
    subjects: dict[str, dict[str, dict[str, None]]] = {}
    for number, parts in triples:
        if len(parts) < 3 or not all(parts[:2]):
            raise InputError(f'{source}, line {number}: "{" ".join(parts)[:60]}" is not `subject relation object`.')
        subject, relation, value = map(tidy, parts[:3])
        if (subject, relation, value) == ("subject", "relation", "object"):
            continue
        relation = relation.removeprefix("R_") or relation
        column = columns.setdefault(relation.casefold(), relation)
        # Each cell is a dictionary until all its values are in, and so costs a good part of a row.
        budget.spend(max(len(column) + len(value), LEAST_ROW // 4) + (0 if subject in subjects else LEAST_ROW))
        subjects.setdefault(subject, {}).setdefault(column, {})[value] = None
    # A `name` relation outranks the subject, which is then only an identifier.
    records = (
        [(SUBJECT, subject), *((column, ", ".join(values)) for column, values in cells.items())]
        for subject, cells in subjects.items()
    )
    return build_table(list(columns.values()), records, source)


def _split(line: str) -> list[str]:
    if numbered := _NUMBERED.fullmatch(line):
        return numbered[1].split(maxsplit=2)
    return [part.strip() for part in line.split("\t")] if line.count("\t") > 1 else line.split(maxsplit=2)
