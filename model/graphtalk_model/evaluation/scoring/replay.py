"""Predicts each pass of recorded dialogues from their true history, as the GCN-SeA paper's protocol has it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tqdm import trange

from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.grammar import Progress
from graphtalk.seq2seq.responder import Responder
from graphtalk.seq2seq.search import Path, Search
from graphtalk_model.corpora.dialogue import Dialogue
from graphtalk_model.training.lessons.imitation import Imitation

_SIDE_BY_SIDE = 32
_MOST_PASSES = 8
_MOST_BEHIND = 3.5
"""A turning is taken while it is within this many nats of the likeliest whole pass."""


class Prediction(NamedTuple):
    is_lookup: bool
    """Whether the corpus made a lookup here. Only for choosing what to score."""
    passes: list[tuple[Progress, float]]
    """Each with its negative log-probability. The greedy one is first."""


class Alternatives(Search):
    """Goes on after the greedy pass, to those that begin with the likeliest other turnings."""

    paths: tuple[Path, ...] = ()

    def _accept(self, path: Path) -> bool:
        self.found = self.found or path
        self.paths += (path,)
        return len(self.paths) == _MOST_PASSES

    def _most_cost(self) -> float:
        return min(path.cost for path in self.paths) + _MOST_BEHIND if self.paths else super()._most_cost()


def predict(
    responder: Responder, catalog: Catalog, dialogues: Sequence[Dialogue], *, grounded: bool, alternatives: bool
) -> Iterator[list[Prediction]]:
    """For each dialogue, a prediction for each of its lookups and responses."""
    teacher = Imitation(catalog, responder.settings, responder.lexicon)
    kind = Alternatives if alternatives else Search
    for start in trange(0, len(dialogues), _SIDE_BY_SIDE, desc="Predicting", unit="batch", leave=False, disable=None):
        going = [teacher.lessons(dialogue) for dialogue in dialogues[start : start + _SIDE_BY_SIDE]]
        found: list[list[Prediction]] = [[] for _ in going]
        while due := {row: lesson for row, lessons in enumerate(going) if (lesson := next(lessons, None))}:
            states = [lesson.features.state for lesson in due.values()]
            searches = responder.writer.write(states, defaultdict(float), grounded=grounded, search=kind)
            for (row, lesson), search in zip(due.items(), searches, strict=True):
                paths = search.paths if isinstance(search, Alternatives) else filter(None, [search.found])
                found[row].append(Prediction(lesson.target[0].kind == "find", [(p.progress, p.cost) for p in paths]))
        yield from found
