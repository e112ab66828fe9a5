"""LM+G: one GRU over the words of the whole dialogue, which starts from the goal embedding (section 4.2)."""

import torch
from torch import Tensor, nn

from graphtalk.simulator.vocabulary import START
from graphtalk_model.simulation.config import Config
from graphtalk_model.simulation.dialogue_model import DialogueModel, Turn, shifted
from graphtalk_model.simulation.layers import feed_forward, pick


class GoalLanguageModel(DialogueModel):
    def __init__(self, config: Config, words: int, features: int) -> None:
        super().__init__(config, words, features)
        sizes = [config.embedding] + [config.hidden] * (config.layers - 1)
        self.layers = nn.ModuleList(nn.GRU(size, config.hidden, batch_first=True) for size in sizes)
        self.end = feed_forward(config.hidden, 50, 1)

    def forward(self, goals: Tensor, heard: Tensor, said: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        ends = lengths.cumsum(1)
        width = int(ends.max())
        steps = torch.arange(heard.size(2), device=heard.device)
        # Padding is written to a spare last place, which nothing reads.
        places = ((ends - lengths).unsqueeze(2) + steps).masked_fill(steps >= lengths.unsqueeze(2), width)
        stream = heard.new_zeros(len(heard), width + 1).scatter(1, places.flatten(1), shifted(heard).flatten(1))
        top = self._read(self.embedding(stream), self.start(goals))[-1]
        # A message is said where the next one hears it.
        states = pick(top, (ends.unsqueeze(2) + steps).clamp(max=width).flatten(1))
        return states.view(*said.shape, -1), self.end(pick(top, ends - 1)).squeeze(2)

    def listen(self, role: int, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor) -> Turn:
        words = torch.cat([self.embedding.weight[START].expand_as(words[:, :1]), words[:, :-1]], 1)
        state = torch.cat([pick(layer, lengths.unsqueeze(1) - 1) for layer in self._read(words, state)], 1)
        top = state[:, -1]
        return Turn(state, top, state, top, self.end(top)[:, 0])

    def speak(self, role: int, word: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        decoder = torch.cat(self._read(word.unsqueeze(1), decoder), 1)
        return self.logits(role, decoder[:, -1]), decoder

    def _read(self, words: Tensor, state: Tensor) -> list[Tensor]:
        """Each layer's states, (batch, word, hidden)."""
        outputs = [words]
        for index, layer in enumerate(self.layers):
            outputs.append(layer(self.dropout(outputs[-1]), state[:, index].unsqueeze(0).contiguous())[0])
        return outputs[1:]
