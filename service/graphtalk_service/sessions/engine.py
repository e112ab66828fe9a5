"""Runs a batch of turns through their models. Everything here happens on the scheduler's thread."""

import time
from collections import deque
from dataclasses import dataclass, field

from graphtalk.dialogue.messages import PastTurn, UserMessage
from graphtalk.dialogue.reply import Action
from graphtalk.engine import Catalog, Engine, PendingTurn, settle_turn, start_turn
from graphtalk_service import metrics

MAX_BATCH = 32


@dataclass
class Step:
    """A turn on its way through a model: once, again if it has an action, and once for each exchange of history."""

    engine: Engine
    catalog: Catalog
    message: UserMessage
    memory: bytes | None
    """What the session remembered before this turn."""
    history: deque[PastTurn] = field(default_factory=deque)
    """What is left of a transcript to rebuild `memory` from."""
    queued: float = field(default_factory=time.perf_counter)
    pending: PendingTurn | None = None
    outcome: Action | None = None
    new_memory: bytes | None = None


def run_steps(steps: list[Step]) -> list[PendingTurn | Exception | None]:
    """Advance each step to its reply or its action. One that fails takes no other with it.

    A step with history gets None, and must come again: a long transcript would otherwise hold up every other turn.
    """
    began = time.perf_counter()
    results: list[PendingTurn | Exception | None] = []
    batches: dict[Engine, list[tuple[int, PendingTurn]]] = {}
    for index, step in enumerate(steps):
        metrics.observe_stage("queue", began - step.queued)
        try:
            pending = _prepare(step)
        except Exception as error:
            results.append(error)
        else:
            results.append(pending)
            if pending is not None and pending.reply is not None:
                step.new_memory = pending.memory
            elif pending is not None:
                batches.setdefault(step.engine, []).append((index, pending))
    metrics.observe_stage("link", time.perf_counter() - began)
    for engine, batch in batches.items():
        try:
            _advance(engine, [(steps[index], pending) for index, pending in batch])
        except Exception as error:
            for index, _ in batch:
                results[index] = error if len(batch) == 1 else _run_alone(steps[index])
    return results


def _prepare(step: Step) -> PendingTurn | None:
    if step.history:
        step.memory = step.engine.recall(step.history.popleft(), step.message, step.memory, step.catalog)
    elif step.pending is None:
        _start(step)
    elif step.outcome is not None:
        _settle(step, step.pending, step.outcome)
    return step.pending


def _start(step: Step) -> PendingTurn:
    step.pending = start_turn(step.engine, step.message, step.memory, step.catalog)
    return step.pending


def _settle(step: Step, pending: PendingTurn, outcome: Action) -> PendingTurn:
    step.pending = settle_turn(step.engine, pending, outcome, step.message, step.memory, step.catalog)
    return step.pending


def _advance(engine: Engine, batch: list[tuple[Step, PendingTurn]]) -> None:
    metrics.BATCH_SIZE.observe(len(batch))
    for stage, seconds in engine.advance([pending for _, pending in batch]).items():
        metrics.observe_stage(stage, seconds)
    for step, pending in batch:
        if pending.reply is not None:
            step.new_memory = pending.memory


def _run_alone(step: Step) -> PendingTurn | Exception:
    """From the beginning, since a batch that failed leaves its turns half done."""
    try:
        pending = _start(step)
        _advance(step.engine, [(step, pending)])
        if step.outcome is not None:
            pending = _settle(step, pending, step.outcome)
            if pending.reply is None:
                _advance(step.engine, [(step, pending)])
            step.new_memory = pending.memory
    except Exception as error:
        return error
    return pending
