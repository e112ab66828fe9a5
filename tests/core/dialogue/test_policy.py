import msgspec
import pytest

from graphtalk.dialogue.commands import (
    Agree,
    Book,
    Chat,
    ChatKind,
    Current,
    Faq,
    Given,
    Handoff,
    Named,
    Ordinal,
    Search,
    Tell,
    Unknown,
)
from graphtalk.dialogue.state import State
from graphtalk.errors import ConflictError
from tests.core.dialogue.shop import BOOKABLE, TRAINS, Talk, catalog_of, find, where

FOR_TWO = (Given("people", "2"),)


def test_a_faq_is_quoted_whole_with_its_cell():
    reply = Talk().reply(Faq(0))
    assert reply.response == "We take all cards {except} Amex."
    assert [(each.table, each.column, each.row) for each in reply.entities] == [("faq", "Answer", 0)]


def test_a_doubtful_faq_says_which_question_it_answers():
    reply = Talk().reply(Faq(0, unsure=True))
    assert reply.response.startswith("The nearest question I have is “")
    assert [each.column for each in reply.entities] == ["Question", "Answer"]


def test_only_a_message_that_is_not_understood_falls_back():
    assert [Talk().reply(command).fallback for command in (Unknown(), Faq(None), Agree())] == [True, False, False]


def test_a_person_is_called_on_request_or_at_the_third_failure_in_a_row():
    assert Talk().reply(Handoff()).handoff
    talk = Talk()
    commands = (Unknown(), Unknown(), find(), Unknown(), Faq(None), Unknown())
    assert [talk.reply(command).handoff for command in commands] == [False] * 5 + [True]


def test_small_talk_beside_a_request_is_left_out():
    assert Talk().say(Chat(ChatKind.GREET), find()) == Talk().say(find())


def test_two_searches_in_one_message_share_the_five_rows():
    rows = Talk().rows(find(where("Area", "north"), listing=True), find(where("Area", "Lakeside"), listing=True))
    assert rows == ["Alder", "Birch", "Luigi's", "Gorse"]


def test_booking_one_of_several_asks_which_and_keeps_the_details():
    talk = Talk(catalog_of(BOOKABLE))
    talk.say(find(where("Area", "Soho")))
    assert talk.say(Book("cabins", Current(), FOR_TWO)) == "Which do you mean: Cedar or Damson?"
    proposal = talk.reply(Tell("cabins", (Ordinal(1),))).proposal
    assert (proposal.item["Cabin"], proposal.details) == ("Damson", {"people": 2})


def test_a_yes_to_a_suggested_name_leads_to_a_read_back_and_books_nothing():
    talk = Talk(catalog_of(BOOKABLE))
    assert talk.reply(Book("cabins", Named("Birch Lodge", (), (1,)), FOR_TWO)).proposal is None
    assert talk.reply(Agree()).proposal.item["Cabin"] == "Birch"


def test_a_booking_waits_while_its_search_is_narrowed():
    talk = Talk(catalog_of(train=TRAINS))
    talk.say(Book("train", Current(), FOR_TWO, Search(filters=(where("destination", "Cole"),))))
    talk.say(find(where("departure", "Ash"), table="train"))
    proposal = talk.reply(find(where("day", "Monday"), table="train")).proposal
    assert (proposal.item["trainID"], proposal.details["people"]) == ("TR103", 2)


def test_a_row_that_cannot_be_booked_is_still_looked_for():
    assert Talk().say(Book("cabins", Current(), search=Search(filters=(where("Beds", 6),)))) == (
        "I found one cabin with 6 beds: Damson (£200). Sorry, I can't take bookings for cabins."
    )


def test_the_graph_joins_each_discussed_row_to_its_cells():
    talk = Talk()
    talk.say(find(where("Beds", 6)))
    graph = talk.state.graph()
    labels = {node["id"]: node["label"] for node in graph["nodes"]}
    edges = {(labels[edge["source"]], edge["label"], labels[edge["target"]]) for edge in graph["edges"]}
    assert ("Damson", "Price", "£200") in edges


def test_a_state_from_a_later_release_is_refused():
    later = msgspec.json.decode(State().to_bytes()) | {"format": 2}
    with pytest.raises(ConflictError, match="Upgrade"):
        State.from_bytes(msgspec.json.encode(later))
