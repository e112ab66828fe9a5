"""A labelled message. Every corpus is mapped to this once, in its reader."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from graphtalk.dialogue.context import Context
from graphtalk.kb import KnowledgeBase
from graphtalk.nlu.labels import Intent, Mark, Role

_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    """Character offsets in the text."""
    role: Role
    column: str | None = None
    """For a condition, its column. None is a wish that no column holds."""
    value: str | None = None
    """The cell that it means, where the words are not the cell's."""


@dataclass(frozen=True)
class Example:
    """Tables and columns have the names that `Catalog(kb)` gives them."""

    text: str
    intent: Intent
    kb: KnowledgeBase | None = None
    """None for talk that fits any table, which training pairs with one at random. Share one among its examples."""
    table: str | None = None
    """The table that the message is about, if it is about one."""
    context: Context | None = None
    """None for a message that may be said at any time."""
    spans: tuple[Span, ...] = ()
    asked: tuple[str | None, ...] = ()
    """Columns whose cells are asked for. None is something that no column holds."""
    marks: Mapping[str, Mark] = field(default_factory=dict)
    has_spans: bool = True
    """False where the corpus labels only the intent, so that the rest teaches nothing."""
    also: tuple[Intent, ...] = ()
    """Other intents that would be right, where the corpus does not tell them apart."""
    declines: bool = False
    """It also says no to what was last proposed."""
    source: str = ""
    """The table, database or service that it comes from. Dev data holds out whole sources."""


def find_span(text: str, phrase: str, taken: Iterable[Span] = ()) -> tuple[int, int] | None:
    """Where `text` spells `phrase` as whole words, whatever its case and spacing, outside the spans `taken`."""
    spelt = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", phrase)))
    for found in re.finditer(rf"(?<!\w){spelt}(?!\w)", text, re.IGNORECASE) if spelt else ():
        if all(found.end() <= span.start or span.end <= found.start() for span in taken):
            return found.span()
    return None


def find_number(text: str, number: str, taken: Sequence[Span] = ()) -> tuple[int, int] | None:
    """The same, in digits or as a word. None too where it occurs twice, since either might be meant."""
    forms = [number, *(_NUMBER_WORDS[int(number) : int(number) + 1] if number.isdigit() else ())]
    apart = re.sub(r"\d+[:.]\d+", lambda found: "_" * len(found[0]), text) if number.isdigit() else text
    places = [place for form in forms if (place := find_span(apart, form, taken))]
    if len(places) != 1 or find_span(apart, number, [*taken, Span(*places[0], Role.IS)]):
        return None
    return places[0]
