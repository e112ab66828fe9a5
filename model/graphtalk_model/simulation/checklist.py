"""A list of the placeholders that a dialogue should hold, ticked off as they are said.

This is beyond the paper, whose model must work out from its recurrent state what is left of the goals, and often
forgets. The idea is that of Kiddon et al. 2016, with an agenda that is predicted from the goals.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphtalk_model.simulation.layers import feed_forward

LIKELY = 0.4
"""A placeholder is planned from this chance on. Chosen on MultiWOZ's dev split."""
GUESSED = 0.2
"""The share of training dialogues that get the predicted plan, so that a plan which cannot be met still ends."""
_PUSH = 4.0


class Checklist(nn.Module):
    """A list is (..., role * slot): 1 for each placeholder of the user's, and then for each of the assistant's."""

    tokens: Tensor
    """By slot, its token."""
    slots: Tensor
    """By token, its slot; or `size`, for a word."""

    def __init__(self, placeholders: Sequence[int], words: int, features: int, hidden: int) -> None:
        super().__init__()
        self.size, self.hidden = len(placeholders), hidden
        self.layers = -(-4 * self.size // hidden)
        self.planner = feed_forward(features, 100, 2 * self.size)
        self.reader = nn.Linear(4 * self.size, hidden)
        nn.init.normal_(self.reader.weight, std=0.1)
        self.push = nn.Parameter(torch.full((2, 2, self.size), 0.25))
        self.register_buffer("tokens", torch.tensor(placeholders, dtype=torch.long), persistent=False)
        slots = torch.full((words,), self.size).index_copy(0, self.tokens, torch.arange(self.size))
        self.register_buffer("slots", slots, persistent=False)

    def plan(self, goals: Tensor) -> Tensor:
        """goals: (batch, goal, feature). Gives the list that they call for."""
        return (self._logits(goals).sigmoid() > LIKELY).float()

    def teach(self, goals: Tensor, said: Tensor) -> tuple[Tensor, Tensor]:
        """For whole dialogues (batch, message, word): the list to train with, and the planner's loss."""
        true = self.ticks(self.slots[said], first=0)[:, -1]
        loss = functional.binary_cross_entropy_with_logits(self._logits(goals), true, reduction="sum")
        guessed = torch.rand_like(true[:, :1]) < GUESSED * self.training
        return torch.where(guessed, self.plan(goals), true), loss

    def ticks(self, slots: Tensor, *, first: int) -> Tensor:
        """slots: (batch, message, word), whose speakers take turns from role `first`. What is said by each message."""
        found = slots.new_zeros(*slots.shape[:2], self.size + 1).scatter_(2, slots, 1)[:, :, :-1].float()
        roles = (torch.arange(slots.size(1), device=slots.device).unsqueeze(1) + first) % 2
        return torch.cat([found * (1 - roles), found * roles], 2).cummax(1).values

    def tick(self, said: Tensor, slots: Tensor, role: int) -> Tensor:
        """`said` after one more message of `role`'s. slots: (batch, word), as floats."""
        found = (slots.unsqueeze(2) == torch.arange(self.size, device=slots.device).float()).float().amax(1)
        return torch.maximum(said, torch.cat([found * (1 - role), found * role], 1))

    def read(self, planned: Tensor, said: Tensor) -> Tensor:
        """What the context RNN is told: (..., hidden)."""
        told: Tensor = self.reader(torch.cat([planned * (1 - said), said], -1))
        return told

    def urge(self, planned: Tensor, said: Tensor, role: int) -> Tensor:
        """What `role` adds to the logit of each placeholder: (..., slot)."""
        own = slice(role * self.size, (role + 1) * self.size)
        planned, due = planned[..., own], (planned * (1 - said))[..., own]
        return _PUSH * (self.push[role, 0] * (planned - 1) + self.push[role, 1] * due)

    def spread(self, urges: Tensor) -> Tensor:
        """From (batch, slot) to (batch, word), with 0 for the words that are no placeholder."""
        return torch.cat([urges, urges[:, :1] * 0], 1).index_select(1, self.slots)

    def stow(self, planned: Tensor, said: Tensor) -> Tensor:
        """The two lists as further layers of a state: (batch, layer, hidden)."""
        spare = (planned[:, :1] * 0).expand(-1, self.layers * self.hidden - 4 * self.size)
        return torch.cat([planned, said, spare], 1).view(-1, self.layers, self.hidden)

    def unstow(self, state: Tensor) -> tuple[Tensor, Tensor]:
        lists = state[:, -self.layers :].flatten(1)
        return lists[:, : 2 * self.size], lists[:, 2 * self.size : 4 * self.size]

    def _logits(self, goals: Tensor) -> Tensor:
        logits: Tensor = self.planner(goals.amax(1))
        return logits
