"""The format of a test file: one conversation a line, with the checks that must hold. docs/console.md describes it."""

import re
from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from graphtalk.dialogue.reply import Details
from graphtalk.errors import InputError
from graphtalk.kb.decoding import decode, read_file
from graphtalk.kb.json_text import json_values
from graphtalk.text.tokens import check_message

DEFAULT_NOW = datetime(2026, 12, 26, 10)
"""A Saturday. The clock stands still, so that a test which says "tomorrow" passes on any day."""

Phrase = Annotated[str, Meta(pattern=r"\S")]

_EXAMPLE = '{"turns": [{"user": "Any Thai food?", "says": ["Lantern House"]}]}'


class _Strict(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Refuses unknown keys, so that a misspelt check cannot pass."""


class Cell(_Strict, frozen=True):
    """The reply says `values[name]`, where `name` is the row that reply number `turn` named at `place`."""

    turn: int
    place: int
    values: dict[str, Phrase]


class Step(_Strict, frozen=True):
    """A message, and the checks on its reply."""

    user: str
    rows: list[Phrase] | None = None
    min_rows: Annotated[int, Meta(ge=0)] | None = None
    first: list[Phrase] | None = None
    new_row: bool | None = None
    cell: Cell | None = None
    says: list[Phrase | list[Phrase]] = []
    not_says: list[Phrase] = []
    count: int | None = None
    none: bool | None = None
    answer: Literal["yes", "no"] | None = None
    declines: bool | None = None
    handoff: bool | None = None
    understood: bool | None = None


class Booking(_Strict, frozen=True):
    item: Phrase | None = None
    """Any cell of the row. A taxi has none."""
    details: Details = {}
    """The booking may have others too."""


class Case(_Strict, frozen=True, kw_only=True):
    """A conversation. `msgspec.json.encode` gives its line."""

    kind: str | None = None
    kb: Phrase | None = None
    now: datetime = DEFAULT_NOW
    turns: Annotated[list[Step], Meta(min_length=1)]
    bookings: list[Booking] = []
    bookings_on_the_way: list[Booking] = []
    may_ask: bool = False


def read_cases(path: Path) -> Iterator[tuple[int, Case]]:
    """Each conversation with its line. Raises `InputError` for one that cannot be played, or a file with none."""
    values = list(json_values(decode(read_file(path), str(path)), str(path)))
    if not values:
        raise InputError(f"{path} holds no conversation. Give one a line, as in {_EXAMPLE}.")
    for line, value in values:
        try:
            yield line, _case(value)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from error


def _case(value: Any) -> Case:
    if isinstance(value, dict) and "now" in value:
        try:
            value["now"] = datetime.fromisoformat(value["now"])
        except (TypeError, ValueError) as error:
            raise InputError('"now" is not a time in ISO 8601. Write it as in "2027-01-04T10:00".') from error
    try:
        case = msgspec.convert(value, Case, strict=False)  # `json_values` gives numbers as text
    except msgspec.ValidationError as error:
        raise InputError(_explain(str(error))) from error
    for number, step in enumerate(case.turns):
        check_message(step.user)
        if step.cell and not -number <= step.cell.turn < number:
            raise InputError(f'"cell" looks at reply {step.cell.turn}. Name an earlier reply, counting from 0.')
    return case


def _explain(complaint: str) -> str:
    unknown = re.match(r"Object contains unknown field `(.*?)`(?: - at `\$.*\.(\w+)(?:\[\d+\])?`)?$", complaint)
    if not unknown:
        return f"{complaint}. Write a conversation as in {_EXAMPLE}."
    holders: dict[str | None, type[Struct]] = {None: Case, "turns": Step, "cell": Cell}
    keys = holders.get(unknown[2], Booking).__struct_fields__
    guess = "".join(f'Did you mean "{near}"? ' for near in get_close_matches(unknown[1], keys, 1))
    where = f'in "{unknown[2]}"' if unknown[2] else "in a conversation"
    return f'there is no key "{unknown[1]}" {where}. {guess}Use one of: {", ".join(keys)}.'
