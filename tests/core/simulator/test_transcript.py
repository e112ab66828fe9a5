"""Plants each kind of unsound sentence, and sees it cut."""

import numpy as np
import pytest

from graphtalk.errors import InputError
from graphtalk.simulator.lexicalizer import lexicalize
from graphtalk.simulator.vocabulary import ASSISTANT, USER

ANCHOR = {"domain": "hotel", "inform": {"area": "North", "pricerange": "cheap", "internet": True}, "request": ["phone"]}
WISHES = "i need a [hotel.pricerange] hotel in the [hotel.area] with wifi ."
TRAIN = {"domain": "train", "inform": {"leaveAt": "9 am"}, "request": ["price"]}


@pytest.fixture
def after(simulator, small_town):
    def transcript(goals, *messages):
        task = simulator.task(simulator.check(goals if isinstance(goals, list) else [goals]), small_town, 0, 0)
        _, found = simulator.begin(task, np.random.default_rng(0))
        for at, message in enumerate(messages):
            tokens = tuple(message.split())
            found.add(at % 2, tokens, lexicalize(at % 2, tokens, found.goals, found.progress))
        return found

    return transcript


def review(transcript, text):
    role = len(transcript.lines) % 2
    return min(
        (transcript.review(role, tuple(text.split()), move) for move in transcript.moves(role)), key=lambda d: d.faults
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "it has free parking .",
        "it does n't have wifi .",
        "there are no [hotel.type] -s in the [hotel.area] .",
        "i have [hotel.name] and [hotel.name] .",
        "there are [hotel.#count] [hotel.pricerange] places .",
        "there are several .",
        "there are a number of [hotel.type] -s .",
        "it has a parking .",
        "the postcode is [hotel.postcode] .",
        "your reference is [hotel.#reference] .",
        "the address is [hotel.phone] .",
        "the address for [hotel.name] is [hotel.pricerange] .",
        "it is a hotel in the [hotel.area] .",
        "it leaves at [train.leaveAt] .",
        "i have booked it .",
        "it is [?number] miles away .",
        "what area would you like ?",
        "i am looking for a place to stay .",
    ],
)
def test_an_assistants_unsound_sentence_is_cut(after, sentence):
    assert review(after(ANCHOR, WISHES), f"try [hotel.name] . {sentence}").tokens == ("try", "[hotel.name]", ".")


@pytest.mark.parametrize(
    "sentence",
    [
        "is there anything else i can help you with ?",
        "i also need a train .",
        "it should have [hotel.stars] stars .",
        "it does n't have to be [hotel.pricerange] .",
        "i need free parking .",
        "i do n't need wifi .",
        "i do n't care about wifi .",
        "tell me about [hotel.name] .",
        "please book it .",
        "is it [hotel.type] ?",
        "that is all i need .",
    ],
)
def test_a_users_unsound_sentence_is_cut(after, sentence):
    opening = "i need a hotel in the [hotel.area] ."
    assert " ".join(review(after(ANCHOR), f"{opening} {sentence}").tokens) == opening


@pytest.mark.parametrize(
    ("limit", "kept"),
    [("after [train.leaveAt]", True), ("by [train.leaveAt]", False), ("after [train.departure]", False)],
)
def test_a_value_stands_where_its_column_is_meant(after, limit, kept):
    assert (review(after(TRAIN), f"i need a train that leaves {limit} .").faults == 0) == kept


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("at [taxi.leaveAt]", False),
        ("by [taxi.arriveBy]", False),
        ("from [taxi.departure] by [taxi.arriveBy]", False),
        ("to [taxi.destination] at [taxi.leaveAt]", False),
        ("to [taxi.destination] by [taxi.arriveBy]", True),
        ("leaving at [taxi.leaveAt]", True),
        ("after [taxi.leaveAt]", True),
        ("to arrive at [taxi.arriveBy]", True),
    ],
)
def test_a_taxis_time_says_which_end_of_the_ride_it_is(after, words, kept):
    transcript = after({"domain": "taxi", "inform": ["leaveAt", "arriveBy"]})
    assert bool(review(transcript, f"i need a taxi {words} .").tokens) == kept


def test_a_redraw_is_cued_with_a_full_message_until_that_fails(after):
    transcript, generator = after(ANCHOR, WISHES), np.random.default_rng(0)
    draft = review(transcript, "there are several .")
    assert transcript.plan(draft, generator, least=True) == {("say", "name")}
    full = {("say", "name"), ("say", "area"), ("say", "pricerange"), ("offer", "")}
    assert transcript.plan(draft, generator, least=False) == full


@pytest.mark.parametrize(("question", "kept"), [("the phone number", False), ("the phone number and the type", True)])
def test_anything_else_waits_for_the_goals_last_question(after, question, kept):
    transcript = after(ANCHOR | {"request": ["phone", "type"]}, WISHES, "try [hotel.name] .", f"what is {question} ?")
    assert ("else" in review(transcript, "it is [hotel.phone] . anything else ?").tokens) == kept


def test_an_answer_belongs_to_the_goal_that_was_asked_about(after):
    transcript = after([ANCHOR, TRAIN], WISHES, "try [hotel.name] .", "what is the phone number ?")
    assert review(transcript, "the price is [train.price] .").tokens == ()
    assert review(transcript, "it is [hotel.pricerange] .").faults >= 1
    assert review(transcript, "it is [hotel.phone] .").faults == 0


def test_yes_about_one_column_does_not_answer_for_another(after):
    transcript = after(ANCHOR, WISHES, "try [hotel.name] .", "does it have wifi ?")
    assert review(transcript, "yes , it does .").faults == 0
    assert review(transcript, "yes , it is in the [hotel.area] .").faults >= 3


def test_an_improbable_token_counts_only_in_a_sentence_that_is_kept(after):
    transcript, tokens = after(ANCHOR, WISHES), ("try", "[hotel.name]", ".", "there", "are", "several", ".")
    [move] = transcript.moves(1)

    def faults(at, probability):
        return int(transcript.review(1, tokens, move, [probability if n == at else 0.9 for n in range(7)]).faults)

    assert [faults(0, 0.5), faults(0, 0.01), faults(0, 0.001), faults(5, 0.001)] == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("role", "sentence"),
    [
        (1, "your room is booked for the [hotel.area] ."),
        (1, "are you looking for [hotel.#count] hotels ?"),
        (1, "are you looking for [hotel.stars] hotels ?"),
        (1, "i was able to book your party of the time ."),
        (1, "i found a hotel in the [hotel.area] ."),
        (0, "thank you for the booking ."),
        (0, "yes , i 'm not sure ."),
        (0, "they do not have internet ."),
        (0, "i 'd like it to be in the [hotel.area] and has free parking ."),
        (1, "do you need parking or parking ?"),
    ],
)
def test_a_sentence_that_no_goal_can_allow(after, role, sentence):
    reading = after(ANCHOR).progress.reader.read(role, tuple(sentence.split()), "hotel", False)
    assert {act.kind for act in reading.acts} & {"untracked", "misplaced"}


def test_a_bare_answer_is_checked_against_the_cell(after):
    transcript = after(ANCHOR, WISHES, "try [hotel.name] .", "does it have parking ?")
    assert review(transcript, "yes , it does .").tokens == ()
    assert review(transcript, "no , it does not .").faults == 0


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("with free parking", "yes"),
        ("without parking", "no"),
        (", and it should not have parking", "no"),
        (", but i do n't care about parking", "dontcare"),
        (", but it does n't need to have parking", "dontcare"),
    ],
)
def test_a_label_says_what_the_words_say(after, words, label):
    transcript = after({"domain": "hotel", "inform": {"parking": False}}, f"i need a hotel {words} .")
    assert transcript.lines[0].state == {"hotel": {"parking": label}}


def test_no_preference_is_about_what_was_asked(after):
    transcript = after({"domain": "hotel"}, "i need a hotel .", "what area would you like ?", "it does n't matter .")
    assert transcript.lines[-1].state == {"hotel": {"area": "dontcare"}}


def test_values_come_from_the_goal_and_from_one_row(after):
    transcript = after(
        ANCHOR,
        "i 'd like an [hotel.area] hotel with wifi .",
        "i have [hotel.#count] [hotel.type] -s .",
        "an [hotel.pricerange] one , please .",
        "the [hotel.name] is [hotel.pricerange] -ly priced , on [hotel.phone] .",
    )
    assert [line.content for line in transcript.lines] == [
        "I'd like a North hotel with wifi.",
        "I have 2 guesthouses.",
        "A cheap one, please.",
        "The Anchor is cheaply priced, on 01632 960001.",
    ]
    assert transcript.lines[0].state == {"hotel": {"area": "North", "internet": "yes"}}
    assert transcript.lines[2].state == {"hotel": {"area": "North", "internet": "yes", "pricerange": "cheap"}}


@pytest.mark.parametrize(
    ("area", "text"),
    [("Belvédère", "In Belvédère."), ("old town", "In the old town."), ("north", "In the north of town.")],
)
def test_an_area_gets_the_article_that_suits_it(simulator, town, area, text):
    task = simulator.task(simulator.check([{"domain": "hotel", "inform": {"area": area}}]), town, 0, 0)
    progress = simulator.begin(task, np.random.default_rng(0))[1].progress
    assert lexicalize(USER, ("in", "the", "[hotel.area]", "of", "town"), task.goals, progress) == text
    assert not lexicalize(ASSISTANT, ("try", "the", "[hotel.name]"), task.goals, progress).startswith("Try the")


def test_a_time_is_the_users_limit_and_the_rows_own(after):
    transcript = after(
        TRAIN, "a train after [train.leaveAt] .", "one after [train.leaveAt] . it leaves at [train.leaveAt] ."
    )
    assert [line.content for line in transcript.lines] == ["A train after 9 am.", "One after 9 am. It leaves at 09:46."]


def test_a_taxi_ends_at_the_booked_table_in_time(simulator, town):
    goals = [{"domain": "restaurant", "inform": {"name": "Lantern House", "time": "7 pm"}}, {"domain": "taxi"}]
    taxi = simulator.task(simulator.check(goals), town, 0, 0).goals["taxi"].goal.inform
    assert (taxi["destination"], taxi["leaveAt"]) == ("Lantern House", "18:30")


def test_a_booking_waits_for_its_details(after):
    goal, start = {"domain": "hotel", "inform": {"people": 1}, "book": True}, ("a hotel .", "try [hotel.name] .")
    assert not review(after(goal, *start, "book it for [hotel.people] people ."), "it is [hotel.#reference] .").tokens
    ready = after(goal, *start, "for [hotel.people] people , [hotel.nights] nights from [hotel.date] .")
    assert review(ready, "it is [hotel.#reference] .").faults == 0
    assert ready.lines[-1].content.startswith("For 1 person, ")


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"domain": "hotel", "inform": {"area": "south"}}, "No hotel in the knowledge base has area 'south'"),
        ({"domain": "hotel", "inform": {"area": "center"}, "request": ["phone"]}, 'meets the goal has a "phone"'),
        ({"domain": "train", "inform": {"leaveAt": "soon"}}, "has leaveAt 'soon'"),
        ({"domain": "restaurant"}, r"no restaurant table \(it has hotel, train\)"),
        ({"domain": "hotel", "inform": {"people": "lots"}}, "people cannot be 'lots'. Give a whole number"),
        ({"domain": "hotel", "inform": {"nights": 0}}, "nights cannot be '0'"),
        ({"domain": "hotel", "inform": {"nights": 2.5}}, "nights cannot be '2.5'"),
        ({"domain": "hotel", "inform": {"date": "banana"}}, "date cannot be 'banana'"),
        ({"domain": "hotel", "inform": {"date": "31 February"}}, "date cannot be '31 February'"),
        ({"domain": "taxi", "inform": {"leaveAt": "25:99"}}, "leaveAt cannot be '25:99'"),
        ({"domain": "taxi", "inform": {"leaveAt": "18:00", "arriveBy": "5 pm"}}, "is not before"),
        ({"domain": "taxi", "inform": {"departure": "The Anchor", "destination": "the anchor"}}, "are both"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(after, goal, cause):
    with pytest.raises(InputError, match=cause):
        after(goal)
