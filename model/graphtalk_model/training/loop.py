"""The training loop: one cycle of AdamW or plain Adam, selection on dev data, and a checkpoint that resumes."""

import math
import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from graphtalk.errors import DeviceError
from graphtalk_model.training import distributed

Batch = TypeVar("Batch")
Model = TypeVar("Model", bound=nn.Module)

BEST = "best.pt"
CHECKPOINT = "checkpoint.pt"
_WARM_UP = 0.06


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    weight_decay: float = 0.01
    clip: float = 1.0
    averaging: float = 0.0
    """The decay of a moving average of the weights, which is then what is scored and kept."""
    minutes: float | None = None
    """The cycle is shortened, where need be, to end within this time."""
    slower: Mapping[str, float] = field(default_factory=dict)
    """By the beginning of their names, weights that get only this share of the learning rate."""
    constant: bool = False
    """Adam at one rate, with `weight_decay` as an L2 term. Such a run can be stopped after any epoch."""
    bfloat16: bool = False
    """The loss is computed under autocast."""


def torch_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise DeviceError("--device cuda was asked for, but torch finds no GPU. Install its CUDA build, or use cpu.")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    torch.set_float32_matmul_precision("high")
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cuda")


@distributed.joined()
def fit(
    model: Model,
    *,
    batches: Callable[[int], Sequence[Batch]],
    loss: Callable[[Model, Batch, float], Tensor],
    score: Callable[[Model], dict[str, float]],
    schedule: Schedule,
    folder: Path,
    seed: int,
) -> dict[str, float]:
    """Train, or go on from `folder`'s checkpoint, and leave the best weights in `model` and in `folder / BEST`.

    `batches` gets the epoch, and its result is shuffled here. `loss` also gets the progress, from 0 to 1.
    `score` gives dev figures, of which "score" is the one to maximise. Returns those of the best epoch.
    Under `torchrun`, each process needs a `folder` of its own, and the first one's is resumed.
    """
    if schedule.bfloat16:  # oneDNN compiles a kernel for each shape of product, and keeps only 1,024 unless told
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
    folder.mkdir(parents=True, exist_ok=True)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    groups = _groups(model, schedule.slower)
    optimizer = torch.optim.Adam(
        [{"params": group} for group in groups.values()],
        betas=(0.9, 0.999 if schedule.constant else 0.98),
        weight_decay=schedule.weight_decay,
        decoupled_weight_decay=not schedule.constant,
        fused=True,
    )
    device = weights[0].device
    average = AveragedModel(model, device, multi_avg_fn=_moving(schedule.averaging)) if schedule.averaging else None
    kept = cast(Model, average.module) if average else model
    state: dict[str, Any] = {"epoch": 0, "steps": 0, "seconds": 0.0, "progress": 0.0, "best": None}
    found = (
        torch.load(folder / CHECKPOINT, map_location="cpu", weights_only=True)
        if (folder / CHECKPOINT).exists()
        else None
    )
    if saved := distributed.from_first(found):
        model.load_state_dict(saved["model"])
        kept.load_state_dict(saved["kept"])
        optimizer.load_state_dict(saved["optimizer"])
        state = saved["state"]
    if average:
        average.n_averaged.fill_(state["steps"])
    objective = distributed.parallel(_Objective(model, loss))
    started = time.monotonic() - state["seconds"]
    budget = 60 * (schedule.minutes or math.inf)
    while state["epoch"] < schedule.epochs and state["progress"] < 1:
        epoch = state["epoch"]
        # Seeding each epoch makes a resumed run the same as an unbroken one.
        torch.manual_seed(seed * 10_007 + epoch + 1_000_003 * distributed.rank())
        deck = list(batches(epoch))
        random.Random(seed * 10_007 + epoch).shuffle(deck)
        deck = distributed.share(deck)
        model.train()
        total, done = torch.zeros((), device=device), 0
        for batch in tqdm(deck, desc=f"Epoch {epoch + 1}/{schedule.epochs}", unit="batch", leave=False, disable=None):
            progress = max((epoch + (done + 0.5) / len(deck)) / schedule.epochs, (time.monotonic() - started) / budget)
            state["progress"] = progress = distributed.from_first(progress)
            if progress >= 1 and state["steps"]:
                break
            for share, group in zip(groups, optimizer.param_groups, strict=True):
                group["lr"] = share * schedule.learning_rate * (1.0 if schedule.constant else _rate(progress))
            with torch.autocast(device.type, torch.bfloat16, enabled=schedule.bfloat16):
                value = objective(batch, progress)
            optimizer.zero_grad()
            value.backward()
            if schedule.clip < math.inf:
                nn.utils.clip_grad_norm_(weights, schedule.clip)
            optimizer.step()
            total, done, state["steps"] = total + value.detach(), done + 1, state["steps"] + 1
            if average:
                average.update_parameters(model)
        with torch.no_grad():
            figures = score(kept.eval())
        if state["best"] is None or figures["score"] > state["best"]["score"]:
            state["best"] = {**figures, "epoch": epoch + 1}
            _save(kept.state_dict(), folder / BEST)
        state.update(epoch=epoch + 1, seconds=time.monotonic() - started)
        parts = {"model": model, "kept": kept, "optimizer": optimizer}
        _save({name: part.state_dict() for name, part in parts.items()} | {"state": state}, folder / CHECKPOINT)  # type: ignore[attr-defined]
        report = ", ".join(f"{name} {figure:.4g}" for name, figure in figures.items())
        tqdm.write(f"Epoch {epoch + 1}: {state['seconds']:.0f} s, loss {total / max(done, 1):.4f}; dev {report}")
    best = torch.load(folder / BEST, map_location="cpu", weights_only=True) if distributed.rank() == 0 else {}
    model.load_state_dict(distributed.from_first(best))
    model.eval()
    return dict(state["best"])


class _Objective(nn.Module):
    """The loss as a module's `forward`, which is what `DistributedDataParallel` watches."""

    def __init__(self, model: Model, loss: Callable[[Model, Batch, float], Tensor]) -> None:
        super().__init__()
        self.model = model
        self.forward = partial(loss, model)


def _moving(decay: float) -> Callable[..., None]:
    """A moving average that is shorter at first, so that the untrained weights soon leave it."""

    def update(averages: list[Tensor], weights: list[Tensor], steps: Tensor) -> None:
        get_ema_multi_avg_fn(min(decay, int(steps) / (int(steps) + 9)))(averages, weights, steps)  # type: ignore[no-untyped-call]

    return update


def _groups(model: nn.Module, slower: Mapping[str, float]) -> dict[float, list[nn.Parameter]]:
    """The weights to train, by their share of the learning rate."""
    groups: dict[float, list[nn.Parameter]] = {}
    for name, weight in model.named_parameters():
        if weight.requires_grad:
            share = next((share for prefix, share in slower.items() if name.startswith(prefix)), 1.0)
            groups.setdefault(share, []).append(weight)
    return groups


def _rate(progress: float) -> float:
    if progress < _WARM_UP:
        return max(progress / _WARM_UP, 0.02)
    return max((1 - progress) / (1 - _WARM_UP), 0.0)


def _save(contents: dict[str, Any], file: Path) -> None:
    unfinished = file.with_suffix(".partial")
    torch.save(contents, unfinished)
    unfinished.replace(file)
