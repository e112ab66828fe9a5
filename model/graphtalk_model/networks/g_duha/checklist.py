"""A list of the placeholders that a dialogue should hold, ticked off as they are said.

This is beyond the paper, whose model must work out from its recurrent state what is left of the goals, and often
forgets. The idea is that of Kiddon et al. 2016, with an agenda that is predicted from the goals.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphtalk_model.networks.g_duha.layers import feed_forward

GUESSED = 0.2
"""The share of training dialogues that get a predicted plan, so that a plan which cannot be met still ends."""
_GUESSED_FROM = 0.4
_PUSH = 4.0
_PLANNER_STEPS = 1500


class Planner(nn.Module):
    """From the bits of a dialogue's goals to the logit of each placeholder's being said."""

    def __init__(self, features: int, placeholders: int) -> None:
        super().__init__()
        # Most of the answer is a sum over the bits, which also holds for domains that never met in training.
        self.direct = nn.Linear(features, placeholders)
        self.joint = feed_forward(features, 100, placeholders)

    def forward(self, bits: Tensor) -> Tensor:
        logits: Tensor = self.direct(bits) + self.joint(bits)
        return logits

    def fit(self, bits: Tensor, lists: Tensor) -> None:
        """It takes seconds, and is done before the rest of the model is trained."""
        groups = [
            {"params": part.parameters(), "weight_decay": decay}
            for part, decay in ((self.direct, 0), (self.joint, 0.3))
        ]
        optimizer = torch.optim.AdamW(groups)
        self.requires_grad_(True)
        for step in range(_PLANNER_STEPS):
            for group in optimizer.param_groups:
                group["lr"] = 0.02 * (1 - step / _PLANNER_STEPS)
            rows = torch.randint(len(bits), (256,), device=bits.device)
            optimizer.zero_grad()
            functional.binary_cross_entropy_with_logits(self(bits[rows]), lists[rows]).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
        self.requires_grad_(False)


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
        self.planner = Planner(features, 2 * self.size).requires_grad_(False)
        self.reader = nn.Linear(4 * self.size, hidden)
        nn.init.normal_(self.reader.weight, std=0.1)
        self.push = nn.Parameter(torch.full((2, 2, self.size), 0.25))
        self.register_buffer("tokens", torch.tensor(placeholders, dtype=torch.long), persistent=False)
        slots = torch.full((words,), self.size).index_copy(0, self.tokens, torch.arange(self.size))
        self.register_buffer("slots", slots, persistent=False)

    def plan(self, goals: Tensor, least: float) -> Tensor:
        """goals: (batch, goal, feature). Gives the list of what has more than the `least` chance."""
        logits: Tensor = self.planner(goals.amax(1))
        return (logits.sigmoid() > least).float()

    def held(self, said: Tensor) -> Tensor:
        """The lists of whole dialogues (batch, message, word)."""
        return self.ticks(self.slots[said], first=0)[:, -1]

    def teach(self, goals: Tensor, said: Tensor) -> Tensor:
        """The lists to train with."""
        true = self.held(said)
        guessed = torch.rand_like(true[:, :1]) < GUESSED * self.training
        return torch.where(guessed, self.plan(goals, _GUESSED_FROM), true)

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

    def urge(self, planned: Tensor, said: Tensor, role: int, shun: float = 0, press: float = 0) -> Tensor:
        """What `role` adds to the logit of each placeholder: (..., slot)."""
        own = slice(role * self.size, (role + 1) * self.size)
        planned, due = planned[..., own], (planned * (1 - said))[..., own]
        return (_PUSH * self.push[role, 0] + shun) * (planned - 1) + (_PUSH * self.push[role, 1] + press) * due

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
