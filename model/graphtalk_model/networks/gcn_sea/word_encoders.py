"""The query and history encoders (sections 4.1 and 4.2)."""

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import MARKS, PAD
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.dropout import Dropout
from graphtalk_model.networks.gcn_sea.embedding import Embedding
from graphtalk_model.networks.gcn_sea.gcn import DirectedGCN, tree
from graphtalk_model.networks.gcn_sea.recurrent import BiGRU
from graphtalk_model.networks.gcn_sea.shapes import count

QUERY_AGE = 1


class WordEncoder(nn.Module):
    """A BiGRU, and then a GCN over the parse (eq. 5 to 8)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        dim, layers = config.dim, config.rnn_layers
        self.dropout = Dropout(config.dropout)
        self.rnn = BiGRU(dim, config.rnn_dim, layers, config.dropout, dim) if layers else None
        self.gcn = DirectedGCN(dim, config.hops)

    def forward(self, words: Tensor, edges: Tensor, lengths: Tensor) -> Tensor:
        read = self.rnn(self.dropout(words), lengths) if self.rnn else self.dropout(words)
        return self.gcn(read + words if self.rnn else read, edges)  # type: ignore[no-any-return]


class UtteranceEncoder(nn.Module):
    """All that can be done to an utterance without its context, and so need be done only once."""

    def __init__(self, config: Config, embedding: Embedding) -> None:
        super().__init__()
        self.embedding = embedding
        self.encoder = WordEncoder(config) if config.history == "utterances" else None

    def forward(self, words: Tensor) -> Tensor:
        """words: (utterance, word, field). Returns (utterance, word, dim)."""
        embedded: Tensor = self.embedding(words)
        if not self.encoder:
            return embedded
        return self.encoder(embedded, tree(words[:, :, -1]), count(words[:, :, 0] > PAD))  # type: ignore[no-any-return]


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
