"""Stand-ins for the reader's layers, which trace to ONNX Runtime's 8-bit and fused operators for the CPU.

Their forward passes in torch serve the tracer alone. `check_rounding` holds the graph to the network that they replace.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from graphtalk_model.networks.attention import Attention
from graphtalk_model.networks.quantisation import quantise


class Int8Linear(nn.Module):
    """A linear layer with its matrix in 8 bits. It computes in 32 until `rounds` is set, within the range noted.

    A few channels of BERT's states are ten times the rest, which would be left with few of the 256 steps. So the
    largest `outliers` channels are multiplied in 32 bits, as in LLM.int8() (Dettmers et al., 2022).
    """

    steps: Tensor
    scales: Tensor

    def __init__(self, layer: nn.Linear, outliers: int) -> None:
        super().__init__()
        self.in_features, self.bias, self.outliers, self.rounds = layer.in_features, layer.bias, outliers, False
        steps, scales = quantise(layer.weight.detach())
        self.register_buffer("steps", steps.T.contiguous())
        self.register_buffer("scales", scales[:, 0])
        self._least, self._most = np.zeros(self.in_features), np.full(self.in_features, 1e-6)

    def note(self, inputs: Tensor) -> None:
        least, most = inputs.flatten(0, -2).aminmax(dim=0)
        self._least, self._most = np.minimum(self._least, least.numpy()), np.maximum(self._most, most.numpy())

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.rounds:
            outputs: Tensor = inputs @ (self.steps.float() * self.scales) + self.bias
            return outputs
        largest = np.sort(np.argsort(-np.maximum(-self._least, self._most))[: self.outliers])
        is_rounded = ~np.isin(np.arange(self.in_features), largest)
        least, most = float(self._least[is_rounded].min()), float(self._most[is_rounded].max())
        step = (most - least) / 255
        # ONNX Runtime works out on load whatever depends on the weights alone.
        steps = self.steps * torch.tensor(is_rounded[:, None], dtype=torch.int8) if self.outliers else self.steps
        operands = (inputs, steps, self.scales, self.bias, step, round(-least / step))
        outputs = _Product.apply(*operands)  # type: ignore[no-untyped-call]
        if not self.outliers:
            return outputs
        channels = torch.tensor(largest)
        return outputs + inputs.index_select(2, channels) @ (self.steps.index_select(0, channels).float() * self.scales)


class FusedAttention(nn.Module):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.heads = attention.heads
        self.query, self.key, self.value, self.output = attention.children()

    def forward(self, queries: Tensor, memory: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        operands = (self.query(queries), self.key(memory), self.value(memory), bias, self.heads)
        gathered, scores = _Attend.apply(*operands)  # type: ignore[no-untyped-call]
        return self.output(gathered), scores


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, inputs: Tensor, steps: Tensor, scales: Tensor, *rest: Any) -> Tensor:
        return inputs @ (steps * scales)

    @staticmethod
    def symbolic(graph: Any, inputs: Any, steps: Any, scales: Any, bias: Any, step: Any, zero: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(step, dtype=torch.float32))
        zero = graph.op("Constant", value_t=torch.tensor(zero, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", inputs, step, zero)
        operands = (rounded, steps, step, scales, zero, _absent(graph), bias)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *operands)
        sizes = inputs.type().varyingSizes()
        return product.setType(inputs.type().with_sizes([*sizes[:-1], scales.type().sizes()[0]])) if sizes else product


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, bias: Any, heads: int) -> Any:
        return query.clone(), query.new_zeros(query.shape[0], heads, query.shape[1], key.shape[1])

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, bias: Any, heads: int) -> Any:
        operands = (query, key, value, _absent(graph), _absent(graph), _absent(graph) if bias is None else bias)
        gathered, *_, scores = graph.op("com.microsoft::MultiHeadAttention", *operands, num_heads_i=heads, outputs=4)
        return gathered.setType(query.type()), scores.setType(query.type().with_sizes([None, heads, None, None]))


def _absent(graph: Any) -> Any:
    return graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
