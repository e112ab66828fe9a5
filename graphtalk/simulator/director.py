"""Keeps one dialogue true to its goals and rows, by cutting the sentences that are not."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphtalk.simulator.critic import Critic
from graphtalk.simulator.lexicalizer import count_matches, lexicalize
from graphtalk.simulator.mentions import NEGATIONS, Slot
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.scene import Part
from graphtalk.simulator.vocabulary import (
    ASSISTANT,
    COUNT,
    REFERENCE,
    SPECIALS,
    UNKNOWN,
    USER,
    Tokens,
    Vocabulary,
    is_placeholder,
    sentences,
)
from graphtalk.values import canonical

State = dict[str, dict[str, str]]

# Words that bring in a second row, a change of mind, or a value that no placeholder holds.
_UNTRACKED = re.compile(
    r"\b(same|instead|another|both|neither|myself|alone|just (for )?me|tonight|tomorrow|the (first|second|other) one"
    r"|one (person|people|ticket|seat|night|star))\b"
)
_BOOKED = re.compile(r"\b(booked|reserved|successful|successfully|confirmed|able to (book|reserve))\b")
_BOOK = re.compile(r"\b(book|reserve|reservation|reference|tickets?)\b")
_NOTHING_LEFT = 100.0


class Take(NamedTuple):
    tokens: Tokens
    """What is left of a drawn message."""
    faults: float
    forced: bool = False
    """Nothing sound could be drawn, so it is kept as it is."""


class Line(NamedTuple):
    """A message as it was accepted."""

    content: str
    state: State


class Director:
    def __init__(self, parts: Mapping[str, Part], critic: Critic, vocabulary: Vocabulary) -> None:
        self.parts = parts
        self.progress = Progress(critic.reader)
        self.lines: list[Line] = []
        self.forced = 0
        self._critic, self._vocabulary = critic, vocabulary
        self._said: set[Tokens] = set()

    def review(self, role: int, tokens: Tokens) -> Take:
        kept: Tokens = ()
        later, cut = self.progress, 0
        for sentence in sentences(tokens):
            trial = self.progress.after(role, kept + sentence)
            repeated = sentence in sentences(kept)
            if not repeated and self._is_sound(role, sentence, trial) and self._agrees(role, sentence, later, trial):
                kept, later = kept + sentence, trial
            else:
                cut += 1
        if not any(token.isalpha() or is_placeholder(token) for token in kept):
            return Take((), _NOTHING_LEFT)
        return Take(kept, cut + 3 * (kept in self._said) + 2 * self._stalls(role, later))

    def accept(self, role: int, take: Take, content: str | None = None) -> None:
        """`content` is given for a message that someone else wrote."""
        content = content or lexicalize(role, take.tokens, self.parts, self.progress)
        self.progress = self.progress.after(role, take.tokens)
        self.forced += take.forced
        self._said.add(take.tokens)
        state: State = {}
        for table, slot in self.progress.told:
            if table in self.parts and (value := self.parts[table].goal.inform.get(slot)):
                state.setdefault(table, {})[slot] = value
        self.lines.append(Line(content, state))

    def banned(self, role: int) -> NDArray[np.bool_]:
        """By token, whether it could not be filled or would leave the goals."""
        tokens = self._vocabulary.tokens
        return np.array(
            [not self._may_say(role, token) or self._critic.strays((token,), self.parts) for token in tokens]
        )

    def _is_sound(self, role: int, sentence: Tokens, later: Progress) -> bool:
        found = self._critic.reader.read(sentence)
        return (
            all(self._may_say(role, token) for token in sentence)
            and len(set(found.values)) == len(found.values)
            and not (self._critic.reader.mislabels(sentence) or any(a == b for a, b in pairwise(sentence)))
            and not (found.setback or _UNTRACKED.search(" ".join(sentence)))
            and not (self._critic.strays(sentence, self.parts) or self._critic.swaps_roles(role, sentence))
            and all(count_matches(self.parts[t], sentence, later) > 1 for t, slot in found.values if slot == COUNT)
        )

    def _may_say(self, role: int, token: str) -> bool:
        slot = self._critic.reader.slots.get(token)
        if slot is None:
            return not is_placeholder(token) and token != SPECIALS[UNKNOWN]
        part, name = self.parts.get(slot[0]), slot[1]
        if part is None or slot in self._critic.reader.flags:
            return False
        if role == USER:
            return name in part.goal.inform or (slot in self.progress.given and name in part.facts)
        if name == COUNT:
            return part.index is not None
        if name == REFERENCE or part.index is None:
            return slot in self.progress.told or (name in part.facts and self._can_book(part))
        if name == part.table.key:
            return all(
                (slot[0], c.name) in self.progress.told
                for c in part.table.columns
                if c.needed and c.name in part.goal.inform
            )
        return name in part.facts or (slot in self.progress.told and name in part.goal.inform)

    def _agrees(self, role: int, sentence: Tokens, before: Progress, after: Progress) -> bool:
        """Whether what the sentence says in plain words, of yes/no columns and of booking, is so."""
        stated, earlier = (after.told, before.told) if role == USER else (after.given, before.given)
        for slot, value in stated.items() - earlier.items():
            if value is not None and value != self._truth(role, slot):
                return False
        part = self.parts.get(after.topic or "")
        text = " ".join(sentence)
        if role == ASSISTANT and sentence[-1] != "?" and _BOOKED.search(text):
            return part is not None and self._can_book(part)
        if role == USER and _BOOK.search(text) and NEGATIONS.isdisjoint(sentence):
            return part is None or part.goal.book or part.index is None
        return True

    def _truth(self, role: int, slot: Slot) -> str | None:
        part = self.parts.get(slot[0])
        column = part.table.slot(slot[1]) if part else None
        if part is None or column is None:
            return None
        return part.goal.inform.get(column.name) if role == USER else canonical(column, part.facts.get(column.name, ""))

    def _can_book(self, part: Part) -> bool:
        details = [(part.table.name, detail.name) for detail in part.table.details if detail.name in part.goal.inform]
        return (part.goal.book or part.index is None) and all(detail in self.progress.told for detail in details)

    def _stalls(self, role: int, later: Progress) -> bool:
        """Whether the speaker had something to tell, ask or answer, and did not."""
        now = self.progress
        wishes = {(name, slot) for name, part in self.parts.items() for slot in part.goal.inform}
        answers = {(name, slot) for name, part in self.parts.items() for slot in part.answers}
        if role == USER:
            untold, unanswered = wishes - now.told.keys(), answers - now.given.keys()
            unasked = {slot for slot in unanswered if slot[1] != REFERENCE and self.parts[slot[0]].index}
            unentered = self.parts.keys() - now.tables
            moved = untold & later.told.keys() or unasked & set(later.open_questions) or unentered & set(later.tables)
            return bool(untold or unasked or unentered) and not moved
        ready = {name for name, part in self.parts.items() if self._can_book(part)}
        due = {slot for slot in answers if slot[0] in ready and (slot[1] == REFERENCE or not self.parts[slot[0]].index)}
        return bool((due | (answers & set(now.open_questions))) - later.given.keys())
