"""What `town` books, through the whole assistant. Today is Saturday 26 December 2026, and it is 10:00."""

from datetime import datetime
from functools import cache

import pytest

from graphtalk import Assistant

NOW = datetime(2026, 12, 26, 10).astimezone()
SLOT = "Red Crane for 3 on Monday at 6pm"
BOOK = f"Book {SLOT}"
DETAILS = {"people": 3, "date": "2026-12-28", "time": "18:00"}


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    @cache
    def assistant(settings):
        config = tmp_path_factory.mktemp("config") / "graphtalk.toml"
        config.write_text(settings)
        return Assistant("town", config=config, clock=lambda: NOW)

    def talk(script, settings=""):
        conversation = assistant(settings).conversation()
        return [conversation.say(text) for text in script.split(" | ")]

    return talk


def booked(replies):
    return [((action.item or {}).get("name"), action.details) for reply in replies for action in reply.actions]


@pytest.mark.parametrize(
    "script",
    [
        BOOK,
        f"Could I book {SLOT}?",
        f"Would you be able to book {SLOT}?",
        f"that would be lovely can you book {SLOT}",
        f"Wonderful! Go ahead and book {SLOT} if available",
        "Tell me about Red Crane | Yes, that sounds much better. We'll need it for our whole group of 3, Monday at 6pm",
        f"{BOOK}, no nuts please",
        f"{BOOK}, we don't need parking",
        f"Why don't we book {SLOT}",
        f"I'd be grateful if you could book {SLOT}",
        f"Wait, I need a table at {SLOT}",
        f"{BOOK}. If that's not available, 8pm suits us too",
        "Tell me about Red Crane | I'd like it booked for 3 on Monday at 6pm, as we fly home afterwards",
        "Tell me about Red Crane | No preference on seating, we need it for 3 on Monday at 6pm",
        "Tell me about Red Crane | Yes, 3 of us on Monday at 6pm, and don't forget to send me the reference",
        "Tell me about Red Crane | Book it for 3 on Monday at 6pm and text me my booking reference number",
        "Red Crane, 3 people, Monday, 6pm",
        "Table for three at Red Crane on Monday at 6pm under the name Jo Marsh",
        "Book Red Crane for me and my two sisters the day after tomorrow at six in the evening",
        "Book Red Crane for 3 on Monday | six",
        "Book Red Crane for 3 at 6pm | Sunday is no good, Monday then",
        "Book Red Crane for 3 on 30 February at 6pm | 28 December",
        "Book Red Crane for 3 today at 8am | Monday at 6pm",
    ],
)
def test_a_plain_request_is_booked_at_once(talk, script):
    assert booked(talk(script)) == [("Red Crane", DETAILS)]


@pytest.mark.parametrize("settings", ["", "confirm = true"])
@pytest.mark.parametrize(
    "script",
    [
        f"Don't book {SLOT}",
        f"I'd rather you didn't reserve {SLOT}",
        f"On no account book {SLOT}",
        f"{BOOK}. Actually no, don't.",
        f"{BOOK}... only joking",
        f"{SLOT} is off",
        f"I want out of {SLOT}",
        f"I need the reference for {SLOT}",
        f"It's too expensive to book {SLOT}",
        f"Please scrap {SLOT}",
        f"I'd like to give up our table at {SLOT}",
        f"Can you check {SLOT}?",
        "I need the price of Heron Court for 2 people for 3 nights from Friday",
        "Is Red Crane free for 3 on Monday? | 6pm please",
        f"Please take us off the list at {SLOT}",
        f"I was going to want {SLOT}",
        f"I'll book {SLOT} myself",
        f"Book anything but {SLOT}",
        f"Is there space at {SLOT}?",
        f"Did you book {SLOT}?",
        f"Why don't we book {SLOT} some other time",
        f"Why don't you book {SLOT} any more?",
        f"Wait, I need to think before you book {SLOT}",
        f"I'd be grateful if you could not book {SLOT}",
        f"I don't want it booked: {SLOT}",
        f"Yes, tell me the reference for {SLOT}",
        f"Please tell me the reference, {SLOT}",
        f"Is {SLOT} free? If not, book it for 8pm",
        "Is Red Crane free for 3 on Monday? | yes, 6pm",
        "I need a taxi | how much is it from Red Crane to Heron Court at 9pm?",
        "I need a taxi | the one from Red Crane to Heron Court at 9pm is off",
        "I need a taxi | forget it | Red Crane to Heron Court at 9pm",
        f"What happens if I book {SLOT}?",
        f"My sister booked {SLOT}",
        "How long is a taxi from Red Crane to Heron Court at 9pm?",
        f"Cancel {SLOT}",
        "I need to cancel at Red Crane | 3 people, Monday at 6pm",
        f"Move my table at {SLOT} to Tuesday",
        "Book Red Crane for 3 or 4 people on Monday at 6pm",
        "Book Red Crane for 3 on Monday at 6:30 or 7",
        "Book Heron Court for 2 people for 2 nights from Friday to Tuesday",
        "Book Red Crane for 3 tonight at 12",
        "Book Red Lion for 3 on Monday at 6pm",
        "a cheap thai place | book wagamama for 3 on Monday at 6pm",
        "Book Red Crane for 3 on Monday | never mind | 6pm",
    ],
)
def test_nothing_else_is_booked(talk, script, settings):
    assert booked(talk(script, settings)) == []


@pytest.mark.parametrize(
    "change",
    [
        "make it 7pm",
        "can we do Tuesday instead?",
        "book it for 7pm not 6pm",
        "cancel it",
        "wait, I need a table at 7pm",
    ],
)
def test_a_change_is_handed_over_and_makes_no_second_booking(talk, change):
    replies = talk(f"{BOOK} | {change} | yes")
    assert booked(replies) == [("Red Crane", DETAILS)]
    assert replies[1].handoff
    assert replies[0].actions[0].reference in replies[1].response


@pytest.mark.parametrize("change", ["why don't we book it for 7pm", "I'd like it booked for 7pm"])
def test_booking_it_with_a_new_detail_is_read_back_beside_the_booking_that_stands(talk, change):
    replies = talk(f"{BOOK} | {change}")
    assert booked(replies) == [("Red Crane", DETAILS)]
    assert replies[1].proposal.details == DETAILS | {"time": "19:00"}


def test_confirm_reads_back_and_books_on_a_yes(talk):
    asked, done = talk(f"{BOOK} | yes please", "confirm = true")
    assert asked.response == "Shall I book Red Crane for 3 people on Monday 28 December at 18:00?"
    assert (asked.proposal.details, asked.actions) == (DETAILS, [])
    assert (booked([done]), done.proposal) == ([("Red Crane", DETAILS)], None)


@pytest.mark.parametrize(
    "answer", ["no", "not really", "why not?", "maybe", "is that ok?", "yes, but not yet", "where is it?", "no | yes"]
)
def test_only_a_clear_yes_answers_a_read_back(talk, answer):
    assert booked(talk(f"{BOOK} | {answer}", "confirm = true")) == []


def test_a_correction_is_read_back_again(talk):
    replies = talk(f"{BOOK} | yes but at 7pm | yes", "confirm = true")
    assert replies[1].proposal.details == DETAILS | {"time": "19:00"}
    assert booked(replies) == [("Red Crane", DETAILS | {"time": "19:00"})]


@pytest.mark.parametrize(("settings", "day"), [("day_first = true", "2027-04-03"), ("day_first = false", "2027-03-04")])
def test_the_order_of_a_numeric_date_is_configured_or_asked(talk, settings, day):
    request = "Book Red Crane for 3 on 03/04 at 6pm"
    assert booked(talk(request, settings)) == [("Red Crane", DETAILS | {"date": day})]
    assert talk(request)[0].response == "Do you mean Saturday 3 April or Thursday 4 March?"


def test_only_the_missing_detail_is_asked_for(talk):
    assert talk("Book Red Crane on Monday at 6pm")[0].response.endswith(". How many people is it for?")


def test_a_second_request_in_one_message_is_neither_mixed_in_nor_passed_over(talk):
    replies = talk(f"Book Heron Court for 2 people for 4 nights from Friday, and a table at {SLOT}")
    assert booked(replies) == [("Heron Court", {"people": 2, "date": "2027-01-01", "nights": 4})]
    assert "one booking at a time" in replies[0].response


def test_details_in_any_words_complete_a_taxi_that_was_asked_for(talk):
    script = "Could you help me with a taxi? | We finish eating at Red Crane, so leave at 9pm"
    script += " | going to Heron Court, and let me know who is driving"
    assert booked(talk(script)) == [
        (None, {"departure": "Red Crane", "destination": "Heron Court", "leaveAt": "21:00"})
    ]


def test_a_taxi_for_another_day_carries_its_date(talk):
    [(_, details)] = booked(talk("taxi from Red Crane to Heron Court on 6 January at 9pm"))
    assert (details["date"], details["leaveAt"]) == ("2027-01-06", "21:00")
