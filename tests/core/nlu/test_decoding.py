"""From the network's scores to decisions. The scores are given, so no model is needed."""

from types import SimpleNamespace

import numpy as np
import pytest

from graphtalk.nlu.decoding import decode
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
