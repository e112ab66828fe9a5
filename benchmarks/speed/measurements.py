"""How each figure is taken."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

import httpx
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.speed.load import play
from benchmarks.speed.servers import Server
from benchmarks.speed.workloads import Script, with_new_words

USERS = 32
ROUND = 10
BUSY_ROUNDS = 4
SOAK_STEPS = 10


@dataclass
class Figures:
    p50: float
    p99: float
    start_seconds: float
    mebibytes: float
    turns_per_second: float | None = None


def one_user(servers: Mapping[str, Server], scripts: Mapping[str, Sequence[Script]]) -> dict[str, Figures]:
    """The servers take their conversations in alternating rounds, so that a noisy moment falls on them all."""
    times: dict[str, list[float]] = {name: [] for name in servers}
    for start in range(0, max(map(len, scripts.values())), ROUND):
        for name, server in servers.items():
            times[name] += play(server.target, scripts[name][start : start + ROUND]).milliseconds
    return {
        name: Figures(
            median(times[name]),
            quantiles(times[name], n=100, method="inclusive")[-1],
            server.start_seconds,
            server.mebibytes(),
        )
        for name, server in servers.items()
    }


def many_users(servers: Mapping[str, Server], scripts: Mapping[str, Sequence[Script]]) -> dict[str, float]:
    """Turns a second, in alternating rounds too."""
    seconds = dict.fromkeys(servers, 0.0)
    for start in range(BUSY_ROUNDS):
        for name, server in servers.items():
            played = play(server.target, scripts[name][start::BUSY_ROUNDS], USERS)
            seconds[name] += len(played.milliseconds) / played.turns_per_second
    return {name: sum(map(len, scripts[name])) / seconds[name] for name in servers}


def upload_seconds(server: Server, table: Path) -> float:
    """From sending a table to the first answer from it."""
    with httpx.Client(base_url=f"http://127.0.0.1:{server.target.port}", timeout=60, trust_env=False) as http:
        body, headers = table.read_bytes(), {"Content-Type": "text/csv"}
        began = time.perf_counter()
        upload = http.put(f"/kbs/new?table={table.stem}", content=body, headers=headers).raise_for_status()
        answer = http.post("/sessions/new/turn", json={"text": "any cheap thai food?", "kb": "new"}).raise_for_status()
        seconds = time.perf_counter() - began
    if answer.json()["kb_version"] != upload.json()["version"]:
        raise SystemExit("The first answer was not from the uploaded table.")
    return seconds


def stage_totals(server: Server) -> Counter[str]:
    """The microseconds that graphtalk has spent in each stage so far."""
    text = httpx.get(f"http://127.0.0.1:{server.target.port}/metrics", trust_env=False).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    sums = (sample for sample in samples if sample.name == "graphtalk_stage_duration_seconds_sum")
    return Counter({sample.labels["stage"]: round(1e6 * sample.value) for sample in sums})


def soak(server: Server, scripts: Sequence[Script], turns: int) -> dict[int, float]:
    """Resident MiB by the number of turns played, after each tenth of `turns` full of new words."""
    fresh = with_new_words(scripts)
    memory, played = {}, 0
    for step in range(1, SOAK_STEPS + 1):
        while played < turns * step / SOAK_STEPS:
            played += len(play(server.target, islice(fresh, min(250, turns // 100 + 1)), USERS).milliseconds)
        memory[played] = server.mebibytes()
    return memory
