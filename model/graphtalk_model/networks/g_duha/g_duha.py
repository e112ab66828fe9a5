"""The goal-embedded dual hierarchical attentional encoder-decoder. Without its three additions it is HRED."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from graphtalk_model.networks.g_duha.checklist import Checklist
from graphtalk_model.networks.g_duha.config import Config
from graphtalk_model.networks.g_duha.dialogue_model import DialogueModel, Reading, Turn, shifted
from graphtalk_model.networks.g_duha.layers import AdditiveAttention, Decoder, Encoder, feed_forward, pick
from graphtalk_model.training.g_duha.batches import Batch

# A cue's bit is seldom set, so its weights take longer steps than the rest.
_CUE_GAIN = 6.0


class Interlocutor(nn.Module):
    """One hierarchical RNN: an encoder, a context RNN and a decoder (sections 3.2 to 3.4)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        size, layers = config.hidden, config.layers
        self.relay = config.dual and config.relay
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
        self, encoded: Tensor, lengths: Tensor, state: list[Tensor], reminder: Tensor, previous: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """Step the context RNN over one encoded utterance. Gives its output and its state by layer."""
        if self.word_attention is None:
            size = encoded.size(2) // 2
            pooled = torch.cat([pick(encoded, lengths.unsqueeze(1) - 1)[:, 0, :size], encoded[:, 0, size:]], 1)
        else:
            padding = torch.arange(encoded.size(1), device=encoded.device) >= lengths.view(-1, 1, 1)
            pooled = self.word_attention(state[0].unsqueeze(1), encoded, padding).squeeze(1)
        summary = torch.tanh(self.summary(self.dropout(pooled))) + reminder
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

    def forward(self, batch: Batch, heard: Tensor) -> Reading:
        return self._read(batch, heard, heard.new_zeros(*heard.shape[:2], 1), None)

    def _read(self, batch: Batch, heard: Tensor, hints: Tensor, cues: tuple[Tensor, Tensor] | None) -> Reading:
        """By (batch, message): `hints` join the summary of what is heard, and `cues` the decoder and its guide."""
        _, messages, width = heard.shape
        past = self._contexts(batch, heard, hints)
        steps = torch.arange(messages + 1, device=heard.device)
        future = (steps > steps[:-1].unsqueeze(1)).unsqueeze(0)
        logits, ends = [], []
        for role, packing in enumerate(batch.speaking):
            speaker = self.speakers[role % self.sides]
            decoder, guide, end = speaker.plan(past[:, 1 + role :: 2], past, future[:, role::2])
            if cues:
                decoder, guide = (
                    decoder + cues[0][:, role::2].reshape_as(decoder),
                    guide + cues[1][:, role::2].flatten(0, 1),
                )
            words = self.embedding(packing.pack(shifted(batch.said[:, role::2])))
            states = speaker.decoder.packed(words + guide.index_select(0, packing.places // width), decoder, packing)
            logits.append(self.logits(role, states))
            ends.append(end)
        return Reading(logits, torch.stack(ends, 2).flatten(1, 2))

    def _contexts(self, batch: Batch, heard: Tensor, hints: Tensor) -> Tensor:
        """The goal embedding, then the context of each message: (batch, 1 + message, hidden)."""
        encoded = []
        for role, packing in enumerate(batch.listening):
            words = heard[:, role::2]
            outputs = self.speakers[role % self.sides].encoder.packed(self.embedding(packing.pack(words)), packing)
            padded = outputs.new_zeros(words.numel(), outputs.size(1)).index_copy_(0, packing.places, outputs)
            encoded.append(padded.view(*words.shape, -1).unbind(1))
        states = [list(state.unbind(1)) for state in super().start(batch.goals).chunk(self.sides, 1)]
        contexts = [states[0][0]]
        reminders = hints + contexts[0].unsqueeze(1) if self.config.reminder else hints
        for message, reminder in enumerate(reminders.unbind(1)):
            turn, role = divmod(message, 2)
            side = role % self.sides
            context, states[side] = self.speakers[side].follow(
                encoded[role][turn], batch.lengths[:, message], states[side], reminder, contexts[-1]
            )
            contexts.append(context)
        return torch.stack(contexts, 1)

    def listen(self, role: int, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor) -> Turn:
        return self._listen(role, words, lengths, state, past, past[:, 0] * float(self.config.reminder))

    def _listen(self, role: int, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor, reminder: Tensor) -> Turn:
        side, layers = role % self.sides, self.config.layers
        speaker, own = self.speakers[side], slice(side * layers, (side + 1) * layers)
        states = [state[:, layer] for layer in range(self.sides * layers)]
        encoded = speaker.encoder(words, lengths)
        context, states[own] = speaker.follow(encoded, lengths, states[own], reminder, past[:, -1])
        decoder, guide, end = speaker.plan(context.unsqueeze(1), past)
        return Turn(torch.stack(states, 1), context, decoder, guide, end[:, 0])

    def speak(self, role: int, word: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        decoder = torch.cat(self.speakers[role % self.sides].decoder((word + guide).unsqueeze(1), decoder), 1)
        return self.logits(role, decoder[:, -1]), decoder


class ChecklistGDuHA(GDuHA):
    """Its lists ride in the state, a word's slot after its embedding, and the urges after the guide."""

    def __init__(self, config: Config, words: int, features: int, placeholders: Sequence[int], cues: int = 0) -> None:
        super().__init__(config, words, features)
        self.checklist = Checklist(placeholders, words, features, config.hidden)
        self.widths = [config.layers * config.hidden, config.embedding, len(placeholders)]
        self.cues = nn.Parameter(torch.zeros(cues, sum(self.widths))) if cues else None

    def forward(self, batch: Batch, heard: Tensor) -> Reading:
        checklist = self.checklist
        planned = checklist.teach(batch.goals, batch.said).unsqueeze(1)
        said = checklist.ticks(checklist.slots[heard], first=1)
        decoder, guide, cued, free = self._cued(batch.cues)
        reading = self._read(batch, heard, checklist.read(planned, said), (decoder, guide))
        for role, packing in enumerate(batch.speaking):
            urges = (checklist.urge(planned, said[:, role::2], role) * free[:, role::2] + cued[:, role::2]).flatten(
                0, 1
            )
            reading.logits[role].index_add_(1, checklist.tokens, urges.index_select(0, packing.places // heard.size(2)))
        return reading

    def cue(self, cues: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        """A turn's decoder and guide, once told the acts (batch, cue) of its message. They replace the list's urges."""
        state, words, urges, _ = self._cued(cues)
        return decoder + state.view(-1, *decoder.shape[1:]), torch.cat([guide[:, : self.widths[1]] + words, urges], 1)

    def _cued(self, cues: Tensor) -> tuple[Tensor, ...]:
        """What is added to the decoder's state, its guide and the placeholders' logits; and 1 where there is no cue."""
        added = cues.new_zeros(*cues.shape[:-1], sum(self.widths)) if self.cues is None else cues @ self.cues
        return *(_CUE_GAIN * added).split(self.widths, -1), 1 - cues.sum(-1, keepdim=True).clamp(max=1)  # type: ignore[no-untyped-call]

    def embed(self, words: Tensor) -> Tensor:
        return torch.cat([self.embedding(words), self.checklist.slots[words].unsqueeze(-1).float()], -1)

    def start(self, goals: Tensor) -> Tensor:
        planned = self.checklist.plan(goals, self.config.planned_from)
        return torch.cat([super().start(goals), self.checklist.stow(planned, planned * 0)], 1)

    def listen(self, role: int, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor) -> Turn:
        checklist = self.checklist
        planned, said = checklist.unstow(state)
        said = checklist.tick(said, words[:, :, -1], 1 - role)
        reminder = past[:, 0] * float(self.config.reminder) + checklist.read(planned, said)
        turn = self._listen(role, words[:, :, :-1], lengths, state, past, reminder)
        urges = checklist.urge(planned, said, role, self.config.shun, self.config.press)
        return turn._replace(
            state=torch.cat([turn.state, checklist.stow(planned, said)], 1),
            guide=torch.cat([turn.guide, urges], 1),
        )

    def speak(self, role: int, word: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        size = self.config.embedding
        logits, decoder = super().speak(role, word[:, :size], decoder, guide[:, :size])
        return logits + self.checklist.spread(guide[:, size:]), decoder
