"""A bidirectional GRU that padding cannot reach."""

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.shapes import picker


class BiGRU(nn.Module):
    """Eq. 5 and 7. The backward direction is a forward GRU over each row reversed within its own length.

    That needs no packing, which is slow to train, and no sequence lengths, with which CUDA's GRU has had faults.
    """

    def __init__(self, dim: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [dim, *[2 * hidden] * (layers - 1)]
        self.forwards = nn.ModuleList(nn.GRU(size, hidden, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.GRU(size, hidden, batch_first=True) for size in sizes)
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Linear(2 * hidden, dim) if 2 * hidden != dim else nn.Identity()

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """words: (batch, word, dim), padded at the end. lengths: (batch, 1)."""
        positions = torch.arange(words.shape[1], device=words.device)
        mirror = picker(lengths - 1 - positions, positions)
        for ahead, back in zip(self.forwards, self.backwards, strict=True):
            words = self.dropout(torch.cat([ahead(words)[0], mirror @ back(mirror @ words)[0]], dim=2))
        return self.project(words)  # type: ignore[no-any-return]
