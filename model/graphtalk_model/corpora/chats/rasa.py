"""Rasa's conversations: trackers, a broker's events, or the `events` table of its SQL store."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from graphtalk.errors import InputError
from graphtalk.text.tokens import squash
from graphtalk_model.corpora.chats.fields import find_field, get_field
from graphtalk_model.corpora.chats.messages import Chat, Message, Record, text_of, without_markup
from graphtalk_model.corpora.chats.order import in_order

_PAYLOAD = re.compile(r"/[\w-]+(?:@[\d.]+)?\s*(?:[{(].*)?|EXTERNAL: .*")
_BOUNDARIES = ("sessionstarted", "sessionended", "restart")


def is_event(names: Iterable[str]) -> bool:
    return find_field("event", names) is not None and find_field("speaker", names) is None


def is_tracker(item: Any) -> bool:
    events = item.get("events") if isinstance(item, dict) else None
    if not isinstance(events, list):
        return False
    return all(isinstance(event, dict) and is_event(event) for event in events) and bool(events or "sender_id" in item)


def tracker_events(tracker: Mapping[str, Any], place: str) -> Iterator[Record]:
    sender = get_field(tracker, "tracker") or place
    for number, event in enumerate(tracker["events"], 1):
        yield Record(f"{place}, event {number}", event | {"sender_id": sender})


def read_events(events: Iterable[Record]) -> list[Chat]:
    """Each session of each sender is a chat."""
    trackers: dict[str, list[Record]] = {}
    for event in events:
        trackers.setdefault(text_of(get_field(event.fields, "tracker"), event.place) or "1", []).append(event)
    ordered = in_order(list(trackers.values()), sort=True)
    return [Chat(name, session) for name, own in zip(trackers, ordered, strict=True) for session in _sessions(own)]


def _sessions(events: Sequence[Record]) -> Iterator[list[Message]]:
    messages: list[Message] = []
    titles: dict[str, str] = {}
    is_prompted = True
    for place, fields in events:
        kind = squash(str(get_field(fields, "event")))
        if kind in _BOUNDARIES:
            yield messages
            messages = []
        elif kind in ("user", "bot"):
            event = _whole(fields, place)
            text = without_markup(text_of(get_field(event, "text"), place))
            if kind == "bot":
                titles |= _button_titles(event, place)
            else:
                # A pressed button said its title. Any other payload has no words, so its answer goes with it.
                text = titles.get(text, "" if _PAYLOAD.fullmatch(text) else text)
                is_prompted = bool(text)
            if text and is_prompted:
                messages.append(Message(place, kind, text))
    yield messages


def _whole(fields: Mapping[str, Any], place: str) -> Mapping[str, Any]:
    """The SQL store keeps the event, as JSON, in a `data` column."""
    data = get_field(fields, "data")
    if find_field("text", fields) or not data:
        return fields
    try:
        return dict(json.loads(data) if isinstance(data, str) else data)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f'{place}: "data" is not an event in JSON. Export the table again, with whole cells.'
        ) from error


def _button_titles(event: Mapping[str, Any], place: str) -> dict[str, str]:
    data = event.get("data")
    lists = [data.get(key) for key in ("buttons", "quick_replies")] if isinstance(data, dict) else []
    buttons = [button for each in lists if isinstance(each, list) for button in each if isinstance(button, dict)]
    return {
        payload: without_markup(text_of(button.get("title"), place))
        for button in buttons
        if (payload := text_of(button.get("payload"), place)).startswith("/")
    }
