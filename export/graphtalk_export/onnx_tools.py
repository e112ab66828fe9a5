"""Turns a torch module into an ONNX graph that is compact, and that the CUDA provider can run."""

import inspect
import io
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from graphtalk.errors import BundleError
from graphtalk_export.cuda_kernels import OPSET, without_cuda_kernel
from graphtalk_export.half_precision import store_as_half


def to_onnx(
    module: nn.Module,
    example_inputs: Mapping[str, Tensor],
    output_names: Sequence[str],
    dynamic_axes: Mapping[str, Mapping[int, str]],
) -> bytes:
    """Trace `module`, which is left in evaluation mode.

    `example_inputs` are named after the parameters of its `forward`. `dynamic_axes` names, for each input and output,
    the axes whose size varies. Call `round_weights` first, and the weights take half the space.
    """
    model = trace(module, example_inputs, output_names, dynamic_axes)
    check_cuda_kernels(model, type(module).__name__)
    store_as_half(model)
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def trace(
    module: nn.Module,
    example_inputs: Mapping[str, Tensor],
    output_names: Sequence[str],
    dynamic_axes: Mapping[str, Mapping[int, str]],
    *,
    keeps_names: bool = False,
) -> onnx.ModelProto:
    """With `keeps_names`, no weight is folded or merged, so the graph holds them as the module's state does."""
    file = io.BytesIO()
    inputs = in_call_order(module, example_inputs)
    with _quietly(), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(output_names),
            dynamic_axes={name: dict(axes) for name, axes in dynamic_axes.items()},
            opset_version=OPSET,
            do_constant_folding=not keeps_names,
            keep_initializers_as_inputs=keeps_names,
            dynamo=False,  # the newer exporter gets a packed BiGRU wrong
        )
    model = onnx.load_from_string(file.getvalue())
    for value in [value for value in model.graph.input if value.name not in inputs]:
        model.graph.input.remove(value)
    return model


def check_cuda_kernels(model: onnx.ModelProto, name: str) -> None:
    if missing := without_cuda_kernel(model):
        raise BundleError(
            f"{name} uses {', '.join(missing)}, for which ONNX Runtime documents no CUDA kernel. "
            "Compute it with other operators or types."
        )


def in_call_order(module: nn.Module, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """`inputs` in the order of `forward`'s parameters, or as given where it names them otherwise."""
    parameters = [name for name in inspect.signature(module.forward).parameters if name in inputs]
    return {name: inputs[name] for name in (parameters if len(parameters) == len(inputs) else inputs)}


@contextmanager
def _quietly() -> Iterator[None]:
    """The tracer warns of every branch and every GRU, partly from C++. `check_parity` settles whether they matter."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere, warnings.catch_warnings(action="ignore"):
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
