"""The shipped reader's arithmetic: in a batch and alone, in 8 bits and in 32."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from graphtalk.dialogue.commands import Find
from graphtalk.dialogue.context import Context, Phase
from graphtalk.kb import KnowledgeBase, Table, load_kb
from graphtalk.kb.catalog import Catalog
from graphtalk.nlu.reader import Reader, Request, load_meanings
from graphtalk.runtime import sessions
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from tests.support import ROOT

NOW = datetime(2027, 1, 1, 12, tzinfo=UTC)
CPU, AS_ON_A_GPU = Device("cpu"), Device("cpu", rehearsal=True)
PLAIN = ["a cheap thai restaurant in the old town", "what is the phone number?", "book it for 4 at 7pm", "thanks, bye"]
ODD = [
    "?",
    "zorblax",
    "quuxly frobnicated zorblax",
    "a red one under £30",
    "no, " * 90,
    *(f"lamp {n}" for n in range(70)),
]


def lamps(*colours, extra=0):
    rows = [
        {"Lamp": f"Lamp {at}", "Colour": colour} | {f"Size {n}": str(at + n) for n in range(extra)}
        for at, colour in enumerate(colours)
    ]
    return Catalog(KnowledgeBase({"lamps": Table(list(rows[0]), rows)}))


@pytest.fixture(scope="module")
def bundle():
    return Bundle.open("desk")


@pytest.fixture(scope="module")
def requests():
    town, shown = Catalog(load_kb(ROOT / "examples/town")), Context(phase=Phase.SHOWN, table="restaurant")
    others = lamps("red", "blue"), lamps("green", "puce"), lamps("red", "blue", extra=50)
    return [
        *(Request(text, context, town, NOW) for context in (shown, Context()) for text in PLAIN),
        *(Request(text, Context(), catalog, NOW) for text in PLAIN + ODD[:5] for catalog in others),
        *(Request(text, Context(), town, NOW) for text in ODD),
    ]


def scores_of(reader, batches):
    """What the networks gave as the reader read them."""
    found, score = [], reader._scorer.score
    reader._scorer.score = lambda graphs: found.extend(score(graphs)) or found[-len(graphs) :]
    return [reading for batch in batches for reading in reader.read(batch)], [scored.scores for scored in found]


def assert_alike(one, other):
    assert [it.commands for it in one[0]] == [it.commands for it in other[0]]
    for ours, theirs in zip(one[1], other[1], strict=True):
        for name in ours:
            # One flipped step of an 8-bit input would move a score by a hundred times this.
            np.testing.assert_allclose(ours[name], theirs[name], atol=1e-5, rtol=1e-5, err_msg=name)


@pytest.fixture(scope="module")
def together(bundle, requests):
    return scores_of(Reader(bundle, CPU), [requests])


def test_scores_do_not_depend_on_the_batch_or_on_what_was_read_before(bundle, requests, together):
    readings, scores = scores_of(Reader(bundle, CPU), [[it] for it in reversed(requests)])
    assert_alike((readings[::-1], scores[::-1]), together)


def test_a_cpu_without_vnni_gets_the_same_scores(bundle, requests, together, monkeypatch):
    monkeypatch.setattr(sessions, "_int8_saturates", lambda: True)
    assert_alike(scores_of(Reader(bundle, CPU), [requests]), together)


def test_the_graph_for_a_gpu_gives_the_same_commands(bundle, requests, together):
    readings, scores = scores_of(Reader(bundle, AS_ON_A_GPU), [requests[: len(PLAIN)]])
    for at, reading in enumerate(readings):
        assert reading.commands == together[0][at].commands
        assert 0 < np.abs(scores[at]["intent"] - together[1][at]["intent"]).max() < 0.5


def test_a_shipped_word_vector_is_the_encoder_s_and_needs_no_pass(bundle, monkeypatch):
    meanings, said = load_meanings(bundle, CPU), ["cheap", "Parking", "tomorrow"]
    encoded = meanings.of([f"{word} " for word in said])
    monkeypatch.setattr(sessions.Graph, "run", None)
    assert np.vecdot(meanings.of(said), encoded) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize(
    ("text", "phase", "network"),
    [
        ("what is the phone number?", Phase.SHOWN, "student"),
        ("what is the phone number?", Phase.PROPOSED, "reader"),
        ("nowt fancy, me nan cant abide owt wi chilli in, maybe not greek neither", Phase.SHOWN, "reader"),
    ],
)
def test_the_student_keeps_what_it_is_sure_of_unless_a_booking_awaits_a_yes(bundle, requests, text, phase, network):
    request = Request(text, Context(phase=phase, table="restaurant"), requests[0].catalog, NOW, explain=True)
    [reading] = Reader(bundle, CPU).read([request])
    [attention] = reading.explanation["attention"]
    assert reading.explanation["network"] == network
    assert sum(attention["history"]) == pytest.approx(1, abs=0.01)
    assert len(attention["query"]) == len(reading.explanation["parse"]["words"])


@pytest.mark.parametrize("opening", [" ", ", "])
def test_a_message_that_begins_with_its_second_topic_is_one_request(bundle, requests, opening):
    shown = requests[0]
    [reading] = Reader(bundle, CPU).read([replace(shown, text=f"{opening}and I also need a hotel")])
    assert [(type(command), command.table) for command in reading.commands] == [(Find, "hotel")]
