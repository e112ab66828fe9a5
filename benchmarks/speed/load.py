"""Plays conversations at a server on this machine. Each user waits for an answer before speaking again."""

import asyncio
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import aiohttp

from benchmarks.speed.workloads import Script


@dataclass(frozen=True)
class Target:
    port: int
    rasa_protocol: bool = False
    session: str | None = None
    """The one session for every conversation, in place of a new one for each."""


class Played(NamedTuple):
    milliseconds: list[float]
    turns_per_second: float


def play(target: Target, scripts: Iterable[Script], users: int = 1) -> Played:
    """Raises on any answer but 200, since a refusal is quick and would flatter the server."""
    return asyncio.run(_play(target, scripts, users))


async def _play(target: Target, scripts: Iterable[Script], users: int) -> Played:
    waiting = iter(scripts)
    milliseconds: list[float] = []

    async def user(http: aiohttp.ClientSession) -> None:
        for script in waiting:
            session = target.session or uuid.uuid4().hex
            for text in script:
                path, body = f"/sessions/{session}/turn", {"text": text}
                if target.rasa_protocol:
                    path, body = "/webhooks/rest/webhook", {"sender": session, "message": text}
                sent = time.perf_counter()
                async with http.post(path, json=body) as response:
                    await response.read()
                milliseconds.append(1000 * (time.perf_counter() - sent))

    timeout = aiohttp.ClientTimeout(total=120)
    async with aiohttp.ClientSession(f"http://127.0.0.1:{target.port}", timeout=timeout, raise_for_status=True) as http:
        began = time.perf_counter()
        await asyncio.gather(*(user(http) for _ in range(users)))
        return Played(milliseconds, len(milliseconds) / (time.perf_counter() - began))
