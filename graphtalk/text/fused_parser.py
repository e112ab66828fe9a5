"""Runs a pipeline from `graphtalk train-parser` with its network fused into a few array operations.

On a short utterance, spaCy spends most of its time passing data between some fifty small layers. This computes the
same scores from the same weights, and spaCy's transition system builds the tree from them. No word enters spaCy's
vocabulary, so new words cost no memory.

Weights are kept as stacks of small matrices, whose products BLAS leaves on one thread.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from spacy.lang.lex_attrs import prefix, suffix, word_shape
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc

CACHED_WORDS = 4096
CACHED_LENGTHS = 64

Floats = NDArray[np.float32]


class NormalisedMaxout:
    """A maxout layer and the layer normalisation after it."""

    def __init__(self, maxout: Any, norm: Any) -> None:
        self._weights = maxout.get_param("W").transpose(1, 2, 0).copy()  # (piece, feature, width)
        self._bias = maxout.get_param("b").T[:, None].copy()
        self._gain, self._shift = norm.get_param("G"), norm.get_param("b")
        self._mean = np.full((len(self._gain), 1), 1 / len(self._gain), np.float32)

    def __call__(self, inputs: Floats) -> Floats:
        """inputs: (word, feature). Returns (word, width)."""
        best: Floats = np.maximum.reduce(inputs @ self._weights + self._bias)
        best -= best.dot(self._mean)
        best *= self._gain / np.sqrt((best * best).dot(self._mean) + 1e-8)
        best += self._shift
        return best


class WordEncoder:
    """spaCy's MultiHashEmbed and MaxoutWindowEncoder."""

    def __init__(self, tok2vec: Any) -> None:
        def named(name: str) -> list[Any]:
            return [layer for layer in tok2vec.walk(order="dfs_pre") if layer.name == name]

        self._ops = tok2vec.ops
        self._tables = [(table.get_param("E"), table.attrs["seed"]) for table in named("hashembed")]
        self._mix, *self._convolutions = map(NormalisedMaxout, named("maxout"), named("layernorm"))
        # Each convolution uses up one row of padding at either end.
        self._padding = np.zeros((len(self._convolutions), self._tables[0][0].shape[1]), np.float32)
        self._embed = lru_cache(CACHED_WORDS)(self._embed_word)

    def __call__(self, words: Sequence[str]) -> Floats:
        """Returns (word, width)."""
        vectors: Floats = np.concatenate([self._padding, *map(self._embed, words), self._padding])
        for convolution in self._convolutions:
            vectors = vectors[1:-1] + convolution(np.concatenate([vectors[:-2], vectors[1:-1], vectors[2:]], axis=1))
        return vectors

    def _embed_word(self, word: str) -> Floats:
        features = (word, prefix(word), suffix(word), word_shape(word))
        keys = np.array([[get_string_id(feature)] for feature in features], dtype=np.uint64)
        rows = [
            self._ops.gather_add(table, self._ops.hash(key, seed) % len(table))
            for key, (table, seed) in zip(keys, self._tables, strict=True)
        ]
        return self._mix(np.concatenate(rows, axis=1))


class FusedParser:
    """Scores each move from eight words around the parser's stack and buffer, each in its own slot."""

    def __init__(self, nlp: Language) -> None:
        self._strings = nlp.vocab.strings
        self._parser = cast(Any, nlp.get_pipe("parser"))
        # The transition system reads nothing from a document but its length.
        self._blank = lru_cache(CACHED_LENGTHS)(lambda length: Doc(nlp.vocab, words=["_"] * length))
        tok2vec, lower, upper = self._parser.model.layers
        self._encode = WordEncoder(tok2vec)

        projection = tok2vec.layers[-1]
        slots, self._width, _, width = lower.get_param("W").shape
        weights = lower.get_param("W").transpose(0, 3, 2, 1).reshape(slots, width, -1)  # (slot, width, hidden)
        shared_bias = lower.get_param("b").T.ravel() / slots
        self._slot_weights = projection.get_param("W").T @ weights
        self._slot_bias = (projection.get_param("b") @ weights)[:, None] + shared_bias
        self._empty_slot = lower.get_param("pad")[0].transpose(0, 2, 1).reshape(slots, 1, -1) + shared_bias
        self._all_slots = np.ones((1, slots), np.float32)
        self._move_weights = upper.get_param("W").T.copy()
        self._move_bias = upper.get_param("b")[None].copy()

    def parse(self, words: Sequence[str]) -> tuple[list[int], list[str]]:
        """The head and the label of each word."""
        (state,) = self._parser.moves.init_batch([self._blank(len(words))])
        self._run(state, self._encode(words))
        heads, labels = list(range(len(words))), ["ROOT"] * len(words)
        for arc in state.arcs:
            heads[arc["child"]], labels[arc["child"]] = arc["head"], self._strings[arc["label"]]
        return heads, labels

    def _run(self, state: Any, vectors: Floats) -> None:
        # What each word would add in each slot. spaCy marks an empty slot with -1, the row before the first word's.
        table = np.concatenate([self._empty_slot, vectors @ self._slot_weights + self._slot_bias], axis=1)
        rows = table.reshape(-1, table.shape[2])
        first, second, third, fourth, fifth, sixth, seventh, eighth = range(1, len(rows), table.shape[1])
        pieces, scores = np.empty((1, 2 * self._width), np.float32), np.zeros_like(self._move_bias)
        one, other = pieces[:, : self._width], pieces[:, self._width :]
        buffer, stack, left, advance = state.B, state.S, state.L, self._parser.transition_states
        unfinished = [state]
        while unfinished:
            front, top = buffer(0), stack(0)
            if front >= 0:  # once the buffer is empty, only one move is allowed
                slots = (
                    *(first + front, second + buffer(1), third + top, fourth + stack(1), fifth + stack(2)),
                    *(sixth + left(front, 1), seventh + left(top, 1), eighth + state.R(top, 1)),
                )
                self._all_slots.dot(rows.take(slots, axis=0), pieces)
                scores = np.maximum(one, other).dot(self._move_weights)
                scores += self._move_bias
            unfinished = advance(unfinished, scores)
