"""WikiSQL: one question on one table, with its query."""

import json
import lzma
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphtalk.dialogue.context import Context
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk.text.tokens import squash
from graphtalk_model.labelling.example import Example, Span, find_span

_MOST_TABLES, _MOST_ROWS = 4500, 20
_ROLES = (Role.IS, Role.ABOVE, Role.BELOW)
# The aggregates are noisy, so one is believed only where the question has a word for it.
_CUES = {
    1: r"highest|most|largest|greatest|maximum|max|biggest|latest|top",
    2: r"lowest|least|smallest|fewest|minimum|earliest",
    3: r"how many|number of|count",
    4: r"sum|total",
    5: r"average|mean",
}


def examples(data: Path) -> Iterator[Example]:
    with lzma.open(data / "wikisql/questions.jsonl.xz") as lines:
        questions: dict[str, list[Any]] = {}
        for question in map(json.loads, lines):
            questions.setdefault(question["table_id"], []).append(question)
    # Each table costs memory in training, and those with a question or two add little.
    questions = dict(sorted(questions.items(), key=lambda item: -len(item[1]))[:_MOST_TABLES])
    with tarfile.open(data / "wikisql/tables.tar.xz") as archive:
        for member in archive:
            source = Path(member.name).name.removesuffix(".html.csv")
            if source in questions and (file := archive.extractfile(member)):
                header, *rows = (line.split("#") for line in file.read().decode().splitlines())
                if len(set(header)) == len(header) and all(header):
                    kb = _kb(header, rows, questions[source])
                    yield from filter(None, (_example(question, header, kb) for question in questions[source]))


def _kb(header: list[str], rows: list[list[str]], questions: list[Any]) -> KnowledgeBase:
    """The rows that the questions are about, and enough others."""
    wanted = {squash(str(value)) for question in questions for _, _, value in question["sql"]["conds"]}
    if len(rows) > _MOST_ROWS:
        rows = sorted(rows, key=lambda row: -len(wanted.intersection(map(squash, row))))[:_MOST_ROWS]
    cells = [{name: cell for name, cell in zip(header, row, strict=False) if cell} for row in rows]
    return KnowledgeBase({"data": Table(header, cells)})


def _example(question: Any, header: list[str], kb: KnowledgeBase) -> Example | None:
    text, query = question["question"].strip(), question["sql"]
    if max([query["sel"], *(column for column, _, _ in query["conds"])]) >= len(header):
        return None
    spans: list[Span] = []
    for column, operator, value in sorted(query["conds"], key=lambda condition: -len(str(condition[2]))):
        if operator > 2 or not (place := find_span(text, str(value).removesuffix(".0"), spans)):
            return None
        spans.append(Span(*place, _ROLES[operator], header[column]))
    column, aggregate = header[query["sel"]], query["agg"]
    cued = [kind for kind, cue in _CUES.items() if re.search(rf"\b({cue})\b", text.lower().replace(column, ""))]
    cells = [row.get(column, "") for row in kb.tables["data"].rows]
    is_amount = 2 * sum(bool(re.fullmatch(r"[\d.,]+", cell)) for cell in cells) > len(cells) and "year" not in column
    intent, marks = Intent.FIND, {}
    if aggregate in (1, 2) and aggregate in cued:
        marks = {column: Mark.HIGHEST if aggregate == 1 else Mark.LOWEST}
    elif aggregate == 3 and aggregate in cued and not is_amount:
        intent = Intent.COUNT
    elif aggregate in (4, 5) and aggregate in cued:
        intent = Intent.TOTAL if aggregate == 4 else Intent.AVERAGE
    elif cued and not (cued == [3] and is_amount and "total number" not in text.lower()):
        return None
    return Example(
        text,
        intent,
        kb,
        "data",
        Context(),
        tuple(spans),
        asked=() if intent is Intent.COUNT else (column,),
        marks=marks,
        also=(Intent.LIST, Intent.TELL) if intent is Intent.FIND else (),
        source=question["table_id"],
    )
