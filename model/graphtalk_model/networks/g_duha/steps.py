"""A model cut into the steps that generation runs. Export traces them; the benchmark runs them as they are."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from graphtalk.simulator.vocabulary import ROLES
from graphtalk_model.networks.g_duha.dialogue_model import DialogueModel
from graphtalk_model.networks.g_duha.g_duha import ChecklistGDuHA


class Step(nn.Module):
    outputs: tuple[str, ...]

    def __init__(self, model: DialogueModel, role: int = 0) -> None:
        super().__init__()
        self.model = model
        self.role = role

    def run(self, feeds: Mapping[str, NDArray[np.generic]]) -> dict[str, NDArray[np.float32]]:
        """Stand in for the step's ONNX graph."""
        with torch.inference_mode():
            results = self(**{name: torch.from_numpy(array) for name, array in feeds.items()})
        return {name: result.numpy() for name, result in zip(self.outputs, results, strict=True)}


class Embed(Step):
    outputs = ("embedded",)

    def forward(self, words: Tensor) -> tuple[Tensor]:
        return (self.model.embed(words),)


class Start(Step):
    outputs = ("state",)

    def forward(self, goals: Tensor) -> tuple[Tensor]:
        return (self.model.start(goals),)


class Listen(Step):
    outputs = ("next_state", "context", "decoder", "guide", "end")

    def forward(self, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.model.listen(self.role, words, lengths, state, past))


class Speak(Step):
    outputs = ("logits", "next_decoder")

    def forward(self, word: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        return self.model.speak(self.role, word, decoder, guide)


class Cue(Step):
    outputs = ("cued_decoder", "cued_guide")

    def forward(self, cues: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        assert isinstance(self.model, ChecklistGDuHA)
        return self.model.cue(cues, decoder, guide)


def steps(model: DialogueModel) -> dict[str, Step]:
    """By the name of the graph that each becomes."""
    named: dict[str, Step] = {"embed": Embed(model.eval()), "start": Start(model)}
    for role, name in enumerate(ROLES[: model.sides]):
        named |= {f"listen-{name}": Listen(model, role), f"speak-{name}": Speak(model, role)}
    return named | ({"cue": Cue(model)} if isinstance(model, ChecklistGDuHA) and model.cues is not None else {})
