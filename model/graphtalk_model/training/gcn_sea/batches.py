"""Encodes lessons, and deals them into padded batches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphtalk.seq2seq.memory import Utterance
from graphtalk.seq2seq.network import joined_heads
from graphtalk.seq2seq.pointing import Place, Pointer
from graphtalk.seq2seq.symbols import POINTED_EDITS, Symbol
from graphtalk.seq2seq.syntax import Syntax
from graphtalk.seq2seq.vocabulary import NODE_FIELDS, WORD_FIELDS, Context, Encoder, Vocabulary, pad, pad_graphs
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.training.gcn_sea.survey import runs, split_runs
from graphtalk_model.training.lessons.lesson import Lesson

Arrays = dict[str, NDArray[np.integer]]


class Example(NamedTuple):
    utterances: list[Utterance]
    context: Context
    symbols: list[int]
    pointers: list[tuple[int, Place]]
    """The step that reads a tag, and a place that holds its value."""


class Batcher:
    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        self._config = config
        self._encoder = Encoder(vocabulary, value_words=config.settings.value_words)
        self._lexicon = vocabulary.lexicon()
        self._syntax = Syntax(config.settings.parser, vocabulary.associations)

    def batches(self, dialogues: Iterable[Iterable[Lesson]]) -> Iterator[Arrays]:
        """Passes that read no words go in batches of their own, which are then nearly free of padding."""
        pools: dict[bool, list[Example]] = {True: [], False: []}
        for lessons in dialogues:
            for lesson in lessons:
                pools[lesson.features.has_words] += filter(None, [self._example(lesson)])
            for examples in pools.values():
                if len(examples) >= self._config.batch_size:
                    yield self._collate(examples)
                    examples.clear()
        yield from (self._collate(examples) for examples in pools.values() if examples)

    def _example(self, lesson: Lesson) -> Example | None:
        """None where the target has a symbol that training never had."""
        ids = self._encoder.output_ids
        tokens = list(split_runs(runs(lesson.target, with_values=not self._config.pointer), ids))
        if not all(token in ids for token in tokens):
            return None
        steps = [step for step, token in enumerate(tokens, 1) if self._encoder.symbols[ids[token]].kind != "text"]
        tags = [symbol for symbol in lesson.target if symbol.kind != "text"]
        pointers = [
            (step, place)
            for step, symbol in zip(steps, tags, strict=True)
            for place in (self._places(lesson, symbol) if self._config.pointer else ())
        ]
        context = self._encoder.context(lesson.features)
        return Example(lesson.features.utterances, context, [0, *(ids[token] for token in tokens)], pointers)

    def _places(self, lesson: Lesson, symbol: Symbol) -> Sequence[Place]:
        state, first = lesson.features.state, lesson.target[0]
        if not symbol.value or not (symbol.kind in POINTED_EDITS or symbol.kind in ("cell", "want")):
            return ()
        table = state.catalog.schema.table(first.name) if first.kind == "find" else state.table
        table = table or state.catalog.schema.tables[0]
        column = table.slot(symbol.name)
        pointer = Pointer(lesson.features, self._lexicon, self._encoder.vocabulary.known)
        options = pointer.options(table, column) if column else ()
        return next((option.places for option in options if option.value.lower() == symbol.value.lower()), ())

    def _collate(self, examples: Sequence[Example]) -> Arrays:
        """`positions` picks each pass's words out of `utterances`, flattened. `pointers` are (pass, step, place)."""
        distinct = {id(utterance): utterance for example in examples for utterance in example.utterances}
        self._syntax.complete(distinct.values())
        encoded = {key: self._encoder.utterance(utterance) for key, utterance in distinct.items()}
        rows = {words: row for row, words in enumerate(dict.fromkeys(encoded.values()))}
        longest = max(map(len, rows))
        said = [[encoded[id(utterance)] for utterance in example.utterances] for example in examples]
        positions = [[rows[words] * longest + at for words in each for at in range(len(words))] for each in said]
        contexts = [example.context for example in examples]
        length, size = max(map(len, positions)), max(len(context.nodes) for context in contexts)
        offsets = 0, length, length + size
        pointers = [
            (row, step, offsets[stretch] + at)
            for row, example in enumerate(examples)
            for step, (stretch, at) in example.pointers
        ]
        heads = [joined_heads(each) if self._config.history != "utterances" else [(0,)] for each in said]
        arrays = {
            "utterances": pad_graphs(list(rows), longest, WORD_FIELDS),
            "positions": pad(positions, length),
            "ages": pad([context.ages for context in contexts], length),
            "marks": pad([context.marks for context in contexts], length),
            "heads": pad_graphs(heads, max(map(len, heads)), 1)[:, :, 0],
            "nodes": pad_graphs([context.nodes for context in contexts], size, NODE_FIELDS),
            "status": pad([context.status for context in contexts], max(len(c.status) for c in contexts)),
            "symbols": pad([example.symbols for example in examples], max(len(e.symbols) for e in examples)),
            "pointers": np.array(pointers, np.int64).reshape(-1, 3),
        }
        return {
            name: array.astype(np.int16 if array.max(initial=0) < 2**15 else np.int32) for name, array in arrays.items()
        }
