"""What each method sends, and the type of its answer. Every one of these may safely be sent twice."""

import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from graphtalk.dialogue.reply import Action, ActionType, Answer, Status
from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk.kb.config import find_config
from graphtalk.kb.sections import without_ignored

T = TypeVar("T")

Tables = str | PathLike[str] | Mapping[str, Sequence[Mapping[str, object]]]
"""A file or a folder, or each table's rows."""


class Message(Struct, frozen=True):
    role: Literal["user", "assistant"]
    content: str


class Session(Struct, frozen=True):
    session_id: str
    model: str
    kb: str
    turn: int
    messages: list[Message]
    graph: dict[str, list[dict[str, Any]]]
    actions: list[Action]


class LoggedAction(Action, frozen=True, kw_only=True):
    metadata: dict[str, Any]
    created_at: datetime
    superseded_by: str | None = None


class ActionPage(Struct, frozen=True):
    actions: list[LoggedAction]
    next: int | None


class Simulation(Struct, frozen=True):
    dialogues: list[dict[str, Any]]
    """Each is a line of a transcript file."""
    seed: int
    kb_version: str


class Upload(Struct, frozen=True):
    version: str


@dataclass(frozen=True)
class Call(Generic[T]):
    method: str
    path: str
    answer: type[T]
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)


def say(
    session_id: str,
    text: str,
    *,
    model: str | None = None,
    kb: str | None = None,
    explain: bool = False,
    metadata: Mapping[str, object] | None = None,
    idempotency_key: str | None = None,
) -> Call[Answer]:
    """Take a turn. The first creates the session. Give a key of your own to guard a retry from another process."""
    body = {"text": text, "model": model, "kb": kb, "explain": explain, "metadata": metadata}
    key = header_value(idempotency_key or uuid.uuid4().hex, "The idempotency key")
    return Call("POST", f"sessions/{_segment(session_id)}/turn", Answer, _json(body), {"Idempotency-Key": key})


def session(session_id: str) -> Call[Session]:
    """The transcript, the KB graph and the actions."""
    return Call("GET", f"sessions/{_segment(session_id)}", Session)


def delete_session(session_id: str, *, erase: bool = False) -> Call[None]:
    """Remove its history, graph and tables. With `erase`, its actions and review entries go too."""
    return Call("DELETE", f"sessions/{_segment(session_id)}{'?erase=true' if erase else ''}", type(None))


def put_kb(name: str, tables: Tables) -> Call[Upload]:
    """Create or replace a shared KB."""
    return Call("PUT", f"kbs/{_segment(name)}", Upload, _tables(tables))


def put_session_kb(session_id: str, tables: Tables) -> Call[Upload]:
    """Give one session tables of its own."""
    return Call("PUT", f"sessions/{_segment(session_id)}/kb", Upload, _tables(tables))


def actions(
    *,
    after: int = 0,
    limit: int = 100,
    type: ActionType | Literal["all"] | None = None,
    status: Status | None = None,
    session_id: str | None = None,
) -> Call[ActionPage]:
    """A page of the action log, oldest first. Its `next` is the `after` of the following page.

    With no `type`, it holds bookings alone.
    """
    query = {"after": after, "limit": limit, "type": type, "status": status, "session_id": session_id}
    given = {name: value for name, value in query.items() if value is not None}
    return Call("GET", f"actions?{urlencode(given)}", ActionPage)


def settle_action(
    action_id: str, status: Literal["confirmed", "refused", "failed"], *, reference: str | None = None
) -> Call[LoggedAction]:
    """Give an `unknown` action the outcome that your own system has on record."""
    body = _json({"status": status, "reference": reference})
    return Call("PATCH", f"actions/{_segment(action_id)}", LoggedAction, body)


def delete_action(action_id: str) -> Call[None]:
    """Take a booking off the log. This cancels nothing."""
    return Call("DELETE", f"actions/{_segment(action_id)}", type(None))


def simulate(
    goals: Sequence[Mapping[str, object]],
    *,
    n: int = 1,
    seed: int | None = None,
    assistant: str | None = None,
    model: str | None = None,
    kb: str | None = None,
    **options: object,
) -> Call[Simulation]:
    """Generate dialogues from goals. `options` are the other fields of POST /simulate."""
    body = {"goals": goals, "n": n, "seed": seed, "assistant": assistant, "model": model, "kb": kb, **options}
    return Call("POST", "simulate", Simulation, _json(body))


def header_value(text: str, what: str) -> str:
    if not re.fullmatch(r"[ -~]+", text := text.strip()):
        raise InputError(f"{what} is blank, or holds what a header cannot. Use printable ASCII characters.")
    return text


def _segment(name: str) -> str:
    """Checked here, since a slash or a question mark would take the request to another route."""
    if not re.fullmatch(r"[A-Za-z0-9._:@+-]{1,128}", name):
        raise InputError(f"{name[:200]!r} cannot be an id or a name. Use 1 to 128 letters, digits or ._:@+-")
    return name.replace(".", "%2E") if name in (".", "..") else name


def _tables(tables: Tables) -> bytes:
    if isinstance(tables, Mapping):
        return _json(tables)
    kb = load_kb(Path(tables))
    # The server is not sent the folder's configuration, so the cells that it ignores stay here. Their headers go, since
    # the server's own configuration may name them.
    return _json(
        {
            name: table.rows
            if table is (whole := kb.tables[name])
            else [dict.fromkeys(whole.columns, "") | row for row in table.rows]
            for name, table in without_ignored(kb, find_config(Path(tables))).tables.items()
        }
    )


def _json(body: object) -> bytes:
    try:
        return msgspec.json.encode(body)
    except (TypeError, UnicodeError) as error:
        raise InputError(f"This cannot be sent as JSON ({error}). Give plain values and valid Unicode.") from None
