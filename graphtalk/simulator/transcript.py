"""One dialogue as it is written. It reviews each drawn message, and cuts the sentences that do not belong."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphtalk.simulator.acts import OTHER, Act, ActReader
from graphtalk.simulator.agenda import Move, assistant_move, user_moves
from graphtalk.simulator.grounding import GroundedGoal
from graphtalk.simulator.lexicalizer import LIMITS, count_matches, lexicalize
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.spec import Spec
from graphtalk.simulator.vocabulary import (
    COUNT,
    UNKNOWN,
    USER,
    Tokens,
    Vocabulary,
    is_placeholder,
    placeholder,
    trigrams,
)
from graphtalk.text.tokens import words

State = dict[str, dict[str, str]]

PATIENCE = 3
"""A goal is given up after this many exchanges that bring nothing new."""
UNLIKELY, GARBLED = 0.035, 0.003
"""A message with a token less probable than the first gets a round of redraws. Below the second, it is at fault."""
_SOCIAL = frozenset(map(Act, ("yes", "no", "okay", "greet", "accept", "thank", "decline")))
_NEGATIVES = ("without", "not")
_NOTHING_LEFT = 100.0


class Language:
    """What a bundle knows of its corpus's words, shared by all its dialogues."""

    def __init__(self, spec: Spec) -> None:
        self.reader = ActReader(spec.schema)
        self.vocabulary = Vocabulary(spec.tokens)
        self.cues = {name: at for at, name in enumerate(spec.cues)}
        self.placeholders: dict[str, list[int]] = {"": [UNKNOWN]}
        """By table, their ids. Those that can never be filled are under no name."""
        for at, token in enumerate(spec.tokens):
            if is_placeholder(token):
                self.placeholders.setdefault(self.reader.slots.get(token, ("",))[0], []).append(at)
        self._role_phrases = [frozenset(phrases) for phrases in spec.role_phrases]
        self._topics = {word: table for table, words in spec.topic_words.items() for word in words}

    def suits(self, role: int, sentence: Tokens, table: str | None) -> bool:
        """Whether it sounds like this speaker, and has no words that belong to another table."""
        phrases = set(trigrams(sentence))
        if len(phrases & self._role_phrases[1 - role]) > len(phrases & self._role_phrases[role]):
            return False
        pairs = [pair for pair in pairwise(sentence) if len(pair[0]) + len(pair[1]) > 8]
        loops = len(phrases) < len(sentence) - 2 or len(set(pairs)) < len(pairs)
        return not loops and all(self._topics.get(phrase, table) == table for phrase in (*sentence, *phrases))


class Draft(NamedTuple):
    tokens: Tokens
    """What is left of a drawn message."""
    faults: float
    """Less than 3 where it does all that `move` needs, than 2 if it is not garbled, and than 1 if it is likely."""
    move: Move
    acts: frozenset[Act]
    """Those of the whole message that `move` allows."""


class Line(NamedTuple):
    """A message as it was accepted."""

    content: str
    state: State
    """All that the user has said so far."""
    domain: str | None
    requested: list[str]
    """The slots of `domain` that a user's message asks for."""


class Transcript:
    def __init__(self, goals: Mapping[str, GroundedGoal], language: Language) -> None:
        self.goals = dict(goals)
        self.progress = Progress(
            language.reader,
        )
        self.lines: list[Line] = []
        self.faults = 0
        """The messages that left out something needed."""
        self.errors: list[str] = []
        """Of the messages for which nothing sound could be drawn."""
        self.farewell = False
        """The user has said goodbye."""
        self.live = False
        """The assistant is not the model's own."""
        self.choosing = False
        """Several rows are on offer."""
        self._language = language
        self._said: set[Tokens] = set()
        self._idle, self._given_up = 0, set[str | None]()

    def moves(self, role: int) -> list[Move]:
        goals = {name: goal for name, goal in self.goals.items() if name not in self._given_up}
        if role == USER:
            return user_moves(goals, self.progress, choosing=self.choosing, live=self.live)
        return [assistant_move(goals, self.progress, farewell=self.farewell)]

    def review(self, role: int, tokens: Tokens, move: Move, probabilities: Sequence[float] = ()) -> Draft:
        """`probabilities` are the model's, of each token."""
        least, end = 1.0, 0
        kept, acts, wanted, ended = list[str](), set[Act](), set[Act](), False
        harmless: Tokens = ()
        if role == USER and move.table in self.goals and (kind := self.goals[move.table].namesake):
            tokens = self._as_value(tokens, move, kind)
        for sentence, (table, found) in self.progress.read(role, tokens):
            end += len(sentence)
            found |= self.progress.implied(role, found) if table == self.progress.topic else set()
            allowed = move.allowed if table == move.table else move.allowed & _SOCIAL
            suits = self._language.suits(role, sentence, table)
            harmless = harmless or (sentence if suits and found == {OTHER} else ())
            wanted |= found & allowed
            repeats = found <= acts or any(act.slot and act.kind != "say" for act in found & acts)
            if suits and found <= allowed and not (repeats or ended) and self._is_true(role, sentence, table, found):
                kept += sentence
                acts |= found
                least = min([least, *probabilities[end - len(sentence) : end]])
                # An assistant that has asked something waits for the answer.
                ended = role != USER and sentence[-1] == "?"
        unmet = sum(acts.isdisjoint(group) for group in move.needs)
        if not kept:
            return Draft(harmless, _NOTHING_LEFT + (not harmless), move, frozenset(wanted))
        clash = (Act("no") in acts and not acts.isdisjoint({Act("yes"), Act("accept")})) or (
            Act("booked") in acts and unmet > 0
        )
        doubt = (least < UNLIKELY) + (least < GARBLED) + UNLIKELY * (1 - least) / (UNLIKELY + least)
        repeated = tuple(kept) in self._said and acts != {Act("yes")}
        faults = 3 * (unmet + clash + repeated) + doubt
        return Draft(tuple(kept), faults, move, frozenset(wanted))

    def accept(self, role: int, draft: Draft) -> None:
        self.faults += draft.faults >= 2
        if draft.faults > _NOTHING_LEFT:
            self.errors.append(f"Message {len(self.lines) + 1} could not be worded soundly.")
        self.farewell = draft.move.farewell
        self.add(role, draft.tokens, lexicalize(role, draft.tokens, self.goals, self.progress))

    def open(self, tokens: Tokens, content: str) -> None:
        """Begin with someone else's message. One that names no table and has acts on slots is about the first goal."""
        assumed = replace(self.progress, topic=next(iter(self.goals))).after(USER, tokens)
        self.add(USER, tokens, content, assumed if assumed.told or assumed.asked else None)

    def add(self, role: int, tokens: Tokens, content: str, progress: Progress | None = None) -> None:
        """`progress` is given where the tokens alone do not say how far the dialogue has come."""
        before = self.progress
        self.progress = now = progress or before.after(role, tokens)
        self._said.add(tokens)
        moved = (now.told, now.given, now.booked, now.topic) != (before.told, before.given, before.booked, before.topic)
        self._idle = 0 if moved else self._idle + 1
        if self._idle >= 2 * PATIENCE and role != USER:
            self._given_up.add(self.moves(USER)[0].table)
            self._idle = 0
        state: State = {}
        for (table, slot), said in now.told.items():
            if table in self.goals and (value := said or self.goals[table].goal.inform.get(slot)):
                state.setdefault(table, {})[slot] = value
                if day := self.goals[table].day_with(slot):
                    state[table]["date"] = day
        requested = sorted(slot for kind, slot in now.acts if kind == "ask" and role == USER)
        self.lines.append(Line(content, state, now.topic, requested))

    def bias(
        self, moves: list[Move], needed: Collection[Act] = (), bonus: float = 0, *, strict: bool = False
    ) -> NDArray[np.float32]:
        """By token: a `bonus` for what is `needed`, and a ban on other tables' placeholders.

        `strict` bans every placeholder that the first move does not allow. That is a last resort: a sentence that was
        heading for one goes on with nonsense, where it would otherwise be cut.
        """
        ids, name = self._language.vocabulary.ids, moves[0].table or ""
        bias = np.zeros(len(ids), np.float32)
        for table, own in self._language.placeholders.items():
            if strict or (table and all(table != move.table for move in moves)):
                bias[own] = -np.inf
        for kind, slot in moves[0].allowed if strict else ():
            if kind == "say" and placeholder(name, slot) in ids:
                bias[ids[placeholder(name, slot)]] = 0
        flags = [c for c in self.goals[name].table.columns if c.kind == "flag"] if name in self.goals else []
        rivals = [flag for flag in flags if all(act.slot != flag.name for act in needed)]
        # The model words all yes/no columns alike, and left to itself takes the commonest.
        for flag in rivals if len(rivals) < len(flags) else ():
            bias[[ids[label] for label in (flag.name, *flag.labels) if label in ids]] = -np.inf
        if Act("seek") in needed and name in ids and name in self.goals and not self.goals[name].table.key:
            bias[ids[name]] = bonus
        for kind, slot in needed:
            column = self.goals[name].table.slot(slot) if name in self.goals else None
            tokens = [placeholder(name, slot)] if kind == "say" else words(column.label)[:1] if column else []
            bias[[ids[token] for token in (*tokens, *_NEGATIVES * (kind == "without")) if token in ids]] = bonus
        return bias

    def plan(self, draft: Draft, generator: np.random.Generator, *, least: bool) -> frozenset[Act]:
        """The acts of a redraw: whatever is needed, and unless `least`, the draft's own and the usual ones."""
        acts = set() if least else set(draft.acts - {Act("say", COUNT)})
        for group in draft.move.needs:
            if acts.isdisjoint(group) or group[0] == Act("seek"):
                size = 1 if least or not group[0].slot or len(group) > 3 else len(group)
                chosen = [0] if not group[0].slot else generator.permutation(len(group))[:size]
                acts.update(group[at] for at in chosen)
        for group in () if least else draft.move.usual:
            if acts.isdisjoint(group):
                acts.add(group[generator.integers(len(group))])
        if any(act.kind == "any" for act in acts):
            acts.add(Act("indifferent"))
        if Act("indifferent") in acts:
            acts |= self.progress.implied(USER, frozenset(acts)) & draft.move.allowed
        return frozenset(acts)

    def cue(self, role: int, move: Move, acts: frozenset[Act]) -> NDArray[np.float32]:
        bits = np.zeros(len(self._language.cues), np.float32)
        names = self.progress.cues(role, move.table, acts)
        bits[[self._language.cues[name] for name in names if name in self._language.cues]] = 1
        return bits

    def _as_value(self, tokens: Tokens, move: Move, slot: str) -> Tokens:
        """To ask for "a hotel" is to give the type, where that is the type that the user wants."""
        name = move.table or ""
        if name in tokens and Act("say", slot) in move.allowed and placeholder(name, slot) not in tokens:
            at = tokens.index(name)
            if self.goals[name].goal.inform[slot] == name and placeholder(name, slot) in self._language.vocabulary.ids:
                return (*tokens[:at], placeholder(name, slot), *tokens[at + 1 :])
        return tokens

    def _is_true(self, role: int, sentence: Tokens, table: str | None, acts: frozenset[Act]) -> bool:
        """What the acts leave open: counts, times that are given as limits, and a guesthouse called a hotel."""
        goal = self.goals.get(table or "")
        if goal is None:
            return True
        if goal.namesake and table in sentence and (table == self.progress.topic or goal.namesake in goal.goal.inform):
            kind = (goal.goal.inform if role == USER else goal.facts).get(goal.namesake)
            if (kind or "").lower() != goal.table.name and Act("ask", goal.namesake) not in acts:
                return False
        if role == USER:
            return table != self.progress.topic or acts != {Act("seek")}
        limited = {
            self._language.reader.slots[token][1]: before
            for before, token in pairwise(sentence)
            if before in LIMITS and token in self._language.reader.slots
        }
        if any(slot not in goal.conditions for slot in limited) and goal.index:
            return False
        if Act("say", COUNT) not in acts:
            return True
        stated = {slot for kind, slot in acts if slot != COUNT and kind in ("say", "with", "without")}
        exact = {slot for slot in stated if slot in goal.conditions and goal.conditions[slot][1] == "is"}
        count = count_matches(goal, self.progress)
        # "There are 3 in the north" has to hold of the north, whatever else the user has asked for.
        return (
            count > 1
            and stated <= exact | limited.keys()
            and (
                not stated
                or (
                    goal.index is not None
                    and len(goal.index.find(tuple(goal.conditions[slot] for slot in sorted(stated)))) == count
                )
            )
        )
