"""The model's parts, in the shape in which they are served."""

from collections.abc import Collection, Mapping, Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.decoder import Decoder
from graphtalk_model.networks.gcn_sea.model import GCNSeA

OUTPUTS = {
    "utterance": ("vectors",),
    "context": ("memory", "bias", "summary", "state"),
    "decoder": ("scores", "pointer", "states", "attention"),
}


class DecoderStep(nn.Module):
    """The decoder for some `rows` of a batch, so that the batch's memory can stay where it is as passes end."""

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(
        self, symbols: Tensor, state: Tensor, rows: Tensor, memory: Tensor, bias: Tensor, summary: Tensor
    ) -> tuple[Tensor, ...]:
        chosen = (tensor.index_select(0, rows) for tensor in (memory, bias, summary))
        return tuple(self.decoder(symbols, state, *chosen))


def parts(model: GCNSeA) -> dict[str, nn.Module]:
    return {"utterance": model.utterance, "context": model.context, "decoder": DecoderStep(model.decoder).eval()}


class EagerGraph:
    """A torch module where the turn loop expects an ONNX graph."""

    def __init__(self, module: nn.Module, outputs: Sequence[str]) -> None:
        self.inputs = list(signature(module.forward).parameters)
        self._module = module.eval()
        self._outputs = outputs

    def run(self, feeds: Mapping[str, Any], outputs: Any = None, keep: Collection[str] = ()) -> dict[str, Any]:
        with torch.inference_mode():
            found = self._module(*(torch.from_numpy(feeds[name]) for name in self.inputs))
        tensors = [found] if isinstance(found, Tensor) else found
        return {name: tensor.contiguous().numpy() for name, tensor in zip(self._outputs, tensors, strict=True)}


def eager_graphs(model: GCNSeA) -> dict[str, EagerGraph]:
    return {name: EagerGraph(module, OUTPUTS[name]) for name, module in parts(model).items()}
