"""Stores written in format 1 must stay readable. The files in format_1/ are never written again."""

import asyncio
import contextlib
import sqlite3
from pathlib import Path

import msgspec
import pytest

from graphtalk.dialogue.reply import Action, Entity, Lookup
from graphtalk.errors import ConflictError
from graphtalk.kb import Table
from graphtalk_service.stores import open_store, records
from graphtalk_service.stores.records import (
    Answer,
    Claim,
    Exchange,
    KbHeader,
    LoggedAction,
    Receipt,
    Session,
    StoredKb,
    TableSummary,
)
from tests.service.processes import Redis

FROZEN = Path(__file__).parent / "format_1"
ACTION = Action(
    id="a1",
    session_id="s",
    table="restaurant",
    row=7,
    item={"name": "Chez Zoë"},
    details={"people": 4},
    status="confirmed",
    reference="R1",
    message="Welcome.",
    facts={"phone": "1"},
)
ENTRY = LoggedAction(action=ACTION, metadata=b'{"a":1}', created=1.5, deadline=2.5)
CLAIM = Claim(entry=ENTRY, text="yes", explain=False, now="2027-01-08T19:30:00+01:00", key="k", fingerprint="f")
ANSWER = Answer(
    session_id="s",
    turn=1,
    response="Chez Zoë.",
    entities=[Entity(text="Chez Zoë", start=0, end=8, source="kb", table="restaurant", column="name", row=7)],
    lookups=[Lookup(table="train", where={"day": "friday", "leaveAt": {"min": "09:00"}}, matches=2)],
    actions=[],
    confidence=0.5,
    fallback=False,
    kb_version="v",
)
RECORDS = {
    "session": Session(model="town", kb="default", own_kb="v", turn=1, memory=b"{}", claim=CLAIM),
    "exchange": Exchange(text="yes", response="Done.", actions=[ACTION]),
    "receipt": Receipt(fingerprint="f", answer=ANSWER),
    "action": ENTRY,
    "header": KbHeader(version="v", tables={"t": TableSummary(columns=["name"], rows=1)}, uploaded=3.5, over=None),
    "tables": StoredKb(tables={"t": Table(columns=["name"], rows=[{"name": "Chez Zoë"}])}),
}


async def check(url):
    store = open_store(url, session_ttl=600, timeout=10)
    snapshot = await store.load("s", "k")
    _, [exchange] = await store.transcript("s")
    [(_, action)] = await store.list_actions(0, 10)
    _, headers = await store.kb_headers()
    stored = {"session": snapshot.state, "receipt": snapshot.receipt, "exchange": exchange, "action": action}
    stored |= {"header": headers["menu"], "tables": await store.get_kb("menu")}
    assert await store.session_tables("s") == stored["tables"]
    await store.close()
    assert {name: records.decode(data, type(RECORDS[name])) for name, data in stored.items()} == RECORDS


def test_a_sqlite_file_of_format_1_is_read(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "store.db")) as db:
        db.executescript((FROZEN / "sqlite.sql").read_text())
    asyncio.run(check(f"sqlite://{tmp_path}/store.db"))


def test_a_redis_of_format_1_is_read(tmp_path):
    with Redis(tmp_path) as node:
        for *command, value in map(str.split, (FROZEN / "redis.txt").read_text().splitlines()):
            node.client.execute_command(*command, bytes.fromhex(value))
        asyncio.run(check(node.url))


def test_a_field_that_a_later_release_adds_is_ignored_and_a_later_format_is_refused():
    assert records.decode(msgspec.msgpack.encode([1, {"turn": 3, "mood": "fine"}]), Session) == Session(turn=3)
    with pytest.raises(ConflictError, match="Upgrade"):
        records.decode(msgspec.msgpack.encode([2, {"turn": 3}]), Session)
