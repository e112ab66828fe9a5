"""MultiWOZ as a corpus: its restaurant, hotel, attraction, train and taxi conversations.

A lookup is made wherever the belief state changes, and a booking wherever the wizard records one or turns one down.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.symbols import Request, Symbol
from graphtalk.seq2seq.values import resolve
from graphtalk_model.corpora.dialogue import FIRST_DAY, Corpus, Dialogue, Turn
from graphtalk_model.corpora.multiwoz_files import DONT_CARE, Exchange, exchanges, read_databases, read_splits
from graphtalk_model.corpora.multiwoz_schema import TABLES, column_name, town_schema

NAMES = WHOLE, SINGLE = "multiwoz", "multiwoz-single"
CREDIT = "MultiWOZ: Budzianowski et al. (2018), with the corrected text of Zang et al. (2020), MIT."
CONFIG = {
    **{"rnn_dim": 96, "rnn_layers": 2, "dropout": 0.1, "link_noise": 0.003, "settings": {"window": 2}},
    **{"epochs": 8, "batch_size": 128, "shuffles": 1, "averaging": 0.995},
}
_BOUNDS = {"leaveAt": "min", "arriveBy": "max"}
_REFUSAL = re.compile(r"(?i)sorry|unfortunately|unable|unsuccessful")
_CAR = re.compile(r"(?i)[^.?!]*\b(?:audi|bmw|ford|honda|lexus|skoda|tesla|toyota|volkswagen|volvo)\b[^.?!]*[.?!]?")
"""A sentence that gives a taxi's make, which the wizard's tool drew at random, and no table holds."""

Edit = Callable[[str, str, str], Symbol | None]
"""What a domain's slot and its value come to."""


def dialogues(name: str, data: Path) -> dict[str, dict[str, Any]]:
    """By split and id. `SINGLE` leaves out those whose id marks them as multi-domain."""
    splits = read_splits(data).items()
    return {split: {key: it for key, it in each.items() if name == WHOLE or "MUL" not in key} for split, each in splits}


def corpus(name: str, data: Path) -> Corpus:
    splits, databases = dialogues(name, data), read_databases(data)
    schema = town_schema(databases, splits["train"].values())
    catalog = Catalog(schema, databases)
    edit = cache(lambda domain, slot, value: _edit(catalog, domain, slot, value))

    @cache
    def read(split: str) -> list[Dialogue]:
        in_town = (it for it in splits[split].values() if not (it["goal"].get("police") or it["goal"].get("hospital")))
        return [list(_turns(exchanges(dialogue), edit)) for dialogue in in_town]

    return Corpus(schema, databases, CREDIT, read, CONFIG)


def _turns(found: list[Exchange], edit: Edit) -> Iterator[Turn]:
    for before, now in zip([Exchange("", "", {}, {}), *found], found, strict=False):
        changed = [(*slot, value) for slot, value in now.belief.items() if before.belief.get(slot) != value]
        requests, made, response = [], None, _CAR.sub("", now.wizard)
        for table in TABLES:
            edits = [symbol for each in changed if each[0] == table.name and (symbol := edit(*each))]
            if table.details and (new := now.booked.get(table.name, [])[len(before.booked.get(table.name, [])) :]):
                edits, made = [*edits, Symbol("reserve")], new[-1]
            requests += [Request(table.name, tuple(edits))] if edits else []
        if made is not None:
            yield Turn(now.user, requests, response, outcome="confirmed", reference=made.get("reference"))
        else:
            yield Turn(now.user, requests, response, outcome="refused" if _REFUSAL.search(now.wizard) else None)


def _edit(catalog: Catalog, domain: str, slot: str, value: str) -> Symbol | None:
    """With the value as the linker gives it. None where it gives none."""
    table = catalog.schema.table(domain)
    column = table.slot(column_name(domain, slot)) if table else None
    if not table or not column:
        return None
    if value == DONT_CARE:
        return Symbol("any", column.name) if column.searched else None
    if column.kind == "flag":
        return Symbol("no" if value == "no" else "yes", column.name)
    places = [*(f"{other.name}.{other.key}" for other in TABLES), "station"]
    for unit in catalog.linker.link(value.title(), today=FIRST_DAY):
        for link_type in places if column.kind == "place" else [table.link_type(column)]:
            if read := resolve(column, link_type, unit.links, FIRST_DAY):
                return Symbol(_BOUNDS.get(column.name, "is") if column.searched else "is", column.name, read)
    return None
