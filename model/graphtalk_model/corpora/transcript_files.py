"""Reads a team's own chat transcripts: JSON Lines, JSON, CSV or xlsx, with no labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import dropwhile, groupby
from pathlib import Path
from typing import Any, NamedTuple

from graphtalk.errors import InputError
from graphtalk.kb.cells import tidy
from graphtalk.kb.decoding import decode, read_file, unpack
from graphtalk.kb.json_text import is_json, json_values
from graphtalk.kb.sheets import Sheet, read_delimited
from graphtalk.kb.workbook import is_workbook, read_workbook
from graphtalk_model.corpora.speakers import Role, assign_roles
from graphtalk_model.corpora.transcript_fields import find_field, missing_fields

_EXAMPLE = '{"messages": [{"role": "user", "content": "…"}, {"role": "assistant", "content": "…"}]}'


@dataclass(frozen=True)
class Transcript:
    id: str
    """Unique in its file."""
    messages: list[tuple[Role, str]]
    """The user first, then each side in turn. There are at least two, and either side may have the last."""


class _Message(NamedTuple):
    place: str
    """The file and line, for an error."""
    speaker: str
    text: str


_Dialogue = tuple[str, list[_Message]]
_Record = tuple[str, Mapping[str, Any]]
"""A place, and the fields of the one message that stands there."""


def read_transcripts(path: str | Path) -> list[Transcript]:
    """Leaves out system messages, what the assistant says before the user has spoken, and dialogues with no answer."""
    dialogues = _read_dialogues(Path(path))
    speakers: dict[str, str] = {}
    for _, messages in dialogues:
        for message in messages:
            speakers.setdefault(message.speaker, message.place)
    roles = assign_roles(speakers)
    transcripts: dict[str, Transcript] = {}
    for name, messages in dialogues:
        if len(turns := _alternate(messages, roles)) > 1:
            while name in transcripts:
                name += f"#{len(transcripts) + 1}"
            transcripts[name] = Transcript(name, turns)
    if not transcripts:
        raise InputError(
            f"{path} holds no dialogue in which an assistant answers a user. Give one a line, as in {_EXAMPLE}, "
            "or a table with conversation, speaker and text columns."
        )
    return list(transcripts.values())


def _alternate(messages: list[_Message], roles: Mapping[str, Role | None]) -> list[tuple[Role, str]]:
    spoken = ((role, message.text) for message in messages if (role := roles[message.speaker]))
    runs = groupby(dropwhile(lambda said: said[0] != "user", spoken), key=lambda said: said[0])
    return [(role, " ".join(text for _, text in run)) for role, run in runs]


def _read_dialogues(path: Path) -> list[_Dialogue]:
    source = str(path)
    data = unpack(read_file(path), source)
    if is_workbook(data):
        sheets = read_workbook(data, source)
        chats = [sheet for sheet in sheets if not missing_fields(sheet.header)]
        return [dialogue for sheet in chats or sheets for dialogue in _from_sheet(sheet)]
    text = decode(data, source)
    if is_json(text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _from_json(text, source)
    sheet = read_delimited(text, source)
    return _from_sheet(sheet) if sheet else []


def _from_sheet(sheet: Sheet) -> list[_Dialogue]:
    header = [name for name in sheet.header if name]
    if missing := missing_fields(header):
        raise InputError(
            f'{sheet.source} has no "{missing[0]}" column (it has {", ".join(header)[:300]}). '
            "Name three columns conversation, speaker and text."
        )
    for name in filter(None, (find_field(field, header) for field in ("conversation", "speaker", "text"))):
        if header.count(name) > 1:
            raise InputError(f'{sheet.source}: the header has "{name}" twice. Rename one.')
    blank = dict.fromkeys(header, "")
    return _group(
        (f"{sheet.source}, line {number}", blank | dict(zip(sheet.header, cells, strict=False)))
        for number, cells in sheet.lines
    )


def _from_json(text: str, source: str) -> list[_Dialogue]:
    dialogues: list[_Dialogue] = []
    loose: list[_Record] = []
    for place, item in _items(text, source):
        if _is_message(item):
            loose.append((place, item))
            continue
        messages = _messages(item)
        if messages is None:
            raise InputError(f"{place}: this is no dialogue. Write it as in {_EXAMPLE}.")
        name = _text(_get(item, "conversation"), place) if isinstance(item, dict) else ""
        read = [_message(f"{place}, message {number}", fields) for number, fields in enumerate(messages, 1)]
        dialogues.append((name or str(len(dialogues) + 1), [message for message in read if message.text]))
    return dialogues + _group(loose)


def _items(text: str, source: str) -> Iterator[tuple[str, Any]]:
    """The lines of JSON Lines, or the items of a file that is one list, bare or under a key."""
    values = list(json_values(text, source))
    if len(values) == 1 and not _is_dialogue(document := values[0][1]):
        members = document.values() if isinstance(document, dict) else [document]
        if len(lists := [member for member in members if isinstance(member, list)]) == 1:
            return ((f"{source}, item {number}", item) for number, item in enumerate(lists[0], 1))
    return ((f"{source}, line {line}", value) for line, value in values)


def _messages(item: Any) -> list[Any] | None:
    if isinstance(item, dict):
        item = _get({key: value for key, value in item.items() if isinstance(value, list)}, "messages")
    return item if isinstance(item, list) else None


def _is_dialogue(item: Any) -> bool:
    """Messages that each name their conversation are a flat export, which may hold many."""
    first = (_messages(item) or [None])[0]
    return _is_message(first) and find_field("conversation", set(first) - {"id"}) is None


def _is_message(item: Any) -> bool:
    return isinstance(item, dict) and _messages(item) is None and find_field("speaker", item) is not None


def _group(records: Iterable[_Record]) -> list[_Dialogue]:
    """Gathers one message a record into dialogues, which may be interleaved."""
    groups: dict[str, list[tuple[_Message, Mapping[str, Any]]]] = {}
    name = ""
    for place, fields in records:
        # An export may give the id on a dialogue's first row only, or in a merged cell.
        name = _text(_get(fields, "conversation"), place) or name
        if (message := _message(place, fields)).text:
            if not name:
                raise InputError(f'{place}: the message belongs to no dialogue. Give it a "conversation" value.')
            groups.setdefault(name, []).append((message, fields))
    return [(name, _in_order(group)) for name, group in groups.items()]


def _in_order(group: list[tuple[_Message, Mapping[str, Any]]]) -> list[_Message]:
    """By turn number or ISO timestamp where every message has one, since exports often put the newest first."""
    for field in ("position", "time"):
        try:
            keys = [_order_key(_get(fields, field)) for _, fields in group]
        except (TypeError, ValueError, OverflowError):
            continue
        if keys[0] > keys[-1] and keys == sorted(keys, reverse=True):  # then ties are the wrong way round too
            return [message for message, _ in reversed(group)]
        return [group[at][0] for at in sorted(range(len(group)), key=keys.__getitem__)]
    return [message for message, _ in group]


def _order_key(value: str) -> float:
    try:
        return float(value)
    except ValueError:
        return datetime.fromisoformat(value).timestamp()


def _message(place: str, fields: Any) -> _Message:
    if not isinstance(fields, dict):
        raise InputError(f'{place}: a message must be an object, as in {{"role": "user", "content": "…"}}.')
    speaker, text = _get(fields, "speaker"), _text(_get(fields, "text"), place)
    if isinstance(speaker, dict):  # {"author": {"role": "user"}}
        speaker = _get(speaker, "speaker") or speaker.get("type") or speaker.get("name")
    speaker = _text(speaker, place)
    if text and not speaker:
        raise InputError(f'{place}: "{text[:40]}" has no speaker. Say whether the user or the assistant wrote it.')
    if find_field("text", fields) is None and not {"tool_calls", "function_call"} & set(fields):
        raise InputError(f'{place}: the message has no "content" (it has {", ".join(fields)[:200]}). Rename a key.')
    return _Message(place, speaker, text)


def _get(fields: Mapping[str, Any], field: str) -> Any:
    name = find_field(field, fields)
    return None if name is None else fields[name]


def _text(content: Any, place: str) -> str:
    """Of content given as parts, the text. Images, files and tool calls have none."""
    if isinstance(content, dict):
        content = content.get("parts", [content])
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    if not all(text is None or isinstance(text, str) for text in texts):
        raise InputError(f'{place}: a value is neither text nor a list of parts such as {{"text": "…"}}. Make it text.')
    return tidy(" ".join(filter(None, texts)))
