"""Data-parallel training under `torchrun`. Each process takes a share of the batches, and gradients are averaged."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import torch
from torch import distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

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


@contextmanager
def own_folder(out: Path) -> Iterator[Path]:
    """`out` for the first process, and a scratch folder for each of the others."""
    if rank() == 0:
        yield out
        return
    with TemporaryDirectory() as scratch:
        yield Path(scratch)


def share(deck: list[T]) -> list[T]:
    """This process's batches. The deck wraps round, so that every process takes as many steps."""
    steps = from_first(-(-len(deck) // _size()))
    return [deck[(step * _size() + rank()) % len(deck)] for step in range(steps)]


def parallel(module: nn.Module) -> nn.Module:
    """A batch may leave some weights unused, such as those of a relation that none of its graphs has."""
    return DistributedDataParallel(module, find_unused_parameters=True) if _size() > 1 else module


def _size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))
