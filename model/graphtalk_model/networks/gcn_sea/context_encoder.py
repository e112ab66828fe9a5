"""Joins the words and the KB graph (section 4.3) into the memory that the decoder attends to."""

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import PAD
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.dropout import Dropout
from graphtalk_model.networks.gcn_sea.embedding import Embedding
from graphtalk_model.networks.gcn_sea.gcn import DirectedGCN, tree
from graphtalk_model.networks.gcn_sea.shapes import regroup
from graphtalk_model.networks.gcn_sea.word_encoders import QUERY_AGE, TurnContext

MASKED = -1e4


class ContextEncoder(nn.Module):
    """For utterances that have each been encoded on their own."""

    def __init__(self, config: Config, embedding: Embedding) -> None:
        super().__init__()
        dim = config.dim
        self.config = config
        self.embedding = embedding
        self.turns = TurnContext(config)
        self.kb = DirectedGCN(dim, config.hops)  # eq. 9
        self.dropout = Dropout(config.dropout)
        inputs = dim * (3 + (config.attention == "none"))
        self.summarise = nn.Sequential(nn.Linear(inputs, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, 2 * dim))

    def forward(
        self, words: Tensor, ids: Tensor, ages: Tensor, marks: Tensor, heads: Tensor, nodes: Tensor, status: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """words: (batch, word, dim), the query and then the history. ages: (batch, word), 0 for padding.

        Returns the memory (batch, head, word + node, dim / heads); the bias (batch, 3, word + node) that confines
        each stage of attention to its part of it; a summary (batch, dim); and the decoder's first state.
        """
        config = self.config
        query, history, kb = confines(config, ages, nodes, self.turns.recency(ages)[:, :, 0])
        words, dialogue = self.turns(words, ages, marks)
        cells = self.embedding.nodes(nodes)
        memory = torch.cat([words, self.kb(cells, tree(nodes[:, :, -1])) if config.kb else cells * 0], dim=1)

        asked = words + torch.where(ages == QUERY_AGE, 0.0, MASKED)[:, :, None]
        parts = [self.embedding.status(status), self.dropout(dialogue), self.dropout(asked.max(dim=1).values)]
        if config.attention == "none":  # the decoder has no other way to see the rows
            parts.append(self.dropout((memory + kb[:, :, None]).max(dim=1).values))
        summary, state = self.summarise(torch.cat(parts, dim=1)).split(config.dim, dim=1)
        return by_head(config, memory), torch.stack([query, history, kb], dim=1), summary, torch.tanh(state)


def confines(config: Config, ages: Tensor, nodes: Tensor, recency: Tensor | float = 0.0) -> list[Tensor]:
    """For the query, the history and the KB, a bias (batch, word + node) that is very negative outside it."""
    query = torch.where(ages == QUERY_AGE, 0.0, MASKED)
    kb = torch.where(nodes[:, :, 1] > PAD, 0.0, MASKED)
    no_words, no_nodes = query * 0 + MASKED, kb * 0 + MASKED
    history = no_words if config.history == "none" else torch.where(ages > QUERY_AGE, 0.0, MASKED) + recency
    # The history's stage may look at the graph's root, since on the first turn there is nothing else.
    root = torch.where(torch.arange(nodes.shape[1], device=nodes.device) == 0, kb, no_nodes)
    stages = (query, no_nodes), (history, root), (no_words, kb if config.kb else root)
    return [torch.cat(stage, dim=1) for stage in stages]


def by_head(config: Config, memory: Tensor) -> Tensor:
    heads = config.attention_heads
    return regroup(memory, 2, heads, config.dim // heads).transpose(1, 2).contiguous()
