"""The check of a finished dialogue, on text that no simulator wrote."""

import pytest

from graphtalk.simulator.verification import verify

GOALS = [
    {"domain": "restaurant", "inform": {"name": "Lantern House"}, "request": ["phone"]},
    {"domain": "hotel", "inform": {"name": "The Mariner's Arms", "parking": False}, "request": ["address"]},
]
TRUE = [
    "What is the phone number of Lantern House?",
    "It is 01632 960220.",
    "I need a hotel without parking, The Mariner's Arms. Where is it?",
    "The address is 5 Herring Quay.",
]


@pytest.fixture(scope="module")
def goals(simulator, town):
    return simulator.task(simulator.check(GOALS), town, 0, 0).goals


def test_a_true_dialogue_is_covered(goals):
    assert verify(goals, TRUE) == (1, [])


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({1: "Okay.", 3: "The address is 5 Herring Quay. The phone is 01632 960220."}, "the restaurant's phone"),
        ({3: "The address for The Mariner's Arms is moderate."}, "gives the pricerange as the address"),
        ({3: "It has parking, and the address is 5 Herring Quay."}, "says yes of parking"),
        ({2: "I need a hotel with parking, The Mariner's Arms."}, "says yes of parking"),
        ({3: "Come after 5 Herring Quay."}, '"after" before the address'),
    ],
)
def test_what_is_told_wrongly_is_an_error_and_is_not_covered(goals, changes, error):
    coverage, [found] = verify(goals, [changes.get(at, text) for at, text in enumerate(TRUE)])
    assert error in found
    assert coverage < 1


def test_not_caring_is_not_saying_no(goals):
    texts = [*TRUE[:2], "I need a hotel, The Mariner's Arms. I don't care about parking.", TRUE[3]]
    assert verify(goals, texts) == (0.8, [])
