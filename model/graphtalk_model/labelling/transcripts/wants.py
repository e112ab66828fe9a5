"""Finds the values that a user's message asks a row to have, and whether the next row offered has them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphtalk.seq2seq.schema import Column, TableSchema
from graphtalk.seq2seq.values import canonical
from graphtalk.text.english import FUNCTION_WORDS
from graphtalk_model.labelling.transcripts import cues
from graphtalk_model.labelling.transcripts.reading import LARGEST_COUNT, Exchange, Message, has_value

_LIMIT_AFTER = re.compile(r"(?: \w+){0,2}? (?:(at least|or more|minimum)|(at most|or less|or fewer|max))")


class Want(NamedTuple):
    column: Column
    op: str
    """An edit's kind: is, min, max, yes, no or any."""
    value: str
    at: int
    is_met: bool


def wants_in(exchange: Exchange, table: TableSchema) -> list[Want]:
    """The last for each column, or the one that is met. They may be questions: "is it in Oakley?"."""
    found: dict[str, Want] = {}
    for want in [*_values(exchange, table), *_numbers(exchange, table), *_flags(exchange, table)]:
        if want.is_met or not (want.column.name in found and found[want.column.name].is_met):
            found[want.column.name] = want
    return list(found.values())


def sentence_at(message: Message, at: int) -> Message:
    for sentence in message.sentences():
        if at < len(sentence.units):
            return sentence
        at -= len(sentence.units)
    return message


def _values(exchange: Exchange, table: TableSchema) -> Iterator[Want]:
    user = exchange.user
    columns = [column for column in table.columns if column.kind in ("text", "weekday")]
    for at, unit in enumerate(user.units):
        values = [
            (column, unit.links[table.link_type(column)]) for column in columns if table.link_type(column) in unit.links
        ]
        wants = [Want(column, "is", value, at, has_value(column, exchange.coming, value)) for column, value in values]
        wants = [want for want in wants if want.is_met] or [want for want in wants if user.is_whole(at, want.value)]
        yield from sorted(wants, key=lambda want: not want.column.searched)[:1]


def _numbers(exchange: Exchange, table: TableSchema) -> Iterator[Want]:
    """A number belongs to the column named beside it, or else to the one just asked about."""
    user, row = exchange.user, exchange.coming or {}
    numbers = [column for column in table.columns if column.kind == "number"]
    for at, value in user.mentions("number"):
        column, op = user.counted(at, table.columns + table.details), _limit(user, at)
        cells = {c.name: float(cell) for c in numbers if (cell := canonical(c, row.get(c.name, "")))}
        is_bare = column is None
        if is_bare and float(value) > LARGEST_COUNT and op != "is":
            column = next((c for c in numbers if 0.3 < cells.get(c.name, 0) / float(value) < 3), None)
        elif is_bare and _stands_alone(user, at):
            asked = [c for c in numbers if exchange.prompt.naming(c) is not None and not exchange.held]
            column = next((c for c in asked if cells.get(c.name) == float(value)), None)
        if column in numbers:
            held, wanted = cells.get(column.name), float(value)
            is_met = held is not None and {"is": held == wanted, "min": held >= wanted, "max": held <= wanted}[op]
            yield Want(column, op, value, at, is_met)


def _stands_alone(message: Message, at: int) -> bool:
    """Unlike the numbers of "3 children" and "find one in Oakley"."""
    following = message.word(at + 1)
    if message.word(at) == "one" and len(message.units) > 4:
        return not following.isalpha() and message.word(at - 1) in ("just", "only")
    return not following.isalpha() or following in FUNCTION_WORDS


def _limit(message: Message, at: int) -> str:
    before = message.before(at)
    after = _LIMIT_AFTER.match(message.text[message.units[at].end :].lower())
    if cues.AT_LEAST.search(before) or (after and after[1]):
        return "min"
    return "max" if cues.AT_MOST.search(before) or after else "is"


def _flags(exchange: Exchange, table: TableSchema) -> Iterator[Want]:
    user = exchange.user
    for column in table.columns:
        if column.kind == "flag" and (at := user.naming(column)) is not None:
            word = user.word(at)
            is_opposite = word.startswith(("un", "non")) and not any(word[:4] in label for label in column.labels)
            # "No entry fee" asks for free entry, so a negation counts only if the next row does not gainsay it.
            is_negated = cues.NEGATED.search(user.before(at)) and not has_value(column, exchange.coming, "yes")
            op = "no" if is_opposite or is_negated else "yes"
            if cues.INDIFFERENT.search(sentence_at(user, at).lower):
                yield Want(column, "any", "", at, is_met=False)
            else:
                yield Want(column, op, "", at, has_value(column, exchange.coming, op))
