"""What an engine is given: a user's message, or a turn that has already been answered."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct

from graphtalk.dialogue.reply import ACTION_TYPES, Action


class UserMessage(Struct, frozen=True):
    text: str
    now: datetime
    explain: bool = False
    metadata: Mapping[str, Any] = {}
    action_types: frozenset[str] = frozenset(ACTION_TYPES)
    """Those that whoever runs the actions can carry out."""


class PastTurn(Struct, frozen=True):
    """A part of a transcript. Either side may have spoken alone."""

    text: str | None
    response: str | None
    actions: list[Action] | None = None
    """What the turn did, where that is on record. None leaves it to be read from `response`."""
