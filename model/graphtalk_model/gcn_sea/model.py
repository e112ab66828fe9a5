"""The whole model, and its loss."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphtalk.vocabulary import Vocabulary
from graphtalk_model.gcn_sea.config import Config
from graphtalk_model.gcn_sea.decoder import Decoder
from graphtalk_model.gcn_sea.embedding import Embedding
from graphtalk_model.gcn_sea.encoders import MASKED, ContextEncoder, UtteranceEncoder

Batch = dict[str, Tensor]
"""See `batches.collate`."""


class Judgement(NamedTuple):
    loss: Tensor
    """Summed over each pass, and averaged over the batch."""
    right: Tensor
    """(batch,), true where greedy decoding would write the whole pass as its target has it."""


class GCNSeA(nn.Module):
    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.embedding = Embedding(config, vocabulary)
        self.utterance = UtteranceEncoder(config, self.embedding)
        self.context = ContextEncoder(config, self.embedding)
        self.decoder = Decoder(config, vocabulary)

    def context_inputs(self, batch: Batch) -> Batch:
        vectors = self.utterance(batch["utterances"]).flatten(0, 1)
        words = nn.functional.embedding(batch["positions"], vectors)
        return {"words": words} | {name: batch[name] for name in ("ages", "marks", "heads", "nodes", "status")}

    def forward(self, batch: Batch) -> Judgement:
        memory, bias, summary, state = self.context(**self.context_inputs(batch))
        inputs, targets = batch["symbols"][:, :-1], batch["symbols"][:, 1:]
        scores, pointer, _, _ = self.decoder(inputs, state, memory, bias, summary)
        written = targets != 0
        loss = -(scores.gather(2, targets[:, :, None])[:, :, 0] * written).sum()
        wrong = (scores.argmax(dim=2) != targets) & written
        if len(batch["pointers"]):
            holds_value = torch.zeros_like(pointer, dtype=torch.bool)
            holds_value[batch["pointers"].unbind(dim=1)] = holds_value.new_ones(())
            pointed = holds_value.any(dim=2)
            # Any place that holds the right value will do.
            chances = torch.log_softmax(pointer, dim=2).masked_fill(~holds_value, MASKED)
            loss = loss - (chances.logsumexp(dim=2) * pointed).sum()
            wrong |= pointed & ~holds_value.gather(2, pointer.argmax(dim=2, keepdim=True))[:, :, 0]
        return Judgement(loss / len(targets), ~wrong.any(dim=1))
