"""Finds the held-out human dialogues that suit a model."""

from collections.abc import Callable
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk.schema import Schema
from graphtalk_model.interactive import dstc2_turns, multiwoz_turns
from graphtalk_model.interactive.mining import HeldOut

_CORPORA: dict[str, tuple[frozenset[str], Callable[[Path, str], HeldOut]]] = {
    "multiwoz": (multiwoz_turns.TABLES, multiwoz_turns.read_multiwoz),
    "dstc2-en": (dstc2_turns.TABLES, dstc2_turns.read_dstc2),
}


def held_out(schema: Schema, corpus: str | None, data: Path | None, split: str) -> HeldOut:
    """Without `corpus`, the one with the model's tables. Without `data` either, no dialogues at all."""
    tables = {table.name for table in schema.tables}
    name = corpus or next((name for name, (own, _) in _CORPORA.items() if own == tables and data), None)
    if name is None:
        return HeldOut(())
    if name not in _CORPORA:
        raise InputError(f'"{name}" has no phrasings for a simulated user. Use --corpus {" or ".join(_CORPORA)}.')
    if data is None:
        raise InputError(
            f"Give --data the folder that holds {name}, or leave out --corpus for model-written phrasings."
        )
    return _CORPORA[name][1](data, split)
