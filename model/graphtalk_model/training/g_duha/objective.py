"""The training loss (Lai et al. 2019, eq. 3), with scheduled sampling."""

import torch
from torch import Tensor
from torch.nn import functional

from graphtalk.simulator.vocabulary import END, PAD
from graphtalk_model.networks.g_duha.dialogue_model import DialogueModel, Reading
from graphtalk_model.training.g_duha.batches import Batch


def loss(model: DialogueModel, batch: Batch) -> Tensor:
    """The words' and the endings' negative log-likelihood, for each word."""
    # Predicting costs a second pass, so a low rate is met by sampling in few batches and not by little in each.
    rate = model.config.scheduled_sampling
    share = max(rate, 0.5)
    sampled = model.training and torch.rand(()) < rate / share
    logits, ends = _predict(model, batch, _with_predictions(model, batch, share) if sampled else batch.said)
    total = functional.binary_cross_entropy_with_logits(
        ends, batch.ends.clamp(min=0), (batch.ends >= 0).float(), reduction="sum"
    )
    for role, packing in enumerate(batch.speaking):
        total = total + functional.cross_entropy(logits[role], packing.pack(batch.said[:, role::2]), reduction="sum")
    return total / batch.words


def _predict(model: DialogueModel, batch: Batch, spoken: Tensor) -> Reading:
    heard = torch.cat([torch.full_like(spoken[:, :1], PAD), spoken[:, :-1]], 1)
    heard[:, 0, 0] = END
    reading: Reading = model(batch, heard)
    return reading


@torch.no_grad()
def _with_predictions(model: DialogueModel, batch: Batch, share: float) -> Tensor:
    """Swap `share` of the messages for the model's likeliest words under teacher forcing, all found in one pass."""
    predicted = batch.said.clone()
    for role, scores in enumerate(_predict(model, batch, batch.said).logits):
        own = predicted[:, role::2]
        likeliest = scores[:, END + 1 :].argmax(1) + END + 1
        own.copy_(own.flatten().scatter(0, batch.speaking[role].places, likeliest).view_as(own))
    swapped = torch.rand_like(batch.ends).unsqueeze(2) < share
    return torch.where(swapped & (batch.said > END), predicted, batch.said)
