"""Tensors with the padding left out, and products of them that are cheap on a CPU."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn


def packs(tensor: Tensor) -> bool:
    """Whether to leave the padding out. A CPU pays for padding, a GPU for each call, and ONNX needs fixed operators."""
    return not (tensor.is_cuda or torch.onnx.is_in_onnx_export())


def unpack(rows: Tensor, places: Tensor, shape: torch.Size) -> Tensor:
    """rows: (row, dim), put at `places` of the flattened `shape`. Returns (*shape, dim), with zeros elsewhere."""
    return rows.new_zeros(shape.numel(), rows.shape[1]).index_copy_(0, places, rows).view(*shape, -1)


def bucket(size: int) -> int:
    """`size`, rounded up to one of a few. To compile a kernel for a new shape costs oneDNN more than to run it."""
    step = max(32, 1 << size.bit_length() >> 4)
    return -(-size // step) * step


def filled(rows: Tensor) -> Tensor:
    """`rows`, and zeros up to their bucket."""
    return torch.cat([rows, rows.new_zeros(bucket(len(rows)) - len(rows), *rows.shape[1:])])


def on_rows(layer: Callable[[Tensor], Tensor], table: Tensor, rows: Tensor) -> Tensor:
    """`layer(table[rows])`"""
    return layer(table.index_select(0, filled(rows)))[: len(rows)]


class Unrolled:
    """Applies linear layers once a step, to `sizes` rows. A weight's gradient is one product, and not one a step."""

    def __init__(self, sizes: list[int], dtype: torch.dtype) -> None:
        self._sizes, self._dtype = sizes, dtype
        self._layers: dict[nn.Module, tuple[Tensor, tuple[Tensor, ...], list[Tensor]]] = {}

    def __call__(self, layer: Any, rows: Tensor) -> Tensor:
        if layer not in self._layers:
            inputs: list[Tensor] = []
            weight = layer.weight.to(self._dtype)
            bias = weight.new_zeros(len(weight)) if layer.bias is None else layer.bias.to(self._dtype)
            biases = _Biases.apply(weight, bias, inputs, sum(self._sizes))  # type: ignore[no-untyped-call]
            self._layers[layer] = weight.detach().T, biases.split_with_sizes(self._sizes), inputs
        weight, biases, inputs = self._layers[layer]
        inputs.append(rows.detach())
        return torch.addmm(biases[len(inputs) - 1], rows, weight)


class _Biases(torch.autograd.Function):
    """A bias for each row. Their gradient is that of the layer's outputs, and so gives the weight's too."""

    @staticmethod
    def forward(context: Any, weight: Tensor, bias: Tensor, inputs: list[Tensor], rows: int) -> Tensor:
        context.inputs = inputs
        return bias.expand(rows, -1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        return filled(gradients[0]).T @ filled(torch.cat(context.inputs)), gradients[0].sum(dim=0), None, None
