"""The three ways to reach Redis: at one address, through Sentinel, and as a Cluster."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from redis.asyncio import ConnectionPool, RedisCluster, Sentinel
from redis.asyncio.cluster import ClusterNode
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisClusterException, RedisError

from graphtalk_service.stores.redis_batcher import Batcher, Command

FAILURES = (RedisError, RedisClusterException, OSError)
BULK_TIMEOUTS = 10
"""How many times the store's timeout a command may take when it moves a whole KB."""

_MASTER_CHECK_SECONDS = 0.25
# Requests are bounded elsewhere, and a full pool would read as an outage.
_CONNECTIONS = 2**20


class Client(ABC):
    @abstractmethod
    async def send(self, commands: Sequence[Command], key: str = "", *, bulk: bool = False) -> list[Any]:
        """Their replies, in one round trip. `bulk` ones have longer, hold up no others, and go to `key`'s server."""

    @abstractmethod
    async def memory_info(self) -> list[bytes]:
        """The text of INFO's memory section, from each master."""

    @abstractmethod
    def reconnect(self) -> None:
        """The connections that are open may lead to a server that is no longer the master."""

    @abstractmethod
    async def close(self) -> None: ...


class AddressClient(Client):
    """One server, or whichever a proxy or a DNS name leads to."""

    def __init__(self, pool: ConnectionPool, timeout: float) -> None:
        ordinary, bulk = (pool.make_connection() for _ in range(2))  # type: ignore[no-untyped-call]
        self._ordinary = Batcher(ordinary, timeout)
        self._bulk = Batcher(bulk, timeout * BULK_TIMEOUTS)

    async def send(self, commands: Sequence[Command], key: str = "", *, bulk: bool = False) -> list[Any]:
        return await (self._bulk if bulk else self._ordinary).send(commands)

    async def memory_info(self) -> list[bytes]:
        return await self.send([("INFO", "memory")])

    def reconnect(self) -> None:
        self._ordinary.reconnect()
        self._bulk.reconnect()

    async def close(self) -> None:
        await self._ordinary.close()
        await self._bulk.close()


class SentinelClient(AddressClient):
    """redis+sentinel://[[user]:password@]host:port[,host:port…]/name[/db][?sentinel_password=…]"""

    def __init__(self, url: str, timeout: float) -> None:
        parts = urlsplit(url)
        hosts = [urlsplit(f"//{host}") for host in parts.netloc.rpartition("@")[2].split(",")]
        name, _, db = parts.path.strip("/").partition("/")
        option, _, secret = parts.query.partition("=")
        if not name or not all(host.hostname for host in hosts) or option not in ("", "sentinel_password"):
            raise ValueError("not a Sentinel URL")
        shared = {**_options(timeout), "ssl": parts.scheme.startswith("rediss")}
        # A hung sentinel must leave time to ask the next.
        brief = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), timeout / 4)
        self._sentinel: Any = Sentinel(
            [(str(host.hostname), host.port or 26379) for host in hosts],
            sentinel_kwargs={**shared, **brief, "password": unquote(secret) or None},
        )
        self._name = unquote(name)
        self._timeout = timeout
        self._master: tuple[str, int] | None = None
        self._next_check = 0.0
        shared |= {"username": unquote(parts.username or "") or None, "password": unquote(parts.password or "") or None}
        self._redis = self._sentinel.master_for(self._name, db=int(db or 0), **shared)
        super().__init__(self._redis.connection_pool, timeout)

    async def send(self, commands: Sequence[Command], key: str = "", *, bulk: bool = False) -> list[Any]:
        if time.monotonic() > self._next_check:
            await self._follow_master()
        return await super().send(commands, bulk=bulk)

    async def close(self) -> None:
        await super().close()
        for client in (self._redis, *self._sentinel.sentinels):
            await client.aclose()

    async def _follow_master(self) -> None:
        """After a planned failover the old master takes writes for some seconds, and then loses them."""
        self._next_check = time.monotonic() + _MASTER_CHECK_SECONDS
        try:
            async with asyncio.timeout(self._timeout / 2):
                master = await self._sentinel.discover_master(self._name)
        except FAILURES:
            self._next_check += 5  # the master may be well though the sentinels are not
            return
        if master != self._master:
            self._master = master
            self.reconnect()


class ClusterClient(Client):
    def __init__(self, url: str, timeout: float) -> None:
        self._timeout = timeout
        # Only its own timeout makes redis-py look for the node that replaced a hung one, so that must come first.
        self._cluster: Any = RedisCluster.from_url(url, **{**_options(timeout), "socket_timeout": timeout * 0.9})
        self._cluster.set_response_callback("INFO", lambda response, **_: response)

    async def send(self, commands: Sequence[Command], key: str = "", *, bulk: bool = False) -> list[Any]:
        async with asyncio.timeout(self._timeout * (BULK_TIMEOUTS if bulk else 1)):
            sent = (self._send_bulk(each, key) if bulk else self._cluster.execute_command(*each) for each in commands)
            return await asyncio.gather(*sent)

    async def memory_info(self) -> list[bytes]:
        async with asyncio.timeout(self._timeout):
            await self._cluster.initialize()
            masters = self._cluster.get_primaries()
            return [await self._cluster.execute_command("INFO", "memory", target_nodes=node) for node in masters]

    def reconnect(self) -> None:
        """A demoted node redirects to its successor, and redis-py follows."""

    async def close(self) -> None:
        await self._cluster.aclose()

    async def _send_bulk(self, command: Command, key: str) -> Any:
        """A socket's timeout is fixed when it opens, so this opens one of its own."""
        await self._cluster.initialize()
        owner = self._cluster.get_node_from_key(key)
        options = {**self._cluster.get_connection_kwargs(), "socket_timeout": self._timeout * BULK_TIMEOUTS * 0.9}
        node = ClusterNode(owner.host, owner.port, owner.server_type, **options)
        try:
            return await self._cluster.execute_command(*command, target_nodes=node)
        finally:
            await node.disconnect()


def open_client(url: str, timeout: float) -> Client:
    """Raises ValueError or TypeError for a bad URL. Nothing is contacted, so a Cluster's node passes for one server."""
    if "+" in urlsplit(url).scheme:
        return SentinelClient(url, timeout)
    return AddressClient(ConnectionPool.from_url(url, **_options(timeout)), timeout)


def _options(timeout: float) -> dict[str, Any]:
    return {
        "retry": Retry(NoBackoff(), 0),  # a script whose answer was lost may have run
        "socket_timeout": None,  # `send` has one timeout for the whole call
        "socket_connect_timeout": timeout,
        "max_connections": _CONNECTIONS,
        "protocol": 2,
    }
