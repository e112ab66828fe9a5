"""Finds the held-out human dialogues that suit a model."""

from collections.abc import Callable
from pathlib import Path

from graphtalk.errors import InputError
from graphtalk_model.corpora.transcript_files import read_transcripts
from graphtalk_model.evaluation.closed_loop import dstc2_turns, multiwoz_turns
from graphtalk_model.evaluation.closed_loop.mining import HeldOut
from graphtalk_model.evaluation.closed_loop.transcript_turns import read_turns
from graphtalk_model.evaluation.closed_loop.world import World

_CORPORA: dict[str, tuple[frozenset[str], Callable[[Path, str], HeldOut]]] = {
    "multiwoz": (multiwoz_turns.TABLES, multiwoz_turns.read_multiwoz),
    "dstc2-en": (dstc2_turns.TABLES, dstc2_turns.read_dstc2),
}


def held_out(world: World, corpus: str | None, data: Path | None, split: str) -> HeldOut:
    """Without `corpus`, the one with the model's tables. Without `data` either, no dialogues at all.

    A transcript file is taken whole, so it should hold dialogues that the model was not trained on.
    """
    if corpus and corpus not in _CORPORA and Path(corpus).is_file():
        return read_turns(read_transcripts(Path(corpus)), world)
    tables = {table.name for table in world.schema.tables}
    name = corpus or next((name for name, (own, _) in _CORPORA.items() if own == tables and data), None)
    if name is None:
        return HeldOut(())
    if name not in _CORPORA:
        raise InputError(
            f'"{name}" has no phrasings for a simulated user. Give a transcript file, {" or ".join(_CORPORA)}.'
        )
    if data is None:
        raise InputError(
            f"Give --data the folder that holds {name}, or leave out --corpus for model-written phrasings."
        )
    return _CORPORA[name][1](data, split)
