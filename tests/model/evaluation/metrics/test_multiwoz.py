import gzip
import json

import pytest

from graphtalk.errors import InputError
from graphtalk_model.evaluation.metrics.multiwoz import Failure, Rates, Scorer
from tests.support import shared_data

DATABASES = {
    "restaurant": [
        {"id": "1", "name": "lantern house", "food": "thai", "area": "north"},
        {"id": "2", "name": "siam orchid", "food": "thai", "area": "south"},
    ],
    "train": [
        {"trainID": "T1", "day": "monday", "leaveAt": "08:00"},
        {"trainID": "T2", "day": "monday", "leaveAt": "17:00"},
    ],
    "hotel": [],
    "attraction": [],
}
NORTH = {"food": "thai", "area": "north"}


@pytest.fixture
def score(tmp_path):
    """Scores (response, state) turns against one goal, where the wizard booked in the second turn."""
    for domain, rows in DATABASES.items():
        (tmp_path / f"{domain}_db.json").write_text(json.dumps(rows))

    def score(goal, *turns, name="sng1"):
        labels = [{domain: {"book": {"booked": booked}} for domain in goal} for booked in ([], [{}], [{}])]
        log = [message for metadata in labels for message in ({"metadata": {}}, {"metadata": metadata})]
        scorer = Scorer({"SNG1.json": {"goal": {**goal, "taxi": {}, "message": []}, "log": log}}, tmp_path)
        return scorer.score({name: [{"response": response, "state": state} for response, state in turns]})

    return score


def read(name):
    return json.loads(gzip.decompress(shared_data(f"multiwoz/{name}.json.gz").read_bytes()))


def test_the_published_results_are_reproduced():
    scorer = Scorer(read("data"), shared_data("multiwoz/db"))
    scores = [scorer.score(read(f"evaluator_check/{system}")) for system in ("labes", "damd")]
    assert [(round(each.inform, 1), round(each.success, 1)) for each in scores] == [(68.5, 58.1), (57.9, 47.6)]


def test_a_venue_named_before_the_last_constraint_must_be_named_again(score):
    goal = {"restaurant": {"info": NORTH}}
    early = ("[name] is good", {"restaurant": {"food": "thai"}})
    assert score(goal, early, ("it is there", {"restaurant": NORTH})).inform == 0
    # The wider set is replaced, since it is no longer a subset of what fits.
    assert score(goal, early, ("try [restaurant_name]", {"restaurant": NORTH})).inform == 100


def test_a_request_that_is_not_answered_costs_success_alone(score):
    goal = {"restaurant": {"info": NORTH, "reqt": ["phone", "postcode", "food"]}}
    scores = score(goal, ("[value_name] is on [value_phone]", {"restaurant": NORTH}))
    assert scores.domains == {"restaurant": Rates(100, 0)}
    assert scores.failures == {"sng1": [Failure("restaurant", True, "did not give postcode")]}


def test_a_reference_counts_only_once_the_wizard_had_booked(score):
    goal = {"restaurant": {"info": NORTH, "book": {"people": "2"}}}
    turn = ("[name] is booked, [ref]", {"restaurant": NORTH})
    assert (score(goal, turn).success, score(goal, turn, turn).success) == (0, 100)


@pytest.mark.parametrize(
    ("response", "leave", "inform"), [("[trainid]", "4pm", 100), ("[trainid]", "7:00", 0), ("when?", "7:00", 100)]
)
def test_a_train_need_not_be_named_but_a_named_one_must_be_right(score, response, leave, inform):
    goal = {"train": {"info": {"day": "monday", "leaveAt": "16:00"}}}
    assert score(goal, (response, {"train": {"day": "monday", "leaveAt": leave}})).inform == inform


def test_an_unknown_dialogue_is_refused(score):
    with pytest.raises(InputError, match='no dialogue "mul9"'):
        score({}, name="mul9")
