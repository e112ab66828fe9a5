"""Starts Redis and each server on one core, and leaves another core to the load generator."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import aiohttp
import psutil
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from benchmarks.speed.load import Target, play

# The peers' own files fix these.
REDIS_PORT, RASA_PORT, FLOOR_PORT = 16390, 15005, 15006
FIRST_FREE_DATABASE = 3
START_PATIENCE = 600


@dataclass
class Server:
    process: "subprocess.Popen[bytes]"
    target: Target
    start_seconds: float
    """From launch to the first answered turn."""

    def mebibytes(self) -> float:
        """Resident memory, with that of any child processes."""
        process = psutil.Process(self.process.pid)
        return sum(member.memory_info().rss for member in (process, *process.children(recursive=True))) / 2**20


class Bench:
    """Everything that it starts is killed when `stack` closes."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        cores = sorted(os.sched_getaffinity(0))
        if len(cores) < 2 or not shutil.which("redis-server"):
            raise SystemExit("The benchmark needs two cores, and redis-server on PATH.")
        self._stack, self._folder, self._server_core = stack, folder, cores[0]
        self._databases = count(FIRST_FREE_DATABASE)
        os.sched_setaffinity(0, {cores[-1]})
        self._redis = redis.Redis("127.0.0.1", REDIS_PORT, retry=Retry(NoBackoff(), 0))
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(REDIS_PORT), "--save", ""]
        self._launch(command, REDIS_PORT, self._redis.ping)

    def redis_bytes(self) -> int:
        return int(self._redis.info("memory")["used_memory"])

    def graphtalk(self, *flags: str, session: str | None = None) -> Server:
        port = _claim(0)
        store = f"redis://127.0.0.1:{REDIS_PORT}/{next(self._databases)}"
        command = [sys.executable, "-m", "graphtalk", "serve", "--port", str(port), "--store", store, *flags]
        server = self._serve(command, Target(port))
        server.target = Target(port, session=session)
        return server

    def floor(self, script: Path) -> Server:
        return self._serve([sys.executable, str(script)], Target(FLOOR_PORT))

    def rasa(self, program: Path, bot: Path) -> Server:
        command = [str(program.absolute()), "run", "-i", "127.0.0.1", "-p", str(RASA_PORT)]
        return self._serve(command, Target(RASA_PORT, rasa_protocol=True), bot)

    def _serve(self, command: list[str], target: Target, cwd: Path | None = None) -> Server:
        began = time.perf_counter()
        process = self._launch(command, target.port, lambda: play(target, [["hello"]]), cwd)
        return Server(process, target, time.perf_counter() - began)

    def _launch(
        self, command: list[str], port: int, ask: Callable[[], object], cwd: Path | None = None
    ) -> "subprocess.Popen[bytes]":
        log = self._folder / f"{_claim(port)}.log"
        env = {name: value for name, value in os.environ.items() if not name.startswith("GRAPHTALK_")}
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["taskset", "--cpu-list", str(self._server_core), *command],
                stdout=output,
                stderr=output,
                cwd=cwd,
                env=env | {"RASA_TELEMETRY_ENABLED": "false"},
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        deadline = time.monotonic() + START_PATIENCE
        while process.poll() is None and time.monotonic() < deadline:
            try:
                ask()
            except (aiohttp.ClientConnectionError, redis.ConnectionError):
                time.sleep(0.02)
            else:
                return process
        raise SystemExit(f"{' '.join(command)} did not start:\n{log.read_text(errors='replace')[-2000:]}")


def _claim(port: int) -> int:
    """`port`, or any port for 0, once it is known that no other program would get the load."""
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise SystemExit(f"Port {port} is in use, and the benchmark needs it. Stop what listens there.") from error
