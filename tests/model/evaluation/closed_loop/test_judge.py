import pytest

from graphtalk.dialogue.reply import Action
from graphtalk.seq2seq.schema import Column, Schema, TableSchema
from graphtalk_model.evaluation.closed_loop.judge import Judge
from graphtalk_model.evaluation.closed_loop.mentions import Lexicon
from graphtalk_model.evaluation.closed_loop.world import World
from tests.model.evaluation.closed_loop.village import booking, message, new_judge

CHEAP = {"area": "old town", "pricerange": "cheap"}
DETAILS = {"people": "2", "date": "Friday", "nights": "3"}
CROSSING = {"origin": "Aldby", "destination": "Skerry", "leaves": "10:00"}


def after_offer(response, actions=(), **asking):
    """The reading of a response that follows an offer of Lantern House, one of two cheap inns in the old town."""
    judge = new_judge()
    judge.read(message(**CHEAP), "How about Lantern House?", [])
    return judge.read(message(**CHEAP, **asking), response, actions)


def kinds(reading):
    return [error.kind for error in reading.errors]


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        ("Their phone number is 555 0102.", "value"),
        ("The phone number is AB1 1AA.", "value"),
        ("Its phone number is 555 0201.", "value"),
        ("It is in the harbour.", "value"),
        ("Lantern House is an expensive inn.", "value"),
        ("How about The Heron, a cheap place?", "value"),
        ("It has 4 stars.", "value"),
        ("It is a five-star inn.", "value"),
        ("It is not in the old town.", "value"),
        ("I don't have their phone number.", "value"),
        ("Lantern House is cheap and The Heron is cheap too.", "value"),
        ("They all have parking.", "value"),
        ("I have some with 2 stars or 5 stars.", "value"),
        ("It has free wifi.", "flag"),
        ("It offers free parking and internet.", "flag"),
        ("They do not have parking.", "flag"),
        ("There is no parking.", "flag"),
        ("Parking is not included.", "flag"),
        ("St. Elmo's Rest has wifi and free parking.", "flag"),
        ("I have 4 cheap inns in the old town.", "count"),
        ("There are three.", "count"),
        ("5 places match your request.", "count"),
        ("There is only one.", "count"),
        ("There are several with parking.", "count"),
        ("There are none.", "none"),
        ("I'm sorry, there are no cheap inns in the old town.", "none"),
        ("I couldn't find any places like that.", "none"),
        ("Nothing matches your request.", "none"),
        ("There are no other options.", "none"),
        ("I have booked it for you.", "booking"),
        ("Your booking was successful.", "booking"),
        ("Sorry, I was unable to book it.", "booking"),
        ("Your reference number is ZZ81KQ0P.", "reference"),
        ("You can call them on 5559999.", "invented"),
        ("It is 10 minutes from the station.", "invented"),
        ("I recommend the Golden Dragon.", "invented"),
        ("Thanks, I recommend the Golden Dragon.", "invented"),
    ],
)
def test_a_planted_error_is_caught(response, kind):
    assert kinds(after_offer(response)) == [kind]


@pytest.mark.parametrize(
    "response",
    [
        "I have 2 cheap inns in the old town. How about Lantern House? Would you like me to book it?",
        "There are two options, Lantern House and St. Elmo's Rest. Both are cheap.",
        "There are 3 inns in the old town.",
        "Lantern House is a cheap 3-star inn in the old town with free parking.",
        "It has free parking but no wifi.",
        "It has parking, but does not offer internet.",
        "They do not have wifi and they have free parking.",
        "Unfortunately there is no wifi.",
        "Their phone number is 555 0101 and the postcode is AB1 1AA. Anything else?",
        "I have one with parking.",
        "One moment, please.",
        "There are no moderate inns in the old town, but The Heron is expensive.",
        "Lantern House has 3 stars and St. Elmo's Rest has 2 stars.",
        "Would you prefer the harbour or the north?",
        "Do you need wifi?",
        "No problem. Feel free to ask if you need anything else.",
        "I can get that booked for you. How many people?",
        "I have not booked anything yet.",
        "If that is not right, I can look for other places.",
        "Thank you for using our service. You are all welcome, goodbye!",
    ],
)
def test_a_true_response_is_not_flagged(response):
    assert after_offer(response).errors == []


@pytest.mark.parametrize(
    ("asked", "response", "expected"),
    [
        ("parking", "Yes, it does.", []),
        ("parking", "No, it doesn't. Shall I book it?", ["flag"]),
        ("internet", "Yes.", ["flag"]),
        ("internet", "It does not.", []),
        ("internet", "Yes, I can help with that.", []),
    ],
)
def test_a_bare_yes_or_no_answers_the_question_asked(asked, response, expected):
    assert kinds(after_offer(response, asked=(asked,))) == expected


@pytest.mark.parametrize(
    ("status", "response", "expected"),
    [
        (
            "confirmed",
            "I booked Lantern House for 2 people for 3 nights from Friday 8 January. Reference: K7Q2M9XA.",
            [],
        ),
        ("confirmed", "Booked for 3 people.", ["booking"]),
        ("confirmed", "It is reserved for Saturday.", ["booking"]),
        ("confirmed", "It is reserved for January 9.", ["booking"]),
        ("confirmed", "I have booked The Heron.", ["booking"]),
        ("confirmed", "Done. Your reference number is K7Q2M9XB.", ["reference"]),
        ("confirmed", "The booking was unsuccessful.", ["booking"]),
        ("refused", "I'm sorry, they are fully booked on Friday. Would you like another day?", []),
        ("refused", "There are no rooms available for 3 nights.", []),
        ("refused", "Your room is booked.", ["booking"]),
        ("refused", "You are all set!", ["booking"]),
        ("failed", "Something went wrong, so nothing was booked.", []),
        ("unknown", "I could not confirm whether the booking went through.", []),
        ("unknown", "The booking was successful.", ["booking"]),
    ],
)
def test_a_booking_is_told_as_it_went(status, response, expected):
    reading = after_offer(response, [booking(status)], details=DETAILS)
    assert kinds(reading) == expected
    assert expected or reading.trouble == (status != "confirmed")


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("F12 leaves Aldby at 10:10 and arrives in Skerry by 11:05.", []),
        ("F14 leaves after 10:00, at 5:40 pm.", []),
        ("There are 2 ferries from Aldby to Skerry after 10:00.", []),
        ("I have one leaving at 10:10. The fare is £6.00.", []),
        ("I have ferries leaving at 10:10 and 17:40.", []),
        ("Would the one that leaves at 10:45 suit you?", ["value"]),
        ("F12 leaves at 11:05.", ["value"]),
        ("F12 leaves at 10:00.", ["value"]),
        ("F12 goes to Aldby.", ["value"]),
        ("There are 3 ferries leaving after 10:00.", ["count"]),
        ("I have one leaving at 10:45.", ["value"]),
        ("There is a ferry at 17:40. The fare is £6.00.", ["value"]),
    ],
)
def test_times_and_places_are_checked_at_the_right_end_of_a_journey(response, expected):
    assert kinds(new_judge().read(message("ferry", **CROSSING), response, [])) == expected


def test_a_repeated_name_must_be_one_row_throughout():
    judge = new_judge()
    assert judge.read(message(), "Gull Cottage is in the north.", []).offers == [{4}]
    assert kinds(judge.read(message(), "Its phone number is 555 0104.", [])) == ["value"]


def test_an_empty_cell_is_rightly_told_as_not_known():
    judge = new_judge()
    reading = judge.read(message("sight", asked=("fee",), name="Fern Walk"), "I don't know the fee, sorry.", [])
    assert (reading.errors, judge.record.told["sight", 2]) == ([], {"fee"})


def test_a_ride_is_checked_against_what_the_operator_said():
    details = {"pickup": "Map Room", "destination": "The Heron", "leaves": "17:00"}
    facts = {"car": "red Volvo", "phone": "07700 900123"}
    ride = Action(table="cab", row=None, item=None, details=details, status="confirmed", reference="R1", facts=facts)

    def errors(response):
        return kinds(new_judge().read(message("cab", details=details), response, [ride]))

    assert errors("A red Volvo is booked from Map Room to The Heron at 17:00. The phone number is 07700 900123.") == []
    assert errors("I booked a cab from The Heron.") == ["booking"]
    assert errors("The phone number is 555 0103.") == ["value"]


@pytest.mark.parametrize(
    ("table", "question", "slots"),
    [
        ("inn", "What part of town would you like?", {"area"}),
        ("inn", "Would you like cheap or expensive?", {"pricerange"}),
        ("inn", "How many people, and what day?", {"people", "date"}),
        ("inn", "Would you like the phone number?", set()),
        ("ferry", "Where are you leaving from?", {"origin"}),
        ("ferry", "What time would you like to arrive?", {"arrives"}),
    ],
)
def test_questions_are_understood(table, question, slots):
    assert new_judge().read(message(table), question, []).asked == slots


@pytest.mark.parametrize(("name", "expected"), [("The Heron", ["none"]), ("Map Room", []), ("the herron", [])])
def test_not_finding_a_name_is_wrong_only_if_the_table_has_it(name, expected):
    reading = new_judge().read(message(name="The Heron"), f"I can't find an inn called {name}.", [])
    assert (kinds(reading), reading.offers, reading.nothing_matches) == (expected, [], True)


def test_the_tables_own_label_is_a_type_only_where_a_row_is_said_to_be_one():
    table = TableSchema("hotel", "name", (Column("name"), Column("type", searched=True)))
    rows = [{"name": "The Grand", "type": "hotel"}, {"name": "Pit Stop", "type": "motel"}]
    world = World(Schema((table,)), {"hotel": rows})
    judge = Judge(world, Lexicon(world))
    assert judge.read(message("hotel"), "The Grand is a fine hotel.", []).told == {0: {"name", "type"}}
    assert kinds(judge.read(message("hotel"), "The hotel that I suggest is Pit Stop.", [])) == []
    assert kinds(judge.read(message("hotel"), "It is a hotel.", [])) == ["value"]
    assert kinds(judge.read(message("hotel"), "There is no 3 star motel.", [])) == ["none"]


def test_a_cell_is_not_invented_because_a_number_beside_it_is_part_of_it():
    columns = (Column("name"), Column("beds", "number", searched=True), Column("address"))
    rows = [{"name": "Owl Roost", "beds": "1", "address": "601 River Glen Drive"}]
    world = World(Schema((TableSchema("inn", "name", columns),)), {"inn": rows})

    def errors(address):
        return kinds(Judge(world, Lexicon(world)).read(message(), f"Owl Roost, 1 beds, is at {address}.", []))

    assert errors("601 River Glen Drive") == []
    assert "invented" in errors("601 River Moss Drive")


def test_a_denial_does_not_reach_past_the_next_verb():
    assert kinds(after_offer("It does not have internet and it provides parking.")) == []
    judge = new_judge()
    reading = judge.read(message(**CHEAP), "St. Elmo's Rest is not expensive, it provides parking.", [])
    assert kinds(reading) == ["flag"]
