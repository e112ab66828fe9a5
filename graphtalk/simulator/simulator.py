"""Generates dialogues from goals, as plain text with state labels."""

import secrets
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct

from graphtalk.errors import InputError
from graphtalk.kb import KnowledgeBase, Table
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.seq2seq.catalog import Catalog
from graphtalk.seq2seq.linking import Linker
from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.values import canonical
from graphtalk.simulator.delexicalizer import Context, Delexicalizer, hint
from graphtalk.simulator.goals import Goal, check_goals, encode, feature_names
from graphtalk.simulator.grounding import GroundedGoal, ground, same_value
from graphtalk.simulator.live import Conversation, Listener, Respondent, verify_replies
from graphtalk.simulator.network import Network, open_graphs
from graphtalk.simulator.progress import DONT_CARE, Progress
from graphtalk.simulator.quantities import MONEY
from graphtalk.simulator.rollouts import Rollout, converse
from graphtalk.simulator.spec import read_spec
from graphtalk.simulator.transcript import Language, State, Transcript
from graphtalk.simulator.verification import Verdict, verify
from graphtalk.simulator.vocabulary import ROLES, USER, Tokens
from graphtalk.text.spelling import Lexicon
from graphtalk.text.tokens import check_message

DEFAULT_SIMULATOR = "town-sim"
MESSAGES_LIMIT = 40
TEMPERATURE_LIMIT = 2.0
SEED_LIMIT = 2**63 - 1


class Opening(NamedTuple):
    tokens: Tokens
    text: str


class Task(NamedTuple):
    """What one dialogue is made from."""

    goals: Mapping[str, GroundedGoal]
    opening: Opening | None


class Candidate(NamedTuple):
    rollout: Rollout
    transcript: Transcript
    verdict: Verdict
    conversation: Conversation | None

    @property
    def rank(self) -> tuple[int, bool, float, int]:
        return -len(self.verdict.errors), self.rollout.finished, self.verdict.coverage, -self.transcript.faults


COMPLETE = (0, True, 1.0)
FLAWLESS = (*COMPLETE, 0)
ROUNDS = ((1, FLAWLESS), (2, FLAWLESS), (3, COMPLETE))
"""The candidates drawn in each round, for the dialogues whose best ranks lower. A real assistant gets two rounds."""


class Message(Struct, frozen=True, omit_defaults=True):
    role: str
    content: str
    delexicalized: str
    state: State | None = None
    """On a user's message: by domain, every value that the user has given so far."""


class Dialogue(Struct, frozen=True, omit_defaults=True):
    id: str
    goals: list[Goal]
    ended: Literal["finished", "max_messages"]
    coverage: float
    messages: list[Message]
    errors: list[str] = []
    """What the check of the finished dialogue found to be wrong."""
    test: dict[str, Any] | None = None
    """Where a real assistant met the goals, the dialogue as a line of a test file."""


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
        self.language = Language(self.spec)
        self.network = Network(open_graphs(bundle, device), self.language.vocabulary)
        self.lexicon = Lexicon([token for token in self.spec.tokens if token.isalpha()], MONEY)

    def kb(self) -> KnowledgeBase:
        """The tables that the bundle carries."""
        return KnowledgeBase(self.bundle.read_json("kb.json", dict[str, Table]))

    def catalog(self, kb: KnowledgeBase | None = None) -> Catalog:
        """Index `kb`, or the tables that the bundle carries. Keep the result: it is slow on a large KB."""
        return Catalog(self.schema, kb or self.kb())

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
        assistant: Respondent | None = None,
    ) -> list[Dialogue]:
        """A dialogue for each list of goals, numbered from `first`. Each depends on the seed and its number alone.

        With an `assistant`, the model plays only the user.
        """
        tasks = [
            self.task(each, catalog, seed, number, options.first_utterance) for number, each in enumerate(goals, first)
        ]
        live = (assistant, self.delexicalizer(catalog)) if assistant else None
        chosen = self.select(tasks, options, seed=seed, first=first, stop=stop, live=live)
        return [_dialogue(f"{seed}-{number}", best, options) for number, best in enumerate(chosen, first)]

    def task(
        self, goals: Sequence[Goal], catalog: Catalog, seed: int, number: int, first_utterance: str | None = None
    ) -> Task:
        """Settle every value of one dialogue's goals. Raises InputError where they cannot be met."""
        opening = None
        if first_utterance is not None:
            opening, goals = self._read_opening(first_utterance, goals, catalog)
        return Task(ground(goals, catalog, self.spec, np.random.default_rng([seed, number])), opening)

    def select(
        self,
        tasks: Sequence[Task],
        options: Options,
        *,
        seed: int,
        first: int,
        stop: Event | None = None,
        live: tuple[Respondent, Delexicalizer] | None = None,
    ) -> list[Candidate]:
        """For each task, the best of its candidates."""
        best: dict[int, Candidate] = {}
        rounds = ROUNDS[:1] if not options.temperature else ROUNDS[:2] if live else ROUNDS
        for attempt, (candidates, enough) in enumerate(rounds, 1):
            drawn = []
            for number, task in enumerate(tasks, first):
                for candidate in range(candidates) if number not in best or best[number].rank < enough else ():
                    rollout, transcript = self.begin(task, np.random.default_rng([seed, number, attempt, candidate]))
                    drawn.append((number, rollout, transcript, _connect(rollout, transcript, *live) if live else None))
            if not drawn:
                break
            converse(self.network, [each[1] for each in drawn], options.max_messages, options.temperature, stop)
            for number, rollout, transcript, conversation in drawn:
                if conversation:
                    verdict = verify_replies(transcript.goals, conversation.replies)
                else:
                    opened = transcript.lines[0].state if tasks[number - first].opening else None
                    verdict = verify(transcript.goals, [line.content for line in transcript.lines], opened)
                verdict = verdict._replace(errors=verdict.errors + transcript.errors)
                found = Candidate(rollout, transcript, verdict, conversation)
                if number not in best or found.rank > best[number].rank:
                    best[number] = found
        return list(best.values())

    def begin(self, task: Task, generator: np.random.Generator) -> tuple[Rollout, Transcript]:
        """A dialogue that has at most its opening."""
        goals = [Goal(name, each.goal.inform, each.answers, each.goal.book) for name, each in task.goals.items()]
        names = [feature_names(goal, observed=True) for goal in goals]
        transcript = Transcript(
            {name: replace(each, goal=deepcopy(each.goal)) for name, each in task.goals.items()}, self.language
        )
        rollout = Rollout(encode(names, self.spec.features), generator, transcript)
        if task.opening:
            transcript.open(*task.opening)
            rollout.messages.append(task.opening.tokens)
        return rollout, transcript

    def delexicalizer(self, catalog: Catalog) -> Delexicalizer:
        """For an assistant's responses, which may quote any cell."""
        return Delexicalizer(catalog, Linker(self.schema, catalog.tables, every_column=True), self.lexicon)

    def _read_opening(self, text: str, goals: Sequence[Goal], catalog: Catalog) -> tuple[Opening, list[Goal]]:
        """A first utterance, and the goals with the values that it adds. Raises InputError if it contradicts one."""
        hints = {(goal.domain, slot): {hint(value)} for goal in goals for slot, value in goal.inform.items() if value}
        context = Context([goal.domain for goal in goals], hints, goals[0].domain)
        message = Delexicalizer(catalog, catalog.linker, self.lexicon).read(USER, text, context)
        told = Progress(self.language.reader, goals[0].domain).after(USER, message.tokens).told
        completed = []
        for goal in goals:
            inform, table = dict(goal.inform), self.language.reader.tables[goal.domain]
            for slot in (slot for slot in table.columns + table.details if (goal.domain, slot.name) in told):
                said = told[goal.domain, slot.name] or message.values[goal.domain, slot.name]
                if said == DONT_CARE and slot.name not in inform:
                    continue
                wish = inform[slot.name] = inform.get(slot.name) or said
                if said == DONT_CARE or not same_value(slot, _as_linked(catalog, table, slot, wish), said):
                    stated = "that it does not matter" if said == DONT_CARE else repr(said)
                    raise InputError(
                        f"The goal has the {goal.domain}'s {slot.name} as {goal.inform[slot.name]!r}, and the first "
                        f"utterance says {stated}. Make them agree, or take the slot out of the goal."
                    )
            completed += self.check([Goal(goal.domain, inform, goal.request, goal.book)])
        return Opening(message.tokens, text), completed


def _as_linked(catalog: Catalog, table: TableSchema, slot: Column, value: str) -> str:
    """The value as the linker would spell it in a message: "centre" for "center"."""
    if slot.kind == "flag":
        return canonical(slot, value) or value
    units = catalog.linker.link(value) if slot.kind == "text" else []
    return units[0].links.get(table.link_type(slot), value) if len(units) == 1 else value


def _connect(rollout: Rollout, transcript: Transcript, assistant: Respondent, reader: Delexicalizer) -> Conversation:
    listener = Listener(transcript, reader)
    conversation = assistant(listener.operator)
    rollout.respond = lambda: listener.hear(conversation.say(transcript.lines[-1].content).response)
    return conversation


def _dialogue(name: str, candidate: Candidate, options: Options) -> Dialogue:
    rollout, transcript, (coverage, errors), conversation = candidate
    messages = []
    for at, (tokens, line) in enumerate(zip(rollout.messages, transcript.lines, strict=True)):
        bare = " ".join(tokens)
        state = line.state if at % 2 == USER else None
        messages.append(Message(ROLES[at % 2], line.content if options.lexicalize else bare, bare, state))
    goals = [each.goal for each in transcript.goals.values()]
    test = conversation.test() if conversation and coverage == 1 else None
    return Dialogue(
        name, goals, "finished" if rollout.finished else "max_messages", round(coverage, 4), messages, errors, test
    )
