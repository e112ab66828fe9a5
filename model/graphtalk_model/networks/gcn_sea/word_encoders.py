"""The query and history encoders (sections 4.1 and 4.2)."""

import torch
from torch import Tensor, nn

from graphtalk.seq2seq.vocabulary import MARKS, PAD
from graphtalk_model.networks.gcn_sea.config import Config
from graphtalk_model.networks.gcn_sea.embedding import Embedding
from graphtalk_model.networks.gcn_sea.gcn import DirectedGCN, tree
from graphtalk_model.networks.gcn_sea.recurrent import BiGRU
from graphtalk_model.networks.gcn_sea.shapes import count, picker

QUERY_AGE = 1


class WordEncoder(nn.Module):
    """A BiGRU, and then a GCN over the parse (eq. 5 to 8)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.residual = config.history == "utterances"
        self.dropout = nn.Dropout(config.dropout)
        self.rnn = BiGRU(config.dim, config.rnn_dim, config.rnn_layers, config.dropout) if config.rnn_layers else None
        self.gcn = DirectedGCN(config.dim, 0 if config.cross else config.hops, residual=self.residual)

    def forward(self, words: Tensor, edges: Tensor, lengths: Tensor) -> Tensor:
        read = self.rnn(self.dropout(words), lengths) if self.rnn else self.dropout(words)
        return self.gcn(read + words if self.residual and self.rnn else read, edges)  # type: ignore[no-any-return]


class UtteranceEncoder(nn.Module):
    """All that can be done to an utterance without its context, and so need be done only once."""

    def __init__(self, config: Config, embedding: Embedding) -> None:
        super().__init__()
        self.embedding = embedding
        self.encoder = WordEncoder(config) if config.history == "utterances" else None

    def forward(self, words: Tensor) -> Tensor:
        """words: (utterance, word, field). Returns (utterance, word, dim)."""
        embedded: Tensor = self.embedding(words)
        if not self.encoder:
            return embedded
        return self.encoder(embedded, tree(words[:, :, -1]), count(words[:, :, 0] > PAD))  # type: ignore[no-any-return]


class TurnContext(nn.Module):
    """Tells each word of the utterances where it stands, with a GRU that runs over them from the oldest on."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.oldest = config.settings.window + QUERY_AGE
        self.ages = nn.Embedding(self.oldest + 1, config.dim)
        self.marks = nn.Embedding(MARKS, config.dim, padding_idx=0)
        self.recency = nn.Embedding(self.oldest + 1, 1)
        for embedding, deviation in ((self.ages, 0.2), (self.marks, 0.2), (self.recency, 0.0)):
            embedding.weight.data *= deviation
        self.rnn = nn.GRU(config.dim, config.dim, batch_first=True)

    def forward(self, words: Tensor, ages: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the words, and the state of the dialogue as (batch, dim)."""
        words = words + self.marks(marks)
        # (batch, utterance, word), 1 where the word is in the utterance
        members = (ages[:, None, :] == torch.arange(self.oldest, 0, -1, device=ages.device)[:, None]).float()
        states, _ = self.rnn(members @ words / members.sum(dim=2, keepdim=True).clamp(min=1))
        return words + self.ages(ages) + members.transpose(1, 2) @ states, states[:, -1]


class WholeHistory(nn.Module):
    """The paper's two encoders: one for the query, and one that reads the history as a single sequence."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.query = WordEncoder(config) if config.history != "joined" else None
        self.history = WordEncoder(config) if config.history != "none" else None

    def forward(self, words: Tensor, ages: Tensor, edges: Tensor) -> Tensor:
        positions = torch.arange(words.shape[1], device=words.device)
        start, length = count(ages == QUERY_AGE), count(ages > QUERY_AGE)
        read = words * 0
        if self.query:
            # A query is short, and to read the history's length of padding after it would double the work.
            front = picker(
                positions[: words.shape[1] if torch.onnx.is_in_onnx_export() else start.max()][None], positions
            )
            read = self._read(self.query, front * (positions < start)[:, None].float(), words, edges, start)
        if self.history:
            # The history follows the query, so it is moved to the front. With no encoder of its own, the query follows.
            after = -1 if self.query else torch.where(positions < length + start, positions - length, -1)
            move = picker(torch.where(positions < length, positions + start, after), positions)
            read = read + self._read(self.history, move, words, edges, length if self.query else length + start)
        return read

    @staticmethod
    def _read(encoder: WordEncoder, move: Tensor, words: Tensor, edges: Tensor, lengths: Tensor) -> Tensor:
        """Encode the words that `move` picks, and put them back in their places."""
        back = move.transpose(1, 2)
        return back @ encoder(move @ words, move @ edges @ back, lengths)  # type: ignore[no-any-return]
