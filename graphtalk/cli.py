"""The `graphtalk` command. It imports only the command that was asked for, so `serve` never loads torch."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from importlib.metadata import version

from graphtalk.errors import GraphtalkError, InputError

# Each module has `configure(parser)` and `run(args)`.
COMMANDS = {
    "serve": ("graphtalk_service.command", "answer conversations over HTTP"),
    "chat": ("graphtalk.commands.chat", "talk to a model in the terminal"),
    "test": ("graphtalk.commands.test", "play scripted conversations, and check the replies"),
    "train": ("graphtalk_export.commands.train", "train a model and export it"),
    "distil": ("graphtalk_export.commands.distil", "give a reader a small student, which makes it faster"),
    "export": ("graphtalk_export.commands.export", "turn a training run into a servable bundle"),
    "evaluate": ("graphtalk_model.commands.evaluate", "score a model on a corpus, or against a simulated user"),
    "experiment": ("graphtalk_export.commands.experiment", "rerun a table of either paper, and set ours beside it"),
    "simulate": ("graphtalk.commands.simulate", "generate dialogues from goals"),
    "kb": ("graphtalk.commands.kb", "show how a knowledge base is read"),
    "data": ("graphtalk_model.commands.data", "download the public corpora, or list them"),
    "train-parser": ("graphtalk_model.commands.train_parser", "train the dependency parser from treebanks"),
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="graphtalk", description="Assistants that answer from a table.")
    parser.add_argument("--version", action="version", version=version("graphtalk"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=text, description=text) for name, (_, text) in COMMANDS.items()}
    name = parser.parse_args(arguments[:1]).command
    try:
        _run(name, parsers[name], arguments[1:])
    except (GraphtalkError, OSError) as error:
        print(f"graphtalk {name}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _run(name: str, parser: argparse.ArgumentParser, arguments: Sequence[str]) -> None:
    try:
        command = importlib.import_module(COMMANDS[name][0])
        command.configure(parser)
        command.run(parser.parse_args(arguments))
    except ModuleNotFoundError as error:
        if error.name not in {"torch", "onnx", "sacrebleu", "rouge_score", "matplotlib"}:
            raise
        raise InputError(f"This needs {error.name}. Install the `train` extra: pip install '.[train]'.") from error
