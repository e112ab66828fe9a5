"""Runs Lua scripts on Redis, follows it through a failover, and turns its failures into StoreUnavailableError."""

import hashlib
import logging
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from redis import exceptions

from graphtalk.errors import InputError
from graphtalk_service.stores.outages import Outages
from graphtalk_service.stores.redis_batcher import Argument, Command
from graphtalk_service.stores.redis_clients import FAILURES, ClusterClient, open_client

log = logging.getLogger(__name__)

_READ_ONLY = "is read-only"
_FULL = "is full (OutOfMemoryError)"
# Redis 6 wraps the error of a script's command in a plain ERR, so there only the text tells.
_CAUSES: tuple[tuple[str, type[Exception], str], ...] = (
    (_READ_ONLY, exceptions.ReadOnlyError, "-READONLY "),
    (_READ_ONLY, exceptions.MasterDownError, "-MASTERDOWN "),
    (_FULL, exceptions.OutOfMemoryError, "-OOM "),
)


class Script:
    def __init__(self, source: str) -> None:
        self.source = source
        self.sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()


class RedisLink:
    def __init__(self, url: str, timeout: float) -> None:
        self.timeout = timeout
        self._url = url
        self._greeted = False
        try:
            parts = urlsplit(url)
            self._client = open_client(url, timeout)
        except (ValueError, TypeError) as error:
            raise InputError(
                "The store's URL cannot be read. Write it as in redis://:password@host:6379/0 or "
                "redis+sentinel://host:26379,other:26379/name, with a password's punctuation percent-encoded."
            ) from error
        self.description = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self.outages = Outages("Redis", self.description)

    async def run(self, script: Script, keys: Sequence[str], *arguments: Argument, bulk: bool = False) -> Any:
        """`keys` must share one hash tag. `bulk` is for a script that moves a whole KB."""
        return (await self.run_with((), script, keys, *arguments, bulk=bulk))[0]

    async def run_with(
        self, reads: Sequence[Command], script: Script, keys: Sequence[str], *arguments: Argument, bulk: bool = False
    ) -> list[Any]:
        """The script's reply, and those of `reads`, which share its round trip and may have any keys."""
        rest = (len(keys), *keys, *arguments)
        try:
            try:
                return await self._send([("EVALSHA", script.sha, *rest), *reads], keys[0], bulk=bulk)
            except exceptions.NoScriptError:
                return await self._send([("EVAL", script.source, *rest), *reads], keys[0], bulk=bulk)
        except FAILURES as error:
            raise self.outages.report(_cause(error), _detail(error)) from error

    async def close(self) -> None:
        await self._client.close()

    async def _send(self, commands: list[Command], key: str, *, bulk: bool, last_try: bool = False) -> list[Any]:
        if not self._greeted:
            await self._greet()
        try:
            return await self._client.send(commands, key, bulk=bulk)
        except FAILURES as error:
            cause = _cause(error)
            # The address may lead to another server by now, and the bulk connection may be as stale as this one.
            if cause != _FULL and not isinstance(error, exceptions.NoScriptError):
                self._client.reconnect()
            if cause != _READ_ONLY or last_try:
                raise
        # A replica refuses a script's first write, so nothing has been done that could be done twice.
        return await self._send(commands, key, bulk=bulk, last_try=True)

    async def _greet(self) -> None:
        """Ask whether this is a Cluster's node, so that the URL need not say. Unlike INFO, HELLO needs no rights."""
        client = self._client
        try:
            [fields] = await client.send([("HELLO", 2)])
        except exceptions.ResponseError:  # a proxy may not know it
            fields = []
        if self._greeted:  # by a request that came at the same time
            return
        self._greeted = True
        if (b"mode", b"cluster") in zip(fields[::2], fields[1::2], strict=True):
            self._client = ClusterClient(self._url, self.timeout)
            await client.close()
        await self._check_eviction()

    async def _check_eviction(self) -> None:
        try:
            info = b"\n".join(await self._client.memory_info()).decode(errors="replace")
        except FAILURES:
            info = ""
        if not (policies := set(re.findall(r"maxmemory_policy:(\S+)", info))):
            log.info("Redis's maxmemory-policy cannot be read with INFO. Check that it is noeviction.")
        for policy in sorted(policies - {"noeviction"}):
            lost = "sessions" if policy.startswith("volatile") else "sessions, uploaded KBs and the action log"
            log.warning(
                f"Redis at {self.description} has maxmemory-policy {policy}, so when it is full it will forget {lost} "
                "without notice. Set maxmemory-policy noeviction."
            )


def _detail(error: BaseException) -> str:
    """The Cluster client rewords a node's refusal, such as a missing right, as "Cluster mode is not enabled"."""
    while isinstance(error, exceptions.RedisClusterException) and (earlier := error.__cause__ or error.__context__):
        error = earlier
    return str(error)


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError | exceptions.TimeoutError):
        return "did not answer in time"
    known = (cause for cause, kind, code in _CAUSES if isinstance(error, kind) or code in str(error))
    return next(known, f"is unavailable ({type(error).__name__})")
