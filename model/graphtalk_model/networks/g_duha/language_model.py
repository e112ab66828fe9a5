"""LM+G: one GRU over the words of the whole dialogue, which starts from the goal embedding (section 4.2)."""

import torch
from torch import Tensor

from graphtalk.simulator.vocabulary import START
from graphtalk_model.networks.g_duha.config import Config
from graphtalk_model.networks.g_duha.dialogue_model import DialogueModel, Reading, Turn, shifted
from graphtalk_model.networks.g_duha.layers import Decoder, feed_forward, pick
from graphtalk_model.networks.g_duha.packing import Packing
from graphtalk_model.training.g_duha.batches import Batch


class GoalLanguageModel(DialogueModel):
    def __init__(self, config: Config, words: int, features: int) -> None:
        super().__init__(config, words, features)
        self.decoder = Decoder(config.embedding, config.hidden, config.layers, config.dropout)
        self.end = feed_forward(config.hidden, 50, 1)

    def forward(self, batch: Batch, heard: Tensor) -> Reading:
        size, _, words = heard.shape
        ends = batch.lengths.cumsum(1)
        totals = ends[:, -1].cpu().numpy()
        width = int(totals.max()) + 1
        steps = torch.arange(words, device=heard.device)
        # Padding is written to a spare last place, which nothing reads.
        places = ((ends - batch.lengths).unsqueeze(2) + steps).masked_fill(
            steps >= batch.lengths.unsqueeze(2), width - 1
        )
        stream = heard.new_zeros(size, width).scatter(1, places.flatten(1), shifted(heard).flatten(1))
        whole = Packing.of(totals, width, lambda array: torch.from_numpy(array).to(heard.device))
        outputs = self.decoder.packed(self.embedding(whole.pack(stream)), self.start(batch.goals), whole)
        top = outputs.new_zeros(stream.numel(), outputs.size(1)).index_copy_(0, whole.places, outputs)
        # A message is said where the next one hears it.
        said = (ends + width * torch.arange(size, device=heard.device).unsqueeze(1)).unsqueeze(2) + steps
        states = [top.index_select(0, packing.pack(said[:, role::2])) for role, packing in enumerate(batch.speaking)]
        logits = [self.logits(role, packed) for role, packed in enumerate(states)]
        return Reading(logits, self.end(pick(top.view(size, width, -1), ends - 1)).squeeze(2))

    def listen(self, role: int, words: Tensor, lengths: Tensor, state: Tensor, past: Tensor) -> Turn:
        words = torch.cat([self.embedding.weight[START].expand_as(words[:, :1]), words[:, :-1]], 1)
        state = torch.cat([pick(layer, lengths.unsqueeze(1) - 1) for layer in self.decoder(words, state)], 1)
        return Turn(state, state[:, -1], state, words[:, 0] * 0, self.end(state[:, -1])[:, 0])

    def speak(self, role: int, word: Tensor, decoder: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        decoder = torch.cat(self.decoder(word.unsqueeze(1), decoder), 1)
        return self.logits(role, decoder[:, -1]), decoder
