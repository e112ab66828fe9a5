"""Whether the reader's decisions on a labelled message are wholly right."""

from collections.abc import Iterator, Sequence

import torch
from torch import nn

from graphtalk.nlu.batches import as_batch
from graphtalk.nlu.decoding import Decision, Mention, decode
from graphtalk.nlu.graph import Graph
from graphtalk.nlu.labels import Intent, Role
from graphtalk.nlu.scoring import Scores
from graphtalk.nlu.vectors import WordPieces
from graphtalk_model.labelling.example import Example, Span
from graphtalk_model.networks.reader import ReaderNetwork

_BATCH = 32
_SAME_INTENT = {Intent.LIST: Intent.FIND}
_SAME_ROLE = {Role.ABOVE: Role.MIN, Role.BELOW: Role.MAX}


def score_graphs(network: nn.Module, graphs: Sequence[Graph], pieces: WordPieces | None) -> Iterator[Scores]:
    """`network` is the reader, or with no `pieces` its student."""
    device = next(network.parameters()).device
    for start in range(0, len(graphs), _BATCH):
        batch = graphs[start : start + _BATCH]
        with torch.no_grad():
            scores = network(**{name: torch.from_numpy(it).to(device) for name, it in as_batch(batch, pieces).items()})
        arrays = {name: tensor.float().cpu().numpy() for name, tensor in scores._asdict().items()}
        yield from ({name: array[at] for name, array in arrays.items()} for at in range(len(batch)))


def decide(network: ReaderNetwork, graphs: Sequence[Graph], pieces: WordPieces) -> Iterator[Decision]:
    return map(decode, graphs, score_graphs(network, graphs, pieces))


def is_same(one: Decision, other: Decision) -> bool:
    """Spans must have the same ends. `find` counts as `list`, and `thanks` as `bye`."""

    def key(decision: Decision) -> tuple[object, ...]:
        intent = {**_SAME_INTENT, Intent.BYE: Intent.THANKS}.get(decision.intent, decision.intent)
        spans = [(mention.start, mention.end, mention.role, mention.column) for mention in decision.mentions]
        return intent, decision.declines, decision.table, spans, decision.asked, decision.marks

    return key(one) == key(other)


def is_right(decision: Decision, example: Example) -> bool:
    """A span need only overlap its label. `find` counts as `list`, and a bound as the same bound made strict."""
    intents = {_SAME_INTENT.get(intent, intent) for intent in (example.intent, *example.also)}
    if _SAME_INTENT.get(decision.intent, decision.intent) not in intents:
        return False
    if not example.has_spans:
        return True
    spans = sorted(example.spans, key=lambda span: span.start)
    return (
        example.table in (None, decision.table)
        and set(decision.asked) == set(example.asked)
        and decision.marks == example.marks
        and len(spans) == len(decision.mentions)
        and all(map(_agrees, decision.mentions, spans))
    )


def _agrees(mention: Mention, span: Span) -> bool:
    is_same_role = _SAME_ROLE.get(mention.role, mention.role) is _SAME_ROLE.get(span.role, span.role)
    return is_same_role and mention.column == span.column and mention.start < span.end and span.start < mention.end
