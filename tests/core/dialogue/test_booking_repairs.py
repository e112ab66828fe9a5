"""Readings that are wrong or incomplete, in ways that the booking in hand can show."""

import pytest

from graphtalk.dialogue.commands import Agree, Book, Change, Current, Find, Give, Given, Search, Tell, Unknown
from graphtalk.query.filters import Compare, Op
from tests.core.dialogue.booking_world import CONTACT, DINNER, DINNER_DETAILS, Talk, book, give, row

ON_FRIDAY = Search(filters=(Compare("Hours", Op.IS, "Friday"),))


def test_a_day_that_was_taken_for_a_condition_on_the_hours_is_a_detail():
    reply = Talk(metadata=CONTACT).say(Book(*row("Dr Bo Tarn"), search=ON_FRIDAY), text="Dr Tarn on Friday at 2pm")
    assert reply.proposal.details == {"date": "2027-03-05", "time": "14:00", **CONTACT}


@pytest.mark.parametrize(("text", "is_answer"), [("ok Friday", True), ("who works on Friday", False)])
def test_a_bare_detail_answers_the_question(text, is_answer):
    talk = Talk(metadata=CONTACT)
    talk.say(book("Dr Bo Tarn", time="2pm"))
    assert (talk.say(Find("vets", ON_FRIDAY), text=text).proposal is not None) == is_answer


def test_any_statement_answers_the_question_for_a_note():
    talk = Talk(metadata=CONTACT | {"note": None})
    talk.say(book("Dr Bo Tarn", date="Friday", time="2pm"))
    assert talk.say(Unknown(), text="is it far?").proposal is None
    assert talk.say(Find("vets", Search()), text="bites, no treats").proposal.details["note"] == "bites, no treats"


@pytest.mark.parametrize(("text", "name"), [("I meant Luna Rossa", "Luna Rossa"), ("and Luna Rossa?", "Saffron Door")])
def test_a_row_that_is_named_as_a_correction_takes_the_booking(text, name):
    talk = Talk()
    talk.say(DINNER)
    proposal = talk.say(Tell("restaurant", (row("Luna Rossa")[1],)), text=text).proposal
    assert (proposal.item["name"], proposal.details) == (name, DINNER_DETAILS)


@pytest.mark.parametrize(
    ("one", "between", "other", "people"),
    [
        ("6 adults", "at", "1", None),
        ("2 adults", "with", "2 kids", None),
        ("my son and me", "so", "two", 2),
        ("five", "sorry", "six", 6),
    ],
)
def test_two_party_sizes_get_a_question_unless_they_agree_or_one_corrects_the_other(one, between, other, people):
    talk = Talk()
    talk.say(DINNER)
    reply = talk.say(Give((Given("people", one), Given("people", other))), text=f"{one} {between} {other}")
    assert (reply.proposal and reply.proposal.details["people"]) == people


def test_a_meal_settles_a_bare_hour():
    request = book("Saffron Door", people="2", date="Friday", time="8")
    assert Talk().say(request, text="breakfast for 2 on Friday at 8").proposal.details["time"] == "08:00"


def test_a_day_is_not_taken_for_a_place():
    details = [("departure", "home"), ("destination", "Quay Rooms"), ("departure", "Monday"), ("leaveAt", "9am")]
    proposed = Talk().proposed(Book("taxi", Current(), tuple(Given(*each) for each in details)))
    assert proposed == {"departure": "home", "destination": "Quay Rooms", "leaveAt": "09:00", "date": "2027-03-08"}


def test_a_taxi_there_goes_to_the_booked_place_on_its_day():
    talk = Talk()
    talk.say(DINNER)
    talk.say(Agree())
    proposed = talk.proposed(book("taxi", departure="home", destination="there", leaveAt="6pm"))
    assert (proposed["destination"], proposed["date"]) == ("Saffron Door", "2027-03-05")


def test_a_booking_that_waits_is_taken_up_with_its_details():
    talk = Talk()
    talk.say(book("Saffron Door", people="4", date="Friday"))
    talk.say(book("Quay Rooms"))
    talk.say(book("Saffron Door"))
    assert talk.proposed(give(time="7pm")) == DINNER_DETAILS


@pytest.mark.parametrize(("text", "time"), [("The later one, please", "21:00"), ("the first", "18:00"), ("eh", None)])
def test_an_alternative_is_picked_by_the_words_and_the_refused_time_is_not_offered_again(text, time):
    talk = Talk()
    talk.say(DINNER)
    talk.say(Agree(), status="refused", alternatives=[{"time": "18:00"}, {"time": "21:00"}])
    proposal = talk.say(Give(()), text=text).proposal
    assert (proposal and proposal.details["time"]) == time


def test_a_change_takes_the_detail_that_follows_to():
    talk = Talk()
    talk.say(DINNER)
    talk.say(Agree())
    proposal = talk.say(Change("restaurant", Current()), text="move my 7pm to Saturday").proposal
    assert proposal.details == DINNER_DETAILS | {"date": "2027-03-06"}


def test_a_few_words_answer_the_question_for_a_place():
    talk = Talk()
    talk.say(book("taxi", departure="home", leaveAt="6pm"))
    assert talk.say(Unknown(), text="to the station").proposal.details["destination"] == "the station"


def test_a_train_and_a_taxi_keep_a_date_that_the_reader_missed():
    talk = Talk()
    talk.say(Find("train", Search(filters=(Compare("day", Op.IS, "Friday"),))), text="a train on 19 March")
    assert talk.proposed(book("TR102", people="1"))["date"] == "2027-03-19"
    ride = book("taxi", departure="home", destination="Quay Rooms", leaveAt="6pm")
    assert Talk().say(ride, text="home to Quay Rooms at 6pm on 19 March").proposal.details["date"] == "2027-03-19"
