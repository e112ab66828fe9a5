import pytest

from graphtalk.dialogue.commands import Book, Current, Find, Given, Search
from graphtalk.query.filters import Order
from tests.core.dialogue.shop import BOOKABLE, Talk, catalog_of, find, where

CHEAPER, BIGGER = Search(relative=Order("Price", False)), Search(relative=Order("Beds", True))
FOR_TWO = (Given("people", "2"),)


def after_a_list(condition=None):
    """Of Cedar at £60 and Damson at £200. Elder, which is not listed, costs less."""
    talk = Talk(catalog_of(BOOKABLE))
    talk.say(find(condition or where("Area", "Soho")))
    return talk


@pytest.mark.parametrize("text", ["whats the cheaper one", "The less expensive cabin, please", "which is cheaper?"])
def test_the_cheaper_one_is_among_those_listed(text):
    reply = after_a_list().reply(Find("cabins", CHEAPER), text=text)
    assert reply.response == "Cedar has the lower price: £60, against £200 for Damson."


@pytest.mark.parametrize(
    "text",
    ["anything cheaper?", "is there a cheaper one", "cheaper than the smaller one", "cheaper, by the river please"],
)
def test_anything_cheaper_is_searched_for(text):
    [lookup] = after_a_list().reply(Find("cabins", CHEAPER), text=text).lookups
    assert lookup.where == {"Area": "soho", "Price": {"below": 60}}


def test_it_can_be_asked_about():
    reply = after_a_list().reply(Find("cabins", BIGGER, ("Price",)), text="how much is the bigger one?")
    assert reply.response == "The price for Damson is £200."


def test_it_can_be_booked_and_answers_which_row_to_book():
    direct = after_a_list().reply(Book("cabins", Current(), FOR_TWO, BIGGER), text="book the bigger one for 2")
    talk = after_a_list()
    assert talk.say(Book("cabins", Current(), FOR_TWO)) == "Which do you mean: Cedar or Damson?"
    answer = talk.reply(Find("cabins", BIGGER), text="the bigger one")
    assert [it.proposal.item["Cabin"] for it in (direct, answer)] == ["Damson", "Damson"]


def test_a_tie_books_neither():
    talk = after_a_list(where("Beds", 4))
    reply = talk.reply(Book("cabins", Current(), FOR_TWO, CHEAPER), text="book the cheaper one for 2")
    assert reply.response == "Which do you mean: Birch or Gorse?"
