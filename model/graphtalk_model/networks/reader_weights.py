"""Rebuilds the torch reader from a bundle, so that it can be tuned with no checkpoint and no download."""

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from graphtalk.errors import BundleError
from graphtalk.nlu.reader import NETWORK
from graphtalk.runtime.bundle import Bundle
from graphtalk_model.networks.reader import ReaderConfig, ReaderNetwork


def load_reader(bundle: Bundle) -> ReaderNetwork:
    """The network of a format 2 bundle, in evaluation mode."""
    if NETWORK not in bundle.manifest.files:
        raise BundleError(f"{bundle.manifest.name} has no reader. Name desk, or a model that was made from it.")
    network = ReaderNetwork(ReaderConfig(**bundle.manifest.training["network"]))
    network.load_state_dict(stored_weights(bundle.read(NETWORK)))
    return network.eval()


def stored_weights(model: bytes) -> dict[str, Tensor]:
    """A graph's weights in 32 bits, by their names in torch."""
    graph = onnx.load_from_string(model).graph
    arrays = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
    for name in [name.removesuffix(".steps") for name in arrays if name.endswith(".steps")]:
        arrays[name] = arrays.pop(f"{name}.steps") * arrays.pop(f"{name}.scales")
    products = {node.output[0]: node.input[1] for node in graph.node if node.op_type == "MatMul"}
    for node in graph.node:
        if node.op_type == "Add" and node.input[0].endswith(".bias"):
            arrays[node.input[0].removesuffix("bias") + "weight"] = arrays.pop(products[node.input[1]]).T
    return {name: torch.from_numpy(np.array(array, np.float32)) for name, array in arrays.items()}
