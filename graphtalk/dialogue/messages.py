"""What an engine is given: a user's message, or a turn that has already been answered."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from graphtalk.dialogue.reply import ACTION_TYPES, Action, Reply
from graphtalk.text.english import outcome_told
from graphtalk.text.tokens import squash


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

    def outcome(self, due: Action) -> Action:
        """What became of the action that a replay of this turn arrives at. It has an `id` only if it is on record."""
        if self.actions is None:
            status, reference = outcome_told(self.response or "")
            return replace(due, status=status, reference=reference)
        recorded = next(filter(due.asks_for, self.actions), None)
        return replace(recorded, booking_id=due.booking_id) if recorded else replace(due, status="failed")

    def reads_back(self, replayed: Reply) -> bool:
        """Whether the user was shown this reply. On another day, or with other tables, a replay proposes otherwise."""
        return squash(replayed.response) in squash(self.response or "")
