"""The simulated operator, who confirms, refuses or fails each booking."""

import string
from random import Random

from msgspec.structs import replace

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq.schema import Column
from graphtalk_model.evaluation.closed_loop.goals import Goal, Setback
from graphtalk_model.evaluation.closed_loop.wording import names_of
from graphtalk_model.evaluation.closed_loop.world import World

_COLOURS = ("black", "white", "red", "blue", "grey", "yellow")
_MAKES = ("Toyota", "Skoda", "Ford", "Volvo", "Honda")


class BookingDesk:
    def __init__(self) -> None:
        self._random = Random(0)
        self._setbacks: dict[str, Setback | None] = {}
        self._facts: dict[str, tuple[Column, ...]] = {}
        self._refused: list[dict[str, str | int]] = []

    def expect(self, world: World, goal: Goal, random: Random) -> None:
        """Get ready for a new conversation."""
        self._random = random
        self._setbacks = {task.table: task.booking.setback for task in goal if task.booking}
        self._facts = {name: facts.schema.columns for name, facts in world.tables.items() if not facts.rows}
        self._refused = []

    def __call__(self, action: Action) -> Action:
        """A table's first attempt meets the goal's setback. Details that were refused once stay refused."""
        setback = self._setbacks.pop(action.table, None)
        if setback == "refused" or action.details in self._refused:
            self._refused.append(action.details)
            return replace(action, status="refused", message=self._random.choice((None, "We are full then.")))
        if setback:
            return replace(action, status=setback)
        reference = "".join(self._random.choices(string.ascii_uppercase + string.digits, k=8))
        facts = {column.name: self._make_up(column) for column in self._facts.get(action.table, ())}
        return replace(action, status="confirmed", reference=reference, facts=facts)

    def _make_up(self, column: Column) -> str:
        if any("number" in name for name in names_of(column)):
            return f"07700 900{self._random.randrange(1000):03}"
        return f"{self._random.choice(_COLOURS)} {self._random.choice(_MAKES)}"
