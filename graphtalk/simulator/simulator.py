"""Generates dialogues from goals, as plain text with state labels."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Literal

import numpy as np
from msgspec import Struct

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.simulator.critic import FLAWLESS, Critic, Merit
from graphtalk.simulator.delexicalizer import Context, Delexicalizer, hint
from graphtalk.simulator.director import Director, State
from graphtalk.simulator.goals import Goal, check_goals, encode, feature_names
from graphtalk.simulator.network import Network, open_graphs
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.quantities import MONEY
from graphtalk.simulator.rollouts import Rollout, converse
from graphtalk.simulator.scene import Part, cast
from graphtalk.simulator.spec import read_spec
from graphtalk.simulator.vocabulary import ROLES, USER, Tokens, Vocabulary
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import check_message

DEFAULT_SIMULATOR = "town-sim"
MESSAGES_LIMIT = 40
TEMPERATURE_LIMIT = 2.0
SEED_LIMIT = 2**63 - 1
# The candidates drawn in each round, for the dialogues that have no flawless one yet.
ROUNDS = (1, 2, 3)

Scene = tuple[Mapping[str, Part], Tokens | None]
"""One dialogue's parts, and its first message if that is given."""


class Message(Struct, frozen=True, omit_defaults=True):
    role: str
    content: str
    delexicalized: str
    state: State | None = None
    """On a user's message: by domain, every value that the user has given so far."""


class Dialogue(Struct, frozen=True):
    id: str
    goals: list[Goal]
    ended: Literal["finished", "max_messages"]
    coverage: float
    messages: list[Message]


@dataclass(frozen=True, kw_only=True)
class Options:
    first_utterance: str | None = None
    max_messages: int = 22
    temperature: float = 0.7
    lexicalize: bool = True

    def __post_init__(self) -> None:
        if self.first_utterance is not None:
            check_message(self.first_utterance)
        if not 2 <= self.max_messages <= MESSAGES_LIMIT:
            raise InputError(f"max_messages is {self.max_messages}. Give 2 to {MESSAGES_LIMIT}.")
        if not 0 <= self.temperature <= TEMPERATURE_LIMIT:
            raise InputError(f"The temperature is {self.temperature}. Give 0 to {TEMPERATURE_LIMIT:g}.")


def choose_seed(seed: int | None) -> int:
    if seed is not None and not 0 <= seed <= SEED_LIMIT:
        raise InputError(f"The seed is {seed}. Give 0 to {SEED_LIMIT}.")
    return secrets.randbits(32) if seed is None else seed


class Simulator:
    def __init__(self, bundle: Bundle, device: Device) -> None:
        self.bundle = bundle
        self.spec = read_spec(bundle)
        self.schema = self.spec.schema
        self.network = Network(open_graphs(bundle, device), Vocabulary(self.spec.tokens))
        self.critic = Critic(self.spec)
        self.lexicon = Lexicon([token for token in self.spec.tokens if token.isalpha()], MONEY)

    def catalog(self, kb: KnowledgeBase | None = None) -> Catalog:
        """Index `kb`, or the tables that the bundle carries. Keep the result: it is slow on a large KB."""
        return Catalog(self.schema, kb or KnowledgeBase(self.bundle.read_json("kb.json", dict[str, Table])))

    def check(self, goals: object) -> list[Goal]:
        """One dialogue's goals, from JSON's lists and objects. Raises InputError on an unknown domain or slot."""
        return check_goals(goals, self.schema, self.spec.features)

    def simulate(
        self,
        goals: Sequence[Sequence[Goal]],
        catalog: Catalog,
        options: Options,
        *,
        seed: int,
        first: int = 0,
        stop: Event | None = None,
    ) -> list[Dialogue]:
        """A dialogue for each list of goals, numbered from `first`. Each depends on the seed and its number alone."""
        scenes = []
        for number, wanted in enumerate(goals, first):
            opening = None
            if options.first_utterance is not None:
                opening, wanted = self._read_opening(options.first_utterance, wanted, catalog)
            scenes.append((cast(wanted, catalog, self.spec, np.random.default_rng([seed, number])), opening))
        chosen = self.select(scenes, options, seed=seed, first=first, stop=stop)
        return [_dialogue(f"{seed}-{number}", *best, options) for number, best in enumerate(chosen, first)]

    def select(
        self, scenes: Sequence[Scene], options: Options, *, seed: int, first: int, stop: Event | None = None
    ) -> list[tuple[Merit, Rollout]]:
        """For each scene, the best of its candidates."""
        best: dict[int, tuple[Merit, Rollout]] = {}
        for attempt, candidates in enumerate(ROUNDS if options.temperature else ROUNDS[:1], 1):
            drawn = []
            for number, (parts, opening) in enumerate(scenes, first):
                for candidate in range(candidates) if number not in best or best[number][0] < FLAWLESS else ():
                    rollout = self.rollout(parts, np.random.default_rng([seed, number, attempt, candidate]))
                    if opening is not None:
                        rollout.add(USER, opening, options.first_utterance)
                    drawn.append((number, rollout))
            if not drawn:
                break
            converse(self.network, [rollout for _, rollout in drawn], options.max_messages, options.temperature, stop)
            for number, rollout in drawn:
                merit = self._merit(rollout)
                if number not in best or merit > best[number][0]:
                    best[number] = merit, rollout
        return list(best.values())

    def rollout(self, parts: Mapping[str, Part], generator: np.random.Generator) -> Rollout:
        """A directed dialogue that has not begun."""
        goals = [Goal(name, part.goal.inform, part.answers, part.goal.book) for name, part in parts.items()]
        names = [feature_names(goal, observed=True) for goal in goals]
        director = Director(parts, self.critic, self.network.vocabulary)
        return Rollout(encode(names, self.spec.features), generator, director)

    def _merit(self, rollout: Rollout) -> Merit:
        assert rollout.director
        goals = [part.goal for part in rollout.director.parts.values()]
        return self.critic.merit(goals, rollout.messages, finished=rollout.finished, forced=rollout.director.forced)

    def _read_opening(self, text: str, goals: Sequence[Goal], catalog: Catalog) -> tuple[Tokens, list[Goal]]:
        """The tokens of a first utterance, and the goals with the values that it adds to them."""
        hints = {(goal.domain, slot): {hint(value)} for goal in goals for slot, value in goal.inform.items() if value}
        context = Context([goal.domain for goal in goals], hints, goals[0].domain)
        message = Delexicalizer(catalog, catalog.linker, self.lexicon).read(USER, text, context)
        told = Progress(self.critic.reader).after(USER, message.tokens).told
        completed = []
        for goal in goals:
            said = {
                slot: value or message.values[table, slot]
                for (table, slot), value in told.items()
                if table == goal.domain
            }
            inform = goal.inform | {slot: goal.inform.get(slot) or value for slot, value in said.items()}
            completed += self.check([Goal(goal.domain, inform, goal.request, goal.book)])
        return message.tokens, completed


def _dialogue(name: str, merit: Merit, rollout: Rollout, options: Options) -> Dialogue:
    assert rollout.director
    messages = []
    for at, (tokens, line) in enumerate(zip(rollout.messages, rollout.director.lines, strict=True)):
        bare = " ".join(tokens)
        state = line.state if at % 2 == USER else None
        messages.append(Message(ROLES[at % 2], line.content if options.lexicalize else bare, bare, state))
    goals = [part.goal for part in rollout.director.parts.values()]
    return Dialogue(name, goals, "finished" if merit.finished else "max_messages", round(merit.coverage, 4), messages)
