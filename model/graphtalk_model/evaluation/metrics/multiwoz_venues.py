"""Finds the venues that fit a MultiWOZ belief state, by the standard evaluator's rules."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from graphtalk.kb.decoding import read_file

DOMAINS = ("attraction", "hotel", "restaurant", "train")
_FUZZY = {"name", "food", "departure", "destination"}
_LEAST_SIMILARITY = 90
_NO_PREFERENCE = re.compile(r"do ?n[o']?t ?care|not mentioned")
_UNSEARCHED = {"location", "openhours", "introduction", "signature", "takesbookings"}


class Venues:
    """The raw databases are read, not a `KnowledgeBase`, since the rules turn on their spelling and their "?" cells."""

    def __init__(self, db_folder: Path) -> None:
        self._rows = {domain: _read_rows(db_folder / f"{domain}_db.json") for domain in DOMAINS}
        self._fitting: dict[tuple[str, str, str], frozenset[int]] = {}

    def find(self, domain: str, constraints: Mapping[str, str]) -> set[str]:
        """The ids of the venues that fit. Slots that are no column, such as a booking's, are passed over."""
        rows = self._rows[domain]
        found = set(range(len(rows)))
        for slot, value in normalize_constraints(constraints).items():
            if rows and slot in rows[0] and not _NO_PREFERENCE.fullmatch(value):
                if (key := (domain, slot, value)) not in self._fitting:
                    cells = {cell for cell in {row.get(slot, "") for row in rows} if _fits(slot, cell, value)}
                    self._fitting[key] = frozenset(at for at, row in enumerate(rows) if row.get(slot, "") in cells)
                found &= self._fitting[key]
        return {rows[at]["trainid" if domain == "train" else "id"] for at in found}


def normalize_constraints(constraints: Mapping[str, str]) -> dict[str, str]:
    slots = {_slot(slot): value for slot, value in constraints.items()}
    return {slot: _value(slot, value) for slot, value in slots.items()}


def _read_rows(path: Path) -> list[dict[str, str]]:
    return [
        {_slot(column): cell for column, cell in row.items() if isinstance(cell, str) and column not in _UNSEARCHED}
        for row in json.loads(read_file(path))
    ]


def _slot(name: str) -> str:
    name = name.lower().replace(" ", "")
    return {"leaveat": "leave", "arriveby": "arrive"}.get(name, name)


def _value(slot: str, value: str) -> str:
    if slot in _FUZZY:
        return re.sub(r" ?& ?", " and ", value.strip().lower()).replace(" '", "'")
    if slot in ("leave", "arrive", "time"):
        return _time(value.strip().lower())
    if slot == "type":  # "mutliple" is the spelling of the corpus's database, which the evaluator's copy corrects
        joined = value in ("guest house", "night club", "swimming pool")
        return value.replace(" ", "") if joined else value.replace("mutliple", "multiple")
    return "yes" if slot in ("parking", "internet") and value == "free" else value


def _time(text: str) -> str:
    clock = re.fullmatch(r"(?:by|after)? *(\d\d?)(?: ?: ?(\d\d)|(?<=\d\d)(\d\d))? *(?:([ap])\.?m)?[.,?]?", text)
    if not clock:
        return text
    return f"{int(clock[1]) + (12 if clock[4] == 'p' else 0):02}:{clock[2] or clock[3] or '00'}"


def _fits(slot: str, cell: str, value: str) -> bool:
    if cell == "?":
        return True
    if slot == "leave":
        return _minutes(cell) >= _minutes(value)
    if slot == "arrive":
        return _minutes(cell) <= _minutes(value)
    return _similarity(cell, value) >= _LEAST_SIMILARITY if slot in _FUZZY else _value(slot, cell) == value


def _similarity(cell: str, value: str) -> int:
    """FuzzyWuzzy's partial ratio. RapidFuzz's own tries more alignments, and takes one guest house for another."""
    short, long = sorted((cell, value), key=len)
    starts = (max(0, block.b - block.a) for block in Levenshtein.editops(short, long).as_matching_blocks())
    return max(round(fuzz.ratio(short, long[start : start + len(short)])) for start in starts) if short else 0


def _minutes(time: str) -> int:
    """Midnight for what is no time, so that any train leaves after it and none arrives by it."""
    clock = re.match(r"(\d\d):(\d\d)", time)
    return 60 * int(clock[1]) + int(clock[2]) if clock else 0
