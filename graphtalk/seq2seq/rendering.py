"""Turns words and quoted values into text for a person. A value is never respelt."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from typing import Literal, NamedTuple

from graphtalk.dialogue.reply import Entity
from graphtalk.seq2seq.memory import Utterance
from graphtalk.seq2seq.schema import Column
from graphtalk.seq2seq.state import VALUE
from graphtalk.seq2seq.symbols import FULL_STOPS
from graphtalk.seq2seq.values import links_of
from graphtalk.text import english
from graphtalk.text.tokens import fold

_CLITICS = frozenset({"'s", "'m", "'d", "'ll", "'re", "'ve", "n't"})
_CLOSERS = FULL_STOPS | _CLITICS | {",", ";", ":", ")", "-", "/"}
_OPENERS = frozenset({"(", "-", "/", "#"})
_SIDES = frozenset({"north", "south", "east", "west", "centre", "center"})
_NO_ARTICLE = re.compile(r"the |\w+'s |(?:down|up|mid)town$")
_CAPITALS = {"i": "I", "id": "ID"}


class Quote(NamedTuple):
    text: str
    source: Literal["kb", "user", "count", "action"]
    table: str
    column: str | None
    row: int | None
    link_type: str
    value: str = ""
    """The canonical value, where `text` is a wording of it."""


Piece = str | Quote


def spoken(column: Column, value: str) -> str:
    if column.kind == "date":
        day = date.fromisoformat(value)
        return f"{english.WEEKDAYS[day.weekday()].title()} {day.day} {english.MONTHS[day.month - 1].title()}"
    return value


def list_of(quotes: Sequence[Quote]) -> tuple[Piece, ...]:
    pieces: list[Piece] = []
    for quote in quotes[:-1]:
        pieces += [quote, ","] if len(quotes) > 2 else [quote]
    return (*pieces, "or", *quotes[-1:])


def render(pieces: Sequence[Piece], left_out: Collection[str] = ()) -> tuple[str, list[Entity]]:
    pieces = [piece for piece in pieces if isinstance(piece, Quote) or piece not in left_out]
    pieces = _without_of_town(pieces)
    text, entities, glued = "", [], True
    for position, piece in enumerate(pieces):
        before = pieces[position - 1] if position else "."
        after = pieces[position + 1] if position + 1 < len(pieces) else "."
        if isinstance(piece, Quote):
            text += "" if glued else " "
            span = len(text), len(text) + len(piece.text)
            entities.append(Entity(piece.text, *span, piece.source, piece.table, piece.column, piece.row))
            text, glued = text + piece.text, False
        elif word := _agree(piece, before, after, text):
            is_first = not text or (isinstance(before, str) and before in FULL_STOPS)
            word = word[0].upper() + word[1:] if is_first else word
            text, glued = text + ("" if glued or piece in _CLOSERS else " ") + word, piece in _OPENERS
    return text + ("" if text[-1:] in FULL_STOPS else "."), entities


def _without_of_town(pieces: list[Piece]) -> list[Piece]:
    """ "The north of town" is English, and "the Old Quay of town" is not."""
    for at, piece in enumerate(pieces):
        if isinstance(piece, Quote) and pieces[at + 1 : at + 3] == ["of", "town"] and fold(piece.text) not in _SIDES:
            return pieces[: at + 1] + _without_of_town(pieces[at + 3 :])
    return pieces


def _agree(word: str, before: Piece, after: Piece, text: str) -> str:
    """`word`, fitted to the values on either side. Empty where the value brings that word itself."""
    following = fold(after.text) if isinstance(after, Quote) else after
    if word in ("a", "an"):
        return english.article(following)
    if word == "the" and isinstance(after, Quote) and _NO_ARTICLE.match(following):
        return ""
    if isinstance(before, Quote):
        if before.text == "1":
            return english.singular(word)
        if (word == "." and text[-1] in FULL_STOPS) or (len(word) > 3 and fold(before.text).endswith(word)):
            return ""
    return _CAPITALS.get(word, word)


def as_utterance(pieces: Sequence[Piece], *, value_words: bool) -> Utterance:
    """The response, as the model will read it in later turns."""
    words, links = [], {}
    for position, piece in enumerate(pieces):
        if isinstance(piece, str):
            words.append(piece)
            continue
        words.append(fold(piece.text)[:40] if value_words else VALUE)
        if found := links_of(piece.link_type, (piece.value or piece.text)[:200]):
            links[position] = found
    return Utterance(False, words, links)
