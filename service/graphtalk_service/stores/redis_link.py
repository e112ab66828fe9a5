"""Runs Lua scripts on Redis, whether it is one server, a Cluster or behind Sentinel."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Awaitable, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from redis.asyncio import Redis, RedisCluster, Sentinel
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError, RedisClusterException, RedisError

from graphtalk.errors import InputError
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.stores.redis_pipe import Command, RedisPipe

log = logging.getLogger(__name__)

Argument = bytes | str | int | float

_FAILURES = (RedisError, RedisClusterException, OSError)
_MASTER_CHECK_SECONDS = 0.25
# Requests are bounded elsewhere, and a full pool would read as an outage.
_CONNECTIONS = 2**20


class Script:
    def __init__(self, source: str) -> None:
        self.source = source
        self.sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()


class RedisLink:
    def __init__(self, url: str, timeout: float) -> None:
        self.timeout = timeout
        self._url = url
        self._connected = False
        self._failing = False
        self._sentinel: Any = None
        self._master: tuple[str, int] | None = None
        self._master_checked = 0.0
        try:
            parts = urlsplit(url)
            self.description = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
            self._client: Any = (
                self._behind_sentinel() if "+" in parts.scheme else Redis.from_url(url, **self._options())
            )
            self._pipe: RedisPipe | None = RedisPipe(self._client.connection_pool, timeout)
        except (ValueError, TypeError) as error:
            raise InputError(
                "The store's URL cannot be read. Write it as in redis://:password@host:6379/0 or "
                "redis+sentinel://host:26379,other:26379/name, with a password's punctuation percent-encoded."
            ) from error

    async def is_cluster(self) -> bool:
        """A Cluster runs a script only on keys of one hash tag."""
        if not self._connected:
            await self.ping()
        return self._pipe is None

    async def ping(self) -> None:
        await self.run(_PING, ["graphtalk:{kbs}:epoch"])

    async def run(self, script: Script, keys: Sequence[str], *arguments: Argument, patience: float = 1) -> Any:
        """`patience` multiplies the timeout, for a script that moves a whole KB."""
        try:
            if not self._connected:
                await self._connect()
            if self._sentinel and time.monotonic() - self._master_checked > _MASTER_CHECK_SECONDS:
                await self._follow_master()
            try:
                result = await self._send(("EVALSHA", script.sha, len(keys), *keys, *arguments), patience)
            except NoScriptError:
                result = await self._send(("EVAL", script.source, len(keys), *keys, *arguments), patience)
        except _FAILURES as error:
            raise self._outage(error) from error
        if self._failing:
            self._failing = False
            log.warning("Redis answers again.")
        return result

    async def close(self) -> None:
        if self._pipe:
            await self._pipe.close()
        for client in (self._client, *(self._sentinel.sentinels if self._sentinel else ())):
            await client.aclose()

    def _send(self, command: Command, patience: float) -> Awaitable[Any]:
        if self._pipe and patience == 1:
            return self._pipe.send(command)
        return asyncio.wait_for(self._client.execute_command(*command), self.timeout * patience)

    def _behind_sentinel(self) -> Any:
        """redis+sentinel://[[user]:password@]host:port[,host:port…]/name[/db][?sentinel_password=…]"""
        parts = urlsplit(self._url)
        hosts = [urlsplit(f"//{host}") for host in parts.netloc.rpartition("@")[2].split(",")]
        name, _, db = parts.path.strip("/").partition("/")
        option, _, secret = parts.query.partition("=")
        if not name or not all(host.hostname for host in hosts) or option not in ("", "sentinel_password"):
            raise ValueError("not a Sentinel URL")
        shared = {**self._options(), "ssl": parts.scheme.startswith("rediss")}
        # A hung sentinel must leave time to ask the next.
        brief = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), self.timeout / 4)
        self._sentinel = Sentinel(
            [(str(host.hostname), host.port or 26379) for host in hosts],
            sentinel_kwargs={**shared, **brief, "password": unquote(secret) or None},
        )
        login = {"username": unquote(parts.username or "") or None, "password": unquote(parts.password or "") or None}
        return self._sentinel.master_for(unquote(name), db=int(db or 0), **login, **shared)

    def _options(self) -> dict[str, Any]:
        return {
            "retry": Retry(NoBackoff(), 0),  # a script whose answer was lost may have run
            "socket_timeout": None,  # `_send` has one timeout for the whole call
            "socket_connect_timeout": self.timeout,
            "max_connections": _CONNECTIONS,
            "protocol": 2,
        }

    async def _connect(self) -> None:
        """Ask whether this is a Cluster's node, so that the URL need not say."""
        assert self._pipe
        clustered = not self._sentinel and b"cluster_enabled:1" in await self._pipe.send(("INFO", "cluster"))
        first, self._connected = not self._connected, True
        if first and clustered:
            pipe, self._pipe, self._client = self._pipe, None, self._cluster()
            await pipe.close()

    def _cluster(self) -> RedisCluster:
        # Only its own timeout makes the Cluster client look for the node that replaced a hung one.
        return RedisCluster.from_url(self._url, **{**self._options(), "socket_timeout": self.timeout * 0.9})

    async def _follow_master(self) -> None:
        """After a planned failover the old master takes writes for some seconds, and then loses them."""
        self._master_checked = time.monotonic()
        try:
            async with asyncio.timeout(self.timeout / 2):
                master = await self._client.connection_pool.get_master_address()
        except _FAILURES:
            self._master_checked += 5  # the master may be well though the sentinels are not
            return
        if master != self._master and self._pipe:
            self._master = master
            self._pipe.reconnect()

    def _outage(self, error: Exception) -> StoreUnavailableError:
        timed_out = isinstance(error, TimeoutError)
        if not self._failing:
            self._failing = True
            log.error(f"Redis at {self.description} is unavailable: {'it did not answer' if timed_out else error}")
        cause = "did not answer in time" if timed_out else f"is unavailable ({type(error).__name__})"
        return StoreUnavailableError(f"The store, Redis, {cause}. Try again shortly.")


_PING = Script("return 1")
