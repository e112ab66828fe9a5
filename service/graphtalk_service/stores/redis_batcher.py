"""Sends the commands that are waiting in one write, so that concurrent requests share a round trip.

It holds one of redis-py's connections, since `Redis.pipeline` spends more time on its pool than on the commands.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

from redis.asyncio import Connection
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import ResponseError

Argument = bytes | str | int | float
Command = tuple[Argument, ...]
_Batch = dict[asyncio.Future[list[Any]], Sequence[Command]]


class Batcher:
    """One batch is in flight at a time, and nothing is sent twice."""

    def __init__(self, connection: Connection, timeout: float) -> None:
        self._connection = connection
        self._timeout = timeout
        self._in_flight = asyncio.Lock()
        self._waiting: _Batch = {}
        self._sender: asyncio.Task[None] | None = None
        self._must_reconnect = False
        self._unread = 0

    async def send(self, commands: Sequence[Command]) -> list[Any]:
        """Their replies, or the first error. A caller that finds the connection free needs no task to send for it."""
        if self._waiting or self._in_flight.locked():
            return await self._join_next_batch(commands)
        async with self._in_flight, asyncio.timeout(self._timeout):
            await self._write(commands)
            return await self._read(len(commands))

    def reconnect(self) -> None:
        """Before the next batch. The one in flight is still answered."""
        self._must_reconnect = True

    async def close(self) -> None:
        if self._sender:
            await self._sender
        async with self._in_flight:
            await self._connection.disconnect(nowait=True)

    async def _join_next_batch(self, commands: Sequence[Command]) -> list[Any]:
        """The timeout is the caller's own, since a write's deadline in Redis is counted from the same moment."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            self._sender = loop.create_task(self._send_waiting())
        caller: asyncio.Future[list[Any]] = loop.create_future()
        self._waiting[caller] = commands
        timer = loop.call_later(self._timeout, _fail, caller, TimeoutError)
        try:
            return await caller
        finally:
            timer.cancel()

    async def _send_waiting(self) -> None:
        async with self._in_flight:
            batch = {caller: commands for caller, commands in self._waiting.items() if not caller.done()}
            self._waiting = {}
            if not batch:
                return
            try:
                async with asyncio.timeout(self._timeout):
                    await self._exchange(batch)
            except Exception as error:
                for caller in batch:
                    _fail(caller, error)

    async def _exchange(self, batch: _Batch) -> None:
        await self._write([command for commands in batch.values() for command in commands])
        for caller, commands in batch.items():
            try:
                replies = await self._read(len(commands))
            except ResponseError as error:
                _fail(caller, error)
            else:
                if not caller.done():
                    caller.set_result(replies)

    async def _write(self, commands: Sequence[Command]) -> None:
        connection = self._connection
        is_usable = await self._is_usable()
        self._unread = len(commands)
        if not is_usable:
            self._must_reconnect = False
            await connection.disconnect(nowait=True)
            await connection.connect()  # type: ignore[no-untyped-call]
        await connection.send_packed_command(connection.pack_commands(commands))

    async def _read(self, count: int) -> list[Any]:
        """A refusal is raised only after the last reply, since those that follow are the next caller's."""
        replies, refusal = [], None
        for _ in range(count):
            try:
                replies.append(await self._connection.read_response())
            except ResponseError as error:
                refusal = refusal or error
        self._unread -= count
        if refusal:
            raise refusal
        return replies

    async def _is_usable(self) -> bool:
        """An idle connection has nothing to read, unless the server has closed it."""
        if self._must_reconnect or self._unread or not self._connection.is_connected:
            return False
        try:
            return not await self._connection.can_read()
        except RedisConnectionError:
            return False


def _fail(caller: asyncio.Future[Any], error: Exception | type[Exception]) -> None:
    if not caller.done():
        caller.set_exception(error)
