"""Intercom's conversations and Zendesk's tickets, rewritten as plain lists of messages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphtalk_model.corpora.chats.messages import read_flag, warn

Item = dict[str, Any]

ZENDESK_SYSTEM = "-1"
_ZENDESK_CHAT = re.compile(r"^\(\d\d?:\d\d:\d\d(?: [AP]M)?\) .+?: ", re.MULTILINE)


def is_intercom(item: Any) -> bool:
    return isinstance(item, dict) and ("conversation_parts" in item or "author" in _object(item.get("source")))


def from_intercom(conversation: Item) -> Item:
    """The first message stands apart from the parts that follow it."""
    opening = _object(conversation.get("source") or conversation.get("conversation_message"))
    parts = conversation.get("conversation_parts")
    parts = _objects(parts.get("conversation_parts") if isinstance(parts, dict) else parts)
    opening = opening | {"part_type": "comment", "created_at": conversation.get("created_at")}
    messages = [
        {key: part.get(key) for key in ("author", "body", "part_type", "created_at", "redacted")}
        for part in (opening, *parts)
    ]
    # The parts may be newest first, but the opening is the first either way.
    times = [str(part.get("created_at") or "").zfill(20) for part in parts]
    if times and times[0] > times[-1]:
        messages[1:] = messages[:0:-1]
    return {"id": conversation.get("id"), "messages": messages}


def is_zendesk(item: Any) -> bool:
    return isinstance(item, dict) and any("author_id" in comment for comment in _objects(item.get("comments")))


class Zendesk:
    """A comment has only its author's id, so who is staff is gathered from the whole file."""

    def __init__(self, tickets: Sequence[tuple[str, Item]], users: Any) -> None:
        people = _objects(users) + [person for _, ticket in tickets for person in _people(ticket)]
        self._staff = {_id(ticket, "assignee") for _, ticket in tickets}
        self._staff |= {
            str(comment.get("author_id"))
            for place, ticket in tickets
            for comment in _objects(ticket["comments"])
            if read_flag(comment, "public", place) is False
        }
        self._staff -= {_id(ticket, "requester") for _, ticket in tickets}
        self._roles = {str(person.get("id")): str(person["role"]) for person in people if person.get("role")}
        self._doubts: dict[str, str] = {}

    def convert(self, ticket: Item, place: str) -> Item:
        comments = sorted(_objects(ticket["comments"]), key=lambda comment: str(comment.get("created_at") or ""))
        requester = _id(ticket, "requester")
        if not requester and not all(str(comment.get("author_id")) in self._roles for comment in comments):
            requester = str(comments[0].get("author_id"))
            self._doubt("requester", f'{place}: with no "requester_id", the first author was taken for the customer.')
        messages = []
        for comment in _objects(ticket["comments"]):
            body = comment.get("plain_body") or comment.get("body") or comment.get("html_body")
            if len(_ZENDESK_CHAT.findall(str(comment.get("body") or body))) > 1:
                self._doubt("chat", f"{place}: a comment that holds a whole live chat, by both sides, was left out.")
                continue
            role = self._role(str(comment.get("author_id")), requester, ticket, place)
            messages.append({"role": role, "body": body} | {key: comment.get(key) for key in ("public", "created_at")})
        return {"id": ticket.get("id"), "messages": messages}

    def _role(self, author: str, requester: str, ticket: Item, place: str) -> str:
        if author == ZENDESK_SYSTEM:
            return "event"
        if author == requester:
            return "user"
        if author in self._roles:
            return "assistant" if self._roles[author] in ("agent", "admin") else "user"
        copied = (ticket.get(key) for key in ("collaborator_ids", "email_cc_ids"))
        if author not in self._staff and any(isinstance(ids, list) and author in ids for ids in copied):
            self._doubt("copied", f"{place}: author {author} is only copied in, and was taken for a customer.")
            return "user"
        return "assistant"

    def _doubt(self, kind: str, message: str) -> None:
        if self._doubts.setdefault(kind, message) is message:
            remedy = "" if kind == "chat" else ' Export the tickets with their "users", whose roles settle it.'
            warn(message + remedy)


def _people(ticket: Item) -> Iterator[Item]:
    for key in ("requester", "submitter", "assignee"):
        yield _object(ticket.get(key))
    for key in ("collaborator", "collaborators", "users"):
        yield from _objects(ticket.get(key))


def _id(ticket: Mapping[str, Any], person: str) -> str:
    return str(ticket.get(f"{person}_id") or _object(ticket.get(person)).get("id") or "")


def _object(value: Any) -> Item:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[Item]:
    return [member for member in value if isinstance(member, dict)] if isinstance(value, list) else []
