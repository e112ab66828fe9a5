"""Data-parallel training under `torchrun`. Each process takes a share of the batches, and gradients are averaged."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor
from torch import distributed as dist

T = TypeVar("T")


def rank() -> int:
    """0 for the process that keeps the checkpoints and exports, and without `torchrun`."""
    return int(os.environ.get("RANK", 0)) if _size() > 1 else 0


@contextmanager
def joined() -> Iterator[None]:
    if _size() == 1:
        yield
        return
    dist.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield
    finally:
        dist.destroy_process_group()


def from_first(value: T) -> T:
    """What the first process has."""
    held = [value]
    if _size() > 1:
        dist.broadcast_object_list(held)
    return held[0]


def share(deck: list[T]) -> list[T]:
    """This process's batches. The deck wraps round, so that every process takes as many steps."""
    steps = from_first(-(-len(deck) // _size()))
    return [deck[(step * _size() + rank()) % len(deck)] for step in range(steps)]


def average_gradients(weights: Sequence[Tensor]) -> None:
    if _size() == 1:
        return
    gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    dist.all_reduce(flat)
    for weight, part in zip(weights, (flat / _size()).split([weight.numel() for weight in weights]), strict=True):  # type: ignore[no-untyped-call]
        weight.grad = part.view_as(weight)


def _size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))
