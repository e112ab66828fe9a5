from datetime import date
from typing import Any

import pytest

from graphtalk.dialogue.commands import Agree
from graphtalk.nlg.booking_phrases import show_date
from tests.core.dialogue.booking_world import CONFIG, CONTACT, DINNER, Talk, book, make_catalog


@pytest.mark.parametrize(
    ("day", "text"),
    [
        (date(2026, 12, 31), "Thursday 31 December"),
        (date(2027, 1, 8), "Friday 8 January"),
        (date(2027, 10, 1), "Friday 1 October 2027"),
    ],
)
def test_a_date_has_its_weekday_and_a_year_that_is_not_obvious(day: date, text: str) -> None:
    assert show_date(day, date(2026, 12, 26)) == text


def test_a_read_back_says_what_the_row_fixes_and_where_each_value_came_from() -> None:
    reply = Talk().say(book("TR102", people="1"))
    assert reply.response == "Shall I book train TR102 from Oakby to Fenwick at 11:15 for 1 person on Friday 5 March?"
    assert [(entity.source, entity.column) for entity in reply.entities] == [
        *(("kb", column) for column in ("trainID", "departure", "destination", "leaveAt")),
        *(("user", detail) for detail in ("people", "date")),
    ]


def test_a_read_back_holds_the_contact_details_and_the_note() -> None:
    assert Talk(metadata=CONTACT).say(book("Dr Ada Quill", date="Monday", time="10am")).response == (
        "Shall I book Dr Ada Quill on Monday 8 March at 10:00, in the name of Jo Park, phone 07700 900123, "
        'email jo@example.org, with the note "nervous cat"?'
    )


@pytest.mark.parametrize(
    ("outcome", "says"),
    [
        ({"message": "Ask for {Zoë}", "facts": {"table": "12"}}, "REF1. The table is 12. Ask for {Zoë}."),
        ({"status": "refused", "message": "We are full."}, "could not be booked. We are full."),
        ({"status": "failed"}, "did not go through"),
        ({"status": "unknown"}, "may or may not have gone through"),
    ],
)
def test_an_outcome_is_told_truthfully(outcome: dict[str, Any], says: str) -> None:
    talk = Talk()
    talk.say(DINNER)
    response = talk.say(Agree(), **outcome).response
    assert says in response
    assert ("I've booked" in response) == ("REF1" in response) == ("status" not in outcome)


def test_the_owner_can_replace_the_wording() -> None:
    talk = Talk()
    talk.catalog = make_catalog(config=CONFIG + '[wording]\nbooking_read_back = "So: {booking}. OK?"')
    assert talk.say(DINNER).response == "So: Saffron Door for 4 people on Friday 5 March at 19:00. OK?"
