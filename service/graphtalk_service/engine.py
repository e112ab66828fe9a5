"""Runs a batch of turns through their models. Everything here happens on the scheduler's thread."""

import time
from dataclasses import dataclass, field
from datetime import datetime

from graphtalk.catalog import Catalog
from graphtalk.memory import Memory
from graphtalk.reply import Action
from graphtalk.responder import Draft, Responder
from graphtalk_service import metrics

MAX_BATCH = 32

Messages = list[tuple[str, str]]
"""(role, text), oldest first."""


@dataclass
class Step:
    """A turn on its way through a model: once, or twice if it has an action."""

    responder: Responder
    catalog: Catalog
    text: str
    now: datetime
    explain: bool
    memory: bytes | None
    """What the session remembered before this turn."""
    history: Messages | None = None
    """A transcript to rebuild `memory` from."""
    queued: float = field(default_factory=time.perf_counter)
    draft: Draft | None = None
    outcome: Action | None = None
    new_memory: bytes | None = None


def run_steps(steps: list[Step]) -> list[Draft | Exception]:
    """Advance each step to its reply or its action. One that fails takes no other with it."""
    began = time.perf_counter()
    results: list[Draft | Exception] = []
    batches: dict[Responder, list[tuple[int, Draft]]] = {}
    for index, step in enumerate(steps):
        metrics.observe_stage("queue", began - step.queued)
        try:
            draft = _prepare(step)
        except Exception as error:
            results.append(error)
        else:
            results.append(draft)
            batches.setdefault(step.responder, []).append((index, draft))
    metrics.observe_stage("link", time.perf_counter() - began)
    for responder, batch in batches.items():
        try:
            _advance(responder, [(steps[index], draft) for index, draft in batch])
        except Exception as error:
            for index, _ in batch:
                results[index] = error if len(batch) == 1 else _run_alone(steps[index])
    return results


def _prepare(step: Step) -> Draft:
    if step.draft is None:
        return _start(step)
    if step.outcome is not None:
        step.draft.settle(step.outcome)
    return step.draft


def _start(step: Step) -> Draft:
    if step.history:
        step.memory = step.responder.recall(step.history, step.catalog, now=step.now).to_bytes()
        step.history = None
    memory = Memory() if step.memory is None else Memory.from_bytes(step.memory)
    step.draft = step.responder.start(step.text, memory, step.catalog, now=step.now, explain=step.explain)
    return step.draft


def _advance(responder: Responder, batch: list[tuple[Step, Draft]]) -> None:
    metrics.BATCH_SIZE.observe(len(batch))
    for stage, seconds in responder.advance([draft for _, draft in batch]).items():
        metrics.observe_stage(stage, seconds)
    for step, draft in batch:
        if draft.reply is not None:
            step.new_memory = draft.memory.to_bytes()


def _run_alone(step: Step) -> Draft | Exception:
    """From the beginning, since a batch that failed leaves its drafts half done."""
    try:
        draft = _start(step)
        _advance(step.responder, [(step, draft)])
        if step.outcome is not None:
            _advance(step.responder, [(step, _prepare(step))])
    except Exception as error:
        return error
    return draft
