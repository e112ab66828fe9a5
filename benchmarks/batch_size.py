"""Turns a second in one process, by the size of the batch: python -m benchmarks.batch_size --data DATA"""

import argparse
import gc
import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from benchmarks.speed.workloads import TOWN, Script, read_scripts
from graphtalk import Assistant
from graphtalk.assistant import confirm
from graphtalk.dialogue.messages import UserMessage


def play(assistant: Assistant, scripts: Sequence[Script], size: int) -> Counter[str]:
    """Keep `size` conversations going, with one turn of each in every batch. Returns the seconds of each stage."""
    waiting, spent = [list(script) for script in scripts], Counter[str]()
    live: list[tuple[list[str], bytes | None]] = []
    while waiting or live:
        while waiting and len(live) < size:
            live.append((waiting.pop(), None))
        now = datetime.now().astimezone()
        turns = [assistant.engine.start(UserMessage(rest[0], now), memory, assistant.catalog) for rest, memory in live]
        while unanswered := [turn for turn in turns if turn.reply is None]:
            for turn in unanswered:
                if turn.action:
                    turn.settle(confirm(turn.action))
            spent.update(assistant.engine.advance(unanswered))
        live = [(rest[1:], turn.memory) for (rest, _), turn in zip(live, turns, strict=True) if rest[1:]]
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds camrest676/")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--models", nargs="+", default=["desk", "town"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 4, 16, 32, 64])
    parser.add_argument("--share", type=float, default=1, help="of the 560 conversations")
    args = parser.parse_args()
    scripts = read_scripts(args.data, args.share)
    count = sum(map(len, scripts.throughput))
    # On the CPU, time that other processes take is left out. A GPU's work would be left out with it.
    clock = time.thread_time if args.device == "cpu" else time.perf_counter
    print("| Model | Batch | Turns/s | ms a turn | Shares of the engine's time |\n| --- | --- | --- | --- | --- |")
    for size in args.sizes:
        for model in args.models:
            assistant = Assistant(model, TOWN, device=args.device)  # afresh, so that it has heard none of them
            play(assistant, scripts.warm_up, size)
            gc.collect()
            gc.freeze()
            began = clock()
            spent = play(assistant, scripts.throughput, size)
            seconds = clock() - began
            gc.unfreeze()
            shares = ", ".join(f"{stage} {part / spent.total():.0%}" for stage, part in spent.items())
            print(f"| {model} | {size} | {count / seconds:.0f} | {1000 * seconds / count:.2f} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
