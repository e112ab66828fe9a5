"""Reads MultiWOZ in its official layout: dialogues with their goals and belief states, and the databases."""

import gzip
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, load_kb

Belief = dict[tuple[str, str], str]
"""By (domain, slot), a lower-case value or DONT_CARE."""

DONT_CARE = "dontcare"
_UNSET = ("", "not mentioned", "none", "not men", "not")
_DONT_CARE = ("dont care", "don't care", "do n't care", "doesn't care", "does not care", "any")
_LISTS = {"dev": "valListFile", "test": "testListFile"}
_SPLIT_FILES = {"train": "train.json", "dev": "val.json", "test": "test.json"}


class Exchange(NamedTuple):
    user: str
    wizard: str
    belief: Belief
    booked: dict[str, list[dict[str, str]]]


def find_folder(data: Path) -> Path:
    """`data` may be the corpus itself, or the folder of all corpora."""
    return data / "multiwoz" if (data / "multiwoz").is_dir() else data


def read_splits(data: Path) -> dict[str, dict[str, Any]]:
    """By split and id, each dialogue's JSON. `data` is a folder, or a zip of the release or of one split."""
    files = _Files(find_folder(data))
    if (whole := files.read("data.json")) is None:
        found = {split: files.read(name) for split, name in _SPLIT_FILES.items()}
        if not any(found.values()):
            raise InputError(
                f"{data} has no MultiWOZ. Run `graphtalk data fetch multiwoz`, or give --data its folder or zip."
            )
        return {split: json.loads(text or "{}") for split, text in found.items()}
    dialogues = json.loads(whole)
    splits: dict[str, dict[str, Any]] = {"train": dialogues}
    for split, name in _LISTS.items():
        listed = files.read(f"{name}.txt") or files.read(f"{name}.json")
        if listed is None:
            raise InputError(f"{data} has no {name}.txt. Unpack the whole MultiWOZ release there.")
        splits[split] = {key: dialogues.pop(key) for key in listed.decode().split() if key in dialogues}
    return splits


def read_databases(data: Path) -> KnowledgeBase:
    folder = find_folder(data)
    folder = folder.parent if folder.is_file() else folder
    folder = folder / "db" if (folder / "db").is_dir() else folder
    files = [folder / f"{name}_db.json" for name in ("restaurant", "hotel", "attraction", "train")]
    return KnowledgeBase({name: table for file in files for name, table in load_kb(file).tables.items()})


def exchanges(dialogue: dict[str, Any]) -> list[Exchange]:
    log = dialogue["log"]
    found = []
    for user, wizard in zip(log[::2], log[1::2], strict=False):
        belief, booked = {}, {}
        for domain, parts in wizard["metadata"].items():
            booked[domain] = parts["book"].get("booked", [])
            for slot, value in (parts["semi"] | parts["book"]).items():
                if isinstance(value, str) and (value := value.strip().lower()) not in _UNSET:
                    belief[domain, slot] = DONT_CARE if value in _DONT_CARE else value
        found.append(Exchange(" ".join(user["text"].split()), " ".join(wizard["text"].split()), belief, booked))
    return found


class _Files:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, name: str) -> bytes | None:
        if self._path.is_file() and zipfile.is_zipfile(self._path):
            with zipfile.ZipFile(self._path) as archive:
                return next((archive.read(entry) for entry in archive.namelist() if Path(entry).name == name), None)
        if (self._path / name).is_file():
            return (self._path / name).read_bytes()
        packed = self._path / f"{name}.gz"
        return gzip.decompress(packed.read_bytes()) if packed.is_file() else None
