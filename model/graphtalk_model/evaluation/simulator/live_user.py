"""The user's side of a simulator, talking to an assistant that is not its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphtalk.kb import KnowledgeBase
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.linking import Linker
from graphtalk.simulator import Options, Simulator
from graphtalk.simulator.delexicalizer import Context, Delexicalizer
from graphtalk.simulator.director import State
from graphtalk.simulator.rollouts import add_messages
from graphtalk.simulator.scene import Part, cast
from graphtalk.simulator.vocabulary import ASSISTANT, USER

PATIENCE = 15
"""The most messages that a user sends."""


class Utterance(NamedTuple):
    content: str
    state: State
    """All that the user has said so far."""
    domain: str | None
    requested: list[str]
    """The slots of `domain` that this message asks for."""


class LiveUsers:
    def __init__(self, model: str, kb: KnowledgeBase) -> None:
        self._simulator = simulator = Simulator(Bundle.open(model), Device("cpu"))
        self._catalog = simulator.catalog(kb)
        linker = Linker(simulator.schema, self._catalog.tables, every_column=True)
        self._delexicalizer = Delexicalizer(self._catalog, linker, simulator.lexicon)

    def start(self, goals: object, seed: int) -> "LiveUser":
        """`goals` are as POST /simulate takes them."""
        generator = np.random.default_rng(seed)
        parts = cast(self._simulator.check(goals), self._catalog, self._simulator.spec, generator)
        # The user knows of a row only what the assistant goes on to say.
        unknowing = {domain: replace(part, facts={}) for domain, part in parts.items()}
        return LiveUser(self._simulator, self._delexicalizer, unknowing, generator)


class LiveUser:
    def __init__(
        self,
        simulator: Simulator,
        delexicalizer: Delexicalizer,
        parts: Mapping[str, Part],
        generator: np.random.Generator,
    ) -> None:
        self._network, self._delexicalizer = simulator.network, delexicalizer
        self._rollout = simulator.rollout(parts, generator)
        self._turn = self._network.start([self._rollout.goals])

    def say(self, response: str | None) -> Utterance | None:
        """Answer the assistant, or with None, open. Gives None once the user has finished."""
        rollout, director = self._rollout, self._rollout.director
        assert director
        if response is not None:
            context = Context(list(director.parts), topic=director.progress.topic)
            heard = self._delexicalizer.read(ASSISTANT, response, context)
            for (table, slot), value in heard.values.items():
                director.parts[table].facts[slot] = value
            rollout.add(ASSISTANT, heard.tokens, response)
            self._turn = self._network.listen(USER, self._turn, [heard.tokens])
            if self._turn.end[0] > 0 or len(rollout.messages) >= 2 * PATIENCE:
                return None
        add_messages(self._network, USER, self._turn, [rollout], Options.temperature)
        # The assistant's side listens too, since the user's attends to its contexts.
        self._turn = self._network.listen(ASSISTANT, self._turn, rollout.messages[-1:])
        topic = director.progress.topic
        requested = [slot for table, slot in director.progress.open_questions if table == topic]
        return Utterance(*director.lines[-1], topic, requested)
