"""Consent when the reader errs: each message comes with commands that are wrong for it."""

import random

import pytest

from graphtalk.dialogue.commands import (
    Agree,
    Cancel,
    Change,
    Chat,
    ChatKind,
    Current,
    Find,
    Hesitate,
    Search,
    Tell,
    Unknown,
)
from tests.core.dialogue.booking_world import DINNER, DINNER_DETAILS, Talk, book, give, given, row
from tests.core.dialogue.test_booking_consent import random_command

REFUSALS = ["No.", "yeah, no", "I'd rather not", "ok leave it", "please don’t", "I'll pass", "I'm good thanks", "👎"]
REFUSALS += ["sure isn't", "fine, cancel it", "great but too late for us", "that is incorrect", "dont book it"]
MAYBES = ["ok let me ask Sam", "probably", "yes if it's vegan", "right, one sec", "I'll confirm", "I couldn't tell"]
MAYBES += ["yes once my wife agrees", "sure, book it when I tell you", "fine, I'll book it myself"]
MAYBES += ["ok I will book tomorrow"]
QUESTIONS = ["ok?", "great, is there parking", "ok where is it", "you sure", "is it booked", "fine. do they take cards"]
QUESTIONS += ["great, can we book online?", "can I book without a deposit", "is all correct"]
CORRECTIONS = ["yes but outside", "yes, 5", "ok for six people", "sure, Saturday", "yes at 8pm", "ok Luna Rossa"]
CORRECTIONS += ["fine, make it earlier", "yes plus my sister", "no change the day", "can you book it for 9pm?"]
NO_CONSENT = [*REFUSALS, *MAYBES, *QUESTIONS, *CORRECTIONS]
SIDE_QUESTION = Tell("restaurant", (row("Luna Rossa")[1],), ("phone",))


def proposed(**situation):
    talk = Talk(**situation)
    talk.say(DINNER, text="maybe Saffron Door")
    return talk


def booked():
    talk = proposed()
    talk.say(Agree())
    return talk


@pytest.mark.parametrize("confirm", [True, False])
def test_no_reading_of_a_refusal_a_maybe_a_question_or_a_correction_books(confirm):
    rng = random.Random(5)
    for text in NO_CONSENT:
        readings = [[Agree()], [book("restaurant")], [Agree(), give(people="4")]]
        readings += [[random_command(rng, "restaurant") for _ in range(rng.choice([1, 2]))] for _ in range(8)]
        for commands in readings:
            talk = proposed(confirm=confirm)
            talk.say(*commands, text=text)
            assert [action for action in talk.actions if action.type != "check"] == [], (text, commands)


@pytest.mark.parametrize("command", [Agree(), Unknown(), Chat(ChatKind.THANKS)])
@pytest.mark.parametrize("text", ["please don't", "let me think"])
def test_a_refusal_or_a_maybe_that_was_missed_is_not_read_back_again(text, command):
    assert proposed().say(command, text=text).proposal is None


def test_a_correction_that_was_taken_for_a_yes_is_read_back():
    assert proposed().say(Agree(), text="ok but at 8pm").proposal.details == DINNER_DETAILS | {"time": "20:00"}


@pytest.mark.parametrize(
    "text",
    [
        *("go on then, why not", "no problem", "can't wait!", "smashing", "yes, no changes", "100%", "oui"),
        *("yes, 4 people on Friday at 7pm", "yes Saffron Door", "that's the one", "could you book it, please?"),
        *("what a treat, yes", "yes if that's ok", "yep, see you later"),
        *("can I book it, please?", "yes, I'll book it for myself", "yes, we'll pay when we arrive"),
    ],
)
def test_a_yes_in_any_words_books(text):
    talk = proposed()
    talk.say(Agree(), text=text)
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("book it", book("restaurant")),
        ("Lovely, thank you", Chat(ChatKind.THANKS)),
        ("👍", Unknown()),
        ("yesss definately", Hesitate()),
        ("that'll do", Hesitate()),
        ("yes, four", give(people="four")),
    ],
)
def test_a_plain_yes_books_however_it_was_read(text, command):
    talk = proposed()
    talk.say(command, text=text)
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]


@pytest.mark.parametrize(("text", "bookings"), [("ok thanks", 0), ("right, good to know", 0), ("yes thanks", 1)])
def test_thanks_for_the_answer_to_a_side_question_is_no_yes(text, bookings):
    talk = proposed()
    talk.say(SIDE_QUESTION)
    reply = talk.say(Agree(), text=text)
    assert len(talk.standing) == bookings
    assert (reply.proposal is None) == bool(bookings)


@pytest.mark.parametrize(
    ("text", "left"),
    [("cancel it", 0), ("yes, we can't make it", 0), ("yes the 7pm", 0), ("ok keep it", 1), ("don't cancel", 1)],
)
def test_the_words_that_agree_to_a_cancellation_are_its_own(text, left):
    talk = booked()
    talk.say(Cancel("restaurant", Current()))
    talk.say(Agree(), text=text)
    assert len(talk.standing) == left


def test_asking_whether_one_may_cancel_later_is_no_yes():
    talk = booked()
    talk.say(Cancel("restaurant", Current()))
    talk.say(Cancel("restaurant", Current()), text="ok can I cancel on Friday?")
    assert len(talk.standing) == 1


@pytest.mark.parametrize(("text", "time"), [("yes, move it", "20:00"), ("fine as it is", "19:00"), ("cancel", "19:00")])
def test_the_words_that_agree_to_a_change_are_its_own(text, time):
    talk = booked()
    talk.say(Change("restaurant", Current(), given(time="8pm")))
    talk.say(Agree(), text=text)
    assert talk.standing == [("Saffron Door", DINNER_DETAILS | {"time": time})]


@pytest.mark.parametrize(
    ("text", "bookings"),
    [("Could you book it for four?", 1), ("how much is it for four", 0), ("cancel it", 0), ("we might come", 0)],
)
def test_without_confirmation_the_words_must_be_a_plain_request(text, bookings):
    talk = Talk(confirm=False)
    talk.say(DINNER, text=text)
    assert len(talk.standing) == bookings


@pytest.mark.parametrize("text", ["I already booked it", "I'll book it myself", "book it once my wife agrees"])
def test_without_confirmation_a_report_or_a_plan_is_read_back(text):
    talk = Talk(confirm=False)
    assert talk.say(DINNER, text=text).proposal is not None
    assert talk.standing == []


def test_a_refusal_that_was_taken_for_a_request_is_not_read_back():
    assert Talk().say(DINNER, text="I don't want to book Saffron Door for 4").proposal is None


def test_a_request_for_something_instead_changes_the_booking():
    talk = booked()
    talk.say(book("Luna Rossa", time="8pm"), text="book Luna Rossa at 8pm instead")
    talk.say(Agree(), text="yes")
    assert talk.standing == [("Luna Rossa", DINNER_DETAILS | {"time": "20:00"})]


@pytest.mark.parametrize("command", [Find("hotel", Search()), Chat(ChatKind.BYE)])
def test_a_user_who_moves_on_from_a_read_back_is_told_that_nothing_was_done(command):
    assert "I haven't gone ahead" in proposed().say(command).response
