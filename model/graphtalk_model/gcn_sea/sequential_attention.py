"""Attention over the query, then the history, then the KB, each stage knowing what the earlier ones found."""

import torch
from torch import Tensor, nn


class DotProduct(nn.Module):
    """The memory is its own keys and values, so a decoder step does nothing for each node but two products."""

    def __init__(self, inputs: int, dim: int, heads: int) -> None:
        super().__init__()
        self.heads, self.width = heads, dim // heads
        self.ask = nn.Linear(inputs, dim)

    def forward(self, asking: Tensor, memory: Tensor) -> Tensor:
        """asking: (batch, step, inputs). memory: (batch, head, node, width). Returns (batch, head, step, node)."""
        probes = self.ask(asking).unflatten(2, (self.heads, self.width)).transpose(1, 2)
        return probes @ memory.transpose(2, 3) * self.width**-0.5  # type: ignore[no-any-return]


class Additive(nn.Module):
    """Eq. 10, 13 and 16."""

    def __init__(self, inputs: int, dim: int, heads: int) -> None:
        super().__init__()
        self.ask = nn.Linear(inputs, dim // heads)
        self.key = nn.Linear(dim // heads, dim // heads, bias=False)
        self.score = nn.Linear(dim // heads, 1, bias=False)

    def forward(self, asking: Tensor, keys: Tensor) -> Tensor:
        """`keys` are `self.key(memory)`, which is the same for every step."""
        return self.score(torch.tanh(keys[:, :, None] + self.ask(asking)[:, None, :, None]))[..., 0]  # type: ignore[no-any-return]


class SequentialAttention(nn.Module):
    def __init__(self, dim: int, heads: int, *, additive: bool) -> None:
        super().__init__()
        kind = Additive if additive else DotProduct
        self.stages = nn.ModuleList(kind((stage + 1) * dim, dim, heads) for stage in range(3))
        self.aggregator = nn.Linear(3 * dim, 1)

    def keys(self, memory: Tensor) -> list[Tensor]:
        return [stage.key(memory) if isinstance(stage, Additive) else memory for stage in self.stages]

    def forward(self, states: Tensor, memory: Tensor, keys: list[Tensor], bias: Tensor) -> tuple[Tensor, Tensor]:
        """states: (batch, step, dim). bias: (batch, stage, node), very negative outside the stage's own nodes.

        Returns the context (batch, step, 2 * dim) of eq. 20, and the weights (batch, step, stage, node).
        """
        found, weights = [states], []
        for stage, key, confine in zip(self.stages, keys, bias[:, :, None, None].unbind(dim=1), strict=True):
            attention = torch.softmax(stage(torch.cat(found, dim=2), key) + confine, dim=3)  # eq. 11, 14 and 17
            found.append((attention @ memory).transpose(1, 2).flatten(2))  # eq. 12, 15 and 18
            weights.append(attention)
        _, query, history, kb = found
        share = torch.sigmoid(self.aggregator(torch.cat([states, history, kb], dim=2)))
        context = torch.cat([kb + share * (history - kb), query], dim=2)  # eq. 19 and 20
        return context, torch.stack(weights, dim=3).mean(dim=1)
