"""What the decoder writes. A turn is a few passes, and each pass is one of

    <fallback>
    <find:TABLE> edit… <run>      change what is wanted, and look it up
    <book>
    speech… <end>                 or <more>, where another table's turn follows

Speech is runs of plain words, tags that are filled with facts, and markers that licence a claim.
"""

import re
from typing import NamedTuple

START = "<start>"

POINTED_EDITS = frozenset({"is", "min", "max", "like"})
"""Followed by a pointer to their value. `like` holds only while something matches it."""
COLUMN_EDITS = POINTED_EDITS | {"any", "yes", "no", "ask"}
EDITS = COLUMN_EDITS | {"another", "suggest", "reserve", "also"}
"""`also` says that a request to another table will follow."""

WANTS = {"want": "is", "from": "min", "upto": "max"}
"""Tags that repeat what the user asked for, and the condition that each stands for."""
OUTCOMES = frozenset({"confirmed", "refused", "failed", "unknown"})
DENIALS = frozenset({"none", "nomore", "unlisted", "unavailable"})
MARKERS = OUTCOMES | DENIALS
ENDINGS = frozenset({"run", "book", "end", "more", "fallback"})
FULL_STOPS = frozenset(".?!")

_TAG = re.compile(r"<([a-z]+)(?::([^=]+?)(?:=(.+))?)?>")


class Symbol(NamedTuple):
    kind: str
    name: str = ""
    """A table or a column; for the kind `text`, the words."""
    value: str = ""
    """In a training target, the right value. In a vocabulary, only where the model has no pointer."""

    @classmethod
    def parse(cls, token: str) -> "Symbol":
        tag = _TAG.fullmatch(token)
        return cls(tag[1], tag[2] or "", tag[3] or "") if tag else cls("text", token)

    def token(self, *, with_value: bool = False) -> str:
        if self.kind == "text":
            return self.name
        value = f"={self.value}" if with_value and self.value else ""
        return f"<{self.kind}:{self.name}{value}>" if self.name else f"<{self.kind}>"


class Request(NamedTuple):
    table: str
    edits: tuple[Symbol, ...] = ()
