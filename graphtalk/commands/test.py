"""`graphtalk test`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from graphtalk.engine import DEFAULT_ASSISTANT
from graphtalk.testing.runner import Result, play, read_scripts


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="conversations with their checks, one JSON object a line")
    add("--model", default=DEFAULT_ASSISTANT, metavar="M", help="a shipped model or a folder (default: %(default)s)")
    add("--kb", type=Path, metavar="PATH", help="tables for the conversations that have none of their own")
    add("--config", type=Path, metavar="FILE", help="the configuration (default: graphtalk.toml in the KB's folder)")


def run(args: Namespace) -> None:
    scripts = read_scripts(args.files, args.kb)
    failed = 0
    for result in play(scripts, args.model, args.config):
        if not result.passed:
            failed += 1
            print(*_report(result), sep="\n", end="\n\n", flush=True)
    print(f"{len(scripts) - failed} passed, {failed} failed")
    if failed:
        raise SystemExit(1)


def _report(result: Result) -> Iterator[str]:
    case = result.script.case
    yield f"FAILED {result.script.place}" + (f" ({case.kind})" if case.kind else "")
    for step, reply, unmet in zip(case.turns, result.replies, result.unmet, strict=True):
        yield f"  user:      {step.user}"
        yield f"  assistant: {reply.response}"
        yield from (f"  EXPECTED   {expected}" for expected in unmet)
    yield from (f"  EXPECTED   {expected}" for expected in result.unmet_bookings)
