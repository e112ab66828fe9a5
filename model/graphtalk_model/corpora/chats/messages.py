"""One message of a chat export: who wrote it, its text without markup, and whether the customer saw it."""

import html
import re
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from bs4 import BeautifulSoup

from graphtalk.errors import InputError
from graphtalk.kb.cells import tidy
from graphtalk.text.tokens import fold, squash
from graphtalk_model.corpora.chats.fields import find_field, get_field

_BLOCKS = "p|br|div|li|ul|ol|h[1-6]|hr|table|tr|td|th|pre|blockquote|img|html|body|script|style"
_TAG = re.compile(rf"</[a-z][\w:-]*>|<!--|<(?:{_BLOCKS}|a|b|i|u|em|strong|span|font)(?:\s[^<>]*=[^<>]*|\s*/?)>", re.I)
_YES = {"true", "t", "yes", "y", "1", "1.0"}
_NO = {"false", "f", "no", "n", "0", "0.0"}
_NOTE = re.compile(r"(?:private|internal)(?:comment)?|(?:private|internal|agent)?note(?:s|and.*)?|whisper")
_SEEN_PARTS = {"", "comment", "assignment", "open", "close", "quickreply", "message", "conversation", "reply", "text"}
"""Intercom's parts whose body is a reply. It has dozens of other types, and adds more."""


class Message(NamedTuple):
    place: str
    """The file and line, for an error."""
    speaker: str
    text: str


class Chat(NamedTuple):
    name: str
    messages: list[Message]


class Record(NamedTuple):
    """A message as the file has it."""

    place: str
    fields: Mapping[str, Any]


class NotChatsError(InputError):
    """A file that holds something else. Among other files, it is left out with a warning."""


def warn(message: str) -> None:
    """Shown without a line of our source, since the message has the place in the user's file."""
    warnings.warn_explicit(message, UserWarning, "graphtalk", 0)


def read_message(record: Record) -> Message:
    """A private note has no text."""
    place, fields = record
    if _is_private(fields, place):
        return Message(place, "", "")
    speaker, text = get_field(fields, "speaker"), without_markup(text_of(get_field(fields, "text"), place))
    if isinstance(speaker, dict):  # {"author": {"role": "user"}}
        speaker = get_field(speaker, "speaker") or speaker.get("type") or speaker.get("name")
    speaker = text_of(speaker, place)
    if find_field("part", fields):
        speaker = {"lead": "user", "team": "assistant"}.get(speaker.lower(), speaker)
    if text and not speaker:
        raise InputError(f'{place}: "{text[:40]}" has no speaker. Say whether the user or the assistant wrote it.')
    if find_field("text", fields) is None and not {"tool_calls", "function_call"} & set(fields):
        raise NotChatsError(f'{place}: the message has no "content" (it has {", ".join(fields)[:200]}). Rename a key.')
    return Message(place, speaker, text)


def text_of(content: Any, place: str) -> str:
    """Of content given as parts, the text. Images, files and tool calls have none."""
    if isinstance(content, dict):
        content = content.get("parts", [content])
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    if not all(text is None or isinstance(text, str) for text in texts):
        raise InputError(f'{place}: a value is neither text nor a list of parts such as {{"text": "…"}}. Make it text.')
    return tidy(" ".join(filter(None, texts)))


def without_markup(text: str) -> str:
    """Plain text keeps its angle brackets, as in "under <5 km>" or "<ann@example.com>"."""
    if not _TAG.search(text):
        text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
        if not _TAG.search(text):
            return tidy(text)
    page = BeautifulSoup(text, "html.parser")
    for unsaid in page.select("head, script, style, blockquote, .gmail_quote, .signature"):
        unsaid.extract()
    for block in page.find_all(re.compile(f"^(?:{_BLOCKS})$")):
        block.insert_before(" ")
        block.insert_after(" ")
    return tidy(page.get_text())


def read_flag(fields: Mapping[str, Any], field: str, place: str) -> bool | None:
    """None where there is no such field, or it is empty."""
    value = get_field(fields, field)
    word = fold(str(value)).strip() if isinstance(value, str | bool) else ""
    if word in ("public", "private", "internal"):
        return (word == "public") == (field == "public")
    if word and word not in _YES | _NO:
        raise InputError(f'{place}: "{find_field(field, fields)}" is "{word[:40]}". Make it true or false.')
    return word in _YES if word else None


def _is_private(fields: Mapping[str, Any], place: str) -> bool:
    if read_flag(fields, "public", place) is False or read_flag(fields, "private", place):
        return True
    if squash(str(get_field(fields, "part") or "")) not in _SEEN_PARTS:
        return True
    kinds = (fields[name] for name in fields if find_field("kind", [name]))
    return any(isinstance(kind, str) and _NOTE.fullmatch(squash(kind)) for kind in kinds)
