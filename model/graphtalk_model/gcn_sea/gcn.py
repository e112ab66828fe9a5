"""Graph convolution over trees. Equation numbers are those of Banerjee and Khapra (2019)."""

import torch
from torch import Tensor, nn


class DirectedGCN(nn.Module):
    """Hops with a weight for each direction of an edge: to a head, to a dependent, and to the node itself (eq. 4)."""

    def __init__(self, dim: int, hops: int, *, residual: bool) -> None:
        super().__init__()
        self.hops = nn.ModuleList(nn.Linear(dim, 3 * dim) for _ in range(hops))
        self.norm = nn.LayerNorm(dim) if residual else None

    def forward(self, nodes: Tensor, heads: Tensor) -> Tensor:
        """nodes: (batch, node, dim). heads: (batch, node), where a root or padding is its own head."""
        positions = torch.arange(heads.shape[1], device=heads.device)
        # (batch, node, node), 1 where the column heads the row
        edges = (heads[:, :, None] == positions).float() * (positions[:, None] != positions).float()
        for hop in self.hops:
            own, from_head, from_dependent = hop(nodes).split(hop.in_features, dim=2)
            gathered = torch.relu(own + edges @ from_head + edges.transpose(1, 2) @ from_dependent)
            nodes = nodes + gathered if self.norm else gathered
        return self.norm(nodes) if self.norm else nodes
