"""Multi-head attention, and the sequential attention of Banerjee and Khapra (2019) built from it."""

from torch import Tensor, nn

MASKED = -1e4
"""A score that gets no weight, and that 16 bits can hold."""


def as_bias(mask: Tensor) -> Tensor:
    """mask: (batch, key), 1 where a key is real. Returns (batch, 1, 1, key), to add to attention scores."""
    bias: Tensor = (1 - mask[:, None, None, :]) * MASKED
    return bias


class Attention(nn.Module):
    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self.heads, self.size = heads, dim // heads
        self.query, self.key, self.value, self.output = (nn.Linear(dim, dim) for _ in range(4))

    def forward(self, queries: Tensor, memory: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        """queries: (batch, query, dim). memory: (batch, key, dim). bias and the weights: (batch, head, query, key)."""
        scores = self._split(self.query(queries) * self.size**-0.5) @ self._split(self.key(memory)).transpose(2, 3)
        weights = (scores if bias is None else scores + bias).softmax(dim=3)
        gathered = (weights @ self._split(self.value(memory))).transpose(1, 2).flatten(2)
        return self.output(gathered), weights

    def _split(self, states: Tensor) -> Tensor:
        return states.reshape(states.shape[0], states.shape[1], self.heads, self.size).transpose(1, 2)


class SequentialAttention(nn.Module):
    """Attends to the query, then with that to the history, then with both to the KB (section 4.4)."""

    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(Attention(dim, heads) for _ in range(3))
        self.norms = nn.ModuleList(nn.LayerNorm(dim) for _ in range(3))

    def forward(self, states: Tensor, memories: list[tuple[Tensor, Tensor | None]]) -> tuple[Tensor, list[Tensor]]:
        """states: (batch, decision, dim). Each memory comes with its bias. The weights: (batch, decision, key)."""
        weights = []
        for stage, norm, (memory, bias) in zip(self.stages, self.norms, memories, strict=True):
            gathered, paid = stage(states, memory, bias)
            states = norm(states + gathered)
            weights.append(paid.mean(dim=1))
        return states, weights
