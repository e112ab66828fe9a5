"""Joins the words and the KB graph (section 4.3) into the memory that the decoder attends to."""

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import PAD, UNKNOWN
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.embedding import Embedding
from graphtalk_model.networks.gcn_sea.gcn import DirectedGCN, tree
from graphtalk_model.networks.gcn_sea.shapes import regroup
from graphtalk_model.networks.gcn_sea.word_encoders import QUERY_AGE, TurnContext, WholeHistory

MASKED = -1e4


class ContextEncoder(nn.Module):
    def __init__(self, config: Config, embedding: Embedding) -> None:
        super().__init__()
        dim = config.dim
        self.config = config
        self.embedding = embedding
        self.turns = TurnContext(config) if config.history == "utterances" else None
        self.whole = None if self.turns else WholeHistory(config)
        self.kb = DirectedGCN(dim, config.hops, residual=self.turns is not None)  # eq. 9
        self.dropout = nn.Dropout(config.dropout)
        inputs = dim * (2 + bool(self.turns) + (config.attention == "none"))
        self.summarise = nn.Sequential(nn.Linear(inputs, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, 2 * dim))

    def forward(
        self, words: Tensor, ids: Tensor, ages: Tensor, marks: Tensor, heads: Tensor, nodes: Tensor, status: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """words: (batch, word, dim), the query and then the history. ages: (batch, word), 0 for padding.

        Returns the memory (batch, head, word + node, dim / heads); the bias (batch, 3, word + node) that confines
        each stage of attention to its part of it; a summary (batch, dim); and the decoder's first state.
        """
        config = self.config
        query_bias = torch.where(ages == QUERY_AGE, 0.0, MASKED)
        no_words = query_bias * 0 + MASKED
        history_bias = no_words if config.history == "none" else torch.where(ages > QUERY_AGE, 0.0, MASKED)
        parts = [self.embedding.status(status)]
        if self.turns:
            words, dialogue = self.turns(words, ages, marks)
            history_bias = history_bias + self.turns.recency(ages)[:, :, 0]
            parts.append(self.dropout(dialogue))
        elif self.whole:
            words = self.whole(words, ages, tree(heads))

        cells, edges = self.embedding.nodes(nodes), tree(nodes[:, :, -1])
        if config.cross:
            memory = self.kb(torch.cat([words, cells], dim=1), _crossed(tree(heads), edges, ids, nodes[:, :, 0]))
        else:
            memory = torch.cat([words, self.kb(cells, edges) if config.kb else cells * 0], dim=1)

        kb_bias = torch.where(nodes[:, :, 1] > PAD, 0.0, MASKED)
        no_nodes = kb_bias * 0 + MASKED
        # The history's stage may look at the graph's root, since on the first turn there is nothing else.
        root = torch.where(torch.arange(nodes.shape[1], device=nodes.device) == 0, kb_bias, no_nodes)
        stages = ((query_bias, no_nodes), (history_bias, root), (no_words, kb_bias if config.kb else root))
        biases = [torch.cat(stage, dim=1) for stage in stages]

        parts.append(self.dropout((words + query_bias[:, :, None]).max(dim=1).values))
        if config.attention == "none":  # the decoder has no other way to see the rows
            parts.append(self.dropout((memory + biases[2][:, :, None]).max(dim=1).values))
        summary, state = self.summarise(torch.cat(parts, dim=1)).split(config.dim, dim=1)
        memory = regroup(memory, 2, config.attention_heads, config.dim // config.attention_heads)
        return memory.transpose(1, 2).contiguous(), torch.stack(biases, dim=1), summary, torch.tanh(state)


def _crossed(words: Tensor, cells: Tensor, word_ids: Tensor, cell_ids: Tensor) -> Tensor:
    """The edges of the words and of the KB as one graph, in which a cell heads each word that is spelt like it."""
    same = (word_ids[:, :, None] == cell_ids[:, None]).float() * (word_ids > UNKNOWN).float()[:, :, None]
    return torch.cat([torch.cat([words, same], dim=2), torch.cat([same.transpose(1, 2) * 0, cells], dim=2)], dim=1)
