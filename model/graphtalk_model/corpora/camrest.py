"""CamRest676, in the GCN-SeA paper's split. A lookup is made wherever the labelled state changes."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.seq2seq.schema import Schema
from graphtalk.seq2seq.symbols import Request, Symbol
from graphtalk.text.tokens import squash
from graphtalk_model.corpora.dialog_babi import RESTAURANTS
from graphtalk_model.corpora.dialogue import Corpus, Dialogue, Turn
from graphtalk_model.corpora.files import find_file, read_text

NAME = "camrest676"
CREDIT = "CamRest676: Wen et al. (2017), in the split of Banerjee and Khapra (2019)."
CONFIG = {
    "settings": {"window": 6, "ahead": 3, "behind": 2, "restates": True, "local_words": ["cambridge"]},
    **{"known_values": True, "averaging": 0.99, "phrase_count": 0, "dropout": 0.3, "batch_size": 32, "epochs": 16},
}
SEARCHED = ("food", "area", "pricerange")
_FILES = {"train": "train", "dev": "valid", "test": "test"}

State = dict[str, str]


@dataclass(frozen=True)
class Conversation:
    users: list[str]
    wizards: list[str]
    states: list[State]
    """After each of the user's messages, less what the user doesn't care about."""
    goal: State
    requests: list[str]
    references: list[str]
    """The wizard's messages in the paper's text, where a value of the goal's rows is a tag such as <v.phone>."""
    values: frozenset[str]
    """Those values, squashed."""


def corpus(data: Path) -> Corpus:
    @cache
    def read(split: str) -> list[Dialogue]:
        return [_turns(conversation) for conversation in conversations(data, split)]

    said = [edit for dialogue in read("train") for turn in dialogue for call in turn.requests for edit in call.edits]
    known = {
        RESTAURANTS.link_type(column): tuple(sorted({edit.value for edit in said if edit.name == column.name}))
        for column in RESTAURANTS.columns
        if column.name in SEARCHED
    }
    columns = [column.name for column in RESTAURANTS.columns if column.name != RESTAURANTS.rank_by]
    rows = [{name: row[name] for name in columns if row.get(name)} for row in _read(data, "CamRestDB.json")]
    kb = KnowledgeBase({RESTAURANTS.name: Table(columns, rows)})
    return Corpus(Schema((RESTAURANTS,), known), kb, CREDIT, read, CONFIG)


def conversations(data: Path, split: str) -> list[Conversation]:
    """The paper's files have no ids and no states, so each of its dialogues is found again by its goal and length."""
    if split not in _FILES:
        raise InputError(f"{NAME} has no split {split}. Choose from {', '.join(_FILES)}.")
    originals = {(d["goal"]["text"], len(d["dial"])): d for d in _read(data, "CamRest676.json")}
    paper = _read(data, f"paper_split/cam676_{_FILES[split]}.json")
    starts = [at for at, context in enumerate(paper["context_string"]) if context == "<beg>"]
    found = []
    for start, end in zip(starts, [*starts[1:], len(paper["goal"])], strict=True):
        goal = paper["goal"][start]
        turns = originals[goal["text"], end - start]["dial"]
        found.append(
            Conversation(
                users=[turn["usr"]["transcript"] for turn in turns],
                wizards=[turn["sys"]["sent"] for turn in turns],
                states=[_state([pair for act in turn["usr"]["slu"] for pair in act["slots"]]) for turn in turns],
                goal=_state(goal["constraints"]),
                requests=goal["request-slots"],
                references=[text.removesuffix("<EOS> ").strip() for text in paper["dec_targ"][start:end]],
                values=frozenset(squash(value) for _, _, value in paper["kb"][start]),
            )
        )
    return found


def _turns(conversation: Conversation) -> Dialogue:
    turns: list[Turn] = []
    before: State = {}
    for user, wizard, state in zip(conversation.users, conversation.wizards, conversation.states, strict=True):
        edits = tuple(Symbol("is", name, value) for name, value in state.items())
        turns.append(Turn(user, [Request(RESTAURANTS.name, edits)] if state != before else (), wizard))
        before = state
    return turns


def _state(pairs: list[list[str]]) -> State:
    return {name: value for name, value in pairs if name in SEARCHED and value != "dontcare"}


def _read(data: Path, name: str) -> Any:
    lines = read_text(find_file(data / NAME / name, NAME)).splitlines()
    return json.loads("\n".join(line for line in lines if not line.startswith("#")))  # a notice precedes the JSON
