"""What the servers are asked, and the large table that one of them is given."""

import csv
import gzip
import json
import random
import shutil
import string
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

TOWN = Path(__file__).resolve().parents[2] / "examples/town"

Script = Sequence[str]
"""The user's side of one conversation."""


class Scripts(NamedTuple):
    """No server hears a measured conversation twice, so a cache gains only what it would in real use."""

    warm_up: list[Script]
    latency: list[Script]
    throughput: list[Script]


def read_scripts(data: Path, share: float) -> Scripts:
    """`share` of CamRest676's conversations, which have about four turns each."""
    text = gzip.decompress((data / "camrest676/CamRest676.json.gz").read_bytes()).decode()
    dialogues = json.loads(text[text.index("[") :])  # a notice precedes the JSON
    scripts: list[Script] = [[turn["usr"]["transcript"] for turn in dialogue["dial"]] for dialogue in dialogues]
    return Scripts(scripts[-16:], scripts[: round(100 * share)], scripts[100 : 100 + round(560 * share)])


def first_turns(scripts: Sequence[Script], count: int) -> Script:
    return list(islice(cycle(chain.from_iterable(scripts)), count))


def with_new_words(scripts: Sequence[Script]) -> Iterator[Script]:
    """The scripts over and over, with three words in every turn that nobody has said before."""
    rng = random.Random(0)
    for script in cycle(scripts):
        yield [" ".join([text, *(_invent_word(rng) for _ in range(3))]) for text in script]


def hard_searches(count: int) -> list[Script]:
    """Ranges, negations and sorts. Their values vary, so that few are answered from a cache."""
    rng = random.Random(0)
    with (TOWN / "restaurant.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))

    def script() -> Script:
        first, second = rng.sample(rows, 2)
        low = rng.randint(250, 400) / 100
        return [
            f"a restaurant in the {first['area']}, anything but {first['food']}",
            f"with a rating between {low} and {low + rng.randint(60, 100) / 100:.2f}",
            f"not {second['food']} either",
            rng.choice(["which is the best rated?", "which is the cheapest?"]),
        ]

    return [script() for _ in range(count)]


def write_large_town(folder: Path, size: int) -> Path:
    """The sample town with `size` restaurants. Its cuisines and areas stay, so a lookup matches thousands of rows."""
    rng = random.Random(0)
    shutil.copytree(TOWN, folder)
    with (TOWN / "restaurant.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with (folder / "restaurant.csv").open("a", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        for number, row in enumerate(islice(cycle(rows), size - len(rows))):
            name, street = _invent_word(rng).title(), _invent_word(rng).title()
            own = {"name": f"{name} Kitchen", "phone": f"01632 {number:06}", "address": f"{number % 200} {street} Road"}
            writer.writerow(row | own)
    return folder


def _invent_word(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=8))
