"""What plain English says about a schema and its values, whatever the domain."""

import re
from functools import cache
from typing import Literal

from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.text import english
from graphtalk.text.tokens import words

Direction = Literal["from", "to"]

NUMBERS = tuple(english.NUMBERS)
"""The word for each number, by position."""

# Words that mean the same column, whichever of them a schema uses.
_THESAURUS = (
    ("area", "part of town", "side of town", "part of the city", "location", "neighborhood"),
    ("people", "person", "persons", "guests", "guest", "adults", "tickets", "ticket", "seats", "seat", "passengers"),
    ("nights", "night", "days"),
    ("stars", "star"),
    ("internet", "wifi", "wi - fi"),
    ("postcode", "post code"),
    ("phone", "phone number"),
    ("price range", "pricing"),
)

_DIRECTION = re.compile(
    r"\b(?:(from|leav\w*|depart\w*|origin|out of|pick\w*(?: \w+)? up|pickup|open\w*)"
    r"|(to|into|for|arriv\w*|destination|reach\w*|head\w*|going|gets?(?: \w+)? (?:there|in)|clos(?:es|ing)))\b"
)
_CLOCK = re.compile(r"(\d{1,2})(?:[:.](\d\d))?(?::\d\d)? ?(?:([ap])\.?m\.?)?")
_NUMBER = re.compile(r"(?:0|[1-9]\d{0,2}(?:,?\d{3})?)(?:\.\d+)?")


@cache
def names_of(thing: Column | TableSchema) -> tuple[str, ...]:
    """What a column or table is called, in lower-case words: its labels, and its name taken apart."""
    spelt_out = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", thing.name)
    names = [" ".join(words(name)).removeprefix("number of ") for name in (*thing.labels, spelt_out)]
    names += [word for group in _THESAURUS if set(group).intersection(names) for word in group]
    return tuple(dict.fromkeys(name for name in names if name not in english.FUNCTION_WORDS)) or (thing.name,)


def directions_in(text: str) -> list[Direction]:
    """Whether each cue in lower-case `text` speaks of setting out or of arriving."""
    return ["from" if found[1] else "to" for found in _DIRECTION.finditer(text)]


@cache
def direction(column: Column) -> Direction | None:
    """The end of a journey that a column describes, if it does."""
    cues = directions_in(names_of(Column(column.name))[0]) or directions_in(column.label.lower())
    return cues[0] if cues and column.kind != "flag" else None


def clock(text: str) -> str | None:
    """ "7:30 pm" as "19:30". A bare number is not a time."""
    found = _CLOCK.fullmatch(text.lower())
    if not found or not (found[3] or ":" in text):
        return None
    hour = int(found[1]) % 12 + 12 * (found[3] == "p") if found[3] else int(found[1])
    return f"{hour:02}:{found[2] or '00'}"


def number(text: str) -> str | None:
    """ "four", "4" and "4.0" as "4". A phone number is not a quantity."""
    if text.lower() in NUMBERS:
        return str(NUMBERS.index(text.lower()))
    return f"{float(text.replace(',', '')):.10g}" if _NUMBER.fullmatch(text) else None


def canonical(value: str) -> str:
    """The form in which values are compared."""
    return clock(value) or number(value) or re.sub(r" (?=n?')", "", " ".join(words(value)))
