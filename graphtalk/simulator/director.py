"""Keeps one dialogue true to its goals and rows, by cutting the sentences that are not."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphtalk.seq2seq.values import canonical
from graphtalk.simulator.critic import Critic
from graphtalk.simulator.lexicalizer import count_matches, lexicalize
from graphtalk.simulator.mentions import NEGATIONS, Slot
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.scene import Part, is_place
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
    placeholder,
    sentences,
)
from graphtalk.text.tokens import words

State = dict[str, dict[str, str]]

# Words that bring in a second row, a change of mind, or a value that no placeholder holds.
_UNTRACKED = re.compile(
    r"\b(same|instead|another|different|both|neither|myself|alone|just (for )?me|tonight|tomorrow"
    r"|the (first|second|other) one|one (person|people|ticket|seat|night|star))\b"
)
_BOOKED = re.compile(r"\b(booked|reserved|successful|successfully|confirmed|able to (book|reserve))\b")
_BOOK = re.compile(r"\b(book|reserve|reservation|reference|tickets?)\b")
_NOTHING_LEFT = 100.0
NUDGE = 2.0
"""What a redraw adds to the logits of the tokens that are due."""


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
        content = content if content is not None else lexicalize(role, take.tokens, self.parts, self.progress)
        self.progress = self.progress.after(role, take.tokens)
        self.forced += take.forced
        self._said.add(take.tokens)
        state: State = {}
        for table, slot in self.progress.told:
            if table in self.parts and (value := self.parts[table].goal.inform.get(slot)):
                state.setdefault(table, {})[slot] = value
        self.lines.append(Line(content, state))

    def bias(self, role: int, *, masked: bool) -> NDArray[np.float32]:
        """By token, a bonus for what is due. `masked` also bans what cannot be filled or would leave the goals."""
        bias = np.zeros(len(self._vocabulary), np.float32)
        due = self._due(role)
        # The user finishes with one domain before turning to the next.
        table = self.progress.topic if any(slot[0] == self.progress.topic for slot in due) else due and due[0][0]
        for slot in (slot for slot in due if slot[0] == table):
            part = self.parts[slot[0]]
            column = part.table.slot(slot[1])
            spoken = column and (column.kind == "flag" or (role == USER and slot[1] not in part.goal.inform))
            tokens = words(column.label)[:1] if column and spoken else [placeholder(*slot)]
            bias[self._vocabulary.encode(tuple(tokens))[:-1]] = NUDGE
        bias[UNKNOWN] = 0
        if masked:
            for number, token in enumerate(self._vocabulary.tokens):
                if not self._may_say(role, token) or self._critic.strays((token,), self.parts):
                    bias[number] = -np.inf
        return bias

    def _is_sound(self, role: int, sentence: Tokens, later: Progress) -> bool:
        found = self._critic.reader.read(sentence)
        return (
            all(self._may_say(role, token) for token in sentence)
            and len({*found.values, *found.columns}) == len(found.values) + len(found.columns)
            and not (self._critic.reader.mislabels(sentence) or any(a == b for a, b in pairwise(sentence)))
            and not self._critic.mixes(sentence)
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
        values = self._critic.reader.read(sentence).values
        if any(slot in earlier and slot[0] != before.topic for slot in values if slot not in after.reader.keys):
            return False  # it drifts back to a domain that was left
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
        name, now = part.table.name, self.progress
        details = [(name, detail.name) for detail in part.table.details if detail.name in part.goal.inform]
        named = not is_place(part.table) or (name, part.table.key) in now.given.keys() | now.told.keys()
        return (part.goal.book or part.index is None) and named and all(detail in now.told for detail in details)

    def _due(self, role: int) -> list[Slot]:
        """What the speaker has yet to tell, ask for or answer, in the goals' order."""
        now, due = self.progress, []
        for name, part in self.parts.items():
            owed = [(name, slot) for slot in part.answers if (name, slot) not in now.given]
            unasked = [slot for slot in owed if part.index and slot[1] != REFERENCE]
            if role == USER:
                due += [(name, slot) for slot in part.goal.inform if (name, slot) not in now.told] + unasked
            else:
                due += [
                    slot for slot in owed if (slot in now.open_questions if slot in unasked else self._can_book(part))
                ]
                row = (name, part.table.key or "")
                wanted = [(name, column) for column in part.conditions]
                if part.index and name == now.topic and row not in now.given.keys() | now.told.keys():
                    due += [row] * all(slot in now.told for slot in wanted)
        return due

    def _stalls(self, role: int, later: Progress) -> bool:
        """Whether the user brought up nothing that was due, or the assistant left something due unsaid."""
        due = set(self._due(role))
        if role == ASSISTANT:
            return bool(due - later.given.keys())
        unentered = self.parts.keys() - self.progress.tables
        return bool(due or unentered) and not (
            due & {*later.told, *later.open_questions} or unentered & {*later.tables}
        )
