"""Turns a simulator's training run into a bundle."""

from pathlib import Path

import msgspec
import torch
from torch import Tensor

from graphtalk.runtime.bundle import Bundle, Manifest, write_bundle
from graphtalk.simulator.spec import SPEC
from graphtalk_export.onnx_tools import to_onnx
from graphtalk_export.parity import check_parity
from graphtalk_model.networks.g_duha.steps import Cue, Embed, Listen, Start, Step, steps
from graphtalk_model.training.g_duha.run import Run

# The inputs whose second axis varies, as every first axis does.
_RAGGED = {"goals", "words", "past"}


def export(run_dir: Path, out: Path, name: str) -> Bundle:
    """Write the bundle, once every graph agrees with torch on padded batches of several sizes."""
    run = Run.load(run_dir)
    files = {SPEC: msgspec.json.encode(run.spec), "kb.json": (run_dir / "kb.json").read_bytes()}
    for graph, step in steps(run.model).items():
        files[f"{graph}.onnx"] = model = trace(step, run)
        check_parity(step, model, [_inputs(step, run, batch, length) for batch, length in ((1, 1), (7, 11))])
    training = run.report | {"config": msgspec.to_builtins(run.model.config)}
    return write_bundle(out, Manifest(kind="simulator", name=name, credit=run.credit, training=training), files)


def trace(step: Step, run: Run) -> bytes:
    inputs = _inputs(step, run, 3, 5)
    axes = {key: {0: "batch"} for key in (*inputs, *step.outputs)}
    for key in _RAGGED & inputs.keys():
        axes[key] |= {1: f"{key}_length"} if inputs[key].dim() > 1 else {}
    return to_onnx(step, inputs, step.outputs, axes)


def _inputs(step: Step, run: Run, batch: int, length: int) -> dict[str, Tensor]:
    generator, config = torch.Generator().manual_seed(batch), run.model.config

    def states(*shape: int) -> Tensor:
        return torch.rand(batch, *shape, config.hidden, generator=generator) * 2 - 1

    words = torch.randint(len(run.spec.tokens), (batch, length), generator=generator)
    embedded = run.model.embed(words).detach()
    if isinstance(step, Embed):
        return {"words": words[:, 0]}
    goals = (torch.rand(batch, length, len(run.spec.features), generator=generator) < 0.05).float()
    if isinstance(step, Start):
        return {"goals": goals}
    lengths = torch.randint(1, length + 1, (batch,), generator=generator)
    with torch.no_grad():
        state = run.model.start(goals)
        heard = {"words": embedded, "lengths": lengths, "state": state * states(1), "past": states(length * 2 - 1)}
        turn = run.model.listen(step.role, **heard)
    if isinstance(step, Cue):
        cues = (torch.rand(batch, len(run.spec.cues), generator=generator) < 0.05).float()
        return {"cues": cues, "decoder": turn.decoder, "guide": turn.guide}
    return heard if isinstance(step, Listen) else {"word": embedded[:, 0], "decoder": turn.decoder, "guide": turn.guide}
