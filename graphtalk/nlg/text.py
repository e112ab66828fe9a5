"""Text that remembers where each of its values came from."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from graphtalk.dialogue.reply import Entity

Source = Literal["kb", "user", "count", "action"]


class Value(Struct, frozen=True):
    """A value to be quoted exactly. It becomes an `Entity`."""

    text: str
    source: Source
    table: str | None = None
    column: str | None = None
    row: int | None = None


Text = tuple[str | Value, ...]
"""Wording and values, in the order said."""

Phrase = str | Value | Text


def concat(*phrases: Phrase) -> Text:
    pieces: list[str | Value] = []
    for phrase in phrases:
        pieces += phrase if isinstance(phrase, tuple) else (phrase,)
    return tuple(filter(None, pieces))


def join(phrases: Iterable[Phrase], separator: Phrase = " ") -> Text:
    """Empty phrases are left out."""
    parts = [part for phrase in phrases if (part := concat(phrase))]
    return concat(*(concat(separator, part) if place else part for place, part in enumerate(parts)))


def plain(phrase: Phrase) -> str:
    return "".join(piece if isinstance(piece, str) else piece.text for piece in concat(phrase))


def capitalize(text: Text) -> Text:
    """A value keeps its spelling, even at the start of a sentence."""
    if text and isinstance(text[0], str):
        return (text[0][0].upper() + text[0][1:], *text[1:])
    return text


def flatten(text: Text) -> tuple[str, list[Entity]]:
    """The response and its entities. A full stop is not repeated after a value that ends a sentence by itself."""
    response, entities, after_value = "", [], False
    for piece in text:
        if isinstance(piece, Value):
            start = len(response)
            response += piece.text
            entities.append(
                Entity(piece.text, start, len(response), piece.source, piece.table, piece.column, piece.row)
            )
        else:
            repeated = after_value and piece.startswith(".") and response.endswith((".", "!", "?"))
            response += piece[1:] if repeated else piece
        after_value = isinstance(piece, Value)
    return response, entities
