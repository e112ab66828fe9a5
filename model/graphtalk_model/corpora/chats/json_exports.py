"""Exports in JSON or JSON Lines: dialogues, loose messages, or the objects of Intercom, Zendesk and Rasa."""

from typing import Any

from graphtalk.errors import InputError
from graphtalk.kb.json_text import json_values
from graphtalk_model.corpora.chats.fields import find_field, get_field
from graphtalk_model.corpora.chats.helpdesks import Zendesk, from_intercom, is_intercom, is_zendesk
from graphtalk_model.corpora.chats.messages import Chat, NotChatsError, Record, text_of
from graphtalk_model.corpora.chats.rasa import is_event, is_tracker, read_events, tracker_events
from graphtalk_model.corpora.chats.rows import holds_chats, read_chats, read_rows

EXAMPLE = '{"messages": [{"role": "user", "content": "…"}, {"role": "assistant", "content": "…"}]}'


def read_json(text: str, source: str) -> list[Chat]:
    values = list(json_values(text, source))
    items = [item for line, value in values for item in _items(value, source, line, len(values) == 1)]
    users = [user for _, value in values if isinstance(value, dict) for user in _list(value.get("users"))]
    zendesk = Zendesk([(place, item) for place, item in items if is_zendesk(item)], users)
    dialogues: list[tuple[str, list[Record]]] = []
    loose: list[Record] = []
    events: list[Record] = []
    for place, item in items:
        if is_tracker(item):
            events += tracker_events(item, place)
        elif is_zendesk(item) or is_intercom(item) or _messages(item) is not None:
            item = zendesk.convert(item, place) if is_zendesk(item) else item
            item = from_intercom(item) if _messages(item) is None else item
            name = text_of(get_field(item, "conversation"), place) if isinstance(item, dict) else ""
            dialogues.append((name or str(len(dialogues) + 1), _records(item, place)))
        elif _is_message(item):
            loose.append(Record(place, item))
        elif isinstance(item, dict) and is_event(item):
            events.append(Record(place, item))
        elif not _is_ticket(item):
            refusal = InputError if dialogues or loose or events else NotChatsError
            raise refusal(f"{place}: this is no dialogue. Write it as in {EXAMPLE}.")
    if not dialogues and any(_is_ticket(item) for _, item in items):
        raise NotChatsError(f"{source} has tickets without their comments. Use Zendesk's full JSON export.")
    return read_chats(dialogues, sort=False) + read_rows(loose) + read_events(events)


def _items(value: Any, source: str, line: int, is_alone: bool) -> list[tuple[str, Any]]:
    """The value itself, or its members where it is a whole file's list or one page of an API's answer."""
    if isinstance(value, dict) and isinstance(value.get("ticket"), dict) and "comments" in value:
        value = value["ticket"] | {"comments": value["comments"]}
    if not _is_dialogue(value) and not _is_ticket(value):
        members = list(value.values()) if isinstance(value, dict) else [value]
        lists = [member for member in members if isinstance(member, list)]
        pages = [each for each in (*lists, members) if any(_is_product(it) or _is_ticket(it) for it in each)]
        if pages or (is_alone and len(lists) == 1):
            where = source if is_alone else f"{source}, line {line}"
            return [(f"{where}, item {number}", item) for number, item in enumerate((pages or lists)[0], 1)]
    return [(f"{source}, line {line}", value)]


def _records(dialogue: Any, place: str) -> list[Record]:
    records = [Record(f"{place}, message {number}", it) for number, it in enumerate(_messages(dialogue) or (), 1)]
    for record in records:
        if not isinstance(record.fields, dict):
            raise InputError(f'{record.place}: a message must be an object, as in {{"role": "user", "content": "…"}}.')
    return records


def _messages(item: Any) -> list[Any] | None:
    if isinstance(item, dict):
        item = get_field({key: value for key, value in item.items() if isinstance(value, list)}, "messages")
    return item if isinstance(item, list) else None


def _is_dialogue(item: Any) -> bool:
    """Messages that each name their conversation are a flat export, which may hold many."""
    first = (_messages(item) or [None])[0]
    return _is_product(item) or (
        _is_message(first)
        and find_field("conversation", set(first) - {"id"}) is None
        and find_field("tweet", first) is None
    )


def _is_product(item: Any) -> bool:
    return is_tracker(item) or is_zendesk(item) or (is_intercom(item) and _messages(item) is None)


def _is_ticket(item: Any) -> bool:
    is_plain = isinstance(item, dict) and _messages(item) is None and not _is_message(item)
    return is_plain and ("requester_id" in item or "requester" in item)


def _is_message(item: Any) -> bool:
    if not isinstance(item, dict) or _messages(item) is not None:
        return False
    return find_field("speaker", item) is not None or (holds_chats(list(item)) and not is_event(item))


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
