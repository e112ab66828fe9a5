"""One connection that carries the small commands of all requests, as many to a write as are waiting.

A pooled command costs more processor time than the rest of a request's HTTP handling, and this a fraction of it.
"""

import asyncio
from typing import Any

from hiredis import pack_command
from redis.asyncio import ConnectionPool
from redis.exceptions import ResponseError

Command = tuple[bytes | str | int | float, ...]


class RedisPipe:
    def __init__(self, pool: ConnectionPool, timeout: float) -> None:
        self._pool = pool
        self._connection = pool.make_connection()  # type: ignore[no-untyped-call]
        self._timeout = timeout
        self._waiting: list[tuple[Command, asyncio.Future[Any]]] = []
        self._sender: asyncio.Task[None] | None = None
        self._stale = False

    def send(self, command: Command) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[Any] = loop.create_future()
        self._waiting.append((command, reply))
        if self._sender is None:
            self._sender = loop.create_task(self._drain())
        return reply

    def reconnect(self) -> None:
        """Before the next write."""
        self._stale = True

    async def close(self) -> None:
        if self._sender:
            await self._sender
        await self._connection.disconnect()

    async def _drain(self) -> None:
        try:
            while batch := self._waiting:
                self._waiting = []
                try:
                    async with asyncio.timeout(self._timeout):
                        await self._exchange(batch)
                except Exception as error:
                    # Those who waited behind a hung Redis need not wait for a timeout of their own.
                    failed, self._waiting, self._stale = batch + self._waiting, [], True
                    for _, reply in failed:
                        if not reply.done():
                            reply.set_exception(error)
        finally:
            self._sender = None

    async def _exchange(self, batch: list[tuple[Command, asyncio.Future[Any]]]) -> None:
        connection = self._connection
        if self._stale:
            self._stale = False
            await connection.disconnect(nowait=True)
        # Nothing is ever sent twice, so a connection that Redis has closed must be noticed before the write.
        await self._pool.ensure_connection(connection)
        packed = [pack_command(command) for command, _ in batch]  # type: ignore[arg-type]  # its stub allows one item
        await connection.send_packed_command(b"".join(packed), check_health=False)
        for _, reply in batch:
            try:
                result = await connection.read_response()
            except ResponseError as error:
                if not reply.done():
                    reply.set_exception(error)
            else:
                if not reply.done():
                    reply.set_result(result)
