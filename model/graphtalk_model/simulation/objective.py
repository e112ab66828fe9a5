"""Batches of whole dialogues, and the loss on them (Lai et al. 2019, eq. 3)."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from graphtalk.simulator.vocabulary import END, MAX_WORDS, PAD, Tokens, Vocabulary
from graphtalk_model.simulation.dialogue_model import DialogueModel

MAX_MESSAGES = 22


class Encoded(NamedTuple):
    words: NDArray[np.int64]
    """(message, word), padded."""
    finished: bool
    """False where the dialogue was cut to MAX_MESSAGES."""

    @classmethod
    def of(cls, messages: Sequence[Tokens], vocabulary: Vocabulary) -> "Encoded":
        words = np.full((min(len(messages), MAX_MESSAGES), MAX_WORDS + 1), PAD)
        for row, tokens in zip(words, messages, strict=False):
            ids = vocabulary.encode(tokens)
            # A long message is cut where a sentence ends, or the model would learn to stop in the middle of one.
            stops = [at for at, token in enumerate(tokens[:MAX_WORDS], 1) if token in ".?!"]
            if len(tokens) > MAX_WORDS and stops:
                ids = [*ids[: stops[-1]], END]
            row[: len(ids)] = ids
        return cls(words, len(messages) <= MAX_MESSAGES)


class Batch(NamedTuple):
    """Every index is worked out on the host, so that a step never waits for the GPU."""

    goals: Tensor
    """(batch, goal, feature)."""
    said: Tensor
    """(batch, message, word), with an even number of messages and room for one after the last."""
    scored: tuple[Tensor, ...]
    """For each role, the places of its words in the flattened `said`."""
    ends: Tensor
    """(batch, message): 1 where the dialogue is over before this message, 0 where it goes on, -1 in padding."""


def collate(dialogues: Sequence[Encoded], goals: Sequence[NDArray[np.float32]], device: torch.device) -> Batch:
    messages = max(len(dialogue.words) for dialogue in dialogues) // 2 * 2 + 2
    said = np.full((len(dialogues), messages, MAX_WORDS + 1), PAD)
    ends = np.full((len(dialogues), messages), -1, np.float32)
    features = np.zeros((len(goals), max(map(len, goals)), goals[0].shape[1]), np.float32)
    for row, ((words, finished), goal) in enumerate(zip(dialogues, goals, strict=True)):
        said[row, : len(words)] = words
        ends[row, : len(words)] = 0
        ends[row, len(words)] = 1 if finished else 0
        features[row, : len(goal)] = goal
    said = np.ascontiguousarray(said[:, :, : (said != PAD).sum(2).max()])
    roles = np.arange(messages)[:, None] % 2

    def move(array: NDArray[np.generic]) -> Tensor:
        tensor = torch.from_numpy(array)
        return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor

    scored = tuple(move(np.flatnonzero((said != PAD) & (roles == role))) for role in (0, 1))
    return Batch(move(features), move(said), scored, move(ends))


def like_lengths(dialogues: Sequence[Encoded], size: int, generator: random.Random) -> list[list[int]]:
    """Shuffled batches of indices. Dialogues of about one length go together, which saves a third of the padding."""
    order = sorted(range(len(dialogues)), key=lambda at: len(dialogues[at].words) + generator.uniform(0, 6))
    batches = [order[at : at + size] for at in range(0, len(order), size)]
    generator.shuffle(batches)
    return batches


def loss(model: DialogueModel, batch: Batch) -> Tensor:
    """The words' and the endings' negative log-likelihood, for each word."""
    heard = _with_predictions(model, batch) if model.training and model.config.scheduled_sampling else batch.said
    logits, ends = _predict(model, batch, heard)
    total = functional.binary_cross_entropy_with_logits(
        ends.float(), batch.ends.clamp(min=0), (batch.ends >= 0).float(), reduction="sum"
    )
    for scores, places in zip(logits, batch.scored, strict=True):
        total = total + functional.cross_entropy(scores.float(), batch.said.flatten()[places], reduction="sum")
    return total / sum(map(len, batch.scored))


def _predict(model: DialogueModel, batch: Batch, spoken: Tensor) -> tuple[list[Tensor], Tensor]:
    heard = torch.cat([torch.full_like(spoken[:, :1], PAD), spoken[:, :-1]], 1)
    heard[:, 0, 0] = END
    states, ends = model(batch.goals, heard, batch.said, (heard != PAD).sum(2).clamp(min=1))
    states = states.flatten(0, 2)
    return [model.logits(role, states.index_select(0, places)) for role, places in enumerate(batch.scored)], ends


@torch.no_grad()
def _with_predictions(model: DialogueModel, batch: Batch) -> Tensor:
    """Scheduled sampling in two passes, so that every message is decoded at once."""
    predicted = batch.said.flatten().clone()
    for scores, places in zip(_predict(model, batch, batch.said)[0], batch.scored, strict=True):
        predicted.scatter_(0, places, scores[:, END + 1 :].argmax(1) + END + 1)
    swapped = torch.rand_like(batch.ends).unsqueeze(2) < model.config.scheduled_sampling
    return torch.where(swapped & (batch.said > END), predicted.view_as(batch.said), batch.said)
