"""Which details a booking keeps, and which get a question. The clock stands at Wednesday 3 March 2027, 10:00."""

import pytest

from graphtalk.dialogue.commands import Agree, Book, Current, Decline, Find, Give, Given, Ordinal, Search, Tell
from graphtalk.query.filters import Compare, Op
from tests.core.dialogue.booking_world import CONTACT, DINNER, DINNER_DETAILS, Talk, book, give, row


@pytest.mark.parametrize(
    ("before", "correction", "after"),
    [
        ("9am", "11", "11:00"),
        ("1pm", "8", "20:00"),
        ("11am", "1", "13:00"),
        ("9am", "4", "16:00"),
        ("1pm", "11:30", "11:30"),
        ("7pm", "8am", "08:00"),
        ("7pm", "an hour later", "20:00"),
        ("7pm", "half an hour earlier", "18:30"),
        ("7pm", "same time", "19:00"),
    ],
)
def test_a_time_is_corrected_in_the_light_of_the_one_before(before: str, correction: str, after: str) -> None:
    talk = Talk()
    talk.say(book("Saffron Door", people="4", date="Friday", time=before))
    assert talk.proposed(give(time=correction)) == DINNER_DETAILS | {"time": after}


@pytest.mark.parametrize(
    ("detail", "text", "value"),
    [
        ("people", "one more", 3),
        ("people", "another two people", 4),
        ("people", "one fewer", 1),
        ("people", "me and 2 more", 3),
        ("nights", "an extra night", 4),
        ("nights", "another night", 4),
        ("nights", "two nights less", 1),
        ("nights", "another week", 10),
        ("date", "a week later", "2027-05-19"),
        ("date", "the day before", "2027-05-11"),
        ("date", "the 14th", "2027-05-14"),
        ("date", "Monday", "2027-05-10"),
        ("date", "tomorrow", "2027-03-04"),
    ],
)
def test_a_stay_is_corrected_in_the_light_of_what_it_was(detail: str, text: str, value: str | int) -> None:
    talk = Talk()
    talk.say(book("Quay Rooms", people="2", date="12 May", nights="3 nights"))
    assert talk.proposed(give(**{detail: text})) == {"people": 2, "date": "2027-05-12", "nights": 3, detail: value}


@pytest.mark.parametrize(
    ("details", "date", "time"),
    [
        ({"date": "tonight", "time": "10:30"}, "2027-03-03", "22:30"),
        ({"date": "tomorrow morning", "time": "9"}, "2027-03-04", "09:00"),
        ({"time": "8 tonight"}, "2027-03-03", "20:00"),
        ({"time": "in two hours"}, "2027-03-03", "12:00"),
        ({"date": "tonight", "time": "midnight"}, "2027-03-04", "00:00"),
        ({"date": "Friday at 8pm"}, "2027-03-05", "20:00"),
    ],
)
def test_a_date_and_a_time_inform_each_other(details: dict[str, str], date: str, time: str) -> None:
    assert Talk().proposed(book("Saffron Door", people="2", **details)) == {"people": 2, "date": date, "time": time}


def test_a_part_of_the_day_is_asked_about_and_settles_the_bare_hour_that_follows() -> None:
    talk = Talk()
    assert talk.proposed(book("Saffron Door", people="4", date="Friday", time="morning")) is None
    assert talk.proposed(give(time="9")) == DINNER_DETAILS | {"time": "09:00"}


@pytest.mark.parametrize(
    ("turns", "date", "nights"),
    [
        ([{"date": "12 May", "until": "the 14th"}], "2027-05-12", 2),
        ([{"date": "Monday"}, {"until": "Thursday"}], "2027-03-08", 3),
        ([{"until": "Monday"}, {"nights": "2 nights"}], "2027-03-06", 2),
        ([{"until": "Monday"}, {"date": "Friday"}], "2027-03-05", 3),
        ([{"date": "May 10-14"}], "2027-05-10", 4),
        ([{"date": "Friday", "nights": "until Sunday"}], "2027-03-05", 2),
    ],
)
def test_the_day_of_leaving_gives_the_nights(turns: list[dict[str, str]], date: str, nights: int) -> None:
    talk = Talk()
    talk.say(book("Quay Rooms", people="2"))
    assert [talk.proposed(give(**turn)) for turn in turns][-1] == {"people": 2, "date": date, "nights": nights}


def test_the_day_of_leaving_must_follow_the_first() -> None:
    assert "must be after" in Talk().say(book("Quay Rooms", people="2", date="12 May", until="10 May")).response


@pytest.mark.parametrize(
    ("details", "says", "asked"),
    [
        ({"date": "1 March 2027"}, "passed", "date"),
        ({"date": "today", "time": "8am"}, "passed", "time"),
        ({"date": "31 April"}, "can't be right", "date"),
        ({"date": "Monday 5 March"}, "day of the week", "date"),
        ({"date": "next week"}, "exactly", "date"),
        ({"time": "25:00"}, "can't be right", "time"),
        ({"time": "whenever the rain stops"}, "didn't catch", "time"),
        ({"people": "51"}, "at most 50", "people"),
        ({"people": "four fewer"}, "can't be right", "people"),
    ],
)
def test_a_doubtful_detail_gets_a_question_and_clears_the_older_one(
    details: dict[str, str], says: str, asked: str
) -> None:
    talk = Talk()
    talk.say(DINNER)
    assert says in talk.say(give(**details)).response
    assert talk.state.context().asked == asked
    assert talk.proposed(Agree()) is None
    assert not talk.actions


def test_day_or_month_first_is_asked() -> None:
    talk = Talk()
    talk.say(DINNER)
    assert "on Tuesday 4 May" in talk.say(give(date="04/05")).response
    chosen = talk.proposed(Tell("restaurant", (Ordinal(0),)))
    assert chosen and chosen["date"] in ("2027-05-04", "2027-04-05")


@pytest.mark.parametrize(("date", "time", "asked"), [("Friday", "2pm", "date"), ("Monday", "6pm", "time")])
def test_a_time_outside_the_opening_hours_gets_a_question(date: str, time: str, asked: str) -> None:
    talk = Talk(metadata=CONTACT)
    assert "Mon-Thu 9:00-17:00" in talk.say(book("Dr Ada Quill", date=date, time=time)).response
    assert talk.state.context().asked == asked


def test_a_bare_hour_falls_within_the_opening_hours() -> None:
    details = Talk(metadata=CONTACT).proposed(book("Dr Bo Tarn", date="Friday", time="7"))
    assert details == {"date": "2027-03-05", "time": "19:00", **CONTACT}


def test_contact_details_are_validated_and_the_metadata_fills_what_it_can() -> None:
    talk = Talk(metadata={"name": "Jo Park", "phone": ["not", "text"]})
    talk.say(book("Dr Ada Quill", date="Monday", time="10am"))
    assert "doesn't look like a phone number" in talk.say(give(phone="12")).response
    talk.say(give(phone="07700 900123"))
    assert "doesn't look like an email address" in talk.say(give(email="jo at home")).response
    talk.say(give(email="jo@example.org."))
    assert talk.proposed(give(note="nervous cat")) == {"date": "2027-03-08", "time": "10:00", **CONTACT}


def test_the_note_may_be_declined() -> None:
    talk = Talk(metadata=CONTACT | {"note": None})
    talk.say(book("Dr Ada Quill", date="Monday", time="10am"))
    assert list(talk.proposed(Decline()) or ()) == ["date", "time", "name", "phone", "email"]


def test_a_note_that_the_table_does_not_take_is_not_dropped_in_silence() -> None:
    reply = Talk(confirm=False).say(Book(DINNER.table, DINNER.row, (*DINNER.details, Given("note", "nut allergy"))))
    assert "can't add a note" in reply.response and reply.proposal


def test_a_row_with_a_date_of_its_own_is_booked_for_that_date() -> None:
    assert Talk().proposed(book("The Lapwings", people="2")) == {"people": 2, "date": "2027-04-10"}
    assert "only on 2027-04-10" in Talk().say(book("The Lapwings", people="2", date="Friday")).response
    assert "passed" in Talk().say(book("Velvet Tram", people="2")).response
    assert "at most 6" in Talk().say(book("The Lapwings", people="7")).response


@pytest.mark.parametrize(("train", "date"), [("TR102", "2027-03-05"), ("TR101", "2027-03-10")])
def test_a_train_is_booked_for_the_next_time_that_it_runs(train: str, date: str) -> None:
    assert Talk().proposed(book(train, people="3")) == {"people": 3, "date": date}


@pytest.mark.parametrize(("said", "date"), [("19 March", "2027-03-19"), ("18 March", "2027-03-05")])
def test_a_train_takes_the_date_of_the_search_if_it_runs_then(said: str, date: str) -> None:
    talk = Talk()
    wanted = {"departure": "Oakby", "destination": "Fenwick", "day": "Friday"}
    search = Search(filters=tuple(Compare(column, Op.IS, value) for column, value in wanted.items()))
    talk.say(Find("train", search), give(date=said))
    assert talk.proposed(Agree(), give(people="3 tickets")) == {"people": 3, "date": date}


def test_an_assumed_date_follows_the_row() -> None:
    talk = Talk()
    talk.say(book("TR102", people="1"))
    assert talk.proposed(Book(*row("TR103"))) == {"people": 1, "date": "2027-03-08"}


@pytest.mark.parametrize(
    ("details", "when"),
    [
        ({"leaveAt": "7:15"}, {"leaveAt": "19:15", "date": "2027-03-03"}),
        ({"leaveAt": "8am"}, {"leaveAt": "08:00", "date": "2027-03-04"}),
        ({"time": "in 15 minutes"}, {"leaveAt": "10:15", "date": "2027-03-03"}),
        ({"arriveBy": "7:15", "date": "Friday"}, {"arriveBy": "07:15", "date": "2027-03-05"}),
    ],
)
def test_a_taxi_runs_between_rows_or_the_users_own_places(details: dict[str, str], when: dict[str, str]) -> None:
    proposal = Talk().say(book("taxi", departure="mill house", destination="12 Kiln Lane", **details)).proposal
    assert proposal and (proposal.row, proposal.item) == (None, None)
    assert proposal.details == {"departure": "The Mill House", "destination": "12 Kiln Lane", **when}


def test_a_taxi_asks_for_its_columns_and_knows_the_place_that_was_booked() -> None:
    talk = Talk()
    talk.say(DINNER)
    talk.say(Agree(), Book("taxi", Current()))
    assert talk.state.context().asked == "departure"
    talk.say(Give((Given("departure", "home"), Given("destination", "the restaurant"), Given("leaveAt", "6pm"))))
    assert talk.proposed(give(arriveBy="7pm")) == {
        "departure": "home",
        "destination": "Saffron Door",
        "arriveBy": "19:00",
        "date": "2027-03-05",
    }
    assert "same place" in talk.say(give(destination="Home")).response
