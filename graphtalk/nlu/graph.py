"""What the network reads: the message and its parse, the state as history nodes, the KB's nodes, and the cross edges.

Training and serving build it with this code. A bundle's embeddings follow the order of SYMBOLS and EDGES.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb.linker import Link
from graphtalk.kb.schema import DetailKind, Kind
from graphtalk.nlu.nodes import Node, magnitude, stem
from graphtalk.nlu.vectors import DIMENSIONS, MOST_PIECES, Floats, Meanings, WordPieces, unit
from graphtalk.text.numbers import read_number
from graphtalk.text.parsing import Parse
from graphtalk.text.tokens import Token, tokenize

_RELATIONS = """ROOT acl advcl advmod amod appos aux case cc ccomp compound conj cop dep det discourse flat iobj
    mark nmod nsubj nummod obj obl parataxis punct xcomp"""
SYMBOLS = (
    *("padding", "message", "lower", "title", "upper", "digits", "mixed", "sign", "number"),
    *(f"relation {relation}" for relation in _RELATIONS.split()),
    *("nothing", "table", "has rows", "service", "key", "repeats", "distinct", "money", "unit"),
    *(f"kind {kind}" for kind in Kind),
    *("in hand", "filtered", "asked", "has booking", "no booking", "asked nothing", "asked a column"),
    *(f"phase {phase}" for phase in Phase),
    *(f"asked {detail}" for detail in DetailKind),
)
EDGES = (
    "spells a cell",
    "mistypes a cell",
    "spells part of a cell",
    "begins a link",
    "longest link",
    "spells the header",
    "share of the header spelt",
    "near the header",
    "near a word of the header",
    "near a word of a cell",
    "nearest cell",
    "within the range",
    "spells the unit",
)
MOST_COLUMNS = 40
"""Of a wider KB, the network reads the columns that the message and the state bear on most."""

_IDS = {symbol: number for number, symbol in enumerate(SYMBOLS)}
_DETAILS = frozenset(map(str, DetailKind))
_QUALITIES = {"exact": 0, "typo": 1, "partial": 2}
_WORD_SYMBOLS, _NODE_SYMBOLS = 3, 6
_BLANK = np.zeros((1, DIMENSIONS), np.float32)
NOTHING = Node("", None, ("nothing",), _BLANK[0], _BLANK[0], frozenset(), _BLANK, _BLANK)
"""The first node of every graph. Pointing at it says that no column holds what is meant."""


@dataclass(frozen=True)
class Graph:
    """On every axis of words, position 0 stands for the whole message."""

    tokens: Sequence[Token]
    parse: Parse
    pieces: Sequence[Sequence[int]]
    word_symbols: Sequence[Sequence[str]]
    word_vectors: Floats
    history: Sequence[str]
    nodes: Sequence[Node]
    node_symbols: Sequence[Sequence[str]]
    edges: Floats
    """(word, node, kind of edge)."""


def read_tokens(text: str, pieces: WordPieces) -> list[Token]:
    """The words that the encoder has room for: of a very long message, the beginning and the end."""
    tokens = tokenize(text)
    sizes = [len(pieces.split(token.word)) for token in tokens]
    excess = sum(sizes) - (MOST_PIECES - 2)
    while excess > 0:
        middle = len(tokens) // 2
        excess -= sizes.pop(middle)
        del tokens[middle]
    return tokens


def build_graph(
    text: str,
    tokens: Sequence[Token],
    parse: Parse,
    context: Context,
    kb_nodes: Sequence[Node],
    links: Iterable[Link],
    meanings: Meanings,
) -> Graph:
    said = [token.word for token in tokens]
    vectors = meanings.of_words(said)
    vectors = np.concatenate([unit(vectors.sum(axis=0, keepdims=True)), vectors])
    numbers = [read_number(word) for word in said]
    nodes = [NOTHING, *kb_nodes]
    edges = _cross_edges(said, vectors, numbers, nodes, list(links))
    kept = _most_relevant(nodes, edges, context)
    nodes = [nodes[at] for at in kept]
    word_symbols = [
        (_shape(text[token.start : token.end]), f"relation {label}", "padding" if number is None else "number")
        for token, label, number in zip(tokens, parse.labels, numbers, strict=True)
    ]
    return Graph(
        tokens,
        parse,
        pieces=[(meanings.pieces.start,), *map(meanings.pieces.split, said)],
        word_symbols=[("message",), *word_symbols],
        word_vectors=vectors,
        history=_history(context),
        nodes=nodes,
        node_symbols=[(*node.symbols, *_state_symbols(node, context)) for node in nodes],
        edges=edges[:, kept],
    )


def as_batch(
    graphs: Sequence[Graph], pieces: WordPieces, bucket: Callable[[int], int] = int
) -> dict[str, NDArray[Any]]:
    """The network's inputs, padded. `bucket` gives the size to pad an axis to."""
    size = len(graphs)
    length = min(bucket(max(sum(map(len, graph.pieces)) for graph in graphs) + 1), MOST_PIECES)
    width = bucket(max(len(graph.pieces) for graph in graphs))
    count = bucket(max(len(graph.nodes) for graph in graphs))
    ids = np.zeros((size, length), np.int64)
    batch: dict[str, NDArray[Any]] = {
        "piece_mask": np.zeros((size, length), np.float32),
        "pooling": np.zeros((size, width, length), np.float32),
        "word_symbols": np.zeros((size, width, _WORD_SYMBOLS), np.int64),
        "word_vectors": np.zeros((size, width, DIMENSIONS), np.float32),
        "arcs": np.zeros((size, width, width), np.float32),
        "history": np.array([[_IDS[symbol] for symbol in graph.history] for graph in graphs], np.int64),
        "node_symbols": np.zeros((size, count, _NODE_SYMBOLS), np.int64),
        "headers": np.zeros((size, count, DIMENSIONS), np.float32),
        "cells": np.zeros((size, count, DIMENSIONS), np.float32),
        "edges": np.zeros((size, width, count, len(EDGES)), np.float32),
    }
    for at, graph in enumerate(graphs):
        words, nodes, position = len(graph.pieces), len(graph.nodes), 0
        for word, parts in enumerate(graph.pieces):
            ids[at, position : position + len(parts)] = parts
            batch["pooling"][at, word, position : position + len(parts)] = 1 / len(parts)
            position += len(parts)
        ids[at, position] = pieces.end
        batch["piece_mask"][at, : position + 1] = 1
        for word, head in enumerate(graph.parse.heads):
            batch["arcs"][at, word + 1, 0 if head == word else head + 1] = 1
        batch["word_symbols"][at, :words] = _padded(graph.word_symbols, _WORD_SYMBOLS)
        batch["word_vectors"][at, :words] = graph.word_vectors
        batch["node_symbols"][at, :nodes] = _padded(graph.node_symbols, _NODE_SYMBOLS)
        batch["headers"][at, :nodes] = [node.header for node in graph.nodes]
        batch["cells"][at, :nodes] = [node.cells for node in graph.nodes]
        batch["edges"][at, :words, :nodes] = graph.edges
    return {"pieces": pieces.embed(ids), **batch}


def _padded(rows: Sequence[Sequence[str]], width: int) -> list[list[int]]:
    return [[_IDS.get(symbol, 0) for symbol in row] + [0] * (width - len(row)) for row in rows]


def _shape(typed: str) -> str:
    if typed.isalpha():
        return "lower" if typed.islower() else "upper" if typed.isupper() else "title"
    if any(map(str.isdigit, typed)):
        return "mixed" if any(map(str.isalpha, typed)) else "digits"
    return "sign"


def _history(context: Context) -> tuple[str, ...]:
    asked = "nothing" if context.asked is None else context.asked if _asks_detail(context) else "a column"
    return f"phase {context.phase}", f"asked {asked}", "has booking" if context.has_booking else "no booking"


def _asks_detail(context: Context) -> bool:
    return context.phase is not Phase.NARROWING and context.asked in _DETAILS


def _state_symbols(node: Node, context: Context) -> list[str]:
    if node.table != context.table:
        return []
    is_asked = node.column is not None and node.column == context.asked and not _asks_detail(context)
    holds = {"in hand": True, "filtered": node.column in context.filtered, "asked": is_asked}
    return [symbol for symbol, held in holds.items() if held]


def _cross_edges(
    said: Sequence[str], vectors: Floats, numbers: Sequence[float | None], nodes: Sequence[Node], links: Sequence[Link]
) -> Floats:
    edges = np.zeros((len(vectors), len(nodes), len(EDGES)), np.float32)
    places = {(node.table, node.column): at for at, node in enumerate(nodes)}
    links = [link for link in links if (link.table, link.column) in places]
    longest = [0] * len(said)
    for link in links:
        for word in range(link.start, link.end):
            longest[word] = max(longest[word], link.end - link.start)
    for link in links:
        at = places[link.table, link.column]
        edges[link.start + 1 : link.end + 1, at, _QUALITIES[link.quality]] = 1
        if max(longest[link.start : link.end]) == link.end - link.start:
            edges[link.start + 1, at, 3] = 1
            edges[link.start + 1 : link.end + 1, at, 4] = 1
    stems: dict[str, list[int]] = {}
    for word, spelt in enumerate(said, 1):
        stems.setdefault(stem(spelt), []).append(word)
    sizes = [(word, magnitude(number)) for word, number in enumerate(numbers, 1) if number is not None]
    for at, node in enumerate(nodes):
        for shared in (spelt_stems := node.header_stems & stems.keys()):
            edges[stems[shared], at, 5:7] = 1, len(spelt_stems) / len(node.header_stems)
        if node.bounds:
            for word, size in sizes:
                edges[word, at, 11] = math.exp(-max(node.bounds[0] - size, size - node.bounds[1], 0))
        if node.unit in stems:
            edges[stems[node.unit], at, 12] = 1
        edges[:, at, 8] = (node.header_words @ vectors.T).max(axis=0)
        edges[:, at, 9] = (node.cell_words @ vectors.T).max(axis=0)
    edges[:, :, 7] = vectors @ np.array([node.header for node in nodes]).T
    edges[:, :, 10] = np.exp(10 * (edges[:, :, 9] - edges[:, :, 9].max(axis=1, keepdims=True)))
    return edges


def _most_relevant(nodes: Sequence[Node], edges: Floats, context: Context) -> list[int]:
    columns = [at for at, node in enumerate(nodes) if node.column is not None]
    if len(columns) <= MOST_COLUMNS:
        return list(range(len(nodes)))
    strongest = edges.max(axis=0)
    weights = strongest[:, [0, 1, 4, 6, 7]].sum(axis=1) + strongest[:, 8:10].max(axis=1)
    for at in columns:
        weights[at] += 2 * ("key" in nodes[at].symbols) + 0.3 * len(_state_symbols(nodes[at], context)) ** 2
    dropped = set(sorted(columns, key=lambda at: -weights[at])[MOST_COLUMNS:])
    return [at for at in range(len(nodes)) if at not in dropped]
