"""Multi-head attention, and the sequential attention of Banerjee and Khapra (2019) built from it."""

from torch import Tensor, nn


class Attention(nn.Module):
    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self.heads, self.size = heads, dim // heads
        self.query, self.key, self.value, self.output = (nn.Linear(dim, dim) for _ in range(4))

    def forward(self, queries: Tensor, memory: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        """queries: (batch, query, dim). memory: (batch, key, dim). bias and the scores: (batch, head, query, key)."""
        scores = self._split(self.query(queries) * self.size**-0.5) @ self._split(self.key(memory)).transpose(2, 3)
        scores = scores if bias is None else scores + bias
        gathered = (scores.softmax(dim=3) @ self._split(self.value(memory))).transpose(1, 2).flatten(2)
        return self.output(gathered), scores

    def _split(self, states: Tensor) -> Tensor:
        return states.reshape(states.shape[0], states.shape[1], self.heads, self.size).transpose(1, 2)


class SequentialAttention(nn.Module):
    """Attends to the query, then with that to the history, then with both to the KB (section 4.4)."""

    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(Attention(dim, heads) for _ in range(3))
        self.norms = nn.ModuleList(nn.LayerNorm(dim) for _ in range(3))

    def forward(self, states: Tensor, memories: list[tuple[Tensor, Tensor | None]]) -> tuple[Tensor, list[Tensor]]:
        """states: (batch, decision, dim). Each memory comes with its bias. The first's weights: (batch, key)."""
        weights = []
        for stage, norm, (memory, bias) in zip(self.stages, self.norms, memories, strict=True):
            gathered, scores = stage(states, memory, bias)
            states = norm(states + gathered)
            weights.append(scores[:, :, 0].softmax(dim=2).mean(dim=1))
        return states, weights
