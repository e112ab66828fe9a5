"""Where sessions, shared KBs and the action log are kept: Redis or SQLite, behind one interface."""

from pathlib import Path

import platformdirs

from graphtalk.errors import InputError
from graphtalk_service.stores.base import Change, Snapshot, Store

__all__ = ["Change", "Snapshot", "Store", "open_store"]


def open_store(url: str | None, *, session_ttl: int, timeout: float) -> Store:
    """Redis is not contacted yet, so that a server can start before it does."""
    scheme, _, rest = (url or "").partition("://")
    if url is None or (scheme == "sqlite" and rest.startswith("/") and rest.strip("/")):
        from graphtalk_service.stores.sqlite import SqliteStore

        path = Path(rest) if url else platformdirs.user_state_path("graphtalk") / "store.sqlite3"
        return SqliteStore(path, session_ttl)
    if rest and scheme in ("redis", "rediss", "redis+sentinel", "rediss+sentinel"):
        from graphtalk_service.stores.redis import RedisStore
        from graphtalk_service.stores.redis_link import RedisLink

        return RedisStore(RedisLink(url, timeout), session_ttl)
    # The URL may hold a password, so it is not quoted.
    raise InputError(
        "The store (--store, GRAPHTALK_STORE or REDIS_URL) is not a URL that graphtalk knows. Write redis://host:6379, "
        "rediss://host:6379, redis+sentinel://host:26379/name or sqlite:///path/to/file."
    )
