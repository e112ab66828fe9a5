"""Sends the commands that are waiting in one write, so that concurrent requests share a round trip.

It holds one of redis-py's connections, since `Redis.pipeline` spends more time on its pool than on the commands.
"""

import asyncio
import contextlib
from typing import Any

from redis.asyncio import Connection
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import ResponseError

Argument = bytes | str | int | float
Command = tuple[Argument, ...]


class Batcher:
    """One batch is in flight at a time, and nothing is sent twice."""

    def __init__(self, connection: Connection, timeout: float) -> None:
        self._connection = connection
        self._timeout = timeout
        self._waiting: dict[asyncio.Future[Any], Command] = {}
        self._sender: asyncio.Task[None] | None = None
        self._must_reconnect = False

    async def send(self, command: Command) -> Any:
        """The timeout is the command's own, since a write's deadline in Redis is counted from the same moment."""
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self._waiting[reply] = command
        if self._sender is None or self._sender.done():
            self._sender = loop.create_task(self._send_waiting())
        timer = loop.call_later(self._timeout, _fail, reply, TimeoutError)
        try:
            return await reply
        finally:
            timer.cancel()
            self._waiting.pop(reply, None)

    def reconnect(self) -> None:
        """Before the next batch. The one in flight is still answered."""
        self._must_reconnect = True

    async def close(self) -> None:
        if self._sender:
            await self._sender
        await self._connection.disconnect(nowait=True)

    async def _send_waiting(self) -> None:
        while batch := self._waiting:
            self._waiting = {}
            try:
                async with asyncio.timeout(self._timeout):
                    await self._exchange(batch)
            except Exception as error:
                self._must_reconnect = True  # replies may be left unread
                for reply in batch:
                    _fail(reply, error)

    async def _exchange(self, batch: dict[asyncio.Future[Any], Command]) -> None:
        connection = self._connection
        if not await self._is_usable():
            self._must_reconnect = False
            await connection.disconnect(nowait=True)
            await connection.connect()  # type: ignore[no-untyped-call]
        await connection.send_packed_command(connection.pack_commands(batch.values()))
        for reply in batch:
            try:
                result = await connection.read_response()
            except ResponseError as error:
                _fail(reply, error)
            else:
                if not reply.done():
                    reply.set_result(result)

    async def _is_usable(self) -> bool:
        """An idle connection has nothing to read, unless the server has closed it."""
        with contextlib.suppress(RedisConnectionError):
            return not self._must_reconnect and self._connection.is_connected and not await self._connection.can_read()
        return False


def _fail(reply: asyncio.Future[Any], error: Exception | type[Exception]) -> None:
    if not reply.done():
        reply.set_exception(error)
