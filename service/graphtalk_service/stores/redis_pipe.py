"""One connection that carries the small commands of all requests, as many to a write as are waiting.

A command through redis-py costs more processor time than the rest of a request's HTTP handling. So redis-py connects
and logs in, and its socket is then read and written directly. Nothing is ever sent twice.
"""

import asyncio
from collections import deque
from typing import Any

import hiredis
from redis._parsers import BaseParser
from redis.asyncio import ConnectionPool
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import ReadOnlyError

Command = tuple[bytes | str | int | float, ...]

_NOT_YET = object()


class RedisPipe:
    def __init__(self, pool: ConnectionPool, timeout: float) -> None:
        pool.make_connection()  # type: ignore[no-untyped-call]  # refuses an unknown option now, and not at a turn
        self._pool = pool
        self._timeout = timeout
        self._line: _Line | None = None

    def send(self, command: Command) -> asyncio.Future[Any]:
        if self._line is None or not self._line.is_open:
            self._line = _Line(self._pool.make_connection(), self._timeout)  # type: ignore[no-untyped-call]
        return self._line.send(command)

    def reconnect(self) -> None:
        """For the next command. Those that have been sent are still answered."""
        if self._line:
            self._line.retire()

    async def close(self) -> None:
        if self._line:
            self._line.retire()
            await self._line.life


class _Line(asyncio.Protocol):
    """A connection from its opening to its end. Its first failure fails every command that is waiting."""

    def __init__(self, connection: Any, timeout: float) -> None:
        self.is_open = True
        self._loop = asyncio.get_running_loop()
        self._timeout = timeout
        self._reader = hiredis.Reader(replyError=BaseParser.parse_error, notEnoughData=_NOT_YET)
        self._transport: asyncio.Transport | None = None
        self._unsent: list[bytes] = []
        self._replies: deque[tuple[asyncio.Future[Any], float]] = deque()
        self._watch: asyncio.TimerHandle | None = None
        self._ended: asyncio.Future[None] = self._loop.create_future()
        self.life = self._loop.create_task(self._live(connection))

    def send(self, command: Command) -> asyncio.Future[Any]:
        reply: asyncio.Future[Any] = self._loop.create_future()
        packed = hiredis.pack_command(command)  # type: ignore[arg-type]  # its stub allows one item
        self._replies.append((reply, self._loop.time() + self._timeout))
        self._unsent.append(packed)
        if len(self._replies) == 1:
            self._flush()
        self._watch = self._watch or self._loop.call_later(self._timeout, self._check_time)
        return reply

    def retire(self) -> None:
        self.is_open = False
        if not self._replies:
            self._end(RedisConnectionError("closed"))

    def data_received(self, data: bytes) -> None:
        self._reader.feed(data)
        while (result := self._reader.gets()) is not _NOT_YET:
            reply, _ = self._replies.popleft()
            if isinstance(result, ReadOnlyError):  # the master was demoted, and a new connection finds its successor
                self.is_open = False
            if reply.done():
                continue
            if isinstance(result, Exception):
                reply.set_exception(result)
            else:
                reply.set_result(result)
        if len(self._replies) == len(self._unsent):
            self._flush()
        if not self.is_open:
            self.retire()

    def connection_lost(self, error: Exception | None) -> None:
        self._end(RedisConnectionError(f"The connection was closed ({error or 'by the server'})."))

    async def _live(self, connection: Any) -> None:
        try:
            async with asyncio.timeout(self._timeout):
                await connection.connect()
            if not self._ended.done():
                self._transport = transport = connection._writer.transport
                transport.set_protocol(self)
                self._flush()
            await self._ended
        except Exception as error:
            self._end(error)
        finally:
            await connection.disconnect(nowait=True)

    def _flush(self) -> None:
        if self._transport and self._unsent and not self._transport.is_closing():
            self._transport.write(b"".join(self._unsent))
            self._unsent.clear()

    def _check_time(self) -> None:
        """One timer serves all commands. Those who wait behind a hung Redis need no timeout of their own."""
        self._watch = None
        if self._replies and (left := self._replies[0][1] - self._loop.time()) > 0:
            self._watch = self._loop.call_later(left, self._check_time)
        elif self._replies:
            self._end(TimeoutError())

    def _end(self, error: Exception) -> None:
        self.is_open = False
        self._unsent.clear()
        while self._replies:
            if not (reply := self._replies.popleft()[0]).done():
                reply.set_exception(error)
        if self._transport:
            self._transport.abort()
        if not self._ended.done():
            self._ended.set_result(None)
