"""Runs batches through a model's three graphs: the utterance encoder, the context encoder and the decoder."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.cache import Floats
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.search import Question, Search, Step
from graphtalk.seq2seq.vocabulary import NODE_FIELDS, WORD_FIELDS, Encoder, pad, pad_graphs

GRAPHS = ("utterance", "context", "decoder")
_MEMORY = ("memory", "bias", "summary")
_MOST_STEPS_IN_A_BATCH = 10
_CACHED_WORDS = 40_000  # 20 MiB at 128 dimensions

Words = tuple[tuple[int, ...], ...]


class Runnable(Protocol):
    """An ONNX graph, or the torch module that it came from."""

    @property
    def inputs(self) -> Any: ...

    def run(self, feeds: Any, outputs: Any = None, keep: Any = ()) -> dict[str, Any]: ...


class Encoded(NamedTuple):
    """A batch of inputs. On a GPU, `memory` stays on the device."""

    memory: dict[str, Any]
    states: Floats
    offsets: tuple[int, int, int]


class Network:
    def __init__(self, graphs: Mapping[str, Runnable], encoder: Encoder, device: Device, *, stepwise: bool) -> None:
        self._utterance, self._context, self._decoder = (graphs[name] for name in GRAPHS)
        self._encoder = encoder
        self._bucket = device.bucket
        self._stepwise = stepwise
        self._cache: OrderedDict[Words, Floats] = OrderedDict()
        self._cached_words = 0

    def encode(self, inputs: Sequence[Features]) -> Encoded:
        utterances = [[self._encoder.utterance(utterance) for utterance in features.utterances] for features in inputs]
        vectors = self._vectors([words for said in utterances for words in said])
        contexts = [self._encoder.context(features) for features in inputs]
        spare = self._bucket(len(inputs)) - len(inputs)
        utterances, contexts = utterances + utterances[:1] * spare, contexts + contexts[:1] * spare
        length = self._bucket(max(len(context.ages) for context in contexts))
        size = self._bucket(max(len(context.nodes) for context in contexts))
        words = np.zeros((len(contexts), length, vectors[utterances[0][0]].shape[1]), np.float32)
        for target, said, context in zip(words, utterances, contexts, strict=True):
            np.concatenate([vectors[utterance] for utterance in said], out=target[: len(context.ages)])
        feeds = {
            "words": words,
            "ages": pad([context.ages for context in contexts], length),
            "marks": pad([context.marks for context in contexts], length),
            "nodes": pad_graphs([context.nodes for context in contexts], size, NODE_FIELDS),
            "status": pad([c.status for c in contexts], self._bucket(max(len(c.status) for c in contexts))),
        }
        if "heads" in self._context.inputs:
            feeds["heads"] = pad_graphs([joined_heads(said) for said in utterances], length, 1)[:, :, 0]
        if "ids" in self._context.inputs:
            feeds["ids"] = pad([[word[0] for words in said for word in words] for said in utterances], length)
        found = self._context.run(feeds, keep=_MEMORY)
        return Encoded({name: found[name] for name in _MEMORY}, found["state"], (0, length, length + size))

    def decode(self, encoded: Encoded, searches: Sequence[Search], *, with_attention: bool) -> None:
        """Run the searches side by side, until each has ended."""
        running = {row: search.run(encoded.states[row], encoded.offsets) for row, search in enumerate(searches)}
        questions = {row: next(search) for row, search in running.items()}
        while questions:
            answers = self._answer(encoded, questions, with_attention)
            questions = {}
            for row, steps in answers.items():
                try:
                    questions[row] = running[row].send(steps)
                except StopIteration:
                    continue

    def _answer(self, encoded: Encoded, questions: dict[int, Question], with_attention: bool) -> dict[int, list[Step]]:
        rows = list(questions)
        rows += rows[:1] * (self._bucket(len(rows)) - len(rows))
        # A call costs a lone pass far more than its steps do. In a batch, the steps after a wrong guess are waste.
        lengths = sorted(len(question.symbols) for question in questions.values())
        length = lengths[-1] if len(lengths) < 4 else min(lengths[len(lengths) * 3 // 4], _MOST_STEPS_IN_A_BATCH)
        feeds = {
            **encoded.memory,
            "rows": np.array(rows, np.int64),
            "symbols": pad(
                [questions[row].symbols[:length] for row in rows], 1 if self._stepwise else self._bucket(length)
            ),
            "state": np.array([questions[row].state for row in rows]),
        }
        found = self._decoder.run(feeds, ["scores", "pointer", "states", *(["attention"] * with_attention)])
        scores, pointer, states, attention = found["scores"], found["pointer"], found["states"], found.get("attention")
        return {
            row: [
                Step(scores[at, t], pointer[at, t], states[at, t], None if attention is None else attention[at, t])
                for t in range(min(len(question.symbols), length))
            ]
            for at, (row, question) in enumerate(questions.items())
        }

    def _vectors(self, utterances: Sequence[Words]) -> dict[Words, Floats]:
        """Each utterance is encoded once, and then found here while it is in some session's window."""
        found = {}
        for words in utterances:
            if (cached := self._cache.get(words)) is not None:
                self._cache.move_to_end(words)
                found[words] = cached
        new = sorted({words for words in utterances if words not in found}, key=len)
        while new:
            # Utterances of like length go together, so that one long one does not pad all the others.
            count = sum(len(words) <= 2 * len(new[0]) + 4 for words in new)
            group, new = new[:count], new[count:]
            padded = group + group[:1] * (self._bucket(count) - count)
            batch = self._utterance.run({"words": pad_graphs(padded, self._bucket(len(group[-1])), WORD_FIELDS)})
            for words, vectors in zip(group, batch["vectors"], strict=False):
                found[words] = self._cache[words] = vectors[: len(words)].copy()
                self._cached_words += len(words)
        while self._cached_words > _CACHED_WORDS:
            self._cached_words -= len(self._cache.popitem(last=False)[0])
        return found


def joined_heads(utterances: Sequence[Words]) -> list[tuple[int]]:
    """The parses of several utterances as one graph."""
    heads: list[tuple[int]] = []
    for words in utterances:
        offset = len(heads)
        heads += [(offset + word[-1],) for word in words]
    return heads
