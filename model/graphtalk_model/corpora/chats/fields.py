"""What chat exports call their columns and keys."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from graphtalk.text.tokens import squash

_DIALOGUE = ("conversation", "dialogue", "dialog", "chat", "conv", "session", "thread", "ticket", "transcript", "call")
# Squashed, and the surest first: beside a "role" column, "author" holds people's names.
_NAMES = {
    "conversation": [*(word + end for end in ("id", "number", "no", "") for word in _DIALOGUE), "id"],
    "speaker": [
        *("role", "speakerrole", "speakertype", "senderrole", "sendertype", "authorrole", "authortype", "speaker"),
        *("side", "direction", "from", "sender", "author", "participant", "actor", "who", "speakername", "sendername"),
    ],
    "text": [
        *("content", "text", "messagetext", "messagebody", "message", "utterance", "plainbody", "body", "msg"),
        *("parts", "value", "htmlbody", "commentbody", "comment"),
    ],
    "messages": ["messages", "turns", "utterances", "conversations", "conversation", "dialogue", "dialog", "chat"],
    "position": [
        *("messageindex", "messagenumber", "sequence", "seq"),
        *("turn", "turnid", "turnindex", "turnnumber", "turnno", "position"),
    ],
    "time": [
        start + word + end
        for start in ("", "message", "comment")
        for word in ("timestamp", "sentat", "createdat", "datetime", "time", "createdtime", "created", "sent", "ts")
        for end in ("", "utc")
    ],
    "date": ["date", "messagedate", "sentdate", "datesent", "createddate", "datecreated", "dateutc"],
    "public": ["public", "ispublic", "commentpublic", "publiccomment"],
    "private": ["private", "isprivate", "internal", "isinternal", "isnote", "redacted"],
    "kind": ["type", "messagetype", "commenttype", "kind", "visibility"],
    # Those of one product each: Intercom, Zendesk, Rasa and Twitter.
    "part": ["parttype", "conversationparttype"],
    "author": ["authorid"],
    "requester": ["requesterid"],
    "event": ["event", "typename"],
    "tracker": ["senderid", "conversationid"],
    "data": ["data"],
    "tweet": ["tweetid"],
    "parent": ["inresponsetotweetid", "inreplytotweetid", "inreplytostatusid"],
    "inbound": ["inbound"],
}


def find_field(field: str, names: Iterable[str]) -> str | None:
    """The one of `names` that stands for `field`, whatever its case or spacing."""
    return _find(field, tuple(names))


def get_field(fields: Mapping[str, Any], field: str) -> Any:
    name = find_field(field, fields)
    return None if name is None else fields[name]


def has_fields(names: Iterable[str], *fields: str) -> bool:
    return all(find_field(field, names) for field in fields)


def missing_fields(header: list[str]) -> list[str]:
    return [field for field in ("conversation", "speaker", "text") if find_field(field, header) is None]


@lru_cache(maxsize=4096)  # every message of a file has the same keys
def _find(field: str, names: tuple[str, ...]) -> str | None:
    by_key = {squash(name): name for name in reversed(names)}
    return next((by_key[key] for key in _NAMES[field] if key in by_key), None)
