"""The store for one machine. Its workers share the file."""

import asyncio
import hashlib
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from graphtalk.errors import InputError
from graphtalk_service import limits
from graphtalk_service.stores.base import Change, Snapshot, Store
from graphtalk_service.stores.outages import Outages
from graphtalk_service.tokens import new_token

T = TypeVar("T")

_LAYOUT = 1
_APPLICATION_ID = int.from_bytes(b"gtlk")
_BUSY_SECONDS = 5
_SWEPT_AT_ONCE = 4
_ROOM_BYTES = 2**20
_TABLES = (
    "CREATE TABLE sessions (id TEXT PRIMARY KEY, revision TEXT NOT NULL, expires REAL NOT NULL, state BLOB NOT NULL)",
    "CREATE INDEX sessions_by_expiry ON sessions (expires)",
    """CREATE TABLE turns (session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE, turn INTEGER NOT NULL,
       key TEXT, exchange BLOB NOT NULL, receipt BLOB, PRIMARY KEY (session, turn))""",
    "CREATE INDEX turns_by_key ON turns (session, key) WHERE key IS NOT NULL",
    "CREATE TABLE session_kbs (session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, tables BLOB NOT NULL)",
    "CREATE TABLE kbs (name TEXT PRIMARY KEY, header BLOB NOT NULL, tables BLOB NOT NULL)",
    "CREATE TABLE kb_epoch (epoch TEXT NOT NULL)",
    "INSERT INTO kb_epoch VALUES ('')",
    "CREATE TABLE actions (position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE NOT NULL, entry BLOB NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {_LAYOUT}",
)
# A release that does not know these ignores them, so they need no new layout.
_ADDITIONS = (
    """CREATE TABLE IF NOT EXISTS action_tags
       (tag TEXT PRIMARY KEY, action TEXT NOT NULL REFERENCES actions (id) ON DELETE CASCADE)""",
    "CREATE INDEX IF NOT EXISTS action_tags_by_action ON action_tags (action)",
    """CREATE TABLE IF NOT EXISTS open_actions
       (action TEXT PRIMARY KEY REFERENCES actions (id) ON DELETE CASCADE, due REAL NOT NULL)""",
    "CREATE TABLE IF NOT EXISTS deleted_kbs (name TEXT PRIMARY KEY)",
    "CREATE TABLE IF NOT EXISTS probe (id INTEGER PRIMARY KEY, filler BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS configs (name TEXT PRIMARY KEY, digest TEXT NOT NULL, config BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS reviews (id TEXT PRIMARY KEY, expires REAL NOT NULL, entry BLOB NOT NULL)",
    "CREATE INDEX IF NOT EXISTS reviews_by_expiry ON reviews (expires)",
    "CREATE TABLE IF NOT EXISTS requests (key TEXT PRIMARY KEY, expires REAL NOT NULL, count INTEGER NOT NULL)",
    "CREATE INDEX IF NOT EXISTS requests_by_expiry ON requests (expires)",
)


class SqliteStore(Store):
    def __init__(self, path: Path, session_ttl: int) -> None:
        self.description = f"sqlite://{path}"
        self._ttl = session_ttl
        self._outages = Outages("SQLite", str(path))
        self._failed = False
        try:
            self._db = _connect(path)
        except (sqlite3.Error, OSError) as error:
            raise InputError(f"{path} cannot be used as a store ({error}). Pass another --store.") from error
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sqlite")

    async def ping(self) -> None:
        # A full disk may have room left for one page though not for a turn, so after a failure the probe is large.
        size = _ROOM_BYTES if self._failed else 8
        await self._write(lambda: self._changes("INSERT OR REPLACE INTO probe VALUES (1, randomblob(?))", size))
        if size == _ROOM_BYTES:
            self._failed = False
            self._outages.end()

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._db.close))
        self._thread.shutdown()

    async def load(self, session_id: str, key: str | None = None) -> Snapshot:
        query = """SELECT coalesce(revision, ''), state,
                          (SELECT receipt FROM turns WHERE session = id AND key = ?), epoch
                   FROM kb_epoch LEFT JOIN sessions ON id = ? AND expires > ?"""
        return Snapshot(*await self._read(lambda: self._db.execute(query, (key, session_id, time.time())).fetchone()))

    async def commit(self, session_id: str, seen: Snapshot, change: Change) -> Snapshot | None:
        def write() -> Snapshot | None:
            now, revision, execute = time.time(), new_token(), self._db.execute
            if not seen.revision:
                self._sweep(session_id, now)
                row = (session_id, revision, now + self._ttl, change.state)
                written = execute("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, ?)", row)
            else:
                written = execute(
                    "UPDATE sessions SET revision = ?, expires = ?, state = ? "
                    "WHERE id = ? AND revision = ? AND expires > ?",
                    (revision, now + self._ttl, change.state, session_id, seen.revision, now),
                )
            if not written.rowcount:
                return None
            if change.exchange is not None:
                turn = (session_id, change.turn, change.key, change.exchange, change.receipt)
                execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?)", turn)
                if (oldest := change.turn - limits.KEPT_TURNS) > 0:
                    execute("DELETE FROM turns WHERE session = ? AND turn = ?", (session_id, oldest))
            if change.tables is not None:
                execute("INSERT OR REPLACE INTO session_kbs VALUES (?, ?)", (session_id, change.tables))
            return Snapshot(revision, change.state, None, seen.kb_epoch)

        if written := await self._write(write):
            self._outages.end()
        return written

    async def transcript(self, session_id: str, last: int = limits.KEPT_TURNS) -> tuple[bytes, list[bytes]] | None:
        def read() -> tuple[bytes, list[bytes]] | None:
            state = self._value("SELECT state FROM sessions WHERE id = ? AND expires > ?", session_id, time.time())
            query = "SELECT exchange FROM turns WHERE session = ? ORDER BY turn DESC LIMIT ?"
            exchanges = [exchange for (exchange,) in self._db.execute(query, (session_id, last))][::-1]
            return None if state is None else (state, exchanges)

        return await self._read(read)

    async def session_tables(self, session_id: str) -> bytes | None:
        query = "SELECT tables FROM session_kbs JOIN sessions ON session = id WHERE id = ? AND expires > ?"
        return await self._blob(query, session_id, time.time())

    async def delete_session(self, session_id: str) -> bool:
        def write() -> bool:
            self._sweep(session_id, time.time())
            return self._changes("DELETE FROM sessions WHERE id = ?", session_id)

        return await self._write(write)

    async def kb_headers(self) -> tuple[str, dict[str, bytes]]:
        return await self._read(
            lambda: (self._value("SELECT epoch FROM kb_epoch"), dict(self._db.execute("SELECT name, header FROM kbs")))
        )

    async def get_kb(self, name: str) -> bytes | None:
        return await self._blob("SELECT tables FROM kbs WHERE name = ?", name)

    async def put_kb(self, name: str, header: bytes, tables: bytes, *, if_lost: bool = False) -> bool:
        def write() -> bool:
            if if_lost and not self._is_lost(name):
                return False
            if self._value("SELECT count(*) FROM kbs WHERE name != ?", name) >= limits.SHARED_KBS:
                return False
            self._db.execute("INSERT OR REPLACE INTO kbs VALUES (?, ?, ?)", (name, header, tables))
            self._db.execute("DELETE FROM deleted_kbs WHERE name = ?", (name,))
            return self._new_epoch()

        return await self._write(write)

    async def delete_kb(self, name: str, *, noted: bool = False) -> bool:
        def write() -> bool:
            deleted = self._changes("DELETE FROM kbs WHERE name = ?", name)
            if (noted and self._changes("INSERT OR IGNORE INTO deleted_kbs VALUES (?)", name)) or deleted:
                self._new_epoch()
            return deleted

        return await self._write(write)

    async def is_kb_lost(self, name: str) -> bool:
        return await self._read(lambda: self._is_lost(name))

    async def get_config(self, name: str) -> bytes | None:
        return await self._blob("SELECT config FROM configs WHERE name = ?", name)

    async def put_config(self, name: str, data: bytes | None, seen: bytes | None) -> bool:
        def write() -> bool:
            if self._value("SELECT config FROM configs WHERE name = ?", name) != seen:
                return False
            if data is None:
                self._changes("DELETE FROM configs WHERE name = ?", name)
            else:
                self._changes("INSERT OR REPLACE INTO configs VALUES (?, ?, ?)", name, _digest(data), data)
            return self._new_epoch()

        return await self._write(write)

    async def config_digests(self) -> dict[str, str]:
        return await self._read(lambda: dict(self._db.execute("SELECT name, digest FROM configs")))

    async def put_action(
        self, action_id: str, entry: bytes, seen: bytes | None = None, due: float | None = None
    ) -> bool:
        def write() -> bool:
            if seen is None:
                written = self._changes("INSERT OR IGNORE INTO actions (id, entry) VALUES (?, ?)", action_id, entry)
            else:
                written = self._changes(
                    "UPDATE actions SET entry = ? WHERE id = ? AND entry = ?", entry, action_id, seen
                )
            if written and due is None:
                self._changes("DELETE FROM open_actions WHERE action = ?", action_id)
            elif written:
                self._changes("INSERT OR REPLACE INTO open_actions VALUES (?, ?)", action_id, due)
            return written

        return await self._write(write)

    async def open_actions(self, now: float) -> tuple[int, list[str]]:
        def read() -> tuple[int, list[str]]:
            query = "SELECT action FROM open_actions WHERE due > 0 AND due <= ? LIMIT ?"
            overdue = [action_id for (action_id,) in self._db.execute(query, (now, limits.OVERDUE_AT_ONCE))]
            return self._value("SELECT count(*) FROM open_actions WHERE due = 0"), overdue

        return await self._read(read)

    async def get_action(self, action_id: str) -> bytes | None:
        return await self._blob("SELECT entry FROM actions WHERE id = ?", action_id)

    async def list_actions(self, after: int, limit: int) -> list[tuple[int, bytes]]:
        def read() -> list[tuple[int, bytes]]:
            query = "SELECT position, entry FROM actions WHERE position > ? ORDER BY position LIMIT ?"
            found, size = [], 0
            with closing(self._db.execute(query, (after, limit))) as rows:
                while size < limits.ACTION_READ_BYTES and (row := rows.fetchone()):
                    found.append(row)
                    size += len(row[1])
            return found

        return await self._read(read)

    async def tag_action(self, action_id: str, tag: str) -> None:
        query = "INSERT OR REPLACE INTO action_tags SELECT ?, id FROM actions WHERE id = ?"
        await self._write(lambda: self._changes(query, tag, action_id))

    async def tagged_actions(self, tags: Sequence[str]) -> dict[str, bytes]:
        query = "SELECT entry FROM action_tags JOIN actions ON action = id WHERE tag = ?"
        return await self._read(lambda: {tag: entry for tag in tags if (entry := self._value(query, tag))})

    async def delete_action(self, action_id: str) -> bool:
        return await self._write(lambda: self._changes("DELETE FROM actions WHERE id = ?", action_id))

    async def put_review(self, entry_id: str, entry: bytes, expires: float) -> None:
        def write() -> None:
            self._changes("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)", entry_id, expires, entry)
            excess = "SELECT rowid FROM reviews ORDER BY expires DESC LIMIT -1 OFFSET ?"
            self._changes(f"DELETE FROM reviews WHERE rowid IN ({excess})", limits.REVIEW_ENTRIES)

        await self._write(write)

    async def get_review(self, entry_id: str) -> bytes | None:
        return await self._blob("SELECT entry FROM reviews WHERE id = ? AND expires > ?", entry_id, time.time())

    async def list_reviews(self) -> list[bytes]:
        query = "SELECT entry FROM reviews WHERE expires > ?"
        return await self._read(lambda: [entry for (entry,) in self._db.execute(query, (time.time(),))])

    async def delete_reviews(self, prefix: str) -> bool:
        return await self._write(lambda: self._changes("DELETE FROM reviews WHERE instr(id, ?) = 1", prefix))

    async def sweep_reviews(self) -> None:
        await self._write(lambda: self._changes("DELETE FROM reviews WHERE expires <= ?", time.time()))

    async def count_request(self, key: str, seconds: int) -> tuple[int, float]:
        def write() -> tuple[int, float]:
            now = time.time()
            self._changes("DELETE FROM requests WHERE expires <= ?", now)
            query = "INSERT INTO requests VALUES (?, ?, 1) ON CONFLICT (key) DO UPDATE SET count = count + 1"
            self._changes(query, key, now + seconds)
            count, expires = self._db.execute("SELECT count, expires FROM requests WHERE key = ?", (key,)).fetchone()
            return count, expires - now

        return await self._write(write)

    async def purge(self) -> None:
        """Deleted rows linger in free pages, in the gaps of used ones, and in the write-ahead log."""

        def rewrite() -> None:
            self._db.execute("VACUUM")
            if self._value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise sqlite3.OperationalError("another program is reading it, so its log cannot be emptied")

        await self._run(rewrite)

    def _sweep(self, session_id: str, now: float) -> None:
        """Each new session clears a few expired ones, so the file stays bounded with no timer."""
        self._db.execute(
            "DELETE FROM sessions WHERE expires <= ? AND id IN "
            "(SELECT ? UNION ALL SELECT * FROM (SELECT id FROM sessions WHERE expires <= ? LIMIT ?))",
            (now, session_id, now, _SWEPT_AT_ONCE),
        )

    def _is_lost(self, name: str) -> bool:
        query = "SELECT 1 FROM kbs WHERE name = ? UNION SELECT 1 FROM deleted_kbs WHERE name = ?"
        return not self._value(query, name, name)

    def _new_epoch(self) -> bool:
        return self._changes("UPDATE kb_epoch SET epoch = ?", new_token())

    def _value(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row and row[0]

    def _changes(self, query: str, *values: object) -> bool:
        return self._db.execute(query, values).rowcount > 0

    async def _blob(self, query: str, *values: object) -> bytes | None:
        blob: bytes | None = await self._read(lambda: self._value(query, *values))
        return blob

    async def _read(self, work: Callable[[], T]) -> T:
        return await self._transact("BEGIN", work)

    async def _write(self, work: Callable[[], T]) -> T:
        return await self._transact("BEGIN IMMEDIATE", work)

    async def _transact(self, begin: str, work: Callable[[], T]) -> T:
        def transact() -> T:
            with self._db:
                self._db.execute(begin)
                return work()

        return await self._run(transact)

    async def _run(self, work: Callable[[], T]) -> T:
        asked = time.monotonic()

        def run() -> T:
            # Otherwise each of the requests behind a locked file would wait its own five seconds in turn.
            if time.monotonic() - asked > _BUSY_SECONDS:
                raise sqlite3.OperationalError("database is busy")
            return work()

        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, run)
        except sqlite3.DatabaseError as error:
            self._failed = True
            raise self._outages.report(f"is unavailable ({error})", getattr(error, "sqlite_errorname", "")) from error


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # it holds what users typed
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _TABLES:
                db.execute(statement)
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise sqlite3.DatabaseError("it is another program's database")
    if (layout := db.execute("PRAGMA user_version").fetchone()[0]) > _LAYOUT:
        raise InputError(f"{path} has layout {layout}, and this graphtalk reads up to {_LAYOUT}. Upgrade graphtalk.")
    with db:
        db.execute("BEGIN IMMEDIATE")
        for statement in _ADDITIONS:
            db.execute(statement)
    _use_write_ahead_log(db)
    # A commit then survives a killed process without waiting for the disk.
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA foreign_keys = ON")
    return db


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """This pragma ignores the busy timeout, and workers that start together all try it."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)
