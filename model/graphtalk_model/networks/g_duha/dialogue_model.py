"""What training, export and generation ask of a model, whichever its architecture."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphtalk.simulator.vocabulary import START
from graphtalk_model.networks.g_duha.config import Config
from graphtalk_model.networks.g_duha.layers import GoalEmbedding
from graphtalk_model.training.g_duha.batches import Batch


class Turn(NamedTuple):
    """A speaker that has heard the last message and is ready to answer it."""

    state: Tensor
    """(batch, layer, hidden): what is carried to the next message."""
    context: Tensor
    """(batch, hidden): joins the `past` of later messages."""
    decoder: Tensor
    """(batch, layer, hidden): the decoder's first state."""
    guide: Tensor
    """(batch, embedding): what the decoder adds to every word that it reads."""
    end: Tensor
    """(batch,): the logit that the dialogue is over."""


class Reading(NamedTuple):
    """Whole dialogues, read with teacher forcing."""

    logits: list[Tensor]
    """For each role, those of its words, packed as they are."""
    ends: Tensor
    """(batch, message): the logit that the dialogue is over."""


class DialogueModel(nn.Module, ABC):
    """Message t is spoken by role t % 2, the user being 0, after hearing message t - 1.

    An utterance is its words and END, padded. The opening message follows an utterance of END alone.
    `listen` and `speak` take embedded words, so that a bundle holds the embedding once.
    """

    def __init__(self, config: Config, words: int, features: int) -> None:
        super().__init__()
        self.config = config
        self.sides = 2 if config.dual else 1
        self.embedding = nn.Embedding(words, config.embedding)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.goal = GoalEmbedding(features, config.hidden) if config.goal else None
        self.outputs = nn.ModuleList(nn.Linear(config.hidden, words) for _ in range(self.sides))
        self.dropout = nn.Dropout(config.dropout)

    def embed(self, words: Tensor) -> Tensor:
        """Words as `listen` and `speak` take them."""
        embedded: Tensor = self.embedding(words)
        return embedded

    def start(self, goals: Tensor) -> Tensor:
        """The goal embedding, as the first state of every layer of every context RNN."""
        blank = (goals[:, 0, :1] * 0).expand(-1, self.config.hidden)
        embedded: Tensor = blank if self.goal is None else torch.tanh(self.goal(goals))
        return embedded.unsqueeze(1).repeat(1, self.sides * self.config.layers, 1)

    def logits(self, role: int, states: Tensor) -> Tensor:
        scores: Tensor = self.outputs[role % self.sides](self.dropout(states))
        return scores

    @abstractmethod
    def forward(self, batch: Batch, heard: Tensor) -> Reading:
        """`heard` is (batch, message, word), as long as the batch has it."""

    @abstractmethod
    def listen(self, role: int, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor) -> Turn:
        """words: (batch, word, embedding). past: (batch, context, hidden), the goals and each earlier context."""

    @abstractmethod
    def speak(self, role: int, word: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        """One step from the embedded last word, or START. Gives the next word's logits and the decoder's state."""


def shifted(words: Tensor) -> Tensor:
    """The decoder's input for each of `words`: START, then the word before."""
    return torch.cat([torch.full_like(words[..., :1], START), words[..., :-1]], -1)
