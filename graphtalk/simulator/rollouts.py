"""Plays a batch of dialogues out, one message at a time (Lai et al. 2019, section 3.5)."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from threading import Event

import numpy as np

from graphtalk.simulator.network import Floats, Network, Turn
from graphtalk.simulator.transcript import Draft, Transcript
from graphtalk.simulator.vocabulary import END, USER, Tokens

# How many copies each round of redraws takes, of the messages that are still at fault.
REDRAWS = (1, 3, 4, 3)
BONUS = 1.25
"""What each round adds to the logits of the tokens that are needed."""
FIRST_MIN_P = (0.12, 0.3)
"""By role, a first draw keeps nearer to the likeliest tokens than a redraw, which may have something rare to say."""
END_PENALTY = (0.0, 2.0)
"""By role, what a first draw takes from the logit of stopping. Review cuts many sentences, so more are drawn."""


@dataclass
class Rollout:
    """One dialogue. All its chance comes from its own generator, so its batch cannot change it."""

    goals: Floats
    generator: np.random.Generator
    transcript: Transcript | None = None
    """Without one, the model's words are taken as they come, and so is its ending."""
    messages: list[Tokens] = field(default_factory=list)
    """Those that are there from the start are kept."""
    finished: bool = False
    respond: Callable[[], Tokens] | None = None
    """Another assistant than the model's. It adds its reply to the transcript."""


def converse(
    network: Network, rollouts: Sequence[Rollout], max_messages: int, temperature: float, stop: Event | None = None
) -> None:
    """Add messages until each dialogue ends, or has `max_messages`. Raises CancelledError on `stop`."""
    live = list(rollouts)
    turn = network.start([rollout.goals for rollout in live])
    for position in range(max_messages):
        if stop and stop.is_set():
            raise CancelledError
        role = position % 2
        for rollout in live:
            if role != USER and rollout.respond:
                rollout.messages.append(rollout.respond())
        if rows := [row for row, rollout in enumerate(live) if len(rollout.messages) == position]:
            add_messages(network, role, turn.take(rows), [live[row] for row in rows], temperature)
        turn = network.listen(1 - role, turn, [rollout.messages[position] for rollout in live])
        if role != USER:
            for rollout, end in zip(live, turn.end, strict=True):
                rollout.finished = rollout.transcript.farewell if rollout.transcript else bool(end > 0)
            rows = [row for row, rollout in enumerate(live) if not rollout.finished]
            if not rows:
                return
            live, turn = [live[row] for row in rows], turn.take(rows)


def add_messages(network: Network, role: int, turn: Turn, rollouts: Sequence[Rollout], temperature: float) -> None:
    """Draw each rollout's next message. One that leaves out what is needed is drawn again, told what to do."""
    generators = [rollout.generator for rollout in rollouts]
    transcripts = [rollout.transcript for rollout in rollouts if rollout.transcript]
    if not transcripts:
        for rollout, tokens in zip(rollouts, network.speak(role, turn, temperature, generators), strict=True):
            rollout.messages.append(tokens)
        return
    moves = [transcript.moves(role) for transcript in transcripts]
    bias = np.stack([transcript.bias(own) for transcript, own in zip(transcripts, moves, strict=True)])
    bias[:, END] -= END_PENALTY[role]
    said = network.draw(role, turn, temperature, generators, bias, FIRST_MIN_P[role])
    first = [
        min((transcript.review(role, drawn.tokens, move, drawn.probabilities) for move in own), key=_faults)
        for transcript, drawn, own in zip(transcripts, said, moves, strict=True)
    ]
    best = list(first)
    for attempt, copies in enumerate(REDRAWS):
        # A message that is merely unlikely gets one round.
        rows = [row for row, draft in enumerate(best) if draft.faults >= (2 if attempt else 1)]
        rows = [row for row in rows for _ in range(copies if temperature else 1)]
        if not rows:
            break
        cues, biases = [], []
        for row in rows:
            transcript, move = transcripts[row], first[row].move
            chance = generators[row] if temperature else np.random.default_rng(attempt)
            acts = transcript.plan(first[row], chance, least=attempt > 1)
            cues.append(transcript.cue(role, move, acts))
            # A network that takes cues needs a bonus only where they have failed.
            bonus = BONUS * (attempt + (not network.takes_cues))
            biases.append(transcript.bias([move], acts, bonus, strict=attempt == len(REDRAWS) - 1))
        cued = network.cue(turn.take(rows), np.stack(cues))
        again = network.draw(role, cued, temperature, [generators[row] for row in rows], np.stack(biases))
        for row, drawn in zip(rows, again, strict=True):
            said[row] = drawn
            draft = transcripts[row].review(role, drawn.tokens, first[row].move, drawn.probabilities)
            best[row] = min(best[row], draft, key=_faults)
    for rollout, transcript, draft, drawn in zip(rollouts, transcripts, best, said, strict=True):
        draft = draft if draft.tokens else draft._replace(tokens=drawn.tokens)
        transcript.accept(role, draft)
        rollout.messages.append(draft.tokens)


def _faults(draft: Draft) -> float:
    return draft.faults
