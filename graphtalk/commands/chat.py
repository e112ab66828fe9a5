"""`graphtalk chat`"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from graphtalk.assistant import DEFAULT_MODEL, Assistant
from graphtalk.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help="a shipped model or a folder")
    parser.add_argument("--kb", type=Path, metavar="PATH", help="tables to use instead of the model's own")


def run(args: Namespace) -> None:
    conversation = Assistant(args.model, args.kb).conversation()
    for line in _lines():
        try:
            print(conversation.say(line).response, flush=True)
        except InputError as error:
            print(error, file=sys.stderr)


def _lines() -> Iterator[str]:
    if sys.stdin.isatty():
        print("Type a message, or Ctrl-D to leave.")
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "")
        except EOFError:
            return
        if line.strip():
            yield line
