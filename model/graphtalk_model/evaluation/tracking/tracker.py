"""A BiGRU over the last exchange, in which each value and each request is scored by its best word."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphtalk.text.tokens import words
from graphtalk_model.evaluation.tracking import woz
from graphtalk_model.evaluation.tracking.woz import DONT_CARE, Dialogue, Label, Ontology, Turn
from graphtalk_model.networks.gcn_sea.context_encoder import MASKED
from graphtalk_model.networks.gcn_sea.recurrent import BiGRU
from graphtalk_model.training.loop import Schedule, fit

DIM = 64
STEPS = 1000
"""However many dialogues there are, so that more data is not also more training."""
_BATCH = 32
_CHECKS = 10
_SYSTEM_WORDS = 16
_WORD_DROPOUT = 0.03
_POINTING = 3.0
_STEM = 7
_PAD, _UNKNOWN = 0, 1


class Batch(NamedTuple):
    words: Tensor
    """(turn, word, 2): its id, and 1 if the user said it."""
    mentions: Tensor
    """(turn, word, value): 1 where a value of the ontology is spelt out."""
    informs: Tensor
    """(turn, slot): the value's place among the slot's own."""
    requests: Tensor


class Tracker(nn.Module):
    def __init__(self, ontology: Ontology, training: Sequence[Turn]) -> None:
        super().__init__()
        counts = Counter(word for turn in training for word in _stems(f"{turn.system} {turn.user}"))
        self.ids = {word: at for at, word in enumerate((word for word, count in counts.items() if count > 1), 2)}
        self.requests = ontology.requests
        self.values = {slot: ["", DONT_CARE, *values] for slot, values in ontology.values.items()}
        self.sizes = [len(values) for values in self.values.values()]
        self.embedding = nn.Embedding(len(self.ids) + 2, DIM)
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.marks = nn.Linear(1 + len(self.sizes), DIM)
        self.dropout = nn.Dropout(0.2)
        self.rnn = BiGRU(DIM, DIM // 2, 1, 0.0, DIM)
        self.pointer = nn.Linear(DIM, len(self.sizes))
        self.labelling = nn.Linear(DIM, sum(self.sizes) + len(self.requests))

    def forward(self, batch: Batch) -> tuple[list[Tensor], Tensor]:
        """The logits of each slot's values, and of the requests."""
        ids, by_user = batch.words.unbind(2)
        real, mentions = ids != _PAD, batch.mentions.split(self.sizes, 2)  # type: ignore[no-untyped-call]
        ids = ids.masked_fill(torch.rand(ids.shape) < _WORD_DROPOUT * self.training, _UNKNOWN)
        marks = torch.stack([by_user.float(), *(mention.amax(2) for mention in mentions)], 2)
        embedded = self.dropout(self.embedding(ids) + self.marks(marks))
        read = embedded + self.rnn(embedded, real.sum(1, keepdim=True))
        # A value is known by its own weights, or by being spelt out where the slot's pointer looks.
        pointed = _POINTING * self.pointer(read).repeat_interleave(torch.tensor(self.sizes), 2) * batch.mentions
        scores = self.labelling(read) + functional.pad(pointed, (0, len(self.requests)))
        *informs, requests = (
            scores.masked_fill(~real.unsqueeze(2), MASKED).max(1).values.split([*self.sizes, len(self.requests)], 1)
        )
        return informs, requests

    def loss(self, batch: Batch) -> Tensor:
        informs, requests = self(batch)
        total = functional.binary_cross_entropy_with_logits(requests, batch.requests) * len(self.requests)
        return total + sum(map(functional.cross_entropy, informs, batch.informs.unbind(1)))

    def labels(self, batch: Batch) -> list[Label]:
        informs, requests = self(batch)
        chosen = torch.stack([logits.argmax(1) for logits in informs], 1).tolist()
        return [
            Label(
                {slot: values[at] for (slot, values), at in zip(self.values.items(), places, strict=True) if at},
                frozenset(name for name, logit in zip(self.requests, logits, strict=True) if logit > 0),
            )
            for places, logits in zip(chosen, requests.tolist(), strict=True)
        ]

    def encode(self, turns: Sequence[Turn]) -> Batch:
        said = [(_stems(turn.system)[-_SYSTEM_WORDS:], _stems(turn.user) or ["."]) for turn in turns]
        spellings = [_stems(value) for values in self.values.values() for value in values]
        ids = torch.zeros(len(turns), max(len(system) + len(user) for system, user in said), 2, dtype=torch.long)
        mentions = torch.zeros(*ids.shape[:2], len(spellings))
        for row, (system, user) in enumerate(said):
            text = system + user
            ids[row, : len(text), 0] = torch.tensor([self.ids.get(word, _UNKNOWN) for word in text])
            ids[row, len(system) : len(text), 1] = 1
            for value, spelling in enumerate(spellings):
                for at in range(len(text)) if spelling and spelling[0] in text else ():
                    if text[at : at + len(spelling)] == spelling:
                        mentions[row, at : at + len(spelling), value] = 1
        given = [[(values, turn.label.informs.get(slot)) for slot, values in self.values.items()] for turn in turns]
        informs = [[values.index(value) if value in values else 0 for values, value in each] for each in given]
        requests = [[name in turn.label.requests for name in self.requests] for turn in turns]
        return Batch(ids, mentions, torch.tensor(informs), torch.tensor(requests).float())


def train(
    ontology: Ontology, training: Sequence[Dialogue], dev: Sequence[Dialogue], folder: Path, seed: int
) -> Tracker:
    """The tracker with the best mean of both accuracies on `dev`. Its checkpoint in `folder` resumes.

    With little data, joint goal accuracy alone peaks before any request is learnt.
    """
    torch.manual_seed(seed)
    turns = [turn for dialogue in training for turn in dialogue]
    tracker = Tracker(ontology, turns)
    encoded, held_out = tracker.encode(turns), tracker.encode([turn for dialogue in dev for turn in dialogue])

    def batches(_: int) -> Sequence[Tensor]:
        drawn = _BATCH * STEPS // _CHECKS
        order = torch.cat([torch.randperm(len(turns)) for _ in range(math.ceil(drawn / len(turns)))])
        return list(order[:drawn].view(-1, _BATCH))

    def loss(model: Tracker, rows: Tensor, _: float) -> Tensor:
        width = int((encoded.words[rows, :, 0] != _PAD).sum(1).max())
        return model.loss(Batch(*(part[rows, :width] if part.dim() == 3 else part[rows] for part in encoded)))

    def score(model: Tracker) -> dict[str, float]:
        figures = woz.score(dev, model.labels(held_out))
        return {"score": fmean(figures.values())} | figures

    schedule = Schedule(_CHECKS, learning_rate=0.015, weight_decay=0.05)
    fit(tracker, batches=batches, loss=loss, score=score, schedule=schedule, folder=folder, seed=seed)
    return tracker


def evaluate(tracker: Tracker, dialogues: Sequence[Dialogue]) -> dict[str, float]:
    with torch.no_grad():
        return woz.score(dialogues, tracker.labels(tracker.encode([turn for each in dialogues for turn in each])))


def _stems(text: str) -> list[str]:
    """Cut short, "moderately" spells "moderate", and "postcodes" is "postcode"."""
    return [word[:_STEM] for word in words(text)]
