"""A pass that the model is to learn."""

from typing import NamedTuple

from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.symbols import Request, Symbol


class Lesson(NamedTuple):
    """The features are of a state that goes on changing, so use each lesson before asking for the next."""

    features: Features
    target: list[Symbol]


def request_symbols(request: Request) -> list[Symbol]:
    """Edits go in one order however they were said: values, then questions, then the rest."""
    edits = sorted(request.edits, key=lambda edit: (not edit.name, edit.kind == "ask", edit.name, edit.kind))
    return [Symbol("find", request.table), *edits, Symbol("run")]
