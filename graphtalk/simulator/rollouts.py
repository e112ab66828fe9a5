"""Plays a batch of dialogues out, one message at a time (Lai et al. 2019, section 3.5)."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from threading import Event

import numpy as np

from graphtalk.simulator.director import Director, Take
from graphtalk.simulator.network import Floats, Network, Turn
from graphtalk.simulator.vocabulary import USER, Tokens

RETAKES = 4


@dataclass
class Rollout:
    """One dialogue. All its chance comes from its own generator, so its batch cannot change it."""

    goals: Floats
    generator: np.random.Generator
    director: Director | None = None
    """Without one, the model's words are taken as they come."""
    messages: list[Tokens] = field(default_factory=list)
    """Those that are there from the start are kept."""
    finished: bool = False

    def add(self, role: int, tokens: Tokens, content: str | None) -> None:
        """Go on with a message that someone else wrote."""
        self.messages.append(tokens)
        if self.director:
            self.director.accept(role, Take(tokens, 0), content or "")


def converse(
    network: Network, rollouts: Sequence[Rollout], max_messages: int, temperature: float, stop: Event | None = None
) -> None:
    """Add messages until the model ends each dialogue, or it has `max_messages`. Raises CancelledError on `stop`."""
    live = list(rollouts)
    turn = network.start([rollout.goals for rollout in live])
    for position in range(max_messages):
        if stop and stop.is_set():
            raise CancelledError
        role = position % 2
        if rows := [row for row, rollout in enumerate(live) if len(rollout.messages) == position]:
            add_messages(network, role, turn.take(rows), [live[row] for row in rows], temperature)
        turn = network.listen(1 - role, turn, [rollout.messages[position] for rollout in live])
        if role != USER:
            for rollout, end in zip(live, turn.end, strict=True):
                rollout.finished = bool(end > 0)
            rows = [row for row, rollout in enumerate(live) if not rollout.finished]
            if not rows:
                return
            live, turn = [live[row] for row in rows], turn.take(rows)


def add_messages(network: Network, role: int, turn: Turn, rollouts: Sequence[Rollout], temperature: float) -> None:
    """Draw each rollout's next message. One that its director finds fault with is drawn again, and the best kept."""
    said = network.speak(role, turn, temperature, [rollout.generator for rollout in rollouts])
    directors = {row: rollout.director for row, rollout in enumerate(rollouts) if rollout.director}
    takes = {row: director.review(role, said[row]) for row, director in directors.items()}

    def again(rows: list[int], copies: int, *, masked: bool) -> list[tuple[int, Tokens]]:
        if not rows:
            return []
        bias = np.tile(np.stack([directors[row].bias(role, masked=masked) for row in rows]), (copies, 1))
        rows = rows * copies
        generators = [rollouts[row].generator for row in rows]
        return list(zip(rows, network.speak(role, turn.take(rows), temperature, generators, bias), strict=True))

    faulty = [row for row, take in takes.items() if take.faults]
    for row, tokens in again(faulty, RETAKES if temperature else 1, masked=False):
        takes[row] = min(takes[row], directors[row].review(role, tokens), key=lambda take: take.faults)
    for row, tokens in again([row for row, take in takes.items() if not take.tokens], 1, masked=True):
        take = directors[row].review(role, tokens)
        takes[row] = take if take.tokens else Take(tokens, take.faults, forced=True)
    for row, take in takes.items():
        directors[row].accept(role, take)
        said[row] = take.tokens
    for rollout, tokens in zip(rollouts, said, strict=True):
        rollout.messages.append(tokens)
