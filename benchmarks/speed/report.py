"""Sets the figures out in Markdown, beside the targets."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed.measurements import USERS, Figures

GRAPHTALK, EAGER, FLOOR, RASA = "graphtalk", "The same in eager PyTorch", "Floor: no model", "Rasa"
LARGE_TABLE, LONG_SESSION = "graphtalk, 100,000 rows", "graphtalk, turn 200 onward"
FLAT = 1.05


def machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"graphtalk {version('graphtalk')} on {processor[1] if processor else os.uname().machine}."


def figures_table(figures: Mapping[str, Figures]) -> str:
    rows = [
        (
            name,
            f"{server.p50:.2f} ms",
            f"{server.p99:.1f} ms",
            f"{server.turns_per_second:,.0f}" if server.turns_per_second else "",
            f"{server.mebibytes:,.0f} MiB",
            f"{server.start_seconds:.1f} s",
        )
        for name, server in figures.items()
    ]
    return _table(
        ("Server", "p50, one user", "p99", f"Turns/s, {USERS} users", "Memory", "Start to first answer"), rows
    )


def targets_table(figures: Mapping[str, Figures]) -> str:
    return _table(("Measure", "Target", "Measured", "Met"), _targets(figures))


def stages_table(microseconds: Mapping[str, int], turns: int) -> str:
    rows = [(stage, f"{total / turns / 1000:.2f} ms") for stage, total in microseconds.items()]
    return _table(("Stage", "Mean in a turn, one user"), rows)


def soak_table(memory: Mapping[int, float]) -> str:
    first, *_, last = memory
    growth = _at_most(f"Memory after {last:,} turns / after {first:,}", FLAT, memory[last] / memory[first])
    readings = ["Memory, MiB", *(f"{mebibytes:.0f}" for mebibytes in memory.values())]
    history = _table(["Turns full of new words", *(f"{turns:,}" for turns in memory)], [readings])
    return f"{history}\n\n{_table(('Measure', 'Target', 'Measured', 'Met'), [growth])}"


def _targets(figures: Mapping[str, Figures]) -> Iterator[Sequence[str]]:
    own = figures[GRAPHTALK]
    for peer, name, latency, throughput in ((RASA, "Rasa's", 0.1, 20), (FLOOR, "the floor's", 3, 0.4)):
        if (other := figures.get(peer)) and other.turns_per_second and own.turns_per_second:
            yield _at_most(f"p50 / {name}", latency, own.p50 / other.p50)
            ratio = own.turns_per_second / other.turns_per_second
            yield _row(f"Throughput / {name}", f"at least {throughput}", ratio, ratio >= throughput)
    yield _at_most("Memory, MiB", 400, own.mebibytes)
    yield _at_most("Start to first answer, s", 5, own.start_seconds)
    yield _at_most("p50 on 100,000 rows / usual", 1.5, figures[LARGE_TABLE].p50 / own.p50)
    yield _at_most("p50 from turn 200 / usual", 1.5, figures[LONG_SESSION].p50 / own.p50)


def _at_most(measure: str, limit: float, value: float) -> Sequence[str]:
    return _row(measure, f"at most {limit}", value, value <= limit)


def _row(measure: str, target: str, value: float, met: bool) -> Sequence[str]:
    return measure, target, f"{value:.3g}", "yes" if met else "**no**"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
