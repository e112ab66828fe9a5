"""Graph convolution. Equation numbers are those of Banerjee and Khapra (2019)."""

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.shapes import picker


def tree(heads: Tensor) -> Tensor:
    """heads: (batch, node), where a root or padding is its own head. Returns the edges, as `DirectedGCN` takes them."""
    positions = torch.arange(heads.shape[1], device=heads.device)
    return picker(torch.where(heads == positions, -1, heads), positions)


class DirectedGCN(nn.Module):
    """Hops with a weight for each direction of an edge: to a head, to a dependent, and to the node itself (eq. 4)."""

    def __init__(self, dim: int, hops: int, *, residual: bool) -> None:
        super().__init__()
        self.hops = nn.ModuleList(nn.Linear(dim, 3 * dim) for _ in range(hops))
        self.norm = nn.LayerNorm(dim) if residual else None

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """nodes: (batch, node, dim). edges: (batch, node, node), 1 where the column heads the row."""
        for hop in self.hops:
            own, from_head, from_dependent = hop(nodes).split(hop.in_features, dim=2)
            gathered = torch.relu(own + edges @ from_head + edges.transpose(1, 2) @ from_dependent)
            nodes = nodes + gathered if self.norm else gathered
        return self.norm(nodes) if self.norm else nodes
