"""Runs a GRU over utterances without their padding, which would be more than half of the work."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence


class Packing(NamedTuple):
    """The real words of a padded (row, word) array, step by step and the longest row first."""

    rows: Tensor
    """Those that are not empty."""
    sizes: Tensor
    """How many rows reach each step. It stays on the host."""
    places: Tensor
    """Of each packed word, in the flattened array."""
    mirror: Tensor
    """The order that reverses every row."""

    @classmethod
    def of(cls, lengths: NDArray[np.int64], width: int, move: Callable[[NDArray[np.int64]], Tensor]) -> "Packing":
        rows = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        steps, ranks = np.nonzero(np.arange(width)[:, None] < lengths[rows])
        sizes = np.bincount(steps)
        mirror = (sizes.cumsum() - sizes)[lengths[rows][ranks] - 1 - steps] + ranks
        return cls(move(rows), torch.from_numpy(sizes), move(rows[ranks] * width + steps), move(mirror))

    def pack(self, words: Tensor) -> Tensor:
        return words.flatten().index_select(0, self.places)

    def run(self, gru: nn.GRU, inputs: Tensor, state: Tensor | None = None) -> Tensor:
        """One layer's states for packed `inputs`. `state` is (row, hidden), for all the rows of the array."""
        first = inputs.new_zeros(len(self.rows), gru.hidden_size) if state is None else state.index_select(0, self.rows)
        if inputs.is_cuda:
            states: Tensor = gru(PackedSequence(inputs, self.sizes), first.unsqueeze(0))[0].data
            return states
        weight_ih, weight_hh, bias_ih, bias_hh = gru.parameters()
        gates = nn.functional.linear(inputs, weight_ih, bias_ih)
        states = _Recurrence.apply(gates, first, weight_hh, bias_hh, self.sizes.tolist())  # type: ignore[no-untyped-call]
        return states


class _Recurrence(torch.autograd.Function):
    """The GRU's equations and their gradient. On a CPU, autograd's way through a packed GRU is several times slower."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, state: Tensor, weight: Tensor, bias: Tensor, sizes: list[int]) -> Tensor:
        size = state.size(1)
        gates = torch.empty_like(inputs)  # reset, update, and the state's part of the candidate
        before, candidates, states = (inputs.new_empty(len(inputs), size) for _ in range(3))
        transposed = weight.t().contiguous()
        parts = (tensor.split(sizes) for tensor in (inputs, gates, before, candidates, states))  # type: ignore[no-untyped-call]
        for given, gate, old, candidate, new in zip(*parts, strict=True):
            old.copy_(state[: len(old)])
            torch.addmm(bias, old, transposed, out=gate)
            gate[:, : 2 * size].add_(given[:, : 2 * size]).sigmoid_()
            reset, update, recurrent = gate.split(size, 1)
            torch.addcmul(given[:, 2 * size :], reset, recurrent, out=candidate).tanh_()
            state = torch.lerp(candidate, old, update, out=new)
        context.save_for_backward(gates, before, candidates, weight)
        context.sizes = sizes
        return states

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, None]:
        gates, before, candidates, weight = context.saved_tensors
        size = before.size(1)
        d_gates, d_candidates = torch.empty_like(gates), torch.empty_like(candidates)
        d_state = before.new_zeros(context.sizes[0], size)
        parts = (
            tensor.split(context.sizes) for tensor in (gradients, gates, before, candidates, d_gates, d_candidates)
        )
        for gradient, gate, old, candidate, d_gate, d_candidate in reversed(list(zip(*parts, strict=True))):
            reset, update, recurrent = gate.split(size, 1)
            d_reset, d_update, d_recurrent = d_gate.split(size, 1)
            d_new = d_state[: len(old)].add_(gradient)
            through_candidate = torch.addcmul(d_new, d_new, update, value=-1)
            torch.addcmul(through_candidate, through_candidate * candidate, candidate, value=-1, out=d_candidate)
            torch.mul(through_candidate.mul_(update), old - candidate, out=d_update)
            torch.mul(d_candidate, reset, out=d_recurrent)
            torch.mul(d_recurrent, torch.addcmul(recurrent, recurrent, reset, value=-1), out=d_reset)
            d_new.mul_(update).addmm_(d_gate, weight)
        d_weight, d_bias = d_gates.t() @ before, d_gates.sum(0)
        d_gates[:, 2 * size :] = d_candidates
        return d_gates, d_state, d_weight, d_bias, None
