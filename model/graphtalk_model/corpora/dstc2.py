"""Reads the dialog bAbI layout, in which modified DSTC2, its code-mixed translations and bAbI task 5 are written."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Row, Table, load_kb
from graphtalk.schema import Column, Schema, TableSchema
from graphtalk.symbols import Request, Symbol
from graphtalk_model.corpora.dialogue import Corpus, Dialogue, Turn
from graphtalk_model.corpora.files import read_text
from graphtalk_model.corpora.multiwoz_schema import RESTAURANT

CREDIT = (
    "Modified DSTC2: Henderson, Thomson and Williams (2014), as converted by Bordes, Boureau and Weston (2017), "
    "CC BY 3.0. Code-mixed versions: Banerjee et al. (2018), Apache-2.0."
)
SILENCE = "<SILENCE>"
CALL = "api_call"
ARGUMENTS = {"food": "R_cuisine", "area": "R_location", "pricerange": "R_price"}
"""The columns of an api_call in order, each with what stands for "any"."""

TABLE = TableSchema(RESTAURANT.name, RESTAURANT.key, RESTAURANT.columns, rank_by=RESTAURANT.rank_by)
_COLUMNS = {"cuisine": "food", "location": "area", "price": "pricerange", "post_code": "postcode"}
_FILES = {"train": "trn", "dev": "dev", "test": "tst"}
_FOOD = re.compile(r"no restaurant serving (\w+) food|is no (\w+) restaurant|for a (\w+) restaurant")
# A restaurant is called "ask". Like any name that is also a word, it is linked only with a capital.
_ASK = re.compile(r"(?<!can )\bask\b")


def split_file(data: Path, language: str, split: str) -> Path:
    plain = data / "dstc2" / language / f"dialog-dstc2-{_FILES[split]}.txt"
    for file in (plain, plain.with_suffix(".txt.gz")):
        if file.is_file():
            return file
    raise InputError(f"{plain}.gz does not exist. Give --data the folder that holds dstc2/.")


def kb_file(data: Path) -> Path:
    return data / "dstc2" / "dialog-dstc2-kb.txt"


def responses(file: Path) -> list[str]:
    return [line.split("\t")[1] for line in read_text(file).splitlines() if "\t" in line]


def corpus(data: Path, language: str) -> Corpus:
    @cache
    def read(split: str) -> list[Dialogue]:
        return list(_dialogues(read_text(split_file(data, language, split)).splitlines()))

    training = read("train")
    [table] = load_kb(kb_file(data)).tables.values()
    rows = [{_COLUMNS.get(name, name): _spaced(cell) for name, cell in row.items()} for row in table.rows]
    kb = KnowledgeBase({TABLE.name: Table([column.name for column in TABLE.columns], rows)})
    config = {
        "settings": {
            **{"window": 16, "ahead": 4, "behind": 3, "restates": True, "value_words": True},
            **{"parser": "en" if language == "en" else None, "local_words": ["cambridge"]},
        },
        **{"known_values": True, "averaging": 0.998, "phrase_count": 3},
    }
    return Corpus(Schema((TABLE,), _known_values(training)), kb, CREDIT, read, config)


def _known_values(dialogues: list[Dialogue]) -> dict[str, tuple[str, ...]]:
    found: dict[str, set[str]] = {name: set() for name in ARGUMENTS}
    for turn in (turn for dialogue in dialogues for turn in dialogue):
        for edit in (edit for request in turn.requests for edit in request.edits):
            found[edit.name].add(edit.value)
        found["food"].update(_spaced(food) for groups in _FOOD.findall(turn.assistant or "") for food in groups if food)
    found["food"] -= {*found["pricerange"], *found["area"], "other"}
    return {TABLE.link_type(TABLE.slot(name) or Column(name)): tuple(sorted(found[name])) for name in found}


def _dialogues(lines: list[str]) -> Iterator[Dialogue]:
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
                turns[-1] = turns[-1]._replace(requests=[*turns[-1].requests, _request(response)])
            else:
                turns[-1] = turns[-1]._replace(assistant=_ASK.sub("Ask", response))
        elif not text.startswith(CALL):
            name, relation, value = text.split(maxsplit=2)
            column = relation.removeprefix("R_")
            results.setdefault(name, {"name": _spaced(name)})[_COLUMNS.get(column, column)] = _spaced(value)


def _with_results(turns: list[Turn], results: dict[str, Row]) -> list[Turn]:
    if turns and len(turns[-1].rows or ()) < len(turns[-1].requests):
        turns[-1] = turns[-1]._replace(rows=[*(turns[-1].rows or ()), list(results.values())])
    return turns


def _request(call: str) -> Request:
    given = zip(ARGUMENTS.items(), call.split()[1:], strict=False)
    edits = (Symbol("is", name, _spaced(value)) for (name, free), value in given if value.lower() != free.lower())
    return Request(TABLE.name, tuple(edits))


def _spaced(value: str) -> str:
    return value.strip().replace("_", " ")
