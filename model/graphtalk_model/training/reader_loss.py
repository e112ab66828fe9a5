"""What the reader should decide for a batch, and the loss of what it scored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from graphtalk.nlu.decoding import BEGINS, INSIDE, OUTSIDE
from graphtalk.nlu.graph import MASKED, Graph
from graphtalk.nlu.labels import CONDITIONS, Intent, Mark, Role
from graphtalk_model.labelling.example import Example
from graphtalk_model.networks.reader import Scores

IGNORED = -100
_INTENTS, _ROLES, _MARKS = list(Intent), list(Role), list(Mark)


def targets(examples: Sequence[Example], graphs: Sequence[Graph], width: int, count: int) -> dict[str, Tensor]:
    """`width` and `count` are the padded numbers of words and of nodes."""
    size = len(graphs)
    wanted: dict[str, NDArray[Any]] = {name: np.full((size, width), IGNORED) for name in ("tags", "roles", "pointers")}
    wanted |= {name: np.full((size, count), IGNORED) for name in ("asked", "marks")}
    wanted |= {name: np.zeros((size, count), np.int64) for name in ("is_table", "is_choice")}
    wanted |= {"table": np.full(size, IGNORED), "intents": np.zeros((size, len(Intent)), np.int64)}
    wanted["declines"] = np.array([example.declines or example.intent is Intent.DECLINE for example in examples])
    for at, (example, graph) in enumerate(zip(examples, graphs, strict=True)):
        wanted["intents"][at, [_INTENTS.index(intent) for intent in (example.intent, *example.also)]] = 1
        places: dict[str | None, int] = {None: 0}
        for place, node in enumerate(graph.nodes[1:], 1):
            if node.column is None:
                wanted["is_table"][at, place] = 1
                wanted["table"][at] = place if node.table == example.table else wanted["table"][at]
            elif example.table in (None, node.table):
                places[node.column] = place
        if not example.has_spans:
            continue
        for column, place in places.items():
            wanted["is_choice"][at, place] = 1
            wanted["asked"][at, place] = column in example.asked
            wanted["marks"][at, place] = _MARKS.index(example.marks.get(column, Mark.NONE)) if column else IGNORED
        wanted["tags"][at, 1 : len(graph.pieces)] = OUTSIDE
        for span in example.spans:
            inside = [
                word for word, token in enumerate(graph.tokens, 1) if token.start < span.end and span.start < token.end
            ]
            wanted["tags"][at, inside] = INSIDE
            wanted["tags"][at, inside[:1]] = BEGINS
            wanted["roles"][at, inside] = _ROLES.index(span.role)
            if span.role in CONDITIONS:
                wanted["pointers"][at, inside] = places.get(span.column, IGNORED)
    return {name: torch.from_numpy(array) for name, array in wanted.items()}


def loss(scores: Scores, wanted: dict[str, Tensor]) -> Tensor:
    """Summed over a message's decisions, and averaged over the batch."""
    intents = scores.intent.float().log_softmax(dim=1)
    total = (
        -0.98 * intents.masked_fill(wanted["intents"] == 0, MASKED).logsumexp(dim=1).sum()
        - 0.02 * intents.mean(1).sum()
    )
    total += _binary(scores.declines, wanted["declines"].long()) + _binary(scores.asked, wanted["asked"])
    total += _choice(scores.table.masked_fill(wanted["is_table"] == 0, MASKED), wanted["table"])
    total += _choice(scores.marks, wanted["marks"]) + 0.5 * _choice(scores.tags, wanted["tags"])
    total += 0.6 * _choice(scores.roles, wanted["roles"])
    total += 0.6 * _choice(scores.pointers.masked_fill(wanted["is_choice"][:, None] == 0, MASKED), wanted["pointers"])
    return total / len(intents)


def _choice(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.cross_entropy(logits.float().flatten(0, -2), wanted.flatten(), reduction="sum")


def _binary(logits: Tensor, wanted: Tensor) -> Tensor:
    known = wanted != IGNORED
    return functional.binary_cross_entropy_with_logits(logits.float()[known], wanted[known].float(), reduction="sum")
