"""Embeds a word as itself plus its features, so that a value that was never seen still has its column."""

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import PAD, UNKNOWN, Vocabulary
from graphtalk_model.networks.gcn_sea.config import Config

_OWN_VECTOR_DROPOUT = 0.15  # makes the model lean on pretrained vectors, which are all that a rare word has


class Embedding(nn.Module):
    vectors: Tensor
    link_types: Tensor
    bare: Tensor

    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.words = nn.Embedding(vocabulary.trained, config.dim, padding_idx=PAD)
        self.features = nn.Embedding(len(vocabulary.features), config.dim, padding_idx=PAD)
        with torch.no_grad():
            self.words.weight *= 0.3
            self.features.weight *= 0.3
        self.has_vectors = len(vocabulary.words) > vocabulary.trained
        if self.has_vectors:
            self.register_buffer("vectors", torch.zeros(len(vocabulary.words), config.vector_dims))
            self.project = nn.Linear(config.vector_dims, config.dim, bias=False)
        searched = [number for number, name in enumerate(vocabulary.features) if name.startswith("type:")]
        self.register_buffer("link_types", torch.tensor(searched or [PAD]), persistent=False)
        bare = [name.startswith("after:") for name in vocabulary.features]
        self.register_buffer("bare", torch.tensor(bare).float()[:, None], persistent=False)

    def forward(self, words: Tensor) -> Tensor:
        """words: (batch, word, field), as `Encoder.utterance` writes them. Returns (batch, word, dim)."""
        ids, features = words[:, :, 0], words[:, :, 1:4]
        if self.training:
            ids, features = self._disturb(ids, features)
        own = torch.where(ids < self.words.num_embeddings, ids, UNKNOWN)
        if self.training and self.has_vectors:
            own = torch.where(_chance(ids, _OWN_VECTOR_DROPOUT), UNKNOWN, own)
        embedded: Tensor = self.words(own) + self.features(features).sum(dim=2)
        return embedded + self.project(nn.functional.embedding(ids, self.vectors)) if self.has_vectors else embedded

    def nodes(self, nodes: Tensor) -> Tensor:
        """nodes: (batch, node, field), as `Encoder.context` writes them."""
        embedded: Tensor = self.features(nodes[:, :, 1:5]).sum(dim=2)
        if not self.config.settings.value_words:
            return embedded
        ids = torch.where(nodes[:, :, 0] < self.words.num_embeddings, nodes[:, :, 0], UNKNOWN)
        if self.training:
            ids = torch.where(_chance(ids, self.config.value_dropout) & (ids != PAD), UNKNOWN, ids)
        return embedded + self.words(ids)  # type: ignore[no-any-return]

    def status(self, features: Tensor) -> Tensor:
        """features: (batch, feature). Returns (batch, dim)."""
        embedded: Tensor = self.features(features)
        # Where the corpus has a silent turn after a lookup, a model with no status still needs to know of that.
        return (embedded if self.config.status else embedded * nn.functional.embedding(features, self.bare)).sum(dim=1)

    def _disturb(self, ids: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        config = self.config
        speakers, first, second = features.unbind(dim=2)
        linked = first != PAD
        hidden = torch.where(linked, _chance(ids, config.value_dropout), _chance(ids, config.word_dropout))
        stand_ins = torch.full_like(ids, UNKNOWN)
        if self.has_vectors:  # a new table's values are words with vectors of their own
            stand_ins = torch.where(linked & _chance(ids, 0.4), torch.randint_like(ids, 2, len(self.vectors)), UNKNOWN)
        if config.link_noise:
            types = self.link_types[torch.randint_like(ids, len(self.link_types))]
            second = torch.where(linked & (second == PAD) & _chance(ids, 8 * config.link_noise), types, second)
            first = torch.where(~linked & _chance(ids, config.link_noise), types, first)
        return torch.where(hidden, stand_ins, ids), torch.stack([speakers, first, second], dim=2)


def _chance(like: Tensor, probability: float) -> Tensor:
    return torch.rand(like.shape, device=like.device) < probability
