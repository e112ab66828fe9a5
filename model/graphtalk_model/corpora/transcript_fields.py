"""What chat exports call their columns and keys."""

from collections.abc import Iterable
from functools import lru_cache

from graphtalk.text.tokens import squash

_DIALOGUE = ("conversation", "dialogue", "dialog", "chat", "conv", "session", "thread", "ticket", "transcript", "call")
# Squashed, and the surest first: beside a "role" column, "author" holds people's names.
_NAMES = {
    "conversation": [*(word + end for end in ("id", "number", "no", "") for word in _DIALOGUE), "id"],
    "speaker": [
        *("role", "speakerrole", "speakertype", "senderrole", "sendertype", "authorrole", "authortype", "speaker"),
        *("side", "direction", "from", "sender", "author", "participant", "actor", "who", "speakername", "sendername"),
    ],
    "text": ["content", "text", "messagetext", "messagebody", "message", "utterance", "body", "msg", "parts", "value"],
    "messages": ["messages", "turns", "utterances", "conversations", "conversation", "dialogue", "dialog", "chat"],
    "position": [
        *("messageindex", "messagenumber", "sequence", "seq"),
        *("turn", "turnid", "turnindex", "turnnumber", "turnno", "position"),
    ],
    "time": ["timestamp", "sentat", "createdat", "datetime", "time"],
}


def find_field(field: str, names: Iterable[str]) -> str | None:
    """The one of `names` that stands for `field`, whatever its case or spacing."""
    return _find(field, tuple(names))


def missing_fields(header: list[str]) -> list[str]:
    return [field for field in ("conversation", "speaker", "text") if find_field(field, header) is None]


@lru_cache(maxsize=256)  # every message of a file has the same keys
def _find(field: str, names: tuple[str, ...]) -> str | None:
    by_key = {squash(name): name for name in reversed(names)}
    return next((by_key[key] for key in _NAMES[field] if key in by_key), None)
