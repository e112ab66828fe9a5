"""Halves a bundle by storing its weights in 16 bits. ONNX Runtime expands them on load, and computes in 32."""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

# Below this many numbers, the node that expands a tensor is about as large as the saving.
SMALLEST_WEIGHT = 128


def round_weights(module: nn.Module) -> None:
    """Round, in place, to what 16 bits can hold, so that torch and ONNX go on to compute with the same weights."""
    with torch.no_grad():
        for tensor in (*module.parameters(), *module.buffers()):
            if tensor.is_floating_point():
                rounded = tensor.half().to(tensor.dtype)
                # A mask's -1e9 would overflow.
                tensor.copy_(torch.where(rounded.isfinite(), rounded, tensor))


def store_as_half(model: onnx.ModelProto) -> None:
    """Store in 16 bits, in place, each weight that loses nothing by it."""
    for initializer in model.graph.initializer:
        if initializer.data_type != TensorProto.FLOAT:
            continue
        weight = numpy_helper.to_array(initializer)
        with np.errstate(over="ignore"):
            half = weight.astype(np.float16)
        if weight.size >= SMALLEST_WEIGHT and np.array_equal(half, weight):
            name = initializer.name
            initializer.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [initializer.name], [name], to=TensorProto.FLOAT))
