"""Judges generated text by the goals alone: what it covers, and whether it strays, loops or swaps roles."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graphtalk.simulator.goals import Goal
from graphtalk.simulator.mentions import Reader
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.spec import Spec
from graphtalk.simulator.vocabulary import Tokens, sentences


class Merit(NamedTuple):
    """The greater is the better dialogue."""

    on_topic: bool
    """It enters every domain of the goals, and no other."""
    finished: bool
    coverage: float
    soundness: int
    """Minus the number of messages that loop, swap roles or had to be forced."""


FLAWLESS = Merit(True, True, 1.0, 0)


def trigrams(tokens: Tokens) -> Iterator[str]:
    return (" ".join(tokens[at : at + 3]) for at in range(len(tokens) - 2))


class Critic:
    def __init__(self, spec: Spec) -> None:
        self.reader = Reader(spec.schema)
        self._role_phrases = [frozenset(phrases) for phrases in spec.role_phrases]
        self._topics = {word: table for table, words in spec.topic_words.items() for word in words}

    def strays(self, sentence: Tokens, domains: Collection[str]) -> bool:
        return any(table not in domains for table in (*self.reader.read(sentence).tables, *self._marks(sentence)))

    def mixes(self, sentence: Tokens) -> bool:
        """Whether it gives one table's values in another's words: "a place to stay that serves [restaurant.food]"."""
        tables = {slot[0] for slot in self.reader.read(sentence).values if slot not in self.reader.keys}
        return bool(tables) and len(tables | self._marks(sentence)) > 1

    def swaps_roles(self, role: int, tokens: Tokens) -> bool:
        """Whether it sounds more like the other speaker."""
        phrases = set(trigrams(tokens))
        return len(phrases & self._role_phrases[1 - role]) > len(phrases & self._role_phrases[role])

    def merit(self, goals: Sequence[Goal], messages: Sequence[Tokens], *, finished: bool, forced: int = 0) -> Merit:
        domains = {goal.domain for goal in goals}
        progress, faults = Progress(self.reader), forced
        for at, message in enumerate(messages):
            progress = progress.after(at % 2, message)
            faults += message in messages[:at] or self.swaps_roles(at % 2, message)
        strayed = any(self.strays(sentence, domains) for message in messages for sentence in sentences(message))
        return Merit(not strayed and domains <= set(progress.tables), finished, progress.coverage(goals), -faults)

    def _marks(self, sentence: Tokens) -> set[str]:
        return set(filter(None, map(self._topics.get, [*sentence, *trigrams(sentence)])))
