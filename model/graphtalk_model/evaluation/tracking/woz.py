"""WoZ 2.0 as labelled turns (Mrkšić et al. 2017), and its two measures."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from graphtalk_model.corpora.files import find_file, read_text

NAME = "woz2"
SLOTS = ("food", "area", "price range")
DONT_CARE = "dontcare"
_FILES = {"train": "train", "dev": "validate", "test": "test"}
_SPELLINGS = {"center": "centre"}


class Label(NamedTuple):
    informs: dict[str, str]
    """The values that this turn gives."""
    requests: frozenset[str]


class Turn(NamedTuple):
    system: str
    """What was said before the user's message."""
    user: str
    label: Label


Dialogue = Sequence[Turn]


class Ontology(NamedTuple):
    values: dict[str, list[str]]
    requests: list[str]


def ontology(data: Path) -> Ontology:
    found = _read(data, "ontology_dstc2_en.json")["informable"]
    return Ontology({slot: found[slot] for slot in SLOTS}, found["request"])


def dialogues(data: Path, split: str) -> list[Dialogue]:
    return [list(map(_turn, dialogue["dialogue"])) for dialogue in _read(data, f"woz_{_FILES[split]}_en.json")]


def score(truth: Sequence[Dialogue], predicted: Sequence[Label]) -> dict[str, float]:
    """Percentages of turns. As in GLAD, a joint goal is the turns' values so far, the latest for each slot."""
    labels, outcomes = iter(predicted), []
    for dialogue in truth:
        wanted: dict[str, str] = {}
        tracked: dict[str, str] = {}
        for turn, label in zip(dialogue, labels, strict=False):
            wanted, tracked = wanted | turn.label.informs, tracked | label.informs
            outcomes.append((wanted == tracked, turn.label.requests == label.requests))
    joint, requests = (100 * fmean(column) for column in zip(*outcomes, strict=True))
    return {"joint_goal": joint, "turn_request": requests}


def _turn(written: dict[str, Any]) -> Turn:
    pairs = [(slot.strip(), value.strip()) for slot, value in written["turn_label"]]
    informs = {slot: _SPELLINGS.get(value, value) for slot, value in pairs if slot in SLOTS}
    requests = frozenset(value for slot, value in pairs if slot == "request")
    return Turn(written["system_transcript"], written["transcript"], Label(informs, requests))


def _read(data: Path, name: str) -> Any:
    return json.loads(read_text(find_file(data / NAME / name, NAME)))
