"""What a simulated user wants, how it is checked, and how the model is told of it."""

from collections.abc import Collection, Iterable, Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from graphtalk.errors import InputError
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk.text.tokens import squash

MAX_VALUE = 200


class Goal(Struct, frozen=True):
    domain: str
    inform: dict[str, str | None] = {}
    """By slot, the user's value, or None to have one chosen."""
    request: tuple[str, ...] = ()
    book: bool = False


class WrittenGoal(Struct, forbid_unknown_fields=True):
    """`inform` lists slots, or gives their values. A null is chosen from the KB."""

    domain: str
    inform: list[str] | dict[str, Annotated[str, Meta(max_length=MAX_VALUE)] | bool | int | float | None] = []
    request: list[str] = []
    book: bool = False


def feature_names(goal: Goal, *, observed: bool, setback: bool = False) -> list[str]:
    """The ones in a goal's binary encoding.

    The paper's are the domain, the slots and the booking. An `observed` goal is one that the text follows
    exactly. It also says which yes/no slots are unwanted, and whether a search or a booking fails on the way.
    """
    names = ["domain", *(f"inform {slot}" for slot in goal.inform), *(f"request {slot}" for slot in goal.request)]
    names += ["book"] * goal.book
    if observed:
        names += ["observed", *(f"deny {slot}" for slot, value in goal.inform.items() if value == "no")]
        names += ["setback"] * setback
    return [f"{goal.domain}: {name}" for name in names]


def encode(goals: Sequence[Collection[str]], features: Sequence[str]) -> NDArray[np.float32]:
    """(goal, feature), from each goal's feature names."""
    return np.array([[feature in names for feature in features] for names in map(set, goals)], np.float32)


def check_goals(written: object, schema: Schema, features: Collection[str]) -> list[Goal]:
    """Goals as JSON has them, spelt as the schema does. Refuses what the model with these features never learnt."""
    try:
        entries = msgspec.json.decode(msgspec.json.encode(written), type=list[WrittenGoal])
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        example = '[{"domain": "…", "inform": {"slot": "value"}, "request": ["slot"], "book": false}]'
        raise InputError(f"The goals cannot be read ({error}). Write them as {example}.") from error
    if not entries:
        raise InputError("There are no goals. Give at least one.")
    tables = [table for table in schema.tables if f"{table.name}: domain" in features]
    goals: dict[str, Goal] = {}
    for entry in entries:
        table = next((table for table in tables if squash(table.name) == squash(entry.domain)), None)
        if table is None:
            raise InputError(f"There is no domain {entry.domain[:MAX_VALUE]!r}. The known ones are {_list(tables)}.")
        if table.name in goals:
            raise InputError(f"There are two goals for {table.name}. Merge them into one.")
        goals[table.name] = _check_goal(entry, table, features)
    return list(goals.values())


def _check_goal(entry: WrittenGoal, table: TableSchema, features: Collection[str]) -> Goal:
    def slot(name: str, use: str) -> str:
        known = [slot for slot in table.columns + table.details if f"{table.name}: {use} {slot.name}" in features]
        named = [slot for slot in known if squash(slot.name) == squash(name)]
        named += [slot for slot in known if squash(name) in map(squash, slot.labels)]
        if not named:
            raise InputError(
                f"{table.name} has no slot {name[:MAX_VALUE]!r} to {use}. The known ones are {_list(known)}."
            )
        return named[0].name

    values = entry.inform if isinstance(entry.inform, dict) else dict.fromkeys(entry.inform)
    inform = {slot(name, "inform"): _text(value) for name, value in values.items()}
    request = tuple(dict.fromkeys(slot(name, "request") for name in entry.request))
    if entry.book and not table.details:
        raise InputError(f'{table.name} cannot be booked. Set "book" to false.')
    book = entry.book or (table.key is not None and any(detail.name in inform for detail in table.details))
    return Goal(table.name, inform, request, book)


def _text(value: str | float | None) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else " ".join(str(value).split()) or None


def _list(things: Iterable[TableSchema | Column]) -> str:
    return ", ".join(thing.name for thing in things) or "none"
