"""From the network's scores to its decisions: an intent, a table, spans, and what is wanted of each column."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from graphtalk.nlu.graph import EDGES, Graph
from graphtalk.nlu.labels import CONDITIONS, Intent, Mark, Role
from graphtalk.nlu.vectors import Floats

OUTSIDE, BEGINS, INSIDE = range(3)
_INTENTS, _ROLES, _MARKS = list(Intent), list(Role), list(Mark)
_ORDERS = (Mark.LOWEST, Mark.HIGHEST, Mark.LOWER, Mark.HIGHER)
_NEAR_A_HEADER, _SAME_THING = EDGES.index("near a word of the header"), 0.45
_LEAST_RUNNER_UP, _EVENS = math.log(0.04), math.log(0.5)
_LOWEST, _HIGHEST = _MARKS.index(Mark.LOWEST), _MARKS.index(Mark.HIGHEST)
_ALIKE = ({Intent.FIND, Intent.LIST}, {Intent.THANKS, Intent.BYE})
"""Intents between which a doubt does not make a reading wrong."""
_SEARCHES = (Intent.FIND, Intent.LIST, Intent.MORE)
_OPENINGS = (Intent.GREET, Intent.HELP, Intent.FAQ, Intent.OFF_TOPIC)
_OF_NO_TABLE = (*_OPENINGS, Intent.THANKS, Intent.BYE)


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
    """`scores` are one message's, perhaps padded. `table` overrules the network's choice.

    The arrays are so small that lists are faster.
    """
    intents = dict(zip(_INTENTS, map(math.exp, _log_softmax(scores["intent"].tolist())), strict=True))
    intent = max(intents, key=intents.__getitem__)
    total = math.log(sum(intents[other] for other in next((group for group in _ALIKE if intent in group), {intent})))
    tables = [at for at, node in enumerate(graph.nodes) if node.is_table]
    if not tables and intent in _SEARCHES:  # A KB that is only a FAQ has no rows to search.
        intent = max(_OPENINGS, key=intents.__getitem__)
        total = math.log(intents[intent] / sum(intents[other] for other in _OPENINGS))
    ranked = [graph.nodes[at].table for at in sorted(tables, key=lambda at: -scores["table"][at])]
    table = table or next(iter(ranked), None)
    names = {at: node.column for at, node in enumerate(graph.nodes) if node.table == table and node.column is not None}
    columns: dict[int, str | None] = {0: None, **names}

    all_asked = scores["asked"].tolist()
    asked = {column: all_asked[at] for at, column in columns.items()}
    marks = {at: _log_softmax(scores["marks"][at].tolist()) for at in names}
    tags = [_log_softmax(word) for word in scores["tags"][1 : len(graph.pieces)].tolist()]
    total += sum(map(max, marks.values())) + min(map(max, tags), default=0)
    total -= sum(math.log1p(math.exp(-abs(score))) for score in asked.values())
    chosen = _chosen_marks(marks)
    flagged = [at for at, mark in chosen.items() if mark in (Mark.YES, Mark.NO)]
    mentions = []
    for first, last in _runs(tags):
        words = slice(first + 1, last + 1)
        roles = _log_softmax(_mean(scores["roles"][words]))
        role, column, runner_up = _ROLES[roles.index(max(roles))], None, None
        total += max(roles)
        if role in CONDITIONS:
            means = _mean(scores["pointers"][words])
            pointers = dict(zip(columns.values(), _log_softmax([means[at] for at in columns]), strict=True))
            column, *others = sorted(pointers, key=pointers.__getitem__, reverse=True)[:3]
            runner_up = next((other for other in others if other and pointers[other] > _LEAST_RUNNER_UP), None)
            total += pointers[column]
            if column is None and graph.edges[words, flagged, _NEAR_A_HEADER].max(initial=0) > _SAME_THING:
                continue  # a mark has taken these words up
        mentions.append(Mention(graph.tokens[first].start, graph.tokens[last - 1].end, role, column, runner_up))
    return Decision(
        intent,
        intents,
        declines=bool(scores["declines"] > 0),
        table=table,
        mentions=tuple(mentions),
        asked=tuple(column for column, score in asked.items() if score > 0),
        likeliest_asked=max(asked, key=asked.__getitem__),
        marks={names[at]: mark for at, mark in chosen.items()},
        leans_high=frozenset(names[at] for at, each in marks.items() if each[_HIGHEST] > each[_LOWEST]),
        log_probability=total,
        next_table=next((name for name in ranked if name != table), None),
    )


def certainty(graph: Graph, scores: Mapping[str, Floats], decision: Decision) -> float:
    """The probability of all in `decision` that bears on the reply. `log_probability` leaves some of that out."""
    if decision.intent is Intent.FAQ:
        return 0  # Only the pretrained encoder can tell a question about the business from one about anything else.
    chance = math.exp(decision.log_probability) / (1 + math.exp(-abs(scores["declines"].item())))
    if decision.table and decision.intent not in _OF_NO_TABLE:
        tables = [score for node, score in zip(graph.nodes, scores["table"].tolist(), strict=False) if node.is_table]
        chance *= math.exp(max(_log_softmax(tables)))
    if decision.intent in (Intent.FIND, Intent.LIST) and any(mark in _ORDERS for mark in decision.marks.values()):
        # With an order, one gives the first row and the other gives them all.
        chance *= decision.intents[decision.intent] / (decision.intents[Intent.FIND] + decision.intents[Intent.LIST])
    return chance


def logit(log_probability: float) -> float:
    probability = min(max(math.exp(log_probability), 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def _chosen_marks(marks: Mapping[int, list[float]]) -> dict[int, Mark]:
    """By the column's place. A search has one order, so of several only the likeliest stands."""
    chosen = {at: _MARKS[mark] for at, each in marks.items() if (mark := each.index(max(each)))}
    orders = sorted((at for at, mark in chosen.items() if mark in _ORDERS), key=lambda at: -max(marks[at]))
    return {at: mark for at, mark in chosen.items() if at not in orders[1:]}


def _runs(tags: list[list[float]]) -> Iterator[tuple[int, int]]:
    """The spans of words, end exclusive. A word is in one if that is likelier than not."""
    first = None
    for at, scores in enumerate(tags):
        is_outside = scores[OUTSIDE] > _EVENS
        if first is not None and (is_outside or scores[BEGINS] > scores[INSIDE]):
            yield first, at
            first = None
        if first is None and not is_outside:
            first = at
    if first is not None:
        yield first, len(tags)


def _mean(rows: Floats) -> list[float]:
    means: list[float] = (rows[0] if len(rows) == 1 else rows.sum(axis=0) / len(rows)).tolist()
    return means


def _log_softmax(scores: list[float]) -> list[float]:
    most = max(scores)
    shift = most + math.log(sum([math.exp(score - most) for score in scores]))
    return [score - shift for score in scores]
