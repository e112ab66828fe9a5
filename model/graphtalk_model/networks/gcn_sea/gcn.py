"""Graph convolution. Equation numbers are those of Banerjee and Khapra (2019)."""

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.dropout import Dropout
from graphtalk_model.networks.gcn_sea.packing import filled, on_rows, packs, unpack
from graphtalk_model.networks.gcn_sea.shapes import picker


def tree(heads: Tensor) -> Tensor:
    """heads: (batch, node), where a root or padding is its own head. Returns the edges, as a GCN takes them."""
    positions = torch.arange(heads.shape[1], device=heads.device)
    return picker(torch.where(heads == positions, -1, heads), positions)


class DirectedGCN(nn.Module):
    """Residual hops with a weight for each direction: to a head, to a dependent, and to the node itself (eq. 4)."""

    def __init__(self, dim: int, hops: int) -> None:
        super().__init__()
        self.hops = nn.ModuleList(nn.Linear(dim, 3 * dim) for _ in range(hops))
        self.norm = nn.LayerNorm(dim)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """nodes: (batch, node, dim). edges: (batch, node, node), 1 where the column heads the row."""
        for hop in self.hops:
            own, from_head, from_dependent = hop(nodes).chunk(3, dim=2)
            nodes = nodes + torch.relu(own + edges @ from_head + edges.transpose(1, 2) @ from_dependent)
        return self.norm(nodes)  # type: ignore[no-any-return]


class GatedHop(nn.Module):
    """A hop as the authors' code has it: a weight for each direction of each relation, and a gate on what each brings.

    The last output of each weight is its gate.
    """

    def __init__(self, inputs: int, dim: int, relations: int, dropout: float) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, dim + 1, bias=False)
        self.from_heads = nn.ModuleList(nn.Linear(inputs, dim + 1) for _ in range(relations))
        self.from_dependents = nn.ModuleList(nn.Linear(inputs, dim + 1) for _ in range(relations))
        self.dropout = Dropout(dropout)
        self._dim = dim

    def forward(self, nodes: Tensor, edges: Tensor, relations: Tensor) -> Tensor:
        """As `DirectedGCN`. relations: (batch, node), the kind of each node's edges to its heads; -1 for padding."""
        if packs(nodes):
            return self._packed(nodes, edges, relations)
        total = self._gated(self.own(nodes))
        for relation, (down, up) in enumerate(zip(self.from_heads, self.from_dependents, strict=True)):
            chosen = edges * (relations == relation).float()[:, :, None]
            total = total + self._gated(chosen @ down(nodes)) + self._gated(chosen.transpose(1, 2) @ up(nodes))
        return torch.relu(total) * (relations > -1).float()[:, :, None]

    def _packed(self, nodes: Tensor, edges: Tensor, relations: Tensor) -> Tensor:
        present = relations.flatten() >= 0
        places, numbers = present.nonzero()[:, 0], (present.cumsum(0) - 1).view_as(relations)
        rows = nodes.flatten(0, 1).index_select(0, filled(places))
        graph, dependents, heads = edges.nonzero().unbind(dim=1)
        kinds, dependents, heads = relations[graph, dependents], numbers[graph, dependents], numbers[graph, heads]
        total = self._gated(self.own(rows))
        for relation, (down, up) in enumerate(zip(self.from_heads, self.from_dependents, strict=True)):
            chosen = kinds == relation
            for weight, senders, receivers in ((down, heads, dependents), (up, dependents, heads)):
                sent = on_rows(weight, rows, senders[chosen])
                reached, by = torch.unique(receivers[chosen], return_inverse=True)
                received = sent.new_zeros(len(reached), sent.shape[1]).index_add_(0, by, sent)
                total.index_add_(0, reached, self._gated(received))
        return unpack(torch.relu(total[: len(places)]), places, relations.shape)

    def _gated(self, received: Tensor) -> Tensor:
        message, gate = torch.split(received, [self._dim, 1], dim=-1)
        return self.dropout(message) * torch.sigmoid(gate)  # type: ignore[no-any-return]
