"""The paper's decoder (sections 4.4 and 4.5), whose attention feeds its GRU, as the authors' code has it."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.symbols import Symbol
from graphtalk.seq2seq.vocabulary import PAD, UNKNOWN, Vocabulary
from graphtalk.text.tokens import fold
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.context_encoder import MASKED
from graphtalk_model.networks.gcn_sea.packing import Unrolled, bucket, filled

_STAGES = {"sequential": 3, "bahdanau": 1, "none": 0}
_PASSES = 8  # attention is taken for a multiple of this many, so that its products have few shapes

Look = Callable[[Tensor], Tensor]
"""One stage of attention: from what it is asked to what it finds, each (batch, dim)."""
Linear = Callable[[nn.Module, Tensor], Tensor]
"""Applies a linear layer."""


class Symbols(nn.Module):
    """Reads and scores a symbol as a word plus a tag, so that "thai" is one word wherever it stands."""

    read_as: Tensor
    spellings: Tensor
    tags: Tensor

    def __init__(self, dim: int, vocabulary: Vocabulary, words: nn.Embedding) -> None:
        super().__init__()
        symbols = [Symbol.parse(token) for token in vocabulary.outputs]
        spellings = [fold(symbol.name if symbol.kind == "text" else symbol.value) for symbol in symbols]
        tags = ["" if symbol.kind == "text" else symbol.token() for symbol in symbols]
        ids = {word: number for number, word in enumerate(vocabulary.words[: vocabulary.trained])}
        read_as = [ids.get(word, UNKNOWN) if word else PAD for word in spellings]
        self.register_buffer("read_as", torch.tensor(read_as), persistent=False)
        self.register_buffer("spellings", _numbered(spellings), persistent=False)
        self.register_buffer("tags", _numbered(tags), persistent=False)
        self.words = words
        self.read_tags, self.score_tags = (nn.Embedding(len({"", *tags}), dim, padding_idx=PAD) for _ in range(2))
        self.score_words = nn.Embedding(len({"", *spellings}), dim, padding_idx=PAD)
        self.bias = nn.Parameter(torch.zeros(len(symbols)))

    def embed(self, symbols: Tensor) -> Tensor:
        return self.words(self.read_as[symbols]) + self.read_tags(self.tags[symbols])  # type: ignore[no-any-return]

    def score(self, features: Tensor) -> Tensor:
        weight = self.score_words(self.spellings) + self.score_tags(self.tags)
        return torch.log_softmax(nn.functional.linear(features, weight, self.bias).float(), dim=-1)  # eq. 22


class Additive(nn.Module):
    """Eq. 10, 13 and 16."""

    def __init__(self, inputs: int, dim: int) -> None:
        super().__init__()
        self.ask = nn.Linear(inputs, dim)
        self.key = nn.Linear(dim, dim, bias=False)
        self.score = nn.Linear(dim, 1, bias=False)

    def forward(self, asked: Tensor, keys: Tensor) -> Tensor:
        """asked: (batch, dim), from `self.ask`. keys: (batch, place, dim), from `self.key`. Returns (batch, place)."""
        return self.score(torch.tanh(keys + asked[:, None]))[:, :, 0]  # type: ignore[no-any-return]


class PackedStage:
    """`Additive` over just the places that a stage may see, for passes that end from the last one backwards."""

    def __init__(self, stage: Additive, memory: Tensor, bias: Tensor, passes: Tensor) -> None:
        """memory: (batch, 1, place, dim). bias: (batch, place). passes: the rows of these, in the order of asking."""
        self._stage = stage
        owners, places = (bias[passes] > MASKED / 2).nonzero().unbind(dim=1)
        rows = memory.flatten(0, 2).index_select(0, filled(passes[owners] * bias.shape[1] + places))
        self._keys = 2 * stage.key(rows)
        self._rows, self._owners = rows.to(self._keys.dtype), filled(owners)
        self._bias = self._keys.new_full((len(passes) + _PASSES, len(rows)), MASKED)
        self._bias[owners, torch.arange(len(owners))] = bias[passes[owners], places].to(self._bias.dtype)
        self._ends = owners.bincount().cumsum(0).tolist()

    def __call__(self, asked: Tensor) -> Tensor:
        end = bucket(self._ends[len(asked) - 1])
        if end < len(self._rows):
            self._owners, self._keys, self._rows = self._owners[:end], self._keys[:end], self._rows[:end]
        # tanh(x) is 2 sigmoid(2x) - 1, a softmax ignores the 1, and a sigmoid costs a third as much.
        fits = (2 * asked).index_select(0, self._owners.clamp(max=len(asked) - 1)).add_(self._keys).sigmoid_()
        bias = self._bias[: len(asked) + -len(asked) % _PASSES, :end]
        return (torch.softmax(bias.add(self._stage.score(fits).T, alpha=2), dim=1) @ self._rows)[: len(asked)]


class Aggregator(nn.Module):
    """Eq. 19. The history and the KB each get a weight of any size, and the two need not add up to 1."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.state = nn.Linear(dim, dim, bias=False)
        self.keys = nn.ModuleList(nn.Linear(dim, dim, bias=False) for _ in range(2))
        self.scores = nn.ModuleList(nn.Linear(dim, 1, bias=False) for _ in range(2))

    def forward(self, linear: Linear, state: Tensor, *found: Tensor) -> Tensor:
        asking, parts = linear(self.state, state), zip(found, self.keys, self.scores, strict=True)
        history, kb = (part * linear(score, torch.tanh(asking + linear(key, part))) for part, key, score in parts)
        return history + kb


class StepwiseDecoder(nn.Module):
    def __init__(self, config: Config, vocabulary: Vocabulary, words: nn.Embedding) -> None:
        super().__init__()
        dim, stages = config.dim, _STAGES[config.attention]
        self.symbols = Symbols(dim, vocabulary, words)
        self.stages = nn.ModuleList(Additive((stage + 1) * dim, dim) for stage in range(stages))
        self.aggregator = Aggregator(dim) if config.attention == "sequential" else None
        self.feed = nn.Linear((1 + min(stages, 2)) * dim, dim)
        self.gates, self.candidate = nn.Linear(2 * dim, 2 * dim), nn.Linear(2 * dim, dim)
        self.mix = nn.Linear((1 + min(stages, 1)) * dim, dim)

    def with_keys(self, memory: Tensor) -> Tensor:
        """memory: (batch, 1, place, dim), followed here by each stage's keys, which are the same at every step."""
        return torch.cat([memory, *(stage.key(memory) for stage in self._stages())], dim=1)

    def forward(
        self, symbols: Tensor, state: Tensor, memory: Tensor, bias: Tensor, summary: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """As `Decoder`, for one step, with the memory of `with_keys`."""
        anywhere, looked = bias.max(dim=1, keepdim=True).values, []

        def look(number: int, stage: Additive, asked: Tensor) -> Tensor:
            confine = (bias if self.aggregator else anywhere)[:, number]
            looked.append(torch.softmax(stage(asked, memory[:, number + 1]) + confine, dim=1)[:, None])
            return (looked[-1] @ memory[:, 0])[:, 0]

        looks: list[Look] = [partial(look, *numbered) for numbered in enumerate(self._stages())]
        state, features = self._step(self.symbols.embed(symbols[:, 0]), state, looks, lambda layer, rows: layer(rows))
        weights = torch.cat(looked, dim=1) * (bias == anywhere).float() if looked else bias * 0
        return self.symbols.score(self.mix(features))[:, None], anywhere, state[:, None], weights[:, None]

    def teach(self, symbols: Tensor, state: Tensor, memory: Tensor, bias: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Every step of whole passes, and no padding. Returns each step's log-probabilities, target and pass."""
        passes = (symbols[:, 1:] != PAD).sum(dim=1).argsort(descending=True)
        read, targets = symbols[passes, :-1].T, symbols[passes, 1:].T
        live = targets != PAD
        confines = bias if self.aggregator else bias.max(dim=1, keepdim=True).values
        looks: list[Look] = [
            PackedStage(stage, memory, confines[:, number], passes) for number, stage in enumerate(self._stages())
        ]
        kind = state.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else state.dtype
        sizes = live.sum(dim=1).tolist()
        state, linear, steps = state[passes].to(dtype), Unrolled(sizes, dtype), []
        for words in self.symbols.embed(read[live]).to(dtype).split_with_sizes(sizes):
            state, features = self._step(words, state[: len(words)], looks, linear)
            steps.append(features)
        scores = self.symbols.score(self.mix(filled(torch.cat(steps))))
        return scores[: sum(sizes)], targets[live], passes.expand_as(live)[live]

    def _step(self, words: Tensor, state: Tensor, looks: list[Look], linear: Linear) -> tuple[Tensor, Tensor]:
        """The next state (eq. 21), and what the output layer reads: that state and the context."""
        found: list[Tensor] = []
        for stage, look in zip(self._stages(), looks, strict=True):
            found.append(look(linear(stage.ask, torch.cat([state, *found], dim=1))))
        if self.aggregator:
            query, history, kb = found
            found = [self.aggregator(linear, state, history, kb), query]  # eq. 20
        fed = linear(self.feed, torch.cat([words, *found], dim=1))
        reset, update = torch.sigmoid(linear(self.gates, torch.cat([fed, state], dim=1))).chunk(2, dim=1)
        new = torch.tanh(linear(self.candidate, torch.cat([fed, reset * state], dim=1)))
        state = new + update * (state - new)
        return state, torch.cat([state, *found[:1]], dim=1)

    def _stages(self) -> list[Additive]:
        return [stage for stage in self.stages if isinstance(stage, Additive)]


def _numbered(names: list[str]) -> Tensor:
    """The empty name is `PAD`."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(["", *names]))}
    return torch.tensor([numbers[name] for name in names])
