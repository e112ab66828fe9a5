"""Runs a pipeline from `graphtalk train-parser` with its word encoder fused into a few array operations.

On a short utterance, spaCy spends most of its time passing data between some fifty small layers. This computes the
same vectors from the same weights and hands them to spaCy's own transition parser. No word enters spaCy's
vocabulary, so new words cost no memory.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.lang.lex_attrs import prefix, suffix, word_shape
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

CACHED_WORDS = 4096

Floats = NDArray[np.float32]
# Its matrix product stays on one thread, where NumPy's would wake a pool sized for the whole host.
_OPS: Any = NumpyOps()


class NormalisedMaxout:
    """A maxout layer and the layer normalisation after it."""

    def __init__(self, maxout: Any, norm: Any) -> None:
        weights = maxout.get_param("W")
        self.width, self._pieces, inputs = weights.shape
        self._weights = np.ascontiguousarray(weights.transpose(2, 1, 0).reshape(inputs, -1))
        self._bias = maxout.get_param("b").T.ravel()
        self._gain, self._shift = norm.get_param("G") * self.width**0.5, norm.get_param("b")

    def __call__(self, inputs: Floats) -> Floats:
        """inputs: (word, feature). Returns (word, width)."""
        scores = _OPS.gemm(inputs, self._weights)
        scores += self._bias
        best: Floats = np.maximum.reduce(scores.reshape(-1, self._pieces, self.width), axis=1)
        best -= np.add.reduce(best, axis=1, keepdims=True) / self.width
        best /= np.sqrt(np.add.reduce(best * best, axis=1, keepdims=True) + 1e-8 * self.width)
        best *= self._gain
        best += self._shift
        return best


class FusedParser:
    """Takes `nlp` over: it cannot be used as a pipeline afterwards."""

    def __init__(self, nlp: Language) -> None:
        self._vocab = nlp.vocab
        self._parser: Any = nlp.get_pipe("parser")
        model = self._parser.model
        layers = list(model.get_ref("tok2vec").walk(order="dfs_pre"))

        def named(name: str) -> list[Any]:
            return [layer for layer in layers if layer.name == name]

        self._tables = [(table.get_param("E"), table.attrs["seed"]) for table in named("hashembed")]
        self._mix, *self._convolutions = map(NormalisedMaxout, named("maxout"), named("layernorm"))
        (projection,) = named("linear")
        self._projection, self._offset = projection.get_param("W"), projection.get_param("b")
        self._embed = lru_cache(CACHED_WORDS)(self._embed_word)
        model.layers[0] = Model("encoded", lambda _, docs, is_train: (docs[0].tensor, None))

    def parse(self, words: Sequence[str]) -> tuple[list[int], list[str]]:
        """The head and the label of each word."""
        doc = Doc(self._vocab, words=["_"] * len(words))
        doc.tensor = self._encode(words)
        (state,) = self._parser.greedy_parse([doc])
        heads, labels = list(range(len(words))), ["ROOT"] * len(words)
        for arc in state.arcs:
            heads[arc["child"]], labels[arc["child"]] = arc["head"], self._vocab.strings[arc["label"]]
        return heads, labels

    def _embed_word(self, word: str) -> Floats:
        features = (word, prefix(word), suffix(word), word_shape(word))
        keys = np.array([[get_string_id(feature)] for feature in features], dtype=np.uint64)
        rows = [
            _OPS.gather_add(table, _OPS.hash(key, seed) % len(table))
            for key, (table, seed) in zip(keys, self._tables, strict=True)
        ]
        return self._mix(np.concatenate(rows, axis=1))

    def _encode(self, words: Sequence[str]) -> Any:
        # Each convolution uses up one row of padding at either end.
        padding = np.zeros((len(self._convolutions), self._mix.width), np.float32)
        vectors = np.concatenate([padding, *map(self._embed, words), padding])
        for convolution in self._convolutions:
            vectors = vectors[1:-1] + convolution(np.concatenate([vectors[:-2], vectors[1:-1], vectors[2:]], axis=1))
        return _OPS.gemm(vectors, self._projection, trans2=True) + self._offset
