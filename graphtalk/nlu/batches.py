"""Graphs as a network's padded inputs. Training and serving build them with this code."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphtalk.nlu.graph import MASKED, Graph
from graphtalk.nlu.vectors import MOST_PIECES, WordPieces

Batch = dict[str, NDArray[Any]]


def as_batch(graphs: Sequence[Graph], pieces: WordPieces | None, bucket: Callable[[int], int] = int) -> Batch:
    """`bucket` gives the size to pad an axis to. With no `pieces`, it has only what the student reads."""
    width = bucket(max(len(graph.pieces) for graph in graphs))
    batch = word_inputs(graphs, width, bucket(max(len(graph.nodes) for graph in graphs)))
    if pieces is None:
        return batch
    return batch | piece_inputs(graphs, pieces, width, min(bucket(max(graph.length for graph in graphs)), MOST_PIECES))


def word_inputs(graphs: Sequence[Graph], width: int, count: int) -> Batch:
    """Padded to `width` words and `count` nodes.

    Where all graphs have one KB's nodes, `headers` and `cells` have a single row, which the network projects once.
    """
    size = len(graphs)
    kbs = graphs[:1] if all(graph.nodes is graphs[0].nodes for graph in graphs) else graphs
    word_bias, node_bias = np.zeros((size, 1, width), np.float32), np.zeros((size, 1, count), np.float32)
    arcs = np.zeros((size, width, width), np.float32)
    for at, graph in enumerate(graphs):
        word_bias[at, :, len(graph.pieces) :] = node_bias[at, :, len(graph.nodes) :] = MASKED
        for word, head in enumerate(graph.parse.heads):
            arcs[at, word + 1, 0 if head == word else head + 1] = 1
    return {
        "word_bias": word_bias,
        "node_bias": node_bias,
        "word_symbols": _stacked([np.array(graph.word_symbols, np.int64) for graph in graphs], width),
        "word_vectors": _stacked([graph.word_vectors for graph in graphs], width),
        "arcs": arcs,
        "history": np.array([graph.history for graph in graphs], np.int64),
        "node_symbols": _stacked([graph.node_symbols for graph in graphs], count),
        "headers": _stacked([graph.headers for graph in kbs], count),
        "cells": _stacked([graph.cells for graph in kbs], count),
        "edges": _stacked([graph.edges for graph in graphs], width, count),
    }


def piece_inputs(graphs: Sequence[Graph], pieces: WordPieces, width: int, length: int) -> Batch:
    """What the pretrained encoder reads, padded to `width` words and `length` pieces."""
    size = len(graphs)
    ids, piece_bias = np.zeros((size, length), np.int64), np.zeros((size, 1, length, length), np.float32)
    pooling = np.zeros((size, width, length), np.float32)
    for at, graph in enumerate(graphs):
        spelt: list[int] = []
        for word, parts in enumerate(graph.pieces):
            for piece in parts:
                pooling[at, word, len(spelt)] = 1 / len(parts)
                spelt.append(piece)
        ids[at, : len(spelt) + 1] = [*spelt, pieces.end]
        piece_bias[at, ..., len(spelt) + 1 :] = MASKED
    return {"pieces": pieces.embed(ids), "piece_bias": piece_bias, "pooling": pooling}


def _stacked(arrays: Sequence[NDArray[Any]], *sizes: int) -> NDArray[Any]:
    """With their first axes padded to `sizes`."""
    shape = (*sizes, *arrays[0].shape[len(sizes) :])
    if len(arrays) == 1 and arrays[0].shape == shape:
        return arrays[0][None]
    stack = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for at, array in enumerate(arrays):
        stack[at, : array.shape[0], : array.shape[1]] = array
    return stack
