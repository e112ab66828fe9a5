"""Draws goals like those that a model was trained on."""

import numpy as np

from graphtalk.errors import InputError
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.simulator.goals import Goal
from graphtalk.simulator.grounding import ground
from graphtalk.simulator.spec import Spec

MOST_DOMAINS = 3


class GoalSampler:
    def __init__(self, spec: Spec, catalog: Catalog) -> None:
        self._shapes: dict[str, list[tuple[Goal, int]]] = {}
        for goal, count in spec.shapes:
            try:
                ground([goal], catalog, spec, np.random.default_rng(0))
            except InputError:
                continue  # this KB lacks the table, or a column
            self._shapes.setdefault(goal.domain, []).append((goal, count))
        if not self._shapes:
            raise InputError("The knowledge base can meet none of the goals that the model knows. Give --goals.")
        self._services = {table.name for table in spec.schema.tables if table.key is None}

    def sample(self, seed: int, number: int) -> list[Goal]:
        """One to three goals, with their values left to be chosen. Each size, and each domain, is as likely."""
        generator = np.random.default_rng([seed, number, 0, 1])  # a stream that no dialogue draws from
        size = generator.integers(1, min(MOST_DOMAINS, len(self._shapes)) + 1)
        goals = []
        for domain in sorted(generator.permutation(list(self._shapes))[:size], key=self._services.__contains__):
            shapes, counts = zip(*self._shapes[domain], strict=True)
            goals.append(shapes[generator.choice(len(shapes), p=np.array(counts) / sum(counts))])
        return goals
