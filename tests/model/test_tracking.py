import random

import pytest

from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Simulator
from graphtalk_model.evaluation.tracking import augmentation, tracker, woz
from graphtalk_model.evaluation.tracking.woz import Label, Ontology, Turn

FOODS = ["thai", "greek", "north african", "cuban"]
ONTOLOGY = Ontology({"food": FOODS, "area": ["north", "south"], "price range": ["cheap"]}, ["phone", "address"])


def label(*requests, **informs):
    return Label(informs, frozenset(requests))


def dialogue(food, area, asked):
    return [
        Turn("", f"{food} food please", label(food=food)),
        Turn("which area ?", f"the {area}", label(area=area)),
        Turn("try this one", f"what is the {asked}", label(asked)),
    ]


def test_a_wrong_value_spoils_the_joint_goal_until_it_is_replaced():
    truth = [dialogue("thai", "north", "phone"), dialogue("greek", "south", "phone")]
    predicted = [label(food="cuban"), label(area="north"), label(food="thai"), *(turn.label for turn in truth[1])]
    assert woz.score(truth, predicted) == pytest.approx({"joint_goal": 100 * 4 / 6, "turn_request": 100 * 5 / 6})


def test_the_tracker_learns(tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "STEPS", 80)
    chance = random.Random(0)
    dialogues = [dialogue(*map(chance.choice, (FOODS, ["north", "south"], ONTOLOGY.requests))) for _ in range(50)]
    trained = tracker.train(ONTOLOGY, dialogues[:30], dialogues[30:40], tmp_path, seed=1)
    assert tracker.evaluate(trained, dialogues[40:]) == {"joint_goal": 100, "turn_request": 100}


def test_simulated_turns_are_labelled_with_what_their_words_say():
    dialogues = augmentation.simulate(Simulator(Bundle.open("town-sim"), Device("cpu")), ONTOLOGY, 6, seed=1)
    assert all(any(turn.label.informs for turn in turns) for turns in dialogues)
    assert all(
        value == woz.DONT_CARE or value in turn.user.lower()
        for turns in dialogues
        for turn in turns
        for value in turn.label.informs.values()
    )
    assert any(turn.label.requests for turns in dialogues for turn in turns)
