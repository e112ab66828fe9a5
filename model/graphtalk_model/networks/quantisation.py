"""Weights in eight bits, with a scale for each output. None depends on the data, so no answer depends on its batch."""

import torch
from torch import Tensor, nn

SMALLEST_MATRIX = 9_000
"""Smaller ones save little, and are left as they are."""


def quantise(matrix: Tensor, steps: int = 127) -> tuple[Tensor, Tensor]:
    """matrix: (output, input). Returns it as int8, within `steps` of zero, and the scales as (output, 1)."""
    scales = matrix.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / steps
    return (matrix / scales).round().to(torch.int8), scales


def round_to_int8(module: nn.Module) -> None:
    """Round the linear layers in place, so that torch and ONNX go on to compute with the same weights."""
    with torch.no_grad():
        for layer in module.modules():
            if isinstance(layer, nn.Linear) and layer.weight.numel() >= SMALLEST_MATRIX:
                steps, scales = quantise(layer.weight)
                layer.weight.copy_(steps * scales)
