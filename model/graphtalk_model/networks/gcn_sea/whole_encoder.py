"""The paper's encoders (sections 4.1 to 4.3), which read the whole history again for each response."""

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import PAD, UNKNOWN, Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.context_encoder import by_head, confines
from graphtalk_model.networks.gcn_sea.embedding import Embedding
from graphtalk_model.networks.gcn_sea.gcn import GatedHop, tree
from graphtalk_model.networks.gcn_sea.recurrent import BiGRU
from graphtalk_model.networks.gcn_sea.shapes import count
from graphtalk_model.networks.gcn_sea.word_encoders import QUERY_AGE


class WholeEncoder(nn.Module):
    """A BiGRU for the query and one for the history, one GCN for both, and a GCN whose relations are the columns."""

    relations: Tensor

    def __init__(self, config: Config, embedding: Embedding, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.embedding = embedding
        dim, hops = config.dim, 0 if config.cross else config.hops
        read = 2 * config.rnn_dim if config.rnn_layers and hops else dim
        readers = (1 + (config.history == "whole")) * bool(config.rnn_layers)
        self.rnns = nn.ModuleList(BiGRU(dim, config.rnn_dim, config.rnn_layers, 0.0, read) for _ in range(readers))
        self.word_hops = nn.ModuleList(GatedHop(dim if hop else read, dim, 1, config.dropout) for hop in range(hops))
        is_column = torch.tensor([name.startswith("slot:") for name in vocabulary.features])
        relations = is_column.cumsum(0) * is_column
        relations[PAD] = -1
        self.register_buffer("relations", relations, persistent=False)
        kinds, kb_hops = int(is_column.sum()) + 1, config.hops if config.kb else 0
        self.kb_hops = nn.ModuleList(GatedHop(dim, dim, kinds, config.dropout) for _ in range(kb_hops))

    def forward(
        self,
        words: Tensor,
        ids: Tensor,
        ages: Tensor,
        marks: Tensor,
        heads: Tensor,
        nodes: Tensor,
        status: Tensor,
        sources: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """As `ContextEncoder`, with the `sources` of `BiGRU`. The decoder's first state reads no words."""
        config = self.config
        is_word = ages == QUERY_AGE if config.history == "none" else ages > 0
        words, parse, plain = self._read(words, ages, sources), tree(heads), is_word.long() - 1
        cells, edges, columns = self.embedding.nodes(nodes), tree(nodes[:, :, -1]), self.relations[nodes[:, :, 1]]
        if config.cross:
            memory, edges = torch.cat([words, cells], dim=1), _crossed(parse, edges, ids, nodes[:, :, 0])
            memory = _through(self.kb_hops, memory, edges, torch.cat([plain, columns], dim=1))
        else:
            words = _through(self.word_hops, words, parse, plain)  # eq. 6 and 8
            cells = _through(self.kb_hops, cells, edges, columns) if config.kb else cells * 0  # eq. 9
            memory = torch.cat([words, cells], dim=1)
        first = self.embedding.status(status)
        return by_head(config, memory), torch.stack(confines(config, ages, nodes), dim=1), first, torch.tanh(first)

    def _read(self, words: Tensor, ages: Tensor, sources: Tensor | None) -> Tensor:
        if not self.rnns:
            return words
        positions = torch.arange(words.shape[1], device=words.device)
        query, history = count(ages == QUERY_AGE), count(ages > QUERY_AGE)
        # In `words`, the history follows the query.
        order = torch.where(positions < history, positions + query, positions - history)
        readings = {
            "whole": [(query, positions + query * 0), (history, order)],
            "joined": [(query + history, order)],
            "none": [(query, positions + query * 0)],
        }[self.config.history]
        read = [rnn(words, *reading, sources) for rnn, reading in zip(self.rnns, readings, strict=True)]
        return sum(read[1:], read[0])  # type: ignore[no-any-return]


def _through(hops: nn.ModuleList, nodes: Tensor, edges: Tensor, relations: Tensor) -> Tensor:
    for hop in hops:
        nodes = hop(nodes, edges, relations)
    return nodes


def _crossed(words: Tensor, cells: Tensor, word_ids: Tensor, cell_ids: Tensor) -> Tensor:
    """The edges of the words and of the KB as one graph, in which a cell heads each word that is spelt like it."""
    same = (word_ids[:, :, None] == cell_ids[:, None]).float() * (word_ids > UNKNOWN).float()[:, :, None]
    return torch.cat([torch.cat([words, same], dim=2), torch.cat([same.transpose(1, 2) * 0, cells], dim=2)], dim=1)
