"""The whole model, and its loss."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.context_encoder import MASKED, ContextEncoder
from graphtalk_model.networks.gcn_sea.decoder import Decoder
from graphtalk_model.networks.gcn_sea.embedding import Embedding
from graphtalk_model.networks.gcn_sea.stepwise_decoder import StepwiseDecoder
from graphtalk_model.networks.gcn_sea.whole_encoder import WholeEncoder
from graphtalk_model.networks.gcn_sea.word_encoders import UtteranceEncoder

Batch = dict[str, Tensor]
"""See `batches.collate`."""


class Judgement(NamedTuple):
    loss: Tensor
    """The mean over passes of the sum over each one's symbols; for the paper's decoder, the mean over symbols."""
    right: Tensor
    """(batch,), true where greedy decoding would write the whole pass as its target has it."""


class GCNSeA(nn.Module):
    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.embedding = Embedding(config, vocabulary)
        self.utterance = UtteranceEncoder(config, self.embedding)
        is_whole, is_stepwise = config.history != "utterances", config.settings.stepwise
        self.context = (
            WholeEncoder(config, self.embedding, vocabulary) if is_whole else ContextEncoder(config, self.embedding)
        )
        self.decoder = (
            StepwiseDecoder(config, vocabulary, self.embedding.words) if is_stepwise else Decoder(config, vocabulary)
        )
        if is_stepwise:
            self.apply(_initialise)
        self._known = len(vocabulary.known) if config.pointer else 0

    def context_inputs(self, batch: Batch) -> Batch:
        utterances = batch["utterances"]
        words = nn.functional.embedding(batch["positions"], self.utterance(utterances).flatten(0, 1))
        ids = utterances[:, :, 0].flatten()[batch["positions"]] * (batch["ages"] > 0)
        return {"words": words, "ids": ids} | {
            name: batch[name] for name in ("ages", "marks", "heads", "nodes", "status")
        }

    def forward(self, batch: Batch) -> Judgement:
        shared = {"sources": batch["positions"]} if isinstance(self.context, WholeEncoder) else {}
        memory, bias, summary, state = self.context(**self.context_inputs(batch), **shared)
        symbols = batch["symbols"]
        if isinstance(self.decoder, StepwiseDecoder):
            scores, targets, passes = self.decoder.teach(symbols, state, memory, bias)
            mistakes = passes[scores.argmax(dim=1) != targets].bincount(minlength=len(symbols))
            return Judgement(nn.functional.nll_loss(scores, targets), mistakes == 0)
        holds_value = symbols.new_zeros((*symbols.shape, bias.shape[2] + self._known), dtype=torch.bool)
        holds_value[batch["pointers"].unbind(dim=1)] = holds_value.new_ones(())
        loss, right = summary.new_zeros(()), holds_value.new_zeros(len(symbols))
        for rows, length in _by_length(symbols[:, 1:]):
            chosen = (tensor.index_select(0, rows) for tensor in (state, memory, bias, summary))
            scores, pointer, _, _ = self.decoder(symbols[rows, :length], *chosen)
            judged = _judge(scores, symbols[rows, 1 : length + 1], pointer, holds_value[rows, :length])
            loss, right[rows] = loss + judged.loss, judged.right
        return Judgement(loss / len(symbols), right)


def _initialise(module: nn.Module) -> None:
    """As the authors' code does: a normal distribution of deviation 0.1 cut at 0.2, but TensorFlow's own for GRUs."""
    if isinstance(module, nn.GRU):
        for bias in list(module.parameters())[2:]:
            nn.init.zeros_(bias)
            nn.init.constant_(bias[: 2 * module.hidden_size], 0.5)  # each gate has two biases
    elif not isinstance(module, nn.LayerNorm):
        for weight in module.parameters(recurse=False):
            nn.init.trunc_normal_(weight, std=0.1, a=-0.2, b=0.2)
    if isinstance(module, nn.Embedding) and module.padding_idx is not None:
        nn.init.zeros_(module.weight[module.padding_idx])
    if isinstance(module, StepwiseDecoder):
        for layer, bias_value in ((module.gates, 1.0), (module.candidate, 0.0)):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.constant_(layer.bias, bias_value)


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
