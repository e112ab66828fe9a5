"""What the network reads: the message and its parse, the state as history nodes, the KB's nodes, and the cross edges.

Training and serving build it with this code. A bundle's embeddings follow the order of SYMBOLS and EDGES.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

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
MASKED = -1e4
"""A score that gets no weight, and that 16 bits can hold. Padding has it as its bias."""
MOST_COLUMNS = 40
"""Of a wider KB, the network reads the columns that the message and the state bear on most."""

_IDS = {symbol: number for number, symbol in enumerate(SYMBOLS)}
_DETAILS = frozenset(map(str, DetailKind))
_QUALITIES = {"exact": 0, "typo": 1, "partial": 2}
_NODE_SYMBOLS = 6
_BLOCK = 16
_KEPT_WORDS, _KEPT_COSINES = 1024, 500_000
"""A KB keeps the cosines of recent words, in at most 2 MB, so that most turns need not read all its vectors."""
_number, _stem = lru_cache(4096)(read_number), lru_cache(4096)(stem)
_BLANK = np.zeros((1, DIMENSIONS), np.float32)
NOTHING = Node("", None, ("nothing",), _BLANK[0], _BLANK[0], frozenset(), _BLANK, _BLANK)
"""The first node of every graph. Pointing at it says that no column holds what is meant."""


class KbGraph:
    """A KB's nodes, laid out once so that a message needs a few array operations and not a few for each node."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = [NOTHING, *nodes]
        self.places = {(node.table, node.column): at for at, node in enumerate(self.nodes)}
        self.headers = np.array([node.header for node in self.nodes])
        self.cells = np.array([node.cells for node in self.nodes])
        self.symbols = np.array([_padded(node.symbols, _NODE_SYMBOLS) for node in self.nodes])
        self.of_table: dict[str | None, list[int]] = {}
        self.of_stem: dict[str, list[int]] = {}
        self.of_unit: dict[str, list[int]] = {}
        for at, node in enumerate(self.nodes):
            self.of_table.setdefault(node.table, []).append(at)
            self.of_unit.setdefault(node.unit, []).append(at)
            for each in node.header_stems:
                self.of_stem.setdefault(each, []).append(at)
        self.bounds = np.array([node.bounds or (math.inf, math.inf) for node in self.nodes]).T
        self.columns = np.flatnonzero([node.column is not None for node in self.nodes])
        self.is_key = np.array(["key" in node.symbols for node in self.nodes])
        groups = [group for node in self.nodes for group in (node.header[None], node.header_words, node.cell_words)]
        distinct: dict[bytes, int] = {}
        self._rows = np.array([distinct.setdefault(row.tobytes(), len(distinct)) for group in groups for row in group])
        self._starts = np.cumsum([0, *map(len, groups[:-1])])
        # BLAS leaves a stack of small products on one thread. For one large one it would wake a thread on every core.
        padding = _BLANK.tobytes() * (-len(distinct) % _BLOCK)
        self._vectors = np.frombuffer(b"".join([*distinct, padding]), np.float32).reshape(-1, _BLOCK, DIMENSIONS)
        self._known: dict[str, Floats] = {}

    def nearness(self, said: Sequence[str], vectors: Floats) -> Floats:
        """(word, node, 3): the cosine with its header, with the nearest word of that, and with that of its cells.

        `vectors` are the words' own, and the result begins with their sum's, which stands for the whole message.
        """
        cosines = np.empty((len(said) + 1, len(self._rows)), np.float32)
        for at, word in enumerate(said):
            cosines[at + 1] = self._cosines(word, vectors[at])
        cosines[0] = cosines[1:].sum(axis=0) / max(np.linalg.norm(vectors.sum(axis=0)), 1e-6)
        nearest: Floats = np.maximum.reduceat(cosines, self._starts, axis=1)
        return nearest.reshape(len(cosines), -1, 3)

    def _cosines(self, word: str, vector: Floats) -> Floats:
        if word not in self._known:
            if len(self._known) >= min(_KEPT_WORDS, _KEPT_COSINES // len(self._rows)):
                self._known.clear()
            self._known[word] = (self._vectors @ vector).ravel().take(self._rows)
        return self._known[word]


@dataclass(frozen=True)
class Graph:
    """On every axis of words, position 0 stands for the whole message. Symbols are places in SYMBOLS."""

    tokens: Sequence[Token]
    parse: Parse
    pieces: Sequence[Sequence[int]]
    word_symbols: Sequence[Sequence[int]]
    word_vectors: Floats
    history: Sequence[int]
    nodes: Sequence[Node]
    node_symbols: NDArray[np.int64]
    headers: Floats
    cells: Floats
    edges: Floats
    """(word, node, kind of edge)."""

    @property
    def length(self) -> int:
        """In word pieces, with the one that ends it."""
        return sum(map(len, self.pieces)) + 1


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
    kb: KbGraph,
    links: Iterable[Link],
    meanings: Meanings,
) -> Graph:
    said = [token.word for token in tokens]
    vectors = meanings.of_words(said)
    vectors = np.concatenate([unit(vectors.sum(axis=0, keepdims=True)), vectors])
    numbers = list(map(_number, said))
    edges = _cross_edges(said, vectors, numbers, kb, links)
    word_symbols = [
        (_IDS[_shape(text[start:end])], _IDS.get(f"relation {label}", 0), 0 if number is None else _IDS["number"])
        for (_, start, end), label, number in zip(tokens, parse.labels, numbers, strict=True)
    ]
    nodes, headers, cells, symbols = kb.nodes, kb.headers, kb.cells, _node_symbols(kb, context)
    if len(kb.columns) > MOST_COLUMNS:
        kept = _most_relevant(kb, edges, symbols)
        nodes = [nodes[at] for at in kept]
        headers, cells, symbols, edges = headers[kept], cells[kept], symbols[kept], edges[:, kept]
    return Graph(
        tokens,
        parse,
        pieces=[(meanings.pieces.start,), *map(meanings.pieces.split, said)],
        word_symbols=[(_IDS["message"], 0, 0), *word_symbols],
        word_vectors=vectors,
        history=[_IDS[symbol] for symbol in _history(context)],
        nodes=nodes,
        node_symbols=symbols,
        headers=headers,
        cells=cells,
        edges=edges,
    )


def _padded(symbols: Sequence[str], width: int) -> list[int]:
    return [_IDS.get(symbol, 0) for symbol in symbols] + [0] * (width - len(symbols))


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


def _node_symbols(kb: KbGraph, context: Context) -> NDArray[np.int64]:
    """Each node's own, and in the last three places, what the state holds of it."""
    symbols = kb.symbols.copy()
    for at in kb.of_table.get(context.table, ()):
        column = kb.nodes[at].column
        symbols[at, -3] = _IDS["in hand"]
        if column in context.filtered:
            symbols[at, -2] = _IDS["filtered"]
        if column is not None and column == context.asked and not _asks_detail(context):
            symbols[at, -1] = _IDS["asked"]
    return symbols


def _cross_edges(
    said: Sequence[str], vectors: Floats, numbers: Sequence[float | None], kb: KbGraph, links: Iterable[Link]
) -> Floats:
    edges = np.zeros((len(vectors), len(kb.nodes), len(EDGES)), np.float32)
    linked = {
        (link.start, link.end, at, _QUALITIES[link.quality])
        for link in links
        if (at := kb.places.get((link.table, link.column)))
    }
    longest = [0] * len(said)
    for start, end, _, _ in linked:
        for word in range(start, end):
            longest[word] = max(longest[word], end - start)
    for start, end, at, quality in linked:
        edges[start + 1 : end + 1, at, quality] = 1
        if max(longest[start:end]) == end - start:
            edges[start + 1, at, 3] = 1
            edges[start + 1 : end + 1, at, 4] = 1
    stems = list(map(_stem, said))
    distinct = set(stems)
    for word, (spelt, number) in enumerate(zip(stems, numbers, strict=True), 1):
        for at in kb.of_stem.get(spelt, ()):
            header = kb.nodes[at].header_stems
            edges[word, at, 5] = 1
            edges[word, at, 6] = len(header & distinct) / len(header)
        for at in kb.of_unit.get(spelt, ()):
            edges[word, at, 12] = 1
        if number is not None:
            size, (least, most) = magnitude(number), kb.bounds
            edges[word, :, 11] = np.exp(-np.maximum(least - size, size - most).clip(min=0))
    edges[:, :, 7:10] = kb.nearness(said, vectors[1:])
    edges[:, :, 10] = np.exp(10 * (edges[:, :, 9] - edges[:, :, 9].max(axis=1, keepdims=True)))
    return edges


def _most_relevant(kb: KbGraph, edges: Floats, symbols: NDArray[np.int64]) -> NDArray[np.intp]:
    strongest = edges.max(axis=0)
    weights = strongest[:, [0, 1, 4, 6, 7]].sum(axis=1) + strongest[:, 8:10].max(axis=1)
    weights += 2 * kb.is_key + 0.3 * np.count_nonzero(symbols[:, -3:], axis=1) ** 2
    dropped = kb.columns[np.argsort(-weights[kb.columns], kind="stable")[MOST_COLUMNS:]]
    return np.delete(np.arange(len(kb.nodes)), dropped)
