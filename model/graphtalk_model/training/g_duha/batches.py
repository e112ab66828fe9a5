"""Batches of whole dialogues."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtalk.simulator.vocabulary import END, MAX_WORDS, PAD, Tokens, Vocabulary
from graphtalk_model.networks.g_duha.packing import Packing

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
    lengths: Tensor
    """(batch, message): of what is heard before each message, and at least 1."""
    listening: list[Packing]
    """For each role, the words that it hears."""
    speaking: list[Packing]
    """For each role, the words that it says."""
    ends: Tensor
    """(batch, message): 1 where the dialogue is over before this message, 0 where it goes on, -1 in padding."""
    cues: Tensor
    """(batch, message, cue), all zeros for a message that is not cued."""

    @property
    def words(self) -> int:
        return sum(len(packing.places) for packing in self.speaking)


def collate(
    dialogues: Sequence[Encoded],
    goals: Sequence[NDArray[np.float32]],
    device: torch.device,
    cues: Sequence[NDArray[np.bool_]] = (),
) -> Batch:
    messages = max(len(dialogue.words) for dialogue in dialogues) // 2 * 2 + 2
    said = np.full((len(dialogues), messages, MAX_WORDS + 1), PAD)
    ends = np.full((len(dialogues), messages), -1, np.float32)
    features = np.zeros((len(goals), max(map(len, goals)), goals[0].shape[1]), np.float32)
    for row, ((words, finished), goal) in enumerate(zip(dialogues, goals, strict=True)):
        said[row, : len(words)] = words
        ends[row, : len(words)] = 0
        ends[row, len(words)] = 1 if finished else 0
        features[row, : len(goal)] = goal
    bits = np.zeros((len(dialogues), messages, cues[0].shape[1] if cues else 0), np.float32)
    for row, cued in enumerate(cues):
        bits[row, : min(len(cued), MAX_MESSAGES)] = cued[:MAX_MESSAGES]
    said = np.ascontiguousarray(said[:, :, : (said != PAD).sum(2).max()])
    spoken = (said != PAD).sum(2)
    heard = np.concatenate([np.ones_like(spoken[:, :1]), spoken[:, :-1]], 1)

    def move(array: NDArray[np.generic]) -> Tensor:
        tensor = torch.from_numpy(array)
        return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor

    listening, speaking = (
        [Packing.of(lengths[:, role::2].flatten(), said.shape[2], move) for role in (0, 1)]
        for lengths in (heard, spoken)
    )
    return Batch(move(features), move(said), move(heard.clip(min=1)), listening, speaking, move(ends), move(bits))


def like_lengths(dialogues: Sequence[Encoded], size: int, generator: random.Random) -> list[list[int]]:
    """Shuffled batches of indices. Dialogues of about one length go together, which saves steps of the context RNN."""
    order = sorted(range(len(dialogues)), key=lambda at: len(dialogues[at].words) + generator.uniform(0, 6))
    batches = [order[at : at + size] for at in range(0, len(order), size)]
    generator.shuffle(batches)
    return batches
