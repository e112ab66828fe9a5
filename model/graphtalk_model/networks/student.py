"""The student: a small network that is distilled from the reader, and makes the same decisions from the same graph.

It reads each word's own vector and no word pieces. Nodes never attend to each other, so a wide KB costs little. On a
CPU its time goes to the number of operators as much as to their size, so there are few.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphtalk.nlu.graph import EDGES, MASKED, SYMBOLS
from graphtalk.nlu.labels import Intent, Mark, Role
from graphtalk.nlu.vectors import DIMENSIONS
from graphtalk_model.networks.attention import Attention
from graphtalk_model.networks.encoder import TransformerLayer
from graphtalk_model.networks.gcn_sea.gcn import DirectedGCN
from graphtalk_model.networks.reader import Scores, decision_head

_EDGE_DIM = 16
_WINDOW = 5
_FARTHEST = 8
"""Words that are farther apart than this look alike to self-attention."""


@dataclass(frozen=True)
class StudentConfig:
    dim: int = 96
    heads: int = 4
    layers: int = 2
    dropout: float = 0.05


class StudentNetwork(nn.Module):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.config, dim, heads = config, config.dim, config.heads
        self.symbols = nn.Embedding(len(SYMBOLS), dim, padding_idx=0)
        self.distances = nn.Embedding(2 * _FARTHEST + 1, heads)
        self.from_word, self.from_header, self.from_cells = (nn.Linear(DIMENSIONS, dim) for _ in range(3))
        self.edge = nn.Linear(len(EDGES), _EDGE_DIM)
        self.edge_bias = nn.Linear(_EDGE_DIM, 2 * heads + 1, bias=False)
        self.word_edges, self.node_edges = (nn.Linear(_EDGE_DIM, dim, bias=False) for _ in range(2))
        self.words_from_nodes, self.nodes_from_words = Attention(dim, heads), Attention(dim, heads)
        self.window = nn.Conv1d(dim, dim, _WINDOW, padding=_WINDOW // 2, groups=dim)
        self.syntax = DirectedGCN(dim, 1)
        self.layers = nn.ModuleList(TransformerLayer(dim, heads, 2 * dim, config.dropout) for _ in range(config.layers))
        self.word_norm, self.node_norm, self.read_norm = (nn.LayerNorm(dim) for _ in range(3))
        self.pointer_query, self.claim = nn.Linear(dim, dim), nn.Linear(dim, dim)
        self.for_message = decision_head(dim, len(Intent) + 1)
        self.for_node = decision_head(dim, 2 + len(Mark))
        self.for_word = decision_head(dim, 3 + len(Role))
        with torch.no_grad():
            # Unit vectors and edges are small, and these weights begin as if they had been scaled up.
            for layer, gain in ((self.from_word, 12), (self.from_header, 12), (self.from_cells, 12), (self.edge, 3)):
                layer.weight.mul_(gain)
            self.symbols.weight.mul_(0.3)
            self.edge_bias.weight.mul_(4)

    def forward(
        self,
        word_bias: Tensor,
        node_bias: Tensor,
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
        heads, scale = self.config.heads, self.config.dim**-0.5
        past, is_word = self.symbols(history), (word_bias > MASKED).float().transpose(1, 2)
        words = self.from_word(self._dropped(word_vectors)) + self.symbols(word_symbols).sum(dim=2)
        nodes = self.from_header(self._dropped(headers)) + self.from_cells(self._dropped(cells))
        nodes = self.node_norm(nodes + self.symbols(node_symbols).sum(dim=2))

        links = torch.relu(self.edge(edges))
        biases = self.edge_bias(links).permute(0, 3, 1, 2)
        to_nodes, to_words, to_pointed = biases.split([heads, heads, 1], dim=1)
        words = words + self.words_from_nodes(words, nodes, to_nodes + node_bias[:, None])[0]
        words = words + self.word_edges(_strongest(links, node_bias[..., None], dim=2))
        words = words + self.window((words * is_word).transpose(1, 2)).transpose(1, 2)
        words = self.syntax(self.word_norm(words + past.sum(dim=1, keepdim=True)), arcs)
        bias = self._distance_bias(words.shape[1]) + word_bias[:, None]
        for layer in self.layers:
            words = layer(words, bias)

        # Nodes compete for each word, and each hears the words that it won.
        pointers = self.pointer_query(words) @ nodes.transpose(1, 2) * scale + to_pointed[:, 0] + node_bias
        won = (pointers.softmax(dim=2) * is_word).transpose(1, 2) @ self.claim(words)
        heard = self.nodes_from_words(nodes, words, to_words.transpose(2, 3) + word_bias[:, None])[0]
        strongest = _strongest(links, word_bias.transpose(1, 2)[..., None], dim=1)
        nodes = self.read_norm(nodes + heard + won + self.node_edges(strongest))

        # Sequential attention, for the message's own decisions alone.
        message, weights = words[:, :1], []
        for memory, padding in ((words, word_bias), (past, None), (nodes, node_bias)):
            scores = message @ memory.transpose(1, 2) * scale
            weights.append((scores if padding is None else scores + padding).softmax(dim=2))
            message = message + weights[-1] @ memory

        declines, intent = self.for_message(message)[:, 0].split([1, len(Intent)], dim=1)
        table, asked, marks = self.for_node(nodes).split([1, 1, len(Mark)], dim=2)
        tags, roles = self.for_word(words).split([3, len(Role)], dim=2)
        attention = (each[:, 0] for each in weights)
        return Scores(intent, declines[:, 0], table[..., 0], asked[..., 0], marks, tags, roles, pointers, *attention)

    def _dropped(self, vectors: Tensor) -> Tensor:
        return functional.dropout(vectors, self.config.dropout, self.training)

    def _distance_bias(self, width: int) -> Tensor:
        """(head, word, word)"""
        places = torch.arange(width, device=self.distances.weight.device)
        bias: Tensor = self.distances((places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)
        return bias.permute(2, 0, 1)


def _strongest(links: Tensor, padding: Tensor, dim: int) -> Tensor:
    return (links + padding).amax(dim=dim)
