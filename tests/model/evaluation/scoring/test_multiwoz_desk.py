import json

import pytest

from graphtalk.cli import main
from graphtalk.dialogue.booking import Stage
from graphtalk.dialogue.commands import Agree, Find, Search
from graphtalk.query.filters import Compare, Op
from graphtalk_model.evaluation.scoring.multiwoz_desk import belief
from graphtalk_model.evaluation.scoring.overhearing import overhear
from tests.core.dialogue.booking_world import CATALOG, DINNER, Talk, give

DATABASES = {
    "restaurant": [
        {"id": "1", "name": "mossy gate", "food": "greek", "area": "north", "pricerange": "cheap", "phone": "0122301"},
        {"id": "2", "name": "blue heron", "food": "greek", "area": "south", "pricerange": "cheap", "phone": "0122302"},
        {
            "id": "3",
            "name": "red kettle",
            "food": "thai",
            "area": "south",
            "pricerange": "expensive",
            "phone": "0122303",
        },
    ],
    "hotel": [{"id": "4", "name": "elm lodge", "area": "north"}],
    "attraction": [{"id": "5", "name": "salt museum", "type": "museum"}],
    "train": [{"trainID": "TR0001", "departure": "ely", "destination": "norwich", "day": "friday"}],
}


def search(table, **cells):
    return Find(table, Search(filters=tuple(Compare(column, Op.IS, cell) for column, cell in cells.items())))


def hear(talk, commands, response):
    before = talk.state
    talk.say(*commands)
    talk.state = overhear(before, talk.state, response, CATALOG)
    return talk.state


def dialogue(food):
    labels = {"restaurant": {"semi": {}, "book": {"booked": []}}}
    said = [("I want a greek restaurant.", "Try Blue Heron."), ("What is the phone number?", "It is 0122302.")]
    log = [turn for user, wizard in said for turn in ({"text": user}, {"text": wizard, "metadata": labels})]
    return {"goal": {"restaurant": {"info": {"food": food}, "reqt": ["phone"]}}, "log": log}


def test_desk_is_scored_on_its_own_lookups_and_answers_about_the_wizards_row(tmp_path, capsys):
    files = {f"{name}_db.json": rows for name, rows in DATABASES.items()}
    for name, content in (files | {"val.json": {"A.json": dialogue("greek"), "B.json": dialogue("thai")}}).items():
        (tmp_path / name).write_text(json.dumps(content))
    options = ["--data", tmp_path, "--predictions", tmp_path / "said", "--failures", tmp_path / "failures"]
    assert main(["evaluate", "desk", "--corpus", "multiwoz", "--split", "dev", "--json", *map(str, options)]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["inform"], figures["success"]) == (50, 50)
    first, second = json.loads((tmp_path / "said").read_text())["a"]
    assert first["state"] == {"restaurant": {"food": "greek"}}
    assert "[phone]" in second["response"] and "0122302" in second["text"] and "0122301" not in second["text"]
    assert (tmp_path / "failures").read_text().startswith("# B.json, restaurant: offered for")


@pytest.mark.parametrize(
    ("options", "remedy"),
    [(["--corpus", "dstc2-en"], "--corpus multiwoz"), (["--interactive", "--sample", "3"], "--goals")],
)
def test_what_desk_cannot_be_scored_on_is_refused_with_the_remedy(capsys, options, remedy):
    assert main(["evaluate", "desk", *options]) == 2
    assert remedy in capsys.readouterr().err


def test_a_condition_that_a_belief_state_cannot_hold_is_left_out():
    where = {
        "day": "Friday",
        "leaveAt": {"max": "09:00"},
        "arriveBy": {"max": "12:00"},
        "departure": {"not": ["Oakby"]},
    }
    assert belief(where, CATALOG.tables["train"]) == {"day": "friday", "arriveBy": "12:00", "departure": "Fenwick"}


def test_the_row_that_the_wizard_names_is_in_hand_and_the_conditions_stay():
    talk = Talk()
    topic = hear(talk, [search("restaurant", area="south")], "Saffron Door is lovely.").topic("restaurant")
    assert [row["name"] for row in topic.focus] == ["Saffron Door"]
    assert topic.query.filters == (Compare("area", Op.IS, "south"),)


def test_a_train_is_named_by_its_time():
    state = hear(Talk(), [search("train", departure="Oakby")], "There is one at 11:15.")
    assert [row["trainID"] for row in state.topic("train").focus] == ["TR102"]


def test_a_read_back_that_the_user_did_not_hear_is_not_agreed_to():
    talk = Talk()
    hear(talk, [DINNER], "Is there anything else?")
    talk.say(Agree())
    assert not talk.actions


@pytest.mark.parametrize(("response", "stands"), [("Done, the reference is AB12.", 1), ("Sorry, they are full.", 0)])
def test_a_booking_stands_unless_the_wizard_turns_it_down(response, stands):
    bookings = hear(Talk(confirm=False), [DINNER], response).bookings
    assert (len(bookings.standing), bookings.stage is Stage.REVISING) == (stands, not stands)


@pytest.mark.parametrize(("response", "bookings"), [("Shall I book Luna Rossa?", 1), ("Luna Rossa is Italian.", 0)])
def test_details_accept_the_wizards_offer_to_book(response, bookings):
    talk = Talk(confirm=False)
    hear(talk, [search("restaurant", area="south")], response)
    talk.say(give(people="4", date="Friday", time="7pm"))
    assert [name for name, _ in talk.standing] == ["Luna Rossa"] * bookings
