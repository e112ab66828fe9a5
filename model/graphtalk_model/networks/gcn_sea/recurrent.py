"""A bidirectional GRU that padding cannot reach."""

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.dropout import Dropout
from graphtalk_model.networks.gcn_sea.packed_gru import run_packed
from graphtalk_model.networks.gcn_sea.packing import filled, packs, unpack
from graphtalk_model.networks.gcn_sea.shapes import picker


class BiGRU(nn.Module):
    """Eq. 5 and 7. The backward direction is a forward GRU over each row reversed within its own length.

    That needs no sequence lengths, with which CUDA's GRU has had faults.
    """

    def __init__(self, dim: int, hidden: int, layers: int, dropout: float, outputs: int) -> None:
        super().__init__()
        sizes = [dim, *[2 * hidden] * (layers - 1)]
        self.forwards = nn.ModuleList(nn.GRU(size, hidden, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.GRU(size, hidden, batch_first=True) for size in sizes)
        self.dropout = Dropout(dropout)
        self.project = nn.Linear(2 * hidden, outputs) if 2 * hidden != outputs else nn.Identity()

    def forward(
        self, words: Tensor, lengths: Tensor, order: Tensor | None = None, sources: Tensor | None = None
    ) -> Tensor:
        """words: (batch, word, dim). Reads the first `lengths` (batch, 1) of them, or of the places in `order`.

        sources: (batch, word), equal only where the words' vectors are, so that their work can be shared.
        """
        positions = torch.arange(words.shape[1], device=words.device)
        if packs(words) and lengths.any():
            order = positions.expand(len(words), -1) if order is None else order
            return self.project(self._packed(words, lengths, order, sources))  # type: ignore[no-any-return]
        mirror = picker(lengths - 1 - positions, positions)
        move = None if order is None else picker(torch.where(positions < lengths, order, -1), positions)
        words = words if move is None else move @ words
        for ahead, back in zip(self.forwards, self.backwards, strict=True):
            words = self.dropout(torch.cat([ahead(words)[0], mirror @ back(mirror @ words)[0]], dim=2))
        words = words * (positions < lengths).float()[:, :, None] if move is None else move.transpose(1, 2) @ words
        return self.project(words)  # type: ignore[no-any-return]

    def _packed(self, words: Tensor, lengths: Tensor, order: Tensor, sources: Tensor | None) -> Tensor:
        shape, steps = words.shape[:2], torch.arange(int(lengths.max()))
        live = steps < lengths
        places = order[:, : len(steps)] + shape[1] * torch.arange(shape[0])[:, None]
        routes = places[live], places.gather(1, (lengths - 1 - steps).clamp(min=0))[live]
        for layer in zip(self.forwards, self.backwards, strict=True):
            read = []
            for gru, route in zip(layer, routes, strict=True):
                keys = route if sources is None else sources.flatten()[route]
                distinct, rows = torch.unique(keys, return_inverse=True)
                table = words.flatten(0, 1).index_select(0, filled(distinct.scatter(0, rows, route)))
                states = run_packed(gru, table, torch.full_like(places, -1).masked_scatter(live, rows))
                read.append(unpack(self.dropout(states), route, shape))
            words, sources = torch.cat(read, dim=2), None
        return words
