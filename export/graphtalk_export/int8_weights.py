"""Writes a network as two graphs that share one file of weights, whose large matrices are in 8 bits.

The CPU's graph multiplies in 8 bits. The other expands the matrices on load, and computes in 32. The scale of each
layer's input is fixed here, on sample data, so that it never depends on a batch.
"""

import copy
import io
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import numpy as np
import onnx
import torch
from onnx import TensorProto, numpy_helper
from torch import Tensor, nn

from graphtalk.runtime.sessions import network_files
from graphtalk_export.int8_layers import FusedAttention, Int8Linear
from graphtalk_export.onnx_tools import check_cuda_kernels, in_call_order, trace
from graphtalk_export.parity import check_parity, check_rounding
from graphtalk_model.networks.attention import Attention
from graphtalk_model.networks.quantisation import SMALLEST_MATRIX, round_to_int8

Batch = Mapping[str, Tensor]
_ONE_OUTLIER_IN = 48


def export_network(
    name: str,
    module: nn.Module,
    samples: Sequence[Batch],
    padded: Sequence[Batch],
    outputs: Sequence[str],
    axes: Mapping[str, Mapping[int, str]],
) -> dict[str, bytes]:
    """The files of `network_files(name)`. `samples` fix the scales, and `padded` batches trace and check the graphs."""
    reference = copy.deepcopy(module).cpu().eval()
    round_to_int8(reference)
    network, layers = copy.deepcopy(reference), dict[nn.Module, Int8Linear]()
    for path, layer in reference.named_modules():
        if isinstance(layer, nn.Linear) and layer.weight.numel() >= SMALLEST_MATRIX:
            has_outliers = path.startswith("encoder.") and not path.endswith("output")
            layers[layer] = Int8Linear(layer, layer.in_features // _ONE_OUTLIER_IN if has_outliers else 0)
            network.set_submodule(path, layers[layer])
    in_floats = trace(network, padded[0], outputs, axes, keeps_names=True)
    check_cuda_kernels(in_floats, type(module).__name__)
    check_parity(reference, in_floats.SerializeToString(), padded[1:])

    with torch.no_grad(), ExitStack() as hooks:
        for linear in layers:
            hooks.enter_context(linear.register_forward_pre_hook(lambda it, inputs: layers[it].note(inputs[0])))
        for batch in samples:
            reference(*in_call_order(reference, batch).values())
    for path, layer in list(network.named_modules()):
        if isinstance(layer, Int8Linear):
            layer.rounds = True
        elif isinstance(layer, Attention):
            network.set_submodule(path, FusedAttention(layer))
    in_integers = trace(network, padded[0], outputs, axes, keeps_names=True)
    _spare_work(in_integers.graph)
    check_rounding(reference, in_integers.SerializeToString(), padded[1:])

    weights = _take_shared_weights(in_floats, in_integers)
    contents = (weights, in_floats.SerializeToString(), in_integers.SerializeToString())
    return dict(zip(network_files(name), contents, strict=True))


def _spare_work(graph: onnx.GraphProto) -> None:
    """Merge equal constants, so that an input of several layers is rounded once, and drop unread attention scores."""
    firsts: dict[bytes, str] = {}
    names = {
        node.output[0]: firsts.setdefault(node.attribute[0].SerializeToString(), node.output[0])
        for node in graph.node
        if node.op_type == "Constant"
    }
    read = {name for node in graph.node for name in node.input}
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        if node.op_type == "MultiHeadAttention":
            node.output[:] = [name if name in read else "" for name in node.output]


def _take_shared_weights(*models: onnx.ModelProto) -> bytes:
    """Move the weights out of the graphs, into an .npz file under their names in torch."""
    arrays = {}
    for weight in (weight for model in models for weight in model.graph.initializer):
        arrays[weight.name] = numpy_helper.to_array(weight)
        weight.ClearField("raw_data")
        weight.data_location = TensorProto.EXTERNAL
        weight.external_data.add(key="location", value="weights")
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()
