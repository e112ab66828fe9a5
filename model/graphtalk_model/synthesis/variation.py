"""New messages from labelled ones: other values and names, two wishes joined, and careless typing."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase

from graphtalk.kb.cell_values import split_items
from graphtalk.nlu.labels import CONDITIONS, Intent, Role
from graphtalk_model.labelling.example import Example, Span
from graphtalk_model.synthesis.markup import Business

_OPENINGS = ("hi ", "Hi, ", "hello, ", "hey ", "ok ", "right, ", "sorry, ", "um ", "so ", "Good morning. ", "Thanks. ")
_CLOSINGS = (" please", " pls", ", thanks", " thank you", "?", "??", ".", "!", " cheers", " :)")
_JOINS = (", ", " and ", ". ", ", and ", " - ", ", also ", " ")
_PUNCTUATION = re.compile(r"[.,!?]+(?!\d)")
_LONG_WORD = re.compile(r"\b[A-Za-z]{4,}\b")
_BARE_NUMBER = re.compile(r"(?i)\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve")
_WANTS_SOMETHING = {Intent.FIND, Intent.LIST, Intent.COUNT, Intent.VALUES, Intent.TELL, Intent.CHECK, Intent.COMPARE}


def rewrite(example: Example, start: int, end: int, text: str) -> Example:
    """Put `text` in place of these characters, which are inside one span or outside all."""
    growth = len(text) - (end - start)
    spans = tuple(
        replace(
            span,
            start=span.start + growth * (span.start >= end),
            end=span.end + growth * (span.end >= end and span.end > start),
        )
        for span in example.spans
    )
    return replace(example, text=example.text[:start] + text + example.text[end:], spans=spans)


def with_other_values(example: Example, business: Business, chance: random.Random) -> Example:
    for at in range(len(example.spans)):
        span = example.spans[at]
        if span.role in CONDITIONS and span.column and chance.random() < 0.5:
            said = example.text[span.start : span.end]
            example = rewrite(example, span.start, span.end, _other_value(said, span, business, chance))
    return example


def with_other_names(
    example: Example, names: Sequence[str], strangers: Sequence[str], chance: random.Random
) -> Example:
    """Rows are named whole, in part, or by a name that the table lacks. "X" is always replaced."""
    for at in range(len(example.spans)):
        span = example.spans[at]
        if span.role in (Role.ROW, Role.NOT_ROW) and (
            example.text[span.start : span.end] == "X" or chance.random() < 0.6
        ):
            name = chance.choice(strangers if chance.random() < 0.15 else names)
            if len(parts := name.split()) > 1 and chance.random() < 0.25:
                name = max(parts[0], parts[-1], key=lambda part: len(part) + 4 * chance.random())
            example = rewrite(example, span.start, span.end, name.lower() if chance.random() < 0.4 else name)
    return example


def detail_class(role: Role, said: str) -> tuple[Role, bool]:
    """Details of one class can stand in for each other. A bare number needs its context to say what it is."""
    return role, bool(_BARE_NUMBER.fullmatch(said))


def with_other_details(
    example: Example, phrases: Mapping[tuple[Role, bool], Sequence[str]], chance: random.Random
) -> Example:
    for at in range(len(example.spans)):
        span = example.spans[at]
        others = phrases.get(detail_class(span.role, example.text[span.start : span.end]))
        if others and chance.random() < 0.5:
            example = rewrite(example, span.start, span.end, chance.choice(others))
    return example


def joined(first: Example, second: Example, chance: random.Random) -> Example:
    """Both in one message, with the first one's intent. If they speak of the same column, the first alone."""
    if _columns(first) & _columns(second):
        return first
    opening = first.text.rstrip("?.!") + chance.choice(_JOINS)
    if first.spans and max(span.end for span in first.spans) > len(first.text.rstrip("?.!")):
        return first
    moved = (replace(span, start=span.start + len(opening), end=span.end + len(opening)) for span in second.spans)
    return replace(
        first,
        text=opening + second.text,
        spans=(*first.spans, *moved),
        asked=(*first.asked, *second.asked),
        marks={**first.marks, **second.marks},
    )


def as_typed(example: Example, chance: random.Random) -> Example:
    if example.intent in _WANTS_SOMETHING | {Intent.BOOK, Intent.OFF_TOPIC, Intent.FAQ, Intent.HANDOFF}:
        if chance.random() < 0.07:
            example = rewrite(example, 0, 0, chance.choice(_OPENINGS))
        if chance.random() < 0.12:
            example = replace(example, text=example.text + chance.choice(_CLOSINGS))
    elif chance.random() < 0.2:
        example = replace(example, text=example.text + chance.choice(".!"))
    if chance.random() < 0.12 and (found := list(_LONG_WORD.finditer(example.text))):
        word = chance.choice(found)
        at = chance.randrange(word.start() + 1, word.end() - 1)
        this, following = example.text[at], example.text[at + 1]
        slip = chance.choice((following, following + this, chance.choice(ascii_lowercase) + following))
        example = rewrite(example, at, at + 2, slip)
    text, roll = example.text, chance.random()
    if chance.random() < 0.2 and re.search(r"\w", text):
        text = _PUNCTUATION.sub(lambda found: " " * len(found[0]), text)
    text = (
        text.lower()
        if roll < 0.3
        else text[0].upper() + text[1:]
        if roll < 0.55
        else text.upper()
        if roll > 0.99
        else text
    )
    return replace(example, text=text) if len(text) == len(example.text) else example


def _columns(example: Example) -> set[str | None]:
    return {*example.asked, *example.marks, *(span.column for span in example.spans if span.role in CONDITIONS)}


def _other_value(said: str, span: Span, business: Business, chance: random.Random) -> str:
    assert span.column is not None
    cells = [row[span.column] for row in business.kb.tables[business.table].rows if span.column in row]
    values = [item for cell in cells for item in split_items(cell)]
    synonyms = [other for others in business.synonyms.get(span.column, {}).values() for other in others]
    if re.search(r"\d", said):
        if re.fullmatch(r"[^\d:]*[\d,.]+[^\d:]*", said) and span.role is not Role.IS:
            return re.sub(r"\d", lambda digit: str(chance.randint(1, 9)) if digit[0] != "0" else "0", said)
        return said
    if span.value is None and said.lower() not in map(str.lower, values):
        return said
    pool = chance.choices([values, synonyms, business.absent.get(span.column, [])], [5, 3, 1.5])[0]
    other = chance.choice(pool or values or [said])
    return other.lower() if chance.random() < 0.6 else other
