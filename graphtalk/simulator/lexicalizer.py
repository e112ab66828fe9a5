"""Fills placeholders from a dialogue's rows and goals, and writes the tokens as plain text."""

import re
from collections.abc import Mapping

from graphtalk.kb.schema import Column, Kind
from graphtalk.nlg.labels import names_kind
from graphtalk.simulator.grounding import GroundedGoal, is_place
from graphtalk.simulator.progress import DONT_CARE, Progress
from graphtalk.simulator.vocabulary import ADVERB, COUNT, PLURAL, USER, Tokens, sentences
from graphtalk.text.english import article, plural
from graphtalk.text.tokens import fold

LIMITS = frozenset({"after", "before", "by"})
_GLUED = re.compile(r"[.,?!:;)%]|n't|'\w+")
_QUARTER = re.compile(r"(?:north|south|east|west|cent(?:re|er))(?:[ -]?(?:east|west))?", re.IGNORECASE)
_PART = frozenset({"area", "part", "side", "end", "district"})


def lexicalize(role: int, tokens: Tokens, goals: Mapping[str, GroundedGoal], progress: Progress) -> str:
    """`progress` is the dialogue's before this message. Values keep their spelling."""
    return " ".join(_sentence(role, sentence, goals, progress) for sentence in sentences(tokens))


def count_matches(goal: GroundedGoal, progress: Progress) -> int:
    """The rows that meet what the user has said so far."""
    told = [slot for slot in goal.conditions if progress.told.get((goal.table.name, slot), DONT_CARE) != DONT_CARE]
    return len(goal.index.find(tuple(goal.conditions[slot] for slot in told))) if goal.index else 0


def _sentence(role: int, sentence: Tokens, goals: Mapping[str, GroundedGoal], progress: Progress) -> str:
    pieces: list[str] = []
    slots, skip, opening = progress.reader.slots, 0, False
    for at, token in enumerate(sentence):
        before, after = sentence[at - 1] if at else "", sentence[at + 1 :]
        if skip:
            skip -= 1
        elif token in slots and slots[token][0] in goals:
            goal, slot = goals[slots[token][0]], slots[token][1]
            value = str(count_matches(goal, progress)) if slot == COUNT else _value(role, slot, goal, before)
            if before in slots and fold(pieces[-1]).endswith(f" {fold(value)}"):
                continue  # "The Assembly Hotel hotel"
            if (before in ("a", "an") or after[:1] == (PLURAL,)) and _needs_noun(goal, slot, value, after):
                value += f" {goal.table.name}"
            skip = _fit(pieces, value, slot, goal, after)
            opening = opening or not pieces
            pieces.append(value)
        elif token in (PLURAL, ADVERB):
            if before in slots:
                pieces[-1] = _inflect(pieces[-1], token)
        elif pieces and pieces[-1] == "1" and before in slots:
            pieces.append({"people": "person"}.get(token, token.removesuffix("s") if len(token) > 4 else token))
        elif token in ("person", "ticket", "night", "seat") and before in slots and pieces[-1].isdigit():
            pieces.append({"person": "people"}.get(token, token if after[:1] == ("stay",) else f"{token}s"))
        elif not (pieces and before in slots and len(token) > 3 and fold(pieces[-1]).endswith(token)):
            pieces.append("I" if token == "i" else token)
    text = _join(pieces) + ("" if sentence[-1] in ".?!" else ".")
    return text if opening and not pieces[0].islower() else text[:1].upper() + text[1:]


def _needs_noun(goal: GroundedGoal, slot: str, value: str, after: Tokens) -> bool:
    """Whether it is a type that cannot be counted: "an architecture attraction", but "a museum"."""
    noun = goal.table.name
    if slot != "type" or noun in after[:1] or {"type", "place"}.intersection(after[:1]):
        return False
    return not names_kind(Column(name=slot, kind=Kind.TEXT, label=slot), value, noun, [noun])


def _fit(pieces: list[str], value: str, slot: str, goal: GroundedGoal, after: Tokens) -> int:
    """Mend the word before a value, since the corpus's values took other articles. Gives how many after it to skip."""
    last, column = pieces[-1] if pieces else "", goal.table.slot(slot)
    named = (slot == goal.table.key and is_place(goal.table)) or (column is not None and column.kind == "place")
    skip, bare = 0, False
    if column and "area" in (slot, column.shares) and not _PART.intersection(after[:1]):
        if not _QUARTER.fullmatch(value):
            skip = next(
                (
                    len(tail)
                    for tail in (("of", "town"), ("of", "the", "city"), ("of", "the", "town"))
                    if after[: len(tail)] == tail
                ),
                0,
            )
            bare = value[:1].isupper()
        if last == "in" and not bare:
            pieces.append("the")
    if (last == "the" and (named or bare or fold(value).startswith("the "))) or (
        last == "on" and fold(value) in ("today", "tomorrow", "tonight")
    ):
        pieces.pop()
    return skip


def _value(role: int, slot: str, goal: GroundedGoal, before: str) -> str:
    wish, fact = goal.goal.inform.get(slot), goal.facts.get(slot)
    if day := goal.day_with(slot):
        return f"{wish} on {day}"
    if wish and fact and slot in goal.conditions and goal.conditions[slot][1] != "is":
        # "After 09:00" is the user's limit, and "the 09:46" is the row's own time.
        return wish if before in LIMITS or role == USER else fact
    return ((wish or fact) if role == USER else (fact or wish)) or ""


def _inflect(value: str, suffix: str) -> str:
    if suffix == PLURAL:
        return value if value.endswith("s") or not value[-1:].isalpha() else plural(value)
    return value + "ly" if value.endswith(("ate", "ive", "eap")) else value


def _join(pieces: list[str]) -> str:
    text = ""
    for at, piece in enumerate(pieces):
        if piece in ("a", "an") and at + 1 < len(pieces) and pieces[at + 1] != "hour":
            piece = article(fold(pieces[at + 1]))
        glued = not at or _GLUED.fullmatch(piece) or "-" in (piece, pieces[at - 1]) or pieces[at - 1] in "(#"
        text += piece if glued else " " + piece
    return text
