"""Reads the dialog bAbI layout, in which modified DSTC2, its code-mixed translations and bAbI task 5 are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Row, Table, read_kb
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.seq2seq.symbols import Request, Symbol
from graphtalk_model.corpora.dialogue import Corpus, Dialogue, Turn
from graphtalk_model.corpora.files import find_file, read_text
from graphtalk_model.corpora.multiwoz_schema import RESTAURANT

SILENCE = "<SILENCE>"
CALL = "api_call"

_COLUMNS = {"cuisine": "food", "location": "area", "price": "pricerange", "post_code": "postcode"}
_FOOD = re.compile(r"no restaurant serving (\w+) food|is no (\w+) restaurant|for a (\w+) restaurant")
# A restaurant is called "ask". Like any name that is also a word, it is linked only with a capital.
_ASK = re.compile(r"(?<!can )\bask\b")


@dataclass(frozen=True)
class Task:
    """One corpus in this layout. Its files are named from the folder of all corpora."""

    name: str
    credit: str
    table: TableSchema
    arguments: dict[str, str]
    """The columns of an api_call in order, each with what stands for "any"."""
    kb: str
    splits: dict[str, str]
    config: dict[str, Any]

    def split_file(self, data: Path, split: str) -> Path:
        if split not in self.splits:
            raise InputError(f"{self.name} has no split {split}. Choose from {', '.join(self.splits)}.")
        return find_file(data / self.splits[split], self.name)

    def responses(self, data: Path, split: str) -> list[str]:
        return [line.split("\t")[1] for line in read_text(self.split_file(data, split)).splitlines() if "\t" in line]

    def written_kb(self, data: Path) -> KnowledgeBase:
        """As the corpus spells it."""
        return read_kb(read_text(find_file(data / self.kb, self.name)).encode(), "text/plain", self.table.name)

    def corpus(self, data: Path) -> Corpus:
        @cache
        def read(split: str) -> list[Dialogue]:
            return list(self._dialogues(read_text(self.split_file(data, split)).splitlines()))

        known = self._known_values(read("train"))
        [table] = self.written_kb(data).tables.values()
        rows = [{_COLUMNS.get(name, name): _spaced(cell) for name, cell in row.items()} for row in table.rows]
        kb = KnowledgeBase({self.table.name: Table([column.name for column in self.table.columns], rows)})
        return Corpus(Schema((self.table,), known), kb, self.credit, read, self.config)

    def _known_values(self, dialogues: list[Dialogue]) -> dict[str, tuple[str, ...]]:
        found: dict[str, set[str]] = {name: set() for name in self.arguments}
        for turn in (turn for dialogue in dialogues for turn in dialogue):
            for edit in (edit for request in turn.requests for edit in request.edits):
                found[edit.name].add(edit.value)
            found["food"].update(_spaced("".join(groups)) for groups in _FOOD.findall(turn.assistant or ""))
        found["food"] -= {*found["pricerange"], *found["area"], "other"}
        columns = (column for column in self.table.columns if column.name in found)
        return {self.table.link_type(column): tuple(sorted(found[column.name])) for column in columns}

    def _dialogues(self, lines: list[str]) -> Iterator[Dialogue]:
        turns: list[Turn] = []
        results: dict[str, Row] = {}
        for line in [*lines, ""]:
            text = line.partition(" ")[2]
            if not line.strip():
                if turns:
                    yield _with_results(turns, results)
                turns, results = [], {}
            elif "\t" in text:
                user, response = (part.strip() for part in text.split("\t"))
                turns, results = _with_results(turns, results), {}
                if not (user == SILENCE and turns and turns[-1].assistant is None):
                    turns.append(Turn("…" if user == SILENCE else user, rows=()))
                if response.startswith(CALL):
                    turns[-1] = turns[-1]._replace(requests=[*turns[-1].requests, self._request(response)])
                else:
                    turns[-1] = turns[-1]._replace(assistant=_ASK.sub("Ask", response))
            elif not text.startswith(CALL):
                name, relation, value = text.split(maxsplit=2)
                column = relation.removeprefix("R_")
                results.setdefault(name, {"name": _spaced(name)})[_COLUMNS.get(column, column)] = _spaced(value)

    def _request(self, call: str) -> Request:
        given = zip(self.arguments.items(), call.split()[1:], strict=False)
        edits = (Symbol("is", name, _spaced(value)) for (name, free), value in given if value.lower() != free.lower())
        return Request(self.table.name, tuple(edits))


def _with_results(turns: list[Turn], results: dict[str, Row]) -> list[Turn]:
    if turns and len(turns[-1].rows or ()) < len(turns[-1].requests):
        turns[-1] = turns[-1]._replace(rows=[*(turns[-1].rows or ()), list(results.values())])
    return turns


def _spaced(value: str) -> str:
    return value.strip().replace("_", " ")


RESTAURANTS = TableSchema(RESTAURANT.name, RESTAURANT.key, RESTAURANT.columns, rank_by=RESTAURANT.rank_by)
_FILES = {"train": "trn", "dev": "dev", "test": "tst"}
_SETTINGS = {"window": 16, "ahead": 4, "behind": 3, "restates": True, "value_words": True}


def _dstc2(language: str) -> Task:
    settings = _SETTINGS | {"parser": "en" if language == "en" else "ppmi", "local_words": ["cambridge"]}
    return Task(
        f"dstc2-{language}",
        "Modified DSTC2: Henderson, Thomson and Williams (2014), as converted by Bordes, Boureau and Weston (2017), "
        "CC BY 3.0. Code-mixed versions: Banerjee et al. (2018), Apache-2.0.",
        RESTAURANTS,
        {"food": "R_cuisine", "area": "R_location", "pricerange": "R_price"},
        "dstc2/dialog-dstc2-kb.txt",
        {split: f"dstc2/{language}/dialog-dstc2-{name}.txt" for split, name in _FILES.items()},
        {"settings": settings, "known_values": True, "averaging": 0.998, "phrase_count": 3},
    )


_BABI = Task(
    "babi5",
    "Dialog bAbI task 5: Bordes, Boureau and Weston (2017), CC BY 3.0.",
    replace(RESTAURANTS, columns=(*RESTAURANTS.columns, Column("number", searched=True, labels=("party size",)))),
    {"food": "R_cuisine", "area": "R_location", "number": "R_number", "pricerange": "R_price"},
    "babi/dialog-babi-kb-all.txt",
    {split: f"babi/dialog-babi-task5{name}.txt" for split, name in (_FILES | {"test-oov": "tst-OOV"}).items()},
    # Its values say nothing about what comes next, so they are read as their columns alone.
    {"settings": _SETTINGS | {"ahead": 2, "behind": 0}, "value_dropout": 1.0, "epochs": 2, "shuffles": 1},
)
TASKS = {task.name: task for task in (*map(_dstc2, ("en", "hi", "be", "gu", "ta")), _BABI)}
