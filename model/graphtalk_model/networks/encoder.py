"""The pretrained BERT encoder, all-MiniLM-L6-v2. Its word pieces are embedded outside, by `WordPieces`."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from graphtalk.nlu.vectors import DIMENSIONS, MOST_PIECES, WordPieces
from graphtalk_model.networks.attention import Attention
from graphtalk_model.networks.quantisation import quantise, round_to_int8

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS = 6
_HEADS = 12
_EMBEDDING_STEPS = 63
"""Seven bits, so that the stored embeddings compress by an eighth more."""
_KEPT_SIGNS = frozenset("£€¥₹°²³×–—“”")
_NAMES = {
    "attention.query": "attention.self.query",
    "attention.key": "attention.self.key",
    "attention.value": "attention.self.value",
    "attention.output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "output_norm": "output.LayerNorm",
}


class TransformerLayer(nn.Module):
    """Self-attention and a feed-forward network, each followed by its norm, as in BERT."""

    def __init__(self, dim: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(dim, heads)
        self.attention_norm = nn.LayerNorm(dim, eps=1e-12)
        self.widen = nn.Linear(dim, hidden)
        self.narrow = nn.Linear(hidden, dim)
        self.output_norm = nn.LayerNorm(dim, eps=1e-12)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, bias: Tensor | None) -> Tensor:
        """states: (batch, position, dim). bias is added to the attention scores."""
        states = self.attention_norm(states + self.dropout(self.attention(states, states, bias)[0]))
        output: Tensor = self.output_norm(states + self.narrow(functional.gelu(self.widen(states))))
        return output


class Encoder(nn.Module):
    def __init__(self, layers: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(MOST_PIECES, DIMENSIONS))
        self.norm = nn.LayerNorm(DIMENSIONS, eps=1e-12)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(
            TransformerLayer(DIMENSIONS, _HEADS, 4 * DIMENSIONS, dropout) for _ in range(layers)
        )

    def forward(self, pieces: Tensor, bias: Tensor | None = None) -> Tensor:
        """pieces: (batch, piece, dim). bias: (batch, 1, piece, piece), to add to attention scores."""
        states: Tensor = self.dropout(self.norm(pieces + self.positions[: pieces.shape[1]]))
        for layer in self.layers:
            states = layer(states, bias)
        return states

    def freeze(self, layers: int) -> None:
        """Keep the embeddings and this many of the lowest layers out of training."""
        self.positions.requires_grad_(False)
        for part in (self.norm, self.layers[:layers]):
            part.requires_grad_(False)

    def load_pretrained(self, weights: dict[str, Tensor]) -> None:
        """Take the lower layers of a BERT checkpoint."""
        positions = weights["embeddings.position_embeddings.weight"][:MOST_PIECES]
        state = {"positions": positions + weights["embeddings.token_type_embeddings.weight"][0]}
        for part in ("weight", "bias"):
            state[f"norm.{part}"] = weights[f"embeddings.LayerNorm.{part}"]
            for layer in range(len(self.layers)):
                for ours, theirs in _NAMES.items():
                    state[f"layers.{layer}.{ours}.{part}"] = weights[f"encoder.layer.{layer}.{theirs}.{part}"]
        self.load_state_dict(state)


class SentenceEncoder(nn.Module):
    """The whole pretrained model, never tuned: it says which words, values and questions are near in meaning."""

    def __init__(self, layers: int = LAYERS) -> None:
        super().__init__()
        self.encoder = Encoder(layers)

    def forward(self, pieces: Tensor) -> Tensor:
        """pieces: (text, piece, dim), with no padding. Returns unit vectors, (text, dim)."""
        mean = self.encoder(pieces).mean(dim=1)
        vectors: Tensor = mean / (mean * mean).sum(dim=1, keepdim=True).sqrt()
        return vectors


def download_pretrained() -> tuple[WordPieces, SentenceEncoder, dict[str, Tensor]]:
    """The word pieces and the sentence encoder, rounded as a bundle stores them, and the checkpoint as it came."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    pieces = Path(hf_hub_download(PRETRAINED, "vocab.txt")).read_text(encoding="utf-8").split("\n")[:-1]
    # The reader is for English, and messages lose their accents before they are split.
    kept = [
        at
        for at, piece in enumerate(pieces)
        if (piece.isascii() and not piece.startswith("[unused")) or piece.removeprefix("##") in _KEPT_SIGNS
    ]
    embeddings, scales = quantise(weights["embeddings.word_embeddings.weight"][kept], _EMBEDDING_STEPS)
    sentences = SentenceEncoder().eval()
    sentences.encoder.load_pretrained(weights)
    round_to_int8(sentences)
    return WordPieces([pieces[at] for at in kept], embeddings.numpy(), scales[:, 0].numpy()), sentences, weights
