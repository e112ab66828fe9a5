"""The query, history and KB encoders (sections 4.1 to 4.3)."""

import torch
from torch import Tensor, nn

from graphtalk.vocabulary import MARKS, PAD
from graphtalk_model.gcn_sea.config import Config
from graphtalk_model.gcn_sea.embedding import Embedding
from graphtalk_model.gcn_sea.gcn import DirectedGCN
from graphtalk_model.gcn_sea.recurrent import BiGRU, count, take

MASKED = -1e4
QUERY_AGE = 1


class WordEncoder(nn.Module):
    """A BiGRU, and then a GCN over the parse (eq. 5 to 8)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.residual = config.history == "utterances"
        self.dropout = nn.Dropout(config.dropout)
        self.rnn = BiGRU(config.dim, config.rnn_dim, config.rnn_layers, config.dropout)
        self.gcn = DirectedGCN(config.dim, config.hops, residual=self.residual)

    def forward(self, words: Tensor, heads: Tensor, lengths: Tensor) -> Tensor:
        read = self.rnn(self.dropout(words), lengths)
        return self.gcn(read + words if self.residual else read, heads)  # type: ignore[no-any-return]


class UtteranceEncoder(nn.Module):
    """All that can be done to an utterance without its context, and so need be done only once."""

    def __init__(self, config: Config, embedding: Embedding) -> None:
        super().__init__()
        self.embedding = embedding
        self.encoder = WordEncoder(config) if config.history == "utterances" else None

    def forward(self, words: Tensor) -> Tensor:
        """words: (utterance, word, field). Returns (utterance, word, dim)."""
        embedded: Tensor = self.embedding(words)
        return self.encoder(embedded, words[:, :, -1], count(words[:, :, 0] != PAD)) if self.encoder else embedded


class TurnContext(nn.Module):
    """Tells each word of the utterances where it stands, with a GRU that runs over them from the oldest on."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.oldest = config.settings.window + QUERY_AGE
        self.ages = nn.Embedding(self.oldest + 1, config.dim)
        self.marks = nn.Embedding(MARKS, config.dim, padding_idx=0)
        self.recency = nn.Embedding(self.oldest + 1, 1)
        for embedding, deviation in ((self.ages, 0.2), (self.marks, 0.2), (self.recency, 0.0)):
            embedding.weight.data *= deviation
        self.rnn = nn.GRU(config.dim, config.dim, batch_first=True)

    def forward(self, words: Tensor, ages: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the words, and the state of the dialogue as (batch, dim)."""
        words = words + self.marks(marks)
        # (batch, utterance, word), 1 where the word is in the utterance
        members = (ages[:, None, :] == torch.arange(self.oldest, 0, -1, device=ages.device)[:, None]).float()
        states, _ = self.rnn(members @ words / members.sum(dim=2, keepdim=True).clamp(min=1))
        return words + self.ages(ages) + members.transpose(1, 2) @ states, states[:, -1]


class WholeHistory(nn.Module):
    """The paper's two encoders: one for the query, and one that reads the history as a single sequence."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.query = WordEncoder(config)
        self.history = WordEncoder(config)

    def forward(self, words: Tensor, ages: Tensor, heads: Tensor) -> Tensor:
        positions = torch.arange(words.shape[1], device=words.device)
        in_query = ages == QUERY_AGE
        start, length = count(in_query), count(ages > QUERY_AGE)
        query = self.query(words, torch.where(in_query, heads, positions), start)
        # The history follows the query, so it is moved to the front to be read, and then moved back.
        source = torch.where(positions < length, positions + start, 0)
        moved_heads = take(heads[:, :, None].float(), source)[:, :, 0].long() - start
        history = self.history(take(words, source), torch.where(positions < length, moved_heads, positions), length)
        return torch.where(in_query[:, :, None], query, take(history, torch.where(in_query, 0, positions - start)))


class ContextEncoder(nn.Module):
    """Joins the words and the KB graph into the memory that the decoder attends to."""

    def __init__(self, config: Config, embedding: Embedding) -> None:
        super().__init__()
        dim = config.dim
        self.attention_heads = config.attention_heads
        self.embedding = embedding
        self.turns = TurnContext(config) if config.history == "utterances" else None
        self.whole = WholeHistory(config) if config.history == "whole" else None
        self.kb = DirectedGCN(dim, config.hops, residual=self.turns is not None)  # eq. 9
        self.dropout = nn.Dropout(config.dropout)
        inputs = 3 * dim if self.turns else 2 * dim
        self.summarise = nn.Sequential(nn.Linear(inputs, 2 * dim), nn.ReLU(), nn.Linear(2 * dim, 2 * dim))

    def forward(
        self, words: Tensor, ages: Tensor, marks: Tensor, heads: Tensor, nodes: Tensor, status: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """words: (batch, word, dim), the query and then the history. ages: (batch, word), 0 for padding.

        Returns the memory (batch, head, word + node, dim / heads); the bias (batch, 3, word + node) that confines
        each stage of attention to its part of it; a summary (batch, dim); and the decoder's first state.
        """
        history_bias = torch.where(ages > QUERY_AGE, 0.0, MASKED)
        query_bias = torch.where(ages == QUERY_AGE, 0.0, MASKED)
        parts = [self.embedding.features(status).sum(dim=1)]
        if self.turns:
            words, dialogue = self.turns(words, ages, marks)
            history_bias = history_bias + self.turns.recency(ages)[:, :, 0]
            parts.append(self.dropout(dialogue))
        elif self.whole:
            words = self.whole(words, ages, heads)
        parts.append(self.dropout((words + query_bias[:, :, None]).max(dim=1).values))
        summary, state = self.summarise(torch.cat(parts, dim=1)).split(int(words.shape[2]), dim=1)

        kb = self.kb(self.embedding.nodes(nodes), nodes[:, :, -1])
        kb_bias = torch.where(nodes[:, :, 1] != PAD, 0.0, MASKED)
        no_words, no_nodes = query_bias * 0 + MASKED, kb_bias * 0 + MASKED
        # The history's stage may look at the graph's root, since on the first turn there is nothing else.
        root = torch.where(torch.arange(nodes.shape[1], device=nodes.device) == 0, kb_bias, no_nodes)
        stages = ((query_bias, no_nodes), (history_bias, root), (no_words, kb_bias))
        bias = torch.stack([torch.cat(stage, dim=1) for stage in stages], dim=1)
        memory = torch.cat([words, kb], dim=1)
        width = int(memory.shape[2]) // self.attention_heads
        memory = memory.reshape(memory.shape[0], -1, self.attention_heads, width).transpose(1, 2).contiguous()
        return memory, bias, summary, torch.tanh(state)
