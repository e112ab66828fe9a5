"""The strings that a model knows, and their ids. Training and serving encode features with the same code."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from graphtalk.seq2seq.cooccurrence import Associations
from graphtalk.seq2seq.features import Features
from graphtalk.seq2seq.memory import Utterance
from graphtalk.seq2seq.symbols import Symbol
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import fold

Ids = NDArray[np.int64]

PAD, UNKNOWN = 0, 1
WORD_FIELDS = 5
"""A word's id, its speaker, two link types, and its head."""
NODE_FIELDS = 6
"""A node's word, four features, and its head."""
MARKS = 8


class Vocabulary(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    words: list[str]
    """Padding, unknown, the words of the training data, and then those with only a pretrained vector."""
    trained: int
    """How many of `words` have an embedding of their own."""
    common: list[str]
    """What users type in ordinary use, most frequent first."""
    features: list[str]
    outputs: list[str]
    known: list[tuple[str, str]]
    """Link types and values that the pointer can choose without their being in the conversation."""
    associations: Associations = {}
    """What word graphs are made from, where there is no parser."""

    def lexicon(self) -> Lexicon:
        return Lexicon(self.common, self.words)


class Context(NamedTuple):
    """Features as ids. The first two run over the words of the query and then of the history."""

    ages: list[int]
    marks: list[int]
    nodes: list[tuple[int, ...]]
    status: list[int]


class Encoder:
    def __init__(self, vocabulary: Vocabulary, *, value_words: bool) -> None:
        self.vocabulary = vocabulary
        self.symbols = [Symbol.parse(token) for token in vocabulary.outputs]
        self.output_ids = {token: number for number, token in enumerate(vocabulary.outputs)}
        self._words = {word: number for number, word in enumerate(vocabulary.words)}
        self._features = {feature: number for number, feature in enumerate(vocabulary.features)}
        self._value_words = value_words

    def utterance(self, utterance: Utterance) -> tuple[tuple[int, ...], ...]:
        assert utterance.heads is not None
        speaker = self._features.get("user" if utterance.by_user else "assistant", PAD)
        find, pairs = self._words.get, zip(utterance.words, utterance.heads, strict=True)
        encoded = [(find(word, UNKNOWN), speaker, PAD, PAD, head) for word, head in pairs]
        for position in utterance.links:
            first, second, *_ = *filter(None, map(self._features.get, link_features(utterance, position))), PAD, PAD
            encoded[position] = encoded[position][0], speaker, first, second, encoded[position][-1]
        return tuple(encoded)

    def context(self, features: Features) -> Context:
        ages = [age for age, utterance in zip(features.ages, features.utterances, strict=True) for _ in utterance.words]
        marks = [0] * len(ages)
        for position, mark in features.marks():
            marks[position] = mark
        feature = self._features.get
        nodes: list[tuple[int, ...]] = []
        for node in features.nodes:
            word = self._words.get(fold(node.value), UNKNOWN) if self._value_words and node.value else PAD
            a, b, c, d = node.features
            nodes.append((word, feature(a, PAD), feature(b, PAD), feature(c, PAD), feature(d, PAD), node.head))
        return Context(ages, marks, nodes, [feature(name, PAD) for name in features.status])


def link_features(utterance: Utterance, position: int) -> list[str]:
    # A date reads as its weekday does, and is far rarer in transcripts.
    return [f"type:{link_type}" for link_type in utterance.links[position] if link_type != "date"]


def pad(rows: Sequence[Sequence[int]], length: int) -> Ids:
    """(row, length), with zeros after each row's end."""
    padded = np.zeros((len(rows), length), np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def pad_graphs(graphs: Sequence[Sequence[Sequence[int]]], length: int, fields: int) -> Ids:
    """(graph, length, field). The last field is the head, and padding is its own head, so that it has no edges."""
    padded = np.zeros((len(graphs), length, fields), np.int64)
    padded[:, :, -1] = np.arange(length)
    for target, graph in zip(padded, graphs, strict=True):
        target[: len(graph)] = graph
    return padded
