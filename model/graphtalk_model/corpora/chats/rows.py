"""Exports with one message a row, or one an object."""

import re
from collections.abc import Iterable, Iterator, Sequence

from graphtalk.errors import InputError
from graphtalk.kb.sheets import Sheet
from graphtalk_model.corpora.chats.fields import find_field, get_field, has_fields, missing_fields
from graphtalk_model.corpora.chats.helpdesks import ZENDESK_SYSTEM
from graphtalk_model.corpora.chats.messages import Chat, NotChatsError, Record, read_flag, read_message, text_of
from graphtalk_model.corpora.chats.order import in_order
from graphtalk_model.corpora.chats.rasa import is_event, read_events


def holds_chats(header: Sequence[str]) -> bool:
    return not missing_fields(list(header)) or _is_rasa(header) or _is_twitter(header) or _is_zendesk(header)


def read_sheet(sheet: Sheet) -> list[Chat]:
    header = [name for name in sheet.header if name]
    if not holds_chats(header):
        raise NotChatsError(
            f'{sheet.source} has no "{missing_fields(header)[0]}" column (it has {", ".join(header)[:300]}). '
            "Name three columns conversation, speaker and text."
        )
    for name in filter(None, (find_field(field, header) for field in ("conversation", "speaker", "text"))):
        if header.count(name) > 1:
            raise InputError(f'{sheet.source}: the header has "{name}" twice. Rename one.')
    blank = dict.fromkeys(header, "")
    records = [
        Record(f"{sheet.source}, line {number}", blank | dict(zip(sheet.header, cells, strict=False)))
        for number, cells in sheet.lines
    ]
    return read_events(records) if _is_rasa(header) else read_rows(records)


def read_rows(records: Sequence[Record]) -> list[Chat]:
    """Gathers messages into chats, which may be interleaved."""
    if records and _is_twitter(records[0].fields):
        records = list(_threads(records))
    groups: dict[str, list[Record]] = {}
    name = ""
    for place, fields in records:
        # An export may give the id on a dialogue's first row only, or in a merged cell.
        name = text_of(get_field(fields, "conversation"), place) or name
        if _is_zendesk(fields):
            roles = {ZENDESK_SYSTEM: "event", str(get_field(fields, "requester")): "user"}
            fields = {**fields, "role": roles.get(str(get_field(fields, "author")), "assistant")}
        if not name and read_message(Record(place, fields)).text:
            raise InputError(f'{place}: the message belongs to no dialogue. Give it a "conversation" value.')
        groups.setdefault(name, []).append(Record(place, fields))
    return read_chats(list(groups.items()), sort=True)


def read_chats(chats: Sequence[tuple[str, list[Record]]], *, sort: bool) -> list[Chat]:
    """Each chat's messages in order, without private notes and those that have no text."""
    read = {id(record): read_message(record) for _, records in chats for record in records}
    spoken = [(name, kept) for name, records in chats if (kept := [it for it in records if read[id(it)].text])]
    ordered = in_order([records for _, records in spoken], sort=sort)
    return [Chat(name, [read[id(it)] for it in records]) for (name, _), records in zip(spoken, ordered, strict=True)]


def _is_rasa(names: Iterable[str]) -> bool:
    return is_event(names) and has_fields(names, "tracker") and (has_fields(names, "text") or has_fields(names, "data"))


def _is_zendesk(names: Iterable[str]) -> bool:
    return has_fields(names, "requester", "author", "conversation", "text") and not has_fields(names, "speaker")


def _is_twitter(names: Iterable[str]) -> bool:
    return has_fields(names, "tweet", "parent", "inbound", "text")


def _threads(tweets: Sequence[Record]) -> Iterator[Record]:
    """A chat begins at a customer's first tweet in a chain of replies."""

    def number(tweet: Record, field: str) -> str:
        return text_of(get_field(tweet.fields, field), tweet.place).removesuffix(".0")  # as pandas saves it

    by_id = {number(tweet, "tweet"): tweet for tweet in tweets}
    for tweet in tweets:
        chain = {number(tweet, "tweet"): tweet}
        above = tweet
        while (parent := number(above, "parent")) in by_id and parent not in chain:
            above = chain[parent] = by_id[parent]
        asked = [key for key, each in chain.items() if read_flag(each.fields, "inbound", each.place)]
        text = re.sub(r"^(?:@\w+\s*)+", "", text_of(get_field(tweet.fields, "text"), tweet.place))
        role = "user" if read_flag(tweet.fields, "inbound", tweet.place) else "assistant"
        time = get_field(tweet.fields, "time")
        yield Record(tweet.place, {"chat": (asked or list(chain))[-1], "role": role, "text": text, "time": time})
