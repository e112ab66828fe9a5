"""What the policy knows of a turn, apart from the conversation and the tables."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct


class Situation(Struct, frozen=True):
    now: datetime
    metadata: Mapping[str, Any] = {}
    """The turn request's own. A booking takes its name, phone, email and note from here."""
    action_types: frozenset[str] = frozenset({"book"})
    """The types of action that whoever runs them can take."""
    confirm: bool = True
    """Read a booking back, and wait for a yes."""
    text: str = ""
    """The message as it was typed. A yes or a request to book is checked against it."""
