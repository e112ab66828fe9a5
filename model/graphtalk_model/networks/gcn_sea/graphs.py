"""The model's parts, in the shape in which they are served."""

from collections.abc import Collection, Mapping, Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.model import GCNSeA
from graphtalk_model.networks.gcn_sea.stepwise_decoder import StepwiseDecoder

OUTPUTS = {
    "utterance": ("vectors",),
    "context": ("memory", "bias", "summary", "state"),
    "decoder": ("scores", "pointer", "states", "attention"),
}


class Context(nn.Module):
    """The context encoder, and the work of the decoder that is the same at every step."""

    def __init__(self, model: GCNSeA) -> None:
        super().__init__()
        self.context, self.decoder = model.context, model.decoder

    def forward(
        self, words: Tensor, ids: Tensor, ages: Tensor, marks: Tensor, heads: Tensor, nodes: Tensor, status: Tensor
    ) -> tuple[Tensor, ...]:
        memory, *rest = self.context(words, ids, ages, marks, heads, nodes, status)
        return self.decoder.with_keys(memory) if isinstance(self.decoder, StepwiseDecoder) else memory, *rest


class DecoderStep(nn.Module):
    """The decoder for some `rows` of a batch, so that the batch's memory can stay where it is as passes end."""

    def __init__(self, decoder: nn.Module) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(
        self, symbols: Tensor, state: Tensor, rows: Tensor, memory: Tensor, bias: Tensor, summary: Tensor
    ) -> tuple[Tensor, ...]:
        chosen = (tensor.index_select(0, rows) for tensor in (memory, bias, summary))
        return tuple(self.decoder(symbols, state, *chosen))


def parts(model: GCNSeA) -> dict[str, nn.Module]:
    return {"utterance": model.utterance, "context": Context(model), "decoder": DecoderStep(model.decoder)}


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
