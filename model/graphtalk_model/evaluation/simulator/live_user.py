"""The user's side of a simulator, talking to an assistant that is not its own."""

import numpy as np

from graphtalk.kb import KnowledgeBase
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Options, Simulator
from graphtalk.simulator.delexicalizer import Delexicalizer
from graphtalk.simulator.live import Listener
from graphtalk.simulator.progress import DONT_CARE
from graphtalk.simulator.rollouts import add_messages
from graphtalk.simulator.simulator import Task
from graphtalk.simulator.transcript import Line
from graphtalk.simulator.vocabulary import ASSISTANT, USER

PATIENCE = 15
"""The most messages that a user sends."""


class LiveUsers:
    def __init__(self, model: str, kb: KnowledgeBase) -> None:
        self._simulator = Simulator(Bundle.open(model), Device("cpu"))
        self._catalog = self._simulator.catalog(kb)
        self._delexicalizer = self._simulator.delexicalizer(self._catalog)

    def start(self, goals: object, seed: int) -> "LiveUser":
        """`goals` are as POST /simulate takes them."""
        task = self._simulator.task(self._simulator.check(goals), self._catalog, seed, 0)
        return LiveUser(self._simulator, self._delexicalizer, task, np.random.default_rng([seed, 0, 1]))


class LiveUser:
    def __init__(
        self, simulator: Simulator, delexicalizer: Delexicalizer, task: Task, generator: np.random.Generator
    ) -> None:
        self._network = simulator.network
        self._rollout, self._transcript = simulator.begin(task, generator)
        self._listener = Listener(self._transcript, delexicalizer)
        self._turn = self._network.start([self._rollout.goals])

    def say(self, response: str | None) -> Line | None:
        """Answer the assistant, or with None, open. Gives None once the user has finished.

        The line's state leaves out the slots that the user does not care about.
        """
        if response is not None:
            if self._transcript.farewell or len(self._rollout.messages) >= PATIENCE:
                return None
            self._turn = self._network.listen(USER, self._turn, [self._listener.hear(response)])
        add_messages(self._network, USER, self._turn, [self._rollout], Options.temperature)
        # The assistant's side listens too, since the user's attends to its contexts.
        self._turn = self._network.listen(ASSISTANT, self._turn, self._rollout.messages[-1:])
        line = self._transcript.lines[-1]
        wishes = {
            name: {slot: value for slot, value in said.items() if value != DONT_CARE}
            for name, said in line.state.items()
        }
        return line._replace(state=wishes)
