"""Fills placeholders from a dialogue's rows and goals, and writes the tokens as plain text."""

import re
from collections.abc import Mapping

from graphtalk.simulator.mentions import Slot
from graphtalk.simulator.progress import Progress
from graphtalk.simulator.scene import Part
from graphtalk.simulator.vocabulary import ADVERB, COUNT, PLURAL, USER, Tokens, sentences
from graphtalk.text.english import article, plural
from graphtalk.text.tokens import fold

_LIMITS = frozenset({"after", "before", "by"})
_GLUED = re.compile(r"[.,?!:;)%]|n't|'\w+")


def lexicalize(role: int, tokens: Tokens, parts: Mapping[str, Part], progress: Progress) -> str:
    """`progress` is the dialogue's before this message. Values keep their spelling."""
    return " ".join(_sentence(role, sentence, parts, progress) for sentence in sentences(tokens))


def count_matches(part: Part, sentence: Tokens, progress: Progress) -> int:
    """The rows that meet what the user has said so far, and what the sentence says of them."""
    name = part.table.name
    found = progress.reader.read(sentence)
    said = [*found.values, *(slot for slots, _ in found.columns for slot in slots & progress.reader.flags)]
    conditions = {column: part.conditions[column] for column in part.conditions if (name, column) in progress.told}
    for column in part.table.columns:
        if (name, column.name) in said and column.searched and column.name in part.facts:
            conditions[column.name] = part.conditions.get(column.name, (column.name, "is", part.facts[column.name]))
    return len(part.index.find(tuple(conditions.values()))) if part.index else 0


def _sentence(role: int, sentence: Tokens, parts: Mapping[str, Part], progress: Progress) -> str:
    pieces: list[str] = []
    opens_with_value = sentence[0] in progress.reader.slots
    for at, token in enumerate(sentence):
        before = sentence[at - 1] if at else ""
        if slot := progress.reader.slots.get(token):
            part = parts[slot[0]]
            value = (
                str(count_matches(part, sentence, progress))
                if slot[1] == COUNT
                else _value(role, slot, part, before, progress)
            )
            if before == "the" and fold(value).startswith("the "):
                pieces.pop()
                opens_with_value = opens_with_value or not pieces
            pieces.append(value)
        elif token in (PLURAL, ADVERB):
            if before in progress.reader.slots:
                pieces[-1] = _inflect(pieces[-1], token)
        elif pieces and pieces[-1] == "1" and before in progress.reader.slots:
            pieces.append({"people": "person"}.get(token, token.removesuffix("s") if len(token) > 4 else token))
        elif token == "person" and before in progress.reader.slots and pieces[-1].isdigit():
            pieces.append("people")
        elif before == "of" and len(pieces) > 1 and fold(pieces[-2]).endswith(f" {token}"):
            pieces.pop()  # "the old town of town"
        elif not (pieces and before in progress.reader.slots and fold(pieces[-1]).split()[-1:] == [token]):
            pieces.append("I" if token == "i" else token)
    text = _join(pieces)
    return text if opens_with_value and not text.islower() else text[:1].upper() + text[1:]


def _value(role: int, slot: Slot, part: Part, before: str, progress: Progress) -> str:
    wish, fact = part.goal.inform.get(slot[1]), part.facts.get(slot[1])
    if wish and fact and slot[1] in part.conditions and part.conditions[slot[1]][1] != "is":
        # "After 09:00" is the user's limit, and "the 09:46" is the row's own time.
        return wish if before in _LIMITS or (role == USER and slot not in progress.given) else fact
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
