"""Times 100 dialogues on one core: a bundle in one batch, against the same weights in eager PyTorch, one at a time.

    python benchmarks/simulator.py [MODEL]

Both sides run `Simulator.simulate` on the same goals and seed, so they write the same dialogues.
"""

import argparse
import copy
import time
from collections.abc import Iterator

import msgspec
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from graphtalk.kb import KnowledgeBase
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Options, Simulator
from graphtalk.simulator.network import Floats, Network
from graphtalk.simulator.sampling import GoalSampler
from graphtalk.simulator.transcript import Language
from graphtalk_export.simulator import trace
from graphtalk_model.networks.g_duha.config import Config
from graphtalk_model.networks.g_duha.dialogue_model import DialogueModel
from graphtalk_model.networks.g_duha.steps import Step, steps
from graphtalk_model.training.g_duha.run import Run, build_model

DIALOGUES = 100
SEED = 1


def torch_model(simulator: Simulator) -> DialogueModel:
    """The bundle's weights in PyTorch. Exporting a model whose weights are their own indices shows their places."""
    bundle = simulator.bundle
    # Export adds these two to a checklist's weights, and scales those. They are taken back as part of the weights.
    model = build_model(
        msgspec.convert(bundle.manifest.training["config"] | {"shun": 0, "press": 0}, Config), simulator.spec
    )
    weights = np.zeros(len(parameters_to_vector(model.parameters())), np.float32)

    def probe(step: Step, first: int) -> Iterator[Floats]:
        vector_to_parameters(torch.arange(first, first + len(weights), dtype=torch.float32), model.parameters())
        return initializers(trace(step, Run(model, simulator.spec, KnowledgeBase({}), "", {})))

    for name, step in steps(model).items():
        stored = initializers(bundle.read(f"{name}.onnx"))
        for places, next_places, values in zip(probe(step, 0), probe(step, 1), stored, strict=True):
            scale = next_places - places
            weights[(places / scale).astype(np.int64)] = values / scale
    vector_to_parameters(torch.from_numpy(weights), model.parameters())
    return model


def initializers(graph: bytes) -> Iterator[Floats]:
    tensors = onnx.load_from_string(graph).graph.initializer
    return (numpy_helper.to_array(tensor).astype(np.float32) for tensor in tensors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="town-sim")
    torch.set_num_threads(1)
    batched = Simulator(Bundle.open(parser.parse_args().model), Device("cpu"))
    eager = copy.copy(batched)
    eager.network = Network(steps(torch_model(batched)), batched.network.vocabulary)
    eager.language = Language(batched.spec)  # so that neither side warms the other's cache
    catalog = batched.catalog()
    sampler = GoalSampler(batched.spec, catalog)
    goals = [sampler.sample(SEED, number) for number in range(DIALOGUES)]
    for simulator in (batched, eager):
        simulator.simulate(goals[:1], catalog, Options(), seed=0)

    started = time.process_time()
    fast = batched.simulate(goals, catalog, Options(), seed=SEED)
    between = time.process_time()
    slow = [eager.simulate([goal], catalog, Options(), seed=SEED, first=at)[0] for at, goal in enumerate(goals)]
    fast_seconds, slow_seconds = between - started, time.process_time() - between

    print(f"ONNX, one batch:              {fast_seconds:6.2f} s")
    print(f"eager PyTorch, one at a time: {slow_seconds:6.2f} s")
    print(f"speed-up:                     {slow_seconds / fast_seconds:6.1f} times")
    print(f"identical dialogues:          {sum(a == b for a, b in zip(fast, slow, strict=True)):6} of {DIALOGUES}")


if __name__ == "__main__":
    main()
