"""Checks a finished dialogue's text against its goals and rows.

It shares nothing with generation: it sees no token or act, finds values by their spelling, and has words of its own.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from graphtalk.seq2seq.values import canonical
from graphtalk.simulator.grounding import GroundedGoal
from graphtalk.simulator.vocabulary import REFERENCE

_SUBJECTS = {
    "hotel": "to stay|room",
    "restaurant": "to eat|dine",
    "attraction": "to (?:visit|do|see)|(?:places?|where) to go",
    "taxi": "cab",
}
_VALUE = re.compile(r"<([^<>]*)>")
_CLAUSES = re.compile(r"[,;.?!]|\b(?:but|though|although|as long as|and (?=i |it |they |do))")
_INDIFFERENT = re.compile(
    r"(?:n't|\bnot|\bno) (?:\w+ ){0,3}(?:care|matter|mind|need|have to|preference|necessary|important)"
)
_DENIED = re.compile(r"n't\b|\b(?:not|without|(?<!^)no)\b")


class Verdict(NamedTuple):
    coverage: float
    errors: list[str]


def verify(
    goals: Mapping[str, GroundedGoal], texts: Sequence[str], opening: Mapping[str, Mapping[str, str]] | None = None
) -> Verdict:
    """`texts` begin with the user. If the first is not the model's, `opening` has the values that it gives."""
    heard: dict[str, set[str]] = {name: set((opening or {}).get(name, ())) for name in goals}
    told: dict[str, set[str]] = {name: set() for name in goals}
    subject, entered, errors = next(iter(goals)), set(), []
    for at, text in enumerate(texts):
        user = at % 2 == 0
        if user:
            subject = max(
                goals,
                key=lambda name: _evidence(goals[name], text, heard[name] if at else set()) + (name == subject) / 2,
            )
            entered.add(subject)
        goal = goals[subject]
        for sentence in re.split(r"(?<=[.?!]) (?=[^<]*(?:<|$))", _mark(goal, text, user=user)):
            faults = [*_misplaced(goal, sentence), *_foreign(goals, sentence)]
            found = _slots(sentence, heard[subject], user=user)
            for name, stated in _flags(goal, sentence, user=user, question=texts[at - 1]):
                if stated == (goal.goal.inform.get(name) if user else _cell(goal, name)):
                    found.add(name)
                else:
                    faults.append(f"says {stated} of {name}")
            if faults and (at or opening is None):
                errors += [f"Message {at + 1} {fault}." for fault in faults]
            else:
                (heard if user else told)[subject] |= found
    met = []
    for name, goal in goals.items():
        owed = [*goal.goal.request, *[REFERENCE] * (goal.goal.book and bool(goal.table.key))]
        met += [slot in heard[name] for slot in goal.goal.inform] + [slot in told[name] for slot in owed] or [
            name in entered
        ]
    return Verdict(sum(met) / len(met), errors)


@lru_cache(10_000)
def _spelling(value: str) -> re.Pattern[str]:
    stem = re.escape(value.lower())
    return re.compile(
        rf"(?<![\w<|:]){stem[:-1] + '(?:y|ies)' if stem.endswith('y') else stem}(?:s|es|ly)?(?![\w>|]|[:.]\d)"
    )


def _mark(goal: GroundedGoal, text: str, *, user: bool) -> str:
    """The text in lower case, with each of the goal's and the row's values as <its|slots>."""
    flags = {column.name for column in goal.table.columns if column.kind == "flag"}
    slots: dict[str, dict[str, None]] = {}
    for slot, value in [
        *goal.goal.inform.items(),
        *((s, v) for s, v in goal.facts.items() if not user or s == goal.table.key),
    ]:
        if value and slot not in flags:
            slots.setdefault(value.lower(), {})[slot] = None
    text = re.sub("[<>|]", " ", text.lower())
    for value in sorted(slots, key=len, reverse=True):
        if (plain := re.sub("[<>|]", " ", value))[:-1] in text:
            text = _spelling(plain).sub(f"<{'|'.join(slots[value])}>".replace("\\", r"\\"), text)
    return text


def _slots(sentence: str, heard: set[str], *, user: bool) -> set[str]:
    """A user's "2" is one slot, even where the goal has 2 people and 2 nights."""
    values = [(found[1].split("|"), sentence[found.end() : found.end() + 8]) for found in _VALUE.finditer(sentence)]
    if not user:
        return {name for names, _ in values for name in names}
    slots = {name for names, unit in values for name in names if name[:4] in unit}
    for names, unit in values:
        if not any(name[:4] in unit for name in names):
            slots.add(min(names, key=lambda name: name in heard | slots))
    return slots


def _evidence(goal: GroundedGoal, text: str, heard: set[str]) -> int:
    """How much of a user's message points to this goal."""
    marked = _mark(goal, text, user=True)
    names = [*map(re.escape, (goal.table.name, *goal.table.labels)), _SUBJECTS.get(goal.table.name, "$^")]
    fresh = sum(not heard.issuperset(value.split("|")) for value in _VALUE.findall(marked))
    return fresh + 3 * bool(re.search(rf"\b(?:{'|'.join(names)})s?\b", text.lower()))


def _misplaced(goal: GroundedGoal, sentence: str) -> Iterator[str]:
    times = {slot.name for slot in goal.table.columns + goal.table.details if slot.kind == "time"}
    for found in re.finditer(r"\b(after|before|until) <([^>]*)>", sentence):
        if times.isdisjoint(found[2].split("|")):
            yield f'has "{found[1]}" before the {found[2]}'
    for found in re.finditer(r"([a-z ]+?)(?: (?:for|of) (?:the )?<[^>]*>)? is:? <([^>]*)>", sentence):
        named = {c.name for c in goal.table.columns if found[1].endswith((c.name.lower(), *map(str.lower, c.labels)))}
        if named and named.isdisjoint(found[2].split("|")):
            yield f"gives the {found[2]} as the {min(named)}"


def _foreign(goals: Mapping[str, GroundedGoal], sentence: str) -> Iterator[str]:
    """The subject's own values are marked, so a name, a number or a code that is left is another row's."""
    for name, goal in goals.items():
        for slot, cell in goal.facts.items():
            telling = slot == goal.table.key or (len(cell) > 3 and any(map(str.isdigit, cell)))
            if telling and cell.lower() in sentence and _spelling(cell).search(sentence):
                yield f"gives the {name}'s {slot} in an exchange about something else"


def _flags(goal: GroundedGoal, sentence: str, *, user: bool, question: str) -> Iterator[tuple[str, str]]:
    """The yes/no columns of which the sentence says yes or no."""
    enquiry = (
        r"(?<!that )(?<!which )\b(?:does|do|is|if|whether) (?:or not )?(?:it|they|that|this|the|<)"
        if user
        else r"\b(?:do|would|will) you\b"
    )
    flags = [column for column in goal.table.columns if column.kind == "flag"]
    bare = not any(name.lower() in sentence for column in flags for name in (column.name, *column.labels))
    for column in flags:
        label = re.compile("|".join(re.escape(name.lower()) for name in (column.name, *column.labels)))
        if not label.search(sentence):
            asked = label.search(question.lower()) and re.search(
                r"\b(?:does|do|if|whether) (?:it|they)", question.lower()
            )
            if asked and bare and not user and (answer := re.match(r"(yes|no)\b", sentence)):
                yield column.name, answer[1]
            continue
        for clause in map(str.strip, _CLAUSES.split(sentence)):
            if (found := label.search(clause)) and not (re.search(enquiry, clause) or _INDIFFERENT.search(clause)):
                yield column.name, "no" if _DENIED.search(clause[: found.start()]) else "yes"


def _cell(goal: GroundedGoal, name: str) -> str | None:
    column = goal.table.slot(name)
    return canonical(column, goal.facts.get(name, "")) if column else None
