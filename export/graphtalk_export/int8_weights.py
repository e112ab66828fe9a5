"""Quarters a bundle by storing its matrices in 8 bits. ONNX Runtime expands them on load, and computes in 32.

So one graph serves the CPU and CUDA providers, and no scale depends on a batch.
"""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from graphtalk_model.networks.quantisation import SMALLEST_MATRIX, quantise


def store_as_int8(model: onnx.ModelProto) -> None:
    """Store in 8 bits, in place, each matrix that `round_to_int8` has rounded. Others would lose by it, and stay."""
    for initializer in list(model.graph.initializer):
        weight = numpy_helper.to_array(initializer)
        if initializer.data_type != TensorProto.FLOAT or weight.ndim != 2 or weight.size < SMALLEST_MATRIX:
            continue
        # The tracer transposes the weights of most linear layers, and not of all.
        for is_transposed in (True, False):
            steps, scales = (part.numpy() for part in quantise(torch.tensor(weight.T if is_transposed else weight)))
            steps, scales = (steps.T, scales.T) if is_transposed else (steps, scales)
            if np.allclose(steps * scales, weight, rtol=1e-5, atol=0):
                name = initializer.name
                initializer.CopyFrom(numpy_helper.from_array(np.ascontiguousarray(steps), f"{name}.steps"))
                model.graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(scales), f"{name}.scales"))
                model.graph.node.insert(0, helper.make_node("Mul", [f"{name}.float", f"{name}.scales"], [name]))
                model.graph.node.insert(
                    0, helper.make_node("Cast", [f"{name}.steps"], [f"{name}.float"], to=TensorProto.FLOAT)
                )
                break
