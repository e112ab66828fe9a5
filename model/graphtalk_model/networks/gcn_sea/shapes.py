"""Rearrangements of tensors, written so that they export as one ONNX operator each."""

from typing import Any

import torch
from torch import Tensor


def regroup(tensor: Tensor, kept: int, *sizes: int) -> Tensor:
    """Keep the first `kept` axes, and give the rest these sizes."""
    if torch.onnx.is_in_onnx_export():
        return _Regroup.apply(tensor, kept, sizes)  # type: ignore[no-any-return,no-untyped-call]
    return tensor.reshape(*tensor.shape[:kept], *sizes)


class _Regroup(torch.autograd.Function):
    """Traced, a reshape takes five operators to work out sizes that ONNX lets it leave as 0."""

    @staticmethod
    def forward(_: Any, tensor: Tensor, kept: int, sizes: tuple[int, ...]) -> Tensor:
        return tensor.reshape(*tensor.shape[:kept], *sizes)

    @staticmethod
    def symbolic(graph: Any, tensor: Any, kept: int, sizes: tuple[int, ...]) -> Any:
        shape = [*[0] * kept, *sizes[:-1], -1]  # the exporter takes a 0 only beside a -1
        return graph.op("Reshape", tensor, graph.op("Constant", value_t=torch.tensor(shape)))


def picker(sources: Tensor, positions: Tensor) -> Tensor:
    """sources: (batch, n), out of `positions`. The matrix (batch, n, position) whose product picks those rows."""
    return (sources[:, :, None] == positions).float()


def count(mask: Tensor) -> Tensor:
    """How many are true in each row, as (batch, 1). CUDA sums floats, and not booleans."""
    return mask.float().sum(dim=1, keepdim=True).long()
