"""The simulated user, talking to an assistant that is not the model's own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from graphtalk.dialogue.reply import Reply
from graphtalk.kb import Row
from graphtalk.seq2seq.values import canonical
from graphtalk.simulator.acts import Act
from graphtalk.simulator.agenda import Agenda
from graphtalk.simulator.delexicalizer import Context, Delexicalizer, hint
from graphtalk.simulator.grounding import GroundedGoal
from graphtalk.simulator.transcript import Transcript
from graphtalk.simulator.verification import Verdict
from graphtalk.simulator.vocabulary import ASSISTANT, REFERENCE, Tokens, placeholder
from graphtalk.text.tokens import squash


class Conversation(Protocol):
    replies: list[Reply]

    def say(self, text: str) -> Reply: ...

    def test(self) -> dict[str, Any]:
        """The conversation so far, as a line of a test file."""


Respondent = Callable[[Mapping[str, Row]], Conversation]
"""Opens a conversation. It is given, by table, what the operator says on confirming a booking."""


class Listener:
    """Reads an assistant's responses into a transcript. The user knows of a row only what they say."""

    def __init__(self, transcript: Transcript, delexicalizer: Delexicalizer) -> None:
        self._transcript, self._delexicalizer = transcript, delexicalizer
        self._hints = {
            (name, slot): {hint(value)}
            for name, goal in transcript.goals.items()
            for slot, value in goal.facts.items()
            if slot == REFERENCE or not goal.table.key
        }
        self.operator = {
            name: {slot: goal.facts[slot] for table, slot in self._hints if table == name}
            for name, goal in transcript.goals.items()
        }
        transcript.live = True
        transcript.goals = {
            name: replace(goal, facts={}, day=_service_day(goal, transcript.goals))
            for name, goal in transcript.goals.items()
        }

    def hear(self, response: str) -> Tokens:
        transcript, before = self._transcript, self._transcript.progress
        name = before.topic if before.topic in transcript.goals else next(iter(transcript.goals))
        goal = transcript.goals[name]
        hints = {slot: known for slot, known in self._hints.items() if slot[0] == name}
        tokens, values = self._delexicalizer.read(ASSISTANT, response, Context([name], hints, name))
        now, key = before.after(ASSISTANT, tokens), goal.table.key or ""
        told, given, acts = (
            dict(now.told),
            now.given,
            set(now.acts) - {Act("ask", slot) for table, slot in now.told if table == name},
        )
        listed = tokens.count(placeholder(name, key)) > 1 and not before.named(name)
        if Agenda(goal, before).wishes:
            given, listed = before.given, False  # a row that is offered this early may not meet the rest of the goal
        elif (name, key) in values and not before.named(name):
            self._choose(goal, _first_fitting(goal, response) or values[name, key])
        for detail in goal.table.details if Act("offer") in acts else ():
            wish, heard = goal.goal.inform.get(detail.name), values.get((name, detail.name))
            if (
                detail.kind in ("number", "time")
                and wish
                and heard
                and canonical(detail, wish) != canonical(detail, heard)
            ):
                told.pop((name, detail.name), None)  # read back wrongly, so it is said again
                acts = acts - {Act("offer")} | {Act("ask", detail.name)}
        transcript.choosing = listed
        transcript.add(
            ASSISTANT, tokens, response, replace(now, topic=before.topic, told=told, given=given, acts=frozenset(acts))
        )
        return tokens

    def _choose(self, goal: GroundedGoal, row: str) -> None:
        """A service's stop that was to be this goal's row follows the row that is offered."""
        goal.facts[goal.table.key or ""] = row
        for other in self._transcript.goals.values():
            for slot, table in other.stops.items():
                if table == goal.goal.domain and (other.goal.domain, slot) not in self._transcript.progress.told:
                    other.goal.inform[slot] = row


def _service_day(service: GroundedGoal, goals: Mapping[str, GroundedGoal]) -> str | None:
    """That of the booking where it ends, or else where it starts, or else of any goal. Unsaid, it would be today."""
    if service.table.key or service.table.slot("date"):
        return None
    others = [*(goals[name] for name in reversed([*service.stops.values()])), *goals.values()]
    days = (
        other.goal.inform.get(slot.name)
        for other in others
        for slot in other.table.details + other.table.columns
        if slot.kind in ("date", "weekday")
    )
    return next(filter(None, days), None)


def _first_fitting(goal: GroundedGoal, response: str) -> str | None:
    """Of the rows that a response names, the first that meets the goal."""
    assert goal.index
    names = (goal.index.rows[at][goal.table.key or ""] for at in goal.index.find(tuple(goal.conditions.values())))
    return min(
        (name for name in names if name in response), key=lambda name: (response.index(name), -len(name)), default=None
    )


def verify_replies(goals: Mapping[str, GroundedGoal], replies: Sequence[Reply]) -> Verdict:
    """Coverage by the assistant's own record: what it searched by, the cells that it told, and what it booked."""
    met, errors = [], []
    for name, goal in goals.items():
        sources = {squash(name), squash(goal.index.source if goal.index else name)}
        headers = goal.index.headers if goal.index else {}
        cells = [(e, reply.response) for reply in replies for e in reply.entities if squash(e.table or "") in sources]
        bookings = [a for reply in replies for a in reply.actions if squash(a.table) in sources and a.type == "book"]
        lookups = [lookup for reply in replies for lookup in reply.lookups if squash(lookup.table) in sources]
        searched = {squash(column) for lookup in lookups for column in lookup.where}
        # The row that the talk came to rest on.
        row = next((e.row for e, _ in reversed(cells) if e.source == "kb" and e.row is not None), None)
        stated = {squash(e.column or "") for e, _ in cells if e.row == row or e.source != "kb"}
        about = " ".join(response for e, response in cells if e.row == row).lower()
        slots = [bool(bookings)] * (goal.goal.book and bool(goal.index))
        for slot, value in goal.goal.inform.items():
            if goal.index and slot in goal.conditions:
                found = row is not None and row in goal.index.find((goal.conditions[slot],))
                slots.append(found and (slot == goal.table.key or value == name or squash(headers[slot]) in searched))
            else:
                slots.append(bool(bookings) and goal.is_booked(slot, value or "", bookings[-1].details.get(slot)))
                errors += [f"The {name} was booked with another {slot} than {value}."] * (
                    bool(bookings) and not slots[-1]
                )
        for column in (column for column in goal.table.columns if column.name in goal.goal.request):
            in_words = column.kind == "flag" and any(label.lower() in about for label in (column.name, *column.labels))
            slots.append(in_words or squash(headers.get(column.name, column.name)) in stated)
        met += slots or [bool(cells)]
    return Verdict(sum(met) / len(met), errors)
