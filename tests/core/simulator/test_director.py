"""Plants each kind of unsound sentence, and sees it cut."""

import numpy as np
import pytest

from graphtalk.errors import InputError
from graphtalk.simulator.director import Take
from graphtalk.simulator.scene import cast
from graphtalk.simulator.vocabulary import ASSISTANT, USER

ANCHOR = {"domain": "hotel", "inform": {"area": "North", "pricerange": "cheap", "internet": True}, "request": ["phone"]}


@pytest.fixture
def direct(simulator, small_town):
    def director(goal, *messages):
        parts = cast(simulator.check([goal]), small_town, simulator.spec, np.random.default_rng(0))
        found = simulator.rollout(parts, np.random.default_rng(0)).director
        for at, message in enumerate(messages):
            found.accept(at % 2, Take(tuple(message.split()), 0))
        return found

    return director


@pytest.mark.parametrize(
    ("role", "sentence"),
    [
        (ASSISTANT, "it has free parking ."),
        (ASSISTANT, "it does n't have wifi ."),
        (ASSISTANT, "there are no [hotel.type] -s in the [hotel.area] ."),
        (ASSISTANT, "i have [hotel.name] and [hotel.name] ."),
        (ASSISTANT, "there are [hotel.#count] [hotel.pricerange] hotels ."),
        (ASSISTANT, "the postcode is [hotel.postcode] ."),
        (ASSISTANT, "your reference is [hotel.#reference] ."),
        (ASSISTANT, "the address is [hotel.phone] ."),
        (ASSISTANT, "i have booked it ."),
        (ASSISTANT, "it is [?number] miles away ."),
        (ASSISTANT, "i am looking for a place to stay ."),
        (USER, "is there anything else i can help you with ?"),
        (USER, "i also need a train ."),
        (USER, "it should have [hotel.stars] stars ."),
        (USER, "i need free parking ."),
        (USER, "i do n't need wifi ."),
        (USER, "tell me about [hotel.name] ."),
        (USER, "please book it ."),
    ],
)
def test_an_unsound_sentence_is_cut(direct, role, sentence):
    director = direct(ANCHOR, "a hotel in the [hotel.area] .")
    assert director.review(role, ("okay", ".", *sentence.split())).tokens == ("okay", ".")


def test_a_bare_answer_is_checked_against_the_cell(direct):
    director = direct(ANCHOR, "a hotel please .", "try [hotel.name] .", "does it have parking ?")
    assert director.review(ASSISTANT, ("yes", ",", "it", "does", ".")).tokens == ()
    assert director.review(ASSISTANT, ("no", ",", "it", "does", "not", ".")).faults == 0


def test_a_repeat_and_an_unanswered_question_are_faults(direct):
    director = direct(ANCHOR, "a hotel please .", "try [hotel.name] .", "what is the phone number ?")
    repeat, evasion, answer = (
        director.review(ASSISTANT, tuple(text.split())).faults
        for text in ("try [hotel.name] .", "it is nice .", "it is [hotel.phone] .")
    )
    assert repeat > evasion > answer == 0


def test_values_come_from_the_goal_and_from_one_row(direct):
    director = direct(
        ANCHOR,
        "i 'd like an [hotel.area] hotel with wifi .",
        "i have [hotel.#count] [hotel.type] -s .",
        "an [hotel.pricerange] one , please .",
        "the [hotel.name] is [hotel.pricerange] -ly priced , on [hotel.phone] .",
    )
    assert [line.content for line in director.lines] == [
        "I'd like a North hotel with wifi.",
        "I have 2 guesthouses.",
        "A cheap one, please.",
        "The Anchor is cheaply priced, on 01632 960001.",
    ]
    assert director.lines[0].state == {"hotel": {"area": "North", "internet": "yes"}}
    assert director.lines[2].state == {"hotel": {"area": "North", "internet": "yes", "pricerange": "cheap"}}


def test_a_time_is_the_users_limit_and_the_rows_own(direct):
    director = direct(
        {"domain": "train", "inform": {"leaveAt": "9 am"}},
        "a train after [train.leaveAt] .",
        "the first after [train.leaveAt] . it leaves at [train.leaveAt] .",
    )
    assert [line.content for line in director.lines] == [
        "A train after 9 am.",
        "The first after 9 am. It leaves at 09:46.",
    ]


def test_a_booking_waits_for_its_details(direct):
    goal = {"domain": "hotel", "inform": {"people": 1}, "book": True}
    confirmation = ("it", "is", "[hotel.#reference]", ".")
    assert not direct(goal, "for [hotel.people] people .", "try [hotel.name] .").review(ASSISTANT, confirmation).tokens
    ready = direct(goal, "for [hotel.people] people , [hotel.nights] nights from [hotel.date] .", "try [hotel.name] .")
    assert ready.review(ASSISTANT, confirmation).tokens == confirmation
    assert ready.lines[0].content.startswith("For 1 person, ")


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"domain": "hotel", "inform": {"area": "south"}}, "No hotel in the knowledge base has area 'south'"),
        ({"domain": "hotel", "inform": {"area": "center"}, "request": ["phone"]}, 'meets the goal has a "phone"'),
        ({"domain": "train", "inform": {"leaveAt": "soon"}}, "has leaveAt 'soon'"),
        ({"domain": "restaurant"}, r"no restaurant table \(it has hotel, train\)"),
    ],
)
def test_a_goal_that_the_kb_cannot_meet_is_refused(direct, goal, cause):
    with pytest.raises(InputError, match=cause):
        direct(goal)
