"""The GRU decoder (section 4.5), and the pointer that takes values from the conversation and the table."""

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.attention import ATTENTIONS, DotProduct
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.dropout import Dropout


class Decoder(nn.Module):
    """Attention follows the GRU, so all steps run at once."""

    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__()
        dim = config.dim
        self.embedding = nn.Embedding(len(vocabulary.outputs), dim)
        self.dropout = Dropout(config.dropout)
        attention = ATTENTIONS[config.attention](dim, config.attention_heads)
        self.rnn = nn.GRU(2 * dim, dim, batch_first=True)
        self.attention = attention
        mixed = 2 * dim + attention.size
        self.mix = nn.Sequential(nn.Linear(mixed, dim), nn.ReLU(), self.dropout)
        self.output = nn.Linear(dim, len(vocabulary.outputs))
        self.point = DotProduct(2 * dim, dim, config.attention_heads) if config.pointer else None
        self.known = nn.Linear(2 * dim, len(vocabulary.known)) if config.pointer and vocabulary.known else None

    def forward(
        self, symbols: Tensor, state: Tensor, memory: Tensor, bias: Tensor, summary: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """symbols: (batch, step). The rest is from `ContextEncoder`.

        After each symbol: log-probabilities of the next, the pointer's scores for this symbol's value (over words,
        nodes and known values), the state, and the weights of attention.
        """
        embedded = self.dropout(self.embedding(symbols))
        summary = summary[:, None].expand_as(embedded)
        states, _ = self.rnn(torch.cat([embedded, summary], dim=2), state[None].contiguous())
        context, weights = self.attention(states, memory, bias)
        features = self.mix(torch.cat([states, *context, summary], dim=2)) + states
        pointer = bias.max(dim=1, keepdim=True).values
        if self.point:
            asking = torch.cat([features, embedded], dim=2)
            pointer = pointer + self.point(asking, memory).sum(dim=1)
            pointer = torch.cat([pointer, self.known(asking)], dim=2) if self.known else pointer
        else:
            pointer = pointer + features[:, :, :1] * 0
        return torch.log_softmax(self.output(features), dim=2), pointer, states, weights  # eq. 22
