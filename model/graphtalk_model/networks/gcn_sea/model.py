"""The whole model, and its loss."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.context_encoder import MASKED, ContextEncoder
from graphtalk_model.networks.gcn_sea.decoder import Decoder
from graphtalk_model.networks.gcn_sea.embedding import Embedding
from graphtalk_model.networks.gcn_sea.word_encoders import UtteranceEncoder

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
        self._known = len(vocabulary.known) if config.pointer else 0

    def context_inputs(self, batch: Batch) -> Batch:
        utterances = batch["utterances"]
        groups = _by_length(utterances[:, :, 0])
        encoded = [self.utterance(utterances[rows, :length]) for rows, length in groups]
        padded = [nn.functional.pad(part, (0, 0, 0, utterances.shape[1] - part.shape[1])) for part in encoded]
        vectors = torch.cat(padded)[torch.cat([rows for rows, _ in groups]).argsort()]
        words = nn.functional.embedding(batch["positions"], vectors.flatten(0, 1))
        ids = utterances[:, :, 0].flatten()[batch["positions"]] * (batch["ages"] > 0)
        return {"words": words, "ids": ids} | {
            name: batch[name] for name in ("ages", "marks", "heads", "nodes", "status")
        }

    def forward(self, batch: Batch) -> Judgement:
        memory, bias, summary, state = self.context(**self.context_inputs(batch))
        symbols = batch["symbols"]
        holds_value = symbols.new_zeros((*symbols.shape, bias.shape[2] + self._known), dtype=torch.bool)
        holds_value[batch["pointers"].unbind(dim=1)] = holds_value.new_ones(())
        loss, right = summary.new_zeros(()), holds_value.new_zeros(len(symbols))
        for rows, length in _by_length(symbols[:, 1:]):
            chosen = (tensor.index_select(0, rows) for tensor in (state, memory, bias, summary))
            scores, pointer, _, _ = self.decoder(symbols[rows, :length], *chosen)
            judged = _judge(scores, symbols[rows, 1 : length + 1], pointer, holds_value[rows, :length])
            loss, right[rows] = loss + judged.loss, judged.right
        return Judgement(loss / len(symbols), right)


def _judge(scores: Tensor, targets: Tensor, pointer: Tensor, holds_value: Tensor) -> Judgement:
    """holds_value: (batch, step, place), true at each place that the pointer may choose. Any of them will do."""
    written, pointed = targets != 0, holds_value.any(dim=2)
    chances = torch.log_softmax(pointer, dim=2).masked_fill(~holds_value, MASKED).logsumexp(dim=2)
    loss = -(scores.gather(2, targets[:, :, None])[:, :, 0] * written + chances * pointed).sum()
    wrong = written & (scores.argmax(dim=2) != targets)
    wrong |= pointed & ~holds_value.gather(2, pointer.argmax(dim=2, keepdim=True))[:, :, 0]
    return Judgement(loss, ~wrong.any(dim=1))


def _by_length(ids: Tensor) -> list[tuple[Tensor, int]]:
    """Rows of like length, and the longest of them. A CPU pays for padding, and a GPU for each call."""
    if ids.is_cuda:
        return [(torch.arange(len(ids), device=ids.device), ids.shape[1])]
    lengths, order = (ids != 0).sum(dim=1).sort()
    groups = order.tensor_split([int(len(order) * share) for share in (0.5, 0.85)])
    ends = torch.tensor([len(rows) for rows in groups]).cumsum(0)
    return [(rows, int(lengths[end - 1])) for rows, end in zip(groups, ends, strict=True) if len(rows)]
