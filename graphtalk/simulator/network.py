"""Runs a simulator's graphs over a batch of dialogues. No row's result depends on another row."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device, Graph
from graphtalk.simulator.vocabulary import END, MAX_WORDS, PAD, ROLES, START, Tokens, Vocabulary

Floats = NDArray[np.float32]
# Utterances are encoded in groups of like length, since padding costs as much as words do.
GROUP = 24
COLDEST = 1e-4
# A token less likely than this share of the likeliest is never drawn: the tail is where the grammar breaks.
MIN_P = 0.05


class Runnable(Protocol):
    def run(self, feeds: Mapping[str, Any], /) -> dict[str, Floats]: ...


class Turn(NamedTuple):
    """Speakers that have heard the last message. Each array has a row for each dialogue."""

    state: Floats
    past: Floats
    decoder: Floats
    guide: Floats
    end: Floats
    """Positive where the dialogue is over."""

    def take(self, rows: Sequence[int]) -> "Turn":
        return Turn(*(array[list(rows)] for array in self))


class Utterance(NamedTuple):
    tokens: Tokens
    probabilities: Sequence[float]
    """Of each token, by the model alone: with no bias, and at temperature 1."""


def open_graphs(bundle: Bundle, device: Device) -> dict[str, Graph]:
    """By name. Where both roles share their weights, the bundle has only the user's graphs."""
    files = [name for name in bundle.manifest.files if name.endswith(".onnx")]
    return {name.removesuffix(".onnx"): Graph(bundle.read(name), device) for name in files}


class Network:
    def __init__(self, graphs: Mapping[str, Runnable], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._start = graphs["start"]
        self._listen = [graphs.get(f"listen-{role}", graphs["listen-user"]) for role in ROLES]
        self._speak = [graphs.get(f"speak-{role}", graphs["speak-user"]) for role in ROLES]
        self._cue = graphs.get("cue")
        self.takes_cues = self._cue is not None
        self._embedding = graphs["embed"].run({"words": np.arange(len(vocabulary), dtype=np.int64)})["embedded"]

    def start(self, goals: Sequence[Floats]) -> Turn:
        """The user, about to open. Each dialogue's goals are (goal, feature)."""
        padded = np.zeros((len(goals), max(map(len, goals)), goals[0].shape[1]), np.float32)
        for row, features in zip(padded, goals, strict=True):
            row[: len(features)] = features
        state = self._start.run({"goals": padded})["state"]
        return self._hear(0, [()] * len(goals), state, state[:, :1])

    def listen(self, role: int, turn: Turn, heard: Sequence[Tokens]) -> Turn:
        """`role` hears what the speakers of `turn` said."""
        return self._hear(role, heard, turn.state, turn.past)

    def cue(self, turn: Turn, cues: Floats) -> Turn:
        """The speakers, told the acts (row, cue) of their next messages. Not every model takes them."""
        if self._cue is None:
            return turn
        outputs = self._cue.run({"cues": cues, "decoder": turn.decoder, "guide": turn.guide})
        return turn._replace(decoder=outputs["cued_decoder"], guide=outputs["cued_guide"])

    def speak(
        self, role: int, turn: Turn, temperature: float, generators: Sequence[np.random.Generator]
    ) -> list[Tokens]:
        """One utterance for each row."""
        return [utterance.tokens for utterance in self.draw(role, turn, temperature, generators)]

    def draw(
        self,
        role: int,
        turn: Turn,
        temperature: float,
        generators: Sequence[np.random.Generator],
        bias: Floats | None = None,
        min_p: float = MIN_P,
    ) -> list[Utterance]:
        """One utterance for each row, with `bias` (row, token) added to its logits. A bonus is spent once taken."""
        chances = np.stack([generator.random(MAX_WORDS, np.float32) for generator in generators])
        said = np.full((len(generators), MAX_WORDS + 1), END)
        probabilities = np.ones(said.shape, np.float32)
        rows, decoder, guide = np.arange(len(generators)), turn.decoder, turn.guide
        words = np.full(len(rows), START)
        for step in range(MAX_WORDS):
            outputs = self._speak[role].run({"word": self._embedding[words], "decoder": decoder, "guide": guide})
            logits, decoder = outputs["logits"], outputs["next_decoder"]
            logits[:, [PAD, START] if step else [PAD, START, END]] = -np.inf
            biased = logits if bias is None else logits + bias[rows]
            said[rows, step] = words = _choose(biased, temperature, chances[rows, step], min_p)
            if bias is not None:
                weights = np.exp(logits - logits.max(1, keepdims=True))
                probabilities[rows, step] = weights[np.arange(len(rows)), words] / weights.sum(1)
                bias[rows, words] = 0
            going = words != END
            if not going.any():
                break
            if not going.all():
                rows, words, decoder, guide = rows[going], words[going], decoder[going], guide[going]
        return [
            Utterance(self.vocabulary.decode(ids[: ids.index(END)]), own)
            for ids, own in zip(said.tolist(), probabilities.tolist(), strict=True)
        ]

    def _hear(self, role: int, heard: Sequence[Tokens], state: Floats, past: Floats) -> Turn:
        utterances = [self.vocabulary.encode(tokens) for tokens in heard]
        lengths = np.array([len(ids) for ids in utterances], np.int64)
        order = np.argsort(lengths, kind="stable")
        parts = []
        for rows in np.array_split(order, -(-len(order) // GROUP)):
            words = np.full((len(rows), lengths[rows[-1]]), PAD)
            for padded, row in zip(words, rows, strict=True):
                padded[: lengths[row]] = utterances[row]
            feeds = {
                "words": self._embedding[words],
                "lengths": lengths[rows],
                "state": state[rows],
                "past": past[rows],
            }
            parts.append(self._listen[role].run(feeds))
        back = np.argsort(order)
        joined = {name: np.concatenate([part[name] for part in parts])[back] for name in parts[0]}
        past = np.concatenate([past, joined["context"][:, None]], 1)
        return Turn(joined["next_state"], past, joined["decoder"], joined["guide"], joined["end"])


def _choose(logits: Floats, temperature: float, chances: Floats, min_p: float = MIN_P) -> NDArray[np.int64]:
    """The likeliest token, or the one at which each row's cumulative probability passes its chance."""
    if temperature == 0:
        return np.asarray(logits.argmax(1))
    temperature, best = max(temperature, COLDEST), logits.max(1)
    kept = np.flatnonzero(logits >= (best + np.float32(temperature * math.log(min_p)))[:, None])
    rows, tokens = np.divmod(kept, logits.shape[1])
    # The weights are whole numbers, so that one running sum over all rows leaves each row's own sums exact.
    weights = np.exp((logits.ravel()[kept] - best[rows]) / np.float64(temperature)) * 2**32
    sums = np.concatenate([[0], weights.astype(np.int64).cumsum()])
    bounds = sums[np.searchsorted(rows, np.arange(len(logits) + 1))]
    drawn = bounds[:-1] + (chances * np.diff(bounds)).astype(np.int64)
    return np.asarray(tokens[np.searchsorted(sums, drawn, side="right") - 1])
