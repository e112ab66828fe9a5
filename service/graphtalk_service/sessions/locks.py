"""Lines up one worker's requests to a session.

This only saves work. It is the store's compare-and-set that keeps a session whole across workers.
"""

import asyncio
from types import TracebackType
from weakref import WeakValueDictionary

from graphtalk_service.errors import StoreUnavailableError


class SessionLock:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._outage: StoreUnavailableError | None = None

    async def __aenter__(self) -> None:
        before = self._outage
        await self._lock.acquire()
        # Those who waited behind a hung store share its error, instead of each waiting for a timeout in turn.
        if self._outage is not before:
            self._lock.release()
            raise StoreUnavailableError(str(self._outage))

    async def __aexit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if isinstance(error, StoreUnavailableError):
            self._outage = StoreUnavailableError(str(error))
        self._lock.release()


class SessionLocks:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, SessionLock] = WeakValueDictionary()

    def __getitem__(self, session_id: str) -> SessionLock:
        lock = self._locks.get(session_id)
        if lock is None:
            lock = self._locks[session_id] = SessionLock()
        return lock
