"""The parts that G-DuHA and its baselines are built from. Section numbers are those of Lai et al. 2019."""

import torch
from torch import Tensor, nn

from graphtalk_model.networks.g_duha.packing import Packing


def feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.Tanh(), nn.Linear(hidden, outputs))


def pick(states: Tensor, positions: Tensor) -> Tensor:
    """states: (batch, step, dim). positions: (batch, n). Gives (batch, n, dim)."""
    return states.gather(1, positions.unsqueeze(2).expand(-1, -1, states.size(2)))


class GoalEmbedding(nn.Module):
    """The sum of a feed-forward network over each goal's binary encoding (section 3.1, eq. 2)."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.network = feed_forward(features, 200, hidden)
        # Few bits are ever set, so each starts as a word's embedding would, and not scaled down by their number.
        nn.init.normal_(next(self.network.parameters()), std=0.5)

    def forward(self, goals: Tensor) -> Tensor:
        """goals: (batch, goal, feature), all zeros where there is no goal. Gives (batch, hidden)."""
        embedded: Tensor = self.network(goals) * goals.amax(2, keepdim=True)
        return embedded.sum(1)


class AdditiveAttention(nn.Module):
    """Scores a query beside each key with a two-layer network (section 3.3)."""

    def __init__(self, query: int, key: int, hidden: int) -> None:
        super().__init__()
        self.query = nn.Linear(query, hidden)
        self.key = nn.Linear(key, hidden, bias=False)
        self.score = nn.Linear(hidden, 1, bias=False)

    def forward(self, queries: Tensor, values: Tensor, hidden: Tensor | None = None) -> Tensor:
        """queries: (batch, query, dim). values: (batch, value, dim). hidden: (batch, query, value), True to ignore."""
        scores = self.score(torch.tanh(self.query(queries).unsqueeze(2) + self.key(values).unsqueeze(1))).squeeze(3)
        if hidden is not None:
            scores = scores.masked_fill(hidden, -1e4)
        return torch.bmm(scores.softmax(2), values)


class Encoder(nn.Module):
    """A bidirectional GRU, with half of its units reading each way."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [inputs] + [hidden] * (layers - 1)
        self.forwards = nn.ModuleList(nn.GRU(size, hidden // 2, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.GRU(size, hidden // 2, batch_first=True) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """states: (batch, word, inputs). Gives (batch, word, hidden), arbitrary beyond each length.

        The backward direction reads a reversed copy, since ONNX Runtime's CUDA kernel has had faults with padding.
        """
        mirror = (lengths.unsqueeze(1) - 1 - torch.arange(states.size(1), device=states.device)).clamp(min=0)
        for ahead, back in zip(self.forwards, self.backwards, strict=True):
            states = torch.cat([ahead(states)[0], pick(back(pick(states, mirror))[0], mirror)], 2)
        return states

    def packed(self, states: Tensor, packing: Packing) -> Tensor:
        """The same for training, from (word, inputs) to (word, hidden)."""
        states = self.dropout(states)
        for ahead, back in zip(grus(self.forwards), grus(self.backwards), strict=True):
            backward = packing.run(back, states.index_select(0, packing.mirror)).index_select(0, packing.mirror)
            states = torch.cat([packing.run(ahead, states), backward], 1)
        return states


class Decoder(nn.Module):
    """Layers of GRUs that read from left to right."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [inputs] + [hidden] * (layers - 1)
        self.layers = nn.ModuleList(nn.GRU(size, hidden, batch_first=True) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, state: Tensor) -> list[Tensor]:
        """inputs: (batch, word, inputs). state: (batch, layer, hidden). Gives each layer's (batch, word, hidden)."""
        outputs = [inputs]
        for index, layer in enumerate(self.layers):
            outputs.append(layer(outputs[-1], state[:, index].unsqueeze(0).contiguous())[0])
        return outputs[1:]

    def packed(self, states: Tensor, state: Tensor, packing: Packing) -> Tensor:
        """The last layer's states for training, from (word, inputs) to (word, hidden)."""
        states = self.dropout(states)
        for index, layer in enumerate(grus(self.layers)):
            states = packing.run(layer, states, state[:, index])
        return states


def grus(layers: nn.ModuleList) -> list[nn.GRU]:
    return [layer for layer in layers if isinstance(layer, nn.GRU)]
