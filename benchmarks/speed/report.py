"""Sets the figures out in Markdown, beside the targets."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed.measurements import USERS, Figures

GRAPHTALK, TOWN, FLOOR, RASA = "graphtalk", "graphtalk with `town`", "Floor: no model", "Rasa"
LARGE_TABLE, LONG_SESSION = "graphtalk, 100,000 rows", "graphtalk, turn 200 onward"
HARD_SEARCHES = "graphtalk, 100,000 rows, with ranges, negations and sorts"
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


def targets_table(figures: Mapping[str, Figures], upload_seconds: float) -> str:
    return _table(("Measure", "Target", "Measured", "Met"), _targets(figures, upload_seconds))


def stages_table(microseconds: Mapping[str, int], turns: int) -> str:
    rows = [(stage, f"{total / turns / 1000:.2f} ms") for stage, total in microseconds.items()]
    return _table(("Stage", "Mean in a turn, one user"), rows)


def soak_table(memory: Mapping[int, float]) -> str:
    first, *_, last = memory
    growth = _at_most(f"Memory after {last:,} turns / after {first:,}", FLAT, memory[last] / memory[first])
    readings = ["Memory, MiB", *(f"{mebibytes:.0f}" for mebibytes in memory.values())]
    history = _table(["Turns full of new words", *(f"{turns:,}" for turns in memory)], [readings])
    return f"{history}\n\n{_table(('Measure', 'Target', 'Measured', 'Met'), [growth])}"


def _targets(figures: Mapping[str, Figures], upload_seconds: float) -> Iterator[Sequence[str]]:
    own = figures[GRAPHTALK]
    if (rasa := figures.get(RASA)) and rasa.turns_per_second and own.turns_per_second:
        yield _at_most("p50 / Rasa's", 0.1, own.p50 / rasa.p50)
        ratio = own.turns_per_second / rasa.turns_per_second
        yield _row("Throughput / Rasa's", "at least 20", ratio, ratio >= 20)
    yield _at_most("Memory, MiB", 300, own.mebibytes)
    yield _at_most("Start to first answer, s", 4, own.start_seconds)
    yield _at_most("p50 on 100,000 rows / usual", 1.5, figures[LARGE_TABLE].p50 / own.p50)
    yield _at_most("The same, with ranges, negations and sorts", 1.5, figures[HARD_SEARCHES].p50 / own.p50)
    yield _at_most("p50 from turn 200 / usual", 1.5, figures[LONG_SESSION].p50 / own.p50)
    yield _at_most("A 10,000-row upload to its first answer, s", 2, upload_seconds)


def _at_most(measure: str, limit: float, value: float) -> Sequence[str]:
    return _row(measure, f"at most {limit}", value, value <= limit)


def _row(measure: str, target: str, value: float, met: bool) -> Sequence[str]:
    return measure, target, f"{value:.3g}", "yes" if met else "**no**"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
