"""The reader: RNN+CROSS-GCN-SeA with a pretrained encoder in the BiGRU's place, and a decoder of one step.

The decoder makes all of a message's decisions at once: one for the message, one for each word, and one for each node.
Its only symbols are those of `graphtalk.nlu.labels`; tables, columns and values are pointed at.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphtalk.nlu.graph import EDGES, SYMBOLS
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk.nlu.vectors import DIMENSIONS
from graphtalk_model.networks.attention import SequentialAttention
from graphtalk_model.networks.encoder import Encoder, TransformerLayer
from graphtalk_model.networks.gcn_sea.gcn import DirectedGCN

_EDGE_DIM = 24


@dataclass(frozen=True)
class ReaderConfig:
    encoder_layers: int = 3
    dim: int = 160
    heads: int = 4
    layers: int = 2
    dropout: float = 0.1
    cross_edges: bool = True
    parse: bool = True


class Scores(NamedTuple):
    """Logits, but for the attention weights. Word 0 is the whole message, and node 0 is "no column"."""

    intent: Tensor
    """(batch, intent)"""
    declines: Tensor
    """(batch,)"""
    table: Tensor
    """(batch, node)"""
    asked: Tensor
    """(batch, node)"""
    marks: Tensor
    """(batch, node, mark)"""
    tags: Tensor
    """(batch, word, 3): outside a span, beginning one, inside one."""
    roles: Tensor
    """(batch, word, role)"""
    pointers: Tensor
    """(batch, word, node)"""
    query_attention: Tensor
    """(batch, word): where the decision on the intent looked. So are the next two."""
    history_attention: Tensor
    kb_attention: Tensor


class CrossGCN(nn.Module):
    """One hop along the cross edges, in one direction, with a gate on each edge."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.gate = nn.Linear(_EDGE_DIM, 1)
        self.neighbour = nn.Linear(dim, dim)
        self.edge = nn.Linear(_EDGE_DIM, dim)
        self.norm = nn.LayerNorm(dim)

    def forward(self, nodes: Tensor, others: Tensor, edges: Tensor, bias: Tensor) -> Tensor:
        """edges: (batch, node, other, dim), not negative. bias: (batch, 1, other), MASKED for padding."""
        weights = (4 * self.gate(edges)[..., 0] + bias).softmax(dim=2)
        strongest = (edges + bias[..., None]).amax(dim=2)
        updated: Tensor = self.norm(nodes + torch.relu(self.neighbour(weights @ others) + self.edge(strongest)))
        return updated


class ReaderNetwork(nn.Module):
    def __init__(self, config: ReaderConfig) -> None:
        super().__init__()
        self.config, dim = config, config.dim
        self.encoder = Encoder(config.encoder_layers, config.dropout)
        self.symbols = nn.Embedding(len(SYMBOLS), dim, padding_idx=0)
        with torch.no_grad():
            self.symbols.weight.mul_(0.3)
        self.from_encoder, self.from_word, self.from_header, self.from_cells = (
            nn.Linear(DIMENSIONS, dim) for _ in range(4)
        )
        self.word_norm, self.node_norm = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.dropout = nn.Dropout(config.dropout)
        self.syntax = DirectedGCN(dim, 1)
        self.to_meaning = nn.Linear(DIMENSIONS, DIMENSIONS)
        self.edge = nn.Linear(len(EDGES) + 2, _EDGE_DIM)
        self.words_from_nodes, self.nodes_from_words = CrossGCN(dim), CrossGCN(dim)
        self.edge_bias = nn.Linear(_EDGE_DIM, 2 * config.heads + 1)
        self.layers = nn.ModuleList(
            TransformerLayer(dim, config.heads, 2 * dim, config.dropout) for _ in range(config.layers)
        )
        self.sequential_attention = SequentialAttention(dim, config.heads)
        self.for_message = decision_head(dim, len(Intent) + 1)
        self.for_node = decision_head(dim, 2 + len(Mark))
        self.for_word = decision_head(dim, 3 + len(Role))
        self.pointer_query, self.pointer_key = nn.Linear(dim, dim), nn.Linear(dim, dim)

    def forward(
        self,
        pieces: Tensor,
        piece_bias: Tensor,
        word_bias: Tensor,
        node_bias: Tensor,
        pooling: Tensor,
        word_symbols: Tensor,
        word_vectors: Tensor,
        arcs: Tensor,
        history: Tensor,
        node_symbols: Tensor,
        headers: Tensor,
        cells: Tensor,
        edges: Tensor,
    ) -> Scores:
        """The inputs are those of `graphtalk.nlu.batches.as_batch`."""
        encoded = pooling @ self.encoder(pieces, piece_bias)
        words = self._words(encoded, word_symbols, word_vectors, arcs)
        nodes = self.from_header(self._scaled(headers)) + self.from_cells(self._scaled(cells))
        nodes = self.node_norm(nodes + self.symbols(node_symbols).sum(dim=2))

        # A word in its context is also compared with each column, in the sentence encoder's own space.
        meaning = self.to_meaning(encoded)
        learnt = torch.stack([meaning @ headers.transpose(1, 2), meaning @ cells.transpose(1, 2)], dim=3)
        links = torch.cat([3 * edges, learnt], dim=3)
        links = torch.relu(self.edge(links if self.config.cross_edges else 0 * links))
        words, nodes = (
            self.words_from_nodes(words, nodes, links, node_bias),
            self.nodes_from_words(nodes, words, links.transpose(1, 2), word_bias),
        )

        # (batch, head, word, node) for words that attend to nodes, and (batch, head, node, word) for the reverse.
        biases = 2 * self.edge_bias(links).permute(0, 3, 1, 2)
        to_nodes, to_words = biases[:, : self.config.heads], biases[:, self.config.heads : -1].transpose(2, 3)
        for_words = _stacked_biases(0 * to_nodes[..., :1], to_words, word_bias[:, None])
        for_nodes = _stacked_biases(to_nodes, 0 * to_words[..., :1], node_bias[:, None])

        past = self.symbols(history)
        states = torch.cat([words, nodes], dim=1) + past.sum(dim=1, keepdim=True)
        bias = torch.cat([for_words, for_nodes], dim=3)
        for layer in self.layers:
            states = layer(states, bias)
        width = words.shape[1]
        memories = [(states[:, :width], for_words), (past, None), (states[:, width:], for_nodes)]
        states, weights = self.sequential_attention(states, memories)

        words, nodes = states[:, :width], states[:, width:]
        message, by_node, by_word = self.for_message(words[:, 0]), self.for_node(nodes), self.for_word(words)
        pointers = self.pointer_query(words) @ self.pointer_key(nodes).transpose(1, 2) * self.config.dim**-0.5
        return Scores(
            intent=message[:, 1:],
            declines=message[:, 0],
            table=by_node[..., 0],
            asked=by_node[..., 1],
            marks=by_node[..., 2:],
            tags=by_word[..., :3],
            roles=by_word[..., 3:],
            pointers=pointers + biases[:, -1] + node_bias,
            query_attention=weights[0],
            history_attention=weights[1],
            kb_attention=weights[2],
        )

    def _words(self, encoded: Tensor, symbols: Tensor, vectors: Tensor, arcs: Tensor) -> Tensor:
        if not self.config.parse:
            symbols, arcs = symbols[..., ::2], 0 * arcs
        words = self.from_encoder(encoded) + self.from_word(self._scaled(vectors)) + self.symbols(symbols).sum(dim=2)
        parsed: Tensor = self.syntax(self.word_norm(words), arcs)
        return parsed

    def _scaled(self, vectors: Tensor) -> Tensor:
        """Unit vectors, at about the scale of the encoder's states."""
        return functional.dropout(12 * vectors, self.config.dropout, self.training)


def _stacked_biases(from_words: Tensor, from_nodes: Tensor, padding: Tensor) -> Tensor:
    """(batch, head, word + node, key). A part with one key is broadcast over all."""
    return torch.cat([from_words + padding, from_nodes + padding], dim=2)


def decision_head(dim: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(dim, dim), nn.GELU(), nn.Linear(dim, outputs))
