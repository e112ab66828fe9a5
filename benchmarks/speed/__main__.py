"""Measures the service beside its peers, and prints Markdown. It needs Linux, two idle cores and redis-server."""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed import report
from benchmarks.speed.load import play
from benchmarks.speed.measurements import USERS, many_users, one_user, soak, stage_totals, upload_seconds
from benchmarks.speed.report import FLOOR, GRAPHTALK, HARD_SEARCHES, LARGE_TABLE, LONG_SESSION, RASA, TOWN
from benchmarks.speed.servers import Bench, Server
from benchmarks.speed.workloads import Scripts, first_turns, hard_searches, read_scripts, write_large_town

ROWS = SOAK_TURNS = 100_000
UPLOADED_ROWS = 10_000
# All of them would take Rasa minutes.
RASA_THROUGHPUT_SCRIPTS = 128


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the corpora, with camrest676/")
    parser.add_argument("--peers", type=Path, metavar="DIR", help="a folder with floor.py")
    parser.add_argument(
        "--rasa", type=Path, nargs=2, metavar=("PROGRAM", "BOT"), help="rasa, and a trained bot's folder"
    )
    parser.add_argument("--model", metavar="M", help="in place of the default models")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument(
        "--only", choices=["speed", "soak"], help="the soak reads only memory, and needs no idle machine"
    )
    parser.add_argument("--smoke", action="store_true", help="a twentieth of the work, to see that it runs")
    return parser.parse_args()


def start_servers(bench: Bench, args: argparse.Namespace, flags: list[str], large_town: Path) -> dict[str, Server]:
    servers = {
        GRAPHTALK: bench.graphtalk(*flags),
        LARGE_TABLE: bench.graphtalk(*flags, "--kb", str(large_town)),
        LONG_SESSION: bench.graphtalk(*flags, session="long"),
        TOWN: bench.graphtalk("--device", args.device, "--model", "town"),
    }
    if args.peers:
        servers[FLOOR] = bench.floor(args.peers / "floor.py")
    if args.rasa:
        progress("Starting Rasa, which takes minutes")
        servers[RASA] = bench.rasa(*args.rasa)
    return servers


def measure_speed(bench: Bench, servers: dict[str, Server], scripts: Scripts, upload: Path) -> list[str]:
    progress("One user")
    for name, server in servers.items():
        play(server.target, [first_turns(scripts.warm_up, 199)] if name == LONG_SESSION else scripts.warm_up)
    before = stage_totals(servers[GRAPHTALK])
    plays = dict.fromkeys(servers, scripts.latency) | {HARD_SEARCHES: hard_searches(len(scripts.latency))}
    figures = one_user(servers | {HARD_SEARCHES: servers[LARGE_TABLE]}, plays)
    stages = stage_totals(servers[GRAPHTALK]) - before

    progress(f"{USERS} users")
    busy = {name: server for name, server in servers.items() if name != LONG_SESSION}
    shares = {name: scripts.throughput[: RASA_THROUGHPUT_SCRIPTS if name == RASA else None] for name in busy}
    for name, turns_per_second in many_users(busy, shares).items():
        figures[name].turns_per_second, figures[name].mebibytes = turns_per_second, servers[name].mebibytes()
    held = bench.redis_bytes()
    play(servers[GRAPHTALK].target, scripts.throughput, USERS)
    stored = bench.redis_bytes() - held
    return [
        report.figures_table(figures),
        report.targets_table(figures, upload_seconds(servers[GRAPHTALK], upload)),
        report.stages_table(stages, sum(map(len, scripts.latency))),
        f"Redis holds {stored / len(scripts.throughput) / 1024:.1f} KiB for each conversation.",
    ]


def progress(step: str) -> None:
    print(f"{step}...", file=sys.stderr)


def main() -> None:
    args = read_arguments()
    share = 0.05 if args.smoke else 1
    scripts = read_scripts(args.data, share)
    flags = ["--device", args.device, *(["--model", args.model] if args.model else [])]
    print("A smoke run: its figures mean nothing." if args.smoke else report.machine(), end="\n\n")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bench = Bench(stack, folder)
        if args.only != "soak":
            progress("Starting the servers")
            servers = start_servers(bench, args, flags, write_large_town(folder / "town", round(ROWS * share)))
            upload = write_large_town(folder / "upload", round(UPLOADED_ROWS * share)) / "restaurant.csv"
            print(*measure_speed(bench, servers, scripts, upload), sep="\n\n", end="\n\n", flush=True)
        if args.only != "speed":
            progress("New words")
            server = bench.graphtalk(*flags, "--session-ttl", "60")
            print(report.soak_table(soak(server, scripts.throughput, round(SOAK_TURNS * share))))


if __name__ == "__main__":
    main()
