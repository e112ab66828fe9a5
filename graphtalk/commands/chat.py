"""`graphtalk chat`"""

import os
import sys
import uuid
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

import graphtalk
from graphtalk.dialogue.reply import Reply
from graphtalk.errors import InputError, TooLargeError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="M", help="a shipped model or a folder; with --url, one of the server's (default: desk)")
    add("--kb", type=Path, metavar="PATH", help="tables to use instead of the model's own")
    add("--config", type=Path, metavar="FILE", help="the configuration (default: graphtalk.toml in the folder of --kb)")
    add("--url", metavar="URL", help="talk to a running server, as in http://localhost:8000")
    add("--api-key", metavar="KEY", help="that server's key (default: $GRAPHTALK_API_KEY)")


def run(args: Namespace) -> None:
    if args.url is None:
        if args.api_key:
            raise InputError("--api-key is for a server. Name one with --url, or leave the key out.")
        model = {"model": args.model} if args.model else {}
        return _converse(graphtalk.Assistant(kb=args.kb, config=args.config, **model).conversation().say)
    if args.config:
        raise InputError("A server has a configuration of its own. Give --config to `graphtalk serve`.")
    with graphtalk.Client(args.url, api_key=args.api_key or os.environ.get("GRAPHTALK_API_KEY")) as client:
        session_id = uuid.uuid4().hex
        if args.kb:
            client.put_session_kb(session_id, args.kb)
        _converse(lambda text: client.say(session_id, text, model=args.model))


def _converse(say: Callable[[str], Reply]) -> None:
    for line in _lines():
        try:
            print(say(line).response, flush=True)
        except (InputError, TooLargeError) as error:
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
