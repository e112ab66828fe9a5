"""Runs an `nn.GRU` on a CPU with no padding, and just once over a beginning that several sequences share.

Autograd takes the gradient of a GRU's weights at every step. Here it is one product, after the last.
"""

from typing import Any

import torch
from torch import Tensor, nn

from graphtalk_model.networks.gcn_sea.packing import filled


def run_packed(gru: nn.Module, table: Tensor, sequences: Tensor) -> Tensor:
    """table: (word, dim). sequences: (batch, step), rows of it, and -1 past the end. Returns the states, flat."""
    live = sequences >= 0
    lengths = live.sum(dim=1)
    begins = ((sequences[:, None] == sequences) | ~live[:, None]).all(dim=2)
    longest = lengths.argsort(descending=True, stable=True)
    # Each sequence is carried by the longest that begins with it.
    carriers, carried_by = torch.unique(begins[:, longest].byte().argmax(dim=1), return_inverse=True)
    steps = sequences[longest[carriers]].T
    sizes = (steps >= 0).sum(dim=1)
    inputs, hidden, input_bias, hidden_bias = gru.parameters()
    given = nn.functional.linear(table, inputs, input_bias).index_select(0, steps[steps >= 0])
    weights = hidden.to(given.dtype), hidden_bias.to(given.dtype)
    states: Tensor = _Recurrence.apply(given, *weights, sizes[sizes > 0].tolist())  # type: ignore[no-untyped-call]
    return states.index_select(0, (sizes.cumsum(0) - sizes + carried_by[:, None])[live])


class _Recurrence(torch.autograd.Function):
    """`given` is the input's share of the three gates, in the order of a `PackedSequence` with these `sizes`."""

    @staticmethod
    def forward(context: Any, given: Tensor, weight: Tensor, bias: Tensor, sizes: list[int]) -> Tensor:
        dim, transposed = weight.shape[1], weight.T
        gates, new = (part.clone() for part in torch.split(given, 2 * dim, dim=1))
        hidden, states = torch.empty_like(given), torch.empty_like(new)
        parts = hidden, *torch.split(hidden, 2 * dim, dim=1), gates, *gates.chunk(2, dim=1), new, states
        state, earlier = given.new_zeros(sizes[0], dim), []
        for held, for_gates, for_new, gate, reset, update, fresh, after in _by_step(parts, sizes):
            earlier.append(state[: held.shape[0]])
            torch.addmm(bias, earlier[-1], transposed, out=held)
            gate.add_(for_gates).sigmoid_()
            state = torch.lerp(fresh.addcmul_(reset, for_new).tanh_(), earlier[-1], update, out=after)
        context.sizes = sizes
        context.save_for_backward(weight, gates, new, hidden[:, 2 * dim :], torch.cat(earlier))
        return states

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        weight, gates, new, for_new, earlier = context.saved_tensors
        reset, update = gates.chunk(2, dim=1)
        through_new = torch.ops.aten.tanh_backward(1 - update, new)
        through_reset = torch.ops.aten.sigmoid_backward(through_new * for_new, reset)
        through_update = torch.ops.aten.sigmoid_backward(earlier - new, update)
        of_hidden = torch.stack([through_reset, through_update, through_new * reset], dim=1)
        of_states, flat = gradients[0].clone(), of_hidden.flatten(1)
        steps = _by_step((of_states, of_states[:, None], of_hidden, flat, update), context.sizes)
        for at in reversed(range(len(steps))):
            state, spread, hidden, joined, kept = steps[at]
            hidden.mul_(spread)
            if at:
                steps[at - 1][0][: state.shape[0]].addcmul_(state, kept).addmm_(joined, weight)
        of_given = torch.cat([of_hidden[:, :2].flatten(1), through_new * of_states], dim=1)
        return of_given, filled(flat).T @ filled(earlier), flat.sum(dim=0), None


def _by_step(tensors: tuple[Tensor, ...], sizes: list[int]) -> list[tuple[Tensor, ...]]:
    return list(zip(*(tensor.split_with_sizes(sizes) for tensor in tensors), strict=True))
