"""Lets a trained simulator's user side play a goal, in place of the agenda."""

from graphtalk.kb import KnowledgeBase
from graphtalk_model.evaluation.closed_loop.acts import Message, Reading, Wishes
from graphtalk_model.evaluation.closed_loop.goals import Goal
from graphtalk_model.evaluation.closed_loop.world import World
from graphtalk_model.evaluation.simulator.live_user import LiveUsers


class LearnedUsers:
    def __init__(self, model: str, kb: KnowledgeBase, world: World) -> None:
        self._users = LiveUsers(model, kb)
        self._world = world

    def start(self, goal: Goal, seed: int) -> "LearnedUser":
        return LearnedUser(goal, self._world, self._users, seed)


class LearnedUser:
    """It is judged on what it has said: a part of the goal that it never brings up is no fault of the assistant's."""

    def __init__(self, goal: Goal, world: World, users: LiveUsers, seed: int) -> None:
        self.gave_up: str | None = None
        self.repeats = 0
        self._world = world
        self._table = goal[0].table
        self._books = {task.table for task in goal if task.booking}
        self._asked: dict[str, tuple[str, ...]] = {}
        goals = [
            {
                "domain": task.table,
                "inform": {**task.final, **(task.booking.details if task.booking else {})},
                "request": list(task.questions),
                "book": task.booking is not None,
            }
            for task in goal
        ]
        self._user = users.start(goals, seed)

    def speak(self, response: str | None, reading: Reading) -> Message | None:
        said = self._user.say(response)
        if said is None:
            return None
        self._table = table = said.domain if said.domain in self._world.tables else self._table
        facts = self._world.tables[table]
        state = said.state.get(table, {})
        columns = {column.name for column in facts.schema.columns}
        asked = tuple(name for name in said.requested if name in columns)
        self._asked[table] = tuple(dict.fromkeys(self._asked.get(table, ()) + asked))
        details = {name: value for name, value in state.items() if name not in columns}
        wishes = Wishes(
            table,
            {name: value for name, value in state.items() if name in columns},
            questions=self._asked[table],
            details=details if details and table in self._books else None,
        )
        return Message(said.content, wishes, asked)
