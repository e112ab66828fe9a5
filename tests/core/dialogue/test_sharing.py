import pytest
from msgspec.structs import replace

from graphtalk.dialogue.commands import Agree, Book, Current, Given, Named, Shared, Tell
from graphtalk.dialogue.policy import Situation, settle, step
from graphtalk.nlu.sharing import find_sharing
from tests.core.dialogue.shop import BOOKABLE, CABINS, NOW, TRAINS, Talk, catalog_of, find, where

CAFES = "Cafe|Area|Price Range\nFig|Soho|cheap\nHop|North|cheap\nIvy||expensive"


def town():
    return Talk(catalog_of(BOOKABLE, cabins=CABINS, cafes=CAFES, train=TRAINS))


def test_a_cell_is_carried_from_the_row_last_discussed_and_spelt_as_the_searched_table_has_it():
    talk = town()
    talk.say(Tell("cabins", (talk.named("Alder"),)))
    reply = talk.reply(find(table="cafes", shared=(Shared("Area"),)))
    assert (reply.response, reply.lookups[0].where) == ("I found one cafe in the North: Hop.", {"Area": "north"})


def test_several_rows_serve_if_they_agree_and_otherwise_get_a_question():
    talk, near = town(), find(table="cafes", shared=(Shared("Area", "cabins"),))
    assert talk.say(near) == "Which cabin do you mean?"
    talk.say(find(where("Beds", 4)))
    assert talk.say(near) == "Which do you mean: Birch or Gorse?"
    talk.say(find(where("Area", "Soho"), dropped=("Beds",)))
    assert talk.rows(near) == ["Fig"]


def test_with_no_row_to_point_at_the_wish_is_told_as_left_out():
    reply = town().say(find(where("Beds", 6), shared=(Shared("Area", text="nearby"),)))
    assert reply.startswith("I don't have anything about “nearby” for cabins, so I left that out. I found one cabin")


def test_an_empty_cell_is_told_and_nothing_is_searched():
    talk = town()
    reply = talk.reply(find(shared=(Shared("Area", "cafes", talk.named("Ivy", "cafes")),)))
    assert (reply.response, reply.lookups) == ("Sorry, I don't have the area for Ivy.", [])


def test_the_same_day_may_be_that_of_a_booking():
    talk = Talk(catalog_of('[tables.cabins]\nbooking = ["date"]', cabins=CABINS, train=TRAINS))
    talk.say(Book("cabins", talk.named("Birch"), (Given("date", "2 March"),)))
    state, [run] = step(talk.state, [Agree()], talk.catalog, Situation(NOW))
    talk.state, _ = settle(state, replace(run.action, id="b1", status="confirmed"), talk.catalog, Situation(NOW))
    assert talk.reply(find(table="train", shared=(Shared("day"),))).lookups[0].where == {"day": "tuesday"}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a cafe near the cabin please", [("near the cabin", ("area",), "cabins", Current())]),
        ("any cafes close to Luigi's?", [("close to Luigi's", ("area",), "cabins", Named("Luigi's", (5,)))]),
        ("one in the same part of town", [("same part of town", ("part of town",), None, Current())]),
        (
            "same area and price range as my cafe",
            [("same area and price range as my cafe", ("area", "price range"), "cafes", Current())],
        ),
        ("a cafe near the harbour", []),
        ("the same again", []),
    ],
)
def test_the_phrases_that_point_at_another_row(text, found):
    assert [each[1:] for each in find_sharing(text, town().catalog)] == found


def test_an_empty_search_does_not_lose_the_row_to_point_at():
    talk = town()
    talk.say(Tell("cabins", (talk.named("Alder"),)))
    talk.say(find(where("Beds", 99)))
    assert talk.rows(find(table="cafes", shared=(Shared("Area", "cabins"),))) == ["Hop"]


def test_a_kind_that_the_table_lacks_is_not_denied_of_every_table():
    talk = Talk(catalog_of(venues="Name|Type\nMill|museum\nWeir|park\nHall|museum"))
    assert talk.say(find(where("Type", "inn"), table="venues")).startswith(
        "Sorry, I found no venues whose type is inn."
    )


def test_the_same_area_may_be_that_of_a_search_that_found_nothing():
    talk = town()
    talk.say(find(where("Area", "north"), where("Beds", 6)))
    assert talk.rows(find(table="cafes", shared=(Shared("Area", text="same area"),))) == ["Hop"]


@pytest.mark.parametrize(("text", "is_found"), [("a sauna, with the same criteria", False), ("a sauna", True)])
def test_an_empty_search_holds_only_where_the_message_points_at_it(text, is_found):
    talk = town()
    talk.say(find(where("Area", "north"), where("Beds", 6)))
    assert talk.reply(find(where("Sauna", "yes")), text=text).response.startswith("I found") == is_found


def test_asking_for_advice_after_an_empty_search_runs_the_wider_one():
    talk = town()
    talk.say(find(where("Area", "north"), where("Beds", 6)))
    assert "Damson" in talk.reply(find(), text="what do you recommend?").response


def test_a_row_is_pointed_at_by_its_type_or_by_part_of_its_name():
    catalog = catalog_of(cafes=CAFES, attraction="Name|Type|Area\nOld Salt Works|museum|Soho\nLong Gardens|park|North")
    assert [it.table for it in find_sharing("a cafe close to the museum", catalog)] == ["attraction"]
    assert [it.row.rows for it in find_sharing("a cafe near Old Salt", catalog)] == [(0,)]
