"""The goal-embedded dual hierarchical attentional encoder-decoder. Without its three additions it is HRED."""

import torch
from torch import Tensor, nn

from graphtalk_model.simulation.batches import Batch
from graphtalk_model.simulation.config import Config
from graphtalk_model.simulation.dialogue_model import DialogueModel, Turn, shifted
from graphtalk_model.simulation.layers import AdditiveAttention, Decoder, Encoder, feed_forward, pick


class Interlocutor(nn.Module):
    """One hierarchical RNN: an encoder, a context RNN and a decoder (sections 3.2 to 3.4)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        size, layers = config.hidden, config.layers
        self.relay = config.dual and config.relay
        self.reminder = config.reminder
        self.encoder = Encoder(config.embedding, size, layers, config.dropout)
        self.word_attention = AdditiveAttention(size, size, 50) if config.word_attention else None
        self.summary = nn.Linear(size, size)
        inputs = [2 * size if self.relay else size] + [size] * (layers - 1)
        self.context = nn.ModuleList(nn.GRUCell(width, size) for width in inputs)
        self.context_attention = AdditiveAttention(size, size, 100) if config.context_attention else None
        final = 2 * size if config.context_attention else size
        # Without this, training saturates the decoder's first state, which then shows nothing of the goals.
        self.norm = nn.LayerNorm(final)
        self.end = feed_forward(final, 50, 1)
        self.bridge = nn.Linear(final, layers * size)
        self.guide = nn.Linear(final, config.embedding)
        self.decoder = Decoder(config.embedding, size, layers, config.dropout)
        self.dropout = nn.Dropout(config.dropout)

    def follow(
        self, encoded: Tensor, lengths: Tensor, state: list[Tensor], goal: Tensor, previous: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """Step the context RNN over one encoded utterance. Gives its output and its state by layer."""
        if self.word_attention is None:
            size = encoded.size(2) // 2
            pooled = torch.cat([pick(encoded, lengths.unsqueeze(1) - 1)[:, 0, :size], encoded[:, 0, size:]], 1)
        else:
            padding = torch.arange(encoded.size(1), device=encoded.device) >= lengths.view(-1, 1, 1)
            pooled = self.word_attention(state[0].unsqueeze(1), encoded, padding).squeeze(1)
        summary = torch.tanh(self.summary(self.dropout(pooled)))
        summary = summary + goal if self.reminder else summary
        layers = [torch.cat([summary, previous], 1) if self.relay else summary]
        for cell, hidden in zip(self.context, state, strict=True):
            layers.append(cell(layers[-1], hidden))
        return layers[-1] + summary, layers[1:]

    def plan(self, contexts: Tensor, past: Tensor, future: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """For contexts (batch, n, hidden): the decoder's first states, its guides, and the end logits."""
        final = contexts
        if self.context_attention is not None:
            final = torch.cat([contexts, self.context_attention(contexts, past, future)], 2)
        final = self.dropout(self.norm(final))
        state = torch.tanh(self.bridge(final)).view(-1, len(self.context), contexts.size(2))
        return state, self.guide(final).flatten(0, 1), self.end(final).squeeze(2)


class GDuHA(DialogueModel):
    def __init__(self, config: Config, words: int, features: int) -> None:
        super().__init__(config, words, features)
        self.speakers = [Interlocutor(config) for _ in range(self.sides)]
        self.interlocutors = nn.ModuleList(self.speakers)

    def forward(self, batch: Batch, heard: Tensor) -> tuple[list[Tensor], Tensor]:
        _, messages, width = heard.shape
        past = self._contexts(batch, heard)
        steps = torch.arange(messages + 1, device=heard.device)
        future = (steps > steps[:-1].unsqueeze(1)).unsqueeze(0)
        states, ends = [], []
        for role, packing in enumerate(batch.speaking):
            speaker = self.speakers[role % self.sides]
            decoder, guide, end = speaker.plan(past[:, 1 + role :: 2], past, future[:, role::2])
            words = self.embedding(packing.pack(shifted(batch.said[:, role::2])))
            states.append(
                speaker.decoder.packed(words + guide.index_select(0, packing.places // width), decoder, packing)
            )
            ends.append(end)
        return states, torch.stack(ends, 2).flatten(1, 2)

    def _contexts(self, batch: Batch, heard: Tensor) -> Tensor:
        """The goal embedding, then the context of each message: (batch, 1 + message, hidden)."""
        encoded = []
        for role, packing in enumerate(batch.listening):
            words = heard[:, role::2]
            outputs = self.speakers[role % self.sides].encoder.packed(self.embedding(packing.pack(words)), packing)
            padded = outputs.new_zeros(words.numel(), outputs.size(1)).index_copy_(0, packing.places, outputs)
            encoded.append(padded.view(*words.shape, -1).unbind(1))
        states = [list(state.unbind(1)) for state in self.start(batch.goals).chunk(self.sides, 1)]
        contexts = [states[0][0]]
        for message in range(heard.size(1)):
            turn, role = divmod(message, 2)
            side = role % self.sides
            context, states[side] = self.speakers[side].follow(
                encoded[role][turn], batch.lengths[:, message], states[side], contexts[0], contexts[-1]
            )
            contexts.append(context)
        return torch.stack(contexts, 1)

    def listen(self, role: int, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor) -> Turn:
        side, layers = role % self.sides, self.config.layers
        speaker, own = self.speakers[side], slice(side * layers, (side + 1) * layers)
        states = [state[:, layer] for layer in range(self.sides * layers)]
        encoded = speaker.encoder(words, lengths)
        context, states[own] = speaker.follow(encoded, lengths, states[own], past[:, 0], past[:, -1])
        decoder, guide, end = speaker.plan(context.unsqueeze(1), past)
        return Turn(torch.stack(states, 1), context, decoder, guide, end[:, 0])

    def speak(self, role: int, word: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        decoder = torch.cat(self.speakers[role % self.sides].decoder((word + guide).unsqueeze(1), decoder), 1)
        return self.logits(role, decoder[:, -1]), decoder
