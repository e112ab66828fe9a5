"""Holds an exported graph to the torch module that it came from."""

from collections.abc import Iterable, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from graphtalk.errors import BundleError
from graphtalk.nlu.graph import MASKED
from graphtalk.runtime.sessions import Device, Graph
from graphtalk_export.onnx_tools import in_call_order

TOLERANCE = 1e-3
ROUNDING_TOLERANCE = 0.15


def check_parity(module: nn.Module, model: bytes, batches: Iterable[Mapping[str, Tensor]]) -> None:
    """Raise unless every output agrees on every batch. Give padded batches of other sizes than the traced one."""
    graph = Graph(model, Device("cpu"))
    checked = False
    for batch in batches:
        checked = True
        if difference := _difference(module, graph, batch):
            shapes = ", ".join(f"{name} {tuple(tensor.shape)}" for name, tensor in batch.items())
            raise BundleError(
                f"The ONNX graph of {type(module).__name__} disagrees with torch on {shapes}: {difference}. "
                "Check that every varying axis is dynamic, and that no Python branch depends on the data."
            )
    if not checked:
        raise BundleError(f"There is no data to check the ONNX graph of {type(module).__name__} on. Give a batch.")


def check_rounding(module: nn.Module, model: bytes, batches: Iterable[Mapping[str, Tensor]]) -> None:
    """Raise unless a graph that multiplies in 8 bits keeps near to torch, over each output as a whole."""
    graph, pairs = Graph(model, Device("cpu")), []
    for batch in batches:
        outputs = graph.run({name: tensor.numpy() for name, tensor in batch.items()})
        pairs.append(
            [(a.ravel(), b.numpy().ravel()) for a, b in zip(outputs.values(), _outputs(module, batch), strict=True)]
        )
    for name, parts in zip(graph.outputs, zip(*pairs, strict=True), strict=True):
        actual, expected = np.concatenate(parts, axis=1)
        is_real = expected > MASKED / 2
        error = np.linalg.norm((actual - expected)[is_real]) / np.linalg.norm(expected[is_real])
        if not error <= ROUNDING_TOLERANCE:
            raise BundleError(
                f'In 8 bits, "{name}" of {type(module).__name__} is off by {error:.0%}. '
                "Its training has probably diverged: train again with a lower learning_rate."
            )


def _outputs(module: nn.Module, batch: Mapping[str, Tensor]) -> list[Tensor]:
    with torch.no_grad():
        result = module.eval()(*in_call_order(module, batch).values())
    return [result] if isinstance(result, Tensor) else list(result)


def _difference(module: nn.Module, graph: Graph, batch: Mapping[str, Tensor]) -> str | None:
    try:
        outputs = graph.run({name: tensor.detach().cpu().numpy() for name, tensor in batch.items()})
    except Exception as error:  # ONNX Runtime's errors share no narrower base class
        return f"it fails to run ({error})"
    for (name, actual), tensor in zip(outputs.items(), _outputs(module, batch), strict=True):
        expected = tensor.detach().cpu().numpy()
        if actual.shape != expected.shape:
            return f'"{name}" has shape {actual.shape}, not {expected.shape}'
        tolerance = TOLERANCE if tensor.is_floating_point() else 0
        wrong = ~np.isclose(actual, expected, rtol=tolerance, atol=tolerance)
        if wrong.any():
            return f'"{name}" has {actual[wrong][0]:.6g} where torch has {expected[wrong][0]:.6g}'
    return None
