"""`graphtalk simulate`"""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm

from graphtalk.engine import read_config
from graphtalk.errors import InputError
from graphtalk.kb import load_kb
from graphtalk.kb.decoding import decode, read_file
from graphtalk.kb.json_text import json_values
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import choose_device
from graphtalk.simulator import Dialogue, Goal, Options, Simulator
from graphtalk.simulator.sampling import GoalSampler
from graphtalk.simulator.simulator import DEFAULT_SIMULATOR, choose_seed
from graphtalk.testing.sandbox import Sandbox

BATCH = 100
SAMPLED = 10
_LINES = msgspec.json.Encoder()


class _Settings(msgspec.Struct):
    """What a flag, or else a request saved as the goals file, may set."""

    n: int | None = None
    seed: int | None = None
    assistant: str | None = None
    first_utterance: str | None = None
    max_messages: int = Options.max_messages
    temperature: float = Options.temperature
    lexicalize: bool = Options.lexicalize


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", default=DEFAULT_SIMULATOR, metavar="M", help="a shipped simulator or a folder")
    add("--kb", type=Path, metavar="PATH", help="tables to use instead of the model's own")
    add("--goals", type=Path, metavar="FILE", help="a JSON list of goals, or one list a line (default: sample them)")
    add("-n", type=int, metavar="N", help=f"how many dialogues (default: one for each list of goals, or {SAMPLED})")
    add("--seed", type=int, metavar="N", help="default: a random one, which each dialogue's id gives")
    add("--out", type=Path, metavar="FILE", help="JSON Lines (default: standard output)")
    add("--assistant", metavar="M", help="a real assistant, such as desk, answers in the simulator's place")
    add("--tests", type=Path, metavar="FILE", help="with --assistant, save the dialogues for `graphtalk test`")
    add("--first-utterance", metavar="TEXT", help="the user's opening")
    add("--max-messages", type=int, metavar="N", help=f"default: {Options.max_messages}")
    add("--temperature", type=float, metavar="T", help=f"0 is greedy (default: {Options.temperature})")
    add("--lexicalize", action=BooleanOptionalAction, help="fill the placeholders (default: yes)")
    add("--device", default="auto", choices=("auto", "cpu", "cuda"))


def run(args: Namespace) -> None:
    bundle = Bundle.open(args.model)
    simulator = Simulator(bundle, choose_device(args.device, [bundle]))
    kb = load_kb(args.kb) if args.kb else simulator.kb()
    catalog = simulator.catalog(kb)
    entries = _read_entries(args.goals) if args.goals else []
    settings = _settings(entries, args)
    options = Options(**{field.name: getattr(settings, field.name) for field in fields(Options)})
    seed, total = choose_seed(settings.seed), (len(entries) or SAMPLED) if settings.n is None else settings.n
    if total < 1:
        raise InputError(f"-n is {total}. Ask for at least one dialogue.")
    if args.tests and not settings.assistant:
        raise InputError("Tests need a real assistant's replies. Add --assistant desk.")
    if args.tests and args.out and args.tests.resolve() == args.out.resolve():
        raise InputError(f"--out and --tests are both {args.out}. Give two files.")
    listed: list[list[Goal]] = []
    for place, entry in entries:
        try:
            listed.append(simulator.check(entry.get("goals")))
            simulator.task(listed[-1], catalog, seed, 0, options.first_utterance)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
    sampler = None if listed else GoalSampler(simulator.spec, catalog)

    assistant = None
    if settings.assistant:
        config = read_config(None, args.kb, Bundle.open(settings.assistant))
        assistant = Sandbox.open(settings.assistant, kb, config=config, device=args.device)

    def batches() -> Iterator[list[Dialogue]]:
        for first in range(0, total, BATCH):
            numbers = range(first, min(first + BATCH, total))
            goals = [sampler.sample(seed, at) if sampler else listed[at % len(listed)] for at in numbers]
            yield simulator.simulate(goals, catalog, options, seed=seed, first=first, assistant=assistant)

    with tqdm(total=total, unit="dialogue", disable=None) as bar, ExitStack() as files:
        pending = batches()
        # A refusal comes with the first batch, and so before a file is emptied.
        ready = [next(pending)]
        tests = files.enter_context(args.tests.open("wb")) if args.tests else None
        out = files.enter_context(args.out.open("wb")) if args.out else sys.stdout.buffer
        for dialogues in chain(ready, pending):
            out.write(_LINES.encode_lines(dialogues))
            out.flush()
            if tests:
                tests.write(_LINES.encode_lines(dialogue.test for dialogue in dialogues if dialogue.test))
            bar.update(len(dialogues))


def _read_entries(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """For each dialogue's goals, where they stand and an object that has them under "goals"."""
    values = [
        (f"{path}, line {line}", value) for line, value in json_values(decode(read_file(path), str(path)), str(path))
    ]
    if len(values) == 1 and isinstance(items := values[0][1], list) and items and not _is_goal(items[0]):
        values = [(f"{path}, item {number}", item) for number, item in enumerate(items, 1)]
    if not values:
        raise InputError(
            f"{path} holds no goals. Write a JSON list of them, or leave --goals out to have them sampled."
        )
    return [
        (place, {"goals": [value]} if _is_goal(value) else value if isinstance(value, dict) else {"goals": value})
        for place, value in values
    ]


def _is_goal(value: object) -> bool:
    return isinstance(value, dict) and "goals" not in value


def _settings(entries: list[tuple[str, dict[str, Any]]], args: Namespace) -> _Settings:
    names = _Settings.__struct_fields__
    saved = [{name: entry[name] for name in names if name in entry} for _, entry in entries] or [{}]
    if any(other != saved[0] for other in saved):
        raise InputError(f"{args.goals}: {', '.join(names)} hold for the whole run. Give them as flags.")
    flags = {name: value for name in names if (value := getattr(args, name)) is not None}
    try:
        return msgspec.convert(saved[0] | flags, _Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{args.goals}: {error}. Correct it, or remove it.") from error
