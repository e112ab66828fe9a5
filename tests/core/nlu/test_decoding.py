"""From the network's scores to decisions. The scores are given, so no model is needed."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from graphtalk.nlu.decoding import certainty, decode
from graphtalk.nlu.graph import NOTHING
from graphtalk.nlu.labels import Intent, Mark


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ({"list": 0.5, "greet": 0.2, "faq": 0.1}, Intent.GREET),
        ({"find": 0.5, "greet": 0.1, "faq": 0.2}, Intent.FAQ),
        ({"handoff": 0.5, "greet": 0.2}, Intent.HANDOFF),
    ],
)
def test_a_kb_that_is_only_a_faq_is_never_searched(chances, expected):
    graph = SimpleNamespace(nodes=[NOTHING], pieces=[(0,)])
    scores = {
        "intent": np.log([chances.get(intent, 0.001) for intent in Intent]),
        "asked": np.array([-9.0]),
        "marks": np.zeros((1, len(Mark))),
        "tags": np.zeros((1, 3)),
        "declines": np.array(-9.0),
    }
    assert decode(graph, scores).intent is expected


@pytest.mark.parametrize(
    ("chances", "mark", "expected"),
    [
        ({"find": 0.6, "list": 0.3, "greet": 0.1}, Mark.NONE, 0.9 * 0.75 * 0.8),
        ({"find": 0.6, "list": 0.3, "greet": 0.1}, Mark.LOWEST, 0.6 * 0.75 * 0.8),
        ({"find": 0.3, "greet": 0.7}, Mark.NONE, 0.7 * 0.8),
        ({"faq": 0.99, "off_topic": 0.01}, Mark.NONE, 0),
    ],
)
def test_certainty_counts_each_doubt_that_would_change_the_reply(chances, mark, expected):
    tents, stoves = (replace(NOTHING, table=name, symbols=("table",)) for name in ("tents", "stoves"))
    graph = SimpleNamespace(
        nodes=[NOTHING, tents, replace(NOTHING, table="tents", column="Price"), stoves], pieces=[(0,)]
    )
    scores = {
        "intent": np.log([chances.get(intent, 1e-9) for intent in Intent]),
        "table": np.log([9, 0.75, 9, 0.25]),
        "asked": np.full(4, -30.0),
        "marks": np.tile([30.0 * (each is mark) for each in Mark], (4, 1)),
        "tags": np.zeros((1, 3)),
        "declines": np.log(np.array(0.2 / 0.8)),
    }
    assert certainty(graph, scores, decode(graph, scores)) == pytest.approx(expected)
