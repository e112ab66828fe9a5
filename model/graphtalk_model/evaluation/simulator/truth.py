"""Checks simulated dialogues with what shares no code with the simulator: the closed-loop judge, and an assistant."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from graphtalk.dialogue.reply import Action, Details
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.simulator import Dialogue
from graphtalk.simulator.grounding import GroundedGoal
from graphtalk.simulator.progress import DONT_CARE
from graphtalk.simulator.transcript import State
from graphtalk.simulator.vocabulary import REFERENCE
from graphtalk.testing.sandbox import Sandbox
from graphtalk.text.dates import read_date
from graphtalk.text.tokens import squash
from graphtalk_model.evaluation.closed_loop.acts import Message, Wishes
from graphtalk_model.evaluation.closed_loop.judge import Judge
from graphtalk_model.evaluation.closed_loop.mentions import Lexicon
from graphtalk_model.evaluation.closed_loop.world import NOW, World


class FactChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._world = World(catalog.schema, {name: table.rows for name, table in catalog.tables.items()})
        self._lexicon = Lexicon(self._world)

    def errors(self, dialogue: Dialogue, goals: Mapping[str, GroundedGoal]) -> Iterator[str]:
        """An exchange is about the domain whose state last changed, or which the user's message names first."""
        judge, table, before, booked = Judge(self._world, self._lexicon), dialogue.goals[0].domain, State(), set()
        for user, assistant in zip(dialogue.messages[::2], dialogue.messages[1::2], strict=False):
            state = user.state or {}
            silent = [
                name for name, goal in goals.items() if not goal.goal.inform and f"[{name}." in assistant.delexicalized
            ]
            named = [name for name in goals if name not in state and name in user.content.lower()]
            table = next(iter([name for name in state if state[name] != before.get(name)] + named + silent), table)
            goal, before = goals[table], state
            said = {slot: value for slot, value in state.get(table, {}).items() if value != DONT_CARE}
            details = {slot: value for slot, value in said.items() if goal.table.slot(slot) in goal.table.details}
            wishes = Wishes(table, {s: v for s, v in said.items() if s not in details}, details=details or None)
            outcome = [cell for slot, cell in goal.facts.items() if slot == REFERENCE or not goal.table.key]
            actions = []
            if table not in booked and any(cell in assistant.content for cell in outcome):
                booked.add(table)
                actions.append(_booking(goal))
            asked = tuple(slot for slot in goal.goal.request if goal.table.key and slot in user.content.lower())
            for error in judge.read(Message(user.content, wishes, asked), assistant.content, actions).errors:
                yield f"{assistant.content} ({error.detail})"


def _booking(goal: GroundedGoal) -> Action:
    """The booking that the goal asks for."""
    details: Details = {}
    for slot in goal.table.details:
        if value := goal.goal.inform.get(slot.name):
            day = read_date(value, NOW.date()) if slot.kind == "date" else None
            details[slot.name] = str(day.date) if day else int(value) if value.isdecimal() else value
    facts = {slot: cell for slot, cell in goal.facts.items() if slot != REFERENCE}
    rows = goal.index.rows if goal.index else ()
    return Action(
        table=goal.table.name,
        row=next((at for at, row in enumerate(rows) if facts.items() <= row.items()), None),
        item=facts if goal.index else None,
        details=details,
        status="confirmed",
        reference=goal.facts.get(REFERENCE),
        facts={} if goal.index else facts,
    )


def labels_read(
    dialogue: Dialogue, goals: Mapping[str, GroundedGoal], assistant: Sandbox
) -> Iterator[tuple[str, bool]]:
    """For each search condition in the state labels, whether the assistant takes it from the same message."""
    conversation = assistant({})
    turns = [(message.content, message.state or {}) for message in dialogue.messages[::2]]
    for (_, before), (text, state) in pairwise([("", {}), *turns]):
        lookups = conversation.say(text).lookups
        for table, said in state.items():
            where = {squash(c): str(v) for found in lookups if found.table == table for c, v in found.where.items()}
            for slot, value in said.items() - before.get(table, {}).items():
                if slot != goals[table].table.key and slot in goals[table].conditions and value != DONT_CARE:
                    yield f"{text} ({slot}: {value})", squash(value) in squash(where.get(squash(slot), ""))
