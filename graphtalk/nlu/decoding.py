"""From the network's scores to its decisions: an intent, a table, spans, and what is wanted of each column."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from graphtalk.nlu.graph import EDGES, Graph
from graphtalk.nlu.labels import CONDITIONS, Intent, Mark, Role
from graphtalk.nlu.vectors import Floats

OUTSIDE, BEGINS, INSIDE = range(3)
_INTENTS, _ROLES, _MARKS = list(Intent), list(Role), list(Mark)
_ORDERS = (Mark.LOWEST, Mark.HIGHEST, Mark.LOWER, Mark.HIGHER)
_NEAR_A_HEADER, _SAME_THING = EDGES.index("near a word of the header"), 0.45
_LEAST_RUNNER_UP = math.log(0.04)
_ALIKE = ({Intent.FIND, Intent.LIST}, {Intent.THANKS, Intent.BYE})
"""Intents between which a doubt does not make a reading wrong."""
_SEARCHES = (Intent.FIND, Intent.LIST, Intent.MORE)
_OPENINGS = (Intent.GREET, Intent.HELP, Intent.FAQ, Intent.OFF_TOPIC)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    """Character offsets in the message."""
    role: Role
    column: str | None
    """Of a condition. None where no column holds it."""
    runner_up: str | None = None
    """The next column that it may be of."""


@dataclass(frozen=True)
class Decision:
    intent: Intent
    intents: Mapping[Intent, float]
    """The probability of each."""
    declines: bool
    table: str | None
    mentions: tuple[Mention, ...]
    asked: tuple[str | None, ...]
    likeliest_asked: str | None
    """The column that comes nearest to being asked for, for an intent that needs one."""
    marks: Mapping[str, Mark]
    leans_high: frozenset[str]
    """Columns whose highest value is likelier to be wanted than their lowest."""
    log_probability: float
    """Of all these decisions together."""
    next_table: str | None = None
    """The second likeliest."""


def decode(graph: Graph, scores: Mapping[str, Floats], table: str | None = None) -> Decision:
    """`scores` are one message's, perhaps padded. `table` overrules the network's choice."""
    intents = dict(zip(_INTENTS, np.exp(_log_softmax(scores["intent"])).tolist(), strict=True))
    intent = max(intents, key=intents.__getitem__)
    total = np.log(sum(intents[other] for other in next((group for group in _ALIKE if intent in group), {intent})))
    tables = [at for at, node in enumerate(graph.nodes) if at and node.column is None]
    if not tables and intent in _SEARCHES:  # A KB that is only a FAQ has no rows to search.
        intent = max(_OPENINGS, key=intents.__getitem__)
        total = np.log(intents[intent] / sum(intents[other] for other in _OPENINGS))
    ranked = [graph.nodes[at].table for at in sorted(tables, key=lambda at: -scores["table"][at])]
    table = table or next(iter(ranked), None)
    own = [0, *(at for at, node in enumerate(graph.nodes) if node.table == table and node.column is not None)]
    columns = [graph.nodes[at].column for at in own]

    asked = scores["asked"][own]
    marks = _log_softmax(scores["marks"][own[1:]])
    tags = _log_softmax(scores["tags"][1 : len(graph.pieces)])
    total += marks.max(axis=1).sum() - np.logaddexp(0, -np.abs(asked)).sum() + tags.max(axis=1).min(initial=0)
    chosen = _chosen_marks(marks)
    flagged = [own[at + 1] for at, mark in chosen.items() if mark in (Mark.YES, Mark.NO)]
    mentions = []
    for first, last in _runs(tags):
        roles = _log_softmax(scores["roles"][first + 1 : last + 1].mean(axis=0))
        pointers = _log_softmax(scores["pointers"][first + 1 : last + 1, own].mean(axis=0))
        role = _ROLES[roles.argmax()]
        total += roles.max() + (pointers.max() if role in CONDITIONS else 0)
        column = columns[pointers.argmax()] if role in CONDITIONS else None
        nearness = graph.edges[first + 1 : last + 1, flagged, _NEAR_A_HEADER].max(initial=0)
        if role in CONDITIONS and column is None and nearness > _SAME_THING:
            continue  # a mark has taken these words up
        others = (columns[at] for at in np.argsort(-pointers)[1:3] if pointers[at] > _LEAST_RUNNER_UP)
        runner_up = next(filter(None, others), None) if role in CONDITIONS else None
        mentions.append(Mention(graph.tokens[first].start, graph.tokens[last - 1].end, role, column, runner_up))
    return Decision(
        intent,
        intents,
        declines=bool(scores["declines"] > 0),
        table=table,
        mentions=tuple(mentions),
        asked=tuple(column for column, score in zip(columns, asked, strict=True) if score > 0),
        likeliest_asked=columns[asked.argmax()],
        marks={column: mark for at, mark in chosen.items() if (column := columns[at + 1]) is not None},
        leans_high=frozenset(
            column for column, high in zip(columns[1:], _is_high(marks), strict=True) if high and column is not None
        ),
        log_probability=float(total),
        next_table=next((name for name in ranked if name != table), None),
    )


def logit(log_probability: float) -> float:
    probability = min(max(math.exp(log_probability), 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def _chosen_marks(marks: Floats) -> dict[int, Mark]:
    """By the column's place. A search has one order, so of several only the likeliest stands."""
    chosen = {at: _MARKS[mark] for at, mark in enumerate(marks.argmax(axis=1)) if mark}
    orders = sorted((at for at, mark in chosen.items() if mark in _ORDERS), key=lambda at: -marks[at].max())
    return {at: mark for at, mark in chosen.items() if at not in orders[1:]}


def _is_high(marks: Floats) -> list[bool]:
    return list(marks[:, _MARKS.index(Mark.HIGHEST)] > marks[:, _MARKS.index(Mark.LOWEST)])


def _runs(tags: Floats) -> Iterator[tuple[int, int]]:
    """The spans of words, end exclusive. A word is in one if that is likelier than not."""
    first = None
    for at, scores in enumerate(tags):
        is_outside = scores[OUTSIDE] > np.log(0.5)
        if first is not None and (is_outside or scores[BEGINS] > scores[INSIDE]):
            yield first, at
            first = None
        if first is None and not is_outside:
            first = at
    if first is not None:
        yield first, len(tags)


def _log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    normalised: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return normalised
