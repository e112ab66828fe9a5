import pytest
from msgspec.structs import replace

from graphtalk.dialogue.commands import Agree, Book, Current, Find, Give, Search, Tell
from graphtalk.query.filters import Compare, Op
from tests.core.dialogue.booking_world import DINNER, DINNER_DETAILS, Talk, book, give, given, row

SOUTH = Find("restaurant", Search(filters=(Compare("area", Op.IS, "south"),)))


def after_museum_and_dinner():
    talk = Talk()
    table, museum = row("Salt Museum")
    talk.say(Tell(table, (museum,)))
    talk.say(DINNER)
    talk.say(text="yes")
    return talk


def ride(talk):
    details = talk.state.bookings.draft.details
    return tuple(details.get(name) for name in ("departure", "destination", "arriveBy"))


@pytest.mark.parametrize(
    ("text", "read", "expected"),
    [
        ("a taxi from the museum to the restaurant", {}, ("Salt Museum", "Saffron Door", None)),
        ("a taxi to the atraction", {"destination": "atraction"}, (None, "Salt Museum", None)),
        ("I'm leaving Quay Roosm for home", {"destination": "Quay Roosm"}, ("Quay Rooms", None, None)),
        ("a taxi between the two places", {}, ("Salt Museum", "Saffron Door", None)),
        ("a taxi between the restaurant and the museum", {}, ("Saffron Door", "Salt Museum", None)),
        ("a cab between them, leaving the restaurant", {}, ("Saffron Door", "Salt Museum", None)),
        (
            "a cab between the places. I leave the museum",
            {"departure": "places"},
            ("Salt Museum", "Saffron Door", None),
        ),
        ("get me to the museum by 17:15", {"leaveAt": "17:15"}, (None, "Salt Museum", "17:15")),
        ("I must leave to the museum by 17:15", {"leaveAt": "17:15"}, (None, "Salt Museum", None)),
        ("a taxi for that commute", {}, ("Salt Museum", "Saffron Door", None)),
        ("a taxi in time for my reservation", {}, (None, "Saffron Door", "19:00")),
        (
            "a taxi to the Museum Street Garage",
            {"destination": "Museum Street Garage"},
            (None, "Museum Street Garage", None),
        ),
        ("a taxi home, not to the museum", {"destination": "home"}, (None, "home", None)),
        ("a taxi to the hotel", {"destination": "the hotel"}, (None, None, None)),
    ],
)
def test_a_ride_runs_between_the_places_that_the_words_point_at(text, read, expected):
    talk = after_museum_and_dinner()
    talk.say(book("taxi", **read), text=text)
    assert ride(talk) == expected


def test_starting_from_the_destination_turns_the_ride_round():
    talk = after_museum_and_dinner()
    talk.say(book("taxi"), text="a taxi between the two")
    talk.say(give(departure="the restaurant"), text="I'll leave the restaurant")
    assert ride(talk) == ("Saffron Door", "Salt Museum", None)


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("to the restaurant, please", "Saffron Door"),
        ("Luna Rossa.", "Luna Rossa"),
        ("find a hotel close to the restaurant", None),
    ],
)
def test_a_place_that_was_read_as_a_search_answers_the_open_question(text, end):
    talk = after_museum_and_dinner()
    talk.say(book("taxi", departure="home"))
    talk.say(Find("restaurant", Search()), text=text)
    assert ride(talk) == ("home", end, None)


def test_the_same_day_is_that_of_the_train_that_was_searched_for():
    talk = Talk()
    talk.say(Find("train", Search(filters=(Compare("day", Op.IS, "Friday"),))))
    reply = talk.say(book("Saffron Door", people="4", time="7pm"), text="Saffron Door for 4 at 7pm on the same day")
    assert reply.proposal.details == DINNER_DETAILS


@pytest.mark.parametrize(("text", "name"), [("either is fine, book it", "Pike & Pear"), ("book it", None)])
def test_a_customer_who_leaves_the_choice_gets_the_first_row(text, name):
    talk = Talk()
    talk.say(SOUTH)
    proposal = talk.say(Book("restaurant", Current(), DINNER.details), text=text).proposal
    assert (proposal and proposal.item["name"]) == name


@pytest.mark.parametrize(
    ("text", "bookings"),
    [
        ("Can I have a table for four? And what is the reference?", 1),
        ("No, thanks. The food doesn't matter. How about four of us?", 1),
        ("Can I have a table for four if it's quiet?", 0),
        ("Could you tell me the price for four?", 0),
        ("No, don't do it for four", 0),
        ("Could you book it for four and could I have the reference number please?", 1),
        ("Book it for four. Don't forget to tell me the reference number", 1),
        ("I've never been there before. A table for four, please. Would that be possible?", 1),
        ("On second thought, I would like a table for four", 1),
        ("Book it for four. Could you send me the reference number once it is booked?", 1),
        ("Book it for four. Could you tell me the reference number and the price?", 0),
        ("For four, please. I don't want to miss it", 1),
        ("If I could book for four, what would it cost?", 0),
        ("For four. If not, don't book anything", 0),
        ("Wait, I need to think about four", 0),
        ("Ask me before the booking for four", 0),
        ("Book it for four. Is it expensive?", 0),
        ("Would it be possible to book for four if it were cheaper?", 0),
    ],
)
def test_without_confirmation_a_polite_request_books_and_a_doubt_does_not(text, bookings):
    talk = Talk(confirm=False)
    talk.say(DINNER, text=text)
    assert len(talk.standing) == bookings


def test_a_row_that_cannot_be_booked_is_still_taken_in_hand():
    talk = Talk()
    talk.say(book("Long Gardens"))
    assert "park" in talk.say(Tell("attraction", (Current(),), ("type",))).response


def test_a_weekday_that_corrects_another_is_the_trains_next_run():
    talk = Talk()
    talk.say(give(date="Friday"))
    assert talk.proposed(book("TR101", people="3", date="Wednesday")) == {"people": 3, "date": "2027-03-10"}


def test_the_hotel_may_be_the_one_that_the_ride_starts_from():
    talk = Talk()
    talk.say(book("taxi", departure="Quay Rooms"), text="a taxi from Quay Rooms")
    talk.say(give(departure="hotel"), text="I'll leave the hotel")
    assert ride(talk)[0] == "Quay Rooms"


@pytest.mark.parametrize(
    ("confirm", "text", "bookings"), [(False, "Yes, book it", 1), (False, "ok", 0), (True, "Yes, book it", 0)]
)
def test_telling_it_to_book_answers_an_invitation(confirm, text, bookings):
    talk, (table, door) = Talk(confirm=confirm), row("Saffron Door")
    talk.say(Tell(table, (door,), ("phone",)), Give(DINNER.details))
    talk.say(Agree(), text=text)
    assert len(talk.standing) == bookings


def test_details_after_a_yes_to_an_invitation_are_booked_without_confirmation():
    talk, (table, door) = Talk(confirm=False), row("Saffron Door")
    talk.say(Tell(table, (door,), ("phone",)), give(date="Friday", time="7pm"))
    talk.say(Agree(), text="yes please")
    talk.say(give(people="4"), text="4")
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]


def test_a_weekday_that_was_read_as_a_time_is_the_day():
    request = book("taxi", departure="home", destination="work", arriveBy="19:45")
    details = Talk().proposed(replace(request, details=request.details + given(arriveBy="saturday")))
    assert (details["arriveBy"], details["date"]) == ("19:45", "2027-03-06")


def test_a_fallback_is_no_correction():
    talk = Talk(confirm=False)
    request = replace(DINNER, details=DINNER.details + given(time="8pm"))
    talk.say(request, text="Saffron Door for 4 on Friday at 7pm. If that doesn't work, try 8pm.")
    assert talk.standing == [("Saffron Door", DINNER_DETAILS)]


@pytest.mark.parametrize("confirm", [True, False])
def test_the_last_detail_counts_beside_a_search_of_another_table(confirm):
    talk = Talk(confirm=confirm)
    talk.say(book("Saffron Door", date="Friday", time="7pm"))
    reply = talk.say(give(people="four"), Find("train", Search()), text="Four. I also need a train.")
    assert talk.standing == ([] if confirm else [("Saffron Door", DINNER_DETAILS)])
    assert (reply.proposal is not None) == confirm


def test_travelling_alone_is_a_party_of_one():
    assert Talk().say(book("TR102"), text="Book TR102, I'm travelling alone").proposal.details["people"] == 1


def test_a_party_that_was_read_in_pieces_is_one_party():
    request = replace(book("Quay Rooms"), details=given(people="same", nights="2", date="Friday") + given(people="of"))
    reply = after_museum_and_dinner().say(request, text="Quay Rooms for the same group of people, 2 nights from Friday")
    assert reply.proposal.details["people"] == 4


def test_a_weekday_whose_train_has_left_is_next_weeks():
    assert Talk().proposed(book("TR101", people="3 peope", date="Wednesday")) == {"people": 3, "date": "2027-03-10"}


def test_the_same_group_is_the_last_bookings_party():
    talk = after_museum_and_dinner()
    reply = talk.say(book("Quay Rooms", nights="2"), text="Quay Rooms for the same group, 2 nights from the same day")
    assert reply.proposal.details == {"people": 4, "date": "2027-03-05", "nights": 2}


@pytest.mark.parametrize(
    ("text", "told"), [("what's the reference number?", "REF1"), ("the phone and reference number?", "01632 960001")]
)
def test_a_reference_number_is_no_phone_number(text, told):
    assert told in after_museum_and_dinner().say(Tell("restaurant", (Current(),), ("phone",)), text=text).response
