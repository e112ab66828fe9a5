"""How the decoder looks at the query, the history and the KB: in sequence (section 4.4), or at all at once."""

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.shapes import regroup


class DotProduct(nn.Module):
    """The memory is its own keys and values, so a decoder step does nothing for each node but two products."""

    def __init__(self, inputs: int, dim: int, heads: int) -> None:
        super().__init__()
        self.heads, self.width = heads, dim // heads
        self.ask = nn.Linear(inputs, dim)

    def forward(self, asking: Tensor, memory: Tensor) -> Tensor:
        """asking: (batch, step, inputs). memory: (batch, head, node, width). Returns (batch, head, step, node)."""
        probes = regroup(self.ask(asking), 2, self.heads, self.width).transpose(1, 2)
        return probes @ memory.transpose(2, 3) * self.width**-0.5  # type: ignore[no-any-return]


class Attention(nn.Module):
    """Gives a context of no numbers: the decoder has only its first state and the summary."""

    def __init__(self, dim: int, heads: int, stages: int = 0) -> None:
        super().__init__()
        self.dim = dim
        self.size = min(stages, 2) * dim
        self.stages = nn.ModuleList(DotProduct((stage + 1) * dim, dim, heads) for stage in range(stages))

    def forward(self, states: Tensor, memory: Tensor, bias: Tensor) -> tuple[list[Tensor], Tensor]:
        """states: (batch, step, dim). bias: (batch, stage, node), very negative outside the stage's own nodes.

        Returns the context in parts of (batch, step, dim), and the weights (batch, step, stage, node).
        """
        return [], (states[:, :, :1, None] + bias[:, None]) * 0

    def _gather(self, weights: Tensor, memory: Tensor) -> Tensor:
        return regroup((weights @ memory).transpose(1, 2), 2, self.dim)  # eq. 12, 15 and 18


class BahdanauAttention(Attention):
    """One distribution over the query, the history and the KB together (Bahdanau et al. 2015)."""

    def __init__(self, dim: int, heads: int) -> None:
        super().__init__(dim, heads, stages=1)

    def forward(self, states: Tensor, memory: Tensor, bias: Tensor) -> tuple[list[Tensor], Tensor]:
        anywhere = bias.max(dim=1).values[:, None, None]
        weights = torch.softmax(self.stages[0](states, memory) + anywhere, dim=3)
        return [self._gather(weights, memory)], weights.mean(dim=1)[:, :, None] * (bias[:, None] == anywhere).float()


class SequentialAttention(Attention):
    """Over the query, then the history, then the KB, each stage knowing what the earlier ones found."""

    def __init__(self, dim: int, heads: int) -> None:
        super().__init__(dim, heads, stages=3)
        self.aggregator = nn.Linear(3 * dim, 1)

    def forward(self, states: Tensor, memory: Tensor, bias: Tensor) -> tuple[list[Tensor], Tensor]:
        found, weights = [states], []
        confines = torch.split(bias[:, :, None], 1, dim=1)
        for stage, confine in zip(self.stages, confines, strict=True):
            weights.append(torch.softmax(stage(torch.cat(found, dim=2), memory) + confine, dim=3))  # eq. 11, 14 and 17
            found.append(self._gather(weights[-1], memory))
        _, query, history, kb = found
        share = torch.sigmoid(self.aggregator(torch.cat([states, history, kb], dim=2)))
        return [kb + share * (history - kb), query], torch.stack(weights, dim=3).mean(dim=1)  # eq. 19 and 20


ATTENTIONS = {"sequential": SequentialAttention, "bahdanau": BahdanauAttention, "none": Attention}
