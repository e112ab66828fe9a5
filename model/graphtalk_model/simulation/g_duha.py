"""The goal-embedded dual hierarchical attentional encoder-decoder. Without its three additions it is HRED."""

import torch
from torch import Tensor, nn

from graphtalk_model.simulation.config import Config
from graphtalk_model.simulation.dialogue_model import DialogueModel, Turn, shifted
from graphtalk_model.simulation.layers import AdditiveAttention, Encoder, feed_forward, pick


class Interlocutor(nn.Module):
    """One hierarchical RNN: an encoder, a context RNN and a decoder (sections 3.2 to 3.4)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        size, layers = config.hidden, config.layers
        self.relay = config.dual and config.relay
        self.reminder = config.reminder
        self.encoder = Encoder(config.embedding, size, layers, config.dropout)
        self.word_attention = AdditiveAttention(size, 2 * size, 50) if config.word_attention else None
        self.summary = nn.Linear(2 * size, size)
        inputs = [2 * size if self.relay else size] + [size] * (layers - 1)
        self.context = nn.ModuleList(nn.GRUCell(width, size) for width in inputs)
        self.context_attention = AdditiveAttention(size, size, 100) if config.context_attention else None
        final = 2 * size if config.context_attention else size
        # Without this, training saturates the decoder's first state, which then shows nothing of the goals.
        self.norm = nn.LayerNorm(final)
        self.end = feed_forward(final, 50, 1)
        self.bridge = nn.Linear(final, (layers + 1) * size)
        between = config.dropout if layers > 1 else 0
        self.decoder = nn.GRU(config.embedding + size, size, layers, batch_first=True, dropout=between)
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
        bridged = self.bridge(final).view(-1, self.decoder.num_layers + 1, self.decoder.hidden_size)
        return torch.tanh(bridged[:, 1:]), bridged[:, 0], self.end(final).squeeze(2)

    def decode(self, embedded: Tensor, state: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        """embedded: (batch, word, embedding). state: (batch, layer, hidden)."""
        inputs = torch.cat([self.dropout(embedded), guide.unsqueeze(1).expand(-1, embedded.size(1), -1)], 2)
        outputs, state = self.decoder(inputs, state.transpose(0, 1).contiguous())
        return outputs, state.transpose(0, 1)


class GDuHA(DialogueModel):
    def __init__(self, config: Config, words: int, features: int) -> None:
        super().__init__(config, words, features)
        self.speakers = [Interlocutor(config) for _ in range(self.sides)]
        self.interlocutors = nn.ModuleList(self.speakers)

    def forward(self, goals: Tensor, heard: Tensor, said: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        batch, messages, _ = said.shape
        past = self._contexts(goals, heard, lengths)
        steps = torch.arange(messages + 1, device=said.device)
        future = (steps > steps[:-1].unsqueeze(1)).unsqueeze(0)
        states, ends = [], []
        for side, speaker in enumerate(self.speakers):
            own = slice(side, None, self.sides)
            decoder, guide, end = speaker.plan(past[:, 1:][:, own], past, future[:, own])
            outputs, _ = speaker.decode(self.embedding(shifted(said[:, own])).flatten(0, 1), decoder, guide)
            states.append(outputs.reshape(batch, -1, *outputs.shape[1:]))
            ends.append(end)
        return torch.stack(states, 2).flatten(1, 2), torch.stack(ends, 2).flatten(1, 2)

    def _contexts(self, goals: Tensor, heard: Tensor, lengths: Tensor) -> Tensor:
        """The goal embedding, then the context of each message: (batch, 1 + message, hidden)."""
        encoded = []
        for side, speaker in enumerate(self.speakers):
            own = slice(side, None, self.sides)
            outputs = speaker.encoder(self.embedding(heard[:, own]).flatten(0, 1), lengths[:, own].flatten())
            encoded.append(outputs.unflatten(0, (len(heard), -1)).unbind(1))
        states = [list(state.unbind(1)) for state in self.start(goals).chunk(self.sides, 1)]
        contexts = [states[0][0]]
        for message in range(heard.size(1)):
            turn, side = divmod(message, self.sides)
            context, states[side] = self.speakers[side].follow(
                encoded[side][turn], lengths[:, message], states[side], contexts[0], contexts[-1]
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
        outputs, decoder = self.speakers[role % self.sides].decode(word.unsqueeze(1), decoder, guide)
        return self.logits(role, outputs[:, 0]), decoder
