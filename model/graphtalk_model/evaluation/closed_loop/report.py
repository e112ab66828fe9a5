"""Sums up episodes, and writes the bad ones out for reading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from graphtalk_model.evaluation.closed_loop.episode import Episode
from graphtalk_model.evaluation.closed_loop.goals import Task


def percent(count: int, total: int) -> float:
    return round(100 * count / total, 1) if total else 0.0


def summarise(episodes: Sequence[Episode]) -> dict[str, Any]:
    won = [episode for episode in episodes if not episode.failure]
    errors = Counter(error.kind for episode in episodes for error in episode.errors)
    played = Counter(kind for episode in episodes for kind in episode.kinds)
    succeeded = Counter(kind for episode in won for kind in episode.kinds)
    return {
        "goals": len(episodes),
        "success": percent(len(won), len(episodes)),
        "success_without_repeats": percent(sum(not episode.repeats for episode in won), len(episodes)),
        "turns": round(sum(len(episode.exchanges) for episode in episodes) / len(episodes), 2),
        "fact_errors": errors.total(),
        "fact_errors_by_kind": dict(errors.most_common()),
        "failures_by_cause": dict(Counter(e.failure.cause for e in episodes if e.failure).most_common()),
        "success_by_kind": {
            kind: {"goals": played[kind], "success": percent(succeeded[kind], played[kind])} for kind in sorted(played)
        },
    }


def transcripts(episodes: Sequence[Episode]) -> str:
    """Each episode that failed or had a fact error."""
    bad = [(number, episode) for number, episode in enumerate(episodes, 1) if episode.failure or episode.errors]
    return "".join("\n".join(_lines(number, episode)) + "\n\n" for number, episode in bad)


def _lines(number: int, episode: Episode) -> Iterator[str]:
    yield f"# Goal {number}: " + (": ".join(episode.failure) if episode.failure else "succeeded, with a fact error")
    yield from (f"# {_describe(task)}" for task in episode.goal)
    for exchange in episode.exchanges:
        reply = exchange.reply
        yield f"user: {exchange.text}"
        yield from (f"      [lookup {each.table} {each.where}: {each.matches}]" for each in reply.lookups)
        yield from (f"      [book {each.table} row {each.row} {each.details}: {each.status}]" for each in reply.actions)
        yield f"bot:  {reply.response}"
        yield from (f"      ! {error.kind} error: {error.detail}" for error in exchange.errors)


def _describe(task: Task) -> str:
    parts = [f"{task.table} {dict(task.first)}"]
    if task.twist != "plain":
        parts.append(task.twist + (f" to {dict(task.final)}" if task.final != task.first else ""))
    parts += [f"{slot} from the {table}" for slot, table in task.carried.items()]
    if task.questions:
        parts.append("asks " + ", ".join(task.questions))
    if task.booking:
        parts.append(f"books {task.booking.details}" + (f", {task.booking.setback}" if task.booking.setback else ""))
    return "; ".join(parts)
